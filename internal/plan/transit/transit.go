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
	l := readVPCLink(b)
	if l.VPC.Reachable() && l.attachments.err == nil {
		b.Memory.Connection = l.attachments.target()
	}
	return b.CarryOut(b.Judge(l.request()), l)
}

// vpcLink is the link of one VPC with one gateway.
type vpcLink struct {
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

func readVPCLink(b *plan.Builder) vpcLink {
	l := vpcLink{Builder: b, Membership: b.Membership(b.Record), gatewayOwner: b.Party(b.Key.Gateway)}
	l.gateway, l.problem = readGateway(b.World, l.gatewayOwner)
	l.attachments = readAttachments(b.World, b.Own, l.VPC, b.Key.Gateway.ID)
	if l.problem != nil {
		return l
	}
	switch {
	case l.Stance.Asks == policy.Yes:
		l.placement, l.problem = l.askedPlacement()
	case l.standsAsPlaced():
		l.placement = *b.Record.Memory.Placement
	default:
		return l
	}
	if l.problem == nil {
		l.indirectDeny, l.problem = l.findIndirectDeny()
	}
	return l
}

// standsAsPlaced reports whether the last placement stands in for tags that cannot be read, so that the config can still revoke it.
func (l vpcLink) standsAsPlaced() bool {
	return l.Stance.Asks == policy.Unknown && l.Record.Memory.Placement != nil
}

// blocks returns the VPC's blocks that the segment carries.
func (l vpcLink) blocks() []netip.Prefix {
	if l.Segment.Options.IPv6 {
		return l.VPC.Blocks()
	}
	return network.IPv4Only(l.VPC.Blocks())
}

// Retirers says how each part of an attachment is taken down.
func (l vpcLink) Retirers() plan.Retirers {
	return plan.Retirers{
		link.RAMShare:     l.retireGatewayShare,
		link.Invitation:   l.retireInvitation,
		link.Attachment:   l.retireAttachment,
		link.Association:  l.retireAssociation,
		link.Propagation:  l.retirePropagation,
		link.GatewayRoute: gatewayRoutes{l.Builder}.retire,
		link.Route:        l.RetireRoute,
		link.Rule:         l.RetireRule,
	}
}

// Build names the attachment, its place in the gateway's tables, and the VPC's routes and rules.
func (l vpcLink) Build() (plan.Outcome, error) {
	options, optionsErr := l.Options()
	if err := cmp.Or(optionsErr, l.problem, l.attachments.err); err != nil {
		return plan.Outcome{}, err
	}
	selection, selectionErr := l.Select(l.VPC.VPC, options.Subnets)
	subnets, subnetsErr := l.pickSubnets()
	if err := cmp.Or(selectionErr, subnetsErr, l.checkOverlap()); err != nil {
		return plan.Outcome{}, err
	}
	l.Memory.Shown = l.shown()
	permitted, unapproved, err := l.permitBlocks()
	if err != nil {
		return plan.Outcome{}, err
	}
	if l.oldRoutesWouldLeak() {
		// Naming everything but the routes has pruning remove just those.
		l.WantAll(link.RAMShare, link.Attachment, link.Association, link.Propagation, link.GatewayRoute, link.Rule)
		l.Busy("the routes to the gateway go before the attachment is made again, since it starts in the default table")
		return plan.Outcome{}, nil
	}

	ready, err := l.attach(subnets)
	if err != nil {
		return plan.Outcome{}, err
	}
	placed := l.place(ready, unapproved)
	destinations := Routable(l.Network.Destinations, l.VPC.Blocks(), l.Segment.Options)
	routing := plan.Routing{VPC: l.VPC.Place, Tables: selection.Tables, Destinations: destinations, Target: string(l.Key.Gateway.ID), Deferred: !placed}
	if _, err := l.Routes(routing); err != nil {
		return plan.Outcome{}, err
	}
	hasRuleTags, err := l.planRules(!placed)
	if err != nil {
		return plan.Outcome{}, err
	}

	placement := l.placement
	placement.Rules = hasRuleTags
	if len(unapproved) > 0 {
		placement.Blocks = permitted
	}
	l.Memory.Placement = &placement
	return l.outcomeWith(subnets), nil
}

// permitBlocks splits the VPC's blocks into those that may spread through the gateway, and those that wait for approval.
func (l vpcLink) permitBlocks() (permitted, unapproved []netip.Prefix, err error) {
	var permit plan.Permit
	if approval := l.Record.Orders.ApprovalFor(l.SegmentName); approval != nil {
		permit = plan.Permit{Approved: approval.Ranges, Bounded: true}
	}
	permitted, unapproved = permit.Split(l.blocks())
	if len(unapproved) == 0 {
		return permitted, nil, nil
	}
	if len(permitted) == 0 && !l.attachments.exists() {
		why := fmt.Sprintf("%s has only public blocks", l.VPC.Place)
		return nil, nil, plan.FreezeAs(link.NeedsApproval, plan.AskApproval(l.ID, why, l.blocks()))
	}
	why := fmt.Sprintf("%s of %s is public or was added after the approval, so a blackhole route on the gateway holds it back", list.Text(unapproved), l.VPC.Place)
	l.Problem("%s", plan.AskApproval(l.ID, why, nil))
	return permitted, unapproved, nil
}

// oldRoutesWouldLeak reports whether a new attachment would carry the traffic of the last one's routes into the gateway's default table.
func (l vpcLink) oldRoutesWouldLeak() bool {
	first := l.gateway.DefaultAssociation
	startsElsewhere := first != "" && first != l.placement.Associate
	toBeMade := !l.attachments.exists() && !l.attachments.awaited()
	return startsElsewhere && toBeMade && l.Own.AnyOf(link.Route)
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
