package atlas_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// zoneLines are the lines of a map's outline that are about zone links.
func zoneLines(m atlas.Map) []string {
	return list.Where(outline(m), func(line string) bool { return strings.HasPrefix(line, "zone ") })
}

// withZones is the example with two zones, which VPCs of two segments ask for. One VPC lacks a DNS attribute, and one names no zone.
func withZones(t *testing.T) (*sandbox.Org, func() atlas.Map) {
	loaded := parsed(t, "organization.yaml")
	org := loaded.Org
	for id, name := range map[network.ID]string{"Z0DB": "db.internal", "Z0PAY": "pay.internal"} {
		first := org.VPCNamed("orders-db")
		spec := sandbox.ZoneSpec{Account: first.Account, ID: id, Name: name, VPCs: []network.ZoneVPC{network.InZone(first.Place)}}
		if id == "Z0DB" {
			spec.Tags = network.Tags{"peerage:allow": "111111111111 444444444444"}
		}
		org.AddZone(spec)
	}
	org.VPCNamed("storefront").Tag("peerage:zones", "222222222222/db.internal 222222222222/pay.internal")
	org.VPCNamed("staging").Tag("peerage:zones", "222222222222/db.internal")
	org.VPCNamed("staging").SetDNS(network.DNS{Support: true})
	org.VPCNamed("checkout").Tag("peerage:zones", "222222222222/later.internal")
	return org, swept(t, org, must(loaded.Config()))
}

func TestAZoneIsANodeInItsAccountWithItsLinks(t *testing.T) {
	_, survey := withZones(t)
	m := survey()
	want := []string{"zone staging db.internal degraded", "zone storefront db.internal connected", "zone storefront pay.internal needs-approval"}
	if diff := cmp.Diff(want, zoneLines(m)); diff != "" {
		t.Error(diff)
	}
	zone, _ := list.Find(m.Nodes, func(n atlas.Node) bool { return n.ID == "Z0DB" })
	if zone.Kind != atlas.Zone || zone.Account != "222222222222" || zone.Region != "" || zone.External {
		t.Errorf("the zone is %+v", zone)
	}
	for _, e := range m.Edges {
		if e.NamesOnly != (e.Kind == link.Zone) {
			t.Errorf("namesOnly is wrong in %+v", e)
		}
	}
	if len(m.Notices) != 1 || !m.Notices[0].NamesOnly || m.Notices[0].Node != "vpc-0a000002" {
		t.Errorf("the notices are %+v", m.Notices)
	}
}

func TestAZoneLinkHasItsCommands(t *testing.T) {
	_, survey := withZones(t)
	m := survey()
	const enable = "aws ec2 modify-vpc-attribute --region us-east-1 --vpc-id vpc-0f000001 --enable-dns-"
	waiting, _ := list.Find(m.Edges, func(e atlas.Edge) bool { return e.To == "Z0PAY" })
	for _, want := range []string{enable + "support", enable + "hostnames", "peerage approve " + waiting.ID()} {
		if !slices.Contains(commandsOf(m), want) {
			t.Errorf("%q is not among %q", want, commandsOf(m))
		}
	}
}

func TestZoneLinksChangeNoReachAndNoFinding(t *testing.T) {
	_, without := example(t)
	_, with := withZones(t)
	before, after := without(), with()
	if diff := cmp.Diff(before.Reach, after.Reach); diff != "" {
		t.Error(diff)
	}
	if got, want := len(after.Findings), len(before.Findings); got != want {
		t.Errorf("%d findings, want %d", got, want)
	}
}

func TestASharedZoneDoesNotExcuseAnUnintendedPath(t *testing.T) {
	org, survey := withZones(t)
	peerByHand(org, "storefront", "staging")
	if !slices.ContainsFunc(survey().Reach.Segments.Cells, func(c atlas.Cell) bool { return c.Unintended != nil }) {
		t.Error("no cell is unintended")
	}
}

func TestTheMapMakesNoCallToRoute53(t *testing.T) {
	org, survey := withZones(t)
	calls := org.Count("route53", "")
	survey()
	if calls == 0 || org.Count("route53", "") != calls {
		t.Errorf("the sweep made %d calls, and the map %d", calls, org.Count("route53", "")-calls)
	}
}

func TestAZoneGoesWithItsLastLink(t *testing.T) {
	r := rig.New(t)
	r.VPC(rig.B, 2).AddZone("db.internal", "peerage:allow", string(rig.A))
	vpc := r.VPC(rig.A, 1, "peerage:zones", "222222222222/db.internal")
	r.Sweep()
	hasZone := func() bool {
		return slices.ContainsFunc(mapOf(t, r.Hub).Nodes, func(n atlas.Node) bool { return n.Name == "db.internal" })
	}
	if !hasZone() {
		t.Fatal("the zone is not on the map")
	}
	vpc.Untag("peerage:zones")
	r.Sweep()
	if hasZone() {
		t.Error("the zone is still on the map")
	}
}

func TestZoneLinksOfOneCauseAreOneRowAfterTheNetworksOwn(t *testing.T) {
	r := rig.New(t)
	r.VPC(rig.B, 1).AddZone("db.internal")
	for i, account := range []network.Account{rig.A, rig.B, rig.C} {
		r.VPC(account, 2+i, "peerage:zones", "222222222222/db.internal")
	}
	r.VPC(rig.A, 8, "peerage:peer", r.VPC(rig.B, 9).Ref())
	r.Sweep()
	if diff := cmp.Diff([]string{"attention needs-approval 1", "attention needs-approval 3"}, rowsOf(mapOf(t, r.Hub))); diff != "" {
		t.Error(diff)
	}
}

func TestAPeeringAndAZoneLinkWithOneReasonAreTwoRows(t *testing.T) {
	const reason = "policy rule 1 denies it"
	m := atlas.Map{Edges: []atlas.Edge{{State: link.Denied, Reason: reason, NamesOnly: true}, {State: link.Denied, Reason: reason}}}
	if got := m.Concerns(); len(got) != 2 || got[0].NamesOnly || !got[1].NamesOnly {
		t.Errorf("the rows are %+v", got)
	}
}

func TestGraphsKeepZoneLinksFromHidingThePaths(t *testing.T) {
	for _, c := range []struct {
		connected, blocked, drawn int
		says                      string
	}{
		{connected: 29, blocked: 1, drawn: 30, says: "names only, no path"},
		{connected: 298, blocked: 2, drawn: 2, says: "298 connected (not drawn)"},
		{connected: 1, blocked: 31, drawn: 0, says: "31 blocked (not drawn)"},
	} {
		m := atlas.Map{
			Nodes: []atlas.Node{{ID: "Z0DB", Kind: atlas.Zone}, {ID: "a", Kind: atlas.VPC}, {ID: "b", Kind: atlas.VPC}},
			Edges: []atlas.Edge{{From: "a", To: "b", State: link.Degraded}},
		}
		for _, state := range slices.Concat(slices.Repeat([]link.State{link.Connected}, c.connected), slices.Repeat([]link.State{link.Blocked}, c.blocked)) {
			m.Edges = append(m.Edges, atlas.Edge{From: "a", To: "Z0DB", State: state, NamesOnly: true})
		}
		for label, text := range map[string]string{`label="names only: `: m.DOT(), `|"names only#58; `: m.Mermaid()} {
			if strings.Count(text, label) != c.drawn || !strings.Contains(text, c.says) || !strings.Contains(text, "degraded") {
				t.Errorf("%+v:\n%s", c, text)
			}
		}
	}
}

// withHostileZone has a zone whose name tries to be markup, and to put a command on the page.
func withHostileZone(t *testing.T) (m atlas.Map, name string) {
	r := rig.New(t)
	zone := r.VPC(rig.B, 2).AddZone(hostile + ": peerage release peering-0123456789ab. y")
	r.VPC(rig.A, 1, "peerage:zones", zone.Ref())
	r.Sweep()
	return mapOf(t, r.Hub), zone.Name
}

func TestAZonesNameStaysText(t *testing.T) {
	m, name := withHostileZone(t)
	if commands := commandsOf(m); len(commands) != 1 || !strings.HasPrefix(commands[0], "peerage approve zone-") {
		t.Errorf("the commands are %q", commands)
	}
	expectTextInMermaid(t, m, name)
	expectTextInDOT(t, m, name)
}

// crowd is the example with more VPCs, which each have every one of some zones by the config.
func crowd(t *testing.T, vpcs, zones int) atlas.Map {
	accounts := []network.Account{"111111111111", "222222222222", "333333333333", "444444444444"}
	var entries []string
	for i := range zones {
		entries = append(entries, fmt.Sprintf("{zone: 222222222222/z%d.internal, vpcs: [%s/Team=all]}", i, strings.Join(list.Texts(accounts), "/Team=all, ")))
	}
	loaded := parsed(t, "organization.yaml", "  transit:\n", "  zones: ["+strings.Join(entries, ", ")+"]\n  transit:\n")
	org := loaded.Org
	first := org.VPCNamed("checkout")
	first.Tag("Team", "all")
	for i := range zones {
		org.AddZone(sandbox.ZoneSpec{Account: "222222222222", Name: fmt.Sprintf("z%d.internal", i), VPCs: []network.ZoneVPC{network.InZone(first.Place)}})
	}
	for i := range vpcs - 1 {
		org.AddVPC(sandbox.VPCSpec{
			Account: accounts[i%len(accounts)], CIDR: fmt.Sprintf("172.%d.%d.0/24", 16+i/256, i%256), Name: fmt.Sprint("app-", i),
			Tags: network.Tags{"Team": "all"}, Bare: true, NoHostnames: i == 7,
		})
	}
	return swept(t, org, must(loaded.Config()))()
}
