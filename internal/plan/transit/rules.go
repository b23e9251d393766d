package transit

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// planRules plans the rules that name VPCs, or groups in VPCs, that this one reaches through the gateway.
// It reports whether the VPC has rule tags at all, since its link then has to run when another attachment changes.
func (s spoke) planRules(deferred bool) (hasRuleTags bool, err error) {
	groups, err := s.Facts.Groups(s.VPC.Place)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(groups, func(g network.Group) bool { return intent.TakesPart(g.Tags) }) {
		return false, nil
	}
	var neighbours []plan.Neighbour
	for _, other := range s.occupants() {
		if reaches(s.placement, other.Placement) && reaches(other.Placement, s.placement) {
			neighbours = append(neighbours, s.neighbour(other))
		}
	}
	return true, s.Rules(s.VPC.Place, neighbours, deferred)
}

func (s spoke) neighbour(other occupant) plan.Neighbour {
	n := plan.Neighbour{
		Place: other.vpc, Managed: s.Manages(other.vpc.Scope), Ranges: other.Blocks, Unready: !other.available,
		NoOutboundGroups: "a Transit Gateway carries group references in inbound rules only",
	}
	if !s.gateway.GroupReferences || !s.Segment.Options.SecurityGroups {
		n.NoInboundGroups = fmt.Sprintf("SecurityGroupReferencingSupport is off on %s or in the segment's options", s.Key.Gateway.ID)
	}
	return n
}
