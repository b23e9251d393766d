package transit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/guard"
	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// staticRoutes is the link that owns the routes which the config gives one gateway.
type staticRoutes struct {
	gatewayRoutes
	owner   world.End
	network config.Network
	routes  []layout.Route
	guard   guard.Routes
}

// planStaticRoutes needs nobody's consent, and no grace period: only an operator's change to the config moves these routes.
func planStaticRoutes(b *plan.Builder) plan.Outcome {
	n, err := servedNetwork(b.World, b.Key.Gateway)
	routes := layout.Routes(n, b.Key.Gateway.Region)
	s := staticRoutes{gatewayRoutes: gatewayRoutes{b}, owner: b.Party(b.Key.Gateway), network: n, routes: routes, guard: guard.StaticRoutes(b.World, b.Record)}
	verdict := plan.Verdict{Action: plan.Admit, Memory: link.Memory{Basis: "the config"}}
	switch {
	case err != nil:
		verdict = plan.Verdict{Action: plan.Freeze, Memory: b.Memory, Outcome: plan.Outcome{State: link.Blocked, Reason: err.Error()}}
	case len(routes) == 0 || s.owner.Gone != "":
		verdict = plan.Verdict{
			Action: plan.Withdraw, Memory: b.Memory, Outcome: plan.Outcome{State: link.Removed, Reason: "the config has no static route for the gateway"},
			Causes: []plan.Cause{plan.ByConfig("undeclared")}, SkipGrace: true,
		}
	}
	return b.CarryOut(verdict, s)
}

// servedNetwork returns the network that a gateway serves, or the zero value.
func servedNetwork(w world.World, gateway network.Place) (config.Network, error) {
	if n := w.NetworkOf(gateway); n.Name != "" {
		return n, nil
	}
	return config.Network{}, w.CheckForSlips(gateway, list.Where(w.Config.Transit, hasStaticRoutes))
}

// Retirers says how a static route is taken down.
func (s staticRoutes) Retirers() plan.Retirers {
	return plan.Retirers{link.GatewayRoute: s.retireUnlessItCloses}
}

// retireUnlessItCloses keeps a route that stands between a wider one and a path that a rule covers, as a blackhole may.
func (s staticRoutes) retireUnlessItCloses(c link.Claim) error {
	if s.coversForLeaver(c) {
		s.Busy("the blackhole for %s in %s goes after the wider route", c.Destination, c.In)
		return nil
	}
	remove := func(g *reach.Gateway) { g.RemoveRoute(c.In, c.Destination) }
	opened := s.guard.Opens(func(*reach.Gateway) {}, remove, false)
	if why := cmp.Or(opened.MustNotOpen, opened.Unsure, opened.Unapproved); why != "" {
		if s.HasChanges() {
			s.Replan() // the wider route may be going too
		}
		return fmt.Errorf("the route to %s in %s stays, because without it, %s. Put it back in the config, or remove the wider route", c.Destination, c.In, why)
	}
	return s.retire(c)
}

// coversForLeaver reports whether a blackhole stands before a wider route of the link that is going too, and has yet to.
func (s staticRoutes) coversForLeaver(blackhole link.Claim) bool {
	return blackhole.Target == "" && slices.ContainsFunc(s.Record.Claims, func(c link.Claim) bool {
		leaving := c.Stage != link.Reserved && c.Target != "" && !s.Wants(c.Resource)
		return leaving && c.In == blackhole.In && network.Inside(blackhole.Destination.Range, c.Destination.Range)
	})
}

// Build names each static route. The link waits while the VPC of any is not attached.
func (s staticRoutes) Build() (plan.Outcome, error) {
	g, err := plan.ReadGateway(s.World, s.owner)
	if err = cmp.Or(err, s.owner.Doubt); err != nil {
		return plan.Outcome{}, err
	}
	wanted, err := s.lookUp(g)
	if err != nil {
		return plan.Outcome{}, err
	}
	if s.losesRoutes(wanted) {
		s.CutByConfig()
	}
	var waits []string
	for _, route := range list.Where(wanted, func(r wantedRoute) bool { return r.lacks != "" }) {
		waits = append(waits, route.lacks)
		if route.mayStay {
			s.Want(route.Resource)
		}
	}
	s.planEach(g, list.Where(wanted, func(r wantedRoute) bool { return r.lacks == "" }))
	if len(waits) > 0 {
		return plan.Outcome{State: link.Waiting, Reason: link.JoinReasons(waits...)}, nil
	}
	return plan.Outcome{}, nil
}

func (s staticRoutes) planEach(g plan.Gateway, routes []wantedRoute) {
	isNew := func(r wantedRoute) bool {
		_, listed := network.RouteTo(r.table.Routes, r.Destination)
		return !listed
	}
	if why := whyNoRoom(g, len(list.Where(routes, isNew))); why != "" {
		s.Problem("%s", why)
		routes = slices.DeleteFunc(routes, isNew)
	}
	// Blackholes come first, because they may be what keeps a wider route from opening a path.
	planned := list.Where(routes, func(r wantedRoute) bool { return r.Blackhole })
	blackholesInPlace := true
	for _, route := range planned {
		blackholesInPlace = s.plan(route.Resource, route.table, blackhole) && blackholesInPlace
	}
	for _, route := range routes {
		if route.Blackhole || !s.mayRoute(route, planned) {
			continue
		}
		restsOnBlackholes := guard.Applies(s.World) || slices.ContainsFunc(planned, func(r wantedRoute) bool { return r.Egress != "" && r.In == route.In })
		s.planAfter(blackholesInPlace || !restsOnBlackholes, route.Resource, route.table, route.via.Attachment)
		planned = append(planned, route)
	}
}

// losesRoutes reports whether the link has a route that the config no longer has.
func (s staticRoutes) losesRoutes(wanted []wantedRoute) bool {
	return slices.ContainsFunc(s.Record.Claims, func(c link.Claim) bool {
		return c.Stage != link.Reserved && !slices.ContainsFunc(wanted, func(r wantedRoute) bool { return r.Resource == c.Resource })
	})
}

// mayRoute reports whether policy lets a route to a VPC be made or stay, after the routes that are planned before it. If not, it records why.
func (s staticRoutes) mayRoute(route wantedRoute, before []wantedRoute) bool {
	to := route.Destination
	refuse := func(why string) bool {
		s.Problem("no route to %s in %s: %s", to, route.In, why)
		return false
	}
	if why := s.guard.ServesOnlyDenied(route.In, route.via.Resource); why != "" {
		return refuse(why)
	}
	approval := s.Record.Orders.ApprovalFor("")
	approved := approval != nil && slices.Contains(approval.Ranges, to.Range)
	var opened guard.Finding
	if existing, _ := network.RouteTo(route.table.Routes, to); existing.Target != route.via.Attachment {
		opened = s.guard.Opens(setting(before...), setting(route), approved)
		s.RestOn(opened.RestsOn)
	}
	if approved || opened.Unapproved != "" { // the next approval replaces this one, so it has to cover the route too
		s.Memory.Shown.Ranges = append(s.Memory.Shown.Ranges, to.Range)
	}
	if !opened.Clear() {
		s.Want(route.Resource) // a route that is to be pointed elsewhere stays as it is
	}
	switch {
	case opened.MustNotOpen != "":
		return refuse(opened.MustNotOpen + ". If a VPC forwards, add a blackhole route for the ranges that are to stay apart to that table in the config")
	case opened.Unsure != "":
		return refuse(opened.Unsure)
	case opened.Unapproved != "":
		return refuse(plan.AskApproval(s.ID, opened.Unapproved, nil))
	}
	return true
}

// setting returns the change that lays these routes over a gateway.
func setting(routes ...wantedRoute) func(*reach.Gateway) {
	return func(g *reach.Gateway) {
		for _, r := range routes {
			g.SetRoute(r.In, r.Destination, r.via.Attachment)
		}
	}
}

// Restrict removes the routes that serve only denied paths.
func (s staticRoutes) Restrict() {
	if !s.owner.Reachable() || !s.Policy().Denies() {
		return
	}
	g, err := plan.ReadContents(s.World, s.Key.Gateway)
	for _, c := range s.Record.Claims {
		via := g.Spoke(network.ID(c.Target)).Resource
		if err == nil && via.ID != "" && c.Stage != link.Reserved && s.guard.ServesOnlyDenied(c.In, via) != "" {
			err = s.retire(c)
		}
	}
}
