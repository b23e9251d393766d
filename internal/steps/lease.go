package steps

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
)

// lease is the Lease state. It wakes the link once, and then either becomes its
// writer or waits until a run that began to look after the waking has ended.
func (t *task) lease(ctx context.Context) (err error) {
	// Of the input only the job and the counters are trusted: anyone who may start the workflow can write it.
	*t.Task = Task{Job: t.Job, ID: t.ID, Ticket: t.Ticket, Passes: t.Passes, Waits: t.Waits}
	if t.open, err = t.Ledger.Open(ctx, t.key); err != nil {
		return err
	}
	woken := t.Ticket
	return t.open.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
		lease, now := &r.Lease, t.Clock.Now()
		t.Ticket = woken
		if woken == 0 {
			lease.Wanted++
			t.Ticket = lease.Wanted
		}
		switch {
		case lease.Served >= t.Ticket && !t.Job.Allow, t.Waits >= maxWaits, t.Passes >= maxPasses:
			t.Next = nextDone // if it was not served, the holder or the next sweep sees that
		case lease.Active(now) && lease.Execution != t.execution:
			t.Next, t.Wait = nextWaitForLease, backoff(t.Waits)
			t.Waits++
		default:
			lease.Epoch++
			r.Claims.DatePending(now) // their run may have died only just
			lease.Execution, lease.Until, lease.Done, lease.Refused = t.execution, now.Add(t.Config.Timing.Lease), 0, nil
			t.Next, t.Epoch, t.Waits = nextPlan, lease.Epoch, 0
		}
		return ledger.Edit{}, nil
	})
}

func (t *task) holds(r *link.Record) bool {
	return r.Lease.Epoch == t.Epoch && r.Lease.Execution == t.execution
}

// load reads the record, as the lease's holder.
func (t *task) load(ctx context.Context) (err error) {
	if t.open, err = t.Ledger.Open(ctx, t.key); err == nil && !t.holds(t.open.Record) {
		return errLeaseLost
	}
	return err
}

// update edits the record if the lease is still ours, and renews it.
func (t *task) update(ctx context.Context, edit func(*link.Record) (ledger.Edit, error)) error {
	return t.open.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if !t.holds(r) {
			return ledger.Edit{}, errLeaseLost
		}
		r.Lease.Until = t.Clock.Now().Add(t.Config.Timing.Lease)
		return edit(r)
	})
}

// sleep keeps the lease over a Wait state.
func (t *task) sleep(ctx context.Context, next string, seconds int) error {
	t.Next, t.Wait = next, seconds
	wait := time.Duration(seconds) * time.Second
	if t.open.Lease.Until.Sub(t.Clock.Now()) > wait+t.Config.Timing.Lease/2 {
		return nil
	}
	return t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		r.Lease.Until = r.Lease.Until.Add(wait)
		return ledger.Edit{}, nil
	})
}

// callTimeout is the longest that one change may take.
const callTimeout = 30 * time.Second

// deadline renews the lease if need be, and returns when a call must be given up so that it ends before the lease does.
func (t *task) deadline(ctx context.Context) (time.Time, error) {
	length := t.Config.Timing.Lease
	if t.open.Lease.Until.Sub(t.Clock.Now()) < length*3/4 {
		if err := t.update(ctx, func(*link.Record) (ledger.Edit, error) { return ledger.Edit{}, nil }); err != nil {
			return time.Time{}, err
		}
	}
	now := t.Clock.Now()
	return now.Add(min(callTimeout, t.open.Lease.Until.Sub(now)-length/10)), nil
}

// Abandon releases the leases of the executions whose ids start with the prefix, once they have stopped.
// Their links stay marked as wanted, so the next run finishes them.
func (s *Steps) Abandon(ctx context.Context, prefix string) error {
	sweeper, sweepErr := s.Ledger.Sweeper(ctx)
	if sweepErr == nil && strings.HasPrefix(sweeper.Execution, prefix) {
		_, sweepErr = s.Ledger.LeaseSweep(ctx, sweeper.Execution, time.Time{})
	}
	records, err := s.Ledger.Records(ctx)
	for _, record := range records {
		if err != nil || !strings.HasPrefix(record.Lease.Execution, prefix) {
			continue
		}
		var open *ledger.Link
		if open, err = s.Ledger.Open(ctx, record.Key); err == nil {
			err = open.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
				if strings.HasPrefix(r.Lease.Execution, prefix) {
					r.Lease.Until = time.Time{}
				}
				return ledger.Edit{}, nil
			})
		}
	}
	return errors.Join(sweepErr, err)
}
