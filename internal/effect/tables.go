package effect

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// offers are the blocks that a gateway's attachments propagate. A table lists one route for each destination,
// so a static route hides a propagated one, and these say what comes to light when it goes.
type offers struct {
	blocks map[network.ID][]netip.Prefix
	owners map[netip.Prefix][]network.ID
}

func (o offers) set(attachment network.ID, blocks []netip.Prefix) {
	for _, block := range o.blocks[attachment] {
		o.owners[block] = list.Except(o.owners[block], []network.ID{attachment})
	}
	o.blocks[attachment] = blocks
	for _, block := range blocks {
		o.owners[block] = append(o.owners[block], attachment)
	}
}

// offersOn takes each attachment's blocks from its VPC, or if that has not been read, from the routes that it propagates.
func (m *Model) offersOn(gateway network.Place) offers {
	if known, found := m.offers[gateway]; found {
		return known
	}
	o := offers{blocks: map[network.ID][]netip.Prefix{}, owners: map[netip.Prefix][]network.ID{}}
	tables, _ := m.store.View().GatewayTables(gateway)
	for _, table := range tables {
		for _, r := range table.Routes {
			if r.Propagated && !slices.Contains(o.blocks[r.Target], r.Destination.Range) {
				o.set(r.Target, append(slices.Clone(o.blocks[r.Target]), r.Destination.Range))
			}
		}
	}
	spokes, _ := m.store.View().Spokes(gateway)
	for _, spoke := range spokes {
		if blocks := m.carriedBlocks(spoke.Resource, spoke.Attachment); len(blocks) > 0 {
			o.set(spoke.Attachment, blocks)
		}
	}
	m.offers[gateway] = o
	return o
}

// carriedBlocks returns a VPC's blocks, with those of IPv6 only if its attachment has that option.
func (m *Model) carriedBlocks(vpc network.Place, id network.ID) []netip.Prefix {
	all, _ := m.store.View().Attachments(vpc)
	if attachment, _ := list.Find(all, func(a network.Attachment) bool { return a.ID == id }); attachment.Options.IPv6 {
		return m.blocksOf(vpc)
	}
	return network.IPv4Only(m.blocksOf(vpc))
}

// offerBlocks brings the routes up to date that a VPC's attachment propagates.
func (m *Model) offerBlocks(vpc, gateway network.Place, id network.ID) {
	offered := m.offersOn(gateway)
	offered.set(id, m.carriedBlocks(vpc, id))
	m.editTables(gateway, func(t *network.GatewayTable) {
		if slices.Contains(t.Propagations, id) {
			offered.stopPropagating(t, id)
			offered.propagate(t, id)
		}
	})
}

func (o offers) propagate(t *network.GatewayTable, id network.ID) {
	t.Propagations = append(t.Propagations, id)
	for _, block := range o.blocks[id] {
		o.reveal(t, block)
	}
}

func (o offers) stopPropagating(t *network.GatewayTable, id network.ID) {
	t.Propagations = slices.DeleteFunc(t.Propagations, func(other network.ID) bool { return other == id })
	t.Routes = slices.DeleteFunc(t.Routes, func(r network.Route) bool { return r.Propagated && r.Target == id })
	for _, block := range o.blocks[id] {
		o.reveal(t, block)
	}
}

// reveal gives a table the propagated route for a block, if something propagates that and no other route has it.
func (o offers) reveal(t *network.GatewayTable, block netip.Prefix) {
	owner, propagated := list.Find(o.owners[block], func(id network.ID) bool { return slices.Contains(t.Propagations, id) })
	if !propagated {
		return
	}
	if _, listed := network.RouteTo(t.Routes, network.To(block)); !listed {
		t.Routes = append(t.Routes, network.Route{Destination: network.To(block), Target: owner, Propagated: true})
	}
}

func (m *Model) propagation(c change) {
	offered := m.offersOn(c.Of)
	m.editTable(c.Of, c.In, func(t *network.GatewayTable) {
		if c.Op == link.Add {
			offered.propagate(t, network.ID(c.Target))
		} else {
			offered.stopPropagating(t, network.ID(c.Target))
		}
	})
}

func (m *Model) gatewayRoute(c change) {
	offered := m.offersOn(c.Of)
	m.editTable(c.Of, c.In, func(t *network.GatewayTable) {
		t.Routes = slices.DeleteFunc(t.Routes, func(r network.Route) bool { return r.Destination == c.Destination })
		if c.Op == link.Remove {
			offered.reveal(t, c.Destination.Range)
		} else {
			t.Routes = append(t.Routes, network.Route{Destination: c.Destination, Target: network.ID(c.Target), Blackhole: c.IsBlackhole()})
		}
	})
}

func (m *Model) editTables(gateway network.Place, edit func(*network.GatewayTable)) {
	m.store.Edit(facts.Query{Topic: facts.GatewayTables, Scope: gateway.Scope, ID: gateway.ID}, func(a *facts.Answer) {
		for i := range a.GatewayTables {
			edit(&a.GatewayTables[i])
		}
	})
}

func (m *Model) editTable(gateway network.Place, id network.ID, edit func(*network.GatewayTable)) {
	m.editTables(gateway, func(t *network.GatewayTable) {
		if t.ID == id {
			edit(t)
		}
	})
}
