package transit

import (
	"cmp"
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// blackhole is the target of a gateway route that drops its traffic.
const blackhole network.ID = ""

// gatewayRoutes plans routes in a gateway's tables.
type gatewayRoutes struct{ *plan.Builder }

// plan plans one route, and reports whether it is settled: as it should be, or not ours to change.
func (g gatewayRoutes) plan(route link.Resource, table network.GatewayTable, target network.ID) (settled bool) {
	return g.planAfter(true, route, table, target)
}

// planAfter is plan for a route whose change is deferred unless what it rests on is ready.
func (g gatewayRoutes) planAfter(ready bool, route link.Resource, table network.GatewayTable, target network.ID) (settled bool) {
	change := link.Change{Op: link.Add, Resource: route, Phase: link.PhaseSegment, Target: string(target), Deferred: !ready}
	existing, exists := network.RouteTo(table.Routes, route.Destination)
	claim, claimed := g.Own.Claim(route)
	switch {
	case !exists || existing.Propagated:
		g.Add(change)
		return false
	case existing.Target == target:
		g.Have(route, string(target))
		return true
	case claimed && g.stillOurs(claim, existing):
		change.Op = link.Replace
		change.Former = string(existing.Target)
		g.Add(change)
		return false
	}
	why := fmt.Sprintf("it goes to %s, and Peerage did not make it", cmp.Or(existing.Target, "a blackhole"))
	g.Problem("no route to %s in %s of %s: %s. Delete that route", route.Destination, route.In, route.Of, why)
	g.LeaveAlone(route, why)
	return true
}

// stillOurs reports whether a route is as we left it, or became a blackhole only because its attachment has gone.
func (g gatewayRoutes) stillOurs(claim link.Claim, route network.Route) bool {
	if claim.Matches(route) {
		return true
	}
	if !route.Blackhole {
		return false
	}
	gateway, err := plan.ReadContents(g.World, claim.Of)
	return err == nil && gateway.Spoke(network.ID(claim.Target)).State != network.AttachmentAvailable
}

func (g gatewayRoutes) retire(c link.Claim) error {
	tables, err := g.Facts.GatewayTables(c.Of)
	if err != nil {
		return err
	}
	stillOurs := func(route network.Route) bool { return g.stillOurs(c, route) }
	g.RetireRouteAmong(plan.Gateway{Tables: tables}.Table(c.In).Routes, c, stillOurs, link.PhaseDisconnect)
	return nil
}
