package steps

import (
	"context"
	"encoding/json"
	"fmt"
)

// Call is what a Task state sends to its function.
type Call struct {
	// Step is the state's name.
	Step      string `json:"step"`
	Execution string `json:"execution"`
	// One of these is set: the execution's input for its first state, and its document for any later one.
	Input json.RawMessage `json:"input,omitempty"`
	Run   *Run            `json:"run,omitempty"`
	Task  *Task           `json:"task,omitempty"`
}

// Handler is one Lambda function. It returns the execution's next document: a Run or a Task.
type Handler[Document any] func(context.Context, *Env, Call) (Document, error)

// Bind returns a handler as the Lambda runtime calls it.
func Bind[Document any](env *Env, handler Handler[Document]) func(context.Context, Call) (Document, error) {
	return func(ctx context.Context, call Call) (Document, error) { return handler(ctx, env, call) }
}

// UnknownStep returns the error for a call that has reached the wrong function, or one of another release.
func UnknownStep(call Call) error {
	return &Fault{fmt.Sprintf("this function has no step %q. Deploy the functions and the state machine together", call.Step)}
}
