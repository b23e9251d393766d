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

func TestOneMoveBetweenOUsIsOneCause(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization, "maxRemovals: 2")
	hub := r.VPC(A, 1)
	for i := range 3 {
		owner := r.VPC(network.Account(fmt.Sprint("44444444444", i)), 10+i, "peerage:allow", string(prodUnit))
		hub.Tag(fmt.Sprint("peerage:peer:", i), owner.Ref())
	}
	r.Sweep()
	r.ResetCalls()
	r.Account(A).Move(devUnit)
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Blocked, hub, "the move of account "+string(A), "--allow-removals 3")
	r.ExpectQuiet()

	r.Account(A).Move(prodUnit)
	r.Sweep()
	r.ExpectChanges()
	expectAllConnected(r)
}

func TestOneCausesHoldNeverHoldsAnothers(t *testing.T) {
	for name, revoke := range map[string]func(r *rig.Rig, b *sandbox.VPC){
		"a deny rule":  func(r *rig.Rig, _ *sandbox.VPC) { r.Configure("maxRemovals: 1", between(A, B, "deny")) },
		"lost consent": func(_ *rig.Rig, b *sandbox.VPC) { b.Untag("peerage:allow") },
		"switched off": func(_ *rig.Rig, b *sandbox.VPC) { b.Tag("peerage:enabled", "false") },
	} {
		t.Run(name, func(t *testing.T) {
			r, a, b := connected(t)
			stoppers["the brake"](r, a, b)
			r.Sweep()
			r.Expect(link.Blocked, b, "removal held")
			revoke(r, b)
			r.Sweep()
			expectApart(r, a, b)
			r.Sweep()
			r.Expect(link.Blocked, a, "removal held")
			r.ExpectQuiet()
		})
	}
}

func TestAConfigChangeThatTakesReachMeetsTheBrake(t *testing.T) {
	for name, edit := range map[string][2]string{
		"destinations": {"10.0.0.0/8", "172.16.0.0/12"},
		"propagate":    {"prod: {propagate: [prod, shared]", "prod: {propagate: [shared]"},
	} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			a, b := spoke(r, A, 1, "prod"), attached(r, B, 2, "prod")
			slip := func() {
				r.Configure("maxRemovals: 1", strings.Replace(segments(g.Ref()), edit[0], edit[1], 1))
				r.Sweep()
				r.ExpectJoined(a, b)
				r.Expect(link.Blocked, a, "a change to the config", "--allow-removals 2")
			}
			slip()
			r.ExpectQuiet()

			r.Configure("maxRemovals: 1", segments(g.Ref()))
			r.Sweep()
			expectAllConnected(r)

			slip()
			r.Start(`{"allowRemovals": 2}`)
			expectApart(r, a, b)
			expectAllConnected(r)
			r.ExpectQuiet()
		})
	}
}

func TestADenyDoesNotWaitForAnAttachmentsGracePeriod(t *testing.T) {
	const grace = "timing: {grace: 1h}"
	r, g := withGateway(t, sandbox.GatewaySpec{}, grace)
	a := attached(r, A, 1, "prod")
	b := attached(r, B, 2, "prod")
	b.Untag("peerage:transit")
	r.Sweep()
	r.ExpectJoined(a, b)
	r.Configure(grace, segments(g.Ref()), between(A, B, "deny"))
	r.Sweep()
	expectApart(r, a, b)
	r.Sweep()
	r.Expect(link.Connected, a)
	r.ExpectQuiet()
}

func TestEachWithdrawalHasItsOwnGracePeriod(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 10m}")
	a.Untag("peerage:peer")
	r.Sweep()
	a.Tag("peerage:peer", b.Ref())
	a.Tag("peerage:nmae", "x")
	r.Sweep()
	r.Clock.Advance(time.Hour)
	a.Untag("peerage:peer", "peerage:nmae")
	r.Sweep()
	r.ExpectJoined(a, b)
	r.Clock.Advance(11 * time.Minute)
	r.Sweep()
	expectApart(r, a, b)
}

func TestTheAskerCannotProlongTheOwnersGracePeriod(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 10m}")
	b.Untag("peerage:allow")
	for _, value := range []string{b.Ref(), "vpc-12", b.Ref()} {
		a.Tag("peerage:peer", value)
		r.Sweep()
		r.Clock.Advance(4 * time.Minute)
	}
	r.Sweep()
	expectApart(r, a, b)
}

func TestAShareWithAnOUIsChargedToTheAccountThatMovedIntoIt(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization, "maxRemovals: 1", between(B, C, "deny"))
	a, b := r.Pair()
	r.Sweep()
	for _, subnet := range a.Subnets[:2] {
		subnet.Tag("peerage:share", string(devUnit))
	}
	r.Sweep()
	r.Clock.Advance(time.Hour)
	r.Account(C).Move(devUnit)
	r.Sweep()
	r.Expect(link.Blocked, nil, "removal held", string(C))
	r.ExpectJoined(a, b)
}
