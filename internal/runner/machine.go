// Package runner runs the workflow definition in this process, with the semantics and limits of
// Step Functions. It supports only the States Language that the definition uses, and refuses the rest.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/peerage/peerage/internal/clock"
)

// The limits of a Standard workflow.
const (
	MaxPayload = 256 << 10 // bytes in any input, output or task result
	MaxHistory = 25000     // events in one execution
)

// Function stands for a Lambda function. Its error is named as aws-lambda-go would name it,
// except for an *Error, which is used as it is, and ErrAbort.
type Function func(ctx context.Context, payload []byte) ([]byte, error)

// Machine runs executions, any number at once. Set its fields before the first Run.
type Machine struct {
	Definition *Definition
	Functions  map[string]Function      // by placeholder: "LinkFunction" for ${LinkFunction}
	Clock      clock.Clock              // nil means the real one
	Seed       uint64                   // of the jitter; 0 means random
	Name       string                   // prefix that makes execution ids unique across processes
	Timeouts   map[string]time.Duration // by function; one that overruns fails with Sandbox.Timedout
	// Concurrency, if not zero, is Lambda's quota: how many invocations may run at once, of all functions together.
	Concurrency int
	// Starts, if set, is the machine that ${StateMachine} stands for. Otherwise that is this one.
	Starts  *Machine
	Observe func(Event) // optional; concurrent executions and Map iterations call it concurrently

	mu     sync.Mutex
	random *rand.Rand
	stats  Stats
	// running counts the invocations that have not ended.
	running int
}

// Kind says what an Event reports.
type Kind string

// The kinds of Event.
const (
	Entered Kind = "entered" // Document is the state's input
	Exited  Kind = "exited"  // Document is the state's output
	Retried Kind = "retried" // Attempt failed, and the wait for the next one begins
	Caught  Kind = "caught"  // Attempt failed, and a Catch took the error; Exited follows
	Ended   Kind = "ended"   // the execution is over; Document is its output, unless Error is set
)

// Event is one thing that happened in an execution.
type Event struct {
	Execution, Parent string // ids; Parent is empty for an execution that Run started
	State             string // empty for Ended
	Kind              Kind
	Document          json.RawMessage // shared: do not change it
	Error, Cause      string          // Error is "Aborted" after ErrAbort or a cancelled context
	Attempt           int             // from 1
	Time              time.Time
}

// Stats sums up all that a Machine has run.
type Stats struct {
	Executions        int              // children included
	Transitions       int              // as billed: each state, each retry, and each execution's start and end
	Functions         map[string]Usage // by placeholder
	LargestPayload    int              // bytes
	LongestHistory    int              // events, among the executions that have ended
	LongestInvocation time.Duration
}

// Usage is how much one function ran.
type Usage struct {
	Invocations int
	Duration    time.Duration
}

// Run runs one execution, and its children, to the end. A failed execution returns an *Error;
// an aborted one returns ErrAbort or the context's error. Empty input means {}.
func (m *Machine) Run(ctx context.Context, input []byte) (output []byte, err error) {
	if len(input) == 0 {
		input = []byte("{}")
	}
	if err := m.checkSize(input, "the execution's input"); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, input); err != nil {
		return nil, &Error{"InvalidExecutionInput", "the input is not JSON: " + err.Error()}
	}
	return m.newExecution("").run(ctx, compact.Bytes())
}

// Stats returns the figures so far.
func (m *Machine) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	stats := m.stats
	stats.Functions = maps.Clone(stats.Functions)
	return stats
}

func (m *Machine) count(update func(*Stats)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	update(&m.stats)
}

func (m *Machine) newExecution(parent string) *execution {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.random == nil {
		m.random = rand.New(rand.NewPCG(cmp.Or(m.Seed, rand.Uint64()), 0))
		m.stats.Functions = map[string]Usage{}
	}
	m.stats.Executions++
	id := fmt.Sprintf("%s-%d", cmp.Or(m.Name, "execution"), m.stats.Executions)
	x := &execution{machine: m, clock: m.Clock, id: id, quotedID: encode(id), parent: parent}
	if x.clock == nil {
		x.clock = clock.Real{}
	}
	return x
}

// admit reports whether the quota lets another invocation start. If so, leave must follow.
func (m *Machine) admit() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Concurrency > 0 && m.running >= m.Concurrency {
		return false
	}
	m.running++
	return true
}

func (m *Machine) leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running--
}

func (m *Machine) jitter(limit time.Duration) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Duration(m.random.Int64N(int64(limit) + 1))
}

func (m *Machine) checkSize(document []byte, what string) error {
	m.count(func(s *Stats) { s.LargestPayload = max(s.LargestPayload, len(document)) })
	if len(document) > MaxPayload {
		return &Error{dataLimit, fmt.Sprintf("%s has %d bytes, and the limit is %d", what, len(document), MaxPayload)}
	}
	return nil
}
