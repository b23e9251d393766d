package transit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// pickSubnets picks one subnet tagged peerage:attach in each zone: the one in use, or else the one with the lowest id.
func (l vpcLink) pickSubnets() ([]network.ID, error) {
	subnets, err := l.Facts.Subnets(l.VPC.Place)
	if err != nil {
		return nil, err
	}
	byZone := map[string]network.ID{}
	for _, subnet := range subnets { // in the order of their ids
		tags := intent.ParseSubnet(subnet.Tags)
		for _, problem := range tags.Problems {
			if problem.Name != intent.NameShare {
				return nil, world.BadTag(l.VPC.At(subnet.ID), problem)
			}
		}
		inUse := slices.Contains(l.attachments.current.Subnets, subnet.ID)
		switch {
		case !tags.Attach:
		case len(network.IPv4Only(subnet.Blocks)) == 0:
			l.Problem("%s is IPv6-only, and cannot hold an attachment. Put peerage:attach on another subnet in %s", l.VPC.At(subnet.ID), subnet.Zone)
		case byZone[subnet.Zone] == "" || inUse:
			byZone[subnet.Zone] = subnet.ID
		default:
			l.Note(l.attachments.resource, fmt.Sprintf("uses one subnet in %s, and several are tagged", subnet.Zone))
		}
	}
	return slices.Sorted(maps.Values(byZone)), nil
}

func (l vpcLink) noSubnetTagged() string {
	return fmt.Sprintf("no subnet of %s is tagged peerage:attach=true", l.VPC.Place)
}

// outcomeWith returns how a built link stands with these tagged subnets. An attachment that Peerage made from tags waits for new ones.
func (l vpcLink) outcomeWith(subnets []network.ID) plan.Outcome {
	current := l.attachments.current
	madeFromTags := l.attachments.owned() && l.Own.Created(l.attachments.resource)
	if len(subnets) == 0 && madeFromTags && current.State == network.AttachmentAvailable {
		return plan.Outcome{State: link.Waiting, Reason: fmt.Sprintf("%s, so %s keeps the subnets that it has", l.noSubnetTagged(), current.ID)}
	}
	return plan.Outcome{}
}
