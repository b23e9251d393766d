package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/policy"
)

// refuse decides what becomes of a link that is not admitted. The first case that fits decides.
func (a admission) refuse() Verdict {
	wish := a.lastKnownWish()
	decision := a.decide(wish)
	outcome := decision.Outcome
	rule := policy.RuleName(decision.Rule)
	cause := cmp.Or(a.Cause, a.whoWithdrew(wish))

	// An account that merely leaves the managed set keeps its links until someone decides.
	noOwnerWithdrew := cause == link.CauseConfig
	onlyLeft := a.partyLeft != "" && (noOwnerWithdrew || outcome.Go())
	// A live link has lost its consent whatever the unknown answers are, so it need not wait for them.
	lostConsent := outcome == policy.NoConsent && a.ownsAnything

	a.memory = a.memoryWhenRefused(wish)
	switch {
	case outcome == policy.Rejected:
		return a.rejected(wish)
	case outcome == policy.Denied || a.IndirectDeny != "":
		return a.denied(wish, rule)
	case !wish.Any():
		return a.withdraw(link.Removed, "nothing asks for the link any more", cause)
	case onlyLeft:
		return a.freeze(link.Blocked, a.partyLeft)
	case outcome == policy.Unsure:
		reasons := append(slices.Clone(a.Unsure), a.world.WhyUnitsUnknown(rule))
		return a.freeze(link.Blocked, link.JoinReasons(reasons...))
	case len(a.Unsure) > 0 && !lostConsent:
		return a.freeze(link.Blocked, link.JoinReasons(a.Unsure...))
	case outcome == policy.Awaiting:
		return a.awaitingApproval(rule, cause)
	}
	return a.withdraw(link.NeedsApproval, AskApproval(a.id, a.HowToConsent, a.Shown.Ranges), cause)
}

// memoryWhenRefused lets a link that owns nothing forget what it was once admitted for.
func (a admission) memoryWhenRefused(wish link.Wish) link.Memory {
	memory := a.memory
	if a.ownsAnything {
		return memory
	}
	memory.Wish = wish
	if memory.Removal != nil {
		memory.Placement = nil // its removal is over, even if a bad tag now freezes the link
	}
	return memory
}

// whoWithdrew returns the account that took back a tag which the link rested on, or else link.CauseConfig.
func (a admission) whoWithdrew(wish link.Wish) string {
	was := a.memory.Wish
	for i, party := range a.Parties {
		stoppedAsking := was.Asks[i] && !wish.Asks[i]
		stoppedConsenting := a.ConsentByTag && was.Consents[i] && !wish.Consents[i]
		if stoppedAsking || stoppedConsenting {
			return string(party.Account)
		}
	}
	return link.CauseConfig
}

func (a admission) rejected(wish link.Wish) Verdict {
	why := "an operator disconnected or rejected the link" + a.orderNote()
	if wish.Any() {
		why += ". To allow it again, connect it or run: peerage approve " + string(a.id)
	}
	return a.withdraw(deniedIfAsked(wish), why, "").withoutGrace().withoutBrake()
}

func (a admission) denied(wish link.Wish, rule string) Verdict {
	direct := fmt.Sprintf("%s denies links between %s and %s", rule, a.Parties[0].Account, a.Parties[1].Account)
	why := cmp.Or(a.IndirectDeny, direct) + ". Only a change to the policy lifts that"
	return a.withdraw(deniedIfAsked(wish), why, link.CauseConfig).withoutGrace()
}

// deniedIfAsked is the state of a forbidden link. It shows as denied only while someone asks for it.
func deniedIfAsked(wish link.Wish) link.State {
	if wish.Any() {
		return link.Denied
	}
	return link.Removed
}

// awaitingApproval is for a link that only an approve rule stops. A new rule does not cut a
// live link, but one that has moved is withdrawn, since nothing asks for its old place.
func (a admission) awaitingApproval(rule, cause string) Verdict {
	why := AskApproval(a.id, rule+" needs an operator's approval", a.Shown.Ranges)
	if a.Moved {
		return a.withdraw(link.NeedsApproval, why, cause)
	}
	verdict := a.freeze(link.NeedsApproval, why)
	verdict.Memory.Shown = a.Shown
	verdict.Memory.Removal = nil
	return verdict
}

func (a admission) freeze(state link.State, why string) Verdict {
	return Verdict{Action: Freeze, Outcome: Outcome{State: state, Reason: why}, Memory: a.memory}
}

// withdraw returns the verdict that removes the link, and leaves it in the given state.
func (a admission) withdraw(state link.State, why, cause string) Verdict {
	memory := a.memory
	memory.Shown = a.Shown
	return Verdict{
		Action: Withdraw, Outcome: Outcome{State: state, Reason: why}, Memory: memory,
		Cause: cause, Wish: a.lastKnownWish(), SkipGrace: a.NoTraffic, SkipBrake: a.NoTraffic,
	}
}

func (v Verdict) withoutGrace() Verdict {
	v.SkipGrace = true
	return v
}

func (v Verdict) withoutBrake() Verdict {
	v.SkipBrake = true
	return v
}
