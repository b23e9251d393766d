package reconcile

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

type changes = []link.Change

var (
	now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	connection = link.Resource{Type: link.Connection}
	rule       = link.Resource{Type: link.Rule, In: "sg-1"}
	wide       = link.Resource{Type: link.Route, In: "rtb-1", Destination: network.To(netip.MustParsePrefix("10.2.0.0/16"))}
	narrow     = link.Resource{Type: link.Route, In: "rtb-1", Destination: network.To(netip.MustParsePrefix("10.2.1.0/24"))}

	request    = link.Change{Op: link.Add, Resource: connection, Phase: link.PhaseRequest}
	accept     = link.Change{Op: link.Accept, Resource: connection, Phase: link.PhaseAccept}
	addNarrow  = link.Change{Op: link.Add, Resource: narrow, Phase: link.PhaseRoutes, Target: "pcx-1"}
	removeRule = link.Change{Op: link.Remove, Resource: rule, Phase: link.PhaseRemoveRules}
	removeWide = link.Change{Op: link.Remove, Resource: wide, Phase: link.PhaseRemoveRoutes, Target: "pcx-1"}
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Prefix{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAPassTakesWhatCanBeDoneNow(t *testing.T) {
	deferred := addNarrow
	deferred.Deferred = true
	swap := changes{addNarrow, removeWide}
	givenUp := []link.Refusal{{Resource: narrow, Final: true}}
	full := slices.Repeat(changes{addNarrow}, changesPerPass)
	for name, tc := range map[string]struct {
		plan    plan.Plan
		refused []link.Refusal
		want    changes
		replan  bool
	}{
		"everything":                       {plan.Plan{Changes: swap}, nil, swap, false},
		"a stale change is tried again":    {plan.Plan{Changes: swap}, []link.Refusal{{Resource: narrow}}, swap, false},
		"a deferred route keeps the old":   {plan.Plan{Changes: changes{deferred, removeWide}, Replan: true}, nil, nil, true},
		"a refused route is a dead end":    {plan.Plan{Changes: swap, Replan: true}, givenUp, nil, false},
		"but not while AWS is busy":        {plan.Plan{Changes: swap, Replan: true, Outcome: plan.Outcome{State: link.Working, Reason: "busy"}}, givenUp, nil, true},
		"other changes go past a refusal":  {plan.Plan{Changes: changes{addNarrow, removeRule}, Replan: true}, givenUp, changes{removeRule}, true},
		"a plan that just fits":            {plan.Plan{Changes: full, Activating: true}, nil, full, false},
		"a longer plan takes another pass": {plan.Plan{Changes: slices.Concat(full, swap)}, nil, full, true},
	} {
		want := steps.Pass{State: tc.plan.State, Reason: tc.plan.Reason, Activating: tc.plan.Activating, Planned: now, Changes: tc.want, Replan: tc.replan}
		check(t, name, startPass(tc.plan, tc.refused, now), want)
	}
}

func TestAPassSkipsTheStatesThatHaveNoWork(t *testing.T) {
	const record, dns = statemachine.StateRecord, statemachine.StateDNS
	for name, tc := range map[string]struct {
		pass                            steps.Pass
		first, onceConnected, onceBuilt string
	}{
		"nothing to do":          {steps.Pass{}, record, record, record},
		"a new link":             {steps.Pass{Changes: changes{request, accept, addNarrow}, Activating: true}, statemachine.StateRequest, dns, record},
		"accept before the poll": {steps.Pass{Changes: changes{accept}, Activating: true}, statemachine.StateAccept, record, record},
		"poll before the routes": {steps.Pass{Changes: changes{addNarrow}, Activating: true}, statemachine.StateCheckActive, dns, record},
		"only the poll":          {steps.Pass{Activating: true}, statemachine.StateCheckActive, record, record},
		"make, and then break":   {steps.Pass{Changes: changes{addNarrow, removeWide}}, statemachine.StateRoutes, dns, statemachine.StateRemoveRoutes},
		"rules go before routes": {steps.Pass{Changes: changes{removeRule, removeWide}}, statemachine.StateRemoveRules, dns, statemachine.StateRemoveRules},
		"halted":                 {steps.Pass{Changes: changes{addNarrow, removeWide}, Halted: true}, record, record, record},
	} {
		got := []string{firstState(tc.pass), stateOnceConnected(tc.pass, link.Peering), stateOnceBuilt(tc.pass)}
		check(t, name, got, []string{tc.first, tc.onceConnected, tc.onceBuilt})
	}
	check(t, "an attachment has no DNS phase", stateOnceConnected(steps.Pass{Changes: changes{addNarrow}}, link.Transit), statemachine.StateSegment)
}

func TestARemovalNeedsAFreshPlanToAgree(t *testing.T) {
	retargeted := removeWide
	retargeted.Target = "pcx-2"
	for name, tc := range map[string]struct {
		fresh plan.Plan
		want  bool
	}{
		"it agrees":                      {plan.Plan{Changes: changes{removeRule, removeWide}}, true},
		"the route is wanted again":      {plan.Plan{Changes: changes{removeRule}}, false},
		"the route points elsewhere":     {plan.Plan{Changes: changes{retargeted}}, false},
		"its replacement is missing":     {plan.Plan{Changes: changes{addNarrow, removeWide}}, false},
		"the brake has not counted it":   {plan.Plan{Changes: changes{removeWide}, Due: true, Memory: link.Memory{Removal: &link.Removal{}}}, false},
		"the brake holds the rest of it": {plan.Plan{Changes: changes{removeWide}, Due: true, Memory: link.Memory{Removal: &link.Removal{Held: 1}}}, true},
		"the mode has turned to observe": {plan.Plan{Changes: changes{removeWide}, Observed: true}, false},
	} {
		check(t, name, stillRemoves(tc.fresh, removeWide), tc.want)
	}
}

func TestNeedsAnotherPass(t *testing.T) {
	replan := steps.Pass{Replan: true}
	for name, tc := range map[string]struct {
		task   steps.Task
		wanted int
		want   bool
	}{
		"done":                         {steps.Task{Seen: 1}, 1, false},
		"the plan asks for more":       {steps.Task{Pass: replan}, 0, true},
		"asked for meanwhile":          {steps.Task{Seen: 1}, 2, true},
		"idle for too long":            {steps.Task{Pass: replan, Idle: maxIdle}, 0, false},
		"idle, but asked for again":    {steps.Task{Pass: replan, Idle: maxIdle}, 1, true},
		"out of passes, however asked": {steps.Task{Pass: replan, Passes: maxPasses}, 1, false},
		"failed, however asked":        {steps.Task{Pass: replan, Failure: &steps.Failure{}}, 1, false},
	} {
		check(t, name, needsAnotherPass(tc.task, link.Lease{Wanted: tc.wanted}), tc.want)
	}
}

func TestWhatWentWrongWorsensTheOutcome(t *testing.T) {
	quota := []link.Refusal{{Reason: "quota"}}
	for name, tc := range map[string]struct {
		pass    steps.Pass
		refused []link.Refusal
		state   link.State
		reason  string
	}{
		"nothing went wrong":          {steps.Pass{State: link.Connected}, nil, link.Connected, ""},
		"a refusal degrades":          {steps.Pass{State: link.Connected, Replan: true}, quota, link.Degraded, "quota"},
		"a refused removal blocks":    {steps.Pass{State: link.Removing, Reason: "untagged"}, quota, link.Blocked, "untagged; quota"},
		"a worse state stays":         {steps.Pass{State: link.NeedsApproval, Reason: "approve it"}, quota, link.NeedsApproval, "approve it; quota"},
		"unfinished work waits":       {steps.Pass{State: link.Working, Replan: true}, nil, link.Waiting, "AWS has not finished; the next sweep goes on from here"},
		"an unfinished removal stays": {steps.Pass{State: link.Removing, Replan: true}, nil, link.Removing, ""},
	} {
		check(t, name, outcomeOf(steps.Task{Pass: tc.pass}, tc.refused), plan.Outcome{State: tc.state, Reason: tc.reason})
	}
	failed := steps.Task{Pass: steps.Pass{State: link.Connected}, Failure: &steps.Failure{Error: "Fault", Cause: `{"errorMessage": "no table"}`}}
	check(t, "a failure blocks", outcomeOf(failed, nil), plan.Outcome{State: link.Blocked, Reason: "the last run failed: no table. The next sweep tries again"})
}

func TestAPassIsBoundedInChangesAndInBytes(t *testing.T) {
	ofSize := func(bytes int) link.Change { return link.Change{Tags: network.Tags{"k": strings.Repeat("x", bytes)}} }
	for name, tc := range map[string]struct {
		changes changes
		want    int
	}{
		"a few":                    {changes{request, accept}, 2},
		"too many":                 {slices.Repeat(changes{addNarrow}, changesPerPass+1), changesPerPass},
		"too large":                {slices.Repeat(changes{ofSize(bytesPerPass / 3)}, 5), 2},
		"the first goes in anyway": {changes{ofSize(bytesPerPass), addNarrow}, 1},
	} {
		check(t, name, len(firstPage(tc.changes)), tc.want)
	}
}
