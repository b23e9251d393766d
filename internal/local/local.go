// Package local runs the deployed definition and steps in this process, on AWS or on the sandbox.
package local

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/reconcile"
	"github.com/peerage/peerage/internal/steps/sweeper"
	"github.com/peerage/peerage/statemachine"
)

// Definition returns the compiled workflow.
var Definition = sync.OnceValue(func() *runner.Definition {
	d, err := runner.Compile(statemachine.Definition)
	if err != nil {
		panic(err) // a test compiles it
	}
	return d
})

// Hub is the workflow with its functions.
type Hub struct {
	Env     *steps.Env
	Machine *runner.Machine
}

// New wires a hub. `name` starts its executions' ids, and must differ between hubs that share a ledger.
func New(name string, c *config.Config, dialer cloud.Dialer, db ledger.DynamoDB, clk clock.Clock) *Hub {
	env := &steps.Env{
		Config: c, Clock: clk, Log: slog.New(slog.DiscardHandler), Shelf: &shelf{},
		Cloud:  &cloud.Cloud{Config: c, Dialer: dialer, Clock: clk},
		Ledger: &ledger.Ledger{DB: db, Table: c.Table, Clock: clk},
	}
	return &Hub{Env: env, Machine: &runner.Machine{
		Name: name, Definition: Definition(), Clock: clk,
		Functions: map[string]runner.Function{
			statemachine.ResolveFunction: Function(env, dispatch.Handle),
			statemachine.SweepFunction:   Function(env, sweeper.Handle),
			statemachine.LinkFunction:    Function(env, reconcile.Handle),
		},
		Timeouts: map[string]time.Duration{
			statemachine.ResolveFunction: statemachine.ResolveTimeout,
			statemachine.SweepFunction:   statemachine.SweepTimeout,
			statemachine.LinkFunction:    statemachine.LinkTimeout,
		},
	}}
}

// Run runs one execution to its end, with all that it starts.
func (h *Hub) Run(ctx context.Context, input []byte) (output steps.Run, err error) {
	data, err := h.Machine.Run(ctx, input)
	if err != nil {
		return output, err
	}
	return output, json.Unmarshal(data, &output)
}

// Function does what the Lambda runtime does: JSON in, JSON out.
func Function[Document any](env *steps.Env, handler steps.Handler[Document]) runner.Function {
	return func(ctx context.Context, payload []byte) ([]byte, error) {
		var call steps.Call
		if err := json.Unmarshal(payload, &call); err != nil {
			return nil, err
		}
		output, err := handler(ctx, env, call)
		if err != nil {
			return nil, err
		}
		return json.Marshal(output)
	}
}

// shelf keeps large answers in memory, so that a question needs no table.
type shelf struct {
	mu   sync.Mutex
	kept map[string][]byte
}

func (s *shelf) Shelve(_ context.Context, name string, data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept == nil {
		s.kept = map[string][]byte{}
	}
	s.kept[name] = data
	return nil
}

func (s *shelf) Unshelve(_ context.Context, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept[name], nil
}
