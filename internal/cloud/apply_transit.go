package cloud

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/link"
)

func switched[T ~string](on bool) T {
	if on {
		return enable
	}
	return "disable"
}

func (w writer) attachmentOptions() *types.CreateTransitGatewayVpcAttachmentRequestOptions {
	o := w.Options
	if o == nil {
		return nil
	}
	return &types.CreateTransitGatewayVpcAttachmentRequestOptions{
		ApplianceModeSupport: switched[types.ApplianceModeSupportValue](o.Appliance), DnsSupport: switched[types.DnsSupportValue](o.DNS),
		Ipv6Support: switched[types.Ipv6SupportValue](o.IPv6), SecurityGroupReferencingSupport: switched[types.SecurityGroupReferencingSupportValue](o.SecurityGroups),
	}
}

func (w writer) attachment(ctx context.Context) (string, error) {
	if w.Op == link.Add {
		return w.attach(ctx)
	}
	return w.Target, w.afterTagging(ctx, func() (err error) {
		switch w.Op {
		case link.Accept:
			_, err = w.ec2.AcceptTransitGatewayVpcAttachment(ctx, &ec2.AcceptTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: &w.Target})
		case link.Modify:
			_, err = w.ec2.ModifyTransitGatewayVpcAttachment(ctx, &ec2.ModifyTransitGatewayVpcAttachmentInput{
				TransitGatewayAttachmentId: &w.Target, AddSubnetIds: texts(w.Subnets), RemoveSubnetIds: texts(w.DropSubnets),
				Options: (*types.ModifyTransitGatewayVpcAttachmentRequestOptions)(w.attachmentOptions()),
			})
		case link.Remove:
			_, err = w.ec2.DeleteTransitGatewayVpcAttachment(ctx, &ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: &w.Target})
		case link.Add, link.Replace, link.Reject:
			err = w.noSuchCall()
		}
		return err
	})
}

func (w writer) attach(ctx context.Context) (string, error) {
	out, err := w.ec2.CreateTransitGatewayVpcAttachment(ctx, &ec2.CreateTransitGatewayVpcAttachmentInput{
		TransitGatewayId: aws.String(string(w.Peer.ID)), VpcId: aws.String(string(w.Of.ID)), SubnetIds: texts(w.Subnets),
		Options: w.attachmentOptions(), TagSpecifications: tagged(types.ResourceTypeTransitGatewayAttachment, w.Tags),
	})
	if err == nil {
		return aws.ToString(out.TransitGatewayVpcAttachment.TransitGatewayAttachmentId), nil
	}
	if Code(err) == "IncorrectState" { // one of the subnets may be the cause
		return "", explain(fmt.Sprintf("cannot attach %s to %s with subnets %v", w.Of, w.Peer.ID, w.Subnets), string(w.Of.Account), err)
	}
	return "", err
}

func (w writer) association(ctx context.Context) (err error) {
	table := aws.String(string(w.In))
	if w.Op == link.Add {
		_, err = w.ec2.AssociateTransitGatewayRouteTable(ctx, &ec2.AssociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: &w.Target})
	} else {
		_, err = w.ec2.DisassociateTransitGatewayRouteTable(ctx, &ec2.DisassociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: &w.Target})
	}
	return err
}

func (w writer) propagation(ctx context.Context) (err error) {
	table := aws.String(string(w.In))
	if w.Op == link.Add {
		_, err = w.ec2.EnableTransitGatewayRouteTablePropagation(ctx, &ec2.EnableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: &w.Target})
	} else {
		_, err = w.ec2.DisableTransitGatewayRouteTablePropagation(ctx, &ec2.DisableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: table, TransitGatewayAttachmentId: &w.Target})
	}
	return err
}

func (w writer) gatewayRoute(ctx context.Context) (err error) {
	table, to, attachment := aws.String(string(w.In)), aws.String(w.Destination.String()), optional(w.Target)
	var blackhole *bool
	if w.IsBlackhole() {
		blackhole = aws.Bool(true)
	}
	if w.Op == link.Add {
		_, err = w.ec2.CreateTransitGatewayRoute(ctx, &ec2.CreateTransitGatewayRouteInput{TransitGatewayRouteTableId: table, DestinationCidrBlock: to, TransitGatewayAttachmentId: attachment, Blackhole: blackhole})
		return err
	}
	routes, err := w.reader().gatewayRoutes(ctx, w.In)
	switch {
	case err != nil:
	case !w.stillOurs(routes):
		err = w.changedMeanwhile()
	case w.Op == link.Replace:
		_, err = w.ec2.ReplaceTransitGatewayRoute(ctx, &ec2.ReplaceTransitGatewayRouteInput{TransitGatewayRouteTableId: table, DestinationCidrBlock: to, TransitGatewayAttachmentId: attachment, Blackhole: blackhole})
	default:
		_, err = w.ec2.DeleteTransitGatewayRoute(ctx, &ec2.DeleteTransitGatewayRouteInput{TransitGatewayRouteTableId: table, DestinationCidrBlock: to})
	}
	return err
}
