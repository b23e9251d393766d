package handover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// zoneAssociation is exported for the VPC's account, which is the one that may associate it.
func (x *exporter) zoneAssociation(c link.Claim) error {
	vpc := x.End(c.Of)
	if !vpc.Reachable() {
		return vpc.Err
	}
	zones, err := x.Facts.VPCZones(c.Of)
	if slices.ContainsFunc(zones, func(z network.Zone) bool { return z.ID == c.In }) {
		id := fmt.Sprintf("%s:%s:%s", c.In, c.Of.ID, c.Of.Region)
		x.add("aws_route53_zone_association", strings.ToLower(id), id, c.Of.Scope, set("zone_id", c.In), set("vpc_id", c.Of.ID), set("vpc_region", c.Of.Region))
		x.Notes = append(x.Notes, "if Terraform has the zone too, its aws_route53_zone needs lifecycle { ignore_changes = [vpc] }")
	}
	return err
}

// zoneAuthorization is claimed only after a run that was cut short.
func (x *exporter) zoneAuthorization(c link.Claim) error {
	vpc := x.Link.VPC()
	authorized, err := x.Facts.ZoneAuthorizations(c.Of)
	if slices.Contains(authorized, network.InZone(vpc)) {
		id := fmt.Sprintf("%s:%s", c.Of.ID, vpc.ID)
		scope := network.Scope{Account: c.Of.Account, Region: vpc.Region}
		x.add("aws_route53_vpc_association_authorization", strings.ToLower(id), id, scope, set("zone_id", c.Of.ID), set("vpc_id", vpc.ID), set("vpc_region", vpc.Region))
	}
	return err
}
