package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/statemachine"
)

// stepTime is how long a step works before it hands back, to be planned again.
const stepTime = time.Minute

// phase is the state of one phase. The definition leads from each phase to the next, but has a Choice after Accept and after Rules.
func (t *task) phase(ctx context.Context, phase link.Phase) error {
	if err := t.apply(ctx, phase); err != nil {
		return err
	}
	switch {
	case phase == link.PhaseAccept && t.Activating && !t.Halted:
		t.goTo(statemachine.StateWaitUntilActive, firstPoll)
	case phase == link.PhaseAccept:
		t.Next = stateOnceConnected(t.Pass, t.key.Kind)
	case phase == link.PhaseRules:
		t.Next = stateOnceBuilt(t.Pass)
	}
	return nil
}

// apply makes the changes of one phase: it announces them in the ledger, makes the calls, and confirms them in the ledger.
func (t *task) apply(ctx context.Context, phase link.Phase) error {
	if next, found := nextPhase(t.Pass, phase); !found || next != phase {
		return nil
	}
	if err := t.load(ctx); err != nil {
		return err
	}
	if !t.passHolds(ctx) {
		return nil
	}
	attempts, err := t.attemptsFor(ctx, phase)
	if err != nil || len(attempts) == 0 {
		return err
	}
	if err := t.announce(ctx, attempts); err != nil {
		return err
	}
	callErr := t.call(ctx, attempts)
	if errors.Is(callErr, errLeaseLost) {
		return callErr
	}
	if err := t.confirm(ctx, attempts); err != nil {
		return err
	}
	return callErr
}

// attemptsFor returns the phase's changes that are still to be made. An earlier try of this step may have dealt with some.
func (t *task) attemptsFor(ctx context.Context, phase link.Phase) ([]*attempt, error) {
	record := t.stored.Record
	var attempts []*attempt
	for i, c := range t.Changes {
		if c.Phase != phase || i < record.Lease.Done {
			continue
		}
		if c.NeedsConnection() {
			c.Target = record.Memory.Connection
		}
		attempts = append(attempts, newAttempt(c, i, t.ID, t.Planned))
	}
	// A try that failed has lost its Task, so its wish for another plan is taken from the record.
	if slices.ContainsFunc(record.Lease.Refused, func(r link.Refusal) bool { return !r.Final }) {
		t.Replan = true
	}
	if !phase.Removes() || len(attempts) == 0 {
		return attempts, nil
	}
	fresh, err := t.makePlan(ctx, t.newLoader())
	confirmed := list.Where(attempts, func(a *attempt) bool { return stillRemoves(fresh, a.Change) })
	if len(confirmed) < len(attempts) {
		t.Replan = true
	}
	return confirmed, err
}

// stillRemoves reports whether a plan made just now agrees with a removal, and nothing that takes its place is missing.
func stillRemoves(fresh plan.Plan, removal link.Change) bool {
	uncounted := fresh.Due && !fresh.Held() // a plan that is held has only what needs no leave from the brake
	if uncounted || fresh.Observed {
		return false
	}
	agrees := slices.ContainsFunc(fresh.Changes, func(c link.Change) bool {
		return c.Resource == removal.Resource && c.Op == removal.Op && c.Target == removal.Target && c.Heir == removal.Heir
	})
	return agrees && !removal.WaitsForReplacement(fresh.Changes)
}

// announce writes the claims before any call, so that a run that dies leaves nothing unaccounted for.
func (t *task) announce(ctx context.Context, attempts []*attempt) error {
	return t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		for _, a := range attempts {
			a.announce(&r.Claims, t.Clock.Now())
		}
		t.noteCalls(r, attempts)
		return ledger.Edit{}, nil
	})
}

// call makes the AWS calls. It returns an error only if a retry of the step may get past it.
func (t *task) call(ctx context.Context, attempts []*attempt) error {
	started := t.Clock.Now()
	for _, a := range attempts {
		deadline, err := t.renewForCall(ctx)
		if err != nil {
			return err
		}
		newOrder := t.stored.Orders.Serial != t.OrdersSerial
		if newOrder || t.Clock.Now().Sub(started) > stepTime {
			t.Halted = true
			t.Replan = true
			return nil
		}
		release, err := t.awaitTurn(ctx, deadline)
		if err != nil {
			return err
		}
		t.callOne(ctx, a, deadline)
		release()
		switch {
		case a.err == nil:
		case cloud.ClassOf(a.err).Passing():
			return a.err
		case a.Essential():
			t.Halted = true
			return nil
		}
	}
	return nil
}

func (t *task) callOne(ctx context.Context, a *attempt, deadline time.Time) {
	bounded, cancel := t.Clock.WithDeadline(ctx, deadline)
	defer cancel()
	a.result, a.err = t.Cloud.Apply(bounded, t.ID, a.Change, a.token)
	a.called = true
	if a.err != nil {
		t.log.WarnContext(ctx, "not changed", "change", a.String(), "error", a.err.Error(), cloud.Detail(a.err))
		return
	}
	t.log.InfoContext(ctx, "changed", "change", a.String(), "scope", a.Actor().String())
}

// confirm writes what came of the calls, and puts the changes that were made into the link's history.
func (t *task) confirm(ctx context.Context, attempts []*attempt) error {
	var result confirmation
	err := t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		result = confirmAll(r, attempts, t.Clock.Now())
		forgetAnswered(r, attempts)
		return ledger.Edit{Event: t.changesEvent(r, result.made)}, nil
	})
	if err != nil {
		return err
	}
	t.Did = list.Texts(result.made)
	if len(result.made) > 0 {
		t.Idle = 0
	}
	t.Replan = t.Replan || result.replan
	if result.blocked {
		t.State = link.Blocked
		t.Reason = "" // Record takes the reason from the refusal
		t.Replan = false
	}
	// A refusal has halted the pass. Taking away never waits for adding, so another pass makes just the removals.
	if t.Halted && slices.ContainsFunc(t.Changes, func(c link.Change) bool { return c.Phase.Removes() }) {
		t.Replan = true
	}
	return nil
}
