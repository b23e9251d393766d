package effect

import (
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func (m *Model) connection(c change) string {
	switch c.Op {
	case link.Add:
		c.Target = string(m.requestPeering(c.Of, c.Peer))
	case link.Accept:
		m.editBothViews(c, func(p *network.Peering) {
			p.State = network.PeeringActive
			p.Accepter.Blocks = m.blocksOf(p.Accepter.Place)
		})
	case link.Reject:
		m.editBothViews(c, func(p *network.Peering) { p.State = network.PeeringRejected })
	case link.Remove:
		m.editBothViews(c, func(p *network.Peering) { p.State = network.PeeringDeleted })
		for _, end := range c.key.Ends {
			m.setBlackholes(end, network.ID(c.Target), true)
		}
	case link.Replace, link.Modify:
	}
	m.retag(c)
	return c.Target
}

func (m *Model) requestPeering(from, to network.Place) network.ID {
	request := network.Peering{
		ID: m.newID(network.KindPeering), State: network.PeeringPending,
		Requester: network.PeeringSide{Place: from, Blocks: m.blocksOf(from)}, Accepter: network.PeeringSide{Place: to},
	}
	for _, scope := range scopesOf(from, to) {
		m.edit(facts.Peerings, scope, func(a *facts.Answer) { a.Peerings = append(a.Peerings, request) })
	}
	return request.ID
}

func scopesOf(a, b network.Place) []network.Scope {
	return slices.Compact([]network.Scope{a.Scope, b.Scope})
}

func (m *Model) dns(c change) {
	m.editBothViews(c, func(p *network.Peering) {
		side := &p.Accepter
		if c.Requester {
			side = &p.Requester
		}
		side.DNS = c.Op == link.Add
	})
}

func (m *Model) editBothViews(c change, edit func(*network.Peering)) {
	for _, scope := range scopesOf(c.key.Ends[0], c.key.Ends[1]) {
		m.editPeering(scope, network.ID(c.Target), edit)
	}
}

func (m *Model) editPeering(scope network.Scope, id network.ID, edit func(*network.Peering)) {
	m.edit(facts.Peerings, scope, func(a *facts.Answer) {
		each(a.Peerings, func(p *network.Peering) bool { return p.ID == id }, edit)
	})
}
