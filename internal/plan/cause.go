package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// This file is the one place that works out whom a removal is charged to.

// Cause is one ground for removing a link, and who gave it.
type Cause struct {
	// Ground is a word such as "denied". Ledgers keep it, so it never changes.
	Ground string
	// Who is an account, or link.CauseConfig. Moved says that the account moved between OUs.
	Who   string
	Moved bool
}

func (c Cause) String() string { return c.Ground + " by " + c.Who }

// These grounds end when a wish or a consent comes back.
const (
	groundUnasked   = "unasked"
	groundMoved     = "moved"
	groundNoConsent = "no consent"
	// groundNotAllowed is the ground when there is no other, as after an allow rule has gone.
	groundNotAllowed = "not allowed"
)

// IsUndone reports whether no ground for a removal is left, given that an account asks for the link as it did before.
func IsUndone(removal link.Removal, asker network.Account, hasConsent bool) bool {
	left := list.Except(removal.Grounds, []string{
		Cause{Ground: groundUnasked, Who: string(asker)}.String(),
		Cause{Ground: groundMoved, Who: string(asker)}.String(),
	})
	stands := func(ground string) bool {
		lackedConsent := strings.HasPrefix(ground, groundNoConsent) || strings.HasPrefix(ground, groundNotAllowed)
		return !lackedConsent || !hasConsent
	}
	return len(removal.Grounds) > 0 && !slices.ContainsFunc(left, stands)
}

// ByConfig returns the cause that a change to the config is.
func ByConfig(ground string) Cause { return Cause{Ground: ground, Who: link.CauseConfig} }

func byTagsOf(party world.End, ground string) Cause {
	return Cause{Ground: ground, Who: string(party.Account)}
}

// causes returns every ground that there is for withdrawing the link, the most urgent first. There is always one.
func (a admission) causes() []Cause {
	var causes []Cause
	if a.denial() != "" {
		causes = append(causes, a.moveOrConfig("denied"))
	}
	if a.Disabled != "" {
		causes = append(causes, ByConfig("disabled"))
	}
	for _, party := range a.Parties {
		if party.Tags.Disabled {
			causes = append(causes, byTagsOf(party, "disabled"))
		}
	}
	causes = append(causes, a.withdrawals()...)
	if len(causes) == 0 {
		causes = append(causes, a.moveOrConfig(groundNotAllowed))
	}
	return causes
}

// withdrawals returns what has been taken back, of the wish that the link was last admitted on.
func (a admission) withdrawals() []Cause {
	was, is := a.memory.Wish, a.lastKnownWish()
	var causes []Cause
	for i, party := range a.Parties {
		other := 1 - i
		stoppedAsking := was.Asks[i] && !is.Asks[i]
		switch {
		case stoppedAsking && a.TagStands:
			causes = append(causes, ByConfig(groundUnasked))
		case stoppedAsking && a.lostItsSelector(other):
			causes = append(causes, byTagsOf(a.Parties[other], "unselected"))
		case stoppedAsking:
			causes = append(causes, byTagsOf(party, groundUnasked))
		case a.Moved && was.Asks[i]:
			causes = append(causes, byTagsOf(party, groundMoved))
		case !was.Consents[i] || is.Consents[i]:
		case a.ConsentByTag && !a.hasMoved(other):
			causes = append(causes, byTagsOf(party, groundNoConsent))
		default:
			causes = append(causes, a.moveOrConfig(groundNoConsent))
		}
	}
	if was.Declared && !is.Declared {
		causes = append(causes, a.whyUndeclared())
	}
	return causes
}

func (a admission) whyUndeclared() Cause {
	if a.UndeclaredBy != nil {
		return *a.UndeclaredBy
	}
	for i, party := range a.Parties {
		if a.lostItsSelector(i) {
			return byTagsOf(party, "unselected")
		}
	}
	return ByConfig("undeclared")
}

// lostItsSelector reports whether a VPC's own tags no longer match the selector by which it was found.
func (a admission) lostItsSelector(party int) bool {
	selector := a.memory.Selectors[party]
	return len(selector) > 0 && a.Parties[party].VPC.ID != "" && !selector.Matches(a.Parties[party].VPC.Tags)
}

func (a admission) hasMoved(party int) bool {
	return world.HasMoved(a.memory.Units[party], a.units(party))
}

// moveOrConfig is for what policy decides. That changes only with the config, or when an account moves.
func (a admission) moveOrConfig(ground string) Cause {
	for i, party := range a.Parties {
		mover := party.Account
		if i == 1 {
			mover = cmp.Or(a.Mover, mover)
		}
		if a.hasMoved(i) && mover != "" {
			return Cause{Ground: ground, Who: string(mover), Moved: true}
		}
	}
	return ByConfig(ground)
}

// chargeRemoval returns a link's removal, given the one that an earlier run began, if any. A ground that
// is new takes the charge over and lifts any hold, so that one cause's hold never holds another's.
func chargeRemoval(earlier *link.Removal, causes []Cause, configDigest string, now time.Time) link.Removal {
	removal := link.Removal{Since: now}
	if earlier != nil {
		removal = *earlier
	}
	seen := func(c Cause) bool {
		if len(removal.Grounds) == 0 { // an earlier release kept only who it was
			return c.Who == removal.Cause
		}
		return slices.Contains(removal.Grounds, c.String())
	}
	if fresh, found := list.Find(causes, func(c Cause) bool { return !seen(c) }); found {
		removal.Cause = fresh.Who
		removal.Moved = fresh.Moved
		removal.Held = 0
		removal.Config = ""
		if fresh.Who == link.CauseConfig {
			removal.Config = configDigest
		}
	}
	removal.Grounds = slices.Concat(removal.Grounds, list.Except(list.Texts(causes), removal.Grounds))
	return removal
}
