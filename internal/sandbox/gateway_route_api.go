package sandbox

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

func (cl *client) SearchTransitGatewayRoutes(ctx context.Context, in *ec2.SearchTransitGatewayRoutesInput, _ ...func(*ec2.Options)) (*ec2.SearchTransitGatewayRoutesOutput, error) {
	return do(ctx, cl, "SearchTransitGatewayRoutes", in, in.DryRun, func(c *Call) (*ec2.SearchTransitGatewayRoutesOutput, error) {
		if len(in.Filters) == 0 {
			return nil, Error("MissingParameter", "The request must contain the parameter Filter")
		}
		t, noTable := lookup[*GatewayTable](c, in.TransitGatewayRouteTableId)
		matches, err := onlyFilter(c, in.Filters, "state")
		if err = cmp.Or(noTable, err); err != nil {
			return nil, err
		}
		routes := without(t.routesAt(c), func(r Route) bool { return !matches(string(gatewayRouteState(r))) })
		routes, next, err := page(c, routes, nil, gatewayPages, in.MaxResults, in.NextToken)
		return &ec2.SearchTransitGatewayRoutesOutput{Routes: each(routes, t.renderRoute), NextToken: next, AdditionalRoutesAvailable: new(next != nil)}, err
	})
}

func gatewayRouteState(r Route) types.TransitGatewayRouteState {
	return pick(r.Blackhole, types.TransitGatewayRouteStateBlackhole, types.TransitGatewayRouteStateActive)
}

func (t *GatewayTable) renderRoute(r Route) types.TransitGatewayRoute {
	out := types.TransitGatewayRoute{
		DestinationCidrBlock: new(r.Destination.String()), State: gatewayRouteState(r),
		Type: pick(r.Propagated, types.TransitGatewayRouteTypePropagated, types.TransitGatewayRouteTypeStatic),
	}
	if r.Destination.List != "" {
		out.DestinationCidrBlock = nil
		out.PrefixListId = text(r.Destination.List)
	}
	if !r.Blackhole {
		a := t.Gateway.attachment(r.Target)
		out.TransitGatewayAttachments = []types.TransitGatewayRouteAttachment{{
			TransitGatewayAttachmentId: text(r.Target), ResourceId: text(a.Behind.ID), ResourceType: a.resourceType(),
		}}
	}
	return out
}

func (c *Call) gatewayRouteKey(table, cidr *string) (*GatewayTable, network.Destination, error) {
	t, noTable := lookup[*GatewayTable](c, table)
	p, err := parseRange(aws.ToString(cidr), strings.Contains(aws.ToString(cidr), ":"))
	return t, network.To(p.Masked()), cmp.Or(noTable, err)
}

// putGatewayRoute creates or replaces a static route.
func (c *Call) putGatewayRoute(table, cidr, attachment *string, blackhole *bool, replace bool) (*types.TransitGatewayRoute, error) {
	t, to, err := c.gatewayRouteKey(table, cidr)
	if err == nil && attachment != nil {
		_, _, err = c.tableAndAttachment(table, attachment)
	}
	if err != nil {
		return nil, err
	}
	total := 0
	for _, sibling := range t.Gateway.Tables {
		total += len(sibling.static.now)
	}
	switch i := static(t.static.now, to); {
	case aws.ToBool(blackhole) == (attachment != nil):
		return nil, Error("InvalidParameterCombination", "A route has an attachment or is a blackhole")
	case replace && i < 0:
		return nil, Error("InvalidRoute.NotFound", "There is no static route %s in %s", to, t.ID)
	case replace:
		c.removes(t.static.now[i].MadeBy, t.static.now[i], t.ID)
	case i >= 0:
		return nil, Error("RouteAlreadyExists", "Route %s already exists in Transit Gateway Route Table %s.", to, t.ID)
	case total >= c.org.Quotas.GatewayRoutes:
		return nil, Error("TransitGatewayRouteLimitExceeded", "The maximum number of routes of %s has been reached.", t.Gateway.ID)
	}
	r := Route{network.Route{Destination: to, Target: network.ID(aws.ToString(attachment)), Blackhole: attachment == nil}, t.ID, c.by}
	t.static.set(c.org, append(t.staticWithout(to), r))
	return new(t.renderRoute(r)), nil
}

func (cl *client) CreateTransitGatewayRoute(ctx context.Context, in *ec2.CreateTransitGatewayRouteInput, _ ...func(*ec2.Options)) (*ec2.CreateTransitGatewayRouteOutput, error) {
	return do(ctx, cl, "CreateTransitGatewayRoute", in, in.DryRun, func(c *Call) (*ec2.CreateTransitGatewayRouteOutput, error) {
		r, err := c.putGatewayRoute(in.TransitGatewayRouteTableId, in.DestinationCidrBlock, in.TransitGatewayAttachmentId, in.Blackhole, false)
		return &ec2.CreateTransitGatewayRouteOutput{Route: r}, err
	})
}

func (cl *client) ReplaceTransitGatewayRoute(ctx context.Context, in *ec2.ReplaceTransitGatewayRouteInput, _ ...func(*ec2.Options)) (*ec2.ReplaceTransitGatewayRouteOutput, error) {
	return do(ctx, cl, "ReplaceTransitGatewayRoute", in, in.DryRun, func(c *Call) (*ec2.ReplaceTransitGatewayRouteOutput, error) {
		r, err := c.putGatewayRoute(in.TransitGatewayRouteTableId, in.DestinationCidrBlock, in.TransitGatewayAttachmentId, in.Blackhole, true)
		return &ec2.ReplaceTransitGatewayRouteOutput{Route: r}, err
	})
}

func (cl *client) DeleteTransitGatewayRoute(ctx context.Context, in *ec2.DeleteTransitGatewayRouteInput, _ ...func(*ec2.Options)) (*ec2.DeleteTransitGatewayRouteOutput, error) {
	return do(ctx, cl, "DeleteTransitGatewayRoute", in, in.DryRun, func(c *Call) (*ec2.DeleteTransitGatewayRouteOutput, error) {
		t, to, err := c.gatewayRouteKey(in.TransitGatewayRouteTableId, in.DestinationCidrBlock)
		if err != nil {
			return nil, err
		}
		i := static(t.static.now, to)
		if i < 0 {
			return nil, Error("InvalidRoute.NotFound", "There is no static route %s in %s", to, t.ID)
		}
		c.removes(t.static.now[i].MadeBy, t.static.now[i], t.ID)
		t.static.set(c.org, t.staticWithout(to))
		return &ec2.DeleteTransitGatewayRouteOutput{}, nil
	})
}
