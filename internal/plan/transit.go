package plan

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// spoke plans a VPC's attachment to a gateway. AWS takes the sequence one settled step at a
// time, so each plan holds all that is left to do, and marks what has to wait as Deferred.
type spoke struct {
	*planner
	vpc, hub end
	stance   stance
	network  config.Network
	segment  config.Segment
	gateway  gateway
	// seat is where the attachment should be. fault says why that, or the gateway, is not known.
	seat  link.Placement
	fault error
	// attachment is the one that has not ended, if any; attachments has those that have, too.
	attachment  *network.Attachment
	attachments []network.Attachment
	unseen      error
}

func (p *planner) transit() {
	s := &spoke{planner: p, vpc: p.end(p.key.Ends[0]), hub: p.party(p.key.Gateway)}
	p.ends, p.retire = []end{s.vpc, s.hub}, s.retire
	s.readTags()
	s.observe()
	if pt := s.petition(); p.admit(pt) {
		p.build(func() error { return s.build(pt.shown) })
	}
}

// GatewayFor returns a network's gateway in a region, or the zero place.
func (w World) GatewayFor(n config.Network, region network.Region) (network.Place, error) {
	if len(n.Gateways) > 0 || region != w.Config.Hub.Region {
		if i := slices.IndexFunc(n.Gateways, func(g network.Place) bool { return g.Region == region }); i >= 0 {
			return n.Gateways[i], nil
		}
		return network.Place{}, nil
	}
	if hub := w.party(w.Config.Hub.At("")); !hub.reachable() {
		return network.Place{}, cmp.Or(hub.err, fmt.Errorf("the gateway of network %s is in the hub, %s, which is not managed. Add it to `accounts` and `regions`", n.Name, w.Config.Hub))
	}
	gateways, err := w.Facts.Gateways(w.Config.Hub)
	made := slices.DeleteFunc(slices.Clone(gateways), func(g network.Gateway) bool {
		return g.Scope != w.Config.Hub || !g.Available || g.Tags[config.NetworkTag] != n.Name
	})
	if err == nil && len(made) != 1 {
		err = fmt.Errorf("network %s names no gateway, and %d in %s are tagged %s=%[1]s. Deploy the stack, or name one under `gateways`", n.Name, len(made), w.Config.Hub, config.NetworkTag)
	}
	if err != nil {
		return network.Place{}, err
	}
	return made[0].Place, nil
}

func (s *spoke) readTags() {
	st := &s.stance
	if s.vpc.err != nil {
		st.count(&st.asks, intent.Source{}, policy.Unknown, s.vpc.err.Error())
	}
	for _, tag := range s.vpc.tags.Transits {
		n, _ := s.Config.Network(tag.Network)
		switch at, err := s.GatewayFor(n, s.vpc.Region); {
		case err != nil:
			st.count(&st.asks, tag.Source, policy.Unknown, err.Error())
		case at.ID == "" && s.seatedAs(tag):
			st.count(&st.asks, tag.Source, policy.Unknown, noGateway(n, s.vpc.Region))
		case at == s.key.Gateway:
			st.count(&st.asks, tag.Source, policy.Yes, "")
			s.network = n
			s.segment, _ = n.Segment(tag.Segment)
			s.seat.Segment = tag.Network + "/" + tag.Segment
		}
	}
	for _, problem := range s.vpc.tags.Problems {
		if problem.Name == intent.NameTransit || problem.Name == intent.NameUnknown {
			st.count(&st.asks, problem.Source, policy.Unknown, tagProblem(s.vpc.Place, problem))
		}
	}
}

// recallSeat stands in for a tag that cannot be read, so that the config can still revoke the seat that it had.
func (s *spoke) recallSeat(pt *petition) {
	s.seat = *s.record.Memory.Placement
	networkName, segmentName, _ := strings.Cut(s.seat.Segment, "/")
	n, _ := s.Config.Network(networkName)
	if segment, found := n.Segment(segmentName); found {
		pt.consents[1], pt.toConsent = s.vpc.Among(segment.Allow), s.toConsent()
	}
	if s.fault == nil {
		pt.sideDoor, s.fault = s.sideDoor()
	}
}

func (s *spoke) toConsent() string {
	return fmt.Sprintf("the `allow` of segment %s does not name account %s. Add it in the config", s.seat.Segment, s.vpc.Account)
}

func noGateway(n config.Network, region network.Region) string {
	return fmt.Sprintf("network %s has no gateway in region %s. Add one under `gateways` in the config", n.Name, region)
}

// seatedAs reports whether the attachment was made for this tag.
func (s *spoke) seatedAs(tag intent.Transit) bool {
	return s.record.Memory.Placement != nil && s.record.Memory.Placement.Segment == tag.Network+"/"+tag.Segment
}

func (s *spoke) observe() {
	s.gateway, s.fault = s.readGateway(s.hub)
	if s.fault == nil && s.stance.asks == policy.Yes {
		s.fault = s.findSeat()
	}
	s.unseen = s.vpc.err
	if !s.vpc.reachable() {
		return
	}
	s.attachments, s.unseen = s.Facts.Attachments(s.vpc.Place)
	for i, a := range s.attachments {
		if a.Gateway == s.key.Gateway.ID && !a.State.Ended() {
			s.attachment = &s.attachments[i]
		}
	}
	if s.unseen == nil {
		s.out.Memory.Connection = s.target()
	}
}

func (s *spoke) target() string {
	if s.attachment == nil {
		return ""
	}
	return string(s.attachment.ID)
}

func (s *spoke) blocks() []netip.Prefix {
	if s.segment.Options.IPv6 {
		return s.vpc.vpc.Blocks
	}
	return network.IPv4Only(s.vpc.vpc.Blocks)
}

func (s *spoke) petition() *petition {
	pt := &petition{parties: [2]end{s.vpc, s.hub}, unsure: s.stance.unsure}
	pt.asks[0], pt.consents[1] = s.stance.asks, policy.Unknown
	pt.shown = s.record.Memory.Shown
	pt.dead = s.attachment == nil && s.unseen == nil && s.vpc.reachable() && !s.awaited()
	if s.stance.asks == policy.Yes {
		pt.consents[1] = s.vpc.Among(s.segment.Allow)
		pt.shown = link.Shown{Ranges: s.blocks(), Segment: s.seat.Segment}
		pt.consent = "the `allow` of segment " + s.seat.Segment
		pt.toConsent = s.toConsent()
		pt.moved = s.record.Memory.Placement != nil && s.record.Memory.Placement.Segment != s.seat.Segment
		if pt.consents[1] == policy.Unknown {
			pt.unsure = append(pt.unsure, s.unknownUnits(pt.consent))
		}
		if pt.moved {
			pt.cause = string(s.vpc.Account)
		}
		if s.fault == nil {
			pt.sideDoor, s.fault = s.sideDoor()
		}
	} else if s.stance.asks == policy.Unknown && s.record.Memory.Placement != nil {
		s.recallSeat(pt)
	}
	if slices.ContainsFunc(s.vpc.tags.Transits, s.seatedAs) {
		pt.cause = byConfig
	}
	if s.vpc.tags.Disabled {
		pt.off = &withdrawal{then: link.Removed, why: fmt.Sprintf("peerage:enabled is false on %s", s.vpc.Place), cause: string(s.vpc.Account), atOnce: true}
	}
	return pt
}

func (s *spoke) build(shown link.Shown) error {
	opts, err := options(s.vpc, s.stance, intent.NameSubnets)
	if err = firstError(err, s.fault, s.unseen); err != nil {
		return err
	}
	chosen, chooseErr := s.choose(s.vpc, opts.Subnets)
	subnets, subnetsErr := s.attachSubnets()
	if err = firstError(chooseErr, subnetsErr, s.checkOverlap()); err != nil {
		return err
	}
	s.out.Memory.Shown = shown
	held, err := s.heldBlocks(shown)
	if err != nil {
		return err
	}
	if s.exposed() {
		s.keepAll(link.RAMShare, link.Attachment, link.Association, link.Propagation, link.GatewayRoute, link.Rule)
		s.busy = append(s.busy, "the routes to the gateway go before the attachment is made again, since it starts in the default table")
		return nil
	}
	ready, err := s.attach(subnets)
	if err != nil {
		return err
	}
	seated := s.takeSeat(ready, held)
	to := Routable(s.network.Destinations, s.vpc.vpc.Blocks, s.segment.Options)
	routing := routing{vpc: s.vpc.Place, tables: chosen.tables, destinations: to, target: string(s.key.Gateway.ID), later: !seated}
	if _, err = s.routes(routing); err != nil {
		return err
	}
	if err = s.transitRules(!seated); err != nil {
		return err
	}
	if len(held) > 0 {
		s.seat.Blocks, _ = s.permittedBlocks()
	}
	s.out.Memory.Placement = &s.seat
	return nil
}

// exposed reports whether a new attachment would carry the old one's routes into the gateway's default table.
func (s *spoke) exposed() bool {
	if first := s.gateway.DefaultAssociation; first == "" || first == s.seat.Associate || s.attachment != nil || s.awaited() {
		return false
	}
	return slices.ContainsFunc(s.record.Claims, func(c link.Claim) bool { return c.Type == link.Route && c.Stage != link.Reserved })
}

func (s *spoke) permittedBlocks() (routed, held []netip.Prefix) {
	approval := s.approval(s.seat.Segment)
	if approval == nil {
		return permit(s.blocks(), nil, nil, false)
	}
	return permit(s.blocks(), approval.Ranges, nil, true)
}

// heldBlocks returns the blocks that may not spread until they are approved.
func (s *spoke) heldBlocks(shown link.Shown) ([]netip.Prefix, error) {
	routed, held := s.permittedBlocks()
	if len(held) == 0 {
		return nil, nil
	}
	if len(routed) == 0 && s.attachment == nil {
		return nil, parked{link.NeedsApproval, s.askApproval(fmt.Sprintf("%s has only public blocks", s.vpc.Place), shown)}
	}
	s.problem("%s", s.askApproval(fmt.Sprintf("%s of %s is public or was added after the approval, so a blackhole route on the gateway holds it back", list(held), s.vpc.Place), link.Shown{}))
	return held, nil
}

// Routable returns the destinations of a network that a VPC with these blocks routes to its gateway.
func Routable(destinations []network.Destination, blocks []netip.Prefix, options network.AttachmentOptions) []network.Destination {
	ipv6 := options.IPv6 && slices.ContainsFunc(blocks, network.IsIPv6)
	return slices.DeleteFunc(slices.Clone(destinations), func(d network.Destination) bool {
		local := slices.ContainsFunc(blocks, func(block netip.Prefix) bool { return d.Range.IsValid() && network.Inside(d.Range, block) })
		return local || network.IsIPv6(d.Range) && !ipv6
	})
}

// transitRules plans the rules that name VPCs, or groups in VPCs, that this one reaches through the gateway.
func (s *spoke) transitRules(later bool) error {
	groups, err := s.Facts.Groups(s.vpc.Place)
	s.seat.Rules = slices.ContainsFunc(groups, func(g network.Group) bool { return intent.TakesPart(g.Tags) })
	if err != nil || !s.seat.Rules {
		return err
	}
	var neighbours []neighbour
	for _, other := range s.seats() {
		if slices.Contains(other.Propagate, s.seat.Associate) && slices.Contains(s.seat.Propagate, other.Associate) {
			neighbours = append(neighbours, neighbour{Place: other.vpc, managed: s.Manages(other.vpc.Scope), ranges: other.Blocks, unready: !other.ready, noGroups: s.noGroups})
		}
	}
	return s.rules(s.vpc.Place, neighbours, later)
}

func (s *spoke) noGroups(egress bool) string {
	switch {
	case egress:
		return "a Transit Gateway carries group references in inbound rules only"
	case !s.gateway.GroupReferences || !s.segment.Options.SecurityGroups:
		return fmt.Sprintf("SecurityGroupReferencingSupport is off on %s or in the segment's options", s.key.Gateway.ID)
	}
	return ""
}
