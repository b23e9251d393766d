package cloud

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

// reader answers one query.
type reader struct {
	facts.Query
	session *Session
	clock   clock.Clock
	ec2     EC2
}

// Read answers one query.
func (s *Session) Read(ctx context.Context, q facts.Query) *facts.Answer {
	r, a := reader{Query: q, session: s, clock: s.cloud.Clock, ec2: s.EC2(q.Scope.Region)}, &facts.Answer{}
	switch q.Topic {
	case facts.VPCs:
		a.VPCs, a.Err = r.vpcs(ctx)
	case facts.DNS:
		a.DNS, a.Err = r.dns(ctx)
	case facts.Subnets:
		a.Subnets, a.Err = r.subnets(ctx)
	case facts.Tables:
		a.Tables, a.Err = r.tables(ctx, filter("vpc-id", q.ID))
	case facts.Groups:
		a.Groups, a.Err = r.groups(ctx, filter("vpc-id", q.ID))
	case facts.Peerings:
		a.Peerings, a.Err = r.peerings(ctx)
	case facts.Gateways:
		a.Gateways, a.Err = r.gateways(ctx)
	case facts.GatewayTables:
		a.GatewayTables, a.Err = r.gatewayTables(ctx)
	case facts.Attachments:
		a.Attachments, a.Err = r.attachments(ctx)
	case facts.Spokes:
		a.Spokes, a.Err = r.spokes(ctx)
	case facts.GatewayPeerings:
		a.GatewayPeerings, a.Err = r.gatewayPeerings(ctx)
	case facts.Shares:
		a.Shares, a.Err = r.shares(ctx)
	case facts.SubnetShares:
		a.Shares, a.Err = r.subnetShares(ctx)
	case facts.Invitations:
		a.Invitations, a.Err = r.invitations(ctx)
	case facts.ACLs:
		a.ACLs, a.Err = r.acls(ctx)
	case facts.NATGateways:
		a.NATGateways, a.Err = r.natGateways(ctx)
	case facts.Interfaces:
		a.Interfaces, a.Err = r.interfaces(ctx)
	case facts.PrefixList:
		a.PrefixList, a.Err = r.prefixList(ctx)
	case facts.Zones:
		a.Zones, a.Err = r.zones(ctx)
	case facts.Zone:
		a.Zone, a.Err = r.zone(ctx)
	case facts.ZoneTags:
		a.Tags, a.Err = r.zoneTags(ctx)
	case facts.ZoneAuthorizations:
		a.Authorized, a.Err = r.zoneAuthorizations(ctx)
	case facts.ZoneLimit:
		a.Limit, a.Err = r.zoneLimit(ctx)
	case facts.VPCZones:
		a.Zones, a.Err = r.vpcZones(ctx)
	case facts.Organization, facts.Declared, facts.Record, facts.Entries, facts.Location:
		a.Err = &Error{Message: fmt.Sprintf("AWS cannot be asked for %s", q.Topic)}
	}
	if a.Err != nil {
		return &facts.Answer{Err: explain(fmt.Sprintf("cannot read the %s of %s", q.Topic, q.Scope), string(q.Scope.Account), a.Err)}
	}
	return a
}

// filter matches ids, which hold no wildcard. With an empty first id there is no filter.
func filter(name string, ids ...network.ID) []types.Filter {
	if ids[0] == "" {
		return nil
	}
	return []types.Filter{{Name: &name, Values: texts(ids)}}
}

func sortBy[T any](items []T, id func(T) network.ID) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(id(a), id(b)) })
	return items
}

// owns leaves out what is only shared with the account: tags count only when read as the owner.
func (r reader) owns(owner *string) bool { return aws.ToString(owner) == string(r.Scope.Account) }

func (r reader) vpcs(ctx context.Context) ([]network.VPC, error) {
	p := ec2.NewDescribeVpcsPaginator(r.ec2, &ec2.DescribeVpcsInput{Filters: filter("vpc-id", r.ID), MaxResults: aws.Int32(1000)})
	vpcs, err := collect(ctx, r.clock, p, func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs },
		func(v types.Vpc) (network.VPC, bool) { return toVPC(r.Scope, v), r.owns(v.OwnerId) })
	return sortBy(vpcs, func(v network.VPC) network.ID { return v.ID }), err
}

// dns reads the second attribute only if the first, which is the one that is off by default, is on.
func (r reader) dns(ctx context.Context) (dns network.DNS, err error) {
	read := func(name types.VpcAttributeName) (*ec2.DescribeVpcAttributeOutput, error) {
		return retried(ctx, r.clock, func(ctx context.Context) (*ec2.DescribeVpcAttributeOutput, error) {
			return r.ec2.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: aws.String(string(r.ID)), Attribute: name})
		})
	}
	on := func(v *types.AttributeBooleanValue) bool { return v != nil && aws.ToBool(v.Value) }
	out, err := read(types.VpcAttributeNameEnableDnsHostnames)
	if err != nil || !on(out.EnableDnsHostnames) {
		return dns, err
	}
	if out, err = read(types.VpcAttributeNameEnableDnsSupport); err != nil {
		return dns, err
	}
	return network.DNS{Hostnames: true, Support: on(out.EnableDnsSupport)}, nil
}

func (r reader) subnets(ctx context.Context) ([]network.Subnet, error) {
	p := ec2.NewDescribeSubnetsPaginator(r.ec2, &ec2.DescribeSubnetsInput{Filters: filter("vpc-id", r.ID), MaxResults: aws.Int32(1000)})
	subnets, err := collect(ctx, r.clock, p, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets },
		func(s types.Subnet) (network.Subnet, bool) { return toSubnet(s), r.owns(s.OwnerId) })
	return sortBy(subnets, func(s network.Subnet) network.ID { return s.ID }), err
}

func (r reader) tables(ctx context.Context, filters []types.Filter) ([]network.Table, error) {
	p := ec2.NewDescribeRouteTablesPaginator(r.ec2, &ec2.DescribeRouteTablesInput{Filters: filters, MaxResults: aws.Int32(100)})
	tables, err := collect(ctx, r.clock, p, func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables },
		func(t types.RouteTable) (network.Table, bool) { return toTable(t), r.owns(t.OwnerId) })
	return sortBy(tables, func(t network.Table) network.ID { return t.ID }), err
}

func (r reader) groups(ctx context.Context, filters []types.Filter) ([]network.Group, error) {
	p := ec2.NewDescribeSecurityGroupsPaginator(r.ec2, &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: aws.Int32(1000)})
	groups, err := collect(ctx, r.clock, p, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups },
		func(g types.SecurityGroup) (network.Group, bool) {
			group := toGroup(g)
			if !r.owns(g.OwnerId) {
				group.Participant = network.Account(aws.ToString(g.OwnerId))
			}
			return group, true
		})
	return sortBy(groups, func(g network.Group) network.ID { return g.ID }), err
}

func (r reader) peerings(ctx context.Context) ([]network.Peering, error) {
	// Filters are per side, so naming both VPCs on both sides finds either direction in one call.
	filters := slices.Concat(filter("requester-vpc-info.vpc-id", r.ID, r.Other), filter("accepter-vpc-info.vpc-id", r.ID, r.Other))
	p := ec2.NewDescribeVpcPeeringConnectionsPaginator(r.ec2, &ec2.DescribeVpcPeeringConnectionsInput{Filters: filters, MaxResults: aws.Int32(1000)})
	peerings, err := collect(ctx, r.clock, p,
		func(page *ec2.DescribeVpcPeeringConnectionsOutput) []types.VpcPeeringConnection {
			return page.VpcPeeringConnections
		},
		func(c types.VpcPeeringConnection) (network.Peering, bool) { return toPeering(r.Scope.Region, c), true })
	return sortBy(peerings, func(c network.Peering) network.ID { return c.ID }), err
}
