package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// task runs a Task with its Retry and Catch. Only the first retrier that matches an error is asked.
func (x *execution) task(ctx context.Context, s *state, input []byte) (output []byte, next string, err error) {
	used := make([]int, len(s.Retry))
	for attempt := 1; ; attempt++ {
		output, err = x.attempt(ctx, s, input)
		failure := asFailure(err)
		if failure == nil {
			return output, s.Next, err
		}
		i := firstMatch(s.Retry, failure.Name)
		if i < 0 || used[i] >= s.Retry[i].MaxAttempts {
			return x.catch(s, input, failure, attempt)
		}
		x.emit(Event{Kind: Retried, State: s.name, Document: input, Attempt: attempt}, failure)
		delay := s.Retry[i].delay(used[i])
		if s.Retry[i].JitterStrategy == "FULL" {
			delay = x.machine.jitter(delay)
		}
		if err := x.clock.Sleep(ctx, delay); err != nil {
			return nil, "", err
		}
		used[i]++
		x.machine.count(func(s *Stats) { s.Transitions++ })
	}
}

func (x *execution) catch(s *state, input []byte, failure *Error, attempt int) (output []byte, next string, err error) {
	i := firstMatch(s.Catch, failure.Name)
	if i < 0 {
		return nil, "", failure
	}
	x.emit(Event{Kind: Caught, State: s.name, Document: input, Attempt: attempt}, failure)
	output, err = s.Catch[i].ResultPath.set(input, encode(failure))
	return output, s.Catch[i].Next, err
}

func (x *execution) attempt(ctx context.Context, s *state, input []byte) ([]byte, error) {
	payload, err := s.payload.render(input, x.quotedID)
	if err != nil {
		return nil, err
	}
	if err := x.machine.checkSize(payload, "the payload of "+s.name); err != nil {
		return nil, err
	}
	var result []byte
	if s.function != "" {
		result, err = x.invoke(ctx, s.function, payload)
	} else {
		result, err = x.startChild(ctx, payload)
	}
	if err != nil {
		return nil, err
	}
	if err := x.machine.checkSize(result, "the result of "+s.name); err != nil {
		return nil, err
	}
	return x.shape(s, input, result)
}

// shape applies ResultSelector, ResultPath and OutputPath, in that order.
func (x *execution) shape(s *state, input, result []byte) (_ []byte, err error) {
	if s.ResultSelector != nil {
		if result, err = s.ResultSelector.render(result, x.quotedID); err != nil {
			return nil, err
		}
	}
	if result, err = s.ResultPath.set(input, result); err != nil {
		return nil, err
	}
	return s.OutputPath.get(result)
}

// invoke calls a function. Unlike Lambda it cannot stop one, so an overrun shows when the function returns.
func (x *execution) invoke(ctx context.Context, name string, payload []byte) ([]byte, error) {
	if err := x.record(ctx, 3); err != nil { // TaskScheduled, Started, and Succeeded or Failed
		return nil, err
	}
	function, timeout := x.machine.Functions[name], x.machine.Timeouts[name]
	if function == nil {
		return nil, &Error{"Lambda.ResourceNotFoundException", "the machine has no function " + name}
	}
	if !x.machine.admit() {
		return nil, &Error{"Lambda.TooManyRequestsException", "Rate Exceeded."}
	}
	defer x.machine.leave()
	start, bounded := x.clock.Now(), ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		bounded, cancel = x.clock.WithDeadline(ctx, start.Add(timeout))
		defer cancel()
	}
	response, err := function(bounded, payload)
	took := x.clock.Now().Sub(start)
	x.machine.count(func(s *Stats) {
		usage := s.Functions[name]
		s.Functions[name] = Usage{usage.Invocations + 1, usage.Duration + took}
		s.LongestInvocation = max(s.LongestInvocation, took)
	})
	switch {
	case errors.Is(err, ErrAbort):
		return nil, ErrAbort
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timeout > 0 && (took >= timeout || bounded.Err() != nil):
		return nil, lambdaError("Sandbox.Timedout", fmt.Sprintf("%s timed out after %s", name, timeout))
	case err != nil:
		return nil, functionError(err)
	}
	return invokeResult(name, response)
}

func invokeResult(name string, response []byte) ([]byte, error) {
	if response = bytes.TrimSpace(response); len(response) == 0 {
		response = []byte("null")
	}
	if !json.Valid(response) {
		return nil, &Error{runtimeError, name + " returned something that is not JSON"}
	}
	return slices.Concat([]byte(`{"ExecutedVersion":"$LATEST","Payload":`), response, []byte(`,"StatusCode":200}`)), nil
}

// startChild runs a child execution. Its description holds both its input and its output, and so counts both toward the limit.
func (x *execution) startChild(ctx context.Context, input []byte) ([]byte, error) {
	if err := x.record(ctx, 4); err != nil { // TaskScheduled, Started, Submitted, and Succeeded or Failed
		return nil, err
	}
	type description struct {
		ExecutionArn, Status string
		Input, Output        json.RawMessage `json:",omitempty"`
		Error, Cause         string          `json:",omitempty"`
	}
	child := cmp.Or(x.machine.Starts, x.machine).newExecution(x.id)
	output, err := child.run(ctx, input)
	if failure := asFailure(err); failure != nil {
		return nil, &Error{taskFailed, string(encode(description{child.id, "FAILED", input, nil, failure.Name, failure.Cause}))}
	}
	if err != nil {
		return nil, err
	}
	return encode(description{ExecutionArn: child.id, Status: "SUCCEEDED", Input: input, Output: output}), nil
}
