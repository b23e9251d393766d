package audit_test

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestAPrefixListThatCannotBeReadUncoversNoPath(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	g := r.Gateway(C, rig.East)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	attach(g, a, "prod")
	attach(g, b, "dev", "prod")
	routeAll(a, string(r.AddPrefixList(rig.East, "", "10.2.0.0/16").ID), "vgw-0abc1234")
	r.ExpectApart(a, b)
	r.Fail(sandbox.Fault{Action: "GetManagedPrefixListEntries", Code: "UnauthorizedOperation"})
	expectIn(r, expectNone(r, audit.DeniedPath, audit.OneWay).Problems, "prefix list")
}

func TestAnUnreadNATGatewayIsNotTakenToBeInEverySubnet(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	g := r.Gateway(C, rig.East)
	a, b, egress := r.VPC(A, 1), r.VPC(B, 2), r.Egress(C, rig.East, 3, "out")
	attach(g, a, "prod", "out")
	g.Table("prod").AddRoute("0.0.0.0/0", attachForwarder(g, egress))
	elsewhere := egress.AddSubnet(sandbox.SubnetSpec{CIDR: "10.3.2.0/24", Table: egress.AddTable()})
	elsewhere.Table().AddRoute("10.2.0.0/16", peer(r, egress.VPC, b).ID)
	r.ExpectApart(a, b)
	r.Fail(sandbox.Fault{Action: "DescribeNatGateways", Code: "UnauthorizedOperation"})
	expectIn(r, expectNone(r, audit.DeniedPath).Problems, "NAT gateways")
}

func TestAnOrganizationThatCannotBeReadMakesNobodyExternal(t *testing.T) {
	r := rig.New(t)
	r.Configure(organization, `accounts: ["111111111111"]`, deny(A, B))
	peer(r, r.VPC(A, 1), r.VPC(B, 2))
	r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"})
	expectIn(r, expectNone(r, audit.DeniedPath).Problems, "cannot read organization")
}

func TestAFirstLookWithAnotherRole(t *testing.T) {
	const role = "OrganizationAccountAccessRole"
	r := rig.New(t)
	r.Configure(organization, `accounts: ["123456789012"]`, "table: none-yet", deny(A, r.Options.Hub))
	r.Must(r.Hub.Env.Config.EnterBy(role))
	for _, account := range []network.Account{A, B, C} {
		r.Account(account).Roles = map[string]sandbox.Role{role: {}}
	}
	for n := range 200 {
		r.Account(rig.Account(n))
	}
	r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Region: rig.West, Code: "UnauthorizedOperation"})
	a, management := r.VPC(A, 1), r.VPC(r.Options.Hub, 2)
	routedPeering(r, a, management)

	expectIn(r, expectOne(r, audit.DeniedPath, a, management), "come back")
	report := examine(r)
	expectIn(r, report.Problems, "cannot enter 200 accounts", "and 195 more", "in eu-west-1 of 4 accounts")
	if len(report.Problems) != 2 || len(report.Examined.Unread) != 204 || report.Examined.Accounts != 4 || strings.Contains(show(report), "doctor") {
		t.Errorf("got %s", show(report))
	}
	t.Log(show(report.Problems))
}
