package reach_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// dump prints the facts, with the spare capacity of each list of routes, into which a careless append would write.
func (f *fixture) dump() string {
	var lines []string
	for q, a := range f.answers {
		lines = append(lines, fmt.Sprint(q, *a))
		for _, table := range a.Tables {
			lines = append(lines, fmt.Sprint(table.Routes[:cap(table.Routes)]))
		}
		for _, table := range a.GatewayTables {
			lines = append(lines, fmt.Sprint(table.Routes[:cap(table.Routes)]))
		}
	}
	slices.Sort(lines)
	return fmt.Sprint(lines)
}

func TestAPlanChangesThePathsAndNeverTheFacts(t *testing.T) {
	const asItIs = "a tgw-spokes hub tgw-hub = arrived vpc-b"
	a, b, hub := east.At("vpc-a"), east.At("vpc-b"), east.At("vpc-hub")
	blocks := ranges("10.2.0.0/16")
	toB, everything := network.To(blocks[0]), network.To(reach.Everywhere[0])
	for _, c := range []struct {
		name string
		plan func(*reach.Network, *reach.Gateway)
		want string
	}{
		{"a propagation", func(_ *reach.Network, g *reach.Gateway) {
			g.AddPlacement(b, link.Placement{Propagate: []network.ID{"tgw-rtb-spokes"}, Blocks: blocks})
		}, "a tgw-spokes = arrived vpc-b"},
		{"a move is in both tables", func(_ *reach.Network, g *reach.Gateway) {
			g.AddPlacement(a, link.Placement{Associate: "tgw-rtb-hub"})
		}, asItIs + "; a tgw-hub = arrived vpc-b"},
		{"the table that it is in", func(_ *reach.Network, g *reach.Gateway) {
			g.AddPlacement(a, link.Placement{Associate: "tgw-rtb-spokes"})
		}, asItIs},
		{"a planned attachment may be in any subnet", func(_ *reach.Network, g *reach.Gateway) {
			g.AddPlacement(east.At("vpc-new"), link.Placement{Associate: "tgw-rtb-hub"})
			g.SetRoute("tgw-rtb-spokes", everything, g.AttachmentOf(east.At("vpc-new")).ID)
		}, "a tgw-spokes new? tgw-hub = arrived vpc-b"},
		{"the sender goes", func(_ *reach.Network, g *reach.Gateway) { g.RemovePlacement(a) }, "a = dropped"},
		{"the receiver goes", func(_ *reach.Network, g *reach.Gateway) { g.RemovePlacement(b) }, "a tgw-spokes hub tgw-hub = dropped vpc-hub"},
		{"static routes outlive a placement", func(_ *reach.Network, g *reach.Gateway) { g.RemovePlacement(hub) }, "a tgw-spokes hub = dropped vpc-hub"},
		{"a blackhole", func(_ *reach.Network, g *reach.Gateway) { g.SetRoute("tgw-rtb-spokes", toB, "") }, "a tgw-spokes = dropped"},
		{"a static route goes", func(_ *reach.Network, g *reach.Gateway) { g.RemoveRoute("tgw-rtb-spokes", everything) }, "a tgw-spokes = dropped"},
		{"a propagated route stays", func(_ *reach.Network, g *reach.Gateway) { g.RemoveRoute("tgw-rtb-hub", toB) }, asItIs},
		{"a VPC's route", func(n *reach.Network, _ *reach.Gateway) { n.AddRoute(a, "rtb-a", toB, "vgw-1") }, "a = unseen"},
		{"a peering", func(n *reach.Network, _ *reach.Gateway) { n.AddRoute(a, "rtb-a", toB, n.AddPeering(b)) }, "a = arrived vpc-b"},
		{"a VPC's route that is taken", func(n *reach.Network, _ *reach.Gateway) { n.AddRoute(a, "rtb-a", everything, "vgw-1") }, asItIs},
		{"a VPC's route over a propagated one", func(n *reach.Network, _ *reach.Gateway) {
			n.AddRoute(hub, "rtb-hub", network.To(ranges("10.0.0.0/8")[0]), "vgw-1")
		}, "a tgw-spokes hub = unseen vpc-hub"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := star()
			f.route("rtb-hub", "10.0.0.0/8 tgw-1 propagated")
			f.route("rtb-a", "192.168.0.0/16 vgw-1") // this leaves the list some spare capacity
			f.vpc(east, "new", "10.8.0.0/16", "10.0.0.0/8 tgw-1")
			before := f.dump()
			var paths []reach.Path
			f.ask(func(n *reach.Network) {
				c.plan(n, n.Gateway(east.At("tgw-1")))
				paths = fromA(n, "10.2.0.0/16")
			})
			want(t, describe(paths), c.want)
			want(t, f.dump(), before)
		})
	}
}

func TestAPlanCanBeLaidOverWhatIsReadOnTheWay(t *testing.T) {
	var paths []reach.Path
	var read []network.ID
	star().ask(func(n *reach.Network) {
		read = nil
		n.OnGateway = func(g *reach.Gateway) { read = append(read, g.ID) }
		n.OnVPC = func(vpc network.Place) {
			read = append(read, vpc.ID)
			n.AddRoute(vpc, "rtb-hub", network.To(reach.Everywhere[0]), "tgw-1")
		}
		fromA(n, "10.2.0.0/16")
		paths = fromA(n, "10.2.0.0/16")
	})
	want(t, describe(paths), "a tgw-spokes hub tgw-hub = arrived vpc-b")
	want(t, fmt.Sprint(read), "[vpc-a tgw-1 vpc-hub]")
}
