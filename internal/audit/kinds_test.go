package audit_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/test/rig"
)

// core returns a network on one gateway. Each segment is given as "name: {keys}", and admits every account.
func core(g *sandbox.Gateway, segments ...string) string {
	for i := range segments {
		segments[i] = strings.Replace(segments[i], "{", fmt.Sprintf("{allow: [%q, %q, %q], ", A, B, C), 1)
	}
	return fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {%s}}}", g.Ref(), strings.Join(segments, ", "))
}

func TestWhatPeerageBuildsHasNoFinding(t *testing.T) {
	data, err := os.ReadFile("../../examples/sandbox/company.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig.Rig{T: t}
	loaded, err := sandbox.Parse(data)
	r.Must(err)
	c, err := loaded.Config()
	r.Must(err)
	r.Org = loaded.Org
	r.Hub = local.New("hub", c, r.Org, r.DynamoDB(), r.Clock)
	r.DynamoDB().AddTable(c.Table)
	r.Sweep()
	production, development := network.Principal{Unit: "ou-ab12-22222222"}, network.Principal{Unit: "ou-ab12-33333333"}
	c.Policy = []config.Rule{{Between: [2][]network.Principal{{production}, {development}}, Effect: config.Deny}}
	report := expectNone(r, audit.Kinds...)
	if e := report.Examined; e.Attachments < 60 || e.Gateways != 3 || e.DenyRules != 1 || len(report.Problems) > 0 {
		t.Errorf("got %s", show(report))
	}
}

// hairpin has prod and dev both default to an egress VPC, with no blackhole before it.
func hairpin(r *rig.Rig, f rig.Forwarder) (g *sandbox.Gateway, prod, dev *sandbox.VPC) {
	g = r.Gateway(C, rig.East)
	prod = r.VPC(A, 1)
	dev = r.VPC(B, 2)
	attach(g, prod, "prod", "prod", "out")
	attach(g, dev, "dev", "dev", "out")
	door := attachForwarder(g, f)
	g.Table("prod").AddRoute("0.0.0.0/0", door)
	g.Table("dev").AddRoute("0.0.0.0/0", door)
	return g, prod, dev
}

func TestSegmentsThatMeetThroughAnEgressVPC(t *testing.T) {
	r := rig.New(t)
	egress := r.Egress(C, rig.East, 3, "out")
	_, prod, dev := hairpin(r, egress)
	expectIn(r, expectOne(r, audit.Isolation, prod, dev), "Segments dev and prod", egress.ID)
	obeyAll(r, audit.Isolation)
	r.ExpectApart(prod, dev)
	expectNone(r, audit.Blackhole, audit.OneWay)
}

func TestAFirewallMayJoinSegmentsUnlessTheConfigKeepsThemApart(t *testing.T) {
	r := rig.New(t)
	g, prod, dev := hairpin(r, r.Firewall(C, rig.East, 3, "out"))
	expectNone(r, audit.Isolation, audit.OneWay)
	r.Configure(core(g, "prod: {propagate: [prod, dev]}", "dev: {propagate: [prod, dev]}"))
	expectNone(r, audit.Isolation)
	r.Configure(core(g, "prod: {propagate: [prod]}", "dev: {propagate: [dev]}"))
	expectIn(r, expectOne(r, audit.Isolation, prod, dev), "core/dev and core/prod")
}

func TestSegmentsThatMeetDirectlyAreNotApart(t *testing.T) {
	r := rig.New(t)
	g, prod, _ := hairpin(r, r.Egress(C, rig.East, 3, "out"))
	prod.AttachmentTo(g).Propagate(g.Table("dev"), true)
	attach(g, r.VPC(B, 4), "dev", "dev", "prod", "out")
	expectNone(r, audit.Isolation)
}

func TestWaysRoundAFirewall(t *testing.T) {
	type site struct {
		*rig.Rig
		g            *sandbox.Gateway
		prod, shared *sandbox.VPC
		firewall     rig.Forwarder
	}
	for name, open := range map[string]func(site){
		"a peering":      func(s site) { routedPeering(s.Rig, s.prod, s.shared) },
		"a static route": func(s site) { s.g.Table("shared").AddRoute("10.1.0.0/24", s.prod.AttachmentTo(s.g)) },
		"a route straight back": func(s site) {
			s.firewall.Door.Table().AddRoute("10.2.0.0/16", s.g.ID)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			s := site{Rig: r, g: r.Gateway(C, rig.East), firewall: r.Firewall(C, rig.East, 3, "firewall")}
			s.prod = r.Spoke(A, rig.East, 1, "prod")
			s.shared = r.Spoke(B, rig.East, 2, "shared")
			r.Configure(core(s.g, "prod: {propagate: [prod, shared], inspect: firewall}", "shared: {propagate: [prod, shared]}", "firewall: {propagate: []}"))
			r.Sweep()
			r.ExpectWay(s.prod, s.shared, s.firewall.Box)
			expectNone(r, audit.Kinds...)
			open(s)
			expectIn(r, expectOne(r, audit.Bypass, s.prod, s.shared), "core/firewall", "peerage why")
		})
	}
}

func TestAPeeringThatIsRoutedOneWay(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	p := peer(r, a, b)
	routeAll(a, "10.2.0.0/16", p.ID)
	routeAll(b, "10.0.0.0/8", "vgw-0abc1234")
	if f := expectOne(r, audit.OneWay, a, b); obey(r, f) {
		t.Fatalf("%q takes packets from the VPN", f.Command)
	}
	for _, table := range b.Tables {
		table.DeleteRoute("10.0.0.0/8")
	}
	expectIn(r, expectOne(r, audit.OneWay, a, b), p.ID, "has no route to 10.1.")
	obeyAll(r, audit.OneWay)
	r.ExpectWay(a, b)
}

func TestAGatewayTableWithNoWayBack(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	a, b, c := r.VPC(A, 1), r.VPC(A, 2), r.VPC(B, 3)
	attach(g, a, "prod", "prod")
	attach(g, b, "prod", "prod")
	attach(g, c, "shared", "prod")
	expectIn(r, expectOne(r, audit.OneWay, a, b, c), "Table shared ("+g.Table("shared").ID+") has no route", "one of 2 such pairs")
}

func TestAConfigThatLeadsOnlyOneWay(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	prod, shared := r.Spoke(A, rig.East, 1, "prod"), r.Spoke(B, rig.East, 2, "shared")
	r.Configure(core(g, "prod: {propagate: [prod]}", "shared: {propagate: [prod]}"))
	r.Sweep()
	expectIn(r, expectOne(r, audit.OneWay, prod, shared), "add shared to the `propagate` of core/prod")
	r.Configure(core(g, "prod: {propagate: [prod, shared]}", "shared: {propagate: [prod]}"))
	r.Sweep()
	r.Clock.Advance(time.Minute) // for the propagation to take effect
	expectNone(r, audit.Kinds...)
}

func TestRoutesThatAreLeftOfAPeering(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	p := peer(r, a, b)
	routeAll(a, "10.2.0.0/16", p.ID)
	expectNone(r, audit.Blackhole)
	r.Must(p.Delete(a))
	routeAll(a, "10.0.0.0/8", "vgw-0abc1234")
	if f := expectOne(r, audit.Blackhole, a); obey(r, f) {
		t.Fatalf("%q hands the packets to the VPN", f.Command)
	}
	for _, table := range a.Tables {
		table.DeleteRoute("10.0.0.0/8")
	}
	expectIn(r, expectOne(r, audit.Blackhole, a), p.ID, "has 3 such routes")
	obeyAll(r, audit.Blackhole)
}

func TestAGatewaysBlackholeIsFineOnceTheConfigHasIt(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	a := r.VPC(A, 1)
	attach(g, a, "prod", "prod")
	g.Table("prod").AddRoute("10.1.0.0/24", nil)
	expectIn(r, expectOne(r, audit.Blackhole, a), "drops 10.1.0.0/24")
	r.Configure(strings.Replace(core(g, "prod: {propagate: [prod]}"), "segments:", "routes: [{table: prod, destination: 10.1.0.0/24, blackhole: true}], segments:", 1))
	expectNone(r, audit.Blackhole)
}

func TestWhatALostLedgerLeavesIsOrphanedUntilItIsRecovered(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	a, b := r.Pair()
	spoke := r.Spoke(A, rig.East, 3, "prod")
	transit := core(g, "prod: {propagate: [prod]}")
	r.Configure(transit)
	r.Sweep()
	expectNone(r, audit.Kinds...)

	r.Configure(transit, "table: another")
	r.DynamoDB().AddTable("another")
	found := ofKind(expectNone(r, audit.Unmanaged), audit.Orphan)
	expectIn(r, found, a.PeeringWith(b).ID, spoke.AttachmentTo(g).ID, "RAM share", "peerage recover")
	if len(found) != 3 {
		t.Errorf("got %s", show(found))
	}
}

func TestADamagedRecordMakesNoOrphan(t *testing.T) {
	r := rig.New(t)
	a, _ := r.Pair()
	r.Sweep()
	id := r.Expect(link.Connected, a)
	table := r.Hub.Env.Config.Table
	for _, item := range r.DynamoDB().Items(table) {
		if key := item["SK"].(*types.AttributeValueMemberS); key.Value == string(id) {
			item = maps.Clone(item)
			item["data"] = &types.AttributeValueMemberS{Value: "{"}
			r.DynamoDB().SetItem(table, item)
		}
	}
	if report := expectNone(r, audit.Kinds...); len(report.Problems) != 1 {
		t.Errorf("got %s", show(report))
	}
}

func TestWhatIsNotPeeragesIsListedAndManyAlikeAreMerged(t *testing.T) {
	r := rig.New(t)
	east, west := r.Gateway(C, rig.East), r.Gateway(C, rig.West)
	east.Peer(west)
	for n := range 110 {
		a := r.VPC(A, n)
		peer(r, a, r.VPC(B, n+110))
		east.Attach(a)
	}
	report := examine(r)
	if count := report.Count(audit.Unmanaged); count != 112 {
		t.Errorf("%d findings are counted, want 112", count)
	}
	runs := audit.ByCause(report.Findings)
	var got []string
	for _, run := range runs {
		got = append(got, fmt.Sprint(len(run), " ending with ", len(run[len(run)-1].Resources)))
	}
	if want := "1 ending with 2, 101 ending with 10, 1 ending with 110"; strings.Join(got, ", ") != want {
		t.Errorf("gateway peerings, peerings and attachments are %v, want %s", got, want)
	}
}

func TestSegments(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	byHand, unplaced, tagged := r.VPC(A, 1), r.VPC(A, 2), r.Spoke(B, rig.East, 3, "test")
	attach(g, byHand, "prod")
	g.Attach(unplaced)
	expect := func(want map[*sandbox.VPC]string) {
		t.Helper()
		loader := &steps.Loader{Env: r.Hub.Env, Store: &facts.Store{Wide: true}, Session: cloud.Shared}
		records := r.Records()
		got, err := steps.Decide(t.Context(), loader, func(w world.World) map[network.Place]audit.Segment { return audit.Segments(w, records) })
		r.Must(err)
		for vpc, name := range want {
			if got[vpc.Place].Name != name || len(got) != len(want) {
				t.Errorf("want %s in %s, got %v", vpc.ID, name, got)
			}
		}
	}
	expect(map[*sandbox.VPC]string{byHand: "prod"})
	r.Configure(core(g, "live: {associate: prod}", "dev: {associate: dev}", "test: {associate: dev}"))
	r.Sweep()
	expect(map[*sandbox.VPC]string{byHand: "core/live", tagged: "core/test"})
}
