package sandbox

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

var gatewayPeeringListing = listing[*Attachment]{all: func(c *Call) []*Attachment {
	return without(c.org.scope(c.Scope).attachments, func(a *Attachment) bool {
		listedByItsTwin := c.org.twins[a.ID] != nil && a == a.Peering.Requester && a.Scope == a.Peering.Accepter.Scope
		return a.Peering == nil || listedByItsTwin
	})
}}

func (cl *client) DescribeTransitGatewayPeeringAttachments(ctx context.Context, in *ec2.DescribeTransitGatewayPeeringAttachmentsInput, _ ...func(*ec2.Options)) (*ec2.DescribeTransitGatewayPeeringAttachmentsOutput, error) {
	return do(ctx, cl, "DescribeTransitGatewayPeeringAttachments", in, in.DryRun, func(c *Call) (*ec2.DescribeTransitGatewayPeeringAttachmentsOutput, error) {
		list, next, err := describe(c, gatewayPeeringListing, query{in.TransitGatewayAttachmentIds, in.Filters, in.MaxResults, in.NextToken}, (*Attachment).renderSide)
		return &ec2.DescribeTransitGatewayPeeringAttachmentsOutput{TransitGatewayPeeringAttachments: list, NextToken: next}, err
	})
}

func (a *Attachment) renderSide(c *Call) types.TransitGatewayPeeringAttachment {
	info := func(g network.Place) *types.PeeringTgwInfo {
		return &types.PeeringTgwInfo{TransitGatewayId: text(g.ID), OwnerId: text(g.Account), Region: text(g.Region)}
	}
	requester := a.Peering.Requester
	out := types.TransitGatewayPeeringAttachment{
		TransitGatewayAttachmentId: text(a.ID), State: types.TransitGatewayAttachmentState(a.state.at(c)), Tags: a.shownTags(c),
		RequesterTgwInfo: info(requester.Gateway.Place), AccepterTgwInfo: info(requester.Behind), CreationTime: new(a.Created),
	}
	if a.state.at(c) == network.AttachmentFailed {
		out.Status = &types.PeeringAttachmentStatus{Code: new("failed"), Message: new("The peer gateway was not found")}
	}
	if a.message != "" {
		out.Status = &types.PeeringAttachmentStatus{Code: text(a.state.at(c)), Message: new(a.message)}
	}
	return out
}

func (a *Attachment) replySide(c *Call) *types.TransitGatewayPeeringAttachment {
	c.Stale = 0
	return new(a.renderSide(c))
}

// settle has each side of a peering change after a while, the caller's first.
func (c *Call) settle(own *Attachment, delay time.Duration, change func(*Attachment)) {
	for i, side := range own.Peering.sides(own) {
		c.after(delay+time.Duration(i)*delay/4, func() { change(side) })
	}
}

func (cl *client) CreateTransitGatewayPeeringAttachment(ctx context.Context, in *ec2.CreateTransitGatewayPeeringAttachmentInput, _ ...func(*ec2.Options)) (*ec2.CreateTransitGatewayPeeringAttachmentOutput, error) {
	return do(ctx, cl, "CreateTransitGatewayPeeringAttachment", in, in.DryRun, func(c *Call) (*ec2.CreateTransitGatewayPeeringAttachmentOutput, error) {
		g, noGateway := owned[*Gateway](c, in.TransitGatewayId)
		tags, badTags := c.creationTags(in.TagSpecifications, types.ResourceTypeTransitGatewayAttachment)
		if err := cmp.Or(noGateway, badTags); err != nil {
			return nil, err
		}
		scope := network.Scope{Account: network.Account(aws.ToString(in.PeerAccountId)), Region: network.Region(aws.ToString(in.PeerRegion))}
		named := scope.At(network.ID(aws.ToString(in.PeerTransitGatewayId)))
		if g.sideToward(named.ID) != nil {
			return nil, Error("DuplicateTransitGatewayAttachment", "%s has a non-deleted peering with %s", g.ID, named.ID)
		}
		other := Find[*Gateway](c.org, named.ID)
		if other != nil && (other.Place != named || other.RefusesPeerings) {
			other = nil
		}
		own := g.newPeering(named, other, c.by).Requester
		own.tagAtCreation(tags)
		defer c.settle(own, c.org.PeerTime/6, func(side *Attachment) {
			switch {
			case other == nil:
				side.end(network.AttachmentFailed)
			case side.State() == network.AttachmentInitiating:
				side.state.set(side.org, network.AttachmentPendingAcceptance)
			}
		})
		return &ec2.CreateTransitGatewayPeeringAttachmentOutput{TransitGatewayPeeringAttachment: own.replySide(c)}, nil
	})
}

// sideIn returns the caller's side of a gateway peering, if it is in one of these states.
func (c *Call) sideIn(id *string, states ...network.AttachmentState) (*Attachment, error) {
	a, err := c.attachmentIn(id, states...)
	if a != nil && a.Peering == nil {
		return nil, notFound(a.ID)
	}
	return a, err
}

func (cl *client) AcceptTransitGatewayPeeringAttachment(ctx context.Context, in *ec2.AcceptTransitGatewayPeeringAttachmentInput, _ ...func(*ec2.Options)) (*ec2.AcceptTransitGatewayPeeringAttachmentOutput, error) {
	return do(ctx, cl, "AcceptTransitGatewayPeeringAttachment", in, in.DryRun, func(c *Call) (*ec2.AcceptTransitGatewayPeeringAttachmentOutput, error) {
		own, err := c.sideIn(in.TransitGatewayAttachmentId, network.AttachmentPendingAcceptance)
		if err != nil {
			return nil, err
		}
		if own != own.Peering.Accepter {
			return nil, Error("InvalidParameterValue", "%s is the requester's side of the peering", own.ID)
		}
		for _, side := range own.Peering.sides(own) {
			side.AcceptedBy = c.by
			side.state.set(c.org, attachmentPending)
		}
		defer c.settle(own, c.org.PeerTime, (*Attachment).finishAttaching)
		return &ec2.AcceptTransitGatewayPeeringAttachmentOutput{TransitGatewayPeeringAttachment: own.replySide(c)}, nil
	})
}

func (cl *client) DeleteTransitGatewayPeeringAttachment(ctx context.Context, in *ec2.DeleteTransitGatewayPeeringAttachmentInput, _ ...func(*ec2.Options)) (*ec2.DeleteTransitGatewayPeeringAttachmentOutput, error) {
	return do(ctx, cl, "DeleteTransitGatewayPeeringAttachment", in, in.DryRun, func(c *Call) (*ec2.DeleteTransitGatewayPeeringAttachmentOutput, error) {
		own, err := c.sideIn(in.TransitGatewayAttachmentId, network.AttachmentAvailable, network.AttachmentPendingAcceptance)
		if err != nil {
			return nil, err
		}
		c.removes(own.MadeBy, own, own.Gateway.ID)
		for _, side := range own.Peering.sides(own) {
			side.state.set(c.org, network.AttachmentDeleting)
		}
		defer c.settle(own, c.org.PeerTime, func(side *Attachment) { side.end(network.AttachmentDeleted) })
		return &ec2.DeleteTransitGatewayPeeringAttachmentOutput{TransitGatewayPeeringAttachment: own.replySide(c)}, nil
	})
}
