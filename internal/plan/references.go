package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// planGroupReference is for a tag that names a security group. If no neighbour has that group, the
// tag may be meant for another link. So it is reported only where it is known that it cannot work.
func (g groupRules) planGroupReference(tag intent.Rule, neighbours []Neighbour) {
	rule := network.Rule{Egress: tag.Egress, Ports: tag.Ports, Peer: tag.Peer.ID}
	named, err := g.withGroup(tag.Peer, list.Where(neighbours, func(n Neighbour) bool { return tag.Peer.Within(n.Scope) }))
	for _, n := range named {
		whyNot := n.whyNoGroups(tag.Egress)
		fix := fmt.Sprintf("%s names %s, but %s. Name its VPC instead: %s", g.where(tag), tag.Peer.ID, whyNot, n.Place)
		switch {
		case whyNot == "":
			g.planRule(rule, n.Account, n)
			g.reportZoneWithoutReferences(tag, n)
		case n.MayStillCarryGroups && len(g.claimsNaming(tag.Peer.ID)) > 0:
			g.keepRules(tag, g.claimsNaming(tag.Peer.ID))
			g.Problem("%s", fix)
		case !g.group.Has(rule): // if it is there, another link between the two VPCs carries it
			g.Problem("%s", fix)
		}
	}
	carriedByOtherLink := g.group.Has(rule) && len(g.claimsNaming(tag.Peer.ID)) == 0
	if err == nil && len(named) == 0 && !carriedByOtherLink {
		err = g.reportUnmatched(tag, neighbours)
	}
	if err != nil {
		g.Problem("%v", err)
		g.WantAll(link.Rule)
	}
}

// withGroup returns the neighbours that have a group. For an external one, the account in the reference has to do.
func (g groupRules) withGroup(ref network.Ref, neighbours []Neighbour) (having []Neighbour, firstErr error) {
	for _, n := range neighbours {
		if !n.Managed {
			if ref.Account == n.Account {
				having = append(having, n)
			}
			continue
		}
		groups, err := g.Facts.Groups(n.Place)
		firstErr = cmp.Or(firstErr, err)
		if hasGroup(groups, ref.ID) {
			having = append(having, n)
		}
	}
	return having, firstErr
}

func hasGroup(groups []network.Group, id network.ID) bool {
	return slices.ContainsFunc(groups, func(group network.Group) bool { return group.ID == id })
}

// reportUnmatched looks for the reason why no neighbour has a group as the tag names it.
func (g groupRules) reportUnmatched(tag intent.Rule, neighbours []Neighbour) error {
	group, in, err := g.findGroup(tag.Peer.ID, neighbours)
	if err != nil {
		return err
	}
	live := g.claimsNaming(tag.Peer.ID)
	switch {
	case group.Participant != "":
		g.Problem("%s names %s, which is account %s's in the shared VPC %s. Peerage makes no rule for such a group. Name the VPC instead", g.where(tag), group.ID, group.Participant, in)
		return nil
	case group.ID != "":
		g.Problem("%s names %s, but that group is in %s. Correct it", g.where(tag), tag.Peer, in)
		g.keepRules(tag, live)
		return nil
	case len(live) > 0 && tag.Peer.Account != "" && string(tag.Peer.Account) != live[0].Target:
		g.Problem("%s names %s, but that group is account %s's. Correct it", g.where(tag), tag.Peer, live[0].Target)
		g.keepRules(tag, live)
		return nil
	}
	return g.reportDeleted(tag, g.expectedAt(tag.Peer, live, neighbours))
}

// findGroup looks for a group in every managed neighbour, whoever owns it. It returns the zero value if there is none.
func (g groupRules) findGroup(id network.ID, neighbours []Neighbour) (group network.Group, in network.Place, firstErr error) {
	for _, n := range neighbours {
		if !n.Managed {
			continue
		}
		groups, err := g.Facts.AllGroups(n.Place)
		if group, found := list.Find(groups, func(group network.Group) bool { return group.ID == id }); found {
			return group, n.Place, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return network.Group{}, network.Place{}, firstErr
}

// expectedAt returns where a group should be: where the link has known it, or in a neighbour's account that the tag names.
func (g groupRules) expectedAt(ref network.Ref, live []link.Claim, neighbours []Neighbour) network.Place {
	if len(live) > 0 {
		return network.Scope{Account: network.Account(live[0].Target), Region: g.vpc.Region}.At(ref.ID)
	}
	if lost, found := list.Find(g.Record.Memory.LostGroups, ref.Names); found {
		return lost
	}
	if n, found := list.Find(neighbours, func(n Neighbour) bool { return ref.Account != "" && ref.Within(n.Scope) && n.Region == g.vpc.Region }); found {
		return n.At(ref.ID)
	}
	return network.Place{}
}

// reportDeleted reports a group that is in no VPC of the scope where it should be. The link remembers it for as long as a tag names it.
func (g groupRules) reportDeleted(tag intent.Rule, group network.Place) error {
	if group.ID == "" || !g.Manages(group.Scope) {
		return nil
	}
	all, err := g.Facts.AllGroups(group.At(""))
	if err != nil || hasGroup(all, group.ID) {
		return err
	}
	g.Problem("%s names %s, which does not exist in %s. Name the group that has replaced it, or take it out of the tag", g.where(tag), group.ID, group.Scope)
	if !slices.Contains(g.lostGroups, group) {
		g.lostGroups = append(g.lostGroups, group)
	}
	return nil
}

// claimsNaming returns the link's rules in this group that name another group.
func (g groupRules) claimsNaming(id network.ID) []link.Claim {
	return list.Where(g.ownRules(), func(c link.Claim) bool { return c.Rule.Peer == id })
}

func (g groupRules) ownRules() []link.Claim {
	return list.Where(g.Record.Claims, func(c link.Claim) bool { return c.Type == link.Rule && c.In == g.group.ID && c.Stage != link.Reserved })
}

// keepRules keeps those of the rules whose ports a tag with a slip in it still mentions.
func (g groupRules) keepRules(tag intent.Rule, rules []link.Claim) {
	for _, c := range rules {
		if c.Rule.Egress == tag.Egress && c.Rule.Overlaps(portsFor(c.Rule.Range, tag.Ports)) {
			g.Want(c.Resource)
		}
	}
}
