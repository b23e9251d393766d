package plan

import (
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// RetireRule is the retirer for security group rules.
func (b *Builder) RetireRule(c link.Claim) error {
	group, err := b.groupOf(c)
	if err == nil {
		b.revoke(c, group)
	}
	return err
}

// groupOf returns the security group of a claimed rule, or an empty one if the group is gone.
func (b *Builder) groupOf(c link.Claim) (network.Group, error) {
	groups, err := b.Facts.Groups(c.Of)
	group, _ := list.Find(groups, func(g network.Group) bool { return g.ID == c.In })
	return group, err
}

func (b *Builder) revoke(c link.Claim, group network.Group) {
	switch {
	case b.otherUsers(c.Resource).need:
		b.DropOnceSettled(c) // the last link that needs a rule revokes it
	case !group.Has(c.Rule):
		b.DropOnceSettled(c)
	case !group.HasMarked(c.Rule):
		b.LeaveAlone(c.Resource, "someone changed its description")
		b.DropOnceSettled(c)
	default:
		b.Remove(c, link.PhaseRemoveRules)
	}
}

// revokeUntagged revokes the rules for ports that their group's tags no longer mention at all.
// That is an owner's withdrawal, and it was read cleanly, so it acts even while the rest of the link is frozen.
func (b *Builder) revokeUntagged() {
	for _, c := range b.Record.Claims {
		if c.Type != link.Rule || c.Stage == link.Reserved || !b.ownerOf(c).Reachable() {
			continue
		}
		group, err := b.groupOf(c)
		if err == nil && group.Has(c.Rule) && plainlyWithdrawn(c.Rule, intent.ParseGroup(group.Tags)) {
			b.revoke(c, group)
		}
	}
}

// plainlyWithdrawn reports whether a group's tags are all good, and none of them mentions a rule's ports.
func plainlyWithdrawn(rule network.Rule, tags intent.Group) bool {
	mentioned := slices.ContainsFunc(tags.Rules, func(tag intent.Rule) bool {
		samePorts := tag.Ports.Overlaps(rule.Ports) || portsFor(rule.Range, tag.Ports) == rule.Ports
		return tag.Egress == rule.Egress && samePorts
	})
	return len(tags.Problems) == 0 && !mentioned
}
