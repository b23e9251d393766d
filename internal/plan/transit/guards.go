package transit

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// denyBetween names the deny rule between two attached VPCs, or returns "" if there is none.
func denyBetween(w world.World, a, b network.Place) (rule string, err error) {
	denied, number := policy.Find(w.Config.Policy, config.Deny, w.Party(a).Party, w.Party(b).Party)
	switch denied {
	case policy.Yes:
		return policy.RuleName(number), nil
	case policy.Unknown:
		return "", errors.New(w.WhyUnitsUnknown(policy.RuleName(number)))
	case policy.No:
	}
	return "", nil
}

// findIndirectDeny says which deny rule the placement would get round. Of two attachments that may not meet, the later gives way.
func (l vpcLink) findIndirectDeny() (string, error) {
	if !slices.ContainsFunc(l.Config.Policy, func(r config.Rule) bool { return r.Effect == config.Deny }) {
		return "", nil
	}
	staticTargets := map[network.ID]bool{}
	for _, route := range l.gateway.table(l.placement.Associate).Routes {
		if !route.Propagated && route.Target != "" {
			staticTargets[route.Target] = true
		}
	}
	for _, other := range l.occupants() {
		joined := reaches(l.placement, other.Placement) || reaches(other.Placement, l.placement)
		mustGiveWay := joined && !l.placedBefore(other)
		if !mustGiveWay && !staticTargets[other.attachment] {
			continue
		}
		rule, err := denyBetween(l.World, l.VPC.Place, other.vpc)
		if err != nil {
			return "", err
		}
		if rule != "" {
			return fmt.Sprintf("segment %s would join %s to %s, which %s denies", l.placement.Segment, l.VPC.Place, other.vpc, rule), nil
		}
	}
	return "", nil
}

// placedBefore reports whether this attachment had its tables first. The VPCs' order settles a tie.
func (l vpcLink) placedBefore(other occupant) bool {
	if !l.alreadyHas(l.placement) {
		return false
	}
	if l.placement.Since.Equal(other.Since) {
		return l.VPC.Compare(other.vpc) < 0
	}
	return l.placement.Since.Before(other.Since)
}

// checkOverlap refuses to spread a block to a table that has an overlapping one. AWS would drop one of the two in silence.
func (l vpcLink) checkOverlap() error {
	occupants := sync.OnceValue(l.occupants) // they take a ledger read, which a link with nothing new can do without
	for _, table := range l.placement.Propagate {
		blocks := l.blocksNewTo(table)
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

// blocksNewTo returns the VPC's blocks that an earlier run has not spread to a table.
func (l vpcLink) blocksNewTo(table network.ID) []netip.Prefix {
	if was := l.Record.Memory.Placement; was != nil && slices.Contains(was.Propagate, table) {
		return list.Except(l.placement.Blocks, was.Blocks)
	}
	return l.placement.Blocks
}
