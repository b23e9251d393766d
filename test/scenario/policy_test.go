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

func TestNoConsentNoConnection(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	b.Tag("peerage:allow", string(C))
	twin := r.VPC(A, 3, "peerage:peer", a.Ref())
	r.Sweep()
	r.Sweep()
	r.ExpectChanges()
	id := r.Expect(link.NeedsApproval, b, "peerage:allow:111111111111=111111111111")
	r.Expect(link.NeedsApproval, twin)
	if len(r.Messages) != 2 || !strings.Contains(strings.Join(r.Messages, ""), "peerage approve "+string(id)) {
		t.Fatalf("each link should be told of once, with its command: %q", r.Messages)
	}
	b.Tag("peerage:allow", string(a.ID))
	r.Deliver()
	r.ExpectJoined(a, b)
	b.Untag("peerage:allow")
	r.Deliver()
	r.Expect(link.NeedsApproval, b)
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.ExpectQuiet()
}

func TestDenyBeatsEverythingAtOnce(t *testing.T) {
	r, a, b := connected(t)
	r.Configure("timing: {grace: 1h}", `policy: [{between: ["222222222222", "111111111111"], effect: deny}]`)
	r.OrderPair("connect", a, b)
	id := r.Expect(link.Denied, a, "policy rule 1")
	if _, err := r.Try(fmt.Sprintf(`{"action": "approve", "link": %q}`, id)); err == nil || a.PeeringWith(b) != nil {
		t.Fatalf("approval gave %v:\n%s", err, r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestDeniedOutsiderIsRejected(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["999999999999", "*"], effect: deny}]`)
	pcx, err := r.VPC(vendor, 9).Request(r.VPC(A, 1, "peerage:allow", string(vendor)))
	r.Must(err)
	r.Sweep()
	if pcx.State() != network.PeeringRejected {
		t.Fatal(pcx.State(), r.Status())
	}
}

func TestApprovalCoversOnlyTheRangesShown(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["*", "222222222222"], effect: approve}]`)
	a, b := r.Pair()
	a.Tag("peerage:cidrs", "10.1.0.0/20")
	r.Sweep()
	r.ExpectChanges()
	id := r.Expect(link.NeedsApproval, a, "10.1.0.0/20")
	r.Order("approve", id)
	r.ExpectFlow(true, a.Subnets[0], b.Subnets[0])

	r.ResetCalls()
	a.Untag("peerage:cidrs")
	r.Deliver()
	r.Expect(link.Degraded, a, "10.1.0.0/16", "approve")
	r.ExpectChanges()
	r.Order("approve", id)
	r.ExpectJoined(a, b)
	r.ExpectQuiet()

	a.Untag("peerage:peer")
	r.Deliver()
	a.Tag("peerage:peer", b.Ref())
	r.Deliver()
	r.Expect(link.NeedsApproval, a) // the approval ended with the link
}

func TestPublicRangeIsHeldAndItsApprovalIsNoConsent(t *testing.T) {
	r, a, b := connected(t)
	r.Must(b.AddBlock("8.8.0.0/16"))
	r.Must(b.AddBlock("100.64.0.0/16"))
	r.Deliver()
	r.ExpectChanges(times(3, "CreateRoute")...)
	r.Order("approve", r.Expect(link.Degraded, a, "8.8.0.0/16"))
	r.ExpectChanges(times(3, "CreateRoute")...)
	b.Untag("peerage:allow")
	r.Deliver()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestNewApproveRuleLeavesALiveLink(t *testing.T) {
	r, a, b := connected(t)
	r.Configure(`policy: [{between: ["*", "*"], effect: approve}]`)
	r.Sweep()
	r.Expect(link.NeedsApproval, a)
	r.ExpectChanges()
	b.Untag("peerage:allow")
	r.Deliver()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestBilledOptionNeedsApproval(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPCIn(B, rig.West, 2, "peerage:allow", string(A))
	pcx, err := a.Request(b)
	r.Must(err)
	pcx.Billed = true
	r.Sweep()
	r.ExpectChanges()
	r.Order("approve", r.Expect(link.NeedsApproval, b, "multipath"))
	r.ExpectJoined(a, b)
}

func expectNeverEntered(t *testing.T, r *rig.Rig) {
	t.Helper()
	for _, call := range r.Calls() {
		if call.Account == vendor || call.Code == "AccessDenied" {
			t.Fatalf("the external account was tried: %s", call)
		}
	}
}

func TestVendorAsAccepter(t *testing.T) {
	r := rig.New(t)
	v := r.AddVPC(sandbox.VPCSpec{Account: vendor, CIDR: "10.9.0.0/16", NoHostnames: true})
	a := r.VPC(A, 1, "peerage:peer", v.Ref())
	r.Configure(`policy: [{between: ["*", "*"], effect: allow}]`)
	r.Sweep()
	r.Expect(link.NeedsApproval, a, "external") // * means the managed accounts only
	r.Configure(`policy: [{between: ["999999999999", "*"], effect: allow}]`)
	r.Sweep()
	pcx := a.PeeringWith(v)
	r.Expect(link.Waiting, a, string(pcx.ID), "10.1.0.0/16")
	r.ExpectQuiet()

	r.Must(pcx.Accept())
	r.Clock.Advance(time.Minute)
	r.Sweep()
	r.Expect(link.Connected, a, "has to route 10.1.0.0/16")
	pcx.RouteAll()
	r.ExpectJoined(a, v)
	r.ExpectQuiet() // the refused DNS option is not asked for again

	r.Must(v.AddBlock("10.19.0.0/16"))
	r.Sweep()
	r.Expect(link.Degraded, a, "10.19.0.0/16")
	if _, routed := a.Main.Route("10.19.0.0/16"); routed {
		t.Fatal("a range that the vendor added was routed")
	}
	expectNeverEntered(t, r)
}

func TestApprovedVendorIsRoutedOnceItAccepts(t *testing.T) {
	r := rig.New(t)
	v := r.VPC(vendor, 9)
	a := r.VPC(A, 1, "peerage:peer", v.Ref())
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, a))
	r.Must(v.AddBlock("8.8.0.0/16"))
	r.Must(a.PeeringWith(v).Accept())
	r.Clock.Advance(time.Minute)
	r.Sweep()
	r.Must(v.AddBlock("10.19.0.0/16"))
	r.Sweep()
	r.Expect(link.Degraded, a, "8.8.0.0/16", "10.19.0.0/16")
	if routes := r.Count("", "CreateRoute"); routes != 3 {
		t.Fatal(r.Snapshot())
	}
}

func TestVendorAsRequesterOffersOnlyWhatItsRuleAllows(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["999999999999", "111111111111"], effect: allow, cidrs: [10.9.0.0/20]}]`)
	v, a := r.VPC(vendor, 9), r.VPC(A, 1, "peerage:allow", string(vendor))
	_, err := v.Request(a)
	r.Must(err)
	r.Sweep()
	r.Expect(link.Degraded, a, "10.9.0.0/16")
	_, wide := a.Main.Route("10.9.0.0/16")
	if _, narrow := a.Main.Route("10.9.0.0/20"); wide || !narrow {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
	expectNeverEntered(t, r)
}

func TestEndedRequests(t *testing.T) {
	start := func(t *testing.T, n int) (r *rig.Rig, a, v *sandbox.VPC) {
		r = rig.New(t)
		r.Configure(`policy: [{between: ["999999999999", "*"], effect: allow}]`)
		v = r.VPC(vendor, n)
		a = r.VPC(A, 1, "peerage:peer", v.Ref())
		r.Sweep()
		r.ResetCalls()
		return r, a, v
	}
	t.Run("rejected is not repeated until connect", func(t *testing.T) {
		r, a, v := start(t, 9)
		r.Must(a.PeeringWith(v).Reject())
		r.Sweep()
		r.Clock.Advance(72 * time.Hour) // AWS no longer lists it
		r.ExpectQuiet()
		r.Expect(link.Blocked, a, "rejected")
		r.ExpectChanges()
		r.OrderPair("connect", a, v)
		r.ExpectChanges("CreateVpcPeeringConnection")
	})
	t.Run("failed is neither used nor deleted", func(t *testing.T) {
		r, a, _ := start(t, 1)
		r.Expect(link.Blocked, a, "failed", "overlaps")
		r.ExpectQuiet()
		a.Untag("peerage:peer")
		r.Sweep()
		r.Expect(link.Removed, a)
		r.ExpectChanges()
	})
	t.Run("expired is requested again", func(t *testing.T) {
		r, a, _ := start(t, 9)
		r.Clock.Advance(8 * 24 * time.Hour)
		r.Sweep()
		r.ExpectChanges("CreateVpcPeeringConnection")
		r.Expect(link.Waiting, a)
	})
}

const organization = `organization: {id: o-ab12cd34ef, units: [ou-ab12-11111111]}`

// inUnits manages A, in an OU two levels down, and B. C is in the organization, but outside the managed OU.
func inUnits(t *testing.T, config ...string) *rig.Rig {
	r := rig.New(t)
	top := r.AddUnit("ou-ab12-11111111", "")
	prod := r.AddUnit("ou-ab12-22222222", top)
	r.Account(A).Move(r.AddUnit("ou-ab12-33333333", prod))
	r.Account(B).Move(top)
	r.Configure(append(config, organization, "accounts: []")...)
	return r
}

func TestNestedUnits(t *testing.T) {
	r := inUnits(t)
	a, b := r.Pair()
	b.Tag("peerage:allow", "ou-ab12-22222222")
	outsider := r.VPC(C, 3, "peerage:peer", b.Ref())
	r.Sweep()
	r.ExpectJoined(a, b)
	if _, tagged := outsider.Tags()[network.StatusTag]; tagged || len(r.Records()) != 1 {
		t.Fatalf("an account outside the managed OU was entered:\n%s", r.Status())
	}
	r.ExpectQuiet()

	r.Configure(organization, "accounts: []", "policy: [{between: [ou-ab12-22222222, o-ab12cd34ef], effect: deny}]")
	r.Sweep()
	r.Expect(link.Denied, a)
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestNewAccountIsFoundByItsFirstEvent(t *testing.T) {
	r := inUnits(t)
	b := r.VPC(B, 2, "peerage:allow", "o-ab12cd34ef")
	r.Sweep()
	r.Clock.Advance(2 * time.Minute)
	r.Account(C).Move("ou-ab12-22222222")
	c := r.VPC(C, 3)
	c.Tag("peerage:peer", b.Ref())
	r.Deliver()
	r.ExpectJoined(c, b)
}

func TestUnknownMembershipAddsAndRemovesNothing(t *testing.T) {
	for _, accounts := range []string{"accounts: []", `accounts: ["111111111111", "222222222222"]`} {
		r := inUnits(t)
		r.Configure(organization, accounts)
		a, b := r.Pair()
		b.Tag("peerage:allow", "ou-ab12-22222222")
		r.Sweep()
		r.VPC(A, 3, "peerage:peer", b.Ref())
		r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"})
		r.ResetCalls()
		if run := r.Sweep(); len(run.Problems) == 0 {
			t.Fatal("the failed read was not reported")
		}
		r.ExpectChanges()
		r.Expect(link.Blocked, a, "organization")
	}
}

func TestClosedAccountIsCleanedUpAtOnce(t *testing.T) {
	r := inUnits(t, "timing: {grace: 1h}")
	a, b := r.Pair()
	r.Sweep()
	r.Account(B).Close()
	r.Sweep()
	r.Expect(link.Removed, b, "closed")
	if _, routed := a.Main.Route("10.2.0.0/16"); routed {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestAccountThatLeavesKeepsItsLinks(t *testing.T) {
	for _, stays := range []network.Account{A, B} {
		r, a, b := connected(t)
		r.Configure(fmt.Sprintf("accounts: [%q]", stays))
		r.Sweep()
		r.Expect(link.Blocked, a, "no longer managed")
		r.ExpectChanges()
		r.ExpectJoined(a, b)
		r.ExpectQuiet()
		r.OrderPair("disconnect", a, b)
		if a.PeeringWith(b) != nil || r.Count("", "DeleteRoute") != 3 {
			t.Fatal(r.Changes(), r.Status())
		}
	}
}

func TestCustomRoleChainAndProfile(t *testing.T) {
	r := rig.New(t)
	r.Account(C).Roles["Auth"] = sandbox.Role{}
	r.Account(B).Roles = map[string]sandbox.Role{"Net": {Trusts: []string{"arn:aws:iam::333333333333:role/Auth"}, ExternalID: "x7"}}
	r.Account(A).Roles, r.Profiles = nil, map[string]network.Account{"legacy": A, "other": C}
	accounts := func(profile, externalID string) string {
		return fmt.Sprintf(`accounts: [{id: "111111111111", profile: %s}, {id: "222222222222", role: "arn:aws:iam::222222222222:role/Net", externalId: %s, via: ["arn:aws:iam::333333333333:role/Auth"]}]`, profile, externalID)
	}
	a, b := r.Pair()
	r.Configure(accounts("legacy", "x8"))
	r.Sweep()
	r.Expect(link.Blocked, a, "arn:aws:iam::222222222222:role/Net", "as arn:aws:iam::333333333333:role/Auth", "trust policy", "external id", "peerage doctor")
	r.Configure(accounts("legacy", "x7"))
	r.Sweep()
	r.ExpectJoined(a, b)
	r.Configure(accounts("other", "x7")) // would look like an account whose VPC is gone
	r.Sweep()
	r.Expect(link.Blocked, a, "is for account 333333333333")
	r.ExpectJoined(a, b)
}

func TestAnotherPartition(t *testing.T) {
	r := rig.With(t, sandbox.Options{Region: "cn-north-1"})
	r.Configure(`hub: {account: "123456789012", region: cn-north-1}`, "regions: [cn-north-1]")
	b := r.VPCIn(B, "cn-north-1", 2, "peerage:allow", string(A))
	a := r.VPCIn(A, "cn-north-1", 1, "peerage:peer", "arn:aws-cn:ec2:cn-north-1:222222222222:vpc/"+string(b.ID))
	a.Subnets[0].Tag("peerage:share", string(C))
	r.Sweep()
	r.ExpectJoined(a, b)
	if !a.Subnets[0].SharedWith(C) {
		t.Fatal(r.Status())
	}
}

func TestWithdrawalActsOnTheSideThatCanBeReached(t *testing.T) {
	r, a, b := connected(t)
	mend := r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: A, Code: "UnauthorizedOperation"})
	r.Sweep()
	r.ExpectChanges()
	b.Untag("peerage:allow")
	r.Sweep()
	r.Expect(link.Blocked, b, "not finished", "peerage doctor 111111111111")
	if a.PeeringWith(b) != nil || slices.ContainsFunc(b.Main.Routes(), func(route sandbox.Route) bool { return route.Target != "local" }) {
		t.Fatal(r.Snapshot())
	}
	mend()
	r.Sweep()
	if _, routed := a.Main.Route("10.2.0.0/16"); routed {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}
