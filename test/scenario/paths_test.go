package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const (
	entireOrganization              = "organization: {id: o-ab12cd34ef}"
	prodUnit, devUnit  network.Unit = "ou-ab12-22222222", "ou-ab12-33333333"
)

// inProd has A and B in prodUnit, and nobody in devUnit.
func inProd(t *testing.T) *rig.Rig {
	r := rig.New(t)
	r.AddUnit(prodUnit, "")
	r.AddUnit(devUnit, "")
	r.Account(A).Move(prodUnit)
	r.Account(B).Move(prodUnit)
	return r
}

// between returns a policy of one rule. More keys may follow the effect.
func between(a, b any, effect string) string {
	return fmt.Sprintf("policy: [{between: [%q, %q], effect: %s}]", a, b, effect)
}

// prodWithoutB is segments, with B taken off the `allow` of prod.
func prodWithoutB(g *sandbox.Gateway) string {
	return strings.Replace(segments(g.Ref()), `"222222222222", `, "", 1)
}

// attached adds a spoke and sweeps, so that it is older than the next.
func attached(r *rig.Rig, account network.Account, n int, segment string) *sandbox.VPC {
	vpc := spoke(r, account, n, segment)
	r.Sweep()
	r.Clock.Advance(time.Minute)
	return vpc
}

// meet reports whether packets get from either VPC to the other, even if no answer comes back.
func meet(a, b *sandbox.VPC) bool {
	sends := func(from, to *sandbox.Subnet) bool { return sandbox.OneWay(from, to, to.Blocks[0].Addr().Next()).OK }
	return sends(a.Subnets[0], b.Subnets[0]) || sends(b.Subnets[0], a.Subnets[0])
}

func expectApart(r *rig.Rig, a, b *sandbox.VPC) {
	r.T.Helper()
	r.Clock.Advance(time.Minute) // a gateway takes a moment to act on a change
	if meet(a, b) {
		r.T.Fatalf("packets get between %s and %s\n%s", a.ID, b.ID, r.Status())
	}
}

// egressNetwork has a in prod, b in dev, and in shared a VPC that forwards.
type egressNetwork struct {
	*rig.Rig
	gateway      *sandbox.Gateway
	a, b, egress *sandbox.VPC
	// inner is the subnet of the egress VPC that has routes to the gateway.
	inner *sandbox.Subnet
}

// withForwarders runs a test for each way in which a VPC can send packets on.
func withForwarders(t *testing.T, test func(n egressNetwork)) {
	for name, box := range map[string]func(*sandbox.Subnet) network.ID{
		"straight back": nil,
		"NAT":           func(s *sandbox.Subnet) network.ID { return s.AddNAT().ID },
		"appliance":     func(s *sandbox.Subnet) network.ID { return s.AddAppliance().ID },
	} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			egress := r.VPC(C, 3, "peerage:transit", "core/shared")
			door := egress.Subnets[0]
			inner := egress.AddSubnet(sandbox.SubnetSpec{CIDR: "10.3.250.0/24"}) // in the same zone
			door.Tag("peerage:attach", "true")
			if box != nil {
				door.Use(egress.AddTable())
				door.Table().AddRoute("0.0.0.0/0", box(inner))
				egress.Tag("peerage:subnets", string(inner.ID))
			}
			r.Sweep()
			test(egressNetwork{Rig: r, gateway: g, egress: egress, inner: inner, a: attached(r, A, 1, "prod"), b: attached(r, B, 2, "dev")})
		})
	}
}

const blackholes = "{table: prod, destination: 10.2.0.0/16, blackhole: true}, {table: dev, destination: 10.1.0.0/16, blackhole: true}"

// sweepWith gives prod and dev a default route to the egress VPC, beside the other routes.
func (n egressNetwork) sweepWith(routes string, config ...string) {
	all := fmt.Sprintf("routes: [{table: prod, destination: 0.0.0.0/0, via: %s}, {table: dev, destination: 0.0.0.0/0, via: %[1]s}, %s]", n.egress.Ref(), routes)
	n.Configure(append(config, segments(n.gateway.Ref(), all))...)
	n.Sweep()
}

func (n egressNetwork) expectOpen() {
	n.T.Helper()
	if !meet(n.a, n.b) {
		n.T.Fatalf("the egress VPC does not forward\n%s", n.Status())
	}
}

func TestADefaultRouteNeedsBlackholesUnderADeny(t *testing.T) {
	withForwarders(t, func(n egressNetwork) {
		deny := between(A, B, "deny, name: apart")
		keepTrue(n.Rig, "a and b are apart", func() bool { return !meet(n.a, n.b) })
		n.sweepWith("", deny)
		n.Expect(link.Degraded, nil, `"apart"`, string(n.egress.ID), "add a blackhole")
		n.ExpectQuiet()

		n.sweepWith(blackholes, deny)
		expectAllConnected(n.Rig)
		n.ExpectQuiet()

		n.sweepWith("", deny)
		n.Expect(link.Degraded, nil, "stays", "remove the wider route")
		n.ExpectQuiet()

		n.Configure(deny, segments(n.gateway.Ref()))
		n.Sweep()
		expectAllConnected(n.Rig)
		if routes := n.gateway.Table("prod").Routes(); len(routes) != 2 {
			n.T.Fatal(routes)
		}
		n.ExpectQuiet()
	})
}

func expectAllConnected(r *rig.Rig) {
	r.T.Helper()
	for _, record := range r.Records() {
		if record.State != link.Connected && record.State != link.Removed {
			r.T.Fatal(r.Status())
		}
	}
}

func TestANewDenyOverAForwarderTakesTheLaterSpoke(t *testing.T) {
	withForwarders(t, func(n egressNetwork) {
		n.sweepWith("")
		n.expectOpen()
		keepFlow(n.Rig, n.a.Subnets[0], n.inner)
		n.sweepWith("", between(A, B, "deny"))
		expectApart(n.Rig, n.a, n.b)
		n.Expect(link.Denied, n.b, string(n.egress.ID))
		n.Expect(link.Connected, n.a)
		n.ExpectQuiet()
	})
}

func TestADenyThatComesWithItsBlackholesCutsNobody(t *testing.T) {
	withForwarders(t, func(n egressNetwork) {
		n.sweepWith("")
		keepFlow(n.Rig, n.a.Subnets[0], n.inner)
		keepFlow(n.Rig, n.b.Subnets[0], n.inner)
		n.sweepWith(blackholes, between(A, B, "deny"))
		expectApart(n.Rig, n.a, n.b)
		expectAllConnected(n.Rig)
	})
}

func TestAnApproveRuleCoversAForwarder(t *testing.T) {
	withForwarders(t, func(n egressNetwork) {
		n.sweepWith("", between(A, B, "approve"))
		expectApart(n.Rig, n.a, n.b)
		n.Order("approve", n.Expect(link.Degraded, nil, "peerage approve"))
		n.expectOpen()
		expectAllConnected(n.Rig)
		n.ExpectQuiet()
	})
}

func TestAnUpgradeCutsNoPathThatWasNotJudged(t *testing.T) {
	withForwarders(t, func(n egressNetwork) {
		n.sweepWith("")
		for _, record := range n.Records() {
			store(n.Rig, record.Key, func(r *link.Record) { r.Memory.JudgedByPackets = false })
		}
		n.ResetCalls()
		n.sweepWith("", between(A, B, "deny"))
		n.ExpectChanges()
		n.Expect(link.Blocked, n.b, "An earlier release", "Close that path")
		n.ExpectQuiet()

		keepFlow(n.Rig, n.b.Subnets[0], n.inner)
		n.sweepWith(blackholes, between(A, B, "deny"))
		expectApart(n.Rig, n.a, n.b)
		expectAllConnected(n.Rig)
	})
}

func TestTheAccountThatMovesGoesAndNoBystander(t *testing.T) {
	for name, organization := range map[string]string{
		"still managed":     entireOrganization,
		"no longer managed": "organization: {id: o-ab12cd34ef, units: [ou-ab12-22222222]}",
	} {
		t.Run(name, func(t *testing.T) {
			r := inProd(t)
			g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
			r.Configure(organization, `accounts: ["333333333333"]`, between(prodUnit, devUnit, "deny"), segments(g.Ref()))
			mover := attached(r, B, 2, "prod")
			one, other := attached(r, A, 11, "prod"), attached(r, A, 12, "prod")
			keepFlow(r, one.Subnets[0], other.Subnets[0])
			r.Account(B).Move(devUnit)
			r.Sweep()
			expectApart(r, mover, one)
			r.Sweep()
			r.Expect(link.Connected, one)
			r.Expect(link.Connected, other)
			r.ExpectQuiet()
		})
	}
}

func TestAPausedNewcomerIsReportedAlthoughItIsAskedToMove(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := attached(r, A, 1, "prod"), attached(r, B, 2, "prod")
	id := r.Expect(link.Connected, b)
	r.Order("pause", id)
	b.Tag("peerage:transit", "core/dev")
	r.Configure(segments(g.Ref()), between(A, B, "deny"))
	r.Sweep()
	r.Expect(link.Blocked, b, "denies", string(b.AttachmentTo(g).ID), "peerage resume")
	r.Order("resume", id)
	expectApart(r, a, b)
	r.Expect(link.Connected, a)
}

func TestAForeignNewcomerIsListedAndCostsNobody(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{}, between(A, B, "deny"))
	a := attached(r, A, 1, "prod")
	b := r.VPC(B, 2)
	byHand := g.Attach(b, b.Subnets...)
	byHand.Associate(g.Table("prod"))
	r.Clock.Advance(5 * time.Minute)
	r.ResetCalls()
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Connected, a)
	r.Expect(link.Denied, b, string(byHand.ID), "delete it")
	r.ExpectQuiet()

	byHand.Delete()
	r.Clock.Advance(5 * time.Minute)
	r.Sweep()
	expectAllConnected(r)
}

func TestAForeignPeeringUnderADenyIsListed(t *testing.T) {
	r := rig.New(t)
	r.Configure(between(A, B, "deny"))
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	pcx, err := a.Peer(b)
	r.Must(err)
	r.Clock.Advance(time.Minute)
	pcx.RouteAll()
	r.Sweep()
	r.Expect(link.Denied, a, string(pcx.ID))
	r.ExpectJoined(a, b)
	r.ExpectQuiet()

	r.Must(pcx.Delete(a))
	r.Clock.Advance(time.Minute)
	r.Sweep()
	expectAllConnected(r)
}

func TestAStaticRouteThatServesOnlyTheDeniedGoes(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := r.VPC(A, 1)
	g.Attach(a, a.Subnets...).Associate(g.Table("prod"))
	a.Subnets[0].Table().AddRoute("10.0.0.0/8", g.ID)
	b := attached(r, B, 2, "dev")
	transit := segments(g.Ref(), fmt.Sprintf("routes: [{table: prod, destination: 10.2.0.0/16, via: %s}]", b.Ref()))
	r.Configure(transit)
	r.Sweep()
	if !meet(a, b) {
		t.Fatal(r.Status())
	}
	r.Configure(transit, between(A, B, "deny"))
	r.Sweep()
	expectApart(r, a, b)
	r.Sweep()
	r.Expect(link.Connected, b)
	r.ExpectQuiet()
}

func TestAMoverThatIsAttachedByHandStaysTheNewcomer(t *testing.T) {
	r := inProd(t)
	g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
	r.Configure(entireOrganization, between(prodUnit, devUnit, "deny"), segments(g.Ref()))
	mover := attachable(r.VPC(B, 2))
	g.Attach(mover, mover.Subnets...).Associate(g.Table("prod"))
	r.Clock.Advance(time.Hour)
	bystander := attached(r, A, 1, "prod")
	r.Account(B).Move(devUnit)
	mover.Tag("peerage:transit", "core/dev")
	for range 2 {
		r.Sweep()
		r.Clock.Advance(time.Hour)
	}
	r.Expect(link.Connected, bystander)
	r.Expect(link.Degraded, mover, "Disassociate it", "denies")
}

func TestAPathThatIsOnlyReservedIsNotOpenedBecauseTheOtherSideHasMoved(t *testing.T) {
	r := inProd(t)
	g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
	r.Configure(entireOrganization, segments(g.Ref()))
	a := attached(r, A, 1, "prod")
	b := spoke(r, B, 2, "prod")
	mend := r.Fail(sandbox.Fault{Action: "AssociateTransitGatewayRouteTable", Code: "UnauthorizedOperation"})
	mendToo := r.Fail(sandbox.Fault{Action: "EnableTransitGatewayRouteTablePropagation", Code: "UnauthorizedOperation"})
	r.Sweep()
	mend()
	mendToo()
	r.Account(A).Move(devUnit)
	r.Configure(entireOrganization, segments(g.Ref()), between(prodUnit, devUnit, "approve"))
	r.Clock.Advance(time.Hour)
	r.Sweep()
	expectApart(r, a, b)
	r.Expect(link.NeedsApproval, b)
}

// The move breaks no rule at first, so the mover's link is admitted again before the path is found.
func TestAnAccountThatMovedEarlierIsStillTheNewcomer(t *testing.T) {
	for rule, byUnit := range map[string]bool{between(prodUnit, devUnit, "deny"): true, between(A, B, "deny"): false} {
		r := inProd(t)
		g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
		r.Configure(entireOrganization, segments(g.Ref()))
		mover := attached(r, B, 2, "prod")
		later := attached(r, A, 1, "prod")
		r.Account(B).Move(devUnit)
		r.Sweep()
		r.Configure(entireOrganization, segments(g.Ref()), rule)
		r.Sweep()
		if byUnit {
			r.Expect(link.Denied, mover)
			r.Expect(link.Connected, later)
		} else {
			r.Expect(link.Connected, mover)
			r.Expect(link.Denied, later)
		}
	}
}
