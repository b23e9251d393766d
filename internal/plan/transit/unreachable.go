package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/guard"
	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// reportUnreachable reports each block that a table sends nothing to, because static routes that the config does not have take all of it.
func (l vpcLink) reportUnreachable(placed link.Placement) {
	for _, id := range l.placement.Propagate {
		table := l.gateway.Table(id)
		for _, block := range placed.RangesIn(id) {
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
		configured := slices.ContainsFunc(layout.Routes(l.Network, l.VPC.Region), func(r layout.Route) bool { return r.Destination == to })
		ours := l.Own.Claimed(link.Resource{Type: link.GatewayRoute, Of: l.Key.Gateway, In: table.ID, Destination: route.Destination})
		if !configured && !ours {
			ranges = append(ranges, to)
		}
	}
	return ranges
}
