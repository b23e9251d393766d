package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/guard"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// judgePaths holds the attachment against the deny and approve rules: in the tables that it is in, and where it is asked to be.
func (l vpcLink) judgePaths(placementKnown bool) guard.Finding {
	if !guard.Applies(l.World) || !l.gatewayOwner.Reachable() {
		return guard.Finding{Incomplete: guard.Applies(l.World)}
	}
	if !placementKnown {
		return guard.Attachment(l.World, l.Record, nil)
	}
	asked := guard.Asked{Placement: l.placement, Moves: l.moved()}
	// If the options or the tables are not known, Build fails, and adds no route.
	if options, err := l.Options(); err == nil {
		selection, _ := plan.Select(l.World, l.VPC.VPC, options.Subnets)
		asked.Routes = guard.NewVPCRoutes(l.destinationsWithEgress(), l.withoutFirewallDoors(selection.Tables))
	}
	return guard.Attachment(l.World, l.Record, &asked)
}

// losesReachByConfig reports whether the link has routes or tables that its segment no longer gives it.
func (l vpcLink) losesReachByConfig() bool {
	was := l.Record.Memory.Placement
	if was == nil || l.moved() {
		return false
	}
	lostTables := list.Except(slices.Concat(was.Propagate, was.Abroad), slices.Concat(l.placement.Propagate, l.placement.Abroad))
	_, _, newlyUnrouted := network.Overlap(network.Common(was.Blocks, l.blocks()), l.Network.Unrouted)
	if was.Associate != l.placement.Associate || len(lostTables) > 0 || newlyUnrouted {
		return true
	}
	destinations := l.destinationsWithEgress()
	var ranges []netip.Prefix
	for _, to := range destinations {
		ranges = append(ranges, to.Range)
	}
	return slices.ContainsFunc(l.Record.Claims, func(c link.Claim) bool {
		stillRouted := slices.Contains(destinations, c.Destination) || (c.Destination.List == "" && network.Covered(c.Destination.Range, ranges))
		return c.Type == link.Route && c.Stage != link.Reserved && c.Stage != link.Expected && !stillRouted
	})
}
