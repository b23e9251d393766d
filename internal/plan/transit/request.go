package transit

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// The parties of a request. The VPC asks with a tag, and the segment's `allow` consents for the gateway.
const (
	vpcParty     = 0
	gatewayParty = 1
)

func (l vpcLink) request() plan.Request {
	r := plan.Request{
		Parties:   [2]world.End{vpcParty: l.VPC, gatewayParty: l.gatewayOwner},
		Asks:      [2]policy.Maybe{vpcParty: l.Stance.Asks},
		Consents:  [2]policy.Maybe{gatewayParty: policy.Unknown},
		Unsure:    l.Stance.Unsure(),
		Shown:     l.Record.Memory.Shown,
		Paths:     l.paths,
		NoTraffic: l.VPC.Reachable() && l.attachments.noneLeft(),
		Carrier:   l.carrier(),
		Moved:     l.moved(),
		TagStands: l.KeepsSegment,
	}
	if options, err := l.Options(); err == nil && l.Stance.Asks == policy.Yes {
		r.Sources[vpcParty] = options.Sources()
	}
	tagsUnread := l.Stance.Asks == policy.Unknown || !l.VPC.Reachable()
	switch {
	case l.Stance.Asks == policy.Yes:
		r.Shown = link.Shown{Ranges: l.shownRanges(), Segment: l.SegmentName}
		return l.withConsentOf(l.SegmentName, r)
	case tagsUnread: // the config can still take the VPC off its segment's list
		return l.withConsentOf(l.heldSegment(), r)
	}
	return r
}

// shownRanges are those that an approval would cover.
func (l vpcLink) shownRanges() []netip.Prefix {
	if l.offerErr != nil {
		return l.blocks()
	}
	return l.offer.ranges
}

// heldSegment returns the segment for which the link has what it has, or "". It outlasts the placement while a removal is unfinished.
func (l vpcLink) heldSegment() string {
	switch memory := l.Record.Memory; {
	case memory.Placement != nil:
		return memory.Placement.Segment
	case l.Own.Anything():
		return memory.Shown.Segment
	}
	return ""
}

// requestToStay is the request that the link would have if its tag still named the segment that it was placed in.
func (l vpcLink) requestToStay() plan.Request {
	segment := l.Record.Memory.Placement.Segment
	return l.withConsentOf(segment, plan.Request{
		Parties:  [2]world.End{vpcParty: l.VPC, gatewayParty: l.gatewayOwner},
		Asks:     [2]policy.Maybe{vpcParty: policy.Yes},
		Consents: [2]policy.Maybe{gatewayParty: policy.Unknown},
		Shown:    link.Shown{Segment: segment},
	})
}

// withConsentOf adds to a request what a segment's `allow` says. The name is "network/segment".
func (l vpcLink) withConsentOf(name string, r plan.Request) plan.Request {
	segment, found := l.Config.SegmentNamed(name)
	if !found {
		return r
	}
	r.Consents[gatewayParty] = l.VPC.Among(segment.Allow)
	r.ConsentByList = len(segment.Allow) > 0
	r.Consent = "the `allow` of segment " + name
	r.HowToConsent = fmt.Sprintf("%s does not name account %s. Add it in the config", r.Consent, l.VPC.Account)
	if r.Consents[gatewayParty] == policy.Unknown {
		r.Unsure = append(r.Unsure, l.WhyUnitsUnknown(r.Consent))
	}
	return r
}

// moved reports whether the VPC asks for another segment than the one that it was placed in.
func (l vpcLink) moved() bool {
	placed := l.Record.Memory.Placement
	return l.Stance.Asks == policy.Yes && placed != nil && placed.Segment != l.SegmentName
}

// shownAttachment returns the VPC's attachment as the gateway's owner sees it, or the zero value.
func (l vpcLink) shownAttachment() network.Spoke { return l.gateway.Spoke(l.VPC.ID) }

// carrier returns the VPC's attachment if it is in a table.
func (l vpcLink) carrier() network.ID {
	spoke := l.shownAttachment()
	if !reach.Carries(spoke.State) {
		return ""
	}
	associated := spoke.Table != "" && !spoke.Moving
	if !associated && !slices.ContainsFunc(l.gateway.Tables, func(t network.GatewayTable) bool { return slices.Contains(t.Propagations, spoke.Attachment) }) {
		return ""
	}
	return spoke.Attachment
}
