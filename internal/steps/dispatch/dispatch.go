// Package dispatch turns an event, an operator's order or a sweep into work. It finds the links
// that have some, starts an execution for each, and afterwards writes the VPCs' status tags.
package dispatch

import (
	"context"
	"encoding/json"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// run is a Run in the hands of one of this package's steps.
type run struct {
	*steps.Invocation
	// shelved counts the names that the step has used on the shelf.
	shelved int
}

// Handle is the resolve function. It runs the states that take input in, and the one that reports the outcome.
func Handle(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	switch call.Step {
	case statemachine.StateResolve:
		call.Run = &steps.Run{Input: call.Input}
		return invoke(ctx, env, call, (*run).resolve)
	case statemachine.StateLook:
		return invoke(ctx, env, call, (*run).look)
	case statemachine.StateReport:
		if call.Run == nil {
			break
		}
		wave := call.Run.Jobs
		return invoke(ctx, env, call, func(r *run, ctx context.Context) error { return r.report(ctx, wave) })
	}
	return steps.Run{}, steps.UnknownStep(call)
}

// Sweep runs the Sweep state, which takes longer than the resolve function may.
func Sweep(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	return invoke(ctx, env, call, (*run).sweep)
}

func invoke(ctx context.Context, env *steps.Env, call steps.Call, step func(*run, context.Context) error) (steps.Run, error) {
	return steps.Invoke(ctx, env, call, func(ctx context.Context, inv *steps.Invocation) error {
		return step(&run{Invocation: inv}, ctx)
	})
}

// resolve is the Resolve state.
func (r *run) resolve(ctx context.Context) error {
	from := originOf(r.Input)
	switch {
	case from.Job.Page != "":
		return r.runPage(ctx, from.Job.Page)
	case from.Job.Part != "":
		r.Input = nil
		r.Action = intent.ActionSweep
		r.Part = from.Job.Part
		r.Next = statemachine.StateSweep
		return nil
	}
	in, err := r.ParseInput()
	if err != nil {
		return err
	}
	r.Action = in.Action
	r.Cause = steps.Cause{Trigger: string(in.Action), By: in.By}
	r.Log.InfoContext(ctx, "input", "action", in.Action)
	switch in.Action {
	case intent.ActionIgnore:
		r.Input = nil
	case intent.ActionEvent:
		return r.event(ctx, in.Hint)
	case intent.ActionSweep, intent.ActionRecover:
		r.Next = statemachine.StateSweep
	case intent.ActionConnect:
		return r.connect(ctx, in)
	case intent.ActionDisconnect:
		return r.disconnect(ctx, in)
	case intent.ActionApprove, intent.ActionReject, intent.ActionPause, intent.ActionResume, intent.ActionRelease:
		return r.orderByID(ctx, in)
	case intent.ActionAdopt:
		return r.adopt(ctx, in)
	case intent.ActionPlan, intent.ActionWhy, intent.ActionSurvey, intent.ActionDoctor, intent.ActionAudit, intent.ActionSnapshot, intent.ActionHandover:
		r.Next = statemachine.StateInspect
	}
	return nil
}

// origin is what an input says about who sent it: EventBridge, or a parent execution.
type origin struct {
	EventType string    `json:"detail-type"`
	Job       steps.Job `json:"job"`
}

// originOf returns the zero value for an operator's input. An EventBridge event never has a job.
func originOf(input json.RawMessage) origin {
	var from origin
	if json.Unmarshal(input, &from) != nil || from.EventType != "" {
		from.Job = steps.Job{}
	}
	return from
}
