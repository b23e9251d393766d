package reconcile

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// callTimeout is the longest that one change may take.
const callTimeout = 30 * time.Second

var errLeaseLost = &steps.LeaseLost{Message: "another run has taken the link's lease"}

// lease is the Lease state. The run asks once for the link to be planned, which gives it a ticket. Then it
// either becomes the link's only writer, or waits until a run that began to plan after the asking has ended.
func (t *task) lease(ctx context.Context) (err error) {
	// Anyone who may start the workflow can write its input, so only the job and the counters are kept.
	*t.Task = steps.Task{Job: t.Job, ID: t.ID, Ticket: t.Ticket, Passes: t.Passes, Waits: t.Waits}
	t.stored, err = t.Ledger.Open(ctx, t.key)
	if err != nil {
		return err
	}
	// A link of an unknown kind is run only if a newer release has made it, so that it says why it is blocked.
	if !t.key.Kind.Known() && t.stored.New() {
		return errBadJob
	}
	hasTicket := t.Ticket != 0
	return t.stored.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if !hasTicket {
			r.Lease.Wanted++
			t.Ticket = r.Lease.Wanted
		}
		// An operator's leave to pass the brake is in this job alone, so no other run can have served it.
		served := r.Lease.Served >= t.Ticket && !t.Job.Allow
		// If the run gives up, the ticket stays in the record, and so the other run or the next sweep serves it.
		outOfTries := t.Waits >= maxWaits || t.Passes >= maxPasses
		taken := r.Lease.Active(t.Clock.Now()) && r.Lease.Execution != t.execution
		switch {
		case served || outOfTries:
			t.goTo(statemachine.StateDone, 0)
		case taken:
			t.goTo(statemachine.StateWaitForLease, steps.Backoff(t.Waits))
			t.Waits++
		default:
			t.take(r)
		}
		return ledger.Edit{}, nil
	})
}

func (t *task) take(r *link.Record) {
	now := t.Clock.Now()
	if r.Lease.Execution != "" {
		r.Claims.DatePending(now) // the run that announced them may have died only just
	}
	r.Lease = link.Lease{
		Execution: t.execution, Until: now.Add(t.Config.Timing.Lease), Epoch: r.Lease.Epoch + 1,
		Wanted: r.Lease.Wanted, Served: r.Lease.Served,
	}
	if r.State == link.Removed && len(r.Claims) == 0 {
		r.Memory.Views = t.Job.Views
	}
	t.Epoch = r.Lease.Epoch
	t.Waits = 0
	t.goTo(statemachine.StatePlan, 0)
	if t.Job.Doubts != "" && t.Passes == 0 {
		t.Doubts = t.Job.Doubts
		t.goTo(statemachine.StateWaitToPlan, betweenReads)
	}
}

func (t *task) hasLease(r *link.Record) bool {
	return r.Lease.Epoch == t.Epoch && r.Lease.Execution == t.execution
}

// load reads the record, if the lease is still ours.
func (t *task) load(ctx context.Context) (err error) {
	t.stored, err = t.Ledger.Open(ctx, t.key)
	if err == nil && !t.hasLease(t.stored.Record) {
		return errLeaseLost
	}
	return err
}

// update edits the record and renews the lease, if that is still ours. If someone else writes the record first, `edit` is called again.
func (t *task) update(ctx context.Context, edit func(*link.Record) (ledger.Edit, error)) error {
	return t.stored.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if !t.hasLease(r) {
			return ledger.Edit{}, errLeaseLost
		}
		r.Lease.Until = t.Clock.Now().Add(t.Config.Timing.Lease)
		if t.names != nil {
			r.Names = t.names
		}
		return edit(r)
	})
}

// renew makes the lease last its full length, and then some.
func (t *task) renew(ctx context.Context, extra time.Duration) error {
	return t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		r.Lease.Until = r.Lease.Until.Add(extra)
		return ledger.Edit{}, nil
	})
}

func (t *task) leaseLeft() time.Duration { return t.stored.Lease.Until.Sub(t.Clock.Now()) }

// sleep goes to a Wait state, and makes sure that the lease outlasts it.
func (t *task) sleep(ctx context.Context, state string, seconds int) error {
	t.goTo(state, seconds)
	wait := time.Duration(seconds) * time.Second
	if t.leaseLeft() > wait+t.Config.Timing.Lease/2 {
		return nil
	}
	return t.renew(ctx, wait)
}

// renewForCall renews the lease if a quarter of it has passed. It returns when a call must be given up, so that it ends before the lease does.
func (t *task) renewForCall(ctx context.Context) (deadline time.Time, err error) {
	length := t.Config.Timing.Lease
	if t.leaseLeft() < length*3/4 {
		if err := t.renew(ctx, 0); err != nil {
			return time.Time{}, err
		}
	}
	margin := length / 10
	return t.Clock.Now().Add(min(callTimeout, t.leaseLeft()-margin)), nil
}
