package scenario

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

var wholeOrganization = []string{"organization: {id: o-ab12cd34ef}", "accounts: []"}

// pairIn adds two VPCs that want a link, in the nth account and the one after it.
func pairIn(r *rig.Rig, n int) (a, b *sandbox.VPC) {
	b = r.VPC(rig.Account(n+1), 2, "peerage:allow", string(rig.Account(n)))
	return r.VPC(rig.Account(n), 1, "peerage:peer", b.Ref()), b
}

// connectedPairs returns an organization with n links, each between two accounts of its own.
func connectedPairs(t *testing.T, n int) (r *rig.Rig, pairs [][2]*sandbox.VPC) {
	r = rig.With(t, sandbox.Options{})
	for i := range n {
		a, b := pairIn(r, 2*i)
		pairs = append(pairs, [2]*sandbox.VPC{a, b})
	}
	r.Configure(wholeOrganization...)
	r.Sweep()
	r.Clock.Advance(15 * time.Minute)
	return r, pairs
}

func expectCounts(r *rig.Rig, want map[link.State]int) {
	r.T.Helper()
	if got := r.CountStates(); !maps.Equal(got, want) {
		r.T.Fatalf("the links are %v, and should be %v\n%.3000s", got, want, r.Status())
	}
}

func expectMessages(r *rig.Rig, want int) {
	r.T.Helper()
	if len(r.Messages) != want {
		r.T.Fatalf("there are %d messages, and should be %d: %.2000q", len(r.Messages), want, r.Messages)
	}
}

// timeToStatus sweeps, and returns how long it took until a VPC's status tag said connected.
func timeToStatus(r *rig.Rig, vpc *sandbox.VPC) time.Duration {
	r.T.Helper()
	start := r.Clock.Now()
	var took time.Duration
	defer r.After(func(*sandbox.Call) error {
		if took == 0 && strings.HasPrefix(statusOf(vpc), "connected") {
			took = r.Clock.Now().Sub(start)
		}
		return nil
	})()
	_, err := r.Try("{}")
	r.Must(err)
	if took == 0 {
		r.T.Fatalf("%s has the status %q", vpc.ID, statusOf(vpc))
	}
	return took
}

func TestABlipOfOrganizationsChangesNoLink(t *testing.T) {
	r, _ := connectedPairs(t, 5)
	r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "TooManyRequestsException"})
	a, b := r.VPC(rig.Account(0), 3), r.VPC(rig.Account(1), 4, "peerage:allow", "o-ab12cd34ef")
	a.Tag("peerage:peer", b.Ref())
	run := r.Sweep()
	r.ExpectJoined(a, b)
	expectCounts(r, map[link.State]int{link.Connected: 6})
	expectMessages(r, 0)
	if run.Started != 1 || len(run.Problems) != 1 || !strings.Contains(run.Problems[0], "cannot read organization") {
		t.Errorf("%d links were started, and the problems are %q", run.Started, run.Problems)
	}
}

func TestALongOutageOfOrganizationsAddsNothingAndBlocksNothing(t *testing.T) {
	r, _ := connectedPairs(t, 5)
	mend := r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "TooManyRequestsException"})
	for range 5 {
		r.Sweep()
		r.Clock.Advance(15 * time.Minute)
	}
	a, b := r.VPC(rig.Account(0), 3), r.VPC(rig.Account(1), 4, "peerage:allow", "o-ab12cd34ef")
	a.Tag("peerage:peer", b.Ref())
	_, err := r.Try("{}")
	r.Must(err)
	expectApart(r, a, b)
	expectCounts(r, map[link.State]int{link.Connected: 5, link.Waiting: 1})
	expectMessages(r, 0)

	mend()
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestOneCauseSendsOneMessage(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"a role is gone":          {Service: sandbox.ServiceSTS, Account: rig.Account(0), Code: "AccessDenied"},
		"Organizations is denied": {Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.With(t, sandbox.Options{})
			hub := r.VPC(rig.Account(0), 200, "peerage:allow", "o-ab12cd34ef")
			for i := 1; i <= 6; i++ {
				r.VPC(rig.Account(i), i, "peerage:peer", hub.Ref())
			}
			r.Configure(wholeOrganization...)
			r.Sweep()
			r.Clock.Advance(time.Hour)
			hub.AddTable()
			r.Fail(fault)
			r.Sweep()
			if states := r.CountStates(); states[link.Blocked]+states[link.Degraded] != 6 {
				t.Fatal(r.Status())
			}
			expectMessages(r, 1)
		})
	}
}

func TestOneRefusalOfManyLinksSendsOneMessage(t *testing.T) {
	r := rig.New(t)
	for i := range 6 {
		r.VPC(A, i, "peerage:peer", r.VPC(B, 100+i, "peerage:allow", string(A)).Ref())
	}
	r.Fail(sandbox.Fault{Action: "CreateRoute", Account: B, Code: "UnauthorizedOperation"})
	r.Sweep()
	expectCounts(r, map[link.State]int{link.Degraded: 6})
	expectMessages(r, 1)
}

func TestTwoCausesSendTwoMessages(t *testing.T) {
	r, _ := connectedPairs(t, 2)
	r.Clock.Advance(time.Hour)
	r.Fail(sandbox.Fault{Service: sandbox.ServiceSTS, Account: rig.Account(0), Code: "AccessDenied"})
	r.Fail(sandbox.Fault{Service: sandbox.ServiceSTS, Account: rig.Account(2), Code: "AccessDenied"})
	r.Sweep()
	expectMessages(r, 2)
}

func TestARegionThatIsDownDelaysNoOther(t *testing.T) {
	inWest := func(c *sandbox.Call) bool { return c.Service == sandbox.ServiceEC2 && c.Region == rig.West }
	for name, breakRegion := range map[string]func(*rig.Rig){
		"it hangs": func(r *rig.Rig) { r.Hang(inWest) },
		"it fails": func(r *rig.Rig) { r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Region: rig.West}) },
	} {
		for _, partSize := range []int{0, 60} {
			t.Run(fmt.Sprint(name, " with parts of ", partSize), func(t *testing.T) {
				r, _ := connectedPairs(t, 3)
				for i := range 400 {
					r.Account(rig.Account(i))
				}
				a, b := pairIn(r, 398)
				r.Hub.Env.PartSize = partSize
				breakRegion(r)
				if took := timeToStatus(r, a); took > time.Minute {
					t.Errorf("the healthy link took %s", took)
				}
				r.ExpectJoined(a, b)
				expectCounts(r, map[link.State]int{link.Connected: 4})
				if run := r.Sweep(); run.Started > 0 || !strings.Contains(strings.Join(run.Problems, "\n"), "cannot read region eu-west-1") {
					t.Errorf("%d links were started, and the problems are %q", run.Started, run.Problems)
				}
			})
		}
	}
}

func TestSomeAccountsThatHangAreNotTakenForTheirRegion(t *testing.T) {
	r, _ := connectedPairs(t, 1)
	for i := range 100 {
		r.Account(rig.Account(i))
	}
	a, b := pairIn(r, 98)
	r.Hang(func(c *sandbox.Call) bool {
		return c.Service == sandbox.ServiceEC2 && c.Account >= rig.Account(10) && c.Account < rig.Account(50)
	})
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestAnAccountInTroubleDelaysNoOtherLink(t *testing.T) {
	for name, trouble := range map[string]func(*rig.Rig){
		"it is throttled": func(r *rig.Rig) {
			r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: A, Code: "RequestLimitExceeded"})
		},
		"it hangs": func(r *rig.Rig) {
			r.Hang(func(c *sandbox.Call) bool { return c.Service == sandbox.ServiceEC2 && c.Account == A })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.With(t, sandbox.Options{})
			hub := r.VPC(A, 200, "peerage:allow", string(B))
			for i := range 40 { // half of these are connected when the trouble starts
				if i == 20 {
					r.Sweep()
				}
				r.VPC(B, i, "peerage:peer", hub.String())
			}
			healthy := r.VPC(C, 100, "peerage:peer", r.VPC(C, 101, "peerage:allow", string(C)).Ref())
			trouble(r)
			if took := timeToStatus(r, healthy); took > time.Minute {
				t.Errorf("the healthy link took %s", took)
			}
			expectCounts(r, map[link.State]int{link.Connected: 21, link.Waiting: 20})
			expectMessages(r, 0)
		})
	}
}

// No read shows this trouble, so the sweep cannot put those links last.
func TestAnAccountWhoseWritesAreThrottledDoesNotFillEveryPlace(t *testing.T) {
	r := rig.With(t, sandbox.Options{})
	hub := r.VPC(A, 200, "peerage:allow", string(B))
	for i := range 40 {
		r.VPC(B, i, "peerage:peer", hub.Ref())
	}
	b := r.VPC(C, 101, "peerage:allow", string(C))
	a := r.VPC(C, 100, "peerage:peer", b.Ref())
	r.Fail(sandbox.Fault{Action: "CreateRoute", Account: A, Code: "RequestLimitExceeded"})
	r.Clock.AfterFunc(time.Minute, func() {
		if !meet(a, b) {
			t.Error("the healthy link is not there after a minute")
		}
	})
	_, err := r.Try("{}")
	r.Must(err)
}

func TestSteadyProgressUnderThrottlingEndsConnected(t *testing.T) {
	r := rig.With(t, sandbox.Options{})
	a, b := r.Pair()
	for range 100 {
		a.AddTable()
	}
	calls := 0
	r.Before(func(c *sandbox.Call) error {
		if c.Action != "CreateRoute" {
			return nil
		}
		calls++
		if calls%2 == 0 {
			return sandbox.Error("RequestLimitExceeded", "Request limit exceeded.")
		}
		return nil
	})
	r.Sweep()
	r.ExpectJoined(a, b)
	r.Expect(link.Connected, a)
}

func TestAPassingFailureDoesNotHideWhatNeedsAPerson(t *testing.T) {
	r := rig.New(t)
	b := r.VPC(B, 2)
	a := r.VPC(A, 1, "peerage:peer", b.String())
	r.Sweep()
	id := r.Expect(link.NeedsApproval, a)
	r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: B, Code: "RequestLimitExceeded"})
	if run, err := r.Try(fmt.Sprintf(`{"action": "resume", "link": %q}`, id)); err != nil || run.Failed != 1 {
		t.Fatal(run, err)
	}
	r.Expect(link.NeedsApproval, a)
}

func TestAFirstRolloutFitsALambdaQuotaOfTen(t *testing.T) {
	r := rig.With(t, sandbox.Options{})
	for i := range 600 {
		pairIn(r, 2*i)
	}
	r.Configure(append(wholeOrganization, "regions: [us-east-1]")...)
	r.Hub.Machine.Concurrency = 10
	r.Sweep()
	expectCounts(r, map[link.State]int{link.Connected: 600})
}

func TestTheSweepsLeaseOutlastsItsReads(t *testing.T) {
	for _, partSize := range []int{0, 6} {
		r := rig.New(t)
		r.Configure("timing: {lease: 9s}")
		r.Hub.Env.PartSize = partSize
		r.Hang(func(c *sandbox.Call) bool { return c.Service == sandbox.ServiceEC2 && c.Account == C })
		r.Clock.Go(func() { r.Sweep() })
		for range 7 {
			r.Clock.Advance(5 * time.Second)
			lease, err := r.Hub.Env.Ledger.Sweeper(t.Context())
			if err != nil || !lease.Active(r.Clock.Now()) {
				t.Fatalf("after %s, the lease is %+v, %v", r.Clock.Elapsed(), lease, err)
			}
		}
		r.Clock.Wait()
		if lease, _ := r.Hub.Env.Ledger.Sweeper(t.Context()); lease.Active(r.Clock.Now()) {
			t.Errorf("the lease is still held: %+v", lease)
		}
	}
}

func TestPagesPassOnTheirFailures(t *testing.T) {
	t.Run("status tags", func(t *testing.T) {
		r := rig.With(t, sandbox.Options{})
		for i := range 101 {
			r.VPC(A, i, "peerage:allow", string(B))
		}
		r.Fail(sandbox.Fault{Action: "CreateTags", Code: "UnauthorizedOperation"})
		if run := r.Sweep(); len(run.Problems) == 0 || !strings.Contains(run.Problems[0], network.StatusTag) {
			t.Errorf("the problems are %q", run.Problems)
		}
	})
	t.Run("links", func(t *testing.T) {
		r := rig.With(t, sandbox.Options{})
		for i := range 101 {
			r.VPC(A, i).Subnets[0].Tag("peerage:share", string(B))
		}
		r.Fail(sandbox.Fault{Action: "TransactWriteItems", Code: "AccessDeniedException"})
		if run, err := r.Try("{}"); err != nil || run.Failed != 101 || run.Started != 101 {
			t.Errorf("%d of %d failed, %v", run.Failed, run.Started, err)
		}
	})
}
