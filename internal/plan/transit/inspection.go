package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// When `inspect` moves from a VPC's segment to its senders', the arrivals table stops leading to a firewall, and tables in other
// regions start to. Working from the VPC outwards would leave a moment with neither, so here the order is the other way round.

// staysInspected reports whether an arrivals table still leads to a firewall, while a region that delivers into it sends packets there that nothing else inspects as it should.
func (s *spreader) staysInspected(h *hop) bool {
	if h.From == "" || h.inspector != nil || len(s.viaForwarder(h)) == 0 {
		return false
	}
	for _, at := range s.PeeredWith(s.Key.Gateway) {
		if s.crossingFrom(at.Region).arrivals != h.table.ID {
			continue
		}
		origin, read := s.gatewayIn(at.Region)
		if !read || slices.ContainsFunc(origin.Tables, func(table network.GatewayTable) bool { return s.crossesUninspected(origin, table) }) {
			return true
		}
	}
	return false
}

// crossesUninspected reports whether a table abroad sends the VPC's packets straight over the peering, although it is to lead to a firewall, or nowhere.
func (s *spreader) crossesUninspected(g plan.Gateway, table network.GatewayTable) bool {
	asItShould := slices.ContainsFunc(s.hops, func(h *hop) bool { return h.table.ID == table.ID && h.Abroad })
	peering := sideToward(g, s.Key.Gateway).Attachment
	return !asItShould && slices.ContainsFunc(table.Routes, func(route network.Route) bool {
		return route.Target == peering && s.ownsRoute(g.Place, table.ID, route)
	})
}

// viaForwarder returns the link's routes in a hop's table that lead an offered range through another VPC.
func (s *spreader) viaForwarder(h *hop) []network.Route {
	return list.Where(h.table.Routes, func(route network.Route) bool {
		offered := slices.ContainsFunc(s.placed.Blocks, route.Destination.Range.Overlaps)
		return offered && s.ownsRoute(h.gateway.Place, h.table.ID, route) && s.isForwarder(h.gateway, route.Target)
	})
}

// keepInspected leaves a hop's routes through a firewall as they are. Their packets arrive, so the hops before it can go ahead.
func (s *spreader) keepInspected(h *hop) {
	kept := s.viaForwarder(h)
	for _, route := range kept {
		s.Have(h.route(route.Destination.Range), string(route.Target))
	}
	for _, r := range s.placed.Blocks {
		arrives := slices.ContainsFunc(kept, func(route network.Route) bool { return route.Destination.Range.Overlaps(r) })
		if arrives {
			s.progress[slot{h, r}] = progress{arrives: true}
		}
	}
}
