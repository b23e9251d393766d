package scenario

import (
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// Of a share of A's subnet with C, and a link between A's VPC and B's, the later gives way when B and C are kept apart.
func TestAParticipantCountsAsBeingInTheVPC(t *testing.T) {
	for _, kind := range []string{"peering", "transit"} {
		for _, story := range []struct {
			name                  string
			shareFirst, denyFirst bool
		}{
			{"the link is refused", true, true},
			{"the share is refused", false, true},
			{"the link goes", true, false},
			{"the share goes", false, false},
		} {
			t.Run(kind+"/"+story.name, func(t *testing.T) {
				r, g := withGateway(t, sandbox.GatewaySpec{})
				deny := func() { r.Configure(segments(g.Ref()), between(B, C, "deny")) }
				a, b := r.VPC(A, 1), attachable(r.VPC(B, 2, "peerage:allow", string(A)))
				share := func() { a.Subnets[0].Tag("peerage:share", string(C)) }
				join := func() { a.Tag("peerage:peer", b.Ref()) }
				if kind == "transit" {
					// The gateway is C's, so the rule keeps B from a fourth account instead.
					const fourth = "444444444444"
					r.Account(fourth)
					r.Configure(entireOrganization, segments(g.Ref()))
					deny = func() { r.Configure(entireOrganization, segments(g.Ref()), between(B, fourth, "deny")) }
					share = func() { a.Subnets[0].Tag("peerage:share", fourth) }
					attachable(a).Tag("peerage:transit", "core/prod")
					join = func() { b.Tag("peerage:transit", "core/prod") }
				}
				shared := func() bool { return len(a.Subnets[0].Principals()) > 0 }
				steps := []func(){join, share, deny}
				if story.shareFirst {
					steps = []func(){share, join, deny}
				}
				if story.denyFirst {
					deny()
					keepTrue(r, "the two are apart", func() bool { return !shared() || !meet(a, b) })
				}
				for _, step := range steps {
					step()
					r.Sweep()
					r.Clock.Advance(5 * time.Minute)
				}
				if shared() != story.shareFirst || meet(a, b) == story.shareFirst {
					t.Fatalf("shared: %t, joined: %t\n%s", shared(), meet(a, b), r.Status())
				}
				r.Sweep()
				r.Expect(link.Denied, nil, "shares a subnet")
				r.ExpectQuiet()
			})
		}
	}
}

// The rule names no OU, but it is the move that puts the account in the VPC.
func TestAnAccountThatMovesIntoASharedOUIsTheNewcomer(t *testing.T) {
	const fourth = "444444444444"
	for _, kind := range []string{"peering", "transit"} {
		t.Run(kind, func(t *testing.T) {
			r := inProd(t)
			r.Account(fourth)
			g := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"prod", "dev", "shared"}})
			r.Configure(entireOrganization, segments(g.Ref()), between(B, fourth, "deny"))
			a, b := attachable(r.VPC(A, 1)), attachable(r.VPC(B, 2, "peerage:allow", string(A)))
			a.Subnets[0].Tag("peerage:share", string(devUnit))
			r.Sweep()
			r.Clock.Advance(time.Hour)
			if kind == "peering" {
				a.Tag("peerage:peer", b.Ref())
			} else {
				a.Tag("peerage:transit", "core/prod")
				b.Tag("peerage:transit", "core/prod")
			}
			r.Sweep()
			r.Clock.Advance(time.Hour)

			keepFlow(r, a.Subnets[1], b.Subnets[1])
			r.Account(fourth).Move(devUnit)
			r.Sweep()
			expectShared(t, r, a.Subnets[0])
			r.Sweep()
			r.Expect(link.Connected, b)
			r.Expect(link.Denied, a, "shares a subnet")
			r.ExpectQuiet()
		})
	}
}

func TestTwoDeniedAccountsNeverShareOneVPC(t *testing.T) {
	r := rig.New(t)
	r.Configure(between(B, C, "deny"))
	a := r.VPC(A, 1)
	a.Subnets[0].Tag("peerage:share", string(B))
	a.Subnets[1].Tag("peerage:share", string(C))
	keepTrue(r, "one of them is out", func() bool { return len(a.Accounts()) < 3 })
	r.Sweep()
	r.Sweep()
	r.Expect(link.Connected, a)
	r.Expect(link.Denied, a)
	r.ExpectQuiet()
}

func TestNoShareWithADeniedOUThatIsEmpty(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization, between(prodUnit, devUnit, "deny"))
	a := r.VPC(A, 1)
	a.Subnets[0].Tag("peerage:share", string(devUnit))
	r.Sweep()
	r.Expect(link.Denied, a, string(devUnit))
	r.ExpectChanges()
	r.ExpectQuiet()
}

func TestAnApprovedShareNeedsApprovalForWhoJoinsLater(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization, between(A, "*", "approve"))
	a := r.VPC(A, 1)
	a.Subnets[0].Tag("peerage:share", string(prodUnit))
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, a))
	r.Expect(link.Connected, a)
	r.Account(C).Move(prodUnit)
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, a))
	r.Expect(link.Connected, a)
	r.ExpectQuiet()
}

func TestARejectedShareIsNotRegainedThroughAnOU(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization)
	a := r.VPC(A, 1)
	a.Subnets[0].Tag("peerage:share", string(B))
	r.Sweep()
	r.Order("reject", r.Expect(link.Connected, a))
	a.Subnets[0].Tag("peerage:share", string(prodUnit))
	r.Sweep()
	expectShared(t, r, a.Subnets[0])
	r.Order("approve", r.Expect(link.NeedsApproval, a, "rejected"))
	expectShared(t, r, a.Subnets[0], B)
}

func TestAShareAndAnAttachmentThatAreMadeAtOnceSeeEachOther(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{}, between(B, C, "deny, kind: share"))
	host := attached(r, A, 1, "prod")
	host.Subnets[0].Tag("peerage:share", string(C))
	other := spoke(r, B, 2, "prod")
	keepTrue(r, "C is kept from B", func() bool { return !host.Subnets[0].SharedWith(C) || other.AttachmentTo(g) == nil })
	commitTogether(r)
	r.Sweep()
	r.Expect(link.Denied, nil, "shares a subnet")
}

// commitTogether slows the ledger, so that no link commits its plan until the others have read what they plan on.
func commitTogether(r *rig.Rig) {
	r.Before(func(c *sandbox.Call) error {
		if c.Action == "TransactWriteItems" {
			return r.Clock.Sleep(c.Context, 5*time.Second)
		}
		return nil
	})
}

func TestWhatIsLeftOfAPeeringDoesNotBringItBackPastADeny(t *testing.T) {
	r, a, b := connected(t)
	r.Configure(between(B, C, "deny"))
	mend := r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: B, Code: "UnauthorizedOperation"})
	a.Untag("peerage:peer")
	_, _ = r.Try("{}") // it fails, and B's routes stay
	mend()
	r.Clock.Advance(time.Hour)
	keepTrue(r, "C is kept from B", func() bool { return !a.Subnets[0].SharedWith(C) || !meet(a, b) })
	a.Tag("peerage:peer", b.Ref())
	a.Subnets[0].Tag("peerage:share", string(C))
	r.Before(func(c *sandbox.Call) error { // so that the share comes first
		if c.Action == "DescribeRouteTables" && c.Account == B {
			return r.Clock.Sleep(c.Context, 5*time.Second)
		}
		return nil
	})
	r.Sweep()
	if !a.Subnets[0].SharedWith(C) {
		t.Fatal(r.Status())
	}
}

func TestSharesAtBothEndsOfAPeeringThatAreMadeAtOnceSeeEachOther(t *testing.T) {
	const fourth = "444444444444"
	r, a, b := connected(t)
	r.Account(fourth)
	r.Configure(entireOrganization, between(C, fourth, "deny"))
	a.Subnets[0].Tag("peerage:share", string(C))
	b.Subnets[0].Tag("peerage:share", fourth)
	keepTrue(r, "the participants are apart", func() bool { return !a.Subnets[0].SharedWith(C) || !b.Subnets[0].SharedWith(fourth) })
	commitTogether(r)
	r.Sweep()
	r.Expect(link.Denied, nil, "shares a subnet")
}
