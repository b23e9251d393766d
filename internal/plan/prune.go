package plan

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// prune lets go of each claim whose resource was not named.
func (b *Builder) prune(l Link) {
	retirers := sync.OnceValue(l.Retirers) // most plans let nothing go
	for _, c := range b.Record.Claims {
		if c.Stage == link.Reserved || b.Wants(c.Resource) {
			continue
		}
		if err := b.retire(c, retirers()); err != nil {
			b.Problem("%v", err)
		}
	}
}

// awaitEarlierRemovals is for a link that stays. Just after it has removed a route, a read may still
// show that one, and the plan may take it for the replacement of another. So the next removal waits. Rules likewise.
func (b *Builder) awaitEarlierRemovals() {
	lastRemoved := map[link.ResourceType]time.Time{link.Route: b.Record.Memory.RouteRemoved, link.Rule: b.Record.Memory.RuleRemoved}
	planned := len(b.plan.Changes)
	b.plan.Changes = slices.DeleteFunc(b.plan.Changes, func(c link.Change) bool {
		return c.Op == link.Remove && b.Now.Sub(lastRemoved[c.Type]) < settleTime
	})
	if len(b.plan.Changes) < planned {
		b.Busy("waiting for EC2 to show what was removed last")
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
		return fmt.Errorf("%s is no longer managed, so these stay there: %s. Manage it again, or give them up with: peerage release %s", c.Of.Scope, b.leftIn(c.Of), b.ID)
	default:
		return retirer(c)
	}
	return nil
}

// maxLeftShown is how many resources a reason lists.
const maxLeftShown = 10

// leftIn names what the link owns in a VPC or gateway.
func (b *Builder) leftIn(owner network.Place) string {
	var names []string
	for _, c := range b.Record.Claims {
		switch {
		case c.Of != owner || c.Stage == link.Reserved || c.Type.Info().OnConnection:
		case c.Type.Info().IsConnection:
			names = slices.Insert(names, 0, c.Target)
		default:
			names = append(names, c.String())
		}
	}
	if len(names) > maxLeftShown {
		return fmt.Sprintf("%s and %d more", list.Text(names[:maxLeftShown]), len(names)-maxLeftShown)
	}
	return cmp.Or(list.Text(names), "its settings on the connection")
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

// Remove deletes a claimed resource. A route that another link expects is handed over instead.
func (b *Builder) Remove(c link.Claim, phase link.Phase) {
	_, heir := b.HeirOf(c.Resource)
	b.Change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: phase, Target: c.Target, Heir: string(heir)})
}

// Drop gives up a claim, with no AWS call.
func (b *Builder) Drop(c link.Claim) { b.plan.Drop = append(b.plan.Drop, c.Resource) }
