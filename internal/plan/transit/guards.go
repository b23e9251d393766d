package transit

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"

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
		asked.Routes = guard.NewVPCRoutes(l.destinations(), selection.Tables)
	}
	return guard.Attachment(l.World, l.Record, &asked)
}

// checkOverlap refuses to spread a block to a table that has an overlapping one. AWS would drop one of the two in silence.
func (l vpcLink) checkOverlap() error {
	occupants := sync.OnceValue(func() []occupant { // they take a ledger read, which a link with nothing new can do without
		return occupantsOf(l.gateway, l.linksNear(l.placement.Blocks), l.VPC.Place)
	})
	for _, table := range l.placement.Propagate {
		blocks := l.newTo(table, l.placement.Blocks)
		if l.hiddenFromOthers(table) {
			blocks = l.placement.Blocks
		}
		if len(blocks) == 0 {
			continue
		}
		for _, other := range occupants() {
			if other.vpc.ID.Kind() != network.KindVPC || !slices.Contains(other.Propagate, table) {
				continue
			}
			if ours, theirs, found := network.Overlap(blocks, other.Blocks); found {
				return fmt.Errorf("%s of %s overlaps %s of %s, and both would propagate to %s. Renumber one, or put them in segments that share no table",
					ours, l.VPC.Place, theirs, other.vpc, table)
			}
		}
	}
	return nil
}

// hiddenFromOthers reports whether neither an index nor the table shows that the link's blocks are taken, so that another may have them by now.
func (l vpcLink) hiddenFromOthers(table network.ID) bool {
	was := l.Record.Memory.Placement
	return was != nil && !was.Indexed && !l.gateway.propagates(l.attachments.current.ID, table)
}

// newTo returns those of the VPC's blocks that no earlier run has let spread to a table.
func (l vpcLink) newTo(table network.ID, blocks []netip.Prefix) []netip.Prefix {
	if was := l.Record.Memory.Placement; was != nil && slices.Contains(was.Propagate, table) {
		return list.Except(blocks, was.Blocks)
	}
	return blocks
}

// losesReachByConfig reports whether the link has routes or tables that its segment no longer gives it.
func (l vpcLink) losesReachByConfig() bool {
	was := l.Record.Memory.Placement
	if was == nil || l.moved() {
		return false
	}
	if was.Associate != l.placement.Associate || len(list.Except(was.Propagate, l.placement.Propagate)) > 0 {
		return true
	}
	destinations := l.destinations()
	var ranges []netip.Prefix
	for _, to := range destinations {
		ranges = append(ranges, to.Range)
	}
	return slices.ContainsFunc(l.Record.Claims, func(c link.Claim) bool {
		stillRouted := slices.Contains(destinations, c.Destination) || (c.Destination.List == "" && network.Covered(c.Destination.Range, ranges))
		return c.Type == link.Route && c.Stage != link.Reserved && !stillRouted
	})
}
