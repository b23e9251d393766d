package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestGrace(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 10m}")
	a.Untag("peerage:peer")
	r.Deliver()
	r.Expect(link.Removing, a)
	r.ExpectQuiet()
	r.Clock.Advance(9 * time.Minute)
	a.Tag("peerage:peer", b.Ref())
	r.Deliver()
	r.Expect(link.Connected, a)

	a.Untag("peerage:peer")
	r.Deliver()
	r.Clock.Advance(9 * time.Minute)
	r.Sweep()
	r.ExpectChanges()

	a.Tag("peerage:peer", "vpc-12") // it came back, with a typo
	r.Clock.Advance(2 * time.Minute)
	r.Sweep()
	r.ExpectChanges()
	a.Untag("peerage:peer") // and is withdrawn anew
	r.Sweep()
	r.ExpectChanges()
	r.Clock.Advance(11 * time.Minute)
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.ExpectQuiet()
}

func TestDisabledAndDeletedActAtOnce(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 1h}")
	b.Tag("peerage:enabled", "no")
	r.Deliver()
	r.Expect(link.Waiting, a, "peerage:enabled")
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.ExpectQuiet()
	b.Untag("peerage:enabled")
	r.Deliver()
	r.ExpectJoined(a, b)

	b.Delete()
	r.Deliver()
	r.Expect(link.Removed, b, "does not exist")
	if _, routed := a.Main.Route("10.2.0.0/16"); routed {
		t.Fatal(r.Snapshot())
	}
	r.Sweep()
	r.Expect(link.Waiting, a, string(b.ID))
}

func TestPause(t *testing.T) {
	r, a, b := connected(t)
	id := r.Expect(link.Connected, a)
	r.Order("pause", id)
	a.Main.DeleteRoute("10.2.0.0/16")
	r.Deliver()
	a.Untag("peerage:peer")
	r.Sweep()
	r.ExpectChanges()
	r.ExpectQuiet()
	if _, err := r.Try(fmt.Sprintf(`{"action": "reject", "link": %q}`, id)); err == nil || !strings.Contains(err.Error(), "resume") {
		t.Fatal(err)
	}
	a.Tag("peerage:peer", b.Ref())
	r.Order("resume", id)
	r.ExpectChanges("CreateRoute")
}

func TestOrderStopsARunThatIsUnderWay(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	before := r.Snapshot()
	r.Clock.Go(func() { r.Sweep() })
	r.Clock.Advance(2 * time.Second) // while it waits for the connection to become active
	r.OrderPair("disconnect", a, b)
	r.Clock.Wait()
	r.ExpectNetwork(before)
	if slices.Contains(r.Changes(), "CreateRoute") || !slices.Contains(r.Changes(), "AcceptVpcPeeringConnection") {
		t.Fatal(r.Changes())
	}
}

func TestObserveChangesNothing(t *testing.T) {
	r, a, b := connected(t)
	r.Configure("mode: observe")
	a.Untag("peerage:peer")
	c := r.VPC(C, 3, "peerage:peer", b.Ref())
	b.Tag("peerage:allow", string(C))
	r.Sweep()
	r.Expect(link.Waiting, a, "observe")
	r.Expect(link.Waiting, c, "observe")
	if r.Writes() > 0 || len(r.Plan().Links[0].Changes) == 0 {
		t.Fatal(r.Calls())
	}
	r.ExpectQuiet()
}

// star connects n VPCs of A to one of C.
func star(t *testing.T, n int) (r *rig.Rig, hub *sandbox.VPC, spokes []*sandbox.VPC) {
	r = rig.New(t)
	r.Configure("maxRemovals: 2")
	hub = r.VPC(C, 100, "peerage:allow", string(A))
	for i := range n {
		spokes = append(spokes, r.VPC(A, i, "peerage:peer", hub.Ref()))
	}
	r.Sweep()
	r.ResetCalls()
	return r, hub, spokes
}

func TestBrakeHoldsAllThatFallDueTogether(t *testing.T) {
	for name, withdraw := range map[string]func(*rig.Rig, *sandbox.VPC){
		"one tag, by event": func(r *rig.Rig, hub *sandbox.VPC) { hub.Untag("peerage:allow"); r.Deliver() },
		"one config change": func(r *rig.Rig, _ *sandbox.VPC) {
			r.Configure("maxRemovals: 2", `policy: [{between: ["*", "*"], effect: deny}]`)
			r.Sweep()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, hub, spokes := star(t, 3)
			withdraw(r, hub)
			r.Expect(link.Blocked, spokes[0], "sync --allow-removals 3")
			r.Clock.Advance(time.Hour)
			r.ExpectQuiet()
			r.Start(`{"allowRemovals": 2}`)
			r.ExpectChanges()
			if len(r.Messages) != 1 {
				t.Fatal(r.Messages)
			}
			r.Start(`{"allowRemovals": 3}`)
			if r.Count("", "DeleteVpcPeeringConnection") != 3 {
				t.Fatal(r.Status())
			}
			r.ExpectQuiet()
		})
	}
}

func TestBrakeCountsRemovalsThatComeOneByOne(t *testing.T) {
	r, hub, spokes := star(t, 5)
	for _, spoke := range spokes[:4] {
		spoke.Untag("peerage:peer")
		r.Deliver()
	}
	r.ExpectFlow(false, hub.Subnets[0], spokes[1].Subnets[0])
	r.ExpectJoined(hub, spokes[2])
	r.Sweep()
	r.Expect(link.Blocked, spokes[3], "--allow-removals 2")

	r.OrderPair("disconnect", hub, spokes[4]) // exempt
	r.ExpectFlow(false, hub.Subnets[0], spokes[4].Subnets[0])
	spokes[3].Tag("peerage:peer", hub.Ref())
	r.Deliver()
	r.Expect(link.Connected, spokes[3])
}

func TestStatusTag(t *testing.T) {
	r, a, b := connected(t)
	digest := func() string {
		status, ok := link.ParseStatus(a.Tags()[network.StatusTag])
		if !ok || status.State != link.Connected || status.Connected != 1 || status.Total != 1 {
			t.Fatal(a.Tags())
		}
		return status.Digest
	}
	first := digest()
	a.AddTable()
	r.Deliver()
	if digest() == first {
		t.Fatal("the digest does not cover the tables")
	}
	c := r.VPC(C, 3)
	a.Tag("peerage:peer", b.Ref()+" "+c.Ref())
	r.Deliver()
	if status := a.Tags()[network.StatusTag]; !strings.HasPrefix(status, "needs-approval 1/2 ") || len(status) > 256 {
		t.Fatal(status)
	}
	r.ExpectQuiet()
	a.Untag("peerage:peer")
	r.Deliver()
	if len(a.Tags())+len(c.Tags()) > 0 {
		t.Fatal(a.Tags(), c.Tags())
	}
}

func TestFailedReadRemovesNothingAndStopsNoOtherLink(t *testing.T) {
	for _, action := range []string{"AssumeRole", "DescribeVpcs", "DescribeRouteTables", "DescribeVpcPeeringConnections", "DescribeSecurityGroups"} {
		r, a, b := connected(t)
		r.Configure()
		r.Fail(sandbox.Fault{Action: action, Account: B, Code: "AccessDenied"})
		c := r.VPC(C, 3, "peerage:allow", string(A))
		a.Tag("peerage:peer:c", c.Ref())
		if run := r.Sweep(); !strings.Contains(strings.Join(run.Problems, ""), string(B)) {
			t.Fatal(action, run.Problems)
		}
		r.Expect(link.Blocked, b, string(B), "peerage doctor")
		r.ExpectJoined(a, b)
		r.ExpectJoined(a, c)
		r.ExpectQuiet()
	}
}

func TestALinkThatWasRequestedByHandComesBackWholeWithItsConsent(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2, "peerage:allow", string(A))
	_, err := a.Request(b)
	r.Must(err)
	r.Configure(between(A, B, "allow"))
	r.Sweep()
	r.ExpectJoined(a, b)
	r.Configure()
	b.Untag("peerage:allow")
	r.Fail(sandbox.Fault{Action: "DeleteVpcPeeringConnection", Code: "UnauthorizedOperation"})
	r.Sweep()
	expectApart(r, a, b)
	r.Configure(between(A, B, "allow"))
	b.Tag("peerage:allow", string(A))
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestARemovalThatTheSurveyDidNotSeeIsReadTwice(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Sweep()
	b.AddTable()
	beforeStep(r, "Plan", func() { a.Untag("peerage:peer") })
	r.Sweep()
	if states := strings.Join(r.States, " "); !strings.Contains(states, "Plan Planned? WaitToPlan Plan Planned? RemoveRoutes") {
		t.Errorf("the states were %s", states)
	}
}
