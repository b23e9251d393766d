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

func (s spoke) request() plan.Request {
	placed := s.Record.Memory.Placement
	r := plan.Request{
		Parties:      [2]world.End{vpcParty: s.VPC, gatewayParty: s.gatewayOwner},
		Asks:         [2]policy.Maybe{vpcParty: s.Stance.Asks},
		Consents:     [2]policy.Maybe{gatewayParty: policy.Unknown},
		Unsure:       s.Stance.Unsure(),
		Shown:        s.Record.Memory.Shown,
		IndirectDeny: s.indirectDeny,
		NoTraffic:    s.VPC.Reachable() && s.attachments.noneLeft(),
	}
	switch {
	case s.Stance.Asks == policy.Yes:
		r.Shown = s.shown()
		r.Moved = placed != nil && placed.Segment != s.SegmentName
		r.Consents[gatewayParty] = s.VPC.Among(s.Segment.Allow)
		r.Consent = "the `allow` of segment " + s.SegmentName
		r.HowToConsent = s.howToConsent(s.SegmentName)
		if r.Consents[gatewayParty] == policy.Unknown {
			r.Unsure = append(r.Unsure, s.WhyUnitsUnknown(r.Consent))
		}
	case s.standsAsPlaced():
		if segment, found := segmentNamed(s.Config, placed.Segment); found {
			r.Consents[gatewayParty] = s.VPC.Among(segment.Allow)
			r.HowToConsent = s.howToConsent(placed.Segment)
		}
	}
	switch {
	case s.KeepsSegment:
		r.Cause = link.CauseConfig
	case r.Moved:
		r.Cause = string(s.VPC.Account)
	}
	return r
}

// shown is what an approval of the attachment would cover.
func (s spoke) shown() link.Shown { return link.Shown{Ranges: s.blocks(), Segment: s.SegmentName} }

func (s spoke) howToConsent(segmentName string) string {
	return fmt.Sprintf("the `allow` of segment %s does not name account %s. Add it in the config", segmentName, s.VPC.Account)
}

// segmentNamed looks up "network/segment".
func segmentNamed(c *config.Config, name string) (segment config.Segment, found bool) {
	networkName, segmentName, _ := strings.Cut(name, "/")
	n, _ := c.Network(networkName)
	return n.Segment(segmentName)
}
