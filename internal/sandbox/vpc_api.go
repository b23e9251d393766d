package sandbox

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

// vpcsOf returns the caller's VPCs, and those of the subnets shared with it.
func vpcsOf(c *Call) []*VPC {
	vpcs := slices.Clip(c.org.scope(c.Scope).vpcs)
	for id := range c.org.sharedWith(c.Scope, c) {
		if s := Find[*Subnet](c.org, id); s != nil {
			vpcs = append(vpcs, s.VPC)
		}
	}
	return vpcs
}

// inVPCs is the listing of something that VPCs hold.
func inVPCs[T resource](idFilter string, vpc func(T) *VPC, children func(*VPC) []T) listing[T] {
	return listing[T]{
		all: func(c *Call) []T { return slices.Concat(each(vpcsOf(c), children)...) },
		filters: map[string]filter[T]{
			idFilter: byID[T](),
			"vpc-id": byParent(func(r T) network.ID { return vpc(r).ID }, children),
		},
	}
}

var (
	vpcListing       = listing[*VPC]{all: vpcsOf, filters: map[string]filter[*VPC]{"vpc-id": byID[*VPC]()}}
	subnetListing    = inVPCs("subnet-id", func(s *Subnet) *VPC { return s.VPC }, func(v *VPC) []*Subnet { return v.Subnets })
	aclListing       = inVPCs("network-acl-id", func(a *ACL) *VPC { return a.vpc }, func(v *VPC) []*ACL { return v.acls })
	natListing       = inVPCs("nat-gateway-id", func(n *NAT) *VPC { return n.Subnet.VPC }, func(v *VPC) []*NAT { return v.nats })
	interfaceListing = func() listing[*Interface] {
		l := inVPCs("network-interface-id", func(i *Interface) *VPC { return i.Subnet.VPC }, func(v *VPC) []*Interface { return v.Interfaces })
		l.filters["addresses.private-ip-address"] = filter[*Interface]{values: func(i *Interface, _ *Call) []string { return i.addresses(netip.Addr.Is4) }}
		l.filters["ipv6-addresses.ipv6-address"] = filter[*Interface]{values: func(i *Interface, _ *Call) []string { return i.addresses(netip.Addr.Is6) }}
		l.filters["attachment.instance-id"] = filter[*Interface]{values: func(i *Interface, _ *Call) []string { return []string{string(i.Instance)} }}
		return l
	}()
)

func (cl *client) DescribeVpcs(ctx context.Context, in *ec2.DescribeVpcsInput, _ ...func(*ec2.Options)) (*ec2.DescribeVpcsOutput, error) {
	return do(ctx, cl, "DescribeVpcs", in, in.DryRun, func(c *Call) (*ec2.DescribeVpcsOutput, error) {
		list, next, err := describe(c, vpcListing, query{in.VpcIds, in.Filters, in.MaxResults, in.NextToken}, (*VPC).render)
		return &ec2.DescribeVpcsOutput{Vpcs: list, NextToken: next}, err
	})
}

func (v *VPC) blockID(i int) string { return v.associationID("vpc-cidr-assoc") + strconv.Itoa(i) }

func (v *VPC) render(c *Call) types.Vpc {
	blocks := v.blocks.at(c)
	out := types.Vpc{
		VpcId: text(v.ID), OwnerId: text(v.Account), CidrBlock: new(blocks[0].String()),
		IsDefault: new(v.Default), State: types.VpcStateAvailable, Tags: v.shownTags(c),
	}
	for i, b := range blocks {
		id, cidr := new(v.blockID(i)), new(b.String())
		state := &types.VpcCidrBlockState{State: pick(b.dropped, types.VpcCidrBlockStateCodeDisassociated, types.VpcCidrBlockStateCodeAssociated)}
		if isIPv6(b.Prefix) {
			out.Ipv6CidrBlockAssociationSet = append(out.Ipv6CidrBlockAssociationSet, types.VpcIpv6CidrBlockAssociation{AssociationId: id, Ipv6CidrBlock: cidr, Ipv6CidrBlockState: state})
		} else {
			out.CidrBlockAssociationSet = append(out.CidrBlockAssociationSet, types.VpcCidrBlockAssociation{AssociationId: id, CidrBlock: cidr, CidrBlockState: state})
		}
	}
	return out
}

func (cl *client) DescribeVpcAttribute(ctx context.Context, in *ec2.DescribeVpcAttributeInput, _ ...func(*ec2.Options)) (*ec2.DescribeVpcAttributeOutput, error) {
	return do(ctx, cl, "DescribeVpcAttribute", in, in.DryRun, func(c *Call) (*ec2.DescribeVpcAttributeOutput, error) {
		v, err := lookup[*VPC](c, in.VpcId)
		if err != nil {
			return nil, err
		}
		out, dns := &ec2.DescribeVpcAttributeOutput{VpcId: text(v.ID)}, v.dns.at(c)
		switch in.Attribute {
		case types.VpcAttributeNameEnableDnsHostnames:
			out.EnableDnsHostnames = &types.AttributeBooleanValue{Value: &dns.Hostnames}
		case types.VpcAttributeNameEnableDnsSupport:
			out.EnableDnsSupport = &types.AttributeBooleanValue{Value: &dns.Support}
		default:
			err = unsupported("the VPC attribute " + string(in.Attribute))
		}
		return out, err
	})
}

func (cl *client) DescribeSubnets(ctx context.Context, in *ec2.DescribeSubnetsInput, _ ...func(*ec2.Options)) (*ec2.DescribeSubnetsOutput, error) {
	return do(ctx, cl, "DescribeSubnets", in, in.DryRun, func(c *Call) (*ec2.DescribeSubnetsOutput, error) {
		list, next, err := describe(c, subnetListing, query{in.SubnetIds, in.Filters, in.MaxResults, in.NextToken}, (*Subnet).render)
		return &ec2.DescribeSubnetsOutput{Subnets: list, NextToken: next}, err
	})
}

func (s *Subnet) render(c *Call) types.Subnet {
	out := types.Subnet{
		SubnetId: text(s.ID), SubnetArn: new(s.ARN()), VpcId: text(s.VPC.ID), OwnerId: text(s.Account), AvailabilityZone: new(s.Zone),
		AvailabilityZoneId: text(s.ZoneID),
		State:              types.SubnetStateAvailable, Ipv6Native: new(isIPv6(s.Blocks[0])), Tags: s.shownTags(c),
	}
	for _, b := range s.Blocks {
		if !isIPv6(b) {
			out.CidrBlock = new(b.String())
			continue
		}
		out.Ipv6CidrBlockAssociationSet = append(out.Ipv6CidrBlockAssociationSet, types.SubnetIpv6CidrBlockAssociation{
			Ipv6CidrBlock: new(b.String()), Ipv6CidrBlockState: &types.SubnetCidrBlockState{State: types.SubnetCidrBlockStateCodeAssociated},
		})
	}
	return out
}

func (cl *client) DescribeNetworkAcls(ctx context.Context, in *ec2.DescribeNetworkAclsInput, _ ...func(*ec2.Options)) (*ec2.DescribeNetworkAclsOutput, error) {
	return do(ctx, cl, "DescribeNetworkAcls", in, in.DryRun, func(c *Call) (*ec2.DescribeNetworkAclsOutput, error) {
		list, next, err := describe(c, aclListing, query{in.NetworkAclIds, in.Filters, in.MaxResults, in.NextToken}, (*ACL).render)
		return &ec2.DescribeNetworkAclsOutput{NetworkAcls: list, NextToken: next}, err
	})
}

func (a *ACL) render(c *Call) types.NetworkAcl {
	out := types.NetworkAcl{NetworkAclId: text(a.ID), VpcId: text(a.vpc.ID), OwnerId: text(a.Account), IsDefault: new(a == a.vpc.acls[0]), Tags: a.shownTags(c)}
	for _, s := range existing(a.vpc.Subnets) {
		if s.acl == a {
			out.Associations = append(out.Associations, types.NetworkAclAssociation{NetworkAclAssociationId: new(s.associationID("aclassoc")), NetworkAclId: text(a.ID), SubnetId: text(s.ID)})
		}
	}
	for _, e := range a.entries {
		entry := types.NetworkAclEntry{RuleNumber: new(e.Number), Egress: new(e.Egress), Protocol: new(e.Ports.Protocol), RuleAction: pick(e.Allow, types.RuleActionAllow, types.RuleActionDeny)}
		*pick(isIPv6(e.Range), &entry.Ipv6CidrBlock, &entry.CidrBlock) = new(e.Range.String())
		for number, name := range protocolNames {
			if name == e.Ports.Protocol {
				entry.Protocol = new(number)
			}
		}
		if hasPorts(e.Ports.Protocol) {
			entry.PortRange = &types.PortRange{From: new(e.Ports.From), To: new(e.Ports.To)}
		} else if e.Ports.Protocol != network.AllProtocols {
			entry.IcmpTypeCode = &types.IcmpTypeCode{Type: new(e.Ports.From), Code: new(e.Ports.To)}
		}
		out.Entries = append(out.Entries, entry)
	}
	return out
}

func (cl *client) DescribeNetworkInterfaces(ctx context.Context, in *ec2.DescribeNetworkInterfacesInput, _ ...func(*ec2.Options)) (*ec2.DescribeNetworkInterfacesOutput, error) {
	return do(ctx, cl, "DescribeNetworkInterfaces", in, in.DryRun, func(c *Call) (*ec2.DescribeNetworkInterfacesOutput, error) {
		list, next, err := describe(c, interfaceListing, query{in.NetworkInterfaceIds, in.Filters, in.MaxResults, in.NextToken}, (*Interface).render)
		return &ec2.DescribeNetworkInterfacesOutput{NetworkInterfaces: list, NextToken: next}, err
	})
}

func (i *Interface) addresses(family func(netip.Addr) bool) []string {
	return each(without(i.Addresses, func(a netip.Addr) bool { return !family(a) }), netip.Addr.String)
}

func (i *Interface) render(c *Call) types.NetworkInterface {
	out := types.NetworkInterface{
		NetworkInterfaceId: text(i.ID), SubnetId: text(i.Subnet.ID), VpcId: text(i.Subnet.VPC.ID), OwnerId: text(cmp.Or(i.participant, i.Account)),
		AvailabilityZone: new(i.Subnet.Zone), Status: types.NetworkInterfaceStatusInUse, TagSet: i.shownTags(c),
		Groups: each(i.Groups, func(g *Group) types.GroupIdentifier { return types.GroupIdentifier{GroupId: text(g.ID)} }),
		Ipv6Addresses: each(i.addresses(netip.Addr.Is6), func(a string) types.NetworkInterfaceIpv6Address {
			return types.NetworkInterfaceIpv6Address{Ipv6Address: &a}
		}),
	}
	if i.Instance != "" {
		out.Attachment = &types.NetworkInterfaceAttachment{InstanceId: text(i.Instance), DeviceIndex: new(i.Device)}
	}
	for n, a := range i.addresses(netip.Addr.Is4) {
		out.PrivateIpAddress = cmp.Or(out.PrivateIpAddress, &a)
		out.PrivateIpAddresses = append(out.PrivateIpAddresses, types.NetworkInterfacePrivateIpAddress{PrivateIpAddress: &a, Primary: new(n == 0)})
	}
	return out
}

func (cl *client) DescribeNatGateways(ctx context.Context, in *ec2.DescribeNatGatewaysInput, _ ...func(*ec2.Options)) (*ec2.DescribeNatGatewaysOutput, error) {
	return do(ctx, cl, "DescribeNatGateways", in, in.DryRun, func(c *Call) (*ec2.DescribeNatGatewaysOutput, error) {
		list, next, err := describe(c, natListing, query{in.NatGatewayIds, in.Filter, in.MaxResults, in.NextToken}, (*NAT).render)
		return &ec2.DescribeNatGatewaysOutput{NatGateways: list, NextToken: next}, err
	})
}

func (n *NAT) render(*Call) types.NatGateway {
	return types.NatGateway{NatGatewayId: text(n.ID), SubnetId: text(n.Subnet.ID), VpcId: text(n.Subnet.VPC.ID), State: types.NatGatewayStateAvailable}
}

func (cl *client) GetManagedPrefixListEntries(ctx context.Context, in *ec2.GetManagedPrefixListEntriesInput, _ ...func(*ec2.Options)) (*ec2.GetManagedPrefixListEntriesOutput, error) {
	return do(ctx, cl, "GetManagedPrefixListEntries", in, in.DryRun, func(c *Call) (*ec2.GetManagedPrefixListEntriesOutput, error) {
		if in.TargetVersion != nil {
			return nil, unsupported("versions of a prefix list")
		}
		l, err := lookup[*PrefixList](c, in.PrefixListId)
		if err != nil {
			return nil, err
		}
		list, next, err := page(c, l.Entries, nil, pageLimits{least: 1, most: 100, usual: 100}, in.MaxResults, in.NextToken)
		return &ec2.GetManagedPrefixListEntriesOutput{NextToken: next, Entries: each(list, func(p netip.Prefix) types.PrefixListEntry {
			return types.PrefixListEntry{Cidr: new(p.String())}
		})}, err
	})
}
