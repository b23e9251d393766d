package scenario

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestAnOwnerCanWithdrawAnApprovedLink(t *testing.T) {
	r := rig.New(t)
	r.Configure(between(A, B, "approve"))
	a, b := r.Pair()
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, a))
	r.ExpectJoined(a, b)
	b.Untag("peerage:allow")
	r.Sweep()
	expectApart(r, a, b)

	b.Tag("peerage:allow", string(A)) // the approval has ended with the link
	r.Sweep()
	r.Expect(link.NeedsApproval, a)
	expectApart(r, a, b)
	r.ExpectQuiet()
}

func TestApprovingARejectedLinkCoversOnlyWhatWasShown(t *testing.T) {
	r, a, b := connected(t)
	r.Order("reject", r.Expect(link.Connected, a))
	id := r.Expect(link.Denied, a, "peerage approve", "10.1.0.0/16")
	r.Must(a.AddBlock("8.8.0.0/16"))
	r.Order("approve", id)
	r.ExpectJoined(a, b)
	expectRouted(r, b, "8.8.0.0/16", false)
	r.ExpectQuiet()
}

func TestAnApproveRuleCoversAGatewayTable(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{}, between(A, B, "approve"))
	a := attached(r, A, 1, "prod")
	b := attached(r, B, 2, "prod")
	expectApart(r, a, b)
	r.Order("approve", r.Expect(link.NeedsApproval, b, string(a.ID)))
	r.ExpectJoined(a, b)
	expectAllConnected(r)
	r.ExpectQuiet()
}

func TestANewApproveRuleCutsNoAttachment(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := attached(r, A, 1, "prod")
	b := attached(r, B, 2, "prod")
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	r.Configure(segments(g.Ref()), between(A, B, "approve"))
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, b))
	expectAllConnected(r)
	r.ExpectQuiet()
}

func TestOnlyATransitRuleAddsToASegmentsAllow(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	r.Configure(prodWithoutB(g), between("*", "*", "allow"))
	a, b := attached(r, A, 1, "prod"), attached(r, B, 2, "prod")
	r.Expect(link.NeedsApproval, b, "does not name account")
	expectApart(r, a, b)

	r.Configure(prodWithoutB(g), between(B, C, "allow, kind: transit"))
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
}

func TestARuleCoversOnlyItsKinds(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{}, between(A, B, "deny, kind: peering, name: use the gateway"))
	a, b := r.Pair()
	attachable(a).Tag("peerage:transit", "core/prod")
	attachable(b).Tag("peerage:transit", "core/prod")
	r.Sweep()
	r.Expect(link.Denied, a, "use the gateway")
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
}

func TestAPauseUnderADenyNeedsAPerson(t *testing.T) {
	r, a, b := connected(t)
	id := r.Expect(link.Connected, a)
	r.Order("pause", id)
	deny := func() {
		r.Configure(between(A, B, "deny"))
		r.Sweep()
		r.Expect(link.Blocked, a, string(a.PeeringWith(b).ID), "peerage resume "+string(id))
	}
	deny()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()

	r.Configure()
	r.Sweep()
	r.Expect(link.Connected, a, "paused")

	deny()
	r.Order("resume", id)
	expectApart(r, a, b)
	r.ExpectQuiet()
}

func TestAMistypedOUInADenyConnectsNothingNewAndCutsNothing(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization)
	a, b := r.Pair()
	r.Sweep()
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	r.Configure(entireOrganization, between(prodUnit, "ou-ab12-33333334", "deny"))
	c := r.VPC(C, 3, "peerage:allow", string(A))
	a.Tag("peerage:peer:c", c.Ref())
	r.Sweep()
	r.Expect(link.Blocked, c, "ou-ab12-33333334")
	expectApart(r, a, c)

	r.Configure(entireOrganization, between(prodUnit, devUnit, "deny"))
	r.Sweep()
	r.ExpectJoined(a, c)
	r.ExpectQuiet()
}

func TestAMistypedGatewayDetachesNothing(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := attached(r, A, 1, "prod")
	r.ResetCalls()
	r.Configure(segments(strings.Replace(g.Ref(), string(g.ID), "tgw-0123456789abcdef0", 1)))
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Blocked, a, "tgw-0123456789abcdef0")
	r.ExpectQuiet()
}

func TestARuleThatCannotBeMadeIsNamed(t *testing.T) {
	r, a, b := connected(t)
	app, db := a.AddGroup("app"), b.AddGroup("db")
	from := func(account network.Account) {
		db.Tag("peerage:ingress", "5432 from "+string(account)+"/"+string(app.ID))
	}
	from(A)
	r.Sweep()
	r.ResetCalls()
	from(C)
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Degraded, a, string(app.ID), "Correct it")

	from(A)
	r.Sweep()
	r.Expect(link.Connected, a)
	app.Delete()
	r.Sweep()
	r.Expect(link.Degraded, a, string(app.ID), "does not exist")
	r.ExpectQuiet()

	db.Untag("peerage:ingress")
	r.Sweep()
	r.Expect(link.Connected, a)
	r.ExpectQuiet()
}
