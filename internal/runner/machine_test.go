package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"
)

type Busy struct{}

func (Busy) Error() string { return "try later" }

const catchAll = `,"Catch":[{"ErrorEquals":["States.ALL"],"ResultPath":"$.a.why","Next":"Z"}]`

// fanOut starts a child for each item, two at a time; a child calls F.
var fanOut = `{"Type":"Choice","Choices":[{"Variable":"$.job","IsPresent":true,"Next":"T"}],"Default":"M"},"T":` + call("") + `,
	"M":{"Type":"Map","ItemsPath":"$.items","ResultPath":"$.items","MaxConcurrency":2,"Next":"Z","ItemProcessor":{"StartAt":"C","States":{
		"C":{"Type":"Task","Resource":"` + startChild + `","Parameters":{"StateMachineArn":"${StateMachine}","Input":{"job.$":"$"}},
			"ResultSelector":{"n.$":"$.Output.in.job"},"End":true}}}}`

// failing makes a machine whose F returns each error in turn, and then echoes its payload.
func failing(t testing.TB, states string, errs ...error) *Machine {
	queue := make(chan error, len(errs))
	for _, err := range errs {
		queue <- err
	}
	close(queue)
	f := func(_ context.Context, payload []byte) ([]byte, error) { return payload, <-queue }
	return &Machine{Definition: mustCompile(t, define(states)), Functions: map[string]Function{"F": f}, Name: "t"}
}

// outcome gives the output, the name of a failure, or the text of an abort.
func outcome(output []byte, err error) string {
	if failure := asFailure(err); failure != nil {
		return failure.Name
	} else if err != nil {
		return err.Error()
	}
	return string(output)
}

func TestSemantics(t *testing.T) {
	const (
		choose = `{"Type":"Choice","Choices":[{"Variable":"$.a","StringEquals":"","Next":"Z"}]}`
		wait   = `{"Type":"Wait","SecondsPath":"$.s","End":true}`
		fail   = `{"Type":"Fail","Error":"Bad","CausePath":"$.why"}`
	)
	x, y := &Error{Name: "X"}, &Error{Name: "Y"}
	two := call(`,"Retry":[{"ErrorEquals":["X"],"MaxAttempts":2},{"ErrorEquals":["States.ALL"],"IntervalSeconds":10}]`)
	full := `{"s":0,"b":"` + strings.Repeat("x", MaxPayload-14) + `"}`
	for _, c := range []struct {
		name, states, input           string
		errs                          []error
		want                          string
		seconds, history, transitions int
	}{
		{"task", call(""), ``, nil, `{"in":{}}`, 0, 9, 4},
		{"execution id", strings.Replace(call(""), `"$"`, `"$$.Execution.Id"`, 1), ``, nil, `{"in":"t-1"}`, 0, 9, 4},
		{"not JSON", call(""), `{`, nil, "InvalidExecutionInput", 0, 0, 0},
		{"choice", choose, `{"a":""}`, nil, `{"a":""}`, 0, 6, 4},
		{"null is no string", choose, `{"a":null}`, nil, "States.NoChoiceMatched", 0, 3, 3},
		{"choice minds case", choose, `{"A":""}`, nil, runtimeError, 0, 3, 3},
		{"wait", wait, `{"s":7}`, nil, `{"s":7}`, 7, 4, 3},
		{"negative wait", wait, `{"s":-1}`, nil, runtimeError, 0, 3, 3},
		{"fail", fail, `{"why":"no"}`, nil, "Bad", 0, 3, 3},
		{"fail without cause", fail, `{}`, nil, runtimeError, 0, 3, 3},
		{"own counters", two, ``, []error{x, y, x, y}, `{"in":{}}`, 1 + 10 + 2 + 20, 21, 8},
		{"spent retrier is final", two, ``, []error{x, x, x}, "X", 3, 12, 5},
		{"max delay", call(`,"Retry":[{"ErrorEquals":["X"],"BackoffRate":9,"MaxDelaySeconds":4}]`), ``, []error{x, x, x, x}, "X", 9, 15, 6},
		{"catch", call(catchAll), `{"b":1}`, []error{&Busy{}},
			`{"a":{"why":{"Error":"Busy","Cause":"{\"errorMessage\":\"try later\",\"errorType\":\"Busy\"}"}},"b":1}`, 0, 9, 4},
		{"catch into a scalar", call(catchAll), `{"a":1}`, []error{x}, "States.ResultPathMatchFailure", 0, 6, 3},
		{"outermost type", call(""), ``, []error{fmt.Errorf("a: %w", Busy{})}, "wrapError", 0, 6, 3},
		{"named error", call(""), ``, []error{messages.InvokeResponse_Error{Type: "Named"}}, "Named", 0, 6, 3},
		{"abort", call(catchAll), ``, []error{ErrAbort}, ErrAbort.Error(), 0, 6, 3},
		{"runtime is not caught", call(`,"ResultSelector":{"a.$":"$.no"}` + catchAll), ``, nil, runtimeError, 0, 6, 3},
		{"input at the limit", wait, full, nil, full, 0, 4, 3},
		{"input past the limit", wait, full + " ", nil, dataLimit, 0, 0, 0},
		{"payload past the limit", call(catchAll), full, nil, dataLimit, 0, 3, 3},
		{"result past the limit", call(catchAll), strings.Replace(full, "x", "", 20), nil, dataLimit, 0, 6, 3},
		{"history limit", `{"Type":"Pass","Next":"A"}`, ``, nil, runtimeError, 0, MaxHistory, 12499 + 2},
		{"children", fanOut, `{"items":[1,2,3]}`, nil, `{"items":[{"n":1},{"n":2},{"n":3}]}`, 0, 10 + 3*8, 8 + 3*5},
		{"no items", fanOut, `{"items":[]}`, nil, `{"items":[]}`, 0, 10, 5},
		{"null items", fanOut, `{"items":null}`, nil, runtimeError, 0, 5, 4},
		{"failed child", fanOut, `{"items":[1]}`, []error{x}, taskFailed, 0, 14, 9},
		{"aborted child", fanOut, `{"items":[1]}`, []error{ErrAbort}, ErrAbort.Error(), 0, 14, 9},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, start := failing(t, c.states, c.errs...), time.Now()
				if got := outcome(m.Run(t.Context(), []byte(c.input))); got != c.want {
					t.Errorf("got %.200s, want %.200s", got, c.want)
				}
				got := [3]int{int(time.Since(start).Seconds()), m.Stats().LongestHistory, m.Stats().Transitions}
				if want := [3]int{c.seconds, c.history, c.transitions}; got != want {
					t.Errorf("seconds, history and transitions are %v, want %v", got, want)
				}
			})
		})
	}
}

func TestTimeAndConcurrency(t *testing.T) {
	for _, c := range []struct {
		name, states          string
		timeout, cancel, took time.Duration
		want                  string
		usage                 Usage
	}{
		{"two at a time", fanOut, 0, time.Hour, 2 * time.Minute, `{"items":[{"n":1},{"n":2},{"n":3}]}`, Usage{3, 3 * time.Minute}},
		{"timeout", call(""), time.Second, time.Hour, time.Second, "Sandbox.Timedout", Usage{1, time.Second}},
		{"cancel is not caught", call(catchAll), 0, time.Second, time.Second, context.DeadlineExceeded.Error(), Usage{1, time.Second}},
	} {
		synctest.Test(t, func(t *testing.T) {
			m, start := failing(t, c.states), time.Now()
			m.Timeouts = map[string]time.Duration{"F": c.timeout}
			m.Functions["F"] = func(ctx context.Context, payload []byte) ([]byte, error) {
				select {
				case <-ctx.Done():
				case <-time.After(time.Minute):
				}
				return payload, ctx.Err()
			}
			ctx, cancel := context.WithTimeout(t.Context(), c.cancel)
			defer cancel()
			got := outcome(m.Run(ctx, []byte(`{"items":[1,2,3]}`)))
			if usage := m.Stats().Functions["F"]; got != c.want || time.Since(start) != c.took || usage != c.usage {
				t.Errorf("%s: got %s after %s with %v", c.name, got, time.Since(start), usage)
			}
		})
	}
}

func TestAnInvocationPastLambdasQuotaIsRefused(t *testing.T) {
	for quota, refused := range map[int]bool{1: true, 2: false} {
		synctest.Test(t, func(t *testing.T) {
			m := failing(t, fanOut)
			m.Concurrency = quota
			m.Functions["F"] = func(_ context.Context, payload []byte) ([]byte, error) {
				time.Sleep(time.Minute)
				return payload, nil
			}
			_, err := m.Run(t.Context(), []byte(`{"items":[1,2,3]}`))
			if strings.Contains(fmt.Sprint(err), "Rate Exceeded") != refused {
				t.Errorf("with a quota of %d: %v", quota, err)
			}
		})
	}
}

func TestJitterFollowsTheSeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took := func(seed uint64) time.Duration {
			m, start := failing(t, call(`,"Retry":[{"ErrorEquals":["Busy"],"JitterStrategy":"FULL"}]`), Busy{}, Busy{}), time.Now()
			m.Seed = seed
			if _, err := m.Run(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			return time.Since(start)
		}
		if a, again, b := took(1), took(1), took(2); a != again || a == b || max(a, b) >= 3*time.Second {
			t.Errorf("seeds 1, 1 and 2 waited %s, %s and %s", a, again, b)
		}
	})
}

func TestEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := failing(t, call(`,"Retry":[{"ErrorEquals":["Busy"],"MaxAttempts":1}]`+catchAll), Busy{}, Busy{})
		var got []string
		m.Observe = func(e Event) { got = append(got, fmt.Sprintf("%s/%s/%s/%d", e.Kind, e.State, e.Error, e.Attempt)) }
		if _, err := m.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		want := strings.Fields("entered/A//0 retried/A/Busy/1 caught/A/Busy/2 exited/A//0 entered/Z//0 exited/Z//0 ended///0")
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAChildNamesItsParentAndPassesItsMessageUp(t *testing.T) {
	m, parents := failing(t, fanOut, errors.New("no <route>")), map[string]string{}
	m.Observe = func(e Event) { parents[e.Execution] = e.Parent }
	_, err := m.Run(t.Context(), []byte(`{"items":[1]}`))
	if err == nil || err.Error() != "States.TaskFailed: no <route>" || parents["t-2"] != "t-1" {
		t.Errorf("got %v, with parents %v", err, parents)
	}
}

func BenchmarkTaskWithOneKiB(b *testing.B) {
	m, input := failing(b, call("")), []byte(`{"a":"`+strings.Repeat("x", 1024)+`"}`)
	for b.Loop() {
		if _, err := m.Run(b.Context(), input); err != nil {
			b.Fatal(err)
		}
	}
}
