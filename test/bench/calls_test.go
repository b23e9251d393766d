package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func calls(r *rig.Rig) int {
	return r.Count(sandbox.ServiceEC2, "") + r.Count(sandbox.ServiceSTS, "") + r.Count(sandbox.ServiceRAM, "")
}

// coldStart gives the rig a hub with two accounts, one region and no session.
func coldStart(r *rig.Rig) {
	r.Configure("regions: [us-east-1]", `accounts: ["111111111111", "222222222222"]`)
	r.ResetCalls()
}

func pairs(t *testing.T, n int) *rig.Rig {
	r := rig.With(t, sandbox.Options{})
	for i := range n {
		r.VPC(rig.A, i, "peerage:peer", r.VPC(rig.B, 100+i, "peerage:allow", string(rig.A)).Ref())
	}
	coldStart(r)
	return r
}

// timeToTraffic tags a VPC and delivers the event. It returns the time until every subnet reaches the peer.
func timeToTraffic(r *rig.Rig, a, b *sandbox.VPC) (took time.Duration) {
	r.TakeEvents()
	a.Tag("peerage:peer", b.Ref())
	start, event := r.Clock.Now(), r.TakeEvents()[0]
	stop := r.After(func(c *sandbox.Call) error {
		if c.Action == "CreateRoute" && (c.Account == a.Account || c.Account == b.Account) {
			took = r.Clock.Now().Sub(start)
		}
		return nil
	})
	defer stop()
	r.Start(string(event))
	r.ExpectJoined(a, b)
	return took
}

func TestOnePair(t *testing.T) {
	r := pairs(t, 0)
	a, b := r.VPC(rig.A, 1), r.VPC(rig.B, 2, "peerage:allow", string(rig.A))
	took := timeToTraffic(r, a, b)
	atMost(t, "EC2 and STS calls to connect one pair, by event", calls(r), 45, "")
	atMost(t, "Event to traffic", took.Seconds(), 10, " s")
	atMost(t, "State transitions for one new link, both executions", r.Hub.Machine.Stats().Transitions, 30, "")
	show("Cost of one new link", fmt.Sprintf("$%.5f", dollars(r)), "")

	coldStart(r)
	a.Untag("peerage:peer")
	r.Deliver()
	r.Expect(link.Removed, a)
	show("EC2 and STS calls to remove one pair", fmt.Sprint(calls(r)), "")
}

func callsToRemoveAll(r *rig.Rig) int {
	for _, vpc := range r.VPCs() {
		vpc.Untag("peerage:peer")
	}
	coldStart(r)
	r.Sweep()
	if states := r.CountStates(); len(states) != 1 || states[link.Removed] == 0 {
		r.T.Fatal(r.Status())
	}
	return calls(r)
}

func TestManyPairs(t *testing.T) {
	for _, n := range []int{10, 100} {
		r := pairs(t, n)
		if r.Sweep(); n == 10 {
			atMost(t, "EC2 and STS calls to connect ten", calls(r), 400, "")
		}
		coldStart(r)
		if r.Sweep(); r.Writes() > 0 || len(r.Peerings()) != n {
			t.Fatal(r.Status())
		}
		atMost(t, fmt.Sprintf("EC2 and STS calls to check %d with nothing to do", n), calls(r), 20, "")
		if n == 10 {
			atMost(t, "EC2 and STS calls to remove ten", callsToRemoveAll(r), 380, "")
		}
	}
}

func TestFloodDelaysNoOtherAccount(t *testing.T) {
	r := rig.With(t, sandbox.Options{Throttle: true})
	noisy := r.VPC(rig.C, 3, "peerage:allow", string(rig.B))
	r.VPC(rig.B, 4, "peerage:peer", noisy.Ref())
	r.Sweep()
	alone := timeToTraffic(r, r.VPC(rig.A, 1), r.VPC(rig.B, 2, "peerage:allow", string(rig.A)))

	a, b := r.VPC(rig.A, 11), r.VPC(rig.B, 12, "peerage:allow", string(rig.A))
	var flooded time.Duration
	reads := 0
	r.After(func(c *sandbox.Call) error {
		if c.Account == rig.C {
			reads++
		}
		return nil
	})
	for i := range 1000 {
		r.TakeEvents()
		noisy.Tag("peerage:name", fmt.Sprint("name-", i))
		event := r.TakeEvents()[0]
		if r.Clock.Go(func() { r.Start(string(event)) }); i == 500 {
			r.Clock.Go(func() { flooded = timeToTraffic(r, a, b) })
		}
		r.Clock.Advance(60 * time.Millisecond)
	}
	r.Clock.Wait()
	if name := noisy.Peerings()[0].TagsIn(noisy.Scope)["Name"]; name != "name-999" {
		t.Errorf("the last event was lost: the connection is named %q", name)
	}
	atMost(t, "Delay to another account's link from 1,000 events in a minute", max(flooded-alone, 0).Seconds(), 0, " s")
	atMost(t, "EC2 calls in the flooding account", reads, 1000, "")
}
