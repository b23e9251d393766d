// Package readonly is the query function. Its callers are not operators, so it takes only their input,
// and never a document from an earlier step.
package readonly

import (
	"context"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/permissions"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/statemachine"
)

// Handle runs the first state of the viewers' machine, or of the approvers'.
func Handle(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	call.Run = &steps.Run{Input: call.Input}
	switch call.Step {
	case statemachine.StateInspect:
		return steps.Invoke(ctx, env, call, answer)
	case statemachine.StateCheckOrder:
		return steps.Invoke(ctx, env, call, checkOrder)
	}
	return steps.Run{}, steps.UnknownStep(call)
}

func answer(ctx context.Context, inv *steps.Invocation) error {
	in, err := admit(ctx, inv, permissions.Viewer)
	if err != nil {
		return err
	}
	return query.Answer(ctx, inv, in)
}

// admit returns the input, if its action is one that the role's own machine takes.
func admit(ctx context.Context, inv *steps.Invocation, role permissions.Role) (intent.Input, error) {
	in, err := inv.ParseInput()
	if err != nil {
		return in, err
	}
	inv.Log.InfoContext(ctx, "input", "action", in.Action)
	if needed := permissions.RoleFor(in.Action); needed != role {
		return in, steps.BadInputf("this state machine does not take the action %s. That takes %s, and the peerage command finds the machine for it", in.Action, needed.Describe())
	}
	inv.Action = in.Action
	return in, nil
}
