package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// ending is how a pass ends: with another pass, or with the link's outcome.
type ending struct {
	anotherPass bool
	outcome     plan.Outcome
	// news, if set, is the cause to tell people about.
	news string
}

// record is the Record state. It starts another pass if there is more to do, or if the link was
// asked to be planned again meanwhile. Otherwise it writes the outcome and releases the lease.
func (t *task) record(ctx context.Context) error {
	t.Changes = nil
	end, err := t.endPass(ctx)
	switch {
	case errors.Is(err, errLeaseLost):
		t.Next = statemachine.StateDone // the run that has the lease records the outcome
		return nil
	case err != nil:
		return err
	case end.anotherPass:
		t.goTo(statemachine.StateWaitToPlan, pauseBeforePass(*t.Task))
		t.Idle++
		return nil
	}
	t.State = end.outcome.State
	t.Reason = end.outcome.Reason
	t.Next = statemachine.StateDone
	if t.Failure != nil {
		t.Next = statemachine.StateFailed
	}
	t.log.InfoContext(ctx, "recorded", "state", t.State, "reason", t.Reason)
	if end.news != "" {
		t.notify(ctx, end.news)
	}
	return nil
}

// endPass decides how the pass ends, and writes that in the same step, so that no request to plan again can slip between.
func (t *task) endPass(ctx context.Context) (end ending, err error) {
	if err := t.load(ctx); err != nil {
		return ending{}, err
	}
	err = t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if isCutShort(*t.Task, r.Lease, t.Config.Digest) {
			t.Failure = nil
			t.Replan = true
			t.Idle = 0
		}
		if needsAnotherPass(*t.Task, r.Lease) {
			end = ending{anotherPass: true}
			t.keepLease(r)
			return ledger.Edit{}, nil
		}
		last := plan.Outcome{State: r.State, Reason: r.Reason}
		outcome := outcomeOf(*t.Task, r.Lease.Refused)
		if t.Failure != nil && t.Failure.Passing() && last.State.NeedsPerson() {
			outcome = last // nothing says that it has been put right
		}
		end = ending{outcome: outcome, news: newsOf(last, outcome, t.Cause, r.Lease.Refused)}
		releaseLease(r, t.Seen)
		if outcome == last {
			return ledger.Edit{}, nil
		}
		return ledger.Edit{Event: t.setOutcome(r, outcome)}, nil
	})
	return end, err
}

// isCutShort reports whether a pass says nothing final about its link: it got somewhere before it
// ran out of retries, as under heavy throttling, or another config has been deployed since its plan.
func isCutShort(t steps.Task, lease link.Lease, configDigest string) bool {
	if t.Failure != nil {
		return t.Failure.Passing() && lease.Done > 0
	}
	return lease.Config != "" && lease.Config != configDigest
}

func needsAnotherPass(t steps.Task, lease link.Lease) bool {
	if t.Failure != nil || t.Passes >= maxPasses {
		return false
	}
	askedMeanwhile := lease.Wanted != t.Seen
	unfinished := t.Replan && t.Idle < maxIdle
	return askedMeanwhile || unfinished
}

// pauseBeforePass returns the seconds to give AWS before the next plan.
func pauseBeforePass(t steps.Task) int {
	justRemoved := t.State == link.Removing && t.Idle == 0
	if !t.Replan || justRemoved {
		return 0
	}
	return steps.Backoff(t.Idle)
}

// keepLease carries the lease over to the next pass.
func (t *task) keepLease(r *link.Record) {
	r.Lease.Until = r.Lease.Until.Add(time.Duration(pauseBeforePass(*t.Task)) * time.Second)
	r.Lease.Pass = ""
	r.Lease.Done = 0
	if !t.Replan {
		r.Lease.Refused = nil // whoever asked for this pass may have fixed their cause
	}
}

// outcomeOf returns the last plan's outcome, made worse by what went wrong.
func outcomeOf(t steps.Task, refused []link.Refusal) plan.Outcome {
	switch {
	case t.Failure == nil:
	case t.Failure.Passing():
		return plan.Outcome{State: link.Waiting, Reason: "the last run could not finish: " + t.Failure.Message() + ". The next sweep goes on from here"}
	default:
		return plan.Outcome{State: link.Blocked, Reason: "the last run failed: " + t.Failure.Message() + ". The next sweep tries again"}
	}
	state := t.State
	reasons := []string{t.Reason}
	for _, refusal := range refused {
		reasons = append(reasons, refusal.Reason)
	}
	switch {
	case state.NeedsPerson():
	case len(refused) > 0 && state == link.Removing:
		state = link.Blocked
	case len(refused) > 0:
		state = link.Degraded
	case t.Replan && state != link.Removing:
		state = link.Waiting
		reasons = append(reasons, "AWS has not finished; the next sweep goes on from here")
	}
	return plan.Outcome{State: state, Reason: link.JoinReasons(reasons...)}
}

// releaseLease ends the run, and with it the marks that told other links what it was about to do.
func releaseLease(r *link.Record, seen int) {
	r.Claims.DropMarks()
	r.Lease = link.Lease{Epoch: r.Lease.Epoch, Wanted: r.Lease.Wanted, Served: max(r.Lease.Served, seen)}
}

// setOutcome gives the record a new outcome, and returns the line of history for that.
func (t *task) setOutcome(r *link.Record, outcome plan.Outcome) *link.Event {
	r.State = outcome.State
	r.Reason = outcome.Reason
	r.Updated = t.Clock.Now()
	event := t.NewEvent(t.key, t.Job.Cause)
	event.State = outcome.State
	event.Reason = outcome.Reason
	if r.Memory.Removal == nil {
		event.Basis = r.Memory.Basis
	}
	return event
}
