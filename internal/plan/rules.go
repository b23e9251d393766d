package plan

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Neighbour is a VPC that the link joins to the one whose rules are being planned.
type Neighbour struct {
	network.Place
	Managed bool
	// Ranges are the neighbour's that are routed over the link.
	Ranges []netip.Prefix
	// Unready keeps the rules that name the neighbour, and adds none, because its own link is being made or changed.
	Unready bool
	// NoInboundGroups and NoOutboundGroups say why such a rule cannot name a group of the neighbour. They are empty if it can.
	NoInboundGroups, NoOutboundGroups string
	// MayStillCarryGroups says that the way between the two is being changed to one without group references. A rule that the link has stays.
	MayStillCarryGroups bool
}

func (n Neighbour) whyNoGroups(egress bool) string {
	if egress {
		return n.NoOutboundGroups
	}
	return n.NoInboundGroups
}

// groupRules plans the rules of one security group.
type groupRules struct {
	*Builder
	vpc      network.Place
	group    network.Group
	deferred bool
	// because names the tag whose rules are being planned.
	because string
	// planned is there because two tags may ask for one rule.
	planned map[network.Rule]bool
}

// Rules plans the rules that a VPC's security groups ask for, as far as they name these neighbours.
// It returns an error if any of the groups has a bad tag. `deferred` says that the link cannot take rules yet.
func (b *Builder) Rules(vpc network.Place, neighbours []Neighbour, deferred bool) error {
	groups, err := b.Facts.Groups(vpc)
	if err != nil {
		return err
	}
	for _, group := range groups {
		tags := intent.ParseGroup(group.Tags)
		if len(tags.Problems) > 0 {
			return world.BadTag(vpc.At(group.ID), tags.Problems[0])
		}
		g := b.rulesOf(vpc, group, deferred)
		for _, tag := range tags.Rules {
			g.because = g.where(tag)
			if tag.Peer.ID.Kind() == network.KindGroup {
				g.planGroupReference(tag, neighbours)
			} else if n, found := list.Find(neighbours, func(n Neighbour) bool { return n.ID == tag.Peer.ID }); found {
				g.planRanges(tag, n)
			}
		}
	}
	return nil
}

func (b *Builder) rulesOf(vpc network.Place, group network.Group, deferred bool) groupRules {
	return groupRules{Builder: b, vpc: vpc, group: group, deferred: deferred, planned: map[network.Rule]bool{}}
}

// where says where a tag is.
func (g groupRules) where(tag intent.Rule) string {
	return fmt.Sprintf("%s on %s", tag.Shown(), g.vpc.At(g.group.ID))
}

// CheckRuleTags returns an error if any of a VPC's security groups has a bad tag. It plans nothing.
func (b *Builder) CheckRuleTags(vpc network.Place) error { return b.Rules(vpc, nil, false) }

// planRanges is for a tag that names the neighbour itself. It gets one rule for each range.
func (g groupRules) planRanges(tag intent.Rule, n Neighbour) {
	if !tag.Peer.Names(n.Place) {
		g.Problem("%s names %s, but that VPC is in %s. Correct it", g.where(tag), tag.Peer, n.Scope)
		g.keepRules(tag, list.Where(g.ownRules(), func(c link.Claim) bool { return slices.Contains(n.Ranges, c.Rule.Range) }))
		return
	}
	for _, r := range n.Ranges {
		g.planRule(network.Rule{Egress: tag.Egress, Ports: portsFor(r, tag.Ports), Range: r}, "", n)
	}
}

// planRule plans one rule. The account is that of the group which the rule names, if it names one.
func (g groupRules) planRule(rule network.Rule, account network.Account, n Neighbour) {
	if g.planned[rule] {
		return
	}
	resource := link.Resource{Type: link.Rule, Of: g.vpc, In: g.group.ID, Rule: rule}
	others := g.otherUsers(resource)
	exists := g.group.Has(rule)
	switch {
	case others.revoking:
		g.Want(resource)
		g.Busy("another link is revoking %s", resource)
	case !exists && n.Unready:
		return
	case !exists:
		g.Add(link.Change{
			Op: link.Add, Resource: resource, Phase: link.PhaseRules, Target: string(account),
			Tags: g.CreationTags(), Deferred: g.deferred, Because: g.because,
		})
	case !g.group.HasMarked(rule):
		// The rule is the owner's own. It is not named, so pruning drops any claim on it.
	case g.Own.Claimed(resource) || g.Recovering():
		g.Have(resource, string(account))
	case others.need:
		// Another link made the rule. Claiming it too keeps it in place when that link goes.
		g.Want(resource)
		g.keep(link.Claim{Resource: resource, Stage: link.Made, Target: string(account), At: g.Now})
	}
	g.planned[rule] = true
}

// ruleUsers says what other links do with a rule.
type ruleUsers struct{ need, revoking bool }

func (b *Builder) otherUsers(rule link.Resource) ruleUsers {
	var users ruleUsers
	for _, other := range b.OtherLinks(rule.Of) {
		for _, used := range other.Uses.Rules {
			switch {
			case used.Group != rule.In || used.Rule != rule.Rule:
			case used.Deleting:
				users.revoking = true
			default:
				users.need = true
			}
		}
	}
	return users
}

// portsFor turns icmp into icmpv6 for an IPv6 range.
func portsFor(r netip.Prefix, ports network.Ports) network.Ports {
	if ports.Protocol == "icmp" && network.IsIPv6(r) {
		ports.Protocol = "icmpv6"
	}
	return ports
}
