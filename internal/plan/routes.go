package plan

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// maxRoutes is the most that AWS ever raises a table's quota to, for each address family.
const maxRoutes = 1000

// routing is the routes that one VPC needs.
type routing struct {
	vpc          network.Place
	tables       []network.Table
	destinations []network.Destination
	// target is empty while the peering is yet to be requested.
	target string
	later  bool
}

// routes plans a route for each destination in each table. It returns the
// destinations that at least one table has or will have, or an error if there is none.
func (p *planner) routes(r routing) ([]network.Destination, error) {
	others := p.others(r.vpc)
	before := len(p.problems)
	var routed []network.Destination
	added := map[network.ID]int{}
	for _, to := range r.destinations {
		rivals, works := p.rivals(others, to), false
		for _, table := range r.tables {
			t := link.Resource{Type: link.Route, Of: r.vpc, In: table.ID, Destination: to}
			works = p.route(r, t, table, rivals[table.ID], added) || works
		}
		if works {
			routed = append(routed, to)
		}
	}
	if len(routed) == 0 && len(r.destinations) > 0 {
		return nil, fmt.Errorf("%s can get none of its routes: %s", r.vpc, link.JoinReasons(p.problems[before:]...))
	}
	return routed, nil
}

// rivals returns, by table, the other link that holds a route in the way of this destination.
func (p *planner) rivals(others []link.Entry, to network.Destination) map[network.ID]link.ID {
	rivals := map[network.ID]link.ID{}
	for _, other := range others {
		bothPeerings := other.Key.Kind == link.Peering && p.key.Kind == link.Peering
		for held, tables := range other.Uses.Routes {
			if held == to || bothPeerings && held.Overlaps(to) {
				for _, table := range tables {
					rivals[table] = other.Key.ID()
				}
			}
		}
	}
	return rivals
}

// route plans one route, and reports whether it is or will be in place.
func (p *planner) route(r routing, t link.Resource, table network.Table, rival link.ID, added map[network.ID]int) bool {
	change := link.Change{Op: link.Add, Resource: t, Phase: link.PhaseRoutes, Target: r.target, Deferred: r.later}
	claim, claimed := p.claims[t]
	switch existing, found := routeTo(table.Routes, t.Destination); {
	case found && !existing.Propagated && string(existing.Target) == r.target:
		if claimed && !claim.Matches(existing) {
			return true // someone else pointed it here, so prune drops the claim
		}
		p.have(t, r.target)
		return true
	case found && !existing.Propagated && claimed && claim.Matches(existing):
		change.Op, change.Former = link.Replace, string(existing.Target)
		return p.add(change)
	case found:
		p.conflict(t, fmt.Sprintf("it goes to %s, which this link did not make. Delete that route, or leave the range out with peerage:cidrs", existing.Target), false)
		return false
	}
	if why := p.obstacle(t, table, rival, added[table.ID], r.target); why != "" {
		p.conflict(t, why, true)
		return false
	}
	added[table.ID]++
	p.noteNeighbours(t, table)
	return p.add(change)
}

func (p *planner) obstacle(t link.Resource, table network.Table, rival link.ID, added int, target string) string {
	const fix = "Leave the range out of one link with peerage:cidrs, or give the links different tables with peerage:subnets"
	size := added
	for _, route := range table.Routes {
		if route.Target != network.Local && !route.Propagated && network.IsIPv6(route.Destination.Range) == network.IsIPv6(t.Destination.Range) {
			size++
		}
		if p.key.Kind == link.Peering && route.Target.Kind() == network.KindPeering && string(route.Target) != target &&
			route.Destination.Overlaps(t.Destination) && !p.owns(t, route) {
			return fmt.Sprintf("it overlaps the route to %s over %s. %s", route.Destination, route.Target, fix)
		}
	}
	switch {
	case rival != "":
		return fmt.Sprintf("link %s routes an overlapping range there. %s", rival, fix)
	case size >= maxRoutes:
		return fmt.Sprintf("the table is at the highest route quota that AWS grants (%d). Remove routes, or offer fewer ranges", maxRoutes)
	}
	return ""
}

// owns reports whether another route in the same table as t is this link's.
func (p *planner) owns(t link.Resource, route network.Route) bool {
	t.Destination = route.Destination
	claim, claimed := p.claims[t]
	return claimed && claim.Matches(route)
}

// conflict reports a route that cannot be made, and keeps those of ours that carry its traffic meanwhile.
// A wider one of ours does so only if the destination is still `open`, not taken by a foreign route.
func (p *planner) conflict(t link.Resource, why string, open bool) {
	p.problem("no route to %s in %s of %s: %s", t.Destination, t.In, t.Of, why)
	p.leaveAlone(t, why)
	for other := range p.claims {
		if other.Type == link.Route && other.In == t.In && other != t && other.Destination.Overlaps(t.Destination) &&
			(open || network.Inside(other.Destination.Range, t.Destination.Range)) {
			p.wanted[other] = true
		}
	}
}

func (p *planner) noteNeighbours(t link.Resource, table network.Table) {
	for _, route := range table.Routes {
		other := route.Destination.Range
		toInternet := other.Bits() == 0 && route.Target.Kind() != network.KindGateway
		switch {
		case route.Target == network.Local || toInternet || !other.Overlaps(t.Destination.Range) || p.owns(t, route):
		case other.Bits() < t.Destination.Range.Bits():
			p.note(t, fmt.Sprintf("takes traffic from the wider route to %s over %s", other, route.Target))
		default:
			p.note(t, fmt.Sprintf("%s still goes to %s, which is more specific", other, route.Target))
		}
	}
}

// routeTo returns the route with exactly this destination. A static one wins over a propagated one.
func routeTo(routes []network.Route, to network.Destination) (route network.Route, found bool) {
	for _, r := range routes {
		if r.Destination == to && (!found || route.Propagated) {
			route, found = r, true
		}
	}
	return route, found
}

func destinations(ranges []netip.Prefix) []network.Destination {
	to := make([]network.Destination, len(ranges))
	for i, r := range ranges {
		to[i] = network.To(r)
	}
	return to
}

func rangesOf(to []network.Destination) []netip.Prefix {
	var ranges []netip.Prefix
	for _, d := range to {
		if d.Range.IsValid() {
			ranges = append(ranges, d.Range)
		}
	}
	return slices.Clip(ranges)
}
