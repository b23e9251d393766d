package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/sandbox/simclock"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// fakeEngine plays executions back. Each poll of the root lets the next few events happen.
type fakeEngine struct {
	stepFunctions
	events   []happening
	happened int
	end      sfn.DescribeExecutionOutput
	// polled sees each poll, and may fail it.
	polled               func(n int) error
	polls                int
	startErr, historyErr error
	// forwards ignores ReverseOrder.
	forwards bool
	read     map[string]int
}

type happening struct {
	arn string
	types.HistoryEvent
}

func (f *fakeEngine) StartExecution(context.Context, *sfn.StartExecutionInput, ...func(*sfn.Options)) (*sfn.StartExecutionOutput, error) {
	return &sfn.StartExecutionOutput{ExecutionArn: aws.String("root")}, f.startErr
}

func (f *fakeEngine) DescribeExecution(context.Context, *sfn.DescribeExecutionInput, ...func(*sfn.Options)) (*sfn.DescribeExecutionOutput, error) {
	if f.polls++; f.polled != nil {
		if err := f.polled(f.polls); err != nil {
			return nil, err
		}
	}
	if f.happened = min(f.happened+3, len(f.events)); f.happened < len(f.events) {
		return &sfn.DescribeExecutionOutput{Status: types.ExecutionStatusRunning}, nil
	}
	return &f.end, nil
}

func (f *fakeEngine) GetExecutionHistory(_ context.Context, in *sfn.GetExecutionHistoryInput, _ ...func(*sfn.Options)) (*sfn.GetExecutionHistoryOutput, error) {
	f.read[*in.ExecutionArn]++
	var events []types.HistoryEvent
	for _, h := range f.events[:f.happened] {
		if h.Id = int64(len(events) + 1); h.arn == *in.ExecutionArn {
			events = append(events, h.HistoryEvent)
		}
	}
	if in.ReverseOrder && !f.forwards {
		slices.Reverse(events)
	}
	from, _ := strconv.Atoi(aws.ToString(in.NextToken))
	out := &sfn.GetExecutionHistoryOutput{Events: events[from:]}
	if len(out.Events) > 2 {
		out.Events, out.NextToken = out.Events[:2], aws.String(strconv.Itoa(from+2))
	}
	return out, f.historyErr
}

func entered(arn, state, input string) happening {
	return happening{arn, types.HistoryEvent{StateEnteredEventDetails: &types.StateEnteredEventDetails{Name: &state, Input: &input}}}
}

func exited(arn, state, output string) happening {
	return happening{arn, types.HistoryEvent{StateExitedEventDetails: &types.StateExitedEventDetails{Name: &state, Output: &output}}}
}

// engineWith returns a sweep that says it has work on so many links, and has run one of them.
func engineWith(links int, namesChildAtOnce bool) *fakeEngine {
	child, submitted := aws.String(`{"ExecutionArn": "child"}`), &types.TaskSubmittedEventDetails{}
	if namesChildAtOnce {
		submitted.Output = child
	}
	mapExited := exited("root", statemachine.StateRunLinks, "{}")
	mapExited.Type = types.HistoryEventTypeMapStateExited
	return &fakeEngine{
		read: map[string]int{},
		end:  sfn.DescribeExecutionOutput{Status: types.ExecutionStatusSucceeded, Output: aws.String(`{"links": ["L"]}`)},
		events: []happening{
			entered("root", "Sweep", "{}"),
			entered("root", statemachine.StateRunLinks, fmt.Sprintf(`{"started": %d, "jobs": [{"link": {}}]}`, links)),
			entered("root", statemachine.StateRunLink, `{"link": {}}`),
			{"root", types.HistoryEvent{TaskSubmittedEventDetails: submitted}},
			exited("child", "Lease", `{"id": "L", "epoch": 1}`),
			entered("child", "Routes", "{}"),
			{"child", types.HistoryEvent{TaskFailedEventDetails: &types.TaskFailedEventDetails{Error: aws.String("Throttled"), Cause: aws.String(`{"errorMessage": "slow down"}`)}}},
			exited("child", "Routes", `{"id": "L", "did": ["add route a", "add route b"]}`),
			exited("child", "Record", `{"id": "L", "state": "connected"}`),
			{"child", types.HistoryEvent{Type: types.HistoryEventTypeExecutionSucceeded}},
			{"root", types.HistoryEvent{TaskSucceededEventDetails: &types.TaskSucceededEventDetails{Output: child}}},
			mapExited,
			entered("root", "Report", "{}"),
		},
	}
}

// follow runs a sweep as a deployed command does, and returns the lines of its progress.
func follow(ctx context.Context, f *fakeEngine) (steps.Run, []string, error) {
	var stderr strings.Builder
	m := &machine{client: f, arn: "the-machine", clock: simclock.New(time.Unix(0, 0))}
	b := &backend{app: &app{err: screen.New(&stderr)}, execute: m.run}
	output, err := b.start(ctx, []byte("{}"))
	var lines []string
	for line := range strings.Lines(stderr.String()) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return output, lines, err
}

func TestFollowerShowsEachStepOnce(t *testing.T) {
	forwards, flaky := engineWith(1, true), engineWith(1, true)
	forwards.forwards = true
	flaky.polled = func(n int) error {
		return []error{nil, sandbox.Error("ExecutionDoesNotExist", "not yet"), sandbox.Error("ThrottlingException", "slow down")}[n%3]
	}
	want := []string{
		"Sweep reading every account", "RunLinks work on 1 link", "L Lease taken", "L Routes Throttled: slow down",
		"L Routes add route a", "L Routes add route b", "L Record connected",
	}
	for name, f := range map[string]*fakeEngine{
		"child named at its start": engineWith(1, true), "child named at its end": engineWith(1, false), "history oldest first": forwards, "flaky polls": flaky,
	} {
		output, lines, err := follow(t.Context(), f)
		if diff := cmp.Diff(want, lines); diff != "" || err != nil || len(output.Links) != 1 {
			t.Errorf("%s: got %v, %v, and progress (-want +got):\n%s", name, output.Links, err, diff)
		}
	}
}

func TestFollowerOnlyCountsManyLinks(t *testing.T) {
	f := engineWith(smallRun+1, true)
	_, lines, err := follow(t.Context(), f)
	if err != nil || f.read["child"] > 0 || !slices.Contains(lines, "link 1 of 9") {
		t.Errorf("got %v, %d reads of a child's history, and %q", err, f.read["child"], lines)
	}
}

func TestFollowerNeedsNoHistory(t *testing.T) {
	f := engineWith(1, true)
	f.historyErr = sandbox.Error("AccessDeniedException", "no")
	if output, _, err := follow(t.Context(), f); err != nil || len(output.Links) != 1 {
		t.Errorf("got %v, %v", output.Links, err)
	}
}

func TestFollowerExplainsFailures(t *testing.T) {
	for want, spoil := range map[string]func(*fakeEngine, context.CancelFunc){
		"there is no state machine the-machine. Deploy it with `make deploy`, or add --local": func(f *fakeEngine, _ context.CancelFunc) {
			f.startErr = sandbox.Error(noMachine, "gone")
		},
		"there is no link": func(f *fakeEngine, _ context.CancelFunc) {
			f.end = sfn.DescribeExecutionOutput{Status: types.ExecutionStatusFailed, Error: aws.String("BadInput"), Cause: aws.String(`{"errorMessage": "there is no link"}`)}
		},
		"execution root ended as ABORTED": func(f *fakeEngine, _ context.CancelFunc) { f.end.Status = types.ExecutionStatusAborted },
		"cannot follow the execution: no route\nThe execution goes on": func(f *fakeEngine, _ context.CancelFunc) {
			f.polled = func(int) error { return errors.New("no route") }
		},
		"interrupted. The execution goes on": func(f *fakeEngine, cancel context.CancelFunc) {
			f.polled = func(int) error { cancel(); return nil }
		},
	} {
		f := engineWith(1, true)
		ctx, cancel := context.WithCancel(t.Context())
		spoil(f, cancel)
		if _, _, err := follow(ctx, f); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		cancel()
	}
}
