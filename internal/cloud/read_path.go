package cloud

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

func (r reader) acls(ctx context.Context) ([]network.ACL, error) {
	p := ec2.NewDescribeNetworkAclsPaginator(r.ec2, &ec2.DescribeNetworkAclsInput{Filters: filter("vpc-id", r.ID), MaxResults: aws.Int32(1000)})
	return collect(ctx, r.clock, p, func(page *ec2.DescribeNetworkAclsOutput) []types.NetworkAcl { return page.NetworkAcls },
		func(a types.NetworkAcl) (network.ACL, bool) { return toACL(a), true })
}

func toACL(a types.NetworkAcl) network.ACL {
	acl := network.ACL{ID: id(a.NetworkAclId), VPC: id(a.VpcId)}
	for _, association := range a.Associations {
		acl.Subnets = append(acl.Subnets, id(association.SubnetId))
	}
	for _, e := range a.Entries {
		var from, to *int32
		if e.PortRange != nil {
			from, to = e.PortRange.From, e.PortRange.To
		} else if e.IcmpTypeCode != nil {
			from, to = e.IcmpTypeCode.Type, e.IcmpTypeCode.Code
		}
		acl.Entries = append(acl.Entries, network.ACLEntry{
			Number: aws.ToInt32(e.RuleNumber), Egress: aws.ToBool(e.Egress), Allow: e.RuleAction == types.RuleActionAllow,
			Ports: toPorts(e.Protocol, from, to), Range: prefix(e.CidrBlock, e.Ipv6CidrBlock),
		})
	}
	slices.SortStableFunc(acl.Entries, func(a, b network.ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
	return acl
}

// interfaces reads one interface, by its id or by its VPC and an address, or those of an instance.
func (r reader) interfaces(ctx context.Context) ([]network.Interface, error) {
	filters := filter("network-interface-id", r.ID)
	if r.ID.Kind() == network.KindInstance {
		filters = filter("attachment.instance-id", r.ID)
	}
	if r.Name != "" {
		name := "addresses.private-ip-address"
		if strings.Contains(r.Name, ":") {
			name = "ipv6-addresses.ipv6-address"
		}
		filters = append(filter("vpc-id", r.ID), types.Filter{Name: &name, Values: []string{r.Name}})
	}
	p := ec2.NewDescribeNetworkInterfacesPaginator(r.ec2, &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: aws.Int32(1000)})
	return collect(ctx, r.clock, p, func(page *ec2.DescribeNetworkInterfacesOutput) []types.NetworkInterface {
		return page.NetworkInterfaces
	},
		func(i types.NetworkInterface) (network.Interface, bool) { return toInterface(i), true })
}

func toInterface(i types.NetworkInterface) network.Interface {
	out := network.Interface{ID: id(i.NetworkInterfaceId), VPC: id(i.VpcId), Subnet: id(i.SubnetId), Owner: network.Account(aws.ToString(i.OwnerId))}
	if a := i.Attachment; a != nil {
		out.Instance = id(a.InstanceId)
		out.Device = aws.ToInt32(a.DeviceIndex)
	}
	add := func(text *string) {
		if addr, err := netip.ParseAddr(aws.ToString(text)); err == nil && !slices.Contains(out.Addresses, addr) {
			out.Addresses = append(out.Addresses, addr)
		}
	}
	add(i.PrivateIpAddress)
	for _, a := range i.PrivateIpAddresses {
		add(a.PrivateIpAddress)
	}
	for _, a := range i.Ipv6Addresses {
		add(a.Ipv6Address)
	}
	for _, g := range i.Groups {
		out.Groups = append(out.Groups, id(g.GroupId))
	}
	return out
}

func (r reader) natGateways(ctx context.Context) ([]network.NATGateway, error) {
	p := ec2.NewDescribeNatGatewaysPaginator(r.ec2, &ec2.DescribeNatGatewaysInput{Filter: filter("vpc-id", r.ID), MaxResults: aws.Int32(1000)})
	return collect(ctx, r.clock, p, func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways },
		func(n types.NatGateway) (network.NATGateway, bool) {
			return network.NATGateway{ID: id(n.NatGatewayId), Subnet: id(n.SubnetId)}, true
		})
}

func (r reader) prefixList(ctx context.Context) ([]netip.Prefix, error) {
	p := ec2.NewGetManagedPrefixListEntriesPaginator(r.ec2, &ec2.GetManagedPrefixListEntriesInput{PrefixListId: aws.String(string(r.ID))})
	ranges, err := collect(ctx, r.clock, p, func(page *ec2.GetManagedPrefixListEntriesOutput) []types.PrefixListEntry { return page.Entries },
		func(e types.PrefixListEntry) (netip.Prefix, bool) { return prefix(e.Cidr), true })
	return validRanges(ranges), err
}
