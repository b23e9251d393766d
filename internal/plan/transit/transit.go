// Package transit plans a VPC's attachment to a Transit Gateway, and a gateway's static routes.
//
// AWS takes the sequence one settled step at a time: share the gateway, attach, accept, associate, route.
// So each plan has all that is left to do, marks what has to wait as Deferred, and is made again after each step.
package transit

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that attaches a VPC to a gateway.
type Kind struct{}

// Plan plans an attachment, or a gateway's static routes.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	if b.Key.Form == link.FormStaticRoutes {
		return planStaticRoutes(b)
	}
	s := readSpoke(b)
	if s.VPC.Reachable() && s.attachments.err == nil {
		b.Memory.Connection = s.attachments.target()
	}
	return b.CarryOut(b.Judge(s.request()), s)
}

// spoke is the link of one VPC with one gateway.
type spoke struct {
	*plan.Builder
	world.Membership
	attachments attachments
	// gatewayOwner says how the gateway's account stands.
	gatewayOwner world.End
	gateway      gateway
	// placement is where the attachment should be. If the VPC's tags cannot be read, it is where it was.
	placement link.Placement
	// indirectDeny says which deny rule the placement would get round.
	indirectDeny string
	// problem says why the gateway, the placement or the deny rules could not be worked out.
	problem error
}

func readSpoke(b *plan.Builder) spoke {
	s := spoke{Builder: b, Membership: b.Membership(b.Record), gatewayOwner: b.Party(b.Key.Gateway)}
	s.gateway, s.problem = readGateway(b.World, s.gatewayOwner)
	s.attachments = readAttachments(b.World, b.Own, s.VPC, b.Key.Gateway.ID)
	if s.problem != nil {
		return s
	}
	switch {
	case s.Stance.Asks == policy.Yes:
		s.placement, s.problem = s.askedPlacement()
	case s.standsAsPlaced():
		s.placement = *b.Record.Memory.Placement
	default:
		return s
	}
	if s.problem == nil {
		s.indirectDeny, s.problem = s.findIndirectDeny()
	}
	return s
}

// standsAsPlaced reports whether the last placement stands in for tags that cannot be read, so that the config can still revoke it.
func (s spoke) standsAsPlaced() bool {
	return s.Stance.Asks == policy.Unknown && s.Record.Memory.Placement != nil
}

// blocks returns the VPC's blocks that the segment carries.
func (s spoke) blocks() []netip.Prefix {
	if s.Segment.Options.IPv6 {
		return s.VPC.VPC.Blocks
	}
	return network.IPv4Only(s.VPC.VPC.Blocks)
}

// Retirers says how each part of an attachment is taken down.
func (s spoke) Retirers() plan.Retirers {
	return plan.Retirers{
		link.RAMShare:     s.retireGatewayShare,
		link.Invitation:   s.retireInvitation,
		link.Attachment:   s.retireAttachment,
		link.Association:  s.retireAssociation,
		link.Propagation:  s.retirePropagation,
		link.GatewayRoute: gatewayRoutes{s.Builder}.retire,
		link.Route:        s.RetireRoute,
		link.Rule:         s.RetireRule,
	}
}

// Build names the attachment, its place in the gateway's tables, and the VPC's routes and rules.
func (s spoke) Build() (plan.Outcome, error) {
	options, optionsErr := s.Options()
	if err := cmp.Or(optionsErr, s.problem, s.attachments.err); err != nil {
		return plan.Outcome{}, err
	}
	selection, selectionErr := s.Select(s.VPC.VPC, options.Subnets)
	subnets, subnetsErr := s.pickSubnets()
	if err := cmp.Or(selectionErr, subnetsErr, s.checkOverlap()); err != nil {
		return plan.Outcome{}, err
	}
	s.Memory.Shown = s.shown()
	permitted, unapproved, err := s.permitBlocks()
	if err != nil {
		return plan.Outcome{}, err
	}
	if s.oldRoutesWouldLeak() {
		// Naming everything but the routes has pruning remove just those.
		s.WantAll(link.RAMShare, link.Attachment, link.Association, link.Propagation, link.GatewayRoute, link.Rule)
		s.Busy("the routes to the gateway go before the attachment is made again, since it starts in the default table")
		return plan.Outcome{}, nil
	}

	ready, err := s.attach(subnets)
	if err != nil {
		return plan.Outcome{}, err
	}
	placed := s.place(ready, unapproved)
	destinations := Routable(s.Network.Destinations, s.VPC.VPC.Blocks, s.Segment.Options)
	routing := plan.Routing{VPC: s.VPC.Place, Tables: selection.Tables, Destinations: destinations, Target: string(s.Key.Gateway.ID), Deferred: !placed}
	if _, err := s.Routes(routing); err != nil {
		return plan.Outcome{}, err
	}
	hasRuleTags, err := s.planRules(!placed)
	if err != nil {
		return plan.Outcome{}, err
	}

	placement := s.placement
	placement.Rules = hasRuleTags
	if len(unapproved) > 0 {
		placement.Blocks = permitted
	}
	s.Memory.Placement = &placement
	return s.outcomeWith(subnets), nil
}

// permitBlocks splits the VPC's blocks into those that may spread through the gateway, and those that wait for approval.
func (s spoke) permitBlocks() (permitted, unapproved []netip.Prefix, err error) {
	var permit plan.Permit
	if approval := s.Record.Orders.ApprovalFor(s.SegmentName); approval != nil {
		permit = plan.Permit{Approved: approval.Ranges, Bounded: true}
	}
	permitted, unapproved = permit.Split(s.blocks())
	if len(unapproved) == 0 {
		return permitted, nil, nil
	}
	if len(permitted) == 0 && !s.attachments.exists() {
		why := fmt.Sprintf("%s has only public blocks", s.VPC.Place)
		return nil, nil, plan.FreezeAs(link.NeedsApproval, plan.AskApproval(s.ID, why, s.blocks()))
	}
	why := fmt.Sprintf("%s of %s is public or was added after the approval, so a blackhole route on the gateway holds it back", list.Text(unapproved), s.VPC.Place)
	s.Problem("%s", plan.AskApproval(s.ID, why, nil))
	return permitted, unapproved, nil
}

// oldRoutesWouldLeak reports whether a new attachment would carry the traffic of the last one's routes into the gateway's default table.
func (s spoke) oldRoutesWouldLeak() bool {
	first := s.gateway.DefaultAssociation
	startsElsewhere := first != "" && first != s.placement.Associate
	toBeMade := !s.attachments.exists() && !s.attachments.awaited()
	return startsElsewhere && toBeMade && s.Own.AnyOf(link.Route)
}

// Routable returns the destinations of a network that a VPC with these blocks routes to its gateway.
func Routable(destinations []network.Destination, blocks []netip.Prefix, options network.AttachmentOptions) []network.Destination {
	carriesIPv6 := options.IPv6 && network.HasIPv6(blocks)
	return list.Where(destinations, func(d network.Destination) bool {
		for _, block := range blocks {
			if d.Range.IsValid() && network.Inside(d.Range, block) {
				return false // the VPC's local route has it
			}
		}
		return carriesIPv6 || !network.IsIPv6(d.Range)
	})
}
