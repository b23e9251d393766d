package steps

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
)

// Task is the document of an execution that works on one link.
type Task struct {
	Job  Job     `json:"job"`
	ID   link.ID `json:"id"`
	Next string  `json:"next"`
	Wait int     `json:"wait"`

	// Ticket is the link's `wanted` count when this run woke it, and Seen the count when it last began to look.
	Ticket int `json:"ticket,omitempty"`
	Seen   int `json:"seen,omitempty"`
	Epoch  int `json:"epoch,omitempty"`
	// Orders is the serial number of the operators' orders that the plan followed.
	Orders int `json:"orders,omitempty"`

	// Every loop has a bound: Passes counts plans, Idle those since the last change, and Waits the polls of one wait.
	Passes int `json:"passes,omitempty"`
	Idle   int `json:"idle,omitempty"`
	Waits  int `json:"waits,omitempty"`

	// State, Reason and Changes are from the plan. Changes is its first page.
	State      link.State    `json:"state,omitempty"`
	Reason     string        `json:"reason"`
	Changes    []link.Change `json:"changes,omitempty"`
	Planned    time.Time     `json:"planned,omitzero"`
	Activating bool          `json:"activating,omitempty"`
	Doubts     string        `json:"doubts,omitempty"`
	// Halted skips the remaining phases, and Again asks for another plan.
	Halted bool `json:"halted,omitempty"`
	Again  bool `json:"again,omitempty"`
	// Did lists what the last step changed.
	Did []string `json:"did,omitempty"`

	// Failure is what a Catch caught.
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is an error as Step Functions passes it on.
type Failure struct {
	Error string `json:"Error"`
	Cause string `json:"Cause"`
}

const (
	maxPasses = 100
	maxIdle   = 30
	maxWaits  = 120
)

// backoff returns the seconds to wait before another look.
func backoff(tries int) int { return []int{1, 1, 2, 3, 5, 8, 10, 15}[min(tries, 7)] }

// task is a Task in the hands of one step.
type task struct {
	*Task
	*Steps
	key       link.Key
	execution string
	log       *slog.Logger
	open      *ledger.Link
}

// LinkFunction handles the states that work on one link.
func (s *Steps) LinkFunction(ctx context.Context, call Call) (Task, error) {
	if call.Task == nil || call.Task.Job.Link == nil || !call.Task.Job.Link.Valid() {
		return Task{}, &BadInput{`"job" is for the workflow's own use. Start it with {}, or with {"requester": "111111111111/vpc-0abc1234", "accepter": "222222222222/vpc-0def5678"}`}
	}
	t := &task{Task: call.Task, Steps: s, key: *call.Task.Job.Link, execution: call.Execution}
	t.ID, t.Did = t.key.ID(), nil
	t.log = s.Log.With("link", t.ID, "step", call.Step, "execution", call.Execution)
	if err := typed(t.step(ctx, call)); err != nil {
		t.log.WarnContext(ctx, "step failed", "error", err.Error())
		return Task{}, err
	}
	return *t.Task, nil
}

func (t *task) step(ctx context.Context, call Call) error {
	switch phase := link.Phase(call.Step); {
	case call.Step == "Lease":
		return t.lease(ctx)
	case call.Step == nextPlan:
		return t.plan(ctx)
	case call.Step == "CheckActive":
		return t.checkActive(ctx)
	case call.Step == nextRecord:
		return t.record(ctx)
	case slices.Contains(link.Phases, phase):
		err := t.apply(ctx, phase)
		t.after(phase)
		return err
	}
	return unknownStep(call)
}
