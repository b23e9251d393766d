package plan

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// Routing is the routes that one VPC needs.
type Routing struct {
	VPC          network.Place
	Tables       []network.Table
	Destinations []network.Destination
	// Target is the connection or gateway. It is empty while a peering is yet to be requested.
	Target string
	// Deferred says that the target cannot take routes yet.
	Deferred bool
	// Unready says that the target takes routes, but carries no traffic until later in this pass.
	Unready bool
	// Held are the routes that wait for an approval, so that those which they would replace stay. Skipped are not wanted at all.
	Held, Skipped map[link.Resource]bool
	// MayInherit, if set, says which of the routes that another link has are worth waiting for. Otherwise all are.
	MayInherit func(network.Table, network.Destination) bool
	// Optional says that the link is worth making even if it can get none of these routes.
	Optional bool
}

// router plans the routes of one Routing.
type router struct {
	*Builder
	Routing
	// added counts the new routes by table.
	added map[network.ID]int
}

// Routes plans a route for each destination in each table. It returns the destinations
// that at least one table has or will have, or an error if there is no such destination.
func (b *Builder) Routes(routing Routing) ([]network.Destination, error) {
	r := router{Builder: b, Routing: routing, added: map[network.ID]int{}}
	others := b.OtherLinks(routing.VPC)
	earlierProblems := len(b.problems)
	var routed []network.Destination
	for _, to := range routing.Destinations {
		rivals := rivalsFor(to, b.Key.Kind, others)
		inSomeTable := false
		for _, table := range routing.Tables {
			if r.planRoute(table, to, rivals[table.ID]) {
				inSomeTable = true
			}
		}
		if inSomeTable {
			routed = append(routed, to)
		} else {
			routed = append(routed, r.keptWithin(to)...)
		}
	}
	if len(routed) == 0 && len(routing.Destinations) > 0 && !routing.Optional {
		return nil, fmt.Errorf("%s can get none of its routes: %s", routing.VPC, link.JoinReasons(b.problems[earlierProblems:]...))
	}
	return routed, nil
}

// keptWithin returns the destinations of our narrower routes that stay while a wider one cannot be made. Rules go on naming those.
func (r router) keptWithin(wider network.Destination) []network.Destination {
	var kept []network.Destination
	for _, c := range r.Record.Claims {
		to := c.Destination
		narrower := to != wider && network.Inside(to.Range, wider.Range)
		if c.Type == link.Route && c.Of == r.VPC && narrower && r.Wants(c.Resource) && !slices.Contains(kept, to) {
			kept = append(kept, to)
		}
	}
	return kept
}

// planRoute plans one route, and reports whether it is or will be in place. The rival is another link that is in its way.
func (r router) planRoute(table network.Table, to network.Destination, rival link.ID) bool {
	route := link.Resource{Type: link.Route, Of: r.VPC, In: table.ID, Destination: to}
	change := link.Change{Op: link.Add, Resource: route, Phase: link.PhaseRoutes, Target: r.Target, Deferred: r.Deferred}
	existing, exists := network.RouteTo(table.Routes, to)
	if r.Held[route] {
		r.keepRoutes(table, route, to.Overlaps)
		return false
	}
	if r.Skipped[route] {
		return false
	}
	r.reportShadow(table, route)
	if !exists {
		return r.addRoute(change, table, rival)
	}
	ours := r.ownsRoute(table, existing)
	asWanted := !existing.Propagated && string(existing.Target) == r.Target
	switch {
	case asWanted && r.Own.Claimed(route) && !ours:
		return true // someone else pointed our route here, so it is theirs now, and pruning drops the claim
	case asWanted:
		r.Have(route, r.Target)
		return true
	case ours:
		change.Op = link.Replace
		change.Former = string(existing.Target)
		return r.Add(change)
	case r.Own.Young(route) && showsFormer(r.Own.claims[route], existing):
		return true // pruning keeps the claim, and waits for the listing
	case r.awaitRoute(table, route, existing):
		return true
	}
	r.giveUp(route, r.whyTaken(table, existing))
	// If we wanted 10.2.0.0/16 and have 10.2.1.0/24, that one still carries traffic, since it is more specific than the foreign route.
	r.keepRoutes(table, route, func(other network.Destination) bool { return network.Inside(other.Range, to.Range) })
	return false
}

func (r router) addRoute(change link.Change, table network.Table, rival link.ID) bool {
	route := change.Resource
	if why := r.obstacle(table, route.Destination, rival); why != "" {
		r.giveUp(route, why)
		r.keepRoutes(table, route, route.Destination.Overlaps)
		return false
	}
	r.added[table.ID]++
	r.noteOverlaps(table, route)
	return r.Add(change)
}

// ownsRoute reports whether a route is this link's, and still as we left it.
func (r router) ownsRoute(table network.Table, route network.Route) bool {
	claim, claimed := r.Own.Claim(link.Resource{Type: link.Route, Of: r.VPC, In: table.ID, Destination: route.Destination})
	return claimed && claim.Matches(route)
}

func (r router) giveUp(route link.Resource, why string) {
	r.Problem("no route to %s in %s of %s: %s", route.Destination, route.In, route.Of, why)
	r.LeaveAlone(route, why)
}

// keepRoutes keeps our other routes in a table that carry traffic of a route which cannot be made.
func (r router) keepRoutes(table network.Table, unmade link.Resource, carriesItsTraffic func(network.Destination) bool) {
	for _, route := range table.Routes {
		other := unmade
		other.Destination = route.Destination
		if other == unmade || !r.ownsRoute(table, route) || !carriesItsTraffic(route.Destination) {
			continue
		}
		r.Want(other)
		if claim, _ := r.Own.Claim(other); claim.Target == string(route.Target) { // otherwise its replacement is pending
			r.Have(other, claim.Target)
		}
	}
}

// RetireRoute is the retirer for routes in a VPC's tables.
func (b *Builder) RetireRoute(c link.Claim) error {
	tables, err := b.Facts.Tables(c.Of)
	if err != nil {
		return err
	}
	table, exists := list.Find(tables, func(t network.Table) bool { return t.ID == c.In })
	if !exists { // it was listed before the route was made, so it has been deleted
		b.DropAsShown(c)
		return nil
	}
	b.RetireRouteAmong(table.Routes, c, c.Matches, link.PhaseRemoveRoutes)
	return nil
}

// RetireRouteAmong removes a claimed route from a table with these routes, if it is still ours.
func (b *Builder) RetireRouteAmong(routes []network.Route, c link.Claim, stillOurs func(network.Route) bool, phase link.Phase) {
	route, exists := network.RouteTo(routes, c.Destination)
	switch {
	case !exists || route.Propagated:
		b.DropOnceSettled(c)
	case stillOurs(route):
		c.Target = string(route.Target)
		b.Remove(c, phase)
	case showsFormer(c, route):
		b.DropOnceSettled(c)
	default:
		b.LeaveAlone(c.Resource, fmt.Sprintf("someone pointed it at %s", route.Target))
		b.DropAsShown(c)
	}
}

// showsFormer reports whether a route points where it did before we replaced it, as it does in a listing that is behind.
func showsFormer(c link.Claim, route network.Route) bool {
	return c.Former != "" && string(route.Target) == c.Former
}
