// Package reconcile brings one link to where it should be. It is the link function.
//
// A run takes the link's lease (lease.go), and then makes passes until there is nothing more to do.
// A pass is one plan (plan.go), its changes phase by phase (apply.go), and a look at what came of
// them (record.go). Each of these is a state of the workflow, so a run can die between any two.
package reconcile

import (
	"context"
	"log/slog"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// The bounds on a Task's counters.
const (
	maxPasses = 100
	maxIdle   = 30
	maxWaits  = 120
)

var errBadJob = &steps.BadInput{Message: `"job" is for the workflow's own use. Start it with {}, or with {"requester": "111111111111/vpc-0abc1234", "accepter": "222222222222/vpc-0def5678"}`}

// task is a Task in the hands of one step.
type task struct {
	*steps.Task
	*steps.Env
	key       link.Key
	execution string
	log       *slog.Logger
	// stored is the link's record, once the step has loaded it.
	stored *ledger.Link
	// names, once the step has read the link's VPCs, go into the record with its next write.
	names network.Names
}

// Handle runs one of the states that work on a link.
func Handle(ctx context.Context, env *steps.Env, call steps.Call) (steps.Task, error) {
	if call.Task == nil || call.Task.Job.Link == nil {
		return steps.Task{}, errBadJob
	}
	key := *call.Task.Job.Link
	if key.Kind.Known() && !key.Valid() {
		return steps.Task{}, errBadJob
	}
	t := &task{
		Task: call.Task, Env: env, key: key, execution: call.Execution,
		log: env.Log.With("link", key.ID(), "step", call.Step, "execution", call.Execution),
	}
	t.ID = key.ID()
	t.Did = nil
	if err := t.step(ctx, call); err != nil {
		return steps.Task{}, steps.Failed(ctx, t.log, err)
	}
	return *t.Task, nil
}

func (t *task) step(ctx context.Context, call steps.Call) error {
	if link.IsPhase(call.Step) {
		return t.phase(ctx, link.Phase(call.Step))
	}
	switch call.Step {
	case statemachine.StateLease:
		return t.lease(ctx)
	case statemachine.StatePlan:
		return t.plan(ctx)
	case statemachine.StateCheckActive:
		return t.checkActive(ctx)
	case statemachine.StateRecord:
		return t.record(ctx)
	}
	return steps.UnknownStep(call)
}

// goTo sets the next state, and the seconds to spend there if it is a Wait state.
func (t *task) goTo(state string, seconds int) {
	t.Next = state
	t.Wait = seconds
}
