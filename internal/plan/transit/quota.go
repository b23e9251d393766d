package transit

import (
	"fmt"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// maxGatewayRoutes is AWS's quota for one gateway, static and propagated routes together, over all of its tables.
const maxGatewayRoutes = 10000

// whyNoRoom says why a gateway cannot take so many more routes, or returns "". One that is past the quota has had it raised.
func whyNoRoom(g plan.Gateway, more int) string {
	used := 0
	for _, table := range g.Tables {
		used += len(table.Routes)
	}
	if more == 0 || used+more <= maxGatewayRoutes || used > maxGatewayRoutes {
		return ""
	}
	return fmt.Sprintf("%s has no room for the routes that are needed, because AWS allows a gateway %d over all of its tables. "+
		"Offer fewer, wider ranges with peerage:cidrs or `unrouted`, name fewer tables in `propagate`, or split the network", g.Place, maxGatewayRoutes)
}

// newRoutesOn counts the routes that a gateway would gain.
func (s *spreader) newRoutesOn(g plan.Gateway) int {
	count := 0
	for _, h := range s.hops {
		if h.gateway.Place != g.Place {
			continue
		}
		for _, r := range s.placed.RangesIn(h.table.ID) {
			if _, listed := network.RouteTo(h.table.Routes, network.To(r)); !listed {
				count++
			}
		}
	}
	return count
}
