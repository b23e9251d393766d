package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// The functions here are for a table that cannot get the route that it should. Live traffic keeps its way, and nothing new is opened.

// keep has a table go on sending a range where it does now. It reports whether that skips a firewall.
func (s *spreader) keep(h *hop, r netip.Prefix) (bypasses bool) {
	_, configured := s.configuredOver(h, r)
	if _, foreign := s.foreignOver(h, r, blackhole); configured || foreign {
		return false // that route has the range, and a narrower one would take it
	}
	wanted := network.Common([]netip.Prefix{r}, s.placed.RangesIn(h.table.ID))
	var kept []netip.Prefix
	for _, route := range h.table.Routes {
		parts := network.Common(wanted, []netip.Prefix{route.Destination.Range})
		if len(parts) == 0 || !s.ownsRoute(h.gateway.Place, h.table.ID, route) || !s.stillLeadsHere(h.gateway, route) {
			continue
		}
		skipsFirewall := h.inspector != nil && !s.isForwarder(h.gateway, route.Target)
		if skipsFirewall && !h.hasSenders(s.VPC.Place) {
			continue // nothing is live
		}
		s.planRoute(h, parts[0], route.Target, true)
		kept = append(kept, parts[0])
		bypasses = bypasses || skipsFirewall || s.progress[slot{h.next, r}].bypasses
	}
	for _, part := range list.Except(network.Common(wanted, s.liveAndDirect(h)), kept) {
		s.planRoute(h, part, s.attachments.current.ID, s.ready)
		bypasses = !h.Direct()
	}
	return bypasses
}

// liveAndDirect returns the ranges that a propagation carries now, and that an earlier run has let it.
func (s *spreader) liveAndDirect(h *hop) []netip.Prefix {
	was := s.Record.Memory.Placement
	// AWS propagates a new attachment to the default table unasked, and that is no flow to be kept.
	byDefault := s.attachments.owned() && !s.Own.Claimed(s.propagation(h.table.ID)) && !s.Own.AnyOf(link.Route)
	unused := h.inspector != nil && !h.hasSenders(s.VPC.Place)
	if was == nil || !s.propagatesTo(h.table) || byDefault || unused {
		return nil
	}
	return list.Where(was.RangesIn(h.table.ID), func(r netip.Prefix) bool { return !s.Own.Claimed(h.route(r)) || s.isStraight(h, r) })
}

func (s *spreader) isStraight(h *hop, r netip.Prefix) bool {
	listed, _ := network.RouteTo(h.table.Routes, network.To(r))
	return listed.Target == s.attachments.current.ID
}

// stillLeadsHere reports whether one of the link's routes goes to the VPC, or to something whose table the link has served.
// A firewall that has left its segment is in another table, and must get no more of the traffic.
func (s *spreader) stillLeadsHere(g plan.Gateway, route network.Route) bool {
	toVPC := route.Target == s.attachments.current.ID
	toOwnGateway := g.Spoke(route.Target).Resource.ID == s.Key.Gateway.ID
	return !route.Blackhole && (toVPC || toOwnGateway || s.isForwarder(g, route.Target))
}

func (s *spreader) isForwarder(g plan.Gateway, attachment network.ID) bool {
	was, out := s.Record.Memory.Placement, g.Spoke(attachment)
	otherVPC := out.Resource.ID.Kind() == network.KindVPC && out.Resource != s.VPC.Place
	return otherVPC && was != nil && slices.Contains(was.Through, out.Table)
}
