package steps

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/statemachine"
)

// maxProblems keeps a Run small when many accounts fail at once.
const maxProblems = 50

// Invocation is a Run in the hands of one step.
type Invocation struct {
	*Run
	*Loader
	Execution string
	// Log has the step and the execution in each line.
	Log *slog.Logger
}

// Invoke runs one step on the call's Run. Unless the step names another state, the execution ends after it.
func Invoke(ctx context.Context, env *Env, call Call, step func(context.Context, *Invocation) error) (Run, error) {
	if call.Run == nil {
		return Run{}, UnknownStep(call)
	}
	inv := &Invocation{
		Run:       call.Run,
		Loader:    &Loader{Env: env, Store: &facts.Store{Wide: true}, Session: cloud.Shared, Outages: &cloud.Outages{}},
		Execution: call.Execution,
		Log:       env.Log.With("step", call.Step, "execution", call.Execution),
	}
	inv.GoTo(statemachine.StateDone, 0)
	inv.Jobs = []Job{} // the Map state refuses null
	if err := step(ctx, inv); err != nil {
		return Run{}, Failed(ctx, inv.Log, err)
	}
	return *inv.Run, nil
}

// GoTo sets the next state, and the seconds to spend there if it is a Wait state.
func (inv *Invocation) GoTo(state string, seconds int) {
	inv.Next = state
	inv.Wait = seconds
}

// ParseInput checks the execution's input.
func (inv *Invocation) ParseInput() (intent.Input, error) {
	in, err := intent.ParseInput(inv.Config, inv.Input)
	if err != nil {
		return in, &BadInput{err.Error()}
	}
	return in, nil
}

// ArgsOf decodes an input's args, and refuses keys that they do not have.
func ArgsOf[Args any](in intent.Input) (Args, error) {
	var args Args
	if len(in.Args) == 0 {
		return args, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(in.Args))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil {
		return args, BadInputf("bad args for %s: %v. The peerage command writes them for you", in.Action, err)
	}
	return args, nil
}

// Report adds to the Run's problems.
func (inv *Invocation) Report(problem error) { inv.ReportAll(problem.Error()) }

// ReportAll adds problems that are text already.
func (inv *Invocation) ReportAll(problems ...string) {
	for _, text := range problems {
		if len(inv.Problems) < maxProblems && !slices.Contains(inv.Problems, text) {
			inv.Problems = append(inv.Problems, text)
		}
	}
}

// ReportFailedReads adds every read that has failed in this step to the Run's problems.
func (inv *Invocation) ReportFailedReads() {
	for _, failure := range inv.Store.Failures() {
		inv.Report(failure)
	}
}
