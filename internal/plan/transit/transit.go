// Package transit plans a VPC's attachment to a Transit Gateway, and a gateway's static routes.
//
// AWS takes the sequence one settled step at a time: share the gateway, attach, accept, associate, route.
// So each plan has all that is left to do, marks what has to wait as Deferred, and is made again after each step.
package transit

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/guard"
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
		if l.attachments.current.State == network.AttachmentDeleting {
			b.Memory.Connection = ""
		}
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
	gatewayErr   error
	// subnets are those that the attachment is to have, unless subnetsErr says why that is not known.
	subnets    subnetChoice
	subnetsErr error
	// placement is where the attachment is asked to be, unless placementErr says why that is not known.
	placement    link.Placement
	placementErr error
	paths        guard.Finding
}

func readVPCLink(b *plan.Builder) vpcLink {
	l := vpcLink{Builder: b, Membership: b.Membership(b.Record), gatewayOwner: b.Party(b.Key.Gateway)}
	l.gateway, l.gatewayErr = readGateway(b.World, l.gatewayOwner)
	l.attachments = readAttachments(b.World, b.Own, l.VPC, b.Key.Gateway.ID)
	if l.Stance.Asks == policy.Yes {
		l.subnets, l.subnetsErr = l.readSubnets()
	}
	asked := l.gatewayErr == nil && l.Stance.Asks == policy.Yes
	if asked {
		l.placement, l.placementErr = l.askedPlacement()
	}
	l.paths = l.judgePaths(asked && l.placementErr == nil)
	return l
}

// askedOptions are the segment's options, without IPv6 if the attachment's subnets cannot carry it.
func (l vpcLink) askedOptions() network.AttachmentOptions {
	options := l.Segment.Options
	if len(l.subnets.ipv4Only) > 0 {
		options.IPv6 = false
	}
	return options
}

// destinations returns what the VPC is to route to the gateway.
func (l vpcLink) destinations() []network.Destination {
	return Routable(l.Network.Destinations, l.VPC.Blocks(), l.askedOptions())
}

// blocks returns the VPC's blocks that the attachment is to carry.
func (l vpcLink) blocks() []netip.Prefix {
	if l.askedOptions().IPv6 {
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
	if err := cmp.Or(optionsErr, l.gatewayErr, l.placementErr, l.attachments.err); err != nil {
		return plan.Outcome{}, err
	}
	selection, selectionErr := l.Select(l.VPC.VPC, options.Subnets)
	l.reportSubnets()
	if err := cmp.Or(selectionErr, l.subnetsErr, l.checkOverlap()); err != nil {
		return plan.Outcome{}, err
	}
	screened, err := l.screenBlocks()
	if err != nil {
		return plan.Outcome{}, err
	}
	if l.oldRoutesWouldLeak() {
		// Naming everything but the routes has pruning remove just those.
		l.WantAll(link.RAMShare, link.Attachment, link.Association, link.Propagation, link.GatewayRoute, link.Rule)
		l.Busy("the routes to the gateway go before the attachment is made again, since it starts in the default table")
		return plan.Outcome{}, nil
	}

	ready, err := l.attach()
	if err != nil {
		return plan.Outcome{}, err
	}
	if l.losesReachByConfig() {
		l.CutByConfig()
	}
	placement := l.placement
	placement.Shields = len(screened.withheld) > 0
	if placement.Shields {
		placement.Blocks = screened.permitted
	}
	l.reportUnreachable(screened.permitted)
	standing := l.place(ready, screened)
	if standing == misplaced {
		l.WantAll(link.Route, link.Rule)
		if l.paths.Leaving != "" {
			l.Problem("until then, %s", l.paths.Leaving)
		}
	} else {
		placement.Rules, err = l.buildVPC(selection, standing == moving)
		if err != nil {
			return plan.Outcome{}, err
		}
	}
	l.Memory.Placement = &placement
	return l.outcomeOfSubnets(), nil
}

// buildVPC plans the VPC's routes and rules, and reports whether it has rule tags.
func (l vpcLink) buildVPC(selection plan.Selection, deferred bool) (hasRuleTags bool, err error) {
	destinations := l.destinations()
	if !deferred && l.mayModify() && !l.attachments.current.Options.IPv6 {
		destinations = list.Where(destinations, l.routableWithoutIPv6)
	}
	routing := plan.Routing{VPC: l.VPC.Place, Tables: selection.Tables, Destinations: destinations, Target: string(l.Key.Gateway.ID), Deferred: deferred}
	if _, err := l.Routes(routing); err != nil {
		return false, err
	}
	return l.planRules(deferred)
}

// routableWithoutIPv6 is for an attachment that AWS has refused IPv6. No reply would come back
// over it, so a new IPv6 route would only take traffic from a wider one. Those that it has stay.
func (l vpcLink) routableWithoutIPv6(to network.Destination) bool {
	routed := func(c link.Claim) bool {
		return c.Type == link.Route && c.Destination == to && c.Stage != link.Reserved
	}
	return !network.IsIPv6(to.Range) || slices.ContainsFunc(l.Record.Claims, routed)
}

// screenBlocks screens the VPC's blocks, and asks for an approval of those that may not spread.
func (l vpcLink) screenBlocks() (screening, error) {
	screened, err := l.screen(l.blocks(), l.placement.Propagate, l.SegmentName)
	if err != nil || len(screened.withheld) == 0 {
		return screened, err
	}
	l.Memory.Shown.Contested = screened.contested
	why := plan.AskApproval(l.ID, link.JoinReasons(screened.whyNot...), nil)
	if len(screened.permitted) == 0 && !l.attachments.exists() {
		return screened, plan.FreezeAs(link.NeedsApproval, why)
	}
	l.Problem("%s", why)
	return screened, nil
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
