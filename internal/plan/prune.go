package plan

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/world"
)

// prune lets go of each claim whose resource was not named.
func (b *Builder) prune(retirers Retirers) {
	for _, c := range b.Record.Claims {
		if c.Stage == link.Reserved || b.Wants(c.Resource) {
			continue
		}
		if err := b.retire(c, retirers); err != nil {
			b.Problem("%v", err)
		}
	}
}

// retire hands a claim to its retirer, if the resource's account can still be entered.
func (b *Builder) retire(c link.Claim, retirers Retirers) error {
	retirer, known := retirers[c.Type]
	if !known {
		return fmt.Errorf("this release cannot remove %s from such a link. Upgrade Peerage", c.Resource)
	}
	if c.Type.Info().EitherEndRemoves {
		return retirer(c)
	}
	owner := b.ownerOf(c)
	switch {
	case b.wentWithOwner(c, owner):
		b.Drop(c)
	case owner.Err != nil:
		return owner.Err
	case !owner.Managed:
		b.LeaveAlone(c.Resource, fmt.Sprintf("%s is no longer managed", c.Of.Scope))
		b.Drop(c)
	default:
		return retirer(c)
	}
	return nil
}

// ownerOf returns the VPC or gateway that a claimed resource belongs to.
func (b *Builder) ownerOf(c link.Claim) world.End {
	if owner, cached := b.owners[c.Of]; cached {
		return owner
	}
	owner := b.Party(c.Of)
	if slices.Contains(b.Key.Ends, c.Of) {
		owner = b.End(c.Of)
	}
	b.owners[c.Of] = owner
	return owner
}

// wentWithOwner reports whether a resource is gone because its VPC was deleted or its account closed.
func (b *Builder) wentWithOwner(c link.Claim, owner world.End) bool {
	if c.Type.Info().OutlivesVPC {
		return b.Account(c.Of.Account).Gone != ""
	}
	return owner.Gone != ""
}

// Remove deletes a claimed resource.
func (b *Builder) Remove(c link.Claim, phase link.Phase) {
	b.Change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: phase, Target: c.Target})
}

// Drop gives up a claim, with no AWS call.
func (b *Builder) Drop(c link.Claim) { b.plan.Drop = append(b.plan.Drop, c.Resource) }

// DropOnceSettled gives up a claim whose resource is missing or changed. If we made
// the resource only just now, the read may be stale, and so the link waits instead.
func (b *Builder) DropOnceSettled(c link.Claim) {
	if b.Own.Recent(c.Resource) {
		b.Busy("waiting for EC2 to show %s", c.Resource)
		return
	}
	b.Drop(c)
}
