package handover

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func setSwitch(name string, on bool) string {
	if on {
		return set(name, "enable")
	}
	return set(name, "disable")
}

func (x *exporter) attachment(c link.Claim) error {
	attachments, err := x.Facts.Attachments(c.Of)
	a := find(attachments, func(a network.Attachment) bool { return string(a.ID) == c.Target && !a.State.Ended() })
	if a.ID != "" {
		x.add("aws_ec2_transit_gateway_vpc_attachment", c.Target, c.Target, c.Of.Scope, withTags([]string{
			set("transit_gateway_id", a.Gateway), set("vpc_id", a.VPC), setList("subnet_ids", a.Subnets...),
			setSwitch("appliance_mode_support", a.Options.Appliance), setSwitch("dns_support", a.Options.DNS),
			setSwitch("ipv6_support", a.Options.IPv6), setSwitch("security_group_referencing_support", a.Options.SecurityGroups),
		}, a.Tags)...)
	}
	return err
}

// onGateway exports an association, a propagation or a static route.
func (x *exporter) onGateway(c link.Claim) error {
	tables, err := x.Facts.GatewayTables(c.Of)
	table := find(tables, func(t network.GatewayTable) bool { return t.ID == c.In })
	id := fmt.Sprintf("%s_%s", c.In, c.Target)
	in, via := set("transit_gateway_route_table_id", c.In), set("transit_gateway_attachment_id", c.Target)
	switch {
	case c.Type == link.Propagation && slices.Contains(table.Propagations, network.ID(c.Target)):
		x.add("aws_ec2_transit_gateway_route_table_propagation", id, id, c.Of.Scope, in, via)
	case c.Type == link.GatewayRoute && asClaimed(table.Routes, c):
		id = fmt.Sprintf("%s_%s", c.In, c.Destination)
		if c.Target == "" {
			via = "blackhole = true"
		}
		x.add("aws_ec2_transit_gateway_route", routeName(id), id, c.Of.Scope, in, set("destination_cidr_block", c.Destination.String()), via)
	case c.Type == link.Association:
		var spokes []network.Spoke
		if spokes, err = x.Facts.Spokes(c.Of); slices.ContainsFunc(spokes, func(s network.Spoke) bool { return string(s.Attachment) == c.Target && s.Table == c.In }) {
			x.add("aws_ec2_transit_gateway_route_table_association", id, id, c.Of.Scope, in, via)
		}
	}
	return err
}

func (x *exporter) share(c link.Claim) error {
	shares, err := x.Facts.Shares(c.Of.Scope, x.ID)
	share := find(shares, func(s network.Share) bool { return s.ARN == c.Target })
	if share.ARN == "" {
		return err
	}
	name, in := string(x.ID), set("resource_share_arn", share.ARN)
	x.add("aws_ram_resource_share", name, share.ARN, c.Of.Scope, withTags([]string{
		set("name", name), fmt.Sprintf("allow_external_principals = %t", x.Link.Kind == link.Transit),
	}, x.Config.Tags)...)
	for i, a := range share.Resources {
		x.add("aws_ram_resource_association", fmt.Sprint(name, "_", i), share.ARN+","+a.Entity, c.Of.Scope, in, set("resource_arn", a.Entity))
	}
	for i, a := range share.Principals {
		x.add("aws_ram_principal_association", fmt.Sprint(name, "_", i), share.ARN+","+a.Entity, c.Of.Scope, in, set("principal", a.Entity))
	}
	return nil
}
