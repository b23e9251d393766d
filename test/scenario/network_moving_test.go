package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// movingPair is two VPCs that can meet by a peering or by the network.
type movingPair struct {
	*wan
	a, b *sandbox.VPC
}

func (p movingPair) peer()   { p.a.Tag("peerage:peer", p.b.Ref()) }
func (p movingPair) unpeer() { p.a.Untag("peerage:peer") }

func (p movingPair) attach() {
	p.a.Tag("peerage:transit", "core/prod")
	p.b.Tag("peerage:transit", "core/prod")
}

func (p movingPair) detach() {
	p.a.Untag("peerage:transit")
	p.b.Untag("peerage:transit")
}

// forEachMove runs a test with wide and exact destinations, and with each way in which the hub may hear of the two changes.
func forEachMove(t *testing.T, test func(p movingPair, between, settle func())) {
	sweep, nothing := func(w *wan) { w.Sweep() }, func(*wan) {}
	deliver := func(w *wan) { w.startEvents(); w.Clock.Wait() }
	overlap := func(w *wan) { w.startEvents(); w.Clock.Advance(20 * time.Second) }
	for _, destinations := range []string{"10.0.0.0/8", "10.1.0.0/16, 10.2.0.0/16"} {
		for name, how := range map[string]struct{ between, settle func(*wan) }{
			"two sweeps": {sweep, sweep}, "one sweep": {nothing, sweep},
			"events apart": {deliver, deliver}, "events together": {nothing, deliver}, "events that overlap": {overlap, deliver},
		} {
			t.Run(destinations+" by "+name, func(t *testing.T) {
				w := newWAN(t, fmt.Sprintf("destinations: [%s]", destinations))
				p := movingPair{w, attachable(w.VPC(A, 1)), attachable(w.VPC(B, 2, "peerage:allow", string(A)))}
				test(p, func() { how.between(w) }, func() { how.settle(w) })
				expectAllConnected(w.Rig)
				expectNoTrespass(w.Rig)
				w.Clock.Advance(5 * time.Minute)
				w.ExpectQuiet()
			})
		}
	}
}

// startEvents starts the events so far side by side, as EventBridge would.
func (w *wan) startEvents() {
	for _, event := range w.TakeEvents() {
		w.Clock.Go(func() { w.Start(string(event)) })
	}
}

func TestAPairMovesFromAPeeringToAGatewayWithNoGap(t *testing.T) {
	forEachMove(t, func(p movingPair, between, settle func()) {
		p.peer()
		p.Sweep()
		p.TakeEvents()
		keepWay(p.Rig, p.a, p.b)
		p.attach()
		between()
		p.unpeer()
		settle()
		if p.a.PeeringWith(p.b) != nil {
			p.T.Fatal(p.Status())
		}
	})
}

func TestAPairMovesFromAGatewayToAPeeringWithNoGap(t *testing.T) {
	forEachMove(t, func(p movingPair, between, settle func()) {
		p.attach()
		p.Sweep()
		p.TakeEvents()
		keepWay(p.Rig, p.a, p.b)
		p.peer()
		between()
		p.detach()
		settle()
		p.Clock.Advance(5 * time.Minute)
		if p.a.AttachmentTo(p.east) != nil || p.b.AttachmentTo(p.east) != nil {
			p.T.Fatal(p.Status())
		}
	})
}

func TestAWithdrawnConsentWaitsForNoSuccessor(t *testing.T) {
	w := newWAN(t)
	p := movingPair{w, attachable(w.VPC(A, 1)), attachable(w.VPC(B, 2, "peerage:allow", string(A)))}
	p.peer()
	w.Sweep()
	p.attach()
	p.b.Untag("peerage:allow")
	w.Before(func(c *sandbox.Call) error {
		if c.Action == "AssociateTransitGatewayRouteTable" && p.a.PeeringWith(p.b) != nil {
			t.Error("the peering was kept until its successor was ready")
		}
		return nil
	})
	w.Sweep()
}

func TestARouteThatCannotBeHandedOverIsDeleted(t *testing.T) {
	w := newWAN(t, "destinations: [10.1.0.0/16, 10.2.0.0/16]")
	p := movingPair{w, attachable(w.VPC(A, 1)), attachable(w.VPC(B, 2, "peerage:allow", string(A)))}
	p.peer()
	w.Sweep()
	p.attach()
	w.Sweep()
	w.Fail(sandbox.Fault{Action: "ReplaceRoute", Code: "UnauthorizedOperation"})
	p.unpeer()
	w.Sweep()
	if p.a.PeeringWith(p.b) != nil {
		t.Fatal(w.Status())
	}
	w.Clock.Advance(15 * time.Minute)
	w.Sweep()
	w.ExpectJoined(p.a, p.b)
}

func TestVPCsMoveFromSomeoneElsesGatewayAsAdvised(t *testing.T) {
	w := newWAN(t)
	old := w.AddGateway(sandbox.GatewaySpec{Account: C, Defaults: true})
	vpcs := []*sandbox.VPC{w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod")}
	for _, vpc := range vpcs {
		old.Attach(vpc)
		for _, table := range vpc.Tables {
			table.AddRoute("10.0.0.0/8", old.ID)
		}
	}
	keepWay(w.Rig, vpcs[0], vpcs[1])
	w.Sweep()
	for _, vpc := range vpcs {
		w.Expect(link.Degraded, vpc, "aws ec2 replace-route", "--transit-gateway-id "+string(w.east.ID))
		for _, table := range vpc.Tables {
			table.DeleteRoute("10.0.0.0/8")
			table.AddRoute("10.0.0.0/8", w.east.ID)
		}
		w.Sweep()
	}
	for _, vpc := range vpcs {
		vpc.AttachmentTo(old).Delete()
	}
	w.Sweep()
	expectAllConnected(w.Rig)
	expectNoTrespass(w.Rig)
}
