package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// onward is a one-way path from account A to account B. It goes from `a` over the gateway core to a NAT gateway
// in `relay`, and from there to `far` by a peering or by the gateway edge. So no one gateway shows both its ends.
type onward struct {
	*rig.Rig
	core, edge    *sandbox.Gateway
	a, relay, far *sandbox.VPC
	// parts together make the path.
	parts          map[string]func()
	policy, routes string
}

// onwardWays name how the relay gets to `far`, and whether B owns that VPC or only has a subnet of it.
var onwardWays = []string{"peering", "gateway", "peering to a share", "gateway to a share"}

func newOnward(t *testing.T, way string) *onward {
	o := &onward{Rig: rig.New(t), policy: "policy: []"}
	o.core = o.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "out"}})
	o.edge = o.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"default"}})
	o.a = attachable(o.VPC(A, 1))
	o.addRelay()
	o.parts = map[string]func(){
		"a's attachment":         func() { o.a.Tag("peerage:transit", "core/prod") },
		"the relay's attachment": func() { o.relay.Tag("peerage:transit", "core/out") },
		"the default route":      func() { o.routes = fmt.Sprintf("{table: prod, destination: 0.0.0.0/0, via: %s}", o.relay.Ref()) },
	}
	if strings.HasSuffix(way, "share") {
		o.far = attachable(o.VPC(C, 2))
		o.parts["the share"] = func() { o.far.Subnets[0].Tag("peerage:share", string(B)) }
	} else {
		o.far = attachable(o.VPC(B, 2))
	}
	if strings.HasPrefix(way, "peering") {
		o.far.Tag("peerage:allow", string(C))
		o.parts["the peering"] = func() { o.relay.Tag("peerage:peer", o.far.Ref()) }
	} else {
		o.parts["the relay's second attachment"] = func() { o.relay.Tag("peerage:transit:second", "edge") }
		o.parts["the far attachment"] = func() { o.far.Tag("peerage:transit", "edge") }
	}
	return o
}

func (o *onward) addRelay() {
	o.relay = o.VPC(C, 3)
	door := o.relay.Subnets[0]
	inner := o.relay.AddSubnet(sandbox.SubnetSpec{CIDR: "10.3.250.0/24"}) // in the same zone
	door.Tag("peerage:attach", "true")
	door.Use(o.relay.AddTable())
	door.Table().AddRoute("0.0.0.0/0", inner.AddNAT().ID)
	o.relay.Tag("peerage:subnets", string(inner.ID))
}

func (o *onward) sweep() {
	all := `allow: ["111111111111", "222222222222", "333333333333"]`
	o.Configure(o.policy, fmt.Sprintf(`transit:
  core: {gateways: [%s], destinations: [10.0.0.0/8], routes: [%s], segments: {prod: {propagate: [out], %s}, out: {propagate: [prod], %[3]s}}}
  edge: {gateways: [%s], destinations: [10.2.0.0/16, 10.3.0.0/16], segments: {default: {%[3]s}}}`, o.core.Ref(), o.routes, all, o.edge.Ref()))
	o.Sweep()
	o.Clock.Advance(time.Minute)
}

// build makes every part but one, one after another, and then that one.
func (o *onward) build(last string) {
	for _, name := range slices.Sorted(maps.Keys(o.parts)) {
		if name != last {
			o.parts[name]()
			o.sweep()
		}
	}
	o.parts[last]()
	o.sweep()
}

func (o *onward) isOpen() bool { return meet(o.a, o.far) && slices.Contains(o.far.Accounts(), B) }

func (o *onward) keepClosed() {
	o.policy = between(A, B, "deny, name: apart")
	keepTrue(o.Rig, "A does not reach B", func() bool { return !o.isOpen() })
}

// expectOneStopped checks that one link alone answers for the rule.
func (o *onward) expectOneStopped() {
	o.T.Helper()
	o.sweep()
	stopped := slices.DeleteFunc(o.Records(), func(r *link.Record) bool { return !strings.Contains(r.Reason, `"apart"`) })
	if o.isOpen() || len(stopped) != 1 || !stopped[0].State.NeedsPerson() {
		o.T.Fatalf("open: %t\n%s", o.isOpen(), o.Status())
	}
	o.ExpectQuiet()
}

func forEachLastPart(t *testing.T, test func(o *onward, last string)) {
	for _, way := range onwardWays {
		for last := range newOnward(t, way).parts {
			t.Run(way+"/"+last, func(t *testing.T) { test(newOnward(t, way), last) })
		}
	}
}

func TestNoPartCompletesADeniedPathThatGoesOnward(t *testing.T) {
	forEachLastPart(t, func(o *onward, last string) {
		o.keepClosed()
		o.build(last)
		o.expectOneStopped()
	})
}

// The ledger still has the routes of a peering that its owner deleted, so A seems to reach B already.
func TestAClaimThatHasOutlivedItsRouteExcusesNoNewPath(t *testing.T) {
	o := newOnward(t, "peering")
	o.build("the peering")
	for _, record := range o.Records() {
		o.Order("pause", record.Key.ID())
	}
	o.Must(o.relay.PeeringWith(o.far).Delete(o.relay))
	o.edge.Attach(o.relay, o.relay.Subnets[0]).Associate(o.edge.Table("default"))
	for _, table := range o.relay.Tables {
		if _, routed := table.Route("10.2.0.0/16"); routed {
			table.DeleteRoute("10.2.0.0/16")
			table.AddRoute("10.2.0.0/15", o.edge.ID)
		}
	}
	o.keepClosed()
	o.far.Tag("peerage:transit", "edge")
	o.sweep()
	o.Expect(link.Denied, o.far, `"apart"`)
}

func TestANewDenyClosesAPathThatGoesOnward(t *testing.T) {
	forEachLastPart(t, func(o *onward, last string) {
		o.build(last)
		if !o.isOpen() {
			o.T.Fatalf("the parts make no path\n%s", o.Status())
		}
		o.policy = between(A, B, "deny, name: apart")
		o.sweep()
		o.expectOneStopped()
	})
}

func TestPartsThatAreMadeAtOnceCompleteNoDeniedPath(t *testing.T) {
	for _, way := range onwardWays {
		names := slices.Sorted(maps.Keys(newOnward(t, way).parts))
		for i, one := range names {
			for _, other := range names[i+1:] {
				t.Run(way+"/"+one+" and "+other, func(t *testing.T) {
					o := newOnward(t, way)
					o.keepClosed()
					for _, name := range names {
						if name != one && name != other {
							o.parts[name]()
						}
					}
					o.sweep()
					o.parts[one]()
					o.parts[other]()
					commitTogether(o.Rig)
					o.sweep()
					o.expectOneStopped()
				})
			}
		}
	}
}

// The NAT gateway's subnet has no route to the peering, so nothing that it forwards can take that.
func TestAPeeringThatNoForwardedPacketTakesIsNoPath(t *testing.T) {
	o := newOnward(t, "peering")
	o.keepClosed()
	apart := o.relay.AddSubnet(sandbox.SubnetSpec{CIDR: "10.3.251.0/24", Table: o.relay.AddTable()})
	o.relay.Tag("peerage:subnets", string(apart.ID))
	o.build("the peering")
	expectAllConnected(o.Rig)
}

func TestARoleThatMayNotReadNATGatewaysOpensNoPath(t *testing.T) {
	o := newOnward(t, "peering")
	o.Fail(sandbox.Fault{Action: "DescribeNatGateways", Code: "UnauthorizedOperation"})
	o.keepClosed()
	o.build("the peering")
	o.Expect(link.Denied, o.far, "which forwards")
	o.Expect(link.Connected, o.a)
}

func TestAPathThatStartsOnAnotherGatewayIsSeenByAWSOrByTheLedger(t *testing.T) {
	for name, change := range map[string]func(o *onward){
		"the ledger has none of it": func(o *onward) {
			o.Order("release", link.Attach(o.relay.Place, o.core.Place).ID())
			o.relay.Untag("peerage:transit")
			o.sweep()
		},
		"AWS does not show it": func(o *onward) {
			o.Before(func(c *sandbox.Call) error {
				if input, lists := c.Input.(*ec2.DescribeTransitGatewayAttachmentsInput); lists && input.Filters[0].Values[0] == string(o.core.ID) {
					return sandbox.Error("UnauthorizedOperation", "a simulated fault")
				}
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOnward(t, "gateway")
			o.keepClosed()
			last := o.parts["the far attachment"]
			o.parts["the far attachment"] = func() { change(o); last() }
			o.build("the far attachment")
			if o.far.AttachmentTo(o.edge) != nil {
				t.Fatal(o.Status())
			}
		})
	}
}

func TestAPeeringWaitsWhileTheGatewayBeforeItCannotBeRead(t *testing.T) {
	o := newOnward(t, "peering")
	o.keepClosed()
	ask := o.parts["the peering"]
	o.parts["the peering"] = func() {
		o.Fail(sandbox.Fault{Action: "SearchTransitGatewayRoutes", Code: "UnauthorizedOperation"})
		o.Fail(sandbox.Fault{Action: "DescribeTransitGatewayAttachments", Code: "UnauthorizedOperation"})
		ask()
	}
	o.build("the peering")
	o.Expect(link.Blocked, o.far, "cannot be checked against the policy")
}

func TestAnAttachmentSeesTheRoutesThatAPeeringHasOnlyReserved(t *testing.T) {
	o := newOnward(t, "peering")
	o.keepClosed()
	o.ActiveTime = 4 * time.Minute
	attach := o.parts["a's attachment"]
	delete(o.parts, "a's attachment")
	o.After(func(c *sandbox.Call) error {
		if c.Action == "AcceptVpcPeeringConnection" {
			o.TakeEvents()
			attach()
			events := o.TakeEvents()
			o.Clock.Go(func() { _, _ = o.Hub.Run(t.Context(), events[0]) }) // the checks judge what it did
		}
		return nil
	})
	o.build("the peering")
	o.Expect(link.Denied, o.a)
}

func TestAPeeringIsPlannedAgainIfAnAttachmentGetsAheadOfIt(t *testing.T) {
	o := newOnward(t, "peering")
	o.keepClosed()
	o.AttachTime = time.Second
	o.GatewayTime = time.Second
	attach, ask := o.parts["a's attachment"], o.parts["the peering"]
	delete(o.parts, "a's attachment")
	delete(o.parts, "the peering")
	o.build("the default route")

	reads, overtaken := 0, false
	o.Before(func(c *sandbox.Call) error {
		if c.Action == "DescribeTransitGatewayRouteTables" {
			reads++
		}
		// The event's run reads the gateway first. The link's own run reads it again, and then commits its plan.
		if reads == 2 && !overtaken && c.Action == "TransactWriteItems" {
			overtaken = true
			attach()
			o.Deliver()
		}
		return nil
	})
	o.TakeEvents()
	ask()
	o.Deliver()
	o.Expect(link.Connected, o.a)
	o.Expect(link.Denied, o.far)
}

func TestADenyRuleCostsAPeeringNoCallsThoughItsVPCsHaveNATGateways(t *testing.T) {
	calls := func(policy string) int {
		r := rig.New(t)
		r.Configure(policy)
		a, b := r.Pair()
		for _, vpc := range []*sandbox.VPC{a, b} {
			vpc.Main.AddRoute("0.0.0.0/0", vpc.Subnets[1].AddNAT().ID)
		}
		r.Deliver()
		r.ExpectJoined(a, b)
		return r.Count(sandbox.ServiceEC2, "")
	}
	if without, with := calls("policy: []"), calls(between(A, C, "deny")); with != without {
		t.Errorf("%d calls with the rule, and %d without", with, without)
	}
}
