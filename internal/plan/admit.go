package plan

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// admission is a request together with what the ledger knows of its link. None of its methods changes anything.
type admission struct {
	Request
	world        world.World
	id           link.ID
	orders       link.Orders
	memory       link.Memory
	ownsAnything bool
	// partyLeft says which party was managed when the link was made, and no longer is or cannot be told to be.
	partyLeft string
}

// Judge decides whether a link may be built, and if not, what becomes of it. It changes nothing.
//
// A link is admitted only on what was read cleanly. It is withdrawn only if it would not be
// admitted even with every unknown answer taken as it was when the link was last admitted.
func (b *Builder) Judge(r Request) Verdict {
	a := admission{Request: r, world: b.World, id: b.ID, orders: b.Record.Orders, memory: b.Memory, ownsAnything: b.Own.Anything()}
	a = a.withFormerParties()
	if verdict, off := a.switchedOff(); off {
		return verdict
	}
	certain := a.wish(link.Wish{}) // every unknown answer counts as no
	decision := a.decide(certain)
	if certain.Any() && decision.Outcome.Go() && a.partyLeft == "" && a.IndirectDeny == "" {
		return a.admit(decision)
	}
	return a.refuse()
}

// withFormerParties treats a party that is no longer managed as a managed one whose tags cannot be read.
func (a admission) withFormerParties() admission {
	for i, party := range a.Parties {
		left := a.memory.Managed[i] && !party.Managed && party.Gone == ""
		if !left || !a.ownsAnything {
			continue
		}
		a.Parties[i].Managed = true
		a.Asks[i] = policy.Unknown
		a.Consents[i] = policy.Unknown
		a.partyLeft = fmt.Sprintf("%s is no longer managed, so the link is kept as it is. Manage it again, "+
			"disconnect the link, or give it up with: peerage release %s", party.Scope, a.id)
		if party.Err != nil {
			a.partyLeft = party.Err.Error()
		}
	}
	return a
}

// switchedOff returns the withdrawal of a link that needs no policy to decide: something is gone, or is disabled.
func (a admission) switchedOff() (verdict Verdict, off bool) {
	if gone := cmp.Or(a.Parties[1].Gone, a.Parties[0].Gone, a.Gone); gone != "" {
		return a.withdraw(link.Removed, gone, "").withoutGrace().withoutBrake(), true
	}
	if a.Disabled != "" {
		return a.withdraw(link.Removed, a.Disabled, link.CauseConfig).withoutGrace(), true
	}
	for _, i := range []int{1, 0} { // either order would do, but another would change reasons that are stored
		party, other := a.Parties[i], a.Parties[1-i]
		if !party.Tags.Disabled {
			continue
		}
		state := link.Removed
		if a.Asks[1-i] == policy.Yes && !other.Tags.Disabled {
			state = link.Waiting
		}
		why := fmt.Sprintf("peerage:enabled is false on %s", party.Place)
		return a.withdraw(state, why, string(party.Account)).withoutGrace(), true
	}
	return Verdict{}, false
}

func (a admission) decide(wish link.Wish) policy.Decision {
	approval := a.orders.ApprovalFor(a.Shown.Segment)
	return policy.Decide(a.world.Config.Policy, policy.Request{
		Parties:  [2]policy.Party{a.Parties[0].Party, a.Parties[1].Party},
		Wish:     wish,
		Rejected: a.orders.Rejected || a.orders.Disconnect,
		Approved: approval != nil && !approval.RangesOnly,
	})
}

func (a admission) admit(decision policy.Decision) Verdict {
	memory := a.memory
	memory.Wish = a.lastKnownWish()
	memory.Managed = [2]bool{a.Parties[0].Managed, a.Parties[1].Managed}
	memory.Basis = a.basis(decision)
	memory.Removal = nil
	return Verdict{Action: Admit, Memory: memory}
}

// lastKnownWish is the wish with each unknown answer as it was when the link was last admitted.
func (a admission) lastKnownWish() link.Wish { return a.wish(a.memory.Wish) }

// basis names what allows the link.
func (a admission) basis(decision policy.Decision) string {
	switch decision.Outcome { //nolint:exhaustive // the other outcomes do not admit a link
	case policy.Approved:
		return "an operator's approval" + a.orderNote()
	case policy.Declared:
		return "an operator's declaration"
	case policy.Allowed:
		return policy.RuleName(decision.Rule)
	}
	return a.Consent
}

func (a admission) orderNote() string {
	if a.orders.Note == "" {
		return ""
	}
	return " (" + a.orders.Note + ")"
}

// maxRangesShown is how many ranges a request for approval lists.
const maxRangesShown = 50

// AskApproval adds to a reason the command that approves the link, and the ranges that an approval would cover.
func AskApproval(id link.ID, why string, ranges []netip.Prefix) string {
	text := fmt.Sprintf("%s. An operator can run: peerage approve %s", why, id)
	if len(ranges) == 0 {
		return text
	}
	return fmt.Sprintf("%s (ranges: %s)", text, list.Text(ranges[:min(len(ranges), maxRangesShown)]))
}
