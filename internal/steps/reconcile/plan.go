package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/statemachine"
)

// maxCommits is how often a plan is made again when other links or operators keep getting ahead of it.
const maxCommits = 20

// betweenReads is how many seconds pass between two reads that have to agree.
const betweenReads = 1

// plan is the Plan state.
func (t *task) plan(ctx context.Context) error {
	if err := t.load(ctx); err != nil {
		return err
	}
	t.Seen = t.stored.Lease.Wanted
	t.Passes++
	t.Pass = steps.Pass{}
	t.Failure = nil

	loader := t.newLoader()
	for try := range maxCommits {
		err := t.planOnce(ctx, loader)
		if !errors.Is(err, ledger.ErrOvertaken) {
			return err
		}
		// Only the ledger has changed, so what was read of AWS is kept.
		loader.Store.Forget(facts.Entries)
		loader.Store.Forget(facts.Record)
		if err := errors.Join(t.Ledger.Pause(ctx, t.execution, try), t.load(ctx)); err != nil {
			return err
		}
	}
	return ledger.ErrContended
}

// planOnce plans the link and starts a pass. It returns ledger.ErrOvertaken if the plan was out of date before it could be committed.
func (t *task) planOnce(ctx context.Context, loader *steps.Loader) error {
	t.OrdersSerial = t.stored.Orders.Serial
	p, err := t.makePlan(ctx, loader)
	if err != nil {
		return err
	}
	withdrawn := p.State == link.Removed || p.State == link.Denied // that rests on no failed read
	if failure := passingFailure(loader.Store, p); failure != nil && !withdrawn {
		if len(p.Changes) == 0 {
			return failure
		}
		p.Replan = true // what can be done is done first
		if p.State == link.Blocked && strings.Contains(p.Reason, failure.Error()) {
			p.State = link.Waiting
		}
	}
	if doubts := p.Doubts(); doubts != "" && doubts != t.Doubts {
		return t.readAgain(ctx, doubts)
	}
	if err := t.applyBrake(ctx, &p); err != nil {
		return err
	}
	if p.Observed {
		p.Changes = nil
	}
	if err := t.settleCalls(ctx, p); err != nil {
		return err
	}
	t.names = steps.NamesAsRead(loader.Store, t.stored.Record)
	pass := startPass(p, t.stored.Lease.Refused, t.Clock.Now())
	pass.Cause = causeOf(p.Reason, loader.Store.Failures())
	if err := t.commit(ctx, p, pass, guardsOf(p, loader.Store)); err != nil {
		return err
	}
	t.log.InfoContext(ctx, "planned", "state", p.State, "changes", len(p.Changes), "reason", p.Reason)
	t.Pass = pass
	t.Doubts = ""
	t.Waits = 0
	t.Next = firstState(t.Pass)
	return nil
}

func (t *task) newLoader() *steps.Loader {
	return &steps.Loader{Env: t.Env, Store: &facts.Store{}, Session: string(t.ID)}
}

// makePlan plans the link on the record that the step has loaded.
func (t *task) makePlan(ctx context.Context, loader *steps.Loader) (plan.Plan, error) {
	loader.Store.Put(facts.Query{Topic: facts.Record, Name: string(t.ID)}, &facts.Answer{Record: t.stored.Record})
	return steps.Decide(ctx, loader, func(w world.World) plan.Plan {
		return planner.Link(w, t.key, plan.Options{AllowRemovals: t.Job.Allow})
	})
}

// passingFailure returns a failed read that the plan needs, and that may work next time. One that was only throttled is always worth the wait.
func passingFailure(store *facts.Store, p plan.Plan) error {
	doneWithout := list.Texts(p.DoneWithout)
	failure, _ := list.Find(store.Failures(), func(err error) bool {
		return steps.IsPassing(err) && (!slices.Contains(doneWithout, err.Error()) || cloud.ClassOf(err) == cloud.Throttled)
	})
	return failure
}

// readAgain has a second read confirm what the plan takes to be gone, since EC2's reads can be stale.
func (t *task) readAgain(ctx context.Context, doubts string) error {
	t.Doubts = doubts
	if t.Passes < maxPasses {
		return t.sleep(ctx, statemachine.StateWaitToPlan, betweenReads)
	}
	t.Pass = steps.Pass{State: link.Working, Reason: "EC2's answers keep changing", Replan: true}
	t.Next = statemachine.StateRecord
	return nil
}

// applyBrake counts a removal that is due against maxRemovals, and holds it if there are too many.
func (t *task) applyBrake(ctx context.Context, p *plan.Plan) error {
	switch {
	case !p.Due:
		return nil
	case t.Job.Hold > 0: // the run that started this one saw all that fell due together
		p.Hold(t.Job.Hold)
		return nil
	case p.Held(): // only an operator lets it go
		return nil
	}
	passed, err := t.Ledger.PassBrake(ctx, p.Memory.Removal.BrakeKey(), t.ID, t.Config.MaxRemovals, t.BrakeWindow())
	p.Memory.Removal.Passed = passed
	if !passed {
		p.Hold(1) // this run knows of no other; the next sweep counts them all
	}
	return err
}
