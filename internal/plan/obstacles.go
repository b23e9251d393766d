package plan

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// maxRoutes is the most that AWS ever raises a table's quota to, for each address family.
const maxRoutes = 1000

// obstacle says why a table cannot get a route to a destination that it has no route for, or returns "".
func (r router) obstacle(table network.Table, to network.Destination, rival link.ID) string {
	const fix = "Leave the range out of one link with peerage:cidrs, or give the links different tables with peerage:subnets"
	if route, found := r.overlappingRoute(table, to); found {
		return fmt.Sprintf("it overlaps the route to %s over %s. %s", route.Destination, route.Target, fix)
	}
	if rival != "" {
		return fmt.Sprintf("link %s routes an overlapping range there. %s", rival, fix)
	}
	if quotaUsed(table, to)+r.added[table.ID] >= maxRoutes {
		return fmt.Sprintf("the table is at the highest route quota that AWS grants (%d). Remove routes, or offer fewer ranges", maxRoutes)
	}
	return ""
}

// overlappingRoute finds a route over another connection of the link's own kind, if the kind allows no overlap with such routes.
func (r router) overlappingRoute(table network.Table, to network.Destination) (route network.Route, found bool) {
	kind := r.Key.Kind.Info()
	if !kind.ExclusiveRanges {
		return network.Route{}, false
	}
	for _, route := range table.Routes {
		overOtherConnection := route.Target.Kind() == kind.Connection && string(route.Target) != r.Target
		if overOtherConnection && route.Destination.Overlaps(to) && !r.ownsRoute(table, route) {
			return route, true
		}
	}
	return network.Route{}, false
}

// rivalsFor returns, by table, another link that has or has reserved a route in the way of this destination.
func rivalsFor(to network.Destination, kind link.Kind, others []link.Entry) map[network.ID]link.ID {
	rivals := map[network.ID]link.ID{}
	for _, other := range others {
		exclusive := other.Key.Kind == kind && kind.Info().ExclusiveRanges
		for theirs, tables := range other.Uses.Routes {
			overlaps := exclusive && theirs.Overlaps(to)
			if theirs != to && !overlaps {
				continue
			}
			for _, table := range tables {
				rivals[table] = other.Key.ID()
			}
		}
	}
	return rivals
}

// quotaUsed counts a table's routes that share a quota with a route to this destination.
func quotaUsed(table network.Table, to network.Destination) int {
	used := 0
	for _, route := range table.Routes {
		counts := route.Target != network.Local && !route.Propagated
		if counts && network.IsIPv6(route.Destination.Range) == network.IsIPv6(to.Range) {
			used++
		}
	}
	return used
}

// remarkOn says how a new route would share traffic with an existing one, or returns "" if that would surprise nobody.
func remarkOn(existing network.Route, to network.Destination) string {
	theirs := existing.Destination.Range
	toInternet := theirs.Bits() == 0 && existing.Target.Kind() != network.KindGateway
	switch {
	case existing.Target == network.Local || toInternet || !theirs.Overlaps(to.Range):
		return ""
	case theirs.Bits() < to.Range.Bits():
		return fmt.Sprintf("takes traffic from the wider route to %s over %s", theirs, existing.Target)
	}
	return fmt.Sprintf("%s still goes to %s, which is more specific", theirs, existing.Target)
}
