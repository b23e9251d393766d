package sandbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

var (
	gatewayListing = listing[*Gateway]{all: gatewaysOf, filters: map[string]filter[*Gateway]{"transit-gateway-id": byID[*Gateway]()}}

	gatewayTableListing = listing[*GatewayTable]{
		all: func(c *Call) []*GatewayTable { return slices.Concat(each(c.org.scope(c.Scope).gateways, tablesOf)...) },
		filters: map[string]filter[*GatewayTable]{
			"transit-gateway-route-table-id": byID[*GatewayTable](),
			"transit-gateway-id":             byParent(func(t *GatewayTable) network.ID { return t.Gateway.ID }, tablesOf),
		},
	}

	gatewayPages = pageLimits{least: 5, most: 1000, usual: 1000}
)

func tablesOf(g *Gateway) []*GatewayTable { return g.Tables }

func gatewaysOf(c *Call) []*Gateway {
	gateways := with(c.org.scope(c.Scope).gateways, c.org.scope(c.Scope).lent...)
	for id := range c.org.sharedWith(c.Scope, c) {
		if g := Find[*Gateway](c.org, id); g != nil {
			gateways = append(gateways, g)
		}
	}
	return gateways
}

func (cl *client) DescribeTransitGateways(ctx context.Context, in *ec2.DescribeTransitGatewaysInput, _ ...func(*ec2.Options)) (*ec2.DescribeTransitGatewaysOutput, error) {
	return do(ctx, cl, "DescribeTransitGateways", in, in.DryRun, func(c *Call) (*ec2.DescribeTransitGatewaysOutput, error) {
		list, next, err := describe(c, gatewayListing, query{in.TransitGatewayIds, in.Filters, in.MaxResults, in.NextToken}, (*Gateway).render)
		return &ec2.DescribeTransitGatewaysOutput{TransitGateways: list, NextToken: next}, err
	})
}

func (g *Gateway) render(c *Call) types.TransitGateway {
	options := &types.TransitGatewayOptions{
		AutoAcceptSharedAttachments:     onOff[types.AutoAcceptSharedAttachmentsValue](g.AutoAccept),
		DefaultRouteTableAssociation:    onOff[types.DefaultRouteTableAssociationValue](g.Default != nil),
		DefaultRouteTablePropagation:    onOff[types.DefaultRouteTablePropagationValue](g.DefaultPropagation != nil),
		SecurityGroupReferencingSupport: onOff[types.SecurityGroupReferencingSupportValue](g.GroupReferences),
		DnsSupport:                      types.DnsSupportValueEnable,
	}
	if g.Default != nil {
		options.AssociationDefaultRouteTableId = text(g.Default.ID)
	}
	if g.DefaultPropagation != nil {
		options.PropagationDefaultRouteTableId = text(g.DefaultPropagation.ID)
	}
	return types.TransitGateway{
		TransitGatewayId: text(g.ID), TransitGatewayArn: new(g.ARN()), OwnerId: text(g.Account),
		State: pick(g.unavailable, types.TransitGatewayStatePending, types.TransitGatewayStateAvailable), Options: options, Tags: g.shownTags(c),
	}
}

func (cl *client) DescribeTransitGatewayRouteTables(ctx context.Context, in *ec2.DescribeTransitGatewayRouteTablesInput, _ ...func(*ec2.Options)) (*ec2.DescribeTransitGatewayRouteTablesOutput, error) {
	return do(ctx, cl, "DescribeTransitGatewayRouteTables", in, in.DryRun, func(c *Call) (*ec2.DescribeTransitGatewayRouteTablesOutput, error) {
		list, next, err := describe(c, gatewayTableListing, query{in.TransitGatewayRouteTableIds, in.Filters, in.MaxResults, in.NextToken}, (*GatewayTable).render)
		return &ec2.DescribeTransitGatewayRouteTablesOutput{TransitGatewayRouteTables: list, NextToken: next}, err
	})
}

func (t *GatewayTable) render(c *Call) types.TransitGatewayRouteTable {
	return types.TransitGatewayRouteTable{
		TransitGatewayRouteTableId: text(t.ID), TransitGatewayId: text(t.Gateway.ID), State: types.TransitGatewayRouteTableStateAvailable,
		DefaultAssociationRouteTable: new(t == t.Gateway.Default), DefaultPropagationRouteTable: new(t == t.Gateway.DefaultPropagation), Tags: t.shownTags(c),
	}
}

func (cl *client) GetTransitGatewayRouteTablePropagations(ctx context.Context, in *ec2.GetTransitGatewayRouteTablePropagationsInput, _ ...func(*ec2.Options)) (*ec2.GetTransitGatewayRouteTablePropagationsOutput, error) {
	return do(ctx, cl, "GetTransitGatewayRouteTablePropagations", in, in.DryRun, func(c *Call) (*ec2.GetTransitGatewayRouteTablePropagationsOutput, error) {
		t, err := lookup[*GatewayTable](c, in.TransitGatewayRouteTableId)
		if err != nil {
			return nil, err
		}
		matches, err := onlyFilter(c, in.Filters, "transit-gateway-attachment-id")
		if err != nil {
			return nil, err
		}
		// Pages are cut before filtering, so that a change between two of them skips nothing.
		list, next, err := page(c, t.propagations, nil, gatewayPages, in.MaxResults, in.NextToken)
		list = without(list, func(p *propagation) bool { return p.state.at(c) == "" || !matches(idOf(p.attachment)) })
		return &ec2.GetTransitGatewayRouteTablePropagationsOutput{NextToken: next, TransitGatewayRouteTablePropagations: each(list, func(p *propagation) types.TransitGatewayRouteTablePropagation {
			return types.TransitGatewayRouteTablePropagation{
				TransitGatewayAttachmentId: text(p.attachment.ID), ResourceId: text(p.attachment.Behind.ID),
				ResourceType: p.attachment.resourceType(), State: types.TransitGatewayPropagationState(p.state.at(c)),
			}
		})}, err
	})
}

// onlyFilter returns the test of the one filter that a call may have.
func onlyFilter(c *Call, filters []types.Filter, name string) (func(string) bool, error) {
	switch {
	case len(filters) == 0:
		return func(string) bool { return true }, nil
	case len(filters) > 1 || filters[0].Name == nil || *filters[0].Name != name:
		return nil, unsupported("a filter of " + c.Action + " other than " + name)
	}
	return matcher(filters[0].Values), nil
}

// tableAndAttachment returns a table of the caller's, and an available attachment of its gateway.
func (c *Call) tableAndAttachment(table, attachment *string) (*GatewayTable, *Attachment, error) {
	t, noTable := lookup[*GatewayTable](c, table)
	a, err := c.attachmentIn(attachment, network.AttachmentAvailable)
	if err = cmp.Or(noTable, err); err != nil {
		return t, a, err
	}
	own := t.Gateway.attachment(a.ID)
	if own == nil {
		return t, a, Error("InvalidParameterValue", "%s and %s belong to different gateways", t.ID, a.ID)
	}
	return t, own, nil
}

// moveAssociation starts a change of association, which ends as next unless something else has happened.
func (c *Call) moveAssociation(a *Attachment, during, next association) {
	a.association.set(c.org, during)
	c.after(c.org.GatewayTime, func() {
		if a.association.now == during {
			a.association.set(a.org, next)
		}
	})
}

func (cl *client) AssociateTransitGatewayRouteTable(ctx context.Context, in *ec2.AssociateTransitGatewayRouteTableInput, _ ...func(*ec2.Options)) (*ec2.AssociateTransitGatewayRouteTableOutput, error) {
	return do(ctx, cl, "AssociateTransitGatewayRouteTable", in, in.DryRun, func(c *Call) (*ec2.AssociateTransitGatewayRouteTableOutput, error) {
		t, a, err := c.tableAndAttachment(in.TransitGatewayRouteTableId, in.TransitGatewayAttachmentId)
		switch {
		case err != nil:
		case a.association.now.table != nil:
			err = Error("Resource.AlreadyAssociated", "Transit Gateway Attachment %s is already associated to a route table.", a.ID)
		default:
			c.moveAssociation(a, association{t, associating, c.by}, association{t, associated, c.by})
		}
		return &ec2.AssociateTransitGatewayRouteTableOutput{}, err
	})
}

func (cl *client) DisassociateTransitGatewayRouteTable(ctx context.Context, in *ec2.DisassociateTransitGatewayRouteTableInput, _ ...func(*ec2.Options)) (*ec2.DisassociateTransitGatewayRouteTableOutput, error) {
	return do(ctx, cl, "DisassociateTransitGatewayRouteTable", in, in.DryRun, func(c *Call) (*ec2.DisassociateTransitGatewayRouteTableOutput, error) {
		t, a, err := c.tableAndAttachment(in.TransitGatewayRouteTableId, in.TransitGatewayAttachmentId)
		switch {
		case err != nil:
		case a.association.now.table != t:
			err = Error("InvalidAssociation.NotFound", "%s is not associated with %s", a.ID, t.ID)
		case a.association.now.state != associated:
			err = Error("IncorrectState", "The association of %s is in invalid state %s", a.ID, a.association.now.state)
		default:
			c.removes(a.association.now.madeBy, a, t.ID)
			c.moveAssociation(a, association{t, disassociating, c.by}, association{})
		}
		return &ec2.DisassociateTransitGatewayRouteTableOutput{}, err
	})
}

func (cl *client) EnableTransitGatewayRouteTablePropagation(ctx context.Context, in *ec2.EnableTransitGatewayRouteTablePropagationInput, _ ...func(*ec2.Options)) (*ec2.EnableTransitGatewayRouteTablePropagationOutput, error) {
	return do(ctx, cl, "EnableTransitGatewayRouteTablePropagation", in, in.DryRun, func(c *Call) (*ec2.EnableTransitGatewayRouteTablePropagationOutput, error) {
		t, a, err := c.tableAndAttachment(in.TransitGatewayRouteTableId, in.TransitGatewayAttachmentId)
		if err != nil {
			return nil, err
		}
		if a.Peering != nil {
			return nil, Error("InvalidParameterCombination", "%s is a peering, which cannot propagate", a.ID)
		}
		if p := a.propagationTo(t); p != nil {
			return nil, Error(pick(p.state.now == disabling, "IncorrectState", "TransitGatewayRouteTablePropagation.Duplicate"), "The propagation of %s to %s is %s", a.ID, t.ID, p.state.now)
		}
		p := a.propagate(t, enabling, c.by)
		c.after(c.org.GatewayTime, func() {
			if p.state.now == enabling {
				p.state.set(t.org, enabled)
			}
		})
		return &ec2.EnableTransitGatewayRouteTablePropagationOutput{}, nil
	})
}

func (cl *client) DisableTransitGatewayRouteTablePropagation(ctx context.Context, in *ec2.DisableTransitGatewayRouteTablePropagationInput, _ ...func(*ec2.Options)) (*ec2.DisableTransitGatewayRouteTablePropagationOutput, error) {
	return do(ctx, cl, "DisableTransitGatewayRouteTablePropagation", in, in.DryRun, func(c *Call) (*ec2.DisableTransitGatewayRouteTablePropagationOutput, error) {
		t, a, err := c.tableAndAttachment(in.TransitGatewayRouteTableId, in.TransitGatewayAttachmentId)
		if err != nil {
			return nil, err
		}
		switch p := a.propagationTo(t); {
		case p == nil:
			err = Error("TransitGatewayRouteTablePropagation.NotFound", "%s does not propagate to %s", a.ID, t.ID)
		case p.state.now != enabled:
			err = Error("IncorrectState", "The propagation of %s to %s is %s", a.ID, t.ID, p.state.now)
		default:
			c.removes(p.madeBy, a, t.ID)
			p.state.set(c.org, disabling)
			c.after(c.org.GatewayTime, p.disable)
		}
		return &ec2.DisableTransitGatewayRouteTablePropagationOutput{}, err
	})
}
