package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const everywhere = "0.0.0.0/0"

func expectWayOut(r *rig.Rig, vpc *sandbox.VPC, boxes ...network.ID) {
	r.T.Helper()
	if out := sandbox.FlowsOut(vpc.Subnets[0]); out.OK != (len(boxes) > 0) || out.OK && !slices.Equal(rig.Boxes(out), boxes) {
		r.T.Fatalf("the way out should be by %v: %s\n%s", boxes, out, r.Status())
	}
}

func TestEgressJoinsNoSegmentsAndLeavesNothing(t *testing.T) {
	w := newWAN(t)
	out := w.Egress(C, rig.East, 200, "out")
	prod, dev := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "dev")
	w.Sweep()
	before := w.Snapshot()
	keepApart(w.Rig, prod, dev)
	w.use("prod/egress: out", "dev/egress: out")
	w.Sweep()
	expectWayOut(w.Rig, prod, out.Box)
	expectWayOut(w.Rig, dev, out.Box)
	w.Expect(link.Connected, out.VPC)
	expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16", "static 0.0.0.0/0",
		"blackhole 10.0.0.0/8", "blackhole 172.16.0.0/12", "blackhole 192.168.0.0/16", "blackhole 100.64.0.0/10")
	w.ExpectQuiet()
	w.use()
	w.Sweep()
	w.ExpectNetwork(before)
}

func TestADefaultRouteGoesOnlyIntoTablesThatAreUsedAndHaveNone(t *testing.T) {
	w := newWAN(t, "prod/egress: out")
	w.Egress(C, rig.East, 200, "out")
	prod := w.Spoke(A, rig.East, 1, "prod")
	public, spare := prod.AddTable(), prod.AddTable()
	public.AddRoute(everywhere, "igw-0abc1234")
	prod.Subnets[1].Use(public)
	w.Sweep()
	w.Expect(link.Connected, prod)
	if targetOf(public, everywhere) != "igw-0abc1234" || targetOf(spare, everywhere) != "" || targetOf(spare, "10.0.0.0/8") == "" {
		t.Fatal(w.Snapshot())
	}
	w.TakeEvents()
	prod.Subnets[2].Use(spare)
	w.Deliver()
	if targetOf(spare, everywhere) != w.east.ID {
		t.Fatal(w.Snapshot())
	}
}

func TestEgressWaitsForJustOneVPC(t *testing.T) {
	w := newWAN(t, "prod/egress: out")
	prod := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.Expect(link.Degraded, prod, "no egress VPC in us-east-1", "peerage:transit = core/out")
	expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16")
	w.TakeEvents()
	first := w.Egress(C, rig.East, 200, "out")
	w.Deliver()
	expectWayOut(w.Rig, prod, first.Box)

	second := w.Egress(C, rig.East, 201, "out")
	w.Deliver()
	w.Expect(link.Degraded, prod, "has 2 VPCs", "Take the others out")
	expectWayOut(w.Rig, prod, first.Box)
	first.Untag("peerage:transit")
	w.Deliver()
	expectWayOut(w.Rig, prod, second.Box)
	w.Expect(link.Connected, prod)
}

func TestAnEgressVPCWithNoWayOutIsNamed(t *testing.T) {
	w := newWAN(t, "prod/egress: out")
	out := w.Egress(C, rig.East, 200, "out")
	out.Door.Table().DeleteRoute(everywhere)
	prod := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.Expect(link.Degraded, out.VPC, "Route 0.0.0.0/0 in it to a NAT gateway")
	out.Door.Table().AddRoute(everywhere, out.Box)
	w.Sweep()
	w.Expect(link.Connected, out.VPC)
	expectWayOut(w.Rig, prod, out.Box)
}

func TestTheWayOutCanPassAFirewall(t *testing.T) {
	w := newWAN(t, "prod/egress: firewall", "prod/inspect: firewall", "firewall/egress: out")
	firewall, out := w.Firewall(C, rig.East, 200, "firewall"), w.Egress(C, rig.East, 201, "out")
	prod := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	expectWayOut(w.Rig, prod, firewall.Box, out.Box)
	w.Expect(link.Connected, prod)
	w.ExpectQuiet()
}

// keepInspected checks after every call that no packet between two VPCs skips every firewall.
func keepInspected(r *rig.Rig, a, b *sandbox.VPC) {
	keepTrue(r, "every packet is inspected", func() bool {
		return !slices.ContainsFunc([]sandbox.Verdict{rig.Send(a, b), rig.Send(b, a)}, func(v sandbox.Verdict) bool { return v.OK && len(rig.Boxes(v)) == 0 })
	})
}

func TestWithNoFirewallThereIsNoRoute(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	keepInspected(w.Rig, prod, shared)
	w.Sweep()
	w.Expect(link.Degraded, prod, "no firewall VPC in us-east-1", "peerage:transit = core/firewall")

	w.TakeEvents()
	firewall := w.Firewall(C, rig.East, 200, "firewall")
	firewall.Door.Table().DeleteRoute(everywhere)
	w.Deliver()
	w.Expect(link.Degraded, firewall.VPC, "leads to no appliance")
	expectTable(w.Rig, w.east.Table("prod"))

	firewall.Door.Table().AddRoute(everywhere, firewall.Box)
	w.Sweep()
	w.ExpectWay(prod, shared, firewall.Box)
	expectAllConnected(w.Rig)
	if !firewall.AttachmentTo(w.east).Options().Appliance || targetOf(firewall.Door.Table(), "10.0.0.0/8") != "" {
		t.Fatal(w.Snapshot())
	}

	firewall.Untag("peerage:transit")
	w.Deliver()
	expectTable(w.Rig, w.east.Table("prod"))
	w.ExpectQuiet()
}

func TestNoRouteIsMissedOnceTheLastSenderHasLeft(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	w.Sweep()
	w.Expect(link.Degraded, shared)
	w.TakeEvents()
	prod.Untag("peerage:transit")
	w.Deliver()
	w.Expect(link.Connected, shared)
}

func TestLiveFlowsStayUntilThereIsAFirewall(t *testing.T) {
	w := newWAN(t)
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	w.Sweep()
	keepWay(w.Rig, prod, shared)
	w.use("prod/inspect: firewall")
	w.Sweep()
	w.Expect(link.Degraded, prod, "is not inspected")
	w.Expect(link.Degraded, shared, "is not inspected")
	w.ExpectQuiet()

	newcomer := w.Spoke(A, rig.East, 3, "prod")
	keepInspected(w.Rig, newcomer, shared)
	w.Sweep()
	w.Expect(link.Degraded, newcomer)

	w.TakeEvents()
	firewall := w.Firewall(C, rig.East, 200, "firewall")
	w.Deliver()
	w.ExpectWay(prod, shared, firewall.Box)
	w.ExpectWay(newcomer, shared, firewall.Box)
	expectAllConnected(w.Rig)
}

func TestASecondFirewallVPCTakesNoTrafficUntilTheFirstGoes(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	first := w.Firewall(C, rig.East, 200, "firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	keepInspected(w.Rig, prod, shared)
	w.Sweep()
	second := w.Firewall(C, rig.East, 201, "firewall")
	w.Sweep()
	w.Expect(link.Degraded, prod, "has 2 VPCs")
	w.ExpectWay(prod, shared, first.Box)
	first.Untag("peerage:transit")
	w.Deliver()
	w.ExpectWay(prod, shared, second.Box)
	w.Clock.Advance(5 * time.Minute)
	w.ExpectQuiet()
}

// This is the way that docs/networks.md gives.
func TestAFirewallIsReplacedWithNoGap(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	w.Firewall(C, rig.East, 200, "firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	w.Sweep()
	keepWay(w.Rig, prod, shared)
	keepInspected(w.Rig, prod, shared)
	successor := w.Firewall(C, rig.East, 201, "out")
	w.use("prod/inspect: out")
	w.Sweep()
	w.ExpectWay(prod, shared, successor.Box)
	w.ExpectQuiet()
}

func TestAFirewallThatWasAttachedByHandNeedsApplianceMode(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	firewall := w.Firewall(C, rig.East, 200, "firewall")
	theirs := w.east.Attach(firewall.VPC, firewall.Door)
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	w.Sweep()
	w.Expect(link.Degraded, firewall.VPC, "not in appliance mode", "Turn that option on")
	w.ExpectApart(prod, shared)
	theirs.SetOptions(network.AttachmentOptions{DNS: true, Appliance: true})
	w.Sweep()
	w.ExpectWay(prod, shared, firewall.Box)
}

func TestSomeoneElsesPropagationDoesNotSkipAFirewall(t *testing.T) {
	w := newWAN(t, "prod/inspect: firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "shared")
	w.east.Attach(shared).Propagate(w.east.Table("prod"), true)
	keepInspected(w.Rig, prod, shared)
	w.Sweep()
	w.Expect(link.Degraded, prod, "still leads straight to "+shared.Ref())
	firewall := w.Firewall(C, rig.East, 200, "firewall")
	w.Sweep()
	w.ExpectWay(prod, shared, firewall.Box)
	expectNoTrespass(w.Rig)
}

func TestAZoneWithRoutesAndNoAttachmentSubnetIsNoted(t *testing.T) {
	w := newWAN(t)
	prod := w.Spoke(A, rig.East, 1, "prod")
	prod.Subnets[2].Untag("peerage:attach")
	w.Sweep()
	noted := func(n plan.Note) bool { return strings.Contains(n.Text, "has no subnet in "+prod.Subnets[2].Zone) }
	if notes := w.Plan().Links[0].Notes; len(notes) != 1 || !noted(notes[0]) {
		t.Fatalf("the notes are %v", notes)
	}
	prod.Subnets[2].Tag("peerage:attach", "true")
	if notes := w.Plan().Links[0].Notes; len(notes) > 0 {
		t.Fatalf("the notes are %v", notes)
	}
}

func TestInspectionMovesToTheOtherEndWithNoPacketUnseen(t *testing.T) {
	w := newWAN(t, "peer: true", "shared/inspect: firewall")
	east, west := w.Firewall(C, rig.East, 200, "firewall"), w.Firewall(C, rig.West, 201, "firewall")
	prod, shared := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.West, 2, "shared")
	w.Sweep()
	w.ExpectWay(prod, shared, west.Box)
	keepWay(w.Rig, prod, shared)
	keepInspected(w.Rig, prod, shared)
	w.use("peer: true", "prod/inspect: firewall")
	w.Sweep()
	w.ExpectWay(prod, shared, east.Box)
	w.ExpectQuiet()
}

// The packets of two regions arrive in one table, and only one of the two has its firewall yet.
func TestInspectionStaysAtTheFarEndWhileAnyRegionNeedsIt(t *testing.T) {
	origins := []network.Region{rig.East, "eu-north-1"}
	for i, unguarded := range origins {
		r := rig.New(t)
		gateways := []string{r.Gateway(C, origins[0]).Ref(), r.Gateway(C, origins[1]).Ref(), r.Gateway(C, rig.West).Ref()}
		use := func(inProd, inShared string) {
			r.Configure("regions: [us-east-1, eu-north-1, eu-west-1]", fmt.Sprintf(`transit: {core: {gateways: [%s], peer: true, destinations: [10.0.0.0/8], segments: {`+
				`prod: {allow: ["%s"], propagate: [shared]%s}, shared: {allow: ["%s"], propagate: [prod]%s}, firewall: {allow: ["%s"], propagate: []}}}}`,
				list.Text(gateways), A, inProd, B, inShared, C))
		}
		use("", ", inspect: firewall")
		r.Firewall(C, rig.West, 200, "firewall")
		r.Firewall(C, origins[1-i], 201, "firewall")
		prod, shared := r.Spoke(A, unguarded, 1, "prod"), r.Spoke(B, rig.West, 2, "shared")
		r.Sweep()
		keepWay(r, prod, shared)
		keepInspected(r, prod, shared)
		use(", inspect: firewall", "")
		r.Sweep()
	}
}

func TestTheWayOutWaitsForItsBlackholes(t *testing.T) {
	w := newWAN(t, "prod/egress: out", "dev/egress: out")
	out := w.Egress(C, rig.East, 200, "out")
	prod, dev := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "dev")
	keepApart(w.Rig, prod, dev)
	mend := w.Before(func(c *sandbox.Call) error {
		if in, ok := c.Input.(*ec2.CreateTransitGatewayRouteInput); ok && aws.ToBool(in.Blackhole) {
			return sandbox.Error("UnauthorizedOperation", "a simulated refusal")
		}
		return nil
	})
	w.Sweep()
	expectWayOut(w.Rig, prod)
	mend()
	w.Sweep()
	expectWayOut(w.Rig, prod, out.Box)
}

// This too is the way that docs/networks.md gives.
func TestAnEgressVPCIsReplacedWithNoGap(t *testing.T) {
	w := newWAN(t, "prod/egress: out")
	w.Egress(C, rig.East, 200, "out")
	prod := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	keepTrue(w.Rig, "there is a way out and back", func() bool { return sandbox.FlowsOut(prod.Subnets[0]).OK })
	successor := w.Egress(C, rig.East, 201, "firewall")
	w.use("prod/egress: firewall")
	w.Sweep()
	expectWayOut(w.Rig, prod, successor.Box)
	w.Clock.Advance(15 * time.Minute)
	w.Sweep()
	expectTable(w.Rig, w.east.Table("out"))
	w.ExpectQuiet()
}
