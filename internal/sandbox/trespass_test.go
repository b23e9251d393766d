package sandbox

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ram"
)

func TestTakingAnOwnersAdditionOutOfAShareIsATrespass(t *testing.T) {
	o, a, _ := pair(Options{})
	unit := o.AddUnit("ou-ab12-11111111", "")
	api := o.RAM(as(o, alice), a.Region)
	must(api.CreateResourceShare(ctx, &ram.CreateResourceShareInput{Name: new("n"), ResourceArns: []string{a.Subnets[0].ARN()}, Principals: []string{string(bob)}}))
	share := o.Shares()[0]
	want(t, share.AddPrincipal(string(unit)), nil)
	want(t, share.AddResource(a.Subnets[1].ARN()), nil)

	must(api.DisassociateResourceShare(ctx, &ram.DisassociateResourceShareInput{ResourceShareArn: &share.ARN, Principals: []string{string(bob)}}))
	want(t, len(o.Trespasses), 0)
	must(api.DisassociateResourceShare(ctx, &ram.DisassociateResourceShareInput{ResourceShareArn: &share.ARN, Principals: []string{o.UnitARN(unit)}}))
	want(t, len(o.Trespasses), 1)
	must(api.DeleteResourceShare(ctx, &ram.DeleteResourceShareInput{ResourceShareArn: &share.ARN}))
	want(t, len(o.Trespasses), 2)
}

func TestChangingAnOwnersAttachmentIsATrespass(t *testing.T) {
	o, a, _ := pair(Options{})
	g := o.AddGateway(GatewaySpec{Account: alice, Defaults: true})
	g.Default.AddRoute("192.168.0.0/16", nil)
	api, id, table := enter(a), text(g.Attach(a).ID), text(g.Default.ID)

	must(api.DeleteTransitGatewayRoute(ctx, &ec2.DeleteTransitGatewayRouteInput{TransitGatewayRouteTableId: table, DestinationCidrBlock: new("192.168.0.0/16")}))
	want(t, len(o.Trespasses), 1)
	must(api.DisableTransitGatewayRouteTablePropagation(ctx, &ec2.DisableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: id}))
	want(t, len(o.Trespasses), 2)
	must(api.DisassociateTransitGatewayRouteTable(ctx, &ec2.DisassociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: id}))
	want(t, len(o.Trespasses), 3)
	o.Clock.Advance(time.Minute)
	must(api.ModifyTransitGatewayVpcAttachment(ctx, &ec2.ModifyTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: id, AddSubnetIds: []string{idOf(a.Subnets[1])}}))
	want(t, len(o.Trespasses), 4)
}

func TestSwitchingOffAnOwnersDNSIsATrespass(t *testing.T) {
	o, a, b := pair(Options{})
	p := must(a.Peer(b))
	set := func(on bool) {
		must(enter(a).ModifyVpcPeeringConnectionOptions(ctx, &ec2.ModifyVpcPeeringConnectionOptionsInput{
			VpcPeeringConnectionId:            text(p.ID),
			RequesterPeeringConnectionOptions: &types.PeeringConnectionOptionsRequest{AllowDnsResolutionFromRemoteVpc: &on},
		}))
	}
	set(true)
	set(false)
	want(t, len(o.Trespasses), 0)
	p.SetDNS(a, true)
	set(false)
	want(t, len(o.Trespasses), 1)
}

func TestOnlyAnEmptyUnitCanBeDeleted(t *testing.T) {
	o := New(Options{})
	unit := o.AddUnit("ou-ab12-11111111", "")
	o.Account(bob).Move(unit)
	want(t, Code(o.DeleteUnit(unit)), "OrganizationalUnitNotEmptyException")
	o.Account(bob).Move("")
	want(t, o.DeleteUnit(unit), nil)
	_, err := o.AddGateway(GatewaySpec{}).Share(string(unit))
	want(t, Code(err), "UnknownResourceException")
}
