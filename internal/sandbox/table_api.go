package sandbox

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

var tableListing = func() listing[*Table] {
	l := inVPCs("route-table-id", func(t *Table) *VPC { return t.VPC }, func(v *VPC) []*Table { return v.Tables })
	l.mostPerPage = 100
	return l
}()

func (cl *client) DescribeRouteTables(ctx context.Context, in *ec2.DescribeRouteTablesInput, _ ...func(*ec2.Options)) (*ec2.DescribeRouteTablesOutput, error) {
	return do(ctx, cl, "DescribeRouteTables", in, in.DryRun, func(c *Call) (*ec2.DescribeRouteTablesOutput, error) {
		list, next, err := describe(c, tableListing, query{in.RouteTableIds, in.Filters, in.MaxResults, in.NextToken}, (*Table).render)
		return &ec2.DescribeRouteTablesOutput{RouteTables: list, NextToken: next}, err
	})
}

func (t *Table) render(c *Call) types.RouteTable {
	out := types.RouteTable{RouteTableId: text(t.ID), VpcId: text(t.VPC.ID), OwnerId: text(t.Account), Tags: t.shownTags(c)}
	associate := func(of *Resource, subnet, gateway *string) {
		out.Associations = append(out.Associations, types.RouteTableAssociation{
			RouteTableAssociationId: new(of.associationID("rtbassoc")), RouteTableId: out.RouteTableId,
			Main: new(subnet == nil && gateway == nil), SubnetId: subnet, GatewayId: gateway,
			AssociationState: &types.RouteTableAssociationState{State: types.RouteTableAssociationStateCodeAssociated},
		})
	}
	if t == t.VPC.Main || t.Edge() {
		associate(&t.Resource, nil, pick(t.Edge(), text(t.edge), nil))
	}
	for _, s := range t.VPC.Subnets {
		if s.table.at(c) == t && c.sees(s) {
			associate(&s.Resource, text(s.ID), nil)
		}
	}
	blocks, routes := t.VPC.blocksAt(c), t.routesAt(c)
	out.Routes = make([]types.Route, 0, len(blocks)+len(routes))
	for _, b := range blocks {
		if replaced := static(routes, network.To(b)) >= 0; !replaced {
			out.Routes = append(out.Routes, renderRoute(network.Route{Destination: network.To(b), Target: local}))
		}
	}
	for _, r := range routes {
		out.Routes = append(out.Routes, renderRoute(r.Route))
	}
	return out
}

func renderRoute(r network.Route) (out types.Route) {
	out.State = pick(r.Blackhole, types.RouteStateBlackhole, types.RouteStateActive)
	out.Origin = pick(r.Target == local, types.RouteOriginCreateRouteTable, pick(r.Propagated, types.RouteOriginEnableVgwRoutePropagation, types.RouteOriginCreateRoute))
	switch to := new(r.Destination.String()); {
	case r.Destination.List != "":
		out.DestinationPrefixListId = to
	case isIPv6(r.Destination.Range):
		out.DestinationIpv6CidrBlock = to
	default:
		out.DestinationCidrBlock = to
	}
	switch target := text(r.Target); r.Target.Kind() {
	case network.KindPeering:
		out.VpcPeeringConnectionId = target
	case network.KindGateway:
		out.TransitGatewayId = target
	case network.KindInterface:
		out.NetworkInterfaceId = target
	case kindNAT:
		out.NatGatewayId = target
	case "eigw":
		out.EgressOnlyInternetGatewayId = target
	default:
		out.GatewayId = target
	}
	return out
}

func parseRange(s string, ipv6 bool) (netip.Prefix, error) {
	p, err := netip.ParsePrefix(s)
	if err != nil || isIPv6(p) != ipv6 {
		return p, Error("InvalidParameterValue", "Value (%s) is not a valid IPv%d CIDR block.", s, pick(ipv6, 6, 4))
	}
	return p, nil
}

// routeKey reads the table and the one destination that a route call names.
func (c *Call) routeKey(table, ipv4, ipv6, list *string) (t *Table, to network.Destination, err error) {
	switch t, err = owned[*Table](c, table); {
	case err != nil:
	case count([]*string{ipv4, ipv6, list}, func(s *string) bool { return s != nil }) != 1:
		err = Error("InvalidParameterCombination", "The request must contain exactly one destination")
	case list != nil:
		to.List = network.ID(*list)
	default:
		to.Range, err = parseRange(*cmp.Or(ipv4, ipv6), ipv6 != nil)
	}
	return t, to, err
}

// checkRoute returns the target of a new route, if the table can take it.
func (c *Call) checkRoute(t *Table, to network.Destination, peering, gateway *string) (network.ID, error) {
	switch {
	case (peering == nil) == (gateway == nil):
		return "", Error("InvalidParameterCombination", "The request must contain exactly one target")
	case t.Edge():
		return "", Error("InvalidParameterValue", "Route table %s is associated with a gateway, and does not support this target", t.ID)
	case t.VPC.holds(to.Range):
		return "", Error("InvalidParameterValue", "The destination CIDR block %s is equal to or more specific than one of this VPC's CIDR blocks.", to)
	}
	if to.List != "" {
		if _, err := lookup[*PrefixList](c, text(to.List)); err != nil {
			return "", err
		}
	}
	if gateway != nil {
		id := network.ID(*gateway)
		if g := Find[*Gateway](c.org, id); g == nil || !t.VPC.attachedTo(g, nil) || !t.VPC.attachedTo(g, c) {
			return "", notFound(id)
		}
		return id, nil
	}
	p, err := lookup[*Peering](c, peering)
	if err != nil {
		return "", err
	}
	if !p.State().Live() || p.Requester != t.VPC && p.Accepter != t.VPC {
		return "", Error("InvalidParameterValue", "Route table %s cannot use %s, which has ended or belongs to other networks", t.ID, p.ID)
	}
	return p.ID, nil
}

func (t *Table) full(more network.Destination) bool {
	return slices.ContainsFunc([]bool{false, true}, func(ipv6 bool) bool {
		used := t.org.weight(more.Range, more.List, ipv6)
		if used == 0 {
			return false
		}
		for _, r := range t.routes.now {
			if !r.Propagated {
				used += t.org.weight(r.Destination.Range, r.Destination.List, ipv6)
			}
		}
		return used > t.org.Quotas.Routes
	})
}

const otherTargets = "a route to anything but a peering connection or a Transit Gateway"

func (cl *client) CreateRoute(ctx context.Context, in *ec2.CreateRouteInput, _ ...func(*ec2.Options)) (*ec2.CreateRouteOutput, error) {
	return do(ctx, cl, "CreateRoute", in, in.DryRun, func(c *Call) (*ec2.CreateRouteOutput, error) {
		if cmp.Or(in.CarrierGatewayId, in.CoreNetworkArn, in.EgressOnlyInternetGatewayId, in.GatewayId, in.InstanceId,
			in.LocalGatewayId, in.NatGatewayId, in.NetworkInterfaceId, in.OdbNetworkArn, in.VpcEndpointId) != nil {
			return nil, unsupported(otherTargets)
		}
		t, to, err := c.routeKey(in.RouteTableId, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
		if err != nil {
			return nil, err
		}
		to.Range = to.Range.Masked()
		target, err := c.checkRoute(t, to, in.VpcPeeringConnectionId, in.TransitGatewayId)
		switch i := static(t.routes.now, to); {
		case err != nil:
		case i >= 0 && t.routes.now[i].Target == target && c.org.Quirks.SameRouteSucceeds:
		case i >= 0:
			err = Error("RouteAlreadyExists", "The route identified by %s already exists.", to)
		case t.full(to):
			err = Error("RouteLimitExceeded", "The maximum number of routes has been reached.")
		default:
			t.routes.set(c.org, with(t.routes.now, Route{network.Route{Destination: to, Target: target}, t.ID, c.by}))
		}
		return &ec2.CreateRouteOutput{Return: new(true)}, err
	})
}

func (cl *client) ReplaceRoute(ctx context.Context, in *ec2.ReplaceRouteInput, _ ...func(*ec2.Options)) (*ec2.ReplaceRouteOutput, error) {
	return do(ctx, cl, "ReplaceRoute", in, in.DryRun, func(c *Call) (*ec2.ReplaceRouteOutput, error) {
		if aws.ToBool(in.LocalTarget) || cmp.Or(in.CarrierGatewayId, in.CoreNetworkArn, in.EgressOnlyInternetGatewayId, in.GatewayId, in.InstanceId,
			in.LocalGatewayId, in.NatGatewayId, in.NetworkInterfaceId, in.OdbNetworkArn, in.VpcEndpointId) != nil {
			return nil, unsupported(otherTargets)
		}
		t, to, err := c.routeKey(in.RouteTableId, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
		if err != nil {
			return nil, err
		}
		target, err := c.checkRoute(t, to, in.VpcPeeringConnectionId, in.TransitGatewayId)
		if err != nil {
			return nil, err
		}
		i, routes := static(t.routes.now, to), slices.Clone(t.routes.now)
		if i < 0 {
			return nil, Error("InvalidParameterValue", "There is no route defined for '%s' in the route table. Use CreateRoute instead.", to)
		}
		c.removes(routes[i].MadeBy, routes[i], t.ID)
		routes[i] = Route{network.Route{Destination: to, Target: target}, t.ID, c.by}
		t.routes.set(c.org, routes)
		return &ec2.ReplaceRouteOutput{}, nil
	})
}

func (cl *client) DeleteRoute(ctx context.Context, in *ec2.DeleteRouteInput, _ ...func(*ec2.Options)) (*ec2.DeleteRouteOutput, error) {
	return do(ctx, cl, "DeleteRoute", in, in.DryRun, func(c *Call) (*ec2.DeleteRouteOutput, error) {
		t, to, err := c.routeKey(in.RouteTableId, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
		if err != nil {
			return nil, err
		}
		if slices.Contains(t.VPC.Blocks(), to.Range) {
			return nil, Error("InvalidParameterValue", "cannot remove local route %s in route table %s", to, t.ID)
		}
		i := static(t.routes.now, to)
		if i < 0 {
			return nil, Error("InvalidRoute.NotFound", "no route with destination %s in route table %s", to, t.ID)
		}
		c.removes(t.routes.now[i].MadeBy, t.routes.now[i], t.ID)
		t.routes.set(c.org, slices.Delete(slices.Clone(t.routes.now), i, i+1))
		return &ec2.DeleteRouteOutput{}, nil
	})
}
