package effect

import (
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// kindShare stands in the place of a new share's ARN.
const kindShare network.Kind = "share"

func (m *Model) share(c change) string {
	if c.Op == link.Add {
		c.Target = string(m.newID(kindShare))
		created := network.Share{ARN: c.Target, Link: c.Tags[network.LinkTag]}
		m.edit(facts.Shares, c.Of.Scope, func(a *facts.Answer) { a.Shares = append(a.Shares, created) })
	}
	m.editShare(c.Of.Scope, c.Target, func(s *network.Share) {
		switch {
		case c.Op != link.Remove:
			s.Resources = associated(s.Resources, c.Shared)
			s.Principals = associated(s.Principals, c.Principal)
		case c.Shared == "" && c.Principal == "":
			*s = network.Share{ARN: s.ARN, Ended: true}
		default:
			s.Resources = without(s.Resources, c.Shared)
			s.Principals = without(s.Principals, c.Principal)
			s.TakenOut = append(s.TakenOut, c.Shared, c.Principal)
		}
	})
	if c.key.Gateway.ID != "" {
		m.showGateway(c.key, c.Op != link.Remove || m.isSharedByUs(c.key))
	}
	return c.Target
}

func (m *Model) invitation(c change) {
	m.edit(facts.Shares, c.key.Gateway.Scope, func(a *facts.Answer) {
		each(a.Shares, func(s *network.Share) bool { return s.Link == string(c.key.ID()) }, func(s *network.Share) {
			s.Principals = associated(s.Principals, string(c.Of.Account))
		})
	})
	m.showGateway(c.key, true)
}

func associated(all []network.Association, entity string) []network.Association {
	return append(without(all, entity), network.Association{Entity: entity, Status: network.Associated})
}

func without(all []network.Association, entity string) []network.Association {
	return list.Where(all, func(a network.Association) bool { return a.Entity != entity })
}

func (m *Model) editShare(scope network.Scope, arn string, edit func(*network.Share)) {
	m.edit(facts.Shares, scope, func(a *facts.Answer) {
		each(a.Shares, func(s *network.Share) bool { return s.ARN == arn }, edit)
	})
}

// isSharedByUs reports whether another link shares an attachment's gateway with its VPC's account.
func (m *Model) isSharedByUs(attachment link.Key) bool {
	sharing, _ := m.store.View().Entries(link.ShareIndex(attachment.Gateway, attachment.VPC().Account))
	return slices.ContainsFunc(sharing, func(e link.Entry) bool { return !e.Key.Same(attachment) })
}

// showGateway says whether the account of an attachment's VPC sees its gateway.
func (m *Model) showGateway(attachment link.Key, visible bool) {
	gateway := m.gateway(attachment.Gateway)
	m.edit(facts.Gateways, attachment.VPC().Scope, func(a *facts.Answer) {
		a.Gateways = list.Where(a.Gateways, func(g network.Gateway) bool { return g.ID != attachment.Gateway.ID })
		if visible {
			a.Gateways = append(a.Gateways, gateway)
		}
	})
}
