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

const (
	A, B, C, vendor = rig.A, rig.B, rig.C, rig.Vendor
)

func times(n int, action string) []string { return slices.Repeat([]string{action}, n) }

func expectStates(t *testing.T, r *rig.Rig, want string) {
	t.Helper()
	steps := slices.DeleteFunc(r.States, func(state string) bool { return strings.HasSuffix(state, "?") })
	if got := strings.Join(steps, " "); got != want {
		t.Fatalf("the states were\n%s\nand should be\n%s", got, want)
	}
}

// connected returns a rig with a live peering, and a clean call log.
func connected(t *testing.T, config ...string) (r *rig.Rig, a, b *sandbox.VPC) {
	r = rig.New(t)
	r.Configure(config...)
	a, b = r.Pair()
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ResetCalls()
	return r, a, b
}

func TestTagToTrafficAndBack(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2, "peerage:allow", string(A))
	web, db := a.AddGroup("web"), b.AddGroup("db")
	db.Tag("peerage:ingress", "tcp/5432 from "+web.Ref())
	client, server := a.Subnets[0].AddInterface(web), b.Subnets[2].AddInterface(db)
	a.Main.AddRoute("0.0.0.0/0", "igw-0abc1234")
	before := r.Snapshot()
	r.TakeEvents()

	a.Tag("peerage:peer", b.Ref())
	r.Deliver()
	expectStates(t, r, "Lease Plan Request Accept WaitUntilActive CheckActive DNS Routes Rules Record Done")
	r.ExpectJoined(a, b)
	if pcx := a.PeeringWith(b); !pcx.DNS(a) || !pcx.DNS(b) || !sandbox.Reaches(client, server, 5432).OK || sandbox.Reaches(client, server, 22).OK {
		t.Fatalf("DNS or the rule is wrong:\n%s", r.Snapshot())
	}
	if own := r.TakeEvents(); len(own) > 0 {
		t.Fatalf("Peerage's own call was forwarded: %s", own[0])
	}
	r.ExpectQuiet()

	a.Untag("peerage:peer")
	r.Deliver()
	expectStates(t, r, "Lease WaitToPlan Plan RemoveRules RemoveRoutes Disconnect Record WaitToPlan Plan Record Done")
	r.ExpectNetwork(before)
	r.Expect(link.Removed, a)
	r.ExpectQuiet()
}

func TestEveryBlockInEveryTableAcrossRegions(t *testing.T) {
	r := rig.New(t)
	b := r.AddVPC(sandbox.VPCSpec{Account: B, Region: rig.West, CIDR: "10.2.0.0/16", IPv6: true, Tags: network.Tags{"peerage:allow": string(A)}})
	a := r.AddVPC(sandbox.VPCSpec{Account: A, CIDR: "10.1.0.0/16", IPv6: true, Tags: network.Tags{"peerage:peer": string(b.ID)}})
	for i, vpc := range []*sandbox.VPC{a, b, b} {
		r.Must(vpc.AddBlock(fmt.Sprintf("10.1%d.0.0/16", i)))
		vpc.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.1%d.0.0/24", i), Table: vpc.AddTable()})
	}
	edge := a.AddEdgeTable()
	r.Sweep()
	r.ExpectJoined(a, b)
	if _, routed := edge.Route("10.2.0.0/16"); routed || !sandbox.FlowsIPv6(a.Subnets[1], b.Subnets[2]).OK {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestIPv6OnOneSideIsNotRouted(t *testing.T) {
	r := rig.New(t)
	a := r.VPC(A, 1, "peerage:allow", string(B))
	b := r.AddVPC(sandbox.VPCSpec{Account: B, CIDR: "10.2.0.0/16", IPv6: true, Tags: network.Tags{"peerage:peer": a.Ref()}})
	r.Sweep()
	r.ExpectJoined(a, b)
	if routes := r.Count("", "CreateRoute"); routes != 6 {
		t.Fatalf("%d routes were made", routes)
	}
	r.ExpectQuiet()
}

func TestBothTagsGiveOnePeeringAndALateEventChangesNothing(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	before := r.Snapshot()
	a.Tag("peerage:peer", b.Ref())
	b.Tag("peerage:peer", a.Ref())
	events := r.TakeEvents()
	for _, event := range slices.Concat(events, events) {
		r.Clock.Go(func() { r.Start(string(event)) })
	}
	r.Clock.Wait()
	r.ExpectJoined(a, b)
	if r.Count("", "CreateVpcPeeringConnection") != 1 || r.Count("", "CreateRoute") != 6 {
		t.Fatal(r.Changes())
	}
	a.Untag("peerage:peer")
	b.Untag("peerage:peer")
	r.Start(string(events[0]))
	r.ExpectNetwork(before)
	r.ExpectQuiet()
}

func TestManualStartLastsUntilDisconnected(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	before := r.Snapshot()
	r.OrderPair("plan", a, b)
	r.ExpectChanges()
	r.Start(fmt.Sprintf(`{"requester": %q, "accepter": {"vpc": %q, "dns": "off"}}`, a.ID, b.Ref()))
	r.ExpectJoined(a, b)
	if a.PeeringWith(b).DNS(b) {
		t.Fatal("the entry's option was lost")
	}
	r.ExpectQuiet()
	r.OrderPair("disconnect", b, a)
	r.ExpectNetwork(before)
	r.ExpectQuiet()

	a.Tag("peerage:peer", b.Ref())
	b.Tag("peerage:allow", string(A))
	r.Deliver()
	r.ExpectJoined(a, b)
}

func TestDisconnectOfATaggedLinkLastsUntilConnected(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 1h}")
	r.OrderPair("disconnect", a, b)
	r.Expect(link.Denied, a, "operator")
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.ExpectQuiet()
	r.OrderPair("connect", a, b)
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
}

func TestManualStartWaitsForItsVPC(t *testing.T) {
	r := rig.New(t)
	a := r.VPC(A, 1)
	r.Start(fmt.Sprintf(`{"requester": %q, "accepter": "222222222222/Name=db"}`, a.Ref()))
	r.Expect(link.Waiting, a, "Name=db")
	b := r.VPC(B, 2, "Name", "db")
	r.Sweep()
	r.ExpectJoined(a, b)
	r.OrderPair("disconnect", a, b)
	r.Expect(link.Removed, b)
	r.ExpectQuiet()
}

func TestRequestByHand(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["*", "*"], effect: allow}]`)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	pcx, err := a.Request(b)
	r.Must(err)
	r.Deliver()
	r.Expect(link.NeedsApproval, b, "peerage:allow") // a rule alone never accepts it
	r.ExpectChanges()

	b.Tag("peerage:allow", string(A))
	r.Deliver()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()

	r.ResetCalls()
	r.Must(pcx.Delete(a))
	r.Deliver()
	r.ExpectChanges(times(6, "DeleteRoute")...)
	r.Expect(link.Removed, a)
	r.ExpectQuiet()
}

func TestRequestThatItsMakerAcceptsIsLeftAlone(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	pcx, err := a.Request(b)
	r.Must(err)
	r.Deliver()
	r.Must(pcx.Accept())
	r.Deliver()
	r.Expect(link.Removed, a)
	r.ExpectChanges()
}

func TestFoundPeeringIsCompletedAndNeverDeleted(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	pcx, err := b.Peer(a)
	r.Must(err)
	a.Main.AddRoute("10.2.0.0/16", pcx.ID)
	before := r.Snapshot()
	a.TagAll(network.Tags{"peerage:peer": b.Ref(), "peerage:name": "db"})
	b.Tag("peerage:allow", string(A))
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
	a.Untag("peerage:peer", "peerage:name")
	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectNetwork(before)
	r.ExpectQuiet()
}

func TestBadInputFailsBeforeAnyCall(t *testing.T) {
	r := rig.New(t)
	for _, input := range []string{`{"vpc": "vpc-0abc1234"}`, `{"job": {"link": {"kind": "peering"}}}`, `{"action": "approve"}`} {
		if _, err := r.Try(input); err == nil || !strings.Contains(err.Error(), "requester") || len(r.Calls()) > 0 {
			t.Errorf("%s gives %v after %d calls", input, err, len(r.Calls()))
		}
	}
}

func TestThrottlingIsRetriedAndAFailureIsRecorded(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Fail(sandbox.Fault{Action: "CreateRoute", Code: "RequestLimitExceeded", Skip: 1, Times: 12})
	mend := r.Fail(sandbox.Fault{Action: "CreateRoute", Account: B, Code: "InternalError"})
	if run, err := r.Try("{}"); err != nil || run.Failed != 1 {
		t.Fatal(run, err)
	}
	expectStates(t, r, "Lease Plan Request Accept WaitUntilActive CheckActive DNS Routes Record WaitToPlan Plan Routes Record Failed")
	r.Expect(link.Waiting, a, "InternalError", string(B))
	if lease := r.Records()[0].Lease; lease.Execution != "" {
		t.Fatalf("the lease is still held: %+v", lease)
	}
	mend()
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
}

func TestTheWaitForActiveIsBounded(t *testing.T) {
	r := rig.New(t)
	r.ActiveTime = time.Hour
	a, b := r.Pair()
	r.Sweep()
	r.Expect(link.Waiting, a, "provisioning")
	if r.Count("", "ModifyVpcPeeringConnectionOptions") > 0 {
		t.Fatal("DNS was set before the connection was active")
	}
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestLongPlanGoesInPages(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	for i := range 150 {
		a.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.1.%d.0/24", 50+i), Table: a.AddTable()})
	}
	b.Tag("peerage:cidrs", "10.2.0.0/20 10.2.16.0/20 10.2.32.0/20")
	before := r.Snapshot()
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
	r.OrderPair("disconnect", a, b)
	r.ExpectNetwork(before)
}

func TestHistorySaysWhatChangedAndWhy(t *testing.T) {
	r, a, b := connected(t)
	id := r.Expect(link.Connected, a)
	r.Start(fmt.Sprintf(`{"action": "reject", "link": %q, "by": "ops", "reason": "audit"}`, id))
	history, err := r.Hub.Env.Ledger.History(t.Context(), id)
	r.Must(err)
	told := fmt.Sprintf("%+v", history)
	for _, want := range []string{"add route " + string(a.Main.ID) + " 10.2.0.0/16", "peerage:allow on " + string(b.ID), "Order:reject", "By:ops", "remove connection", r.Hub.Env.Config.Digest} {
		if !strings.Contains(told, want) {
			t.Errorf("the history lacks %q:\n%s", want, told)
		}
	}
	for _, call := range r.Calls() {
		if call.ChangesNetwork() && !rig.IsStatusTag(call) && call.Session != network.SessionPrefix+string(id) {
			t.Errorf("%s was made in session %s", call, call.Session)
		}
	}
}
