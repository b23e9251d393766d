package plan

import (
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
	case group.ID == "": // it was listed before the rule was made, so it has been deleted
		b.DropAsShown(c)
	case !group.Has(c.Rule):
		b.DropOnceSettled(c)
	case b.otherUsers(c.Resource).need:
		b.DropAsShown(c) // the last link that needs a rule revokes it
	case !group.HasMarked(c.Rule):
		b.LeaveAlone(c.Resource, "someone changed its description")
		b.DropAsShown(c)
	default:
		b.Remove(c, link.PhaseRemoveRules)
	}
}
