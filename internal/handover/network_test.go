package handover_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
)

// inProd attaches a VPC by hand, as a member of the table prod.
func inProd(g *sandbox.Gateway, vpc *sandbox.VPC) *sandbox.Attachment {
	a := g.Attach(vpc)
	a.SetOptions(network.AttachmentOptions{DNS: true, SecurityGroups: true})
	a.Associate(g.Table("prod"))
	a.Propagate(g.Table("prod"), true)
	for _, table := range vpc.Tables {
		table.AddRoute("10.0.0.0/8", g.ID)
	}
	return a
}

// twoRegions builds by hand what `peer` would: app and a VPC in the west, which meet over a gateway peering.
func (w *world) twoRegions() (east, west *sandbox.Gateway, far *sandbox.VPC) {
	tables := []string{"prod", "arrivals"}
	east = w.AddGateway(sandbox.GatewaySpec{Account: "111111111111", Tables: tables})
	west = w.AddGateway(sandbox.GatewaySpec{Account: "222222222222", Region: "eu-west-1", Tables: tables})
	far = w.AddVPC(sandbox.VPCSpec{Account: "222222222222", Region: "eu-west-1", CIDR: "10.3.0.0/16"})
	east.Peer(west)
	for _, side := range []struct {
		own, other *sandbox.Gateway
		vpc        *sandbox.VPC
	}{{east, west, w.app}, {west, east, far}} {
		side.own.SideToward(side.other).Associate(side.own.Table("arrivals"))
		inProd(side.own, side.vpc).Propagate(side.own.Table("arrivals"), true)
		side.other.Table("prod").AddRoute(side.vpc.Blocks()[0].String(), side.other.SideToward(side.own))
	}
	return east, west, far
}

func TestANetworkOfTwoRegionsIsAdoptedAsOne(t *testing.T) {
	w := newWorld(t)
	east, west, far := w.twoRegions()
	answer := w.moveIn()
	w.wantIn(answer.YAML, "peer: {table: arrivals}", east.Ref(), west.Ref())
	if strings.Count(answer.YAML, "associate:") != 1 || len(answer.Proposals) != 3 {
		t.Errorf("want one segment, named after its table, for two attachments and their peering:\n%s", answer.YAML)
	}

	far.Untag(slices.Collect(maps.Keys(far.Tags()))...)
	w.configure(strings.Replace(answer.YAML, "peer: {table: arrivals}", "peer: false", 1))
	w.run("{}")
	w.Clock.Advance(2 * w.PeerTime)
	if east.SideToward(west) != nil || len(east.Table("prod").Routes()) != 1 || len(west.Table("prod").Routes()) != 0 {
		t.Errorf("the peering and its routes should go with the config:\n%s", w.Snapshot())
	}
}

func TestAReleasedGatewayPeeringIsExportedWithBothIDs(t *testing.T) {
	w := newWorld(t)
	tables := []string{"prod", "peering"}
	east, west := w.AddGateway(sandbox.GatewaySpec{Tables: tables}), w.AddGateway(sandbox.GatewaySpec{Account: "111111111111", Region: "eu-west-1", Tables: tables})
	transit := fmt.Sprintf("transit: {core: {gateways: [%s, %s], peer: true, segments: {prod: {}}}}", east.Ref(), west.Ref())
	w.configure(transit)
	w.run("{}")
	exports := w.release()
	w.wantResources(exports, map[string]int{
		"ec2_transit_gateway_peering_attachment": 1, "ec2_transit_gateway_peering_attachment_accepter": 1, "ec2_transit_gateway_route_table_association": 2,
	})
	w.wantIn(handover.HCL(exports), fmt.Sprintf("id = %q", east.SideToward(west).ID), fmt.Sprintf("id = %q", west.SideToward(east).ID))
	w.configure(strings.Replace(transit, "true", "false", 1))
	w.run("{}")
	w.wantNoWrites()
}

func TestAdoptPrefersASegmentThatAdmitsTheAccount(t *testing.T) {
	w := newWorld(t)
	g := w.AddGateway(sandbox.GatewaySpec{Tables: []string{"prod"}})
	inProd(g, w.app)
	inProd(g, w.db)
	w.configure(fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {
  pci: {associate: prod, allow: ["123456789012"]}, apps: {associate: prod, allow: ["111111111111"]}}}}`, g.Ref()))
	yaml := w.propose(query.All).YAML
	w.wantIn(yaml, "Value=core/apps", "Value=core/prod", `allow: ["222222222222"]`)
	if strings.Contains(yaml, "core/pci") {
		t.Errorf("no VPC belongs in pci:\n%s", yaml)
	}
}
