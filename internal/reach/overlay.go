package reach

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// The functions here lay a plan over a Network. They change the model, and never the facts that it was read from.

// AddPlacement puts a VPC into tables, beside any that it is in already. If it is not attached, it gets a planned attachment.
func (g *Gateway) AddPlacement(vpc network.Place, p link.Placement) {
	a := g.AttachmentOf(vpc)
	if a == nil {
		a = g.add(&Attachment{ID: "planned for " + vpc.ID, Planned: true, Resource: vpc})
	}
	if p.Associate != "" && !slices.Contains(a.Tables, p.Associate) {
		a.Tables = append(a.Tables, p.Associate)
	}
	for _, table := range p.Propagate {
		for _, block := range p.Blocks {
			route := network.Route{Destination: network.To(block), Target: a.ID, Propagated: true}
			if !a.spread[tableRoute{table, block}] {
				g.routes[table] = append(g.routes[table], route)
			}
		}
	}
}

// RemovePlacement takes a VPC out of every table. Static routes to its attachment stay.
func (g *Gateway) RemovePlacement(vpc network.Place) {
	a := g.AttachmentOf(vpc)
	if a == nil {
		return
	}
	a.Tables = nil
	a.spread = nil
	for table, routes := range g.routes {
		g.routes[table] = slices.DeleteFunc(routes, func(r network.Route) bool { return r.Propagated && r.Target == a.ID })
	}
}

// SetRoute adds or replaces a static route. An empty target is a blackhole.
func (g *Gateway) SetRoute(table network.ID, to network.Destination, target network.ID) {
	g.RemoveRoute(table, to)
	g.routes[table] = append(g.routes[table], network.Route{Destination: to, Target: target, Blackhole: target == ""})
}

// RemoveRoute takes out a static route.
func (g *Gateway) RemoveRoute(table network.ID, to network.Destination) {
	g.routes[table] = slices.DeleteFunc(g.routes[table], func(r network.Route) bool { return !r.Propagated && r.Destination == to })
}

// AddPeering returns the target of a planned peering to a VPC. Route only that VPC's own ranges to it.
func (n *Network) AddPeering(far network.Place) network.ID {
	id := network.ID(fmt.Sprintf("%s-planned%d", network.KindPeering, len(n.planned)))
	n.planned[id] = far
	return id
}

// AddRoute adds a route to a VPC's table, unless the table has a static one for that destination.
func (n *Network) AddRoute(in network.Place, table network.ID, to network.Destination, target network.ID) {
	v := n.vpc(in)
	for i := range v.tables {
		t := &v.tables[i]
		taken := slices.ContainsFunc(t.Routes, func(r network.Route) bool { return !r.Propagated && r.Destination == to })
		if t.ID == table && !taken {
			t.Routes = append(slices.Clip(t.Routes), network.Route{Destination: to, Target: target})
		}
	}
}
