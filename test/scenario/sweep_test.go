package scenario

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

// oneAccountEach is a size of parts that leaves room for only one account.
const oneAccountEach = 1

// sweepLine is what the alarms read.
type sweepLine struct {
	Msg                                              string
	Links, NeedPerson, HeldRemovals, AccountProblems int
}

// sweepForAlarms sweeps, and returns the one line that it logs for the alarms.
func sweepForAlarms(r *rig.Rig) sweepLine {
	r.T.Helper()
	var log bytes.Buffer
	r.Hub.Env.Log = slog.New(slog.NewJSONHandler(&log, nil))
	r.Sweep()
	var found []sweepLine
	for text := range strings.Lines(log.String()) {
		var line sweepLine
		r.Must(json.Unmarshal([]byte(text), &line))
		if line.Msg == "sweep finished" {
			line.Msg = ""
			found = append(found, line)
		}
	}
	if len(found) != 1 {
		r.T.Fatalf("the sweep logged %v", found)
	}
	return found[0]
}

func wholeAndInParts(t *testing.T, test func(t *testing.T, partSize int)) {
	t.Run("whole", func(t *testing.T) { test(t, 0) })
	t.Run("in parts", func(t *testing.T) { test(t, oneAccountEach) })
}

func TestOnlyALinkThatNeedsAPersonCountsForTheAlarm(t *testing.T) {
	wholeAndInParts(t, func(t *testing.T, partSize int) {
		r := rig.New(t)
		r.Hub.Env.PartSize = partSize
		r.Pair()
		if got := sweepForAlarms(r); got != (sweepLine{Links: 1}) {
			t.Errorf("a healthy new link gives %+v", got)
		}
		r.VPC(A, 3, "peerage:peer", r.VPC(C, 4).Ref())
		for range 2 {
			if got := sweepForAlarms(r); got != (sweepLine{Links: 2, NeedPerson: 1}) {
				t.Errorf("a link with no consent gives %+v", got)
			}
		}
	})
}

func TestASweepInPartsDoesWhatAWholeOneDoes(t *testing.T) {
	var networks []string
	wholeAndInParts(t, func(t *testing.T, partSize int) {
		r := rig.New(t)
		g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
		a, b := r.Pair()
		x, y := spoke(r, A, 3, "prod"), spoke(r, B, 4, "prod")
		declared := [2]*sandbox.VPC{r.VPC(B, 5), r.VPCIn(C, rig.West, 6)}
		shared := r.VPC(C, 7).Subnets[0]
		shared.Tag("peerage:share", string(A))
		r.Configure(segments(g.Ref()), fmt.Sprintf("peerings: [{requester: %s, accepter: %s}]", declared[0].Ref(), declared[1].Ref()))
		r.Hub.Env.PartSize = partSize

		if run := r.Sweep(); run.Started != 5 {
			t.Errorf("%d links were started", run.Started)
		}
		r.ExpectJoined(a, b)
		r.ExpectJoined(x, y)
		r.ExpectJoined(declared[0], declared[1])
		expectShared(t, r, shared, A)
		r.ExpectQuiet()
		networks = append(networks, fmt.Sprint(r.CountStates(), statusOf(a), statusOf(b), statusOf(x), statusOf(declared[1])))

		a.Untag("peerage:peer")
		x.Untag("peerage:transit")
		y.Untag("peerage:transit")
		shared.Untag("peerage:share")
		r.Configure(segments(g.Ref()))
		r.Hub.Env.PartSize = partSize
		r.Sweep()
		r.Clock.Advance(2 * time.Minute)
		expectCounts(r, map[link.State]int{link.Removed: 5})
	})
	if len(networks) != 2 || networks[0] != networks[1] {
		t.Errorf("the two sweeps differ: %q", networks)
	}
}

func TestTheBrakeCountsAcrossParts(t *testing.T) {
	r := rig.New(t)
	hub := r.VPC(A, 200, "peerage:allow", "o-ab12cd34ef")
	for i := range 4 {
		r.VPC(rig.Account(i), i, "peerage:peer", hub.Ref())
	}
	r.Configure(append(wholeOrganization, "maxRemovals: 3")...)
	r.Hub.Env.PartSize = oneAccountEach
	r.Sweep()
	hub.Untag("peerage:allow")
	r.ResetCalls()
	if got := sweepForAlarms(r); got.HeldRemovals != 4 {
		t.Errorf("the alarms get %+v", got)
	}
	r.ExpectChanges()
	r.Expect(link.Blocked, hub, "--allow-removals 4")
	r.ExpectQuiet()
	r.Start(`{"allowRemovals": 4}`)
	expectCounts(r, map[link.State]int{link.NeedsApproval: 4})
}

func TestPartsFindABareIDAndALinkWhoseAccountsHaveLeft(t *testing.T) {
	r := rig.New(t)
	for i := range 70 {
		r.Account(rig.Account(i))
	}
	b := r.VPC(rig.Account(69), 2, "peerage:allow", string(A))
	a := r.VPC(A, 1, "peerage:peer", string(b.ID))
	r.Configure(wholeOrganization...)
	r.Hub.Env.PartSize = 12
	r.Sweep()
	r.ExpectJoined(a, b)

	r.Configure(`accounts: ["222222222222", "333333333333"]`)
	r.Hub.Env.PartSize = oneAccountEach
	r.Sweep()
	r.Expect(link.Blocked, a, "no longer managed")
}

func TestAPartThatFailsStopsNoOther(t *testing.T) {
	r := rig.New(t)
	r.Hub.Env.PartSize = oneAccountEach
	b := r.VPC(C, 2, "peerage:allow", string(C))
	a := r.VPC(C, 1, "peerage:peer", b.Ref())
	sweep := r.Hub.Machine.Functions[statemachine.SweepFunction]
	r.Hub.Machine.Functions[statemachine.SweepFunction] = func(ctx context.Context, payload []byte) ([]byte, error) {
		var call steps.Call
		r.Must(json.Unmarshal(payload, &call))
		if strings.HasSuffix(call.Run.Part, "-1") {
			return nil, errors.New("out of memory")
		}
		return sweep(ctx, payload)
	}
	run, err := r.Try("{}")
	r.ExpectJoined(a, b)
	if err != nil || run.Failed != 1 || len(run.Problems) != 1 || !strings.Contains(run.Problems[0], "part 1 of 3") {
		t.Errorf("%d failed, with the problems %q, %v", run.Failed, run.Problems, err)
	}
}

func TestAScheduledSweepOnlyListsTheVPCsWhereNothingTakesPart(t *testing.T) {
	wholeAndInParts(t, func(t *testing.T, partSize int) {
		r := rig.New(t)
		r.Hub.Env.PartSize = partSize
		a, b := r.Pair()
		idle := r.VPC(C, 3)
		callsInIdleScope := func(sweep func() steps.Run) (calls int) {
			r.Clock.Advance(15 * time.Minute)
			r.ResetCalls()
			sweep()
			for _, c := range r.Calls() {
				if c.Service == sandbox.ServiceEC2 && c.Scope == idle.Scope {
					calls++
				}
			}
			return calls
		}
		var got []int
		for range 10 {
			got = append(got, callsInIdleScope(r.ScheduledSweep))
		}
		got = append(got, callsInIdleScope(r.Sweep))
		if want := "[4 1 1 1 1 1 1 1 4 1 4]"; fmt.Sprint(got) != want {
			t.Errorf("the calls were %v, and should be %s", got, want)
		}

		// It still sees all that has a tag on its VPC or a link.
		a.Untag("peerage:peer")
		b.Subnets[0].Tag("peerage:share", string(A))
		idle.Subnets[0].Tag("peerage:share", string(A))
		r.ScheduledSweep()
		expectApart(r, a, b)
		expectCounts(r, map[link.State]int{link.Removed: 1, link.Connected: 1})

		r.Configure("maxRemovals: 5") // another config
		r.ScheduledSweep()
		expectShared(t, r, idle.Subnets[0], A)
	})
}
