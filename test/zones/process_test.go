package zones

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// process is one invocation of a function.
type process struct {
	steps.Call
	started time.Time
	// death is what the state machine learns once the process is killed.
	death error
	stop  context.CancelFunc
}

type processKey struct{}

// processOf returns nil for the test's own calls.
func processOf(c *sandbox.Call) *process {
	p, _ := c.Context.Value(processKey{}).(*process)
	return p
}

// mishap is a way for a call to go wrong, before or after it takes effect.
type mishap string

const (
	// executionDies is how a local command ends, and functionDies how a Lambda function does.
	executionDies mishap = "the execution dies"
	functionDies  mishap = "the function dies"
	callFails     mishap = "the call fails"
)

var mishaps = []mishap{executionDies, functionDies, callFails}

// strike returns the error that the caller gets.
func (m mishap) strike(c *sandbox.Call) error {
	p := processOf(c)
	switch m {
	case executionDies:
		p.death = runner.ErrAbort
	case functionDies:
		p.death = &runner.Error{Name: "Lambda.Unknown", Cause: "the process was killed"}
	case callFails:
		return sandbox.BareStatus(503)
	}
	p.stop()
	return context.Canceled
}

func refuseTheDead(c *sandbox.Call) error {
	if p := processOf(c); p != nil && p.death != nil {
		return context.Canceled
	}
	return nil
}

// wire has the new hub's functions run as processes that can be killed.
func (e *estate) wire() {
	machine := e.Hub.Machine
	e.functions = maps.Clone(machine.Functions)
	for name := range e.functions {
		machine.Functions[name] = func(ctx context.Context, payload []byte) ([]byte, error) { return e.invoke(ctx, name, payload) }
	}
}

func (e *estate) invoke(ctx context.Context, function string, payload []byte) ([]byte, error) {
	p := &process{started: e.Clock.Now()}
	if err := json.Unmarshal(payload, &p.Call); err != nil {
		return nil, err
	}
	if p.Step == statemachine.StatePlan {
		e.planned[p.Execution] = p.started
	}
	ctx, p.stop = context.WithCancel(context.WithValue(ctx, processKey{}, p))
	defer p.stop()
	output, err := e.functions[function](ctx, payload)
	if p.death != nil {
		return nil, p.death
	}
	if *seed != 0 && p.Step == statemachine.StatePlan {
		e.logPlan(p, output, err)
	}
	return output, err
}

func (e *estate) logPlan(p *process, output []byte, failure error) {
	var task steps.Task
	if failure != nil || json.Unmarshal(output, &task) != nil {
		e.log("  plan of %s failed: %v", p.Task.ID, failure)
		return
	}
	e.log("  plan of %s: %s %v, then %s. %s", task.ID, task.State, task.Changes, task.Next, task.Reason)
}

// start runs an execution in the background, after a delay.
func (e *estate) start(input string, delay time.Duration) {
	e.Clock.Go(func() {
		e.Clock.Advance(delay)
		_, _ = e.Try(input) // the checks judge what it did
	})
}
