package plan

import (
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// A Transit Gateway carries no security group references for an attachment in this one zone.
const (
	regionWithoutReferences network.Region = "us-east-1"
	zoneWithoutReferences   string         = "use1-az3"
)

// reportZoneWithoutReferences reports a reference over a gateway if either VPC is attached in the zone that has none.
// The rule itself is made and kept, since it may well admit the hosts of other zones.
func (g groupRules) reportZoneWithoutReferences(tag intent.Rule, n Neighbour) {
	if g.Key.Gateway.Region != regionWithoutReferences {
		return
	}
	vpcs := []network.Place{g.vpc}
	if n.Managed {
		vpcs = append(vpcs, n.Place)
	}
	for _, vpc := range vpcs {
		subnet, err := g.attachedIn(vpc, zoneWithoutReferences)
		switch {
		case err != nil:
			g.Problem("%v", err)
		case subnet.ID != "":
			g.Problem("%s names %s, but a Transit Gateway carries no group references for an attachment in the zone with id %s, and %s is attached there by %s (%s in that account). "+
				"Name the group's VPC instead: %s. Or move that attachment, and the hosts that use it, out of the zone",
				g.where(tag), tag.Peer.ID, zoneWithoutReferences, vpc, subnet.ID, subnet.Zone, n.Place)
		}
	}
}

// attachedIn returns the subnet by which a VPC is attached to the link's gateway in a zone, or the zero value.
func (g groupRules) attachedIn(vpc network.Place, zoneID string) (network.Subnet, error) {
	subnets, err := g.Facts.Subnets(vpc)
	inZone := list.Where(subnets, func(s network.Subnet) bool { return s.ZoneID == zoneID })
	if len(inZone) == 0 {
		return network.Subnet{}, err
	}
	attachments, err := g.Facts.Attachments(vpc)
	attachment, _ := list.Find(attachments, func(a network.Attachment) bool { return a.Gateway == g.Key.Gateway.ID && !a.State.Ended() })
	subnet, _ := list.Find(inZone, func(s network.Subnet) bool { return slices.Contains(attachment.Subnets, s.ID) })
	return subnet, err
}
