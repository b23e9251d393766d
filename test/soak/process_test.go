package soak

import (
	"context"
	"encoding/json"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/reconcile"
	"github.com/peerage/peerage/internal/steps/sweeper"
	"github.com/peerage/peerage/statemachine"
)

// process is one invocation of a function.
type process struct {
	steps.Call
	started time.Time
	// looked is the moment that its last EC2 read showed.
	looked time.Time
	// death is what the state machine learns once the process is killed.
	death error
	stop  context.CancelFunc
}

// The two ways to die: with the whole execution, as a local command does, or alone, as a Lambda function does.
var deaths = []error{runner.ErrAbort, &runner.Error{Name: "Lambda.Unknown", Cause: "the process was killed"}}

type (
	processKey  struct{}
	resolvedKey struct{}
)

// processOf returns nil for the test's own calls.
func processOf(c *sandbox.Call) *process {
	p, _ := c.Context.Value(processKey{}).(*process)
	return p
}

// kill ends the process. None of its calls is performed from now on.
func (p *process) kill(death error) error {
	if p.death == nil {
		p.death = death
	}
	p.stop()
	return context.Canceled
}

func (w *world) wire() {
	w.machine.Functions = map[string]runner.Function{
		statemachine.ResolveFunction: invoke(w, dispatch.Handle),
		statemachine.SweepFunction:   invoke(w, sweeper.Handle),
		statemachine.LinkFunction:    invoke(w, reconcile.Handle),
	}
	w.planned, w.handMade = map[string]time.Time{}, map[string]time.Time{}
	w.built, w.authorized = map[tie]time.Time{}, map[string]time.Time{}
	w.narrowed = map[peeringRoute]time.Time{}
	w.Before(w.before)
	w.After(w.after)
}

// invoke runs a handler of the current deployment as a process that can be killed.
func invoke[Output any](w *world, handler steps.Handler[Output]) runner.Function {
	return func(ctx context.Context, payload []byte) ([]byte, error) {
		p := &process{started: w.Clock.Now()}
		if err := json.Unmarshal(payload, &p.Call); err != nil {
			return nil, err
		}
		if p.Step == statemachine.StatePlan {
			w.planned[p.Execution] = p.started
		}
		ctx, p.stop = context.WithCancel(context.WithValue(ctx, processKey{}, p))
		defer p.stop()
		output, err := handler(ctx, w.steps, p.Call)
		switch {
		case p.death != nil:
			return nil, p.death
		case err != nil:
			w.log("%s %s failed: %v", p.Execution, p.Step, err)
			return nil, err
		}
		w.returned(ctx, p)
		return json.Marshal(output)
	}
}

func (w *world) returned(ctx context.Context, p *process) {
	if resolved, ok := ctx.Value(resolvedKey{}).(func()); ok && p.Step == statemachine.StateResolve {
		resolved()
	}
	if t := p.Task; p.Step == statemachine.StatePlan && t.Next != statemachine.StateWaitToPlan && (t.State == link.Connected || t.State == link.Degraded) {
		w.built[w.links[t.ID]] = p.started
	}
	if t := p.Task; t != nil && (p.Step == statemachine.StatePlan || p.Step == statemachine.StateRecord && t.Next != statemachine.StateWaitToPlan) && replaying() {
		w.log("%s %s of %s: %s %v, then %s. %s", p.Execution, p.Step, t.ID, t.State, t.Changes, t.Next, t.Reason)
	}
}

// run runs one execution. One that fails is left for a sweep to finish.
func (w *world) run(ctx context.Context, input string) (run steps.Run, err error) {
	output, err := w.machine.Run(ctx, []byte(input))
	if err != nil {
		return run, err
	}
	return run, json.Unmarshal(output, &run)
}

// start runs an execution in the background, after a delay.
func (w *world) start(input string, delay time.Duration) {
	w.Clock.Go(func() {
		w.Clock.Advance(delay)
		_, _ = w.run(context.Background(), input) // the checks judge what it did
	})
}
