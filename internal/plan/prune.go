package plan

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// prune removes each claimed thing that is not wanted, if it still looks as Peerage left it.
func (p *planner) prune() {
	for _, c := range p.record.Claims {
		switch {
		case c.Stage == link.Reserved || p.wanted[c.Resource]:
		case c.Type == link.Connection: // either side can delete it
			p.retire(c)
		case !p.canReach(c):
		case c.Type == link.Route:
			p.retireRoute(c)
		case c.Type == link.Rule:
			p.retireRule(c)
		default:
			p.retire(c)
		}
	}
}

// canReach reports whether a claim's account can be entered, and deals with the claim if not.
func (p *planner) canReach(c link.Claim) bool {
	owner := p.endAt(c.Of)
	switch {
	case owner.gone != "" && (c.Type != link.RAMShare || p.account(c.Of.Account).gone != ""): // a share outlives its VPC
		p.drop(c)
	case owner.err != nil:
		p.problem("%v", owner.err)
	case !owner.Managed:
		p.leaveAlone(c.Resource, fmt.Sprintf("%s is no longer managed", c.Of.Scope))
		p.drop(c)
	default:
		return true
	}
	return false
}

func (p *planner) drop(c link.Claim) { p.out.Drop = append(p.out.Drop, c.Resource) }

// dropUnseen drops a claim whose thing is missing or changed, unless the read may just be behind.
func (p *planner) dropUnseen(c link.Claim) {
	if p.young(c) {
		p.busy = append(p.busy, fmt.Sprintf("waiting for EC2 to show %s", c.Resource))
		return
	}
	p.drop(c)
}

// read reports whether a read worked, and notes it if not.
func (p *planner) read(err error) bool {
	if err != nil {
		p.problem("%v", err)
	}
	return err == nil
}

func (p *planner) remove(c link.Claim, phase link.Phase) {
	p.change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: phase, Target: c.Target})
}

func (p *planner) retireRoute(c link.Claim) {
	tables, err := p.Facts.Tables(c.Of)
	if !p.read(err) {
		return
	}
	i := slices.IndexFunc(tables, func(t network.Table) bool { return t.ID == c.In })
	if i < 0 {
		p.dropUnseen(c)
		return
	}
	p.retireRouteIn(tables[i].Routes, c, link.PhaseRemoveRoutes)
}

func (p *planner) retireRouteIn(routes []network.Route, c link.Claim, phase link.Phase) {
	switch route, found := routeTo(routes, c.Destination); {
	case !found || route.Propagated:
		p.dropUnseen(c)
	case c.Matches(route) || c.Type == link.GatewayRoute && route.Blackhole && p.detached(c):
		c.Target = string(route.Target)
		p.remove(c, phase)
	default:
		p.leaveAlone(c.Resource, fmt.Sprintf("someone pointed it at %s", route.Target))
		p.dropUnseen(c)
	}
}

func (p *planner) retireRule(c link.Claim) {
	group, err := p.group(c)
	if !p.read(err) {
		return
	}
	needed, _ := p.heldByOthers(c.Resource)
	switch rule, found := ruleIn(group, c.Rule); {
	case needed:
		p.dropUnseen(c) // the last link that needs a rule revokes it
	case !found:
		p.dropUnseen(c)
	case rule.Description != network.RuleMark:
		p.leaveAlone(c.Resource, "someone changed its description")
		p.dropUnseen(c)
	default:
		p.remove(c, link.PhaseRemoveRules)
	}
}

// group returns the security group of a rule's claim, or an empty one if it is gone.
func (p *planner) group(c link.Claim) (network.Group, error) {
	groups, err := p.Facts.Groups(c.Of)
	if i := slices.IndexFunc(groups, func(g network.Group) bool { return g.ID == c.In }); i >= 0 {
		return groups[i], err
	}
	return network.Group{}, err
}

// revokeUntagged revokes the rules for ports that their group's tags no longer mention at all.
// That is an owner's cleanly read withdrawal, so it acts even while the rest of the link is held.
func (p *planner) revokeUntagged() {
	for _, c := range p.record.Claims {
		if c.Type != link.Rule || c.Stage == link.Reserved || !p.endAt(c.Of).reachable() {
			continue
		}
		group, err := p.group(c)
		tags := intent.ParseGroup(group.Tags)
		mentioned := slices.ContainsFunc(tags.Rules, func(r intent.Rule) bool {
			return r.Egress == c.Rule.Egress && (r.Ports.Overlaps(c.Rule.Ports) || forRange(r.Ports, c.Rule.Range) == c.Rule.Ports)
		})
		if _, found := ruleIn(group, c.Rule); err == nil && found && len(tags.Problems) == 0 && !mentioned {
			p.retireRule(c)
		}
	}
}
