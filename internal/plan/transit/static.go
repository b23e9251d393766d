package transit

import (
	"fmt"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// staticRoutes is the link that owns the routes which the config gives one gateway.
type staticRoutes struct {
	gatewayRoutes
	owner  world.End
	routes []config.StaticRoute
}

// planStaticRoutes needs nobody's consent, and no grace period: only an operator's change to the config moves these routes.
func planStaticRoutes(b *plan.Builder) plan.Outcome {
	routes, err := configuredRoutes(b.World, b.Key.Gateway)
	s := staticRoutes{gatewayRoutes: gatewayRoutes{b}, owner: b.Party(b.Key.Gateway), routes: routes}
	verdict := plan.Verdict{Action: plan.Admit, Memory: link.Memory{Basis: "the config"}}
	switch {
	case err != nil:
		verdict = plan.Verdict{Action: plan.Freeze, Memory: b.Memory, Outcome: plan.Outcome{State: link.Blocked, Reason: err.Error()}}
	case len(routes) == 0 || s.owner.Gone != "":
		removed := plan.Outcome{State: link.Removed, Reason: "the config has no static route for the gateway"}
		verdict = plan.Verdict{Action: plan.Withdraw, Memory: b.Memory, Outcome: removed, SkipGrace: true, SkipBrake: true}
	}
	return b.CarryOut(verdict, s)
}

// configuredRoutes returns the static routes of the network that a gateway serves.
func configuredRoutes(w world.World, gateway network.Place) ([]config.StaticRoute, error) {
	var routes []config.StaticRoute
	for _, n := range w.Config.Transit {
		its, err := w.GatewayFor(n, gateway.Region)
		// Only the search for the stack's gateway can fail, and that one is in the hub.
		if err != nil && gateway.Scope == w.Config.Hub {
			return nil, err
		}
		if its == gateway {
			routes = n.Routes
		}
	}
	return routes, nil
}

// Retirers says how a static route is taken down.
func (s staticRoutes) Retirers() plan.Retirers { return plan.Retirers{link.GatewayRoute: s.retire} }

// Build names each static route. The link waits while the VPC of any is not attached.
func (s staticRoutes) Build() (plan.Outcome, error) {
	g, err := readGateway(s.World, s.owner)
	if err != nil {
		return plan.Outcome{}, err
	}
	var waits []string
	for _, route := range s.routes {
		if route.Via.Region != "" && route.Via.Region != g.Region {
			continue // it is for the network's gateway in that region
		}
		wait, err := s.planRoute(g, route)
		if err != nil {
			return plan.Outcome{}, err
		}
		waits = append(waits, wait)
	}
	if reason := link.JoinReasons(waits...); reason != "" {
		return plan.Outcome{State: link.Waiting, Reason: reason}, nil
	}
	return plan.Outcome{}, nil
}

// planRoute plans one static route, and says what it waits for, if anything.
func (s staticRoutes) planRoute(g gateway, asked config.StaticRoute) (wait string, err error) {
	tableID, err := g.tableNamed(asked.Table)
	if err != nil {
		return "", err
	}
	table := g.table(tableID)
	route := link.Resource{Type: link.GatewayRoute, Of: g.Place, In: table.ID, Destination: network.To(asked.Destination)}
	if asked.Blackhole {
		s.plan(route, table, blackhole)
		return "", nil
	}
	via, _ := list.Find(g.spokes, func(spoke network.Spoke) bool { return asked.Via.Names(spoke.Resource) })
	if via.State != network.AttachmentAvailable {
		s.Want(route)
		return fmt.Sprintf("the route to %s in %s waits for an attachment of %s", asked.Destination, table.ID, asked.Via), nil
	}
	if existing, _ := network.RouteTo(table.Routes, route.Destination); existing.Target != via.Attachment {
		denied, err := deniedJoin(s.World, g, table.ID, via)
		if err != nil {
			return "", err
		}
		if denied != "" {
			s.Problem("no route to %s in %s: %s", asked.Destination, table.ID, denied)
			return "", nil
		}
	}
	s.plan(route, table, via.Attachment)
	return "", nil
}

// deniedJoin says which deny rule a new route to an attachment would get round, in the given table. It returns "" if none.
func deniedJoin(w world.World, g gateway, table network.ID, via network.Spoke) (string, error) {
	for _, other := range g.spokes {
		if other.Table != table || other.Attachment == via.Attachment {
			continue
		}
		rule, err := denyBetween(w, via.Resource, other.Resource)
		if err != nil {
			return "", err
		}
		if rule != "" {
			return fmt.Sprintf("it would join %s to %s, which %s denies", other.Resource, via.Resource, rule), nil
		}
	}
	return "", nil
}
