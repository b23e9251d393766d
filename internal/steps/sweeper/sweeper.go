// Package sweeper is the sweep function. It has the two states that may read every account, and so need its long timeout.
package sweeper

import (
	"context"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/steps/recovery"
	"github.com/peerage/peerage/statemachine"
)

// Handle runs the Sweep or the Inspect state.
func Handle(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	switch call.Step {
	case statemachine.StateSweep:
		if call.Run != nil && call.Run.Action == intent.ActionRecover {
			return recovery.Apply(ctx, env, call)
		}
		return dispatch.Sweep(ctx, env, call)
	case statemachine.StateInspect:
		return query.Inspect(ctx, env, call)
	}
	return steps.Run{}, steps.UnknownStep(call)
}
