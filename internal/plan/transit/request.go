package transit

import (
	"fmt"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// The parties of a request. The VPC asks with a tag, and the segment's `allow` consents for the gateway.
const (
	vpcParty     = 0
	gatewayParty = 1
)

func (l vpcLink) request() plan.Request {
	placed := l.Record.Memory.Placement
	r := plan.Request{
		Parties:      [2]world.End{vpcParty: l.VPC, gatewayParty: l.gatewayOwner},
		Asks:         [2]policy.Maybe{vpcParty: l.Stance.Asks},
		Consents:     [2]policy.Maybe{gatewayParty: policy.Unknown},
		Unsure:       l.Stance.Unsure(),
		Shown:        l.Record.Memory.Shown,
		IndirectDeny: l.indirectDeny,
		NoTraffic:    l.VPC.Reachable() && l.attachments.noneLeft(),
	}
	switch {
	case l.Stance.Asks == policy.Yes:
		r.Shown = l.shown()
		r.Moved = placed != nil && placed.Segment != l.SegmentName
		r.Consents[gatewayParty] = l.VPC.Among(l.Segment.Allow)
		r.Consent = "the `allow` of segment " + l.SegmentName
		r.HowToConsent = l.howToConsent(l.SegmentName)
		if r.Consents[gatewayParty] == policy.Unknown {
			r.Unsure = append(r.Unsure, l.WhyUnitsUnknown(r.Consent))
		}
	case l.standsAsPlaced():
		if segment, found := segmentNamed(l.Config, placed.Segment); found {
			r.Consents[gatewayParty] = l.VPC.Among(segment.Allow)
			r.HowToConsent = l.howToConsent(placed.Segment)
		}
	}
	switch {
	case l.KeepsSegment: // the owner has changed nothing, so if the link goes, the config did it
		r.Cause = link.CauseConfig
	case r.Moved:
		r.Cause = string(l.VPC.Account)
	}
	return r
}

// shown is what an approval of the attachment would cover.
func (l vpcLink) shown() link.Shown { return link.Shown{Ranges: l.blocks(), Segment: l.SegmentName} }

func (l vpcLink) howToConsent(segmentName string) string {
	return fmt.Sprintf("the `allow` of segment %s does not name account %s. Add it in the config", segmentName, l.VPC.Account)
}

// segmentNamed looks up "network/segment".
func segmentNamed(c *config.Config, name string) (segment config.Segment, found bool) {
	networkName, segmentName, _ := strings.Cut(name, "/")
	n, _ := c.Network(networkName)
	return n.Segment(segmentName)
}
