package atlas_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// joined asks the sandbox's judge, which shares no code with the map.
func joined(a, b *sandbox.VPC) bool {
	for _, x := range a.Subnets {
		for _, y := range b.Subnets {
			if sandbox.Flows(x, y).OK || sandbox.Flows(y, x).OK {
				return true
			}
		}
	}
	return false
}

func expectTrueOfPackets(t *testing.T, org *sandbox.Org, m atlas.Map, matrix atlas.Matrix, groupOf func(atlas.Node) string) {
	t.Helper()
	members := map[string][]*sandbox.VPC{}
	for _, n := range m.Nodes {
		if n.Kind == atlas.VPC && !n.External {
			members[groupOf(n)] = append(members[groupOf(n)], org.VPCNamed(n.Name))
		}
	}
	if len(matrix.Cells) != len(members)*len(members) {
		t.Fatalf("%d groups have %d cells", len(members), len(matrix.Cells))
	}
	for _, cell := range matrix.Cells {
		var pairs, flowing uint
		for _, a := range members[cell.From] {
			for _, b := range members[cell.To] {
				if cell.From == cell.To && a.ID >= b.ID {
					continue
				}
				pairs++
				if joined(a, b) {
					flowing++
				}
			}
		}
		if cell.Pairs != pairs || cell.Joined != flowing {
			t.Errorf("%s to %s says %d of %d, and the packets %d of %d", cell.From, cell.To, cell.Joined, cell.Pairs, flowing, pairs)
		}
	}
}

func TestTheMatricesAreTrueOfThePackets(t *testing.T) {
	bySegment := func(n atlas.Node) string { return n.Segment }
	company := troubled(t)
	expectTrueOfPackets(t, company.org, company.Map, company.Reach.Segments, bySegment)
	expectTrueOfPackets(t, company.org, company.Map, company.Reach.Units, func(n atlas.Node) string { return string(n.Unit) })
	org, survey := example(t)
	m := survey()
	expectTrueOfPackets(t, org, m, m.Reach.Segments, bySegment)
}

// marked lists the cells that have a finding, or are unintended.
func marked(m atlas.Map) (cells []string) {
	for _, c := range m.Reach.Segments.Cells {
		var marks []string
		for _, i := range c.Findings {
			marks = append(marks, string(m.Findings[i].Kind))
		}
		if c.Unintended != nil {
			marks = append(marks, "unintended")
		}
		if len(marks) > 0 {
			cells = append(cells, fmt.Sprintf("%s > %s: %s %s", c.From, c.To, c.Extent, strings.Join(marks, " ")))
		}
	}
	return cells
}

func TestOnlyTheCellsOfADeniedPathAreMarked(t *testing.T) {
	company := troubled(t)
	want := []string{"core/dev > core/prod: some denied-path bypass unintended", "core/prod > core/dev: some denied-path bypass unintended"}
	if diff := cmp.Diff(want, marked(company.Map)); diff != "" {
		t.Error(diff)
	}
	if !slices.Contains(outline(company.Map), "peering prod-2 dev-26 unmanaged !bypass !denied-path") {
		t.Errorf("the peering is not marked: %q", outline(company.Map))
	}
	if want := `[label="unmanaged, bypass, denied-path", color="#dc2626"`; !strings.Contains(company.DOT(), want) {
		t.Errorf("the graph has no %s", want)
	}
}

func TestWhatTheConfigKeepsApartIsUnintendedUnlessALinkJoinsIt(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sandbox.Org)
		want   []string
	}{
		"as configured": {change: func(*sandbox.Org) {}},
		"a peering by hand": {
			change: func(o *sandbox.Org) { peerByHand(o, "storefront", "staging") },
			want:   []string{"core/dev > core/prod: all unintended", "core/prod > core/dev: all unintended"},
		},
		"a propagation by hand": {
			change: func(o *sandbox.Org) {
				core := o.Gateways()[0]
				o.VPCNamed("staging").AttachmentTo(core).Propagate(core.Table("prod"), true)
			},
			want: []string{"core/prod > core/dev: none unintended"},
		},
		"a peering that both asked for": {change: func(o *sandbox.Org) {
			o.VPCNamed("storefront").Tag("peerage:peer", "444444444444/vpc-0f000001")
			o.VPCNamed("staging").Tag("peerage:allow", "111111111111")
			swept(t, o, must(parsed(t, "organization.yaml").Config()))
			if !joined(o.VPCNamed("storefront"), o.VPCNamed("staging")) {
				t.Error("the peering was not made")
			}
		}},
	} {
		org, survey := example(t)
		c.change(org)
		org.Clock.Advance(time.Minute)
		if diff := cmp.Diff(c.want, marked(survey())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhatTheConfigJoinsInAnotherWayIsNotUnintended(t *testing.T) {
	for name, edits := range map[string][]string{
		"a static route": {"      segments:\n", "      routes: [{table: prod, destination: 10.7.0.0/16, via: 444444444444/vpc-0f000001}]\n      segments:\n"},
		"a second network": {
			"tables: [prod, dev, shared]}\n", "tables: [prod, dev, shared]}\n  - {name: side, id: tgw-0e000002, tables: [all]}\n",
			"  transit:\n", "  transit:\n    side: {gateways: [123456789012/us-east-1/tgw-0e000002], destinations: [10.1.0.0/16, 10.7.0.0/16],\n" +
				`      segments: {all: {allow: ["111111111111", "444444444444"]}}}` + "\n",
			`transit": core/prod}`, `transit": core/prod, "peerage:transit:side": side/all}`,
			`transit": core/dev}`, `transit": core/dev, "peerage:transit:side": side/all}`,
		},
	} {
		_, survey := edited(t, "organization.yaml", edits...)
		m := survey()
		cell, _ := list.Find(m.Reach.Segments.Cells, func(c atlas.Cell) bool { return c.From == "core/prod" && c.To == "core/dev" })
		if cell.Reaching == nil || cell.Unintended != nil {
			t.Errorf("%s: the cell is %+v in %q", name, cell, outline(m))
		}
	}
}

func TestTheSmallestSegmentsShareTheLastRow(t *testing.T) {
	org := sandbox.New(sandbox.Options{})
	gateway := org.AddGateway(sandbox.GatewaySpec{})
	for i := range 45 {
		vpc := org.AddVPC(sandbox.VPCSpec{Account: "123456789012", CIDR: fmt.Sprintf("10.%d.0.0/16", i)})
		if i < 44 {
			gateway.AddTable(fmt.Sprintf("table-%02d", i))
		}
		gateway.Attach(vpc, vpc.Subnets[0]).Associate(gateway.Tables[len(gateway.Tables)-1])
	}
	c := must(config.Parse([]byte(`{version: 1, hub: {account: "123456789012", region: us-east-1}, accounts: ["123456789012"]}`)))
	groups := swept(t, org, c)().Reach.Segments.Groups
	if diff := cmp.Diff([]atlas.Group{{ID: "table-38", VPCs: 1}, {ID: "table-43", VPCs: 2}, {ID: atlas.Rest, VPCs: 4}}, groups[38:]); diff != "" {
		t.Error(diff)
	}
}

func TestAVPCIsInItsInnermostOU(t *testing.T) {
	const units = "units: [{id: ou-ab12-99999999, name: Workloads}, {id: ou-ab12-11111111, name: Shop, parent: ou-ab12-99999999}]\naccounts:\n"
	_, survey := edited(t, "organization.yaml", "accounts:\n", units, "name: shop}", "name: shop, unit: ou-ab12-11111111}")
	m := survey()
	got := map[network.Account]string{}
	for _, n := range m.Nodes {
		got[n.Account] = m.Names.Label(string(n.Unit))
	}
	if got["111111111111"] != "Shop (ou-ab12-11111111)" || got["222222222222"] != "o-ab12cd34ef" || got["999999999999"] != "" {
		t.Errorf("the accounts are in %q", got)
	}
}
