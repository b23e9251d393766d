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
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that peers two VPCs.
type Kind struct{}

// pair is one peering link.
type pair struct {
	*plan.Builder
	// sides are in the order of the link's ends.
	sides       [2]side
	declaration world.Declaration
	connections connections
}

// Plan plans a peering.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	asked := b.Pair(b.Record)
	p := pair{Builder: b, declaration: asked.Declaration, connections: readConnections(b.World, b.Own, asked.Ends)}
	if p.connections.exists() || p.connections.err == nil {
		b.Memory.Connection = p.connections.target()
	}
	p.sides = readSides(b, asked, p.connections)
	outcome := b.CarryOut(b.Judge(p.request()), p)
	if outcome.State == link.Denied {
		p.rejectOutsider()
	}
	return outcome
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
	p.Memory.Shown = p.shown()
	stalled, err := p.connect()
	if err != nil {
		return plan.Outcome{}, err
	}
	if stalled != nil {
		p.WantAll(link.Route, link.Rule) // those of an earlier connection are pointed at the next one
		return *stalled, nil
	}
	var outcome plan.Outcome
	for _, s := range p.sides {
		if !s.Managed {
			outcome.Reason = fmt.Sprintf("the owner of %s has to route %s to %s on their side", s.Place, list.Text(p.peerOf(s).offer), p.connections.target())
			continue
		}
		if err := p.buildSide(s); err != nil {
			return plan.Outcome{}, err
		}
	}
	p.planTags()
	return outcome, nil
}

// buildSide plans one VPC's routes to its peer, its DNS option and its rules.
func (p pair) buildSide(s side) error {
	peer := p.peerOf(s)
	if !peer.Managed && len(p.Memory.Baseline) == 0 {
		p.Memory.Baseline = peer.blocks
	}
	permitted, unapproved := p.permitFor(peer).Split(peer.offer)
	if len(unapproved) > 0 {
		why := fmt.Sprintf("%s of %s is not routed until approved: it is public, or was not there or not allowed when the link was", list.Text(unapproved), peer.Place)
		why = plan.AskApproval(p.ID, why, nil)
		if len(permitted) == 0 {
			return plan.FreezeAs(link.NeedsApproval, why)
		}
		p.Problem("%s", why)
	}
	routed, err := p.Routes(plan.Routing{VPC: s.Place, Tables: s.tables, Destinations: destinationsOf(permitted), Target: p.connections.target()})
	if err != nil {
		return err
	}
	p.planDNS(s)

	neighbour := plan.Neighbour{Place: peer.Place, Managed: peer.Managed, Ranges: rangesOf(routed)}
	if peer.Region != s.Region {
		why := fmt.Sprintf("that group is in region %s, and AWS has no group references across regions", peer.Region)
		neighbour.NoInboundGroups = why
		neighbour.NoOutboundGroups = why
	}
	return p.Rules(s.Place, []plan.Neighbour{neighbour}, false)
}

// permitFor says which of a side's ranges may be routed. An approval covers only the ranges that it showed.
// An external VPC is kept to the ranges of the allow rule, or else to those that it had when it was connected.
func (p pair) permitFor(s side) plan.Permit {
	var permit plan.Permit
	approval := p.Record.Orders.ApprovalFor("")
	if approval != nil {
		permit = plan.Permit{Approved: approval.Ranges, Bounded: true}
	}
	if s.Managed {
		return permit
	}
	permit.Bounded = true
	permit.Bounds = policy.Offerable(p.Config.Policy, p.sides[0].Party, p.sides[1].Party)
	// AWS hides an accepter's ranges until it has accepted, so no approval could have shown them.
	isAccepter := p.connections.current.Accepter.Place == s.Place
	approvalShowedThem := approval != nil && !isAccepter
	if len(permit.Bounds) == 0 && !approvalShowedThem {
		permit.Bounds = p.Memory.Baseline
	}
	return permit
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
