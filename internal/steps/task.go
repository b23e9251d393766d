package steps

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
)

// Task is the document of an execution that works on one link.
type Task struct {
	Job Job     `json:"job"`
	ID  link.ID `json:"id"`
	// Next is the state to go to, and Wait the seconds to spend there if it is a Wait state.
	Next string `json:"next"`
	Wait int    `json:"wait"`

	// Ticket is the lease's Wanted count once this run had added itself, and Seen the count when it last began to plan.
	Ticket int `json:"ticket,omitempty"`
	Seen   int `json:"seen,omitempty"`
	// Epoch is that of the lease which this run took.
	Epoch int `json:"epoch,omitempty"`
	// OrdersSerial is the serial number of the operators' orders that the plan followed.
	OrdersSerial int `json:"orders,omitempty"`

	// Every loop has a bound: Passes counts plans, Idle those since the last change, and Waits the polls of one wait.
	Passes int `json:"passes,omitempty"`
	Idle   int `json:"idle,omitempty"`
	Waits  int `json:"waits,omitempty"`

	Pass
	// Doubts are those of a plan that waits for a second read to agree (see plan.Plan.Doubts).
	Doubts string `json:"doubts,omitempty"`
	// Did lists what the last step changed.
	Did []string `json:"did,omitempty"`
	// Failure is what a Catch caught.
	Failure *Failure `json:"failure,omitempty"`
}

// Pass is one plan on its way through the phases.
type Pass struct {
	// State and Reason are the link's if every change is made.
	State  link.State `json:"state,omitempty"`
	Reason string     `json:"reason"`
	// Cause, if set, is the same for every link that has this Reason for the same failure.
	Cause string `json:"cause,omitempty"`
	// Changes are those of the plan that can be made now.
	Changes []link.Change `json:"changes,omitempty"`
	Planned time.Time     `json:"planned,omitzero"`
	// Activating says that the connection is polled until it is active, after the Accept phase.
	Activating bool `json:"activating,omitempty"`
	// Halted skips the remaining phases, and Replan asks for another pass.
	Halted bool `json:"halted,omitempty"`
	Replan bool `json:"again,omitempty"`
}

// Failure is an error as Step Functions passes it on.
type Failure struct {
	Error string `json:"Error"`
	Cause string `json:"Cause"`
}

const maxFailureMessage = 1000

// passingErrors are the names of the errors that go away by themselves. A crash or a timeout of the function is not among them.
var passingErrors = []string{
	"Throttled", "Transient", "Lambda.TooManyRequestsException",
	"Lambda.ServiceException", "Lambda.AWSLambdaException", "Lambda.SdkClientException", "Lambda.ClientExecutionTimeoutException",
}

// Passing reports whether the step ran out of retries for a cause that needs no person.
func (f *Failure) Passing() bool { return slices.Contains(passingErrors, f.Error) }

// Message returns a handler's own words, or else the error's name.
func (f *Failure) Message() string {
	var cause struct {
		Message string `json:"errorMessage"`
	}
	if json.Unmarshal([]byte(f.Cause), &cause) != nil || cause.Message == "" {
		return f.Error
	}
	return fmt.Sprintf("%.*s", maxFailureMessage, cause.Message)
}
