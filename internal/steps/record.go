package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
)

// record is the Record state. It plans again if there is more to do or the
// link was woken meanwhile. Otherwise it writes the outcome and releases the lease.
func (t *task) record(ctx context.Context) error {
	var news bool
	var state link.State
	var reason string
	err := t.load(ctx)
	if err == nil {
		err = t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
			news = false
			if t.goAgain(r) {
				return ledger.Edit{}, nil
			}
			state, reason = t.outcome(r)
			news = state != r.State || reason != r.Reason
			return t.release(r, state, reason, news), nil
		})
	}
	t.Changes = nil
	switch {
	case errors.Is(err, errLeaseLost):
		t.Next = nextDone // the new holder records the outcome
		return nil
	case err != nil:
		return err
	case t.Next == nextWaitToPlan:
		t.Idle++
		return nil
	}
	t.State, t.Reason = state, reason
	t.log.InfoContext(ctx, "recorded", "state", state, "reason", reason)
	if news && state.NeedsPerson() {
		t.tell(ctx)
	}
	return nil
}

func (t *task) goAgain(r *link.Record) bool {
	woken := r.Lease.Wanted != t.Seen
	if t.Failure != nil || t.Passes >= maxPasses || !woken && (!t.Again || t.Idle >= maxIdle) {
		return false
	}
	t.Next, t.Wait = nextWaitToPlan, backoff(t.Idle)
	if !t.Again {
		r.Lease.Refused = nil // the waker may have fixed the cause
	}
	if !t.Again || t.Idle == 0 && t.State == link.Removing {
		t.Wait = 0
	}
	r.Lease.Until = r.Lease.Until.Add(time.Duration(t.Wait) * time.Second)
	return true
}

// outcome is the plan's state, made worse by what went wrong.
func (t *task) outcome(r *link.Record) (link.State, string) {
	if t.Failure != nil {
		return link.Blocked, "the last run failed: " + t.Failure.message() + ". The next sweep tries again"
	}
	state, reasons := t.State, []string{t.Reason}
	for _, refusal := range r.Lease.Refused {
		reasons = append(reasons, refusal.Reason)
	}
	switch refused := len(r.Lease.Refused) > 0; {
	case refused && state == link.Removing:
		state = link.Blocked
	case refused && !state.NeedsPerson():
		state = link.Degraded
	case t.Again && !state.NeedsPerson() && state != link.Removing:
		state, reasons = link.Waiting, append(reasons, "AWS has not finished; the next sweep goes on from here")
	}
	return state, link.JoinReasons(reasons...)
}

func (t *task) release(r *link.Record, state link.State, reason string, news bool) ledger.Edit {
	t.Next = nextDone
	if t.Failure != nil {
		t.Next = nextFailed
	}
	r.Claims.Drop(func(c link.Claim) bool { return c.Stage == link.Reserved })
	for i, c := range r.Claims {
		if c.Stage == link.Deleting {
			r.Claims[i].Stage = link.Made
		}
	}
	r.Lease = link.Lease{Epoch: r.Lease.Epoch, Wanted: r.Lease.Wanted, Served: max(r.Lease.Served, t.Seen)}
	if !news {
		return ledger.Edit{}
	}
	r.State, r.Reason, r.Updated = state, reason, t.Clock.Now()
	event := t.event(t.key, t.Job.Cause)
	if event.State, event.Reason = state, reason; r.Memory.Removal == nil {
		event.Basis = r.Memory.Basis
	}
	return ledger.Edit{Event: event}
}

func (f *Failure) message() string {
	var cause struct {
		Message string `json:"errorMessage"`
	}
	if json.Unmarshal([]byte(f.Cause), &cause) != nil || cause.Message == "" {
		return f.Error
	}
	return cause.Message[:min(len(cause.Message), 1000)]
}

// tell sends one message for each change that needs a person. If that fails, the sweep's alarm still goes off.
func (t *task) tell(ctx context.Context) {
	if t.Notify == nil {
		return
	}
	subject := fmt.Sprintf("Peerage: %s is %s", t.ID, t.State)
	message := fmt.Sprintf("%s  %s\n\n%s: %s\n\nWhat led to this: peerage history %s\n", t.key.Kind, t.key, t.State, t.Reason, t.ID)
	if err := t.Notify(ctx, subject, message); err != nil {
		t.log.ErrorContext(ctx, "notification not sent", "error", err.Error())
	}
}
