package audit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/test/rig"
)

// unknown stands for a sweep whose line has no count, and so leaves the alarm as it is.
const unknown = -1

func alarmAfter(r *rig.Rig, sweep func() steps.Run) int {
	r.T.Helper()
	var log bytes.Buffer
	r.Hub.Env.Log = slog.New(slog.NewJSONHandler(&log, nil))
	sweep()
	for text := range strings.Lines(log.String()) {
		line := struct {
			Msg         string
			DeniedPaths int
		}{DeniedPaths: unknown}
		r.Must(json.Unmarshal([]byte(text), &line))
		if line.Msg == "sweep finished" {
			return line.DeniedPaths
		}
	}
	r.T.Fatal("no sweep finished")
	return 0
}

func expectAlarm(r *rig.Rig, sweep func() steps.Run, want int) {
	r.T.Helper()
	if got := alarmAfter(r, sweep); got != want {
		r.T.Fatalf("the sweep reports %d denied paths, want %d", got, want)
	}
}

// wholeAndInParts runs a test on a rig, and on one whose sweeps have a part for each account.
func wholeAndInParts(t *testing.T, policy string, test func(*rig.Rig)) {
	for _, size := range []int{0, 1} {
		t.Run(fmt.Sprint("part size ", size), func(t *testing.T) {
			r := rig.New(t)
			r.Configure(policy)
			r.Hub.Env.PartSize = size
			test(r)
		})
	}
}

func TestOnlyASweepThatSeesEverythingClearsTheAlarm(t *testing.T) {
	wholeAndInParts(t, deny(A, B), func(r *rig.Rig) {
		a := r.VPC(A, 1)
		p := routedPeering(r, a, r.VPC(B, 2))
		r.Sweep() // which records that the peering is denied
		expectAlarm(r, r.Sweep, 1)
		expectAlarm(r, r.ScheduledSweep, unknown)

		mend := r.Fail(sandbox.Fault{Action: "DescribeRouteTables", Code: "UnauthorizedOperation"})
		expectAlarm(r, r.Sweep, unknown)
		mend()
		r.Must(p.Delete(a))
		expectAlarm(r, r.Sweep, 0)
	})
}

func TestAPartThatFailsDoesNotClearTheAlarm(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	r.Hub.Env.PartSize = 1
	r.Before(func(c *sandbox.Call) error {
		if data, _ := json.Marshal(c.Input); c.Mutating && strings.Contains(string(data), "-found") {
			return sandbox.Error("AccessDeniedException", "no")
		}
		return nil
	})
	expectAlarm(r, func() steps.Run { run, _ := r.Try("{}"); return run }, unknown)
}

func TestTheAlarmSeesAParticipantAtTheFarEndOfAOneWayPath(t *testing.T) {
	wholeAndInParts(t, deny(A, B), func(r *rig.Rig) {
		a, host := r.VPC(A, 1), r.VPC(C, 3)
		routeAll(a, "10.3.0.0/16", peer(r, a, host).ID)
		expectAlarm(r, r.Sweep, 0)
		share(r, host.Subnets[0], string(B))
		expectAlarm(r, r.Sweep, 1)
	})
}

func TestTheSweepAfterOneThatClosesAPathClearsTheAlarm(t *testing.T) {
	r := rig.New(t)
	r.Pair()
	r.Sweep()
	r.Configure(deny(A, B))
	expectAlarm(r, r.ScheduledSweep, 1)
	expectAlarm(r, r.ScheduledSweep, 0)
}

func TestWithNoDenyTheAlarmCostsNoCall(t *testing.T) {
	wholeAndInParts(t, `policy: [{between: ["*", "*"], effect: approve}]`, func(r *rig.Rig) {
		routedPeering(r, r.VPC(A, 1), r.VPC(B, 2))
		expectAlarm(r, r.ScheduledSweep, 0)
		expectAlarm(r, r.ScheduledSweep, 0)
		for _, action := range []string{"DescribeTransitGateways", "GetResourceShareAssociations", "DescribeRouteTables"} {
			if r.Count("", action) > 0 {
				r.T.Errorf("the sweep called %s", action)
			}
		}
	})
}

func TestTheAlarmCountsTheRulesThatTheAuditFindsBroken(t *testing.T) {
	eachTangle(t, 20, func(n *tangle) int {
		for _, vpc := range n.vpcs {
			vpc.Untag("peerage:transit")
		}
		share(n.Rig, pick(n, n.vpcs).Subnets[0], string(C))
		n.configure(denyPair(n.vpcs[2], n.vpcs[3]), denyPair(n.vpcs[0], n.vpcs[4]), fmt.Sprintf("{between: [%q, %q], effect: deny}", n.vpcs[5].Account, C))
		broken := len(audit.ByCause(ofKind(examine(n.Rig), audit.DeniedPath)))
		n.Hub.Env.PartSize = n.random.IntN(2)
		expectAlarm(n.Rig, n.Sweep, broken)
		return broken
	})
}

func TestWhatADenyAddsToTheCallsOfASweep(t *testing.T) {
	calls := func(policy string) (full, quick int) {
		r := rig.New(t)
		r.Configure(policy, "regions: [us-east-1]", `accounts: ["111111111111"]`)
		r.VPC(A, 1)
		count := func(sweep func() steps.Run) int {
			r.ResetCalls()
			sweep()
			return r.Count(sandbox.ServiceEC2, "") + r.Count(sandbox.ServiceRAM, "")
		}
		return count(r.Sweep), count(r.ScheduledSweep)
	}
	without, _ := calls("policy: []")
	if full, quick := calls(deny(A, B)); full > without+3 || quick != 1 {
		t.Errorf("where nothing takes part, a full sweep makes %d calls against %d, and a quick one %d", full, without, quick)
	}
}
