// Package query answers questions: plan, why, the map, doctor, and what there is to adopt, release or recover.
// It changes neither a network nor any link.
package query

import (
	"context"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
)

// question reads an input, and puts its answer into the Run.
type question func(context.Context, *steps.Invocation, intent.Input) error

var questions = map[intent.Action]question{
	intent.ActionPlan:     answeredBy(planLinks),
	intent.ActionWhy:      answeredBy(trace),
	intent.ActionSurvey:   answeredBy(drawMap),
	intent.ActionDoctor:   answeredBy(examineAccounts),
	intent.ActionAudit:    answeredBy(auditNetwork),
	intent.ActionSnapshot: answeredBy(takeSnapshot),
	intent.ActionHandover: answeredBy(prepareHandover),
}

func answeredBy[Answer any](find func(context.Context, *steps.Invocation, intent.Input) (Answer, error)) question {
	return func(ctx context.Context, inv *steps.Invocation, in intent.Input) error {
		answer, err := find(ctx, inv, in)
		if err != nil {
			return err
		}
		return steps.Respond(ctx, inv, answer)
	}
}

// Inspect runs the Inspect state.
func Inspect(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	return steps.Invoke(ctx, env, call, inspect)
}

func inspect(ctx context.Context, inv *steps.Invocation) error {
	in, err := inv.ParseInput()
	if err != nil {
		return err
	}
	return Answer(ctx, inv, in)
}

// Answer puts the answer to a question into the Run.
func Answer(ctx context.Context, inv *steps.Invocation, in intent.Input) error {
	answer, isQuestion := questions[in.Action]
	if !isQuestion {
		return steps.BadInputf("%s is not a question. Start the workflow with it, and do not call this step directly", in.Action)
	}
	inv.Input = nil
	if inv.Config.Organization != nil {
		// The ledger's shared reading may be old, and a question does not write it. There may be no ledger yet.
		last, _ := inv.Ledger.Snapshot(ctx)
		inv.UseOrganization(inv.ReadOrganization(ctx, last))
	}
	return answer(ctx, inv, in)
}
