//go:build terraform && linux

package terraform

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// writes names the calls that changed EC2, RAM or Route 53, but for those that write Peerage's status tag or take its link tag off.
func writes(calls []call) (actions []string) {
	for _, c := range calls {
		untags := c.Action == "UntagResource" || (c.Action == "DeleteTags" && c.Params["Tag.1.Key"] == "peerage-link")
		if c.Mutating && slices.Contains([]string{"ec2", "ram", "route53"}, c.Service) && c.Params["Tag.1.Key"] != "peerage-status" && !untags {
			actions = append(actions, c.Action)
		}
	}
	return actions
}

func (s *server) wantNoWrites(what string, do func()) {
	s.Helper()
	calls := s.during(do)
	if actions := writes(calls); len(actions) > 0 || len(calls) == 0 {
		s.Fatalf("%s: of %d calls, these wrote: %v", what, len(calls), actions)
	}
	s.Logf("%s: %d calls, and no write", what, len(calls))
}

func TestHandover(t *testing.T) {
	s := startServer(t)
	pairs, peerage := s.addPairs(1, 1), s.peerage()
	before := s.terraform(modules(pairs))
	if made := writes(s.during(func() { before.run("apply", "-auto-approve") })); !slices.Contains(made, "CreateRoute") {
		t.Fatalf("the log shows no route of Terraform's, so it could prove nothing: %v", made)
	}
	s.wantRoutes(pairs, 3)

	config := peerageConfig
	s.wantNoWrites("moving in", func() {
		config += peerage.run("adopt", "--all").stdout
		peerage.write("peerage.yaml", config)
		if out := peerage.run("adopt", "--all", "--apply").stdout; !strings.Contains(out, "with 6 routes") {
			t.Fatalf("want six routes adopted:\n%s", out)
		}
		before.write("main.tf", "removed {\n  from = module.pair0\n  lifecycle { destroy = false }\n}\n")
		before.run("apply", "-auto-approve")
		peerage.run("sync")
	})

	// Peerage makes one of everything else, so that Terraform has to import every sort of resource.
	zone := s.addZone(pairs[0][1])
	peerage.write("peerage.yaml", config+s.askForMore(pairs[0])+zone.declareFor(pairs[0][0]))
	if made := writes(s.during(func() { peerage.run("sync") })); !slices.Contains(made, "AssociateVPCWithHostedZone") {
		t.Fatalf("the log shows no association of Peerage's: %v", made)
	}

	s.wantNoWrites("moving out", func() {
		hcl := peerage.run("release", "--all").stdout
		for _, kind := range everyType {
			if !strings.Contains(hcl, `resource "aws_`+kind+`"`) {
				t.Fatalf("no aws_%s in:\n%s", kind, hcl)
			}
		}
		hcl = shareItself.ReplaceAllString(hcl, "")
		after := s.terraform(hcl)
		want := fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", strings.Count(hcl, "import {"))
		if out := after.run("apply", "-auto-approve").stdout; !strings.Contains(out, want) {
			t.Errorf("want %s:\n%s", want, out)
		}
		after.run("plan", "-detailed-exitcode")
	})
	s.wantNoWrites("dropping the wishes", func() {
		s.untag(pairs[0])
		peerage.write("peerage.yaml", peerageConfig)
		peerage.run("sync")
	})
	s.wantRoutes(pairs, 3)
	s.wantAssociated(zone, pairs[0][0])
}

// shareItself is the one resource that is not tried: to read it, Terraform calls ListResourceSharePermissions, which strictaws lacks.
var shareItself = regexp.MustCompile(`(?s)import \{\n  to = aws_ram_resource_share\..*?\nresource .*?\n\}\n`)

var everyType = []string{
	"vpc_peering_connection", "vpc_peering_connection_accepter", "vpc_peering_connection_options", "route", "security_group_rule",
	"ec2_transit_gateway_vpc_attachment", "ec2_transit_gateway_route_table_association", "ec2_transit_gateway_route_table_propagation",
	"ec2_transit_gateway_route", "ram_resource_share", "ram_resource_association", "ram_principal_association", "route53_zone_association",
}

// askForMore tags the pair for rules and an attachment, and returns the config that goes with that.
func (s *server) askForMore(pair [2]vpc) string {
	ctx, a, b := s.Context(), pair[0], pair[1]
	tag := func(v vpc, id, key, value string) {
		must(v.owner.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key, Value: &value}}}))
	}
	group := func(v vpc) string {
		return *must(v.owner.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{VpcId: &v.id, GroupName: new("app"), Description: new("app")})).GroupId
	}
	app, db := group(a), group(b)
	tag(b, db, "peerage:ingress", "tcp/5432 from "+app)
	tag(b, db, "peerage:ingress:ping", "icmp from "+a.id)
	tag(b, db, "peerage:egress", "all to "+a.id)
	tag(a, a.id, "peerage:name", `db "${prod}"`)
	tag(a, a.id, "peerage:transit", "core")
	tag(a, a.subnets[0], "peerage:attach", "true")
	gateway := must(b.owner.CreateTransitGateway(ctx, &ec2.CreateTransitGatewayInput{Options: &types.TransitGatewayRequestOptions{
		DefaultRouteTableAssociation: "disable", DefaultRouteTablePropagation: "disable",
	}})).TransitGateway.TransitGatewayId
	table := must(b.owner.CreateTransitGatewayRouteTable(ctx, &ec2.CreateTransitGatewayRouteTableInput{TransitGatewayId: gateway})).TransitGatewayRouteTable.TransitGatewayRouteTableId
	return fmt.Sprintf(`transit:
  core:
    gateways: [%s/%s/%s]
    destinations: [172.16.0.0/12]
    segments: {default: {associate: %s, allow: ["%s"]}}
    routes: [{table: %[4]s, destination: 10.99.0.0/16, blackhole: true}]
`, b.account, region, *gateway, *table, a.account)
}

func (s *server) untag(pair [2]vpc) {
	must(pair[0].owner.DeleteTags(s.Context(), &ec2.DeleteTagsInput{Resources: []string{pair[0].id}, Tags: []types.Tag{{Key: new("peerage:transit")}}}))
}
