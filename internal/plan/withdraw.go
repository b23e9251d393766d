package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
)

// withdraw removes all that the link owns, on every side that can be reached.
// It takes several plans: the grace period, then the removals, and last the one that finds nothing left.
func (b *Builder) withdraw(v Verdict, retirers Retirers) Outcome {
	if !b.Own.Anything() {
		return b.forget(v)
	}
	removal := b.startRemoval(v)
	if graceEnds := removal.Since.Add(b.Config.Timing.Grace); !v.SkipGrace && b.Now.Before(graceEnds) {
		reason := fmt.Sprintf("%s. The link stays untouched until %s, in case that was a mistake", v.Reason, graceEnds.Format(time.RFC3339))
		return Outcome{State: link.Removing, Reason: reason}
	}
	b.prune(retirers)
	b.plan.Due = b.HasChanges() && !v.SkipBrake && !removal.Passed
	switch {
	case b.HasChanges() || len(b.busy) > 0:
		b.Replan()
		reasons := slices.Concat([]string{v.Reason}, b.busy)
		return Outcome{State: link.Removing, Reason: link.JoinReasons(reasons...)}
	case len(b.problems) > 0:
		reasons := slices.Concat([]string{v.Reason, "the removal is not finished"}, b.problems)
		return Outcome{State: link.Blocked, Reason: link.JoinReasons(reasons...)}
	}
	return b.forget(v)
}

// startRemoval remembers since when and why the link is being removed, unless an earlier run has.
func (b *Builder) startRemoval(v Verdict) link.Removal {
	removal := link.Removal{Since: b.Now, Cause: v.Cause}
	if earlier := b.Record.Memory.Removal; earlier != nil {
		removal = *earlier
	} else {
		b.plan.newWithdrawal = v.Reason
	}
	removal.Passed = removal.Passed || b.options.AllowRemovals
	b.Memory.Removal = &removal
	return removal
}

// forget ends a withdrawal. The link keeps only what an operator needs in order to approve it later.
func (b *Builder) forget(v Verdict) Outcome {
	if v.State == link.Removed {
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
	return v.Outcome
}
