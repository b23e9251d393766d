package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
)

// Restrict takes the attachment out of tables that it may no longer be in, keeps blocks that may not
// spread off the gateway, and keeps the VPC's routes and rules to what its owner still picks.
func (l vpcLink) Restrict() {
	switch {
	case l.gatewayErr != nil:
	case l.mustLeaveTables():
		l.leaveTables()
	default:
		l.restrictBlocks()
	}
	if limits := l.Limits(l.Memory.Sources[vpcParty]); limits.SubnetsKnown && limits.Subnets.Given() {
		selection, _ := plan.Select(l.World, l.VPC.VPC, limits.Subnets) // it is zero with an error, which Build reports
		l.RestrictRoutes(l.VPC.Place, plan.RouteLimit{Tables: selection.Tables, Ranges: reach.Everywhere})
	}
	if l.Own.AnyOf(link.Rule) {
		l.RestrictRules(l.VPC.Place, l.ruleSources())
	}
}

// mustLeaveTables reports whether a move to another segment is stuck, while policy no longer admits the attachment to its old one.
func (l vpcLink) mustLeaveTables() bool {
	if l.paths.Leaving != "" {
		return true
	}
	return l.moved() && l.Judge(l.requestToStay()).Action == plan.Withdraw
}

func (l vpcLink) leaveTables() {
	retirers := l.Retirers()
	for _, c := range l.Record.Claims {
		if c.Type == link.Association || c.Type == link.Propagation {
			_ = retirers[c.Type](c) // they read only the gateway, which has been read
		}
	}
	if l.HasChanges() {
		l.Replan() // so that the link forgets its placement once it has left
	}
	if !l.Own.AnyOf(link.Association) && !l.Own.AnyOf(link.Propagation) {
		l.Memory.Placement = nil
	}
}

// restrictBlocks shields the blocks that the link's propagations spread, and that it was never allowed.
func (l vpcLink) restrictBlocks() {
	was := l.Record.Memory.Placement
	attachment := l.shownAttachment()
	if was == nil || !reach.Carries(attachment.State) {
		return
	}
	shown := shownPlacement(l.gateway, attachment)
	var tables []network.ID
	for _, table := range shown.Propagate {
		if l.Own.Claimed(link.Resource{Type: link.Propagation, Of: l.Key.Gateway, In: table}) {
			tables = append(tables, table)
		}
	}
	// The gateway shows the blocks even if the VPC cannot be read, but not one whose range it had a route for already.
	blocks := network.Sorted(slices.Concat(shown.Blocks, network.IPv4Only(l.VPC.Blocks())))
	added := list.Except(blocks, was.Blocks)
	screened, _ := l.screen(added, tables, was.Segment) // what a failed read hides, the next run finds
	l.shield(screened, tables)
}

func (l vpcLink) ruleSources() []plan.RuleSource {
	var sources []plan.RuleSource
	for _, other := range l.occupants() {
		sources = append(sources, plan.RuleSource{Neighbour: l.neighbour(other), Blocks: other.Blocks, Offer: reach.Everywhere})
	}
	return sources
}
