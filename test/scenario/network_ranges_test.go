package scenario

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const pods = "100.64.0.0/16"

func (w *wan) cluster(n int) *sandbox.VPC {
	vpc := w.Spoke(A, rig.East, n, "prod")
	w.Must(vpc.AddBlock(pods))
	return vpc
}

func TestAReusedPodRangeIsLeftOutAsAdvised(t *testing.T) {
	w := newWAN(t)
	first := w.cluster(1)
	w.Sweep()
	second := w.cluster(2)
	w.Sweep()
	w.Expect(link.Connected, first)
	w.Expect(link.Degraded, second, pods, "overlaps", "`unrouted`")
	expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16", pods, "static 10.2.0.0/16")
	keepWay(w.Rig, first, second)

	w.use("unrouted: [100.64.0.0/10]")
	w.Sweep()
	expectAllConnected(w.Rig)
	expectTable(w.Rig, w.east.Table("prod"), "static 10.1.0.0/16", "static 10.2.0.0/16")
	w.ExpectQuiet()

	w.Must(first.DropBlock(pods))
	w.Deliver()
	expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16", "static 10.2.0.0/16")
	w.ExpectQuiet()
}

func TestAVPCWithNothingToOfferIsNotAttached(t *testing.T) {
	w := newWAN(t, "unrouted: [10.1.0.0/16]")
	vpc := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.Expect(link.Blocked, vpc, "no range to offer", "`unrouted`")
	w.ExpectChanges()
}

func TestAnOfferIsNarrowedAndWidenedWithNoGap(t *testing.T) {
	for name, stopped := range map[string]bool{"a healthy link": false, "a link that a bad tag has stopped": true} {
		t.Run(name, func(t *testing.T) {
			w := newWAN(t, "peer: true")
			a, near, far := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod"), w.Spoke(B, rig.West, 3, "prod")
			w.Sweep()
			keepWay(w.Rig, a, near)
			keepWay(w.Rig, a, far)
			if stopped {
				a.Tag("peerage:subnets", "Tier=none")
			}
			a.Tag("peerage:cidrs", a.Subnets[0].Blocks[0].String())
			w.Deliver()
			w.ExpectFlow(false, near.Subnets[0], a.Subnets[1])
			w.ExpectFlow(false, far.Subnets[0], a.Subnets[1])

			a.Untag("peerage:subnets")
			a.Untag("peerage:cidrs")
			w.Deliver()
			w.ExpectJoined(a, far)
			expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16", "10.2.0.0/16", "static 10.3.0.0/16")
			w.ExpectQuiet()
		})
	}
}

// The released version ignored peerage:cidrs on transit.
func TestAnUpgradeDoesNotApplyAnOldCIDRsTag(t *testing.T) {
	w := newWAN(t)
	a, b := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod")
	w.Sweep()
	a.Tag("peerage:cidrs", a.Subnets[0].Blocks[0].String())
	store(w.Rig, link.Attach(a.Place, w.east.Place), func(r *link.Record) { r.Memory.Placement.ReadsCIDRs = false })
	w.Sweep()
	w.ExpectJoined(a, b)
	w.Expect(link.Connected, a, "does not narrow this attachment", "peerage:transit:core and peerage:cidrs:core")
	w.ExpectQuiet()

	keepWay(w.Rig, a, b)
	a.Tag("peerage:transit:core", "core/prod")
	a.Tag("peerage:cidrs:core", a.Subnets[0].Blocks[0].String())
	a.Untag("peerage:transit")
	w.Sweep()
	w.ExpectFlow(false, b.Subnets[0], a.Subnets[1])
}

// The released version kept a held block off the gateway with a blackhole in each table.
func TestAReleasedBlackholeGivesWayWithNoGap(t *testing.T) {
	const public = "8.8.0.0/16"
	w := newWAN(t, "destinations: [10.0.0.0/8, 8.0.0.0/8]")
	a, b := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod")
	w.Sweep()
	w.Must(a.AddBlock(public))
	held := a.AddSubnet(sandbox.SubnetSpec{CIDR: "8.8.1.0/24", Zone: "a"})
	store(w.Rig, link.Attach(a.Place, w.east.Place), func(r *link.Record) {
		for _, name := range []string{"prod", "shared"} {
			table := w.east.Table(name)
			table.AddRoute(public, nil)
			shield := link.Resource{Type: link.GatewayRoute, Of: w.east.Place, In: table.ID, Destination: network.To(netip.MustParsePrefix(public))}
			r.Claims.Put(link.Claim{Resource: shield, Stage: link.Made})
		}
	})
	keepWay(w.Rig, a, b)
	keepTrue(w.Rig, "the held block is unreachable", func() bool { return !sandbox.OneWay(b.Subnets[0], held, held.Blocks[0].Addr().Next()).OK })
	w.Sweep()
	w.Expect(link.Degraded, a, public, "peerage approve")
	expectTable(w.Rig, w.east.Table("prod"), "static 10.1.0.0/16", "10.2.0.0/16")
	w.ExpectQuiet()
}

func TestANarrowerOfferDoesNotGetRoundAStaticRoute(t *testing.T) {
	for name, block := range map[string]func(*wan){
		"the config's": func(w *wan) { w.use("routes: [{table: prod, destination: 10.1.0.0/16, blackhole: true}]") },
		"by hand":      func(w *wan) { w.east.Table("prod").AddRoute("10.1.0.0/16", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWAN(t)
			a, b := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod")
			block(w)
			w.Sweep()
			keepTrue(w.Rig, "the blackhole holds", func() bool { return !rig.Send(b, a).OK })
			a.Tag("peerage:cidrs", "10.1.0.0/17")
			w.Deliver()
			expectTable(w.Rig, w.east.Table("shared"), "static 10.1.0.0/17", "10.2.0.0/16")
		})
	}
}

func TestRoutesAreCountedAgainstTheQuotaBeforeAnyIsMade(t *testing.T) {
	w := newWAN(t)
	for i := range 9997 { // a table lists at most 1,000 routes at once
		table := w.east.Table(fmt.Sprint("filler", i/900))
		if table == nil {
			table = w.east.AddTable(fmt.Sprint("filler", i/900))
		}
		table.AddRoute(fmt.Sprintf("172.20.%d.%d/32", i/256, i%256), nil)
	}
	first := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.Expect(link.Connected, first)
	second := w.Spoke(A, rig.East, 2, "prod")
	w.ResetCalls()
	w.Deliver()
	w.Expect(link.Blocked, second, "10000", "name fewer tables in `propagate`")
	w.ExpectChanges()

	w.east.Table("filler0").DeleteRoute("172.20.0.0/32")
	w.Sweep()
	w.ExpectJoined(first, second)
}

func TestSomeoneElsesPropagationOfALeftOutBlockIsReported(t *testing.T) {
	w := newWAN(t, "unrouted: [100.64.0.0/10]")
	vpc := w.cluster(1)
	theirs := w.east.Attach(vpc)
	theirs.Propagate(w.east.Table("prod"), true)
	w.Sweep()
	w.Expect(link.Degraded, vpc, "all of its blocks", "disable-transit-gateway-route-table-propagation")
	expectNoTrespass(w.Rig)
	theirs.Propagate(w.east.Table("prod"), false)
	w.Sweep()
	w.Expect(link.Connected, vpc)
	expectTable(w.Rig, w.east.Table("prod"), "static 10.1.0.0/16")
}

func TestABlackholeStaysOursWhileItsReplacementIsUnanswered(t *testing.T) {
	w := newWAN(t, "routes: [{table: prod, destination: 172.16.0.0/12, blackhole: true, region: us-east-1}]")
	office := w.east.AttachVPN()
	w.Sweep()
	w.use(fmt.Sprintf("routes: [{table: prod, destination: 172.16.0.0/12, via: %s, region: us-east-1}]", office.ID))
	mend := w.Fail(sandbox.Fault{Action: "ReplaceTransitGatewayRoute", Status: 504})
	_, err := w.Try("{}")
	w.Must(err)
	mend()
	w.Clock.Advance(15 * time.Minute)
	w.Sweep()
	expectTable(w.Rig, w.east.Table("prod"), "static 172.16.0.0/12")
}

func TestARangeThatIsLeftOutLeavesTheEgressTableToo(t *testing.T) {
	w := newWAN(t, "prod/egress: out")
	out := w.Egress(C, rig.East, 200, "out")
	cluster := w.cluster(1)
	w.Sweep()
	keepTrue(w.Rig, "the VPC has its way out", func() bool { return sandbox.FlowsOut(cluster.Subnets[0]).OK })
	w.use("prod/egress: out", "unrouted: [100.64.0.0/10]")
	w.Sweep()
	expectTable(w.Rig, w.east.Table("out"), "static 10.1.0.0/16")
	expectWayOut(w.Rig, cluster, out.Box)
	w.ExpectQuiet()
}

// Each of the twins has had the pod range all along, in tables of its own.
func TestTwoVPCsDoNotTakeARangeIntoOneTableAtOnce(t *testing.T) {
	for _, region := range []network.Region{rig.East, rig.West} {
		w := newWAN(t)
		twins := []*sandbox.VPC{w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, region, 2, "dev")}
		use := func(also string) {
			const segment = `%s: {propagate: [%[1]s%s], allow: ["%s"]}`
			w.Configure(fmt.Sprintf("transit: {core: {gateways: [%s, %s], peer: %t, destinations: [10.0.0.0/8], segments: {%s, %s, shared: {}}}}",
				w.east.Ref(), w.west.Ref(), region != rig.East, fmt.Sprintf(segment, "prod", also, A), fmt.Sprintf(segment, "dev", also, B)))
		}
		for _, vpc := range twins {
			w.Must(vpc.AddBlock(pods))
		}
		use("")
		w.Sweep()
		expectAllConnected(w.Rig)
		use(", shared")
		w.Sweep()
		w.Sweep() // the loser now sees the winner's routes
		w.Expect(link.Degraded, nil, pods, "overlaps")
		if status := w.Status(); strings.Contains(status, "Delete those routes") {
			t.Errorf("a route of Peerage's own is called foreign:\n%s", status)
		}
	}
}
