package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestARuleIsRevokedAlthoughAWSRefusesWhatTheLinkRestsOn(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	db := b.AddGroup("db")
	db.Tag("peerage:ingress", "22 5432 from "+string(a.ID))
	r.Sweep()
	for _, share := range r.Shares() {
		r.Must(share.Delete())
	}
	r.Clock.Advance(time.Hour)
	r.Fail(sandbox.Fault{Action: "CreateResourceShare", Code: "AccessDeniedException"})

	db.Tag("peerage:ingress", "5432 from "+string(a.ID))
	r.Sweep()
	r.Expect(link.Blocked, b, "share")
	if db.Has("tcp/22 from 10.1.0.0/16") || !db.Has("tcp/5432 from 10.1.0.0/16") {
		t.Fatal(r.Snapshot())
	}
	r.ExpectJoined(a, b)
}

func TestAnAttachmentThatAForeignRouteCutsOffIsNotConnected(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	r.Sweep()
	g.Table("prod").AddRoute("10.2.0.0/17", nil)
	r.Sweep()
	r.Expect(link.Connected, b) // the rest of the block is still reached

	g.Table("prod").AddRoute("10.2.128.0/17", nil)
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.Expect(link.Degraded, b, string(g.Table("prod").ID), "10.2.0.0/16")
	r.ExpectQuiet()

	g.Table("prod").DeleteRoute("10.2.0.0/17")
	g.Table("prod").DeleteRoute("10.2.128.0/17")
	r.Sweep()
	r.Expect(link.Connected, b)
	r.ExpectJoined(a, b)
}

func TestWithdrawalsActInAnOUThatCannotBeRead(t *testing.T) {
	r := inProd(t)
	r.Configure("organization: {id: o-ab12cd34ef, units: ["+string(prodUnit)+"]}", "accounts: []")
	a, b := r.Pair()
	r.Sweep()
	r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"})
	late := r.VPC(A, 4, "peerage:peer", b.Ref())
	r.ResetCalls()
	r.Sweep()
	r.Expect(link.Blocked, late, "cannot tell whether")
	r.ExpectChanges()

	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestAPeeringIsNotCalledRemovedWhileNeitherSideIsManaged(t *testing.T) {
	r, a, b := connected(t)
	id, pcx := r.Expect(link.Connected, a), a.Peerings()[0].ID
	r.Configure(`accounts: ["333333333333"]`)
	r.Clock.Advance(time.Hour)
	r.Order("disconnect", id)
	r.Expect(link.Blocked, a, string(pcx), "stays")

	r.Configure()
	r.Sweep()
	if len(a.Peerings())+len(a.Routes())+len(b.Routes()) > 0 {
		t.Fatal(r.Snapshot())
	}
}

func TestARemovedLinkNamesAReleasedPeering(t *testing.T) {
	r, a, _ := connected(t)
	r.Order("release", r.Expect(link.Connected, a))
	a.AddTable() // so that the link owns a route again
	r.Sweep()
	a.Untag("peerage:peer")
	r.Sweep()
	r.Expect(link.Removed, a, string(a.Peerings()[0].ID), "can still carry")
}

func TestAReleaseEndsAnApproval(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	b.Untag("peerage:allow")
	r.Sweep()
	id := r.Expect(link.NeedsApproval, a)
	r.Order("approve", id)
	r.Order("release", id)
	r.Sweep()
	r.Expect(link.NeedsApproval, a, string(a.Peerings()[0].ID))
}

func TestNoRoutesWhileAnAttachmentIsInTheWrongTable(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	vpc := spoke(r, B, 2, "dev")
	attachment := g.Attach(vpc, vpc.Subnets...)
	attachment.Associate(g.Table("prod"))
	r.Sweep()
	r.Expect(link.Degraded, vpc, "Disassociate it")
	if routes := vpc.Routes(); len(routes) > 0 {
		t.Fatal(routes)
	}
	r.ExpectQuiet()

	attachment.Associate(nil)
	r.Sweep()
	r.Expect(link.Connected, vpc)
}

func TestAnAttachmentThatAGeneralAllowRuleAdmittedStays(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	r.Configure(prodWithoutB(g), between(B, C, "allow, kind: transit"))
	a, b := attached(r, A, 1, "prod"), attached(r, B, 2, "prod")
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	r.Configure(prodWithoutB(g), between(B, C, "allow"))
	r.Sweep()
	r.Order("approve", r.Expect(link.NeedsApproval, b, "The link stays"))
	r.Expect(link.Connected, b)
}

func TestDroppedStaticRoutesMeetTheBrake(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := attached(r, A, 1, "prod"), attached(r, B, 2, "dev")
	r.Configure(segments(g.Ref(), "routes: [{table: prod, destination: 10.2.0.0/16, via: "+b.Ref()+"}]"))
	r.Sweep()
	r.Order("pause", r.Expect(link.Connected, b))
	r.Configure(strings.Replace(segments(g.Ref()), "[10.0.0.0/8]", "[10.2.0.0/16]", 1), "maxRemovals: 1")
	r.Sweep()
	r.Expect(link.Blocked, a, "removal held", "--allow-removals 2")
	if !meet(a, b) {
		t.Fatal(r.Status())
	}
	r.Start(`{"allowRemovals": 2}`)
	expectApart(r, a, b)
}

func TestThePlanNotesAPrefixListThatARouteTakesTrafficFrom(t *testing.T) {
	r := rig.New(t)
	a, _ := r.Pair()
	r.AddPrefixList(a.Region, "pl-0abc1234", "10.2.0.0/16")
	a.Main.AddRoute("pl-0abc1234", a.Subnets[1].AddAppliance().ID)
	if notes := fmt.Sprint(r.Plan().Links[0].Notes); !strings.Contains(notes, "takes traffic from the route to pl-0abc1234") {
		t.Fatal(notes)
	}
}
