package transit

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/guard"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
)

// A propagation spreads every block of a VPC, the moment that its owner adds one. So a block that may not spread gets
// a shield in each table: a static route that sends its packets where they would go without it, or else a blackhole.

// screening sorts a VPC's blocks by whether they may spread through the gateway.
type screening struct {
	permitted []netip.Prefix
	// withheld are the others, and contested those of them that would take someone else's traffic.
	withheld, contested []netip.Prefix
	whyNot              []string
	// without is the gateway as it would be without this attachment's blocks. It is nil if no block is new or withheld.
	without *reach.Gateway
}

// screen judges blocks that are to spread to these tables, for the given segment. It changes nothing.
func (l vpcLink) screen(blocks []netip.Prefix, tables []network.ID, segment string) (screening, error) {
	var permit plan.Permit
	var approvedToTake []netip.Prefix
	if approval := l.Record.Orders.ApprovalFor(segment); approval != nil {
		permit = plan.Permit{Approved: approval.Ranges, Bounded: true}
		approvedToTake = approval.Contested
	}
	var s screening
	s.permitted, s.withheld = permit.Split(blocks)
	if len(s.withheld) > 0 {
		s.whyNot = append(s.whyNot, fmt.Sprintf("%s of %s is public or was added after the approval, so it is kept off the gateway", list.Text(s.withheld), l.VPC.Place))
	}
	anyNew := slices.ContainsFunc(tables, func(table network.ID) bool { return len(l.newTo(table, blocks)) > 0 })
	if !anyNew && len(s.withheld) == 0 {
		return s, nil
	}

	n := guard.NetworkWith(l.World, l.Key.Gateway, l.linksNear(blocks))
	s.without = l.withoutOwnBlocks(n)
	was := l.Record.Memory.Placement
	for _, table := range tables {
		for _, block := range list.Except(l.newTo(table, s.permitted), approvedToTake) {
			addedLater := was != nil && !slices.Contains(was.Blocks, block)
			if taken := guard.Taking(n.FromGatewayTable(s.without, table, []netip.Prefix{block}), block, l.VPC.Place, addedLater); taken != "" {
				s.contested = append(s.contested, block)
				s.whyNot = append(s.whyNot, fmt.Sprintf("%s of %s would take %s, so it is kept off the gateway", block, l.VPC.Place, taken))
			}
		}
	}
	s.contested = network.Sorted(s.contested)
	s.permitted = list.Except(s.permitted, s.contested)
	s.withheld = network.Sorted(slices.Concat(s.withheld, s.contested))
	return s, n.Err()
}

func (l vpcLink) withoutOwnBlocks(n *reach.Network) *reach.Gateway {
	g := n.Gateway(l.Key.Gateway)
	g.RemovePlacement(l.VPC.Place)
	for _, c := range l.Record.Claims {
		if c.Type == link.GatewayRoute {
			g.RemoveRoute(c.In, c.Destination)
		}
	}
	return g
}

// shield plans the shields of the withheld blocks in these tables, and reports whether all are in place.
func (l vpcLink) shield(s screening, tables []network.ID) bool {
	done := true
	for _, id := range tables {
		table := l.gateway.table(id)
		for _, block := range s.withheld {
			route := link.Resource{Type: link.GatewayRoute, Of: l.Key.Gateway, In: id, Destination: network.To(block)}
			// If another attachment has propagated the very same range, AWS has kept that route.
			existing, exists := network.RouteTo(table.Routes, route.Destination)
			if exists && existing.Propagated && existing.Target != l.shownAttachment().Attachment {
				continue
			}
			if settled := (gatewayRoutes{l.Builder}).plan(route, table, shieldTarget(s.without, id, block, l.VPC.Place)); !settled {
				done = false
			}
		}
	}
	return done
}

// shieldTarget returns the attachment that a table would send a block to if the VPC did not have it, or else a blackhole.
func shieldTarget(without *reach.Gateway, table network.ID, block netip.Prefix, vpc network.Place) network.ID {
	var cover network.Route
	for _, route := range without.Routes(table) {
		to := route.Destination.Range
		if to.IsValid() && network.Inside(block, to) && to.Bits() > cover.Destination.Range.Bits() {
			cover = route
		}
	}
	if a := without.Attachment(cover.Target); a != nil && !a.Planned && a.Resource != vpc && !cover.Blackhole {
		return a.ID
	}
	return blackhole
}

// reportUnreachable reports each block that a table sends nothing to, because static routes that the config does not have take all of it.
func (l vpcLink) reportUnreachable(blocks []netip.Prefix) {
	for _, id := range l.placement.Propagate {
		table := l.gateway.table(id)
		for _, block := range blocks {
			if !network.Covered(block, l.foreignStaticRanges(table, block)) {
				continue
			}
			n := guard.Network(l.World)
			paths := n.FromGatewayTable(n.Gateway(l.Key.Gateway), id, []netip.Prefix{block})
			mayArrive := slices.ContainsFunc(paths, func(p reach.Path) bool { return p.Fate == reach.Unseen || p.Destination() == l.VPC.Place })
			if !mayArrive && n.Err() == nil {
				l.Problem("no packet from %s gets to %s of %s, because static routes that Peerage did not make take all of that range. Delete those routes", id, block, l.VPC.Place)
			}
		}
	}
}

// foreignStaticRanges returns the ranges within a block that a table has static routes for, other than the config's and the link's own.
func (l vpcLink) foreignStaticRanges(table network.GatewayTable, block netip.Prefix) []netip.Prefix {
	var ranges []netip.Prefix
	for _, route := range table.Routes {
		to := route.Destination.Range
		if route.Propagated || !to.IsValid() || !network.Inside(to, block) {
			continue
		}
		configured := slices.ContainsFunc(l.Network.Routes, func(r config.StaticRoute) bool { return r.Destination == to })
		ours := l.Own.Claimed(link.Resource{Type: link.GatewayRoute, Of: l.Key.Gateway, In: table.ID, Destination: route.Destination})
		if !configured && !ours {
			ranges = append(ranges, to)
		}
	}
	return ranges
}
