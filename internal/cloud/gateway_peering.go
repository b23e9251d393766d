package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func (r reader) gatewayPeerings(ctx context.Context) ([]network.GatewayPeering, error) {
	p := ec2.NewDescribeTransitGatewayPeeringAttachmentsPaginator(r.ec2, &ec2.DescribeTransitGatewayPeeringAttachmentsInput{})
	all, err := collect(ctx, r.clock, p,
		func(page *ec2.DescribeTransitGatewayPeeringAttachmentsOutput) []types.TransitGatewayPeeringAttachment {
			return page.TransitGatewayPeeringAttachments
		},
		func(t types.TransitGatewayPeeringAttachment) (network.GatewayPeering, bool) {
			return toGatewayPeering(t), true
		})
	return sortBy(all, func(p network.GatewayPeering) network.ID { return p.ID }), err
}

func toGatewayPeering(t types.TransitGatewayPeeringAttachment) network.GatewayPeering {
	p := network.GatewayPeering{
		ID: id(t.TransitGatewayAttachmentId), State: network.AttachmentState(t.State), Tags: toTags(t.Tags),
		Requester: toPeeredGateway(t.RequesterTgwInfo), Accepter: toPeeredGateway(t.AccepterTgwInfo),
	}
	if t.Status != nil {
		p.Message = aws.ToString(t.Status.Message)
	}
	return p
}

// toPeeredGateway returns a place with no id for a Cloud WAN core network.
func toPeeredGateway(info *types.PeeringTgwInfo) network.Place {
	if info == nil {
		return network.Place{}
	}
	scope := network.Scope{Account: network.Account(aws.ToString(info.OwnerId)), Region: network.Region(aws.ToString(info.Region))}
	return scope.At(id(info.TransitGatewayId))
}

func (w writer) peeringAttachment(ctx context.Context) (string, error) {
	if w.Op == link.Add {
		return w.peerGateways(ctx)
	}
	return w.Target, w.afterTagging(ctx, func() (err error) {
		switch w.Op {
		case link.Accept:
			_, err = w.ec2.AcceptTransitGatewayPeeringAttachment(ctx, &ec2.AcceptTransitGatewayPeeringAttachmentInput{TransitGatewayAttachmentId: &w.Target})
		case link.Remove:
			_, err = w.ec2.DeleteTransitGatewayPeeringAttachment(ctx, &ec2.DeleteTransitGatewayPeeringAttachmentInput{TransitGatewayAttachmentId: &w.Target})
		case link.Add, link.Replace, link.Modify, link.Reject:
			err = w.noSuchCall()
		}
		return err
	})
}

func (w writer) peerGateways(ctx context.Context) (string, error) {
	out, err := w.ec2.CreateTransitGatewayPeeringAttachment(ctx, &ec2.CreateTransitGatewayPeeringAttachmentInput{
		TransitGatewayId:     aws.String(string(w.Of.ID)),
		PeerTransitGatewayId: aws.String(string(w.Peer.ID)),
		PeerAccountId:        aws.String(string(w.Peer.Account)),
		PeerRegion:           aws.String(string(w.Peer.Region)),
		TagSpecifications:    tagged(types.ResourceTypeTransitGatewayAttachment, w.Tags),
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.TransitGatewayPeeringAttachment.TransitGatewayAttachmentId), nil
}
