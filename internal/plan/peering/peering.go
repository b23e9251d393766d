// Package peering plans VPC peering connections, with their DNS options, tags, routes and rules.
package peering

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that peers two VPCs.
type Kind struct{}

// pair is one peering link.
type pair struct {
	*plan.Builder
	// sides are in the order of the link's ends.
	sides       [2]side
	asked       world.Pair
	connections connections
}

// Plan plans a peering.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	asked := b.Pair(b.Record)
	leaving := isLeaving(b.Record, asked)
	p := pair{Builder: b, asked: asked}
	if leaving && !b.Own.Anything() {
		p.connections = readWhatIsLeft(b.World, b.Own, asked.Ends)
	} else {
		p.connections = readConnections(b.World, b.Own, asked.Ends)
	}
	if p.connections.exists() || p.connections.err == nil {
		b.Memory.Connection = p.connections.target()
	}
	p.sides = bareSides(asked)
	if !leaving || p.isRequestedByHand() {
		p.sides = readSides(b, asked, p.connections)
	}
	outcome := b.CarryOut(b.Judge(p.request()), p)
	if outcome.State == link.Denied {
		p.rejectOutsider()
	}
	return outcome
}

// isLeaving reports whether the brake has let a link go, and it is certain that no tag or operator asks for it.
// Then it needs none of the reads that only building does.
func isLeaving(record *link.Record, asked world.Pair) bool {
	undeclared := asked.Declaration.Declared == policy.No
	unasked := asked.Stances[0].Asks == policy.No && asked.Stances[1].Asks == policy.No
	removal := record.Memory.Removal
	return removal != nil && removal.Passed && undeclared && unasked
}

// Retirers says how each part of a peering is taken down.
func (p pair) Retirers() plan.Retirers {
	return plan.Retirers{
		link.Connection: p.retireConnection,
		link.DNS:        p.retireSetting,
		link.Tags:       p.retireSetting,
		link.Route:      p.RetireRoute,
		link.Rule:       p.RetireRule,
	}
}

// sideOf returns the side of one of the two VPCs.
func (p pair) sideOf(vpc network.Place) side { return p.sides[slices.Index(p.Key.Ends, vpc)] }

// peerOf returns the other side.
func (p pair) peerOf(s side) side { return p.sides[1-slices.Index(p.Key.Ends, s.Place)] }

// Build names the connection, and then what each managed side needs.
func (p pair) Build() (plan.Outcome, error) {
	a, b := p.sides[0], p.sides[1]
	if err := cmp.Or(a.problem, b.problem, p.connections.err); err != nil {
		return plan.Outcome{}, err
	}
	if x, y, found := network.Overlap(a.blocks, b.blocks); found {
		return plan.Outcome{}, fmt.Errorf("%s of %s overlaps %s of %s, and AWS does not peer VPCs with any overlapping block. Remove one of the two", x, a.Place, y, b.Place)
	}
	stalled, err := p.connect()
	if err != nil {
		return plan.Outcome{}, err
	}
	if stalled != nil {
		p.WantAll(link.Route, link.Rule) // those of an earlier connection are pointed at the next one
		return *stalled, nil
	}
	var outcome plan.Outcome
	var routed []netip.Prefix
	for _, s := range p.sides {
		if !s.Managed {
			outcome.Reason = fmt.Sprintf("the owner of %s has to route %s to %s on their side", s.Place, list.Text(p.peerOf(s).offer), p.connections.target())
			continue
		}
		ranges, err := p.buildSide(s)
		if err != nil {
			return plan.Outcome{}, err
		}
		routed = append(routed, ranges...)
	}
	p.Memory.Routed = network.Sorted(routed)
	p.planTags()
	return outcome, nil
}

// buildSide plans one VPC's routes to its peer, its DNS option and its rules. It returns the ranges that it routes without reservation.
func (p pair) buildSide(s side) ([]netip.Prefix, error) {
	peer := p.peerOf(s)
	if !peer.Managed && len(p.Memory.Baseline) == 0 {
		p.Memory.Baseline = peer.blocks
	}
	permitted, err := p.permit(s)
	if err != nil {
		return nil, err
	}
	p.Memory.Shown.Contested = network.Sorted(slices.Concat(p.Memory.Shown.Contested, permitted.contested))
	if len(permitted.whyNot) > 0 {
		why := plan.AskApproval(p.ID, link.JoinReasons(permitted.whyNot...), nil)
		if !permitted.anyRoute(s.tables) && !p.keepsRoutes(s, permitted.contested) {
			return nil, plan.FreezeAs(link.NeedsApproval, why)
		}
		p.Problem("%s", why)
	}
	routed, err := p.Routes(plan.Routing{
		VPC: s.Place, Tables: s.tables, Destinations: destinationsOf(permitted.ranges), Held: permitted.held,
		Target: p.connections.target(), Unready: p.carrier() == "",
		MayInherit: func(table network.Table, to network.Destination) bool { return p.arrivesAtPeer(s, table, to) },
	})
	if err != nil {
		return nil, err
	}
	p.planDNS(s)
	return list.Except(permitted.ranges, permitted.contested), p.Rules(s.Place, []plan.Neighbour{p.neighbourOf(s, rangesOf(routed))}, false)
}

// arrivesAtPeer reports whether a table's packets for a range get to the peer already, by another way.
func (p pair) arrivesAtPeer(s side, table network.Table, to network.Destination) bool {
	elsewhere := func(path reach.Path) bool {
		return path.Fate != reach.Arrived || path.Destination() != p.peerOf(s).Place
	}
	return !slices.ContainsFunc(reach.New(p.World).FromTable(s.Place, table.ID, []netip.Prefix{to.Range}), elsewhere)
}

// neighbourOf returns a side's peer as that side's rules see it.
func (p pair) neighbourOf(s side, routed []netip.Prefix) plan.Neighbour {
	peer := p.peerOf(s)
	n := plan.Neighbour{Place: peer.Place, Managed: peer.Managed, Ranges: routed}
	if peer.Region != s.Region {
		why := fmt.Sprintf("that group is in region %s, and AWS has no group references across regions", peer.Region)
		n.NoInboundGroups = why
		n.NoOutboundGroups = why
	}
	return n
}

func destinationsOf(ranges []netip.Prefix) []network.Destination {
	destinations := make([]network.Destination, len(ranges))
	for i, r := range ranges {
		destinations[i] = network.To(r)
	}
	return destinations
}

func rangesOf(destinations []network.Destination) []netip.Prefix {
	ranges := make([]netip.Prefix, len(destinations))
	for i, d := range destinations {
		ranges[i] = d.Range
	}
	return ranges
}
