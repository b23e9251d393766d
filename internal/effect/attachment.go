package effect

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

func (m *Model) attachment(c change) string {
	vpc, gateway, id := c.key.VPC(), c.key.Gateway, network.ID(c.Target)
	switch c.Op {
	case link.Add:
		id = m.requestAttachment(c)
		if vpc.Account == gateway.Account || m.gateway(gateway).AutoAccept {
			m.completeAttachment(vpc, gateway, id)
		}
	case link.Accept:
		m.completeAttachment(vpc, gateway, id)
	case link.Modify:
		m.editAttachment(vpc.Scope, id, func(a *network.Attachment) {
			a.Subnets = slices.Sorted(slices.Values(slices.Concat(list.Except(a.Subnets, c.DropSubnets), c.Subnets)))
			if c.Options != nil {
				a.Options = *c.Options
			}
		})
		m.offerBlocks(vpc, gateway, id)
	case link.Remove:
		m.editAttachment(vpc.Scope, id, func(a *network.Attachment) { a.State = network.AttachmentDeleted })
		m.setBlackholes(vpc, gateway.ID, true)
		m.removeSpoke(gateway, id)
	case link.Replace, link.Reject:
	}
	c.Target = string(id)
	m.retag(c)
	return c.Target
}

func (m *Model) requestAttachment(c change) network.ID {
	request := network.Attachment{
		ID: m.newID(network.KindAttachment), Gateway: c.Peer.ID, VPC: c.Of.ID,
		State: network.AttachmentPendingAcceptance, Subnets: c.Subnets, Options: *c.Options,
	}
	m.edit(facts.Attachments, c.Of.Scope, func(a *facts.Answer) { a.Attachments = append(a.Attachments, request) })
	m.addSpoke(c.Peer, request.ID, c.Of)
	return request.ID
}

func (m *Model) completeAttachment(vpc, gateway network.Place, id network.ID) {
	m.editAttachment(vpc.Scope, id, func(a *network.Attachment) { a.State = network.AttachmentAvailable })
	m.setBlackholes(vpc, gateway.ID, false)
	m.completeSpoke(gateway, id)
	if table := m.gateway(gateway).DefaultPropagation; table != "" {
		m.editTable(gateway, table, func(t *network.GatewayTable) { t.Propagations = append(t.Propagations, id) })
	}
	m.offerBlocks(vpc, gateway, id)
}

func (m *Model) editAttachment(scope network.Scope, id network.ID, edit func(*network.Attachment)) {
	m.edit(facts.Attachments, scope, func(a *facts.Answer) {
		each(a.Attachments, func(a *network.Attachment) bool { return a.ID == id }, edit)
	})
}

func (m *Model) peeringAttachment(c change) string {
	if c.Op == link.Add {
		c.Target = string(m.requestGatewayPeering(c.Of, c.Peer))
	}
	for i, gateway := range c.key.Gateways {
		far := c.key.Gateways[1-i]
		spokes, _ := m.store.View().Spokes(gateway)
		side, _ := list.Find(spokes, func(s network.Spoke) bool { return s.Resource.ID == far.ID })
		if c.Op == link.Accept {
			m.setGatewayPeering(gateway, far, network.AttachmentAvailable)
			m.completeSpoke(gateway, side.Attachment)
		}
		if c.Op == link.Remove {
			m.setGatewayPeering(gateway, far, network.AttachmentDeleted)
			m.removeSpoke(gateway, side.Attachment)
		}
	}
	m.retag(c)
	return c.Target
}

func (m *Model) requestGatewayPeering(from, to network.Place) network.ID {
	request := network.GatewayPeering{ID: m.newID(network.KindAttachment), State: network.AttachmentPendingAcceptance, Requester: from, Accepter: to}
	for _, scope := range scopesOf(from, to) {
		m.edit(facts.GatewayPeerings, scope, func(a *facts.Answer) { a.GatewayPeerings = append(a.GatewayPeerings, request) })
	}
	m.addSpoke(from, request.ID, network.Scope{Account: to.Account, Region: from.Region}.At(to.ID))
	m.addSpoke(to, request.ID, network.Scope{Account: from.Account, Region: to.Region}.At(from.ID))
	return request.ID
}

func (m *Model) setGatewayPeering(gateway, far network.Place, state network.AttachmentState) {
	live := func(p *network.GatewayPeering) bool { return p.Joins(gateway, far) && !p.State.Ended() }
	m.edit(facts.GatewayPeerings, gateway.Scope, func(a *facts.Answer) {
		each(a.GatewayPeerings, live, func(p *network.GatewayPeering) { p.State = state })
	})
}

// addSpoke lists a new attachment on its gateway. Each is younger than the one before, because a deny rule asks which of two is.
func (m *Model) addSpoke(gateway network.Place, id network.ID, resource network.Place) {
	spoke := network.Spoke{
		Attachment: id, Resource: resource, State: network.AttachmentPendingAcceptance,
		Created: m.now.Add(time.Duration(m.made) * time.Millisecond),
	}
	m.editSpokes(gateway, func(a *facts.Answer) { a.Spokes = append(a.Spokes, spoke) })
}

func (m *Model) completeSpoke(gateway network.Place, id network.ID) {
	table := m.gateway(gateway).DefaultAssociation
	m.editSpoke(gateway, id, func(s *network.Spoke) {
		s.State = network.AttachmentAvailable
		s.Table = table
	})
}

func (m *Model) removeSpoke(gateway network.Place, id network.ID) {
	m.editSpokes(gateway, func(a *facts.Answer) {
		a.Spokes = slices.DeleteFunc(a.Spokes, func(s network.Spoke) bool { return s.Attachment == id })
	})
	offered := m.offersOn(gateway)
	m.editTables(gateway, func(t *network.GatewayTable) {
		offered.stopPropagating(t, id)
		each(t.Routes, func(r *network.Route) bool { return r.Target == id }, func(r *network.Route) { r.Blackhole = true })
	})
}

func (m *Model) association(c change) {
	m.editSpoke(c.Of, network.ID(c.Target), func(s *network.Spoke) {
		s.Table = ""
		if c.Op == link.Add {
			s.Table = c.In
		}
	})
}

func (m *Model) editSpokes(gateway network.Place, edit func(*facts.Answer)) {
	m.store.Edit(facts.Query{Topic: facts.Spokes, Scope: gateway.Scope, ID: gateway.ID}, edit)
}

func (m *Model) editSpoke(gateway network.Place, id network.ID, edit func(*network.Spoke)) {
	m.editSpokes(gateway, func(a *facts.Answer) {
		each(a.Spokes, func(s *network.Spoke) bool { return s.Attachment == id }, edit)
	})
}

// gateway returns a gateway as its owner sees it. The plan that changes one has read it.
func (m *Model) gateway(at network.Place) network.Gateway {
	all, _ := m.store.View().Gateways(at.Scope)
	g, _ := list.Find(all, func(g network.Gateway) bool { return g.Place == at })
	return g
}
