package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// gateway is a Transit Gateway as its owner sees it.
type gateway struct {
	network.Gateway
	tables []network.GatewayTable
	spokes []network.Spoke
}

func (p *planner) readGateway(hub end) (g gateway, err error) {
	if !hub.reachable() {
		return g, cmp.Or(hub.err, fmt.Errorf("%s is in an account that Peerage does not manage. Add the account to the config", hub.Place))
	}
	all, err := p.Facts.Gateways(hub.Scope)
	var tablesErr, spokesErr error
	g.tables, tablesErr = p.Facts.GatewayTables(hub.Place)
	g.spokes, spokesErr = p.Facts.Spokes(hub.Place)
	if err = firstError(err, tablesErr, spokesErr); err != nil {
		return g, err
	}
	i := slices.IndexFunc(all, func(g network.Gateway) bool { return g.Place == hub.Place && g.Available })
	if i < 0 {
		return g, fmt.Errorf("%s does not exist or is not available. Correct `gateways` in the config", hub.Place)
	}
	g.Gateway = all[i]
	return g, nil
}

// named returns the id of the one table with this id or Name tag.
func (g gateway) named(name string) (network.ID, error) {
	var ids []network.ID
	for _, t := range g.tables {
		if string(t.ID) == name || t.Name == name {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) != 1 {
		return "", fmt.Errorf("%d route tables of %s have the id or Name tag %q, and the config needs exactly one. Correct the config or the tags", len(ids), g.Place, name)
	}
	return ids[0], nil
}

func (g gateway) table(id network.ID) network.GatewayTable {
	if i := slices.IndexFunc(g.tables, func(t network.GatewayTable) bool { return t.ID == id }); i >= 0 {
		return g.tables[i]
	}
	return network.GatewayTable{}
}

func (g gateway) spoke(attachment string) network.Spoke {
	if i := slices.IndexFunc(g.spokes, func(s network.Spoke) bool { return string(s.Attachment) == attachment }); i >= 0 {
		return g.spokes[i]
	}
	return network.Spoke{}
}

// detached reports whether the attachment that a gateway route pointed at is gone, which leaves the route a blackhole.
func (p *planner) detached(c link.Claim) bool {
	spokes, err := p.Facts.Spokes(c.Of)
	return err == nil && gateway{spokes: spokes}.spoke(c.Target).State != network.AttachmentAvailable
}

// gatewayRoute plans a static route. An empty target is a blackhole. It reports whether the route is in place.
func (p *planner) gatewayRoute(t link.Resource, table network.GatewayTable, target string) bool {
	change := link.Change{Op: link.Add, Resource: t, Phase: link.PhaseSegment, Target: target}
	claim, claimed := p.claims[t]
	switch route, found := routeTo(table.Routes, t.Destination); {
	case !found || route.Propagated:
		p.add(change)
	case string(route.Target) == target:
		p.have(t, target)
		return true
	case claimed && (claim.Matches(route) || route.Blackhole && p.detached(claim)):
		change.Op, change.Former = link.Replace, string(route.Target)
		p.add(change)
	default:
		why := fmt.Sprintf("it goes to %s, and Peerage did not make it", cmp.Or(route.Target, "a blackhole"))
		p.problem("no route to %s in %s of %s: %s. Delete that route", t.Destination, t.In, t.Of, why)
		p.leaveAlone(t, why)
		return true
	}
	return false
}

func (p *planner) retireGatewayRoute(c link.Claim) {
	if tables, err := p.Facts.GatewayTables(c.Of); p.read(err) {
		p.retireRouteIn(gateway{tables: tables}.table(c.In).Routes, c, link.PhaseDisconnect)
	}
}

// denies returns the deny rule between two attached VPCs, or 0.
func (w World) denies(a end, b network.Place) (rule int, err error) {
	answer, rule := policy.Find(w.Config.Policy, config.Deny, a.Party, w.party(b).Party)
	if answer == policy.Unknown {
		return 0, fmt.Errorf("%s", w.unknownUnits(policy.RuleName(rule)))
	}
	return rule, nil
}

// staticRoutes plans the routes that the config gives a gateway.
func (p *planner) staticRoutes() {
	hub := p.party(p.key.Gateway)
	p.ends, p.retire = []end{hub}, p.retireGatewayRoute
	var routes []config.StaticRoute
	for _, n := range p.Config.Transit {
		at, err := p.GatewayFor(n, hub.Region)
		if err != nil && hub.Scope == p.Config.Hub {
			p.stop(err)
			return
		}
		if at == hub.Place {
			routes = n.Routes
		}
	}
	if len(routes) == 0 || hub.gone != "" {
		p.withdraw(&petition{}, withdrawal{then: link.Removed, why: "the config has no static route for the gateway", atOnce: true, exempt: true})
		return
	}
	p.out.Memory = link.Memory{Basis: "the config"}
	p.build(func() error {
		g, err := p.readGateway(hub)
		for _, route := range routes {
			if err == nil {
				err = p.staticRoute(g, route)
			}
		}
		return err
	})
}

func (p *planner) staticRoute(g gateway, route config.StaticRoute) error {
	if route.Via.Region != "" && route.Via.Region != g.Region {
		return nil // it is for the network's gateway in that region
	}
	table, err := g.named(route.Table)
	if err != nil {
		return err
	}
	t := link.Resource{Type: link.GatewayRoute, Of: g.Place, In: table, Destination: network.To(route.Destination)}
	if route.Blackhole {
		p.gatewayRoute(t, g.table(table), "")
		return nil
	}
	i := slices.IndexFunc(g.spokes, func(s network.Spoke) bool { return route.Via.Names(s.Resource) })
	if i < 0 || g.spokes[i].State != network.AttachmentAvailable {
		p.wanted[t] = true
		p.out.State, p.out.Reason = link.Waiting, link.JoinReasons(p.out.Reason, fmt.Sprintf("the route to %s in %s waits for an attachment of %s", route.Destination, table, route.Via))
		return nil
	}
	via := g.spokes[i]
	if existing, _ := routeTo(g.table(table).Routes, t.Destination); existing.Target != via.Attachment {
		if why, err := p.joinsDenied(g, table, via); why != "" || err != nil {
			p.problem("no route to %s in %s: %s", route.Destination, table, why)
			return err
		}
	}
	p.gatewayRoute(t, g.table(table), string(via.Attachment))
	return nil
}

// joinsDenied says which deny rule a new route to `via` in this table would get round.
func (p *planner) joinsDenied(g gateway, table network.ID, via network.Spoke) (string, error) {
	for _, other := range g.spokes {
		if other.Table != table || other.Attachment == via.Attachment {
			continue
		}
		if rule, err := p.denies(p.party(via.Resource), other.Resource); rule > 0 || err != nil {
			return fmt.Sprintf("it would join %s to %s, which %s denies", other.Resource, via.Resource, policy.RuleName(rule)), err
		}
	}
	return "", nil
}
