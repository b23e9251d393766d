package sandbox

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// firstCalls has the call with which Peerage begins to read each topic.
var firstCalls = map[facts.Topic]string{
	facts.Organization:    "DescribeOrganization",
	facts.VPCs:            "DescribeVpcs",
	facts.DNS:             "DescribeVpcAttribute",
	facts.Subnets:         "DescribeSubnets",
	facts.Tables:          "DescribeRouteTables",
	facts.Groups:          "DescribeSecurityGroups",
	facts.Peerings:        "DescribeVpcPeeringConnections",
	facts.Gateways:        "DescribeTransitGateways",
	facts.GatewayTables:   "DescribeTransitGatewayRouteTables",
	facts.Attachments:     "DescribeTransitGatewayVpcAttachments",
	facts.Spokes:          "DescribeTransitGatewayAttachments",
	facts.GatewayPeerings: "DescribeTransitGatewayPeeringAttachments",
	facts.Shares:          "GetResourceShares",
	facts.SubnetShares:    "GetResourceShareAssociations",
	facts.Invitations:     "GetResourceShareInvitations",
	facts.ACLs:            "DescribeNetworkAcls",
	facts.Interfaces:      "DescribeNetworkInterfaces",
	facts.NATGateways:     "DescribeNatGateways",
	facts.PrefixList:      "GetManagedPrefixListEntries",

	facts.Zones:              "ListHostedZones",
	facts.Zone:               "GetHostedZone",
	facts.ZoneTags:           "ListTagsForResource",
	facts.ZoneAuthorizations: "ListVPCAssociationAuthorizations",
	facts.ZoneLimit:          "GetHostedZoneLimit",
	facts.VPCZones:           "ListHostedZonesByVPC",
}

// aboutOneZone are the topics whose id is a hosted zone's, and ofRoute53 all those that have no region.
var (
	aboutOneZone = []facts.Topic{facts.Zone, facts.ZoneTags, facts.ZoneAuthorizations, facts.ZoneLimit}
	ofRoute53    = with(aboutOneZone, facts.Zones, facts.VPCZones)
)

// failing picks calls. An empty field stands for any.
type failing struct {
	network.Scope
	action string
	id     network.ID
}

// addFailures has reads fail, in the words that the file gives.
func (l *loader) addFailures(entries []fileUnreadable) {
	failures := map[failing]*cloud.Error{}
	build(l, entries, func(f fileUnreadable) {
		u := l.unreadable(f)
		l.unchanging.Unreadable = append(l.unchanging.Unreadable, u)
		calls := failing{network.Scope{Account: u.Account, Region: u.Region}, firstCalls[facts.Topic(u.What)], u.ID}
		failures[calls] = &cloud.Error{Class: pick(u.Passing, cloud.Uncertain, cloud.Refused), Message: u.Message}
	})
	if len(failures) == 0 {
		return
	}
	l.Before(func(c *Call) error {
		for _, calls := range thatPick(c) {
			if failure := failures[calls]; failure != nil {
				return failure
			}
		}
		return nil
	})
}

func (l *loader) unreadable(f fileUnreadable) orgfile.Unreadable {
	u := orgfile.Unreadable{What: f.What.text, ID: network.ID(f.ID.text), Passing: l.flag(f.Passing, false), Message: f.Message.text}
	if u.What != "" && firstCalls[facts.Topic(u.What)] == "" {
		l.fail(f.What, "%q is nothing that Peerage reads; write one of: %s", u.What, list.Text(slices.Sorted(maps.Keys(firstCalls))))
	}
	if u.Message == "" {
		l.fail(f.Message, "a value is missing; write the error that the read is to give")
	}
	if facts.Topic(u.What) == facts.Organization {
		return u
	}
	u.Account = l.account(f.Account, "")
	if slices.Contains(aboutOneZone, facts.Topic(u.What)) {
		u.ID = l.zoneID(f.ID)
	}
	global := slices.Contains(ofRoute53, facts.Topic(u.What))
	switch {
	case global && f.Region.text != "":
		l.fail(f.Region, "Route 53 has no regions; remove this key")
	case global:
	case f.Region.text != "" || u.What != "":
		u.Region = l.region(f.Region, l.Region)
	}
	return u
}

// thatPick returns every entry that would pick a call, the narrowest first.
func thatPick(c *Call) []failing {
	switch c.Service {
	case ServiceOrganizations:
		return []failing{{action: c.Action}}
	case ServiceEC2, ServiceRAM:
		return []failing{{c.Scope, c.Action, subjectOf(c.Input)}, {c.Scope, c.Action, ""}, {Scope: c.Scope}, {Scope: network.Scope{Account: c.Account}}}
	case ServiceRoute53:
		account := network.Global(c.Account)
		return []failing{{account, c.Action, zoneSubjectOf(c.Input)}, {account, c.Action, ""}, {Scope: account}}
	}
	return nil
}

// zoneSubjectOf returns the zone or VPC that a read of Route 53 is about, if any.
func zoneSubjectOf(input any) network.ID {
	var id *string
	switch in := input.(type) {
	case *route53.GetHostedZoneInput:
		id = in.Id
	case *route53.ListTagsForResourceInput:
		id = in.ResourceId
	case *route53.ListVPCAssociationAuthorizationsInput:
		id = in.HostedZoneId
	case *route53.GetHostedZoneLimitInput:
		id = in.HostedZoneId
	case *route53.ListHostedZonesByVPCInput:
		id = in.VPCId
	}
	return bareZoneID(aws.ToString(id))
}

// subjectOf returns the one resource that a read is about, for the topics that are read resource by resource.
func subjectOf(input any) network.ID {
	var filters []types.Filter
	var id *string
	switch in := input.(type) {
	case *ec2.DescribeVpcAttributeInput:
		id = in.VpcId
	case *ec2.GetManagedPrefixListEntriesInput:
		id = in.PrefixListId
	case *ec2.DescribeTransitGatewayRouteTablesInput:
		filters = in.Filters
	case *ec2.DescribeTransitGatewayAttachmentsInput:
		filters = in.Filters
	case *ec2.DescribeNatGatewaysInput:
		filters = in.Filter
	}
	if len(filters) == 1 && len(filters[0].Values) == 1 {
		id = cmp.Or(id, &filters[0].Values[0])
	}
	return network.ID(aws.ToString(id))
}
