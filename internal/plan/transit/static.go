package transit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/guard"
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
	owner  world.End
	routes []config.StaticRoute
	guard  guard.Routes
}

// planStaticRoutes needs nobody's consent, and no grace period: only an operator's change to the config moves these routes.
func planStaticRoutes(b *plan.Builder) plan.Outcome {
	routes, err := configuredRoutes(b.World, b.Key.Gateway)
	s := staticRoutes{gatewayRoutes: gatewayRoutes{b}, owner: b.Party(b.Key.Gateway), routes: routes, guard: guard.StaticRoutes(b.World, b.Record)}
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

// configuredRoutes returns the static routes of the network that a gateway serves. If it serves none, and
// a network's gateway in its region cannot be found, that may be a slip for this one, and so is an error.
func configuredRoutes(w world.World, gateway network.Place) ([]config.StaticRoute, error) {
	var others []config.Network
	for _, n := range w.Config.Transit {
		if its, _ := w.GatewayFor(n, gateway.Region); its == gateway {
			return n.Routes, nil
		}
		if len(n.Routes) > 0 {
			others = append(others, n)
		}
	}
	for _, n := range others {
		its, err := w.GatewayFor(n, gateway.Region)
		if err == nil && its.ID != "" {
			_, err = w.Gateway(its)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// Retirers says how a static route is taken down.
func (s staticRoutes) Retirers() plan.Retirers {
	return plan.Retirers{link.GatewayRoute: s.retireUnlessItCloses}
}

// retireUnlessItCloses keeps a route that stands between a wider one and a path that a rule covers, as a blackhole may.
func (s staticRoutes) retireUnlessItCloses(c link.Claim) error {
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

// wantedRoute is a route of the config, with its table and target looked up.
type wantedRoute struct {
	link.Resource
	config.StaticRoute
	table network.GatewayTable
	// via is the zero value for a blackhole, and while the VPC is not attached.
	via network.Spoke
}

func (s staticRoutes) lookUp(g gateway) ([]wantedRoute, error) {
	var wanted []wantedRoute
	for _, route := range s.routes {
		if route.Via.Region != "" && route.Via.Region != g.Region {
			continue // it is for the network's gateway in that region
		}
		table, err := g.tableNamed(route.Table)
		if err != nil {
			return nil, err
		}
		via, _ := list.Find(g.spokes, func(spoke network.Spoke) bool { return route.Via.Names(spoke.Resource) })
		resource := link.Resource{Type: link.GatewayRoute, Of: g.Place, In: table, Destination: network.To(route.Destination)}
		wanted = append(wanted, wantedRoute{Resource: resource, StaticRoute: route, table: g.table(table), via: via})
	}
	return wanted, nil
}

// Build names each static route. The link waits while the VPC of any is not attached.
func (s staticRoutes) Build() (plan.Outcome, error) {
	g, err := readGateway(s.World, s.owner)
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
	// Blackholes come first, because they may be what keeps a wider route from opening a denied path.
	planned := list.Where(wanted, func(r wantedRoute) bool { return r.Blackhole })
	blackholesInPlace := true
	for _, route := range planned {
		blackholesInPlace = s.plan(route.Resource, route.table, blackhole) && blackholesInPlace
	}
	var waits []string
	for _, route := range wanted {
		switch {
		case route.Blackhole:
		case route.via.State != network.AttachmentAvailable:
			s.Want(route.Resource)
			waits = append(waits, fmt.Sprintf("the route to %s in %s waits for an attachment of %s", route.Resource.Destination, route.In, route.Via))
		case s.mayRoute(route, planned):
			s.planAfter(blackholesInPlace || !guard.Applies(s.World), route.Resource, route.table, route.via.Attachment)
			planned = append(planned, route)
		}
	}
	if len(waits) > 0 {
		return plan.Outcome{State: link.Waiting, Reason: link.JoinReasons(waits...)}, nil
	}
	return plan.Outcome{}, nil
}

// losesRoutes reports whether the link has a route that the config no longer has.
func (s staticRoutes) losesRoutes(wanted []wantedRoute) bool {
	return slices.ContainsFunc(s.Record.Claims, func(c link.Claim) bool {
		return c.Stage != link.Reserved && !slices.ContainsFunc(wanted, func(r wantedRoute) bool { return r.Resource == c.Resource })
	})
}

// mayRoute reports whether policy lets a route to a VPC be made or stay, after the routes that are planned before it. If not, it records why.
func (s staticRoutes) mayRoute(route wantedRoute, before []wantedRoute) bool {
	to := route.Resource.Destination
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
			g.SetRoute(r.In, r.Resource.Destination, r.via.Attachment)
		}
	}
}

// Restrict removes the routes that serve only denied paths.
func (s staticRoutes) Restrict() {
	if !s.owner.Reachable() || !s.Policy().Denies() {
		return
	}
	g, err := readContents(s.World, s.Key.Gateway)
	for _, c := range s.Record.Claims {
		via := g.spoke(network.ID(c.Target)).Resource
		if err == nil && via.ID != "" && c.Stage != link.Reserved && s.guard.ServesOnlyDenied(c.In, via) != "" {
			err = s.retire(c)
		}
	}
}
