package plan

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// The functions here are for Link.Restrict. They take away what is cleanly known to be withdrawn from a link
// that is otherwise left as it is. Where a part is still wanted, they first add that part, which opens nothing new.

// restriction is what a plan does instead, if the brake holds it.
type restriction struct {
	changes   []link.Change
	keep      []link.Claim
	drop      []link.Resource
	placement *link.Placement
}

// RouteLimit is what is cleanly known of the routes that a VPC may have for a link.
type RouteLimit struct {
	// Tables are those that its owner picks, or nil if that is not known.
	Tables []network.Table
	// Ranges are those that may be routed. Pass reach.Everywhere if that is not known.
	Ranges []netip.Prefix
}

// claimsIn returns the link's claims of one type in a VPC, or none if the VPC cannot be reached.
func (b *Builder) claimsIn(vpc network.Place, t link.ResourceType) []link.Claim {
	claims := list.Where(b.Record.Claims, func(c link.Claim) bool { return c.Of == vpc && c.Type == t && c.Stage != link.Reserved })
	if len(claims) == 0 || !b.ownerOf(claims[0]).Reachable() {
		return nil
	}
	return claims
}

// RestrictRoutes removes a VPC's routes that are outside a limit.
func (b *Builder) RestrictRoutes(vpc network.Place, limit RouteLimit) {
	for _, c := range b.claimsIn(vpc, link.Route) {
		picked := limit.Tables == nil || slices.ContainsFunc(limit.Tables, func(t network.Table) bool { return t.ID == c.In })
		to := c.Destination.Range
		inRange := !to.IsValid() || network.Covered(to, limit.Ranges)
		if picked && inRange {
			continue
		}
		tables, err := b.Facts.Tables(vpc)
		if err != nil {
			return
		}
		table, _ := list.Find(tables, func(t network.Table) bool { return t.ID == c.In })
		carries := slices.ContainsFunc(table.Routes, func(r network.Route) bool { return c.Matches(r) && !r.Blackhole })
		if picked && carries {
			b.addNarrowerRoutes(c, table, network.Common([]netip.Prefix{to}, limit.Ranges))
		}
		b.RetireRouteAmong(table.Routes, c, c.Matches, link.PhaseRemoveRoutes)
	}
}

// addNarrowerRoutes gives each range a route like the claimed one, unless another route has its traffic.
func (b *Builder) addNarrowerRoutes(wide link.Claim, table network.Table, ranges []netip.Prefix) {
	for _, r := range ranges {
		takenByOther := slices.ContainsFunc(table.Routes, func(route network.Route) bool {
			between := route.Destination.Range
			return between.Bits() > wide.Destination.Range.Bits() && network.Inside(r, between)
		})
		route := wide.Resource
		route.Destination = network.To(r)
		if !takenByOther && !b.Wants(route) {
			b.Add(link.Change{Op: link.Add, Resource: route, Phase: link.PhaseRoutes, Target: wide.Target})
		}
	}
}

// RuleSource is a VPC that a link's rules may name.
type RuleSource struct {
	Neighbour
	// Blocks tell which of the link's rules name it, and Offer is what those may still cover. Either is reach.Everywhere if it is not known.
	Blocks, Offer []netip.Prefix
}

// RestrictRules revokes a VPC's rules, as far as its groups' tags no longer ask for their sources and ports.
func (b *Builder) RestrictRules(vpc network.Place, sources []RuleSource) {
	planned := map[network.ID]groupRules{}
	for _, c := range b.claimsIn(vpc, link.Rule) {
		group, err := b.groupOf(c)
		tags := intent.ParseGroup(group.Tags)
		if err != nil || len(tags.Problems) > 0 || !group.HasMarked(c.Rule) {
			continue // a bad tag may be the one that asks for the rule
		}
		parts := stillAsked(c.Rule, tagsThatMayNeed(c.Rule, tags.Rules, group), sources, b.hasGroup)
		if slices.Contains(parts, c.Rule) {
			continue
		}
		if _, found := planned[group.ID]; !found {
			planned[group.ID] = b.rulesOf(vpc, group, false)
		}
		account := network.Account(c.Target)
		if source, known := sourceOf(c.Rule, sources); known {
			account = source.Account
		}
		for _, part := range parts {
			planned[group.ID].planRule(part, accountFor(part, account), Neighbour{})
		}
		b.revoke(c, group)
	}
}

// tagsThatMayNeed leaves out, for a rule on a range, the tags that name a group and have their own rule already.
func tagsThatMayNeed(rule network.Rule, tags []intent.Rule, group network.Group) []intent.Rule {
	return list.Where(tags, func(tag intent.Rule) bool {
		return rule.Peer != "" || !group.Has(network.Rule{Egress: tag.Egress, Ports: tag.Ports, Peer: tag.Peer.ID})
	})
}

// accountFor returns the account that a rule has to give with its group. A rule for a range gives none.
func accountFor(rule network.Rule, account network.Account) network.Account {
	if rule.Peer == "" {
		return ""
	}
	return account
}

// sourceOf returns the VPC that a rule for a range names.
func sourceOf(rule network.Rule, sources []RuleSource) (source RuleSource, known bool) {
	return list.Find(sources, func(s RuleSource) bool { return rule.Range.IsValid() && network.Covered(rule.Range, s.Blocks) })
}

// hasGroup reports whether a security group is in a VPC.
func (b *Builder) hasGroup(vpc Neighbour, group network.ID) policy.Maybe {
	if !vpc.Managed {
		return policy.Unknown
	}
	groups, err := b.Facts.Groups(vpc.Place)
	if err != nil {
		return policy.Unknown
	}
	return policy.If(hasGroup(groups, group))
}

// stillAsked returns the parts of a rule that tags ask for. If one asks for all of it, the rule itself is among them.
// A group is a part of its VPC, so a tag may narrow a rule from the one to the other, and keeps it by going the other way.
func stillAsked(rule network.Rule, tags []intent.Rule, sources []RuleSource, has func(Neighbour, network.ID) policy.Maybe) []network.Rule {
	var parts []network.Rule
	for _, tag := range tags {
		ports, overlap := rule.Common(portsFor(rule.Range, tag.Ports))
		if tag.Egress != rule.Egress || !overlap {
			continue
		}
		narrowed := rule
		narrowed.Ports = ports
		if rule.Peer == "" {
			parts = append(parts, rangeParts(narrowed, tag, sources, has)...)
			continue
		}
		namesItsVPC := slices.ContainsFunc(sources, func(s RuleSource) bool { return s.ID == tag.Peer.ID && has(s.Neighbour, rule.Peer) != policy.No })
		if tag.Peer.ID == rule.Peer || namesItsVPC {
			parts = append(parts, narrowed)
		}
	}
	return parts
}

// rangeParts returns what one tag asks for, of a rule for a range. If that cannot be told, it is all of it.
func rangeParts(rule network.Rule, tag intent.Rule, sources []RuleSource, has func(Neighbour, network.ID) policy.Maybe) []network.Rule {
	source, known := sourceOf(rule, sources)
	if !known {
		return []network.Rule{rule}
	}
	namesSource := policy.If(tag.Peer.ID == source.ID)
	if tag.Peer.ID.Kind() == network.KindGroup && tag.Peer.Within(source.Scope) && source.whyNoGroups(rule.Egress) == "" {
		namesSource = has(source.Neighbour, tag.Peer.ID)
		if namesSource == policy.Yes {
			return []network.Rule{{Egress: rule.Egress, Ports: rule.Ports, Peer: tag.Peer.ID}}
		}
	}
	if namesSource == policy.No {
		return nil
	}
	var parts []network.Rule
	for _, r := range clip([]netip.Prefix{rule.Range}, source.Offer) {
		parts = append(parts, network.Rule{Egress: rule.Egress, Ports: rule.Ports, Range: r})
	}
	return parts
}
