package plan

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// neighbour is a VPC that the link joins to the one whose rules are being planned.
type neighbour struct {
	network.Place
	managed bool
	// ranges are those routed over the link.
	ranges []netip.Prefix
	// unready keeps the rules that name the neighbour, and adds none: its attachment is being made or changed.
	unready bool
	// noGroups says why a rule cannot name the neighbour's groups, by direction; empty if it can.
	noGroups func(egress bool) string
}

// rules plans the rules that a VPC's security groups ask for, as far as they name these neighbours.
func (p *planner) rules(vpc network.Place, neighbours []neighbour, later bool) error {
	groups, err := p.Facts.Groups(vpc)
	if err != nil {
		return err
	}
	for _, group := range groups {
		tags := intent.ParseGroup(group.Tags)
		if len(tags.Problems) > 0 {
			return errors.New(tagProblem(vpc.At(group.ID), tags.Problems[0]))
		}
		for _, rule := range tags.Rules {
			for _, n := range neighbours {
				t := link.Resource{Type: link.Rule, Of: vpc, In: group.ID, Rule: network.Rule{Egress: rule.Egress, Ports: rule.Ports}}
				p.ruleFor(link.Change{Op: link.Add, Resource: t, Phase: link.PhaseRules, Tags: p.creationTags(), Deferred: later}, group, rule, n)
			}
		}
	}
	return nil
}

func (p *planner) ruleFor(c link.Change, group network.Group, rule intent.Rule, n neighbour) {
	if rule.Peer.Names(n.Place) {
		for _, r := range n.ranges {
			c.Rule.Range, c.Rule.Ports = r, forRange(rule.Ports, r)
			p.rule(c, group, n)
		}
		return
	}
	c.Rule.Peer, c.Target = rule.Peer.ID, string(n.Account)
	switch inside, err := p.hasGroup(n, rule.Peer); {
	case err != nil:
		p.problem("%v", err)
		p.keepAll(link.Rule)
	case !inside:
	case n.noGroups(rule.Egress) == "":
		p.rule(c, group, n)
	default:
		if _, found := ruleIn(group, c.Rule); !found { // another link between the two VPCs may carry it
			p.problem("%s on %s names %s, but %s. Name its VPC instead: %s", rule.Key, c.Of.At(c.In), rule.Peer.ID, n.noGroups(rule.Egress), n.Place)
		}
	}
}

// hasGroup reports whether a reference names a group of the neighbour. Of an external one, only the account can tell.
func (p *planner) hasGroup(n neighbour, ref network.Ref) (bool, error) {
	if ref.ID.Kind() != network.KindGroup || !ref.Within(n.Scope) {
		return false, nil
	}
	if !n.managed {
		return ref.Account != "", nil
	}
	groups, err := p.Facts.Groups(n.Place)
	return slices.ContainsFunc(groups, func(g network.Group) bool { return g.ID == ref.ID }), err
}

func (p *planner) rule(c link.Change, group network.Group, n neighbour) {
	if p.wanted[c.Resource] && slices.ContainsFunc(p.out.Changes, func(o link.Change) bool { return o.Resource == c.Resource }) {
		return // two tags ask for one rule
	}
	_, claimed := p.claims[c.Resource]
	needed, going := p.heldByOthers(c.Resource)
	switch existing, found := ruleIn(group, c.Rule); {
	case going:
		p.wanted[c.Resource] = true
		p.busy = append(p.busy, fmt.Sprintf("another link is revoking %s", c.Resource))
	case !found && n.unready:
	case !found:
		p.add(c)
	case existing.Description != network.RuleMark: // the owner's own; prune drops any claim
	case claimed:
		p.have(c.Resource, c.Target)
	case needed && !p.wanted[c.Resource]:
		p.wanted[c.Resource] = true
		p.out.Keep = append(p.out.Keep, link.Claim{Resource: c.Resource, Stage: link.Made, Target: c.Target, At: p.Now})
	}
}

// heldByOthers reports whether another link needs a rule, and whether one is revoking it.
func (p *planner) heldByOthers(t link.Resource) (needed, going bool) {
	for _, other := range p.others(t.Of) {
		for _, held := range other.Uses.Rules {
			if held.Group == t.In && held.Rule == t.Rule {
				needed, going = needed || !held.Deleting, going || held.Deleting
			}
		}
	}
	return needed, going
}

// forRange turns icmp into icmpv6 for an IPv6 range.
func forRange(ports network.Ports, r netip.Prefix) network.Ports {
	if ports.Protocol == "icmp" && network.IsIPv6(r) {
		ports.Protocol = "icmpv6"
	}
	return ports
}

func ruleIn(group network.Group, rule network.Rule) (network.GroupRule, bool) {
	if i := slices.IndexFunc(group.Rules, func(r network.GroupRule) bool { return r.Rule == rule }); i >= 0 {
		return group.Rules[i], true
	}
	return network.GroupRule{}, false
}
