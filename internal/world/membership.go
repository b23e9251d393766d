package world

import (
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
)

// Membership is what a VPC's tags say about attaching it to one gateway.
type Membership struct {
	VPC    End
	Stance Stance
	// Network and Segment are those that the VPC asks for. SegmentName is "network/segment".
	Network     config.Network
	Segment     config.Segment
	SegmentName string
	// KeepsSegment says that a tag still names the segment that the attachment was placed in.
	KeepsSegment bool
}

// Membership reads the VPC of a transit link, and what its tags ask of the link's gateway.
func (w World) Membership(record *link.Record) Membership {
	vpc := w.LinkEnd(record.Key.Ends[0])
	m := Membership{VPC: vpc}
	if vpc.Err != nil {
		m.Stance.AddAsking(intent.Source{}, Unknown(vpc.Err.Error()))
	}
	placed := record.Memory.Placement
	for _, tag := range vpc.Tags.Transits {
		segmentName := tag.SegmentName()
		placedForTag := placed != nil && placed.Segment == segmentName
		m.KeepsSegment = m.KeepsSegment || placedForTag

		n, _ := w.Config.Network(tag.Network) // parsing the tag checked the network and the segment
		gateway, err := w.GatewayFor(n, vpc.Region)
		switch {
		case err != nil:
			m.Stance.AddAsking(tag.Source, Unknown(err.Error()))
		case gateway.ID == "" && placedForTag:
			m.Stance.AddAsking(tag.Source, Unknown(NoGateway(n, vpc.Region).Error()))
		case gateway == record.Key.Gateway:
			m.Stance.AddAsking(tag.Source, Yes)
			m.Network = n
			m.Segment, _ = n.Segment(tag.Segment)
			m.SegmentName = segmentName
		case placedForTag: // the network now has another gateway, which may be a slip
			if _, err := w.Gateway(gateway); err != nil {
				m.Stance.AddAsking(tag.Source, Unknown(err.Error()))
			}
		}
	}
	m.Stance.AddBadTags(vpc, record.Memory.BadTags, intent.NameTransit, "")
	return m
}

// Options returns the VPC's options for the link. An attachment uses only `subnets` and `cidrs`.
func (m Membership) Options() (Options, error) {
	return optionsFromTags(m.VPC, m.Stance, intent.NameSubnets, intent.NameCIDRs)
}
