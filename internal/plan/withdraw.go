package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
)

// withdraw removes all that the link owns, on every side that can be reached.
// It takes several plans: the grace period, then the removals, and last the one that finds nothing left.
func (b *Builder) withdraw(v Verdict, l Link) Outcome {
	if !b.Own.Anything() {
		return b.forget(v)
	}
	removal := b.startRemoval(v.Causes, false)
	if b.Record.Memory.Removal == nil {
		b.plan.newWithdrawal = v.Reason
	}
	if graceEnds := removal.Since.Add(b.Config.Timing.Grace); !v.SkipGrace && b.Now.Before(graceEnds) {
		reason := fmt.Sprintf("%s. The link stays untouched until %s, in case that was a mistake", v.Reason, graceEnds.Format(time.RFC3339))
		return b.freeze(Outcome{State: link.Removing, Reason: reason}, l)
	}
	if v.isVoluntary() {
		b.GiveWay()
		if successor := b.awaitedSuccessor(removal); successor != "" {
			return b.linger(v, successor, l)
		}
	}
	b.leaving = true
	b.prune(l)
	if !b.Own.InGatewayTables() {
		b.Memory.Placement = nil // other links need no longer keep out of its way
	}
	switch {
	case b.HasChanges() || len(b.busy) > 0:
		outcome := Outcome{State: link.Removing, Reason: link.JoinReasons(slices.Concat([]string{v.Reason}, b.busy)...)}
		b.Replan()
		if b.HasChanges() && !v.SkipBrake && !removal.Passed {
			b.fallDue(l)
		}
		return outcome
	case len(b.problems) > 0:
		reasons := slices.Concat([]string{v.Reason, "the removal is not finished"}, b.problems)
		return Outcome{State: link.Blocked, Reason: link.JoinReasons(reasons...)}
	case len(b.unlisted()) > 0:
		return Outcome{State: link.Removing, Reason: link.JoinReasons(slices.Concat([]string{v.Reason}, b.unlisted())...)}
	}
	return b.forget(v)
}

// startRemoval remembers since when and why the link is being removed. A partial removal only takes reach from it.
func (b *Builder) startRemoval(causes []Cause, partial bool) link.Removal {
	earlier := b.Record.Memory.Removal
	if earlier != nil && earlier.Partial != partial {
		earlier = nil
	}
	removal := chargeRemoval(earlier, causes, b.Config.Digest, b.Now)
	removal.Partial = partial
	if b.Own.AnyConnection() {
		removal.Connection = cmp.Or(b.Memory.Connection, removal.Connection)
	}
	removal.Passed = removal.Passed || b.options.AllowRemovals
	b.Memory.Removal = &removal
	return removal
}

// fallDue hands the plan to the brake, together with what is done instead if the brake holds it.
func (b *Builder) fallDue(l Link) {
	due := b.plan
	b.freeze(Outcome{}, l)
	due.whileHeld = restriction{changes: b.plan.Changes, keep: b.plan.Keep, drop: b.plan.Drop, placement: b.Record.Memory.Placement}
	due.Due = true
	b.plan = due
}

// forget ends a withdrawal. The link keeps only what an operator needs in order to approve it later.
func (b *Builder) forget(v Verdict) Outcome {
	if removal := b.Record.Memory.Removal; removal != nil { // a read may still show the connection that has just been deleted
		if b.Memory.Connection == removal.Connection {
			b.Memory.Connection = ""
		}
		if string(v.Carrier) == removal.Connection {
			v.Carrier = ""
		}
	}
	outcome := withCarrier(b.Key.Kind, v)
	if outcome.State == link.Removed {
		b.Memory = link.Memory{}
	} else {
		b.Memory = link.Memory{Connection: b.Memory.Connection, Wish: v.Wish, Shown: b.Memory.Shown}
	}
	orders := &b.plan.Orders
	if orders.Disconnect && v.Wish.Any() {
		orders.Rejected = true // or the tags that still ask would bring the link straight back
	}
	orders.Disconnect = false
	orders.Approval = nil
	return outcome
}

// withCarrier adds to a withdrawn link's outcome what still joins its ends. Under a deny rule, that needs a person.
func withCarrier(kind link.Kind, v Verdict) Outcome {
	if v.Carrier == "" {
		return v.Outcome
	}
	remnant := kind.Remnant(string(v.Carrier))
	remains := fmt.Sprintf("%s is not Peerage's, and can still %s", remnant.Subject, remnant.Effect)
	if v.Denial != "" {
		return Outcome{State: link.Denied, Reason: fmt.Sprintf("%s, but %s. Have its owner delete it, or change the policy", v.Denial, remains)}
	}
	return Outcome{State: v.State, Reason: link.JoinReasons(v.Reason, remains)}
}
