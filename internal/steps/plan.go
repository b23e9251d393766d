package steps

import (
	"context"
	"errors"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/world"
)

const (
	// changesPerPass is how many changes go from step to step. A longer plan is made again for the rest.
	changesPerPass = 200
	// reserveAttempts is how often a plan is thought over when other links keep reserving first.
	reserveAttempts = 20
)

func (t *task) solver() *solver {
	return &solver{Steps: t.Steps, store: &facts.Store{}, session: string(t.ID)}
}

// think plans the link on the record that the step has open.
func (t *task) think(ctx context.Context, s *solver) (p plan.Plan, err error) {
	s.store.Put(facts.Query{Topic: facts.Record, Name: string(t.ID)}, &facts.Answer{Record: t.open.Record})
	err = s.one(ctx, func(w world.World) {
		p = planner.Link(w, t.key, plan.Options{AllowRemovals: t.Job.Allow})
	})
	return p, err
}

// passingFailure returns a failed read that may work next time.
func passingFailure(store *facts.Store) error {
	for _, err := range store.Failures() {
		if e, ok := errors.AsType[*cloud.Error](err); ok && e.Class.Passing() {
			return err
		}
	}
	return nil
}

// plan is the Plan state.
func (t *task) plan(ctx context.Context) error {
	if err := t.load(ctx); err != nil {
		return err
	}
	t.Seen, t.Halted, t.Again, t.Changes, t.Failure = t.open.Lease.Wanted, false, false, nil, nil
	t.Passes++
	s := t.solver()
	for attempt := range reserveAttempts {
		t.Orders = t.open.Orders.Serial
		p, err := t.think(ctx, s)
		if err != nil {
			return err
		}
		failure := passingFailure(s.store)
		if failure != nil && len(p.Changes) == 0 { // with changes, what can be done is done first
			return failure
		}
		if p.Doubts() != "" && p.Doubts() != t.Doubts {
			return t.readAgain(ctx, p)
		}
		p.Replan = p.Replan || failure != nil
		if err = t.brake(ctx, &p); err == nil {
			err = t.commit(ctx, p, s.store)
		}
		if !errors.Is(err, ledger.ErrOvertaken) {
			return err
		}
		s.store.Forget(facts.Entries)
		if err = errors.Join(t.Ledger.Pause(ctx, t.execution, attempt), t.load(ctx)); err != nil {
			return err
		}
	}
	return ledger.ErrContended
}

// readAgain has a second read confirm what the plan takes to be gone, since EC2's reads can be stale.
func (t *task) readAgain(ctx context.Context, p plan.Plan) error {
	t.Doubts = p.Doubts()
	if t.Passes >= maxPasses {
		t.State, t.Reason, t.Again, t.Next = link.Working, "EC2's answers keep changing", true, nextRecord
		return nil
	}
	return t.sleep(ctx, nextWaitToPlan, 1)
}

// brake counts a removal that is due, or holds it.
func (t *task) brake(ctx context.Context, p *plan.Plan) (err error) {
	if !p.Due || p.Held() && t.Job.Hold == 0 {
		return nil
	}
	passed := false
	if t.Job.Hold == 0 {
		passed, err = t.Ledger.PassBrake(ctx, p.Memory.Removal.Cause, t.ID, t.Config.MaxRemovals, t.brakeWindow())
	}
	p.Memory.Removal.Passed = passed
	if !passed {
		p.Hold(max(t.Job.Hold, 1))
	}
	return err
}

// commit writes what the plan learnt and reserves what it will make, unless another link or an operator came first.
func (t *task) commit(ctx context.Context, p plan.Plan, store *facts.Store) error {
	if p.Observed {
		p.Changes = nil
	}
	guards := map[link.Owner]int64{}
	for _, at := range append(slices.Clone(t.key.Ends), t.key.Gateway) {
		if answer := store.Get(facts.Query{Topic: facts.Entries, Name: string(link.OwnerAt(at))}); answer != nil {
			guards[link.OwnerAt(at)] = answer.Guard
		}
	}
	err := t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if r.Orders.Serial != t.Orders {
			return ledger.Edit{}, ledger.ErrOvertaken
		}
		r.Memory, r.Orders, r.Lease.Done = p.Memory, p.Orders, 0
		r.Lease.Refused = slices.DeleteFunc(r.Lease.Refused, func(refusal link.Refusal) bool {
			return !slices.ContainsFunc(p.Changes, func(c link.Change) bool { return c.Resource == refusal.Resource })
		})
		reserve(r, p)
		return ledger.Edit{Guards: guards}, nil
	})
	if err == nil {
		t.adopt(p)
		t.log.InfoContext(ctx, "planned", "state", p.State, "changes", len(p.Changes), "reason", p.Reason)
	}
	return err
}

func reserve(r *link.Record, p plan.Plan) {
	adding := map[link.Resource]bool{}
	for _, c := range p.Changes {
		adding[c.Resource] = adding[c.Resource] || c.Claims()
	}
	r.Claims.Drop(func(c link.Claim) bool {
		return c.Stage == link.Reserved && !adding[c.Resource] || slices.Contains(p.Drop, c.Resource)
	})
	for _, c := range p.Keep {
		r.Claims.Put(c)
	}
	for _, c := range p.Changes {
		switch claim, claimed := r.Claims.Find(c.Resource); {
		case c.Claims() && !claimed:
			r.Claims.Put(link.Claim{Resource: c.Resource, Stage: link.Reserved})
		case c.Type == link.Rule && claimed && c.Op == link.Remove:
			claim.Stage = link.Deleting // under the guard, so that no link starts to rely on the rule now
			r.Claims.Put(claim)
		}
	}
}

// adopt takes the changes that can be made now into the task.
func (t *task) adopt(p plan.Plan) {
	var stuck plan.Plan
	refused := false
	for _, c := range p.Changes {
		final := slices.ContainsFunc(t.open.Lease.Refused, func(r link.Refusal) bool { return r.Resource == c.Resource && r.Final })
		switch {
		case c.Deferred || final:
			stuck.Changes, refused = append(stuck.Changes, c), refused || final
		case c.Op != link.Remove || !c.WaitsForReplacement(stuck.Changes):
			t.Changes = append(t.Changes, c)
		}
	}
	t.State, t.Reason, t.Activating, t.Planned, t.Doubts, t.Waits = p.State, p.Reason, p.Activating, t.Clock.Now(), "", 0
	t.Again = len(t.Changes) > changesPerPass || p.Replan && (len(t.Changes) > 0 || !refused || p.State == link.Working)
	t.Changes = t.Changes[:min(len(t.Changes), changesPerPass)]
	t.Next = t.firstPhase(link.Phases[0])
	if t.Activating && (t.Next == nextRecord || link.PhaseAccept.Before(link.Phase(t.Next))) {
		t.Next = "CheckActive"
	}
}

// firstPhase names the first state, from this phase on, that has a change to make.
func (t *task) firstPhase(from link.Phase) string {
	if i := slices.IndexFunc(t.Changes, func(c link.Change) bool { return !c.Phase.Before(from) }); i >= 0 && !t.Halted {
		return string(t.Changes[i].Phase)
	}
	return nextRecord
}

// after sets the next state for the Choice that follows a phase, if one does.
func (t *task) after(phase link.Phase) {
	switch {
	case phase == link.PhaseRules:
		t.Next = t.firstPhase(link.PhaseRemoveRules)
	case phase != link.PhaseAccept:
	case t.Activating && !t.Halted:
		t.Next, t.Wait = nextWaitUntilActive, firstPoll
	default:
		t.proceed()
	}
}

// proceed goes on from the connection to what rests on it.
func (t *task) proceed() {
	switch {
	case t.firstPhase(link.PhaseDNS) == nextRecord:
		t.Next = nextRecord
	case t.key.Kind == link.Peering:
		t.Next = string(link.PhaseDNS)
	default:
		t.Next = string(link.PhaseSegment)
	}
}
