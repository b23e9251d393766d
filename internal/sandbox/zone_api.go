package sandbox

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/peerage/peerage/internal/network"
)

var (
	zonePages          = pageLimits{least: 1, most: 100, usual: 100}
	authorizationPages = pageLimits{least: 1, most: 50, usual: 50}
)

// anyZone returns a zone of any account, as the call sees it.
func (c *Call) anyZone(id *string) (*Zone, error) {
	for _, z := range c.org.zones {
		if z.ID == bareZoneID(aws.ToString(id)) && z.exists.at(c) && (z.Exists() || !c.Mutating) {
			return z, nil
		}
	}
	return nil, noSuchZone(id)
}

func (c *Call) ownZone(id *string) (*Zone, error) {
	z, err := c.anyZone(id)
	if err == nil && z.Account != c.Account {
		return nil, noSuchZone(id)
	}
	return z, err
}

func noSuchZone(id *string) error {
	return Error("NoSuchHostedZone", "No hosted zone found with ID: %s", aws.ToString(id))
}

// needsOwnVPC returns an error with this code unless the caller has the VPC.
func (c *Call) needsOwnVPC(vpc network.ZoneVPC, code string) error {
	if v := Find[*VPC](c.org, vpc.ID); v == nil || !v.Exists() || v.Account != c.Account || v.Region != vpc.Region {
		return Error(code, "The VPC %s in region %s is not owned by you.", vpc.ID, vpc.Region)
	}
	return nil
}

// takeTurn refuses a change that overlaps with the zone's last one. That takes as long as the answer does to travel.
func (c *Call) takeTurn(z *Zone, code string) error {
	if c.Time.Before(z.busyUntil) {
		return Error(code, "Another change to %s is under way.", z.ID)
	}
	z.busyUntil = c.Time.Add(c.org.Latency / 2)
	return nil
}

func namedVPC(vpc *types.VPC) network.ZoneVPC {
	return network.ZoneVPC{Region: network.Region(vpc.VPCRegion), ID: network.ID(aws.ToString(vpc.VPCId))}
}

func renderZoneVPC(v zoneVPC) types.VPC {
	return types.VPC{VPCId: text(v.ID), VPCRegion: types.VPCRegion(v.Region)}
}

func (z *Zone) render() types.HostedZone {
	return types.HostedZone{Id: new("/hostedzone/" + string(z.ID)), Name: new(z.Name + "."), Config: &types.HostedZoneConfig{PrivateZone: z.Private}}
}

func (cl *client) ListHostedZones(ctx context.Context, in *route53.ListHostedZonesInput, _ ...func(*route53.Options)) (*route53.ListHostedZonesOutput, error) {
	return do(ctx, cl, "ListHostedZones", in, nil, func(c *Call) (*route53.ListHostedZonesOutput, error) {
		own := without(c.org.zones, func(z *Zone) bool { return z.Account != c.Account || !z.exists.at(c) })
		zones, next, err := page(c, own, nil, zonePages, in.MaxItems, in.Marker)
		return &route53.ListHostedZonesOutput{HostedZones: each(zones, (*Zone).render), NextMarker: next, IsTruncated: next != nil}, err
	})
}

func (cl *client) GetHostedZone(ctx context.Context, in *route53.GetHostedZoneInput, _ ...func(*route53.Options)) (*route53.GetHostedZoneOutput, error) {
	return do(ctx, cl, "GetHostedZone", in, nil, func(c *Call) (*route53.GetHostedZoneOutput, error) {
		z, err := c.ownZone(in.Id)
		if err != nil {
			return nil, err
		}
		return &route53.GetHostedZoneOutput{HostedZone: new(z.render()), VPCs: each(z.vpcs.at(c), renderZoneVPC)}, nil
	})
}

func (cl *client) GetHostedZoneLimit(ctx context.Context, in *route53.GetHostedZoneLimitInput, _ ...func(*route53.Options)) (*route53.GetHostedZoneLimitOutput, error) {
	return do(ctx, cl, "GetHostedZoneLimit", in, nil, func(c *Call) (*route53.GetHostedZoneLimitOutput, error) {
		z, err := c.ownZone(in.HostedZoneId)
		if err != nil {
			return nil, err
		}
		if in.Type != types.HostedZoneLimitTypeMaxVpcsAssociatedByZone {
			return nil, unsupported("the limit " + string(in.Type))
		}
		return &route53.GetHostedZoneLimitOutput{Count: int64(len(z.vpcs.at(c))), Limit: &types.HostedZoneLimit{Type: in.Type, Value: new(int64(z.Limit))}}, nil
	})
}

func (cl *client) ListTagsForResource(ctx context.Context, in *route53.ListTagsForResourceInput, _ ...func(*route53.Options)) (*route53.ListTagsForResourceOutput, error) {
	return do(ctx, cl, "ListTagsForResource", in, nil, func(c *Call) (*route53.ListTagsForResourceOutput, error) {
		z, err := c.ownZone(in.ResourceId)
		if err != nil {
			return nil, err
		}
		if *in.ResourceId != string(z.ID) { // tag calls take only the bare id
			return nil, noSuchZone(in.ResourceId)
		}
		tags := z.tags.at(c)
		rendered := each(slices.Sorted(maps.Keys(tags)), func(key string) types.Tag { return types.Tag{Key: &key, Value: new(tags[key])} })
		return &route53.ListTagsForResourceOutput{ResourceTagSet: &types.ResourceTagSet{ResourceId: in.ResourceId, Tags: rendered}}, nil
	})
}

func (cl *client) ListHostedZonesByVPC(ctx context.Context, in *route53.ListHostedZonesByVPCInput, _ ...func(*route53.Options)) (*route53.ListHostedZonesByVPCOutput, error) {
	return do(ctx, cl, "ListHostedZonesByVPC", in, nil, func(c *Call) (*route53.ListHostedZonesByVPCOutput, error) {
		vpc := namedVPC(&types.VPC{VPCId: in.VPCId, VPCRegion: in.VPCRegion})
		if err := c.needsOwnVPC(vpc, "AccessDenied"); err != nil {
			return nil, err
		}
		its := without(c.org.zones, func(z *Zone) bool { return !z.exists.at(c) || makerOf(z.vpcs.at(c), vpc) == "" })
		zones, next, err := page(c, its, nil, zonePages, in.MaxItems, in.NextToken)
		return &route53.ListHostedZonesByVPCOutput{NextToken: next, HostedZoneSummaries: each(zones, (*Zone).summary)}, err
	})
}

func (z *Zone) summary() types.HostedZoneSummary {
	owner := pick(z.Service == "", types.HostedZoneOwner{OwningAccount: text(z.Account)}, types.HostedZoneOwner{OwningService: &z.Service})
	return types.HostedZoneSummary{HostedZoneId: text(z.ID), Name: new(z.Name + "."), Owner: &owner}
}

func (cl *client) ListVPCAssociationAuthorizations(ctx context.Context, in *route53.ListVPCAssociationAuthorizationsInput, _ ...func(*route53.Options)) (*route53.ListVPCAssociationAuthorizationsOutput, error) {
	return do(ctx, cl, "ListVPCAssociationAuthorizations", in, nil, func(c *Call) (*route53.ListVPCAssociationAuthorizationsOutput, error) {
		z, err := c.ownZone(in.HostedZoneId)
		if err != nil {
			return nil, err
		}
		vpcs, next, err := page(c, z.authorized.at(c), nil, authorizationPages, in.MaxResults, in.NextToken)
		return &route53.ListVPCAssociationAuthorizationsOutput{HostedZoneId: text(z.ID), VPCs: each(vpcs, renderZoneVPC), NextToken: next}, err
	})
}

func (cl *client) CreateVPCAssociationAuthorization(ctx context.Context, in *route53.CreateVPCAssociationAuthorizationInput, _ ...func(*route53.Options)) (*route53.CreateVPCAssociationAuthorizationOutput, error) {
	return do(ctx, cl, "CreateVPCAssociationAuthorization", in, nil, func(c *Call) (*route53.CreateVPCAssociationAuthorizationOutput, error) {
		z, err := c.ownZone(in.HostedZoneId)
		if err != nil {
			return nil, err
		}
		if err := c.takeTurn(z, "ConcurrentModification"); err != nil {
			return nil, err
		}
		z.authorize(namedVPC(in.VPC), c.by)
		return &route53.CreateVPCAssociationAuthorizationOutput{HostedZoneId: text(z.ID), VPC: in.VPC}, nil
	})
}

func (cl *client) DeleteVPCAssociationAuthorization(ctx context.Context, in *route53.DeleteVPCAssociationAuthorizationInput, _ ...func(*route53.Options)) (*route53.DeleteVPCAssociationAuthorizationOutput, error) {
	return do(ctx, cl, "DeleteVPCAssociationAuthorization", in, nil, func(c *Call) (*route53.DeleteVPCAssociationAuthorizationOutput, error) {
		z, err := c.ownZone(in.HostedZoneId)
		if err != nil {
			return nil, err
		}
		if err := c.takeTurn(z, "ConcurrentModification"); err != nil {
			return nil, err
		}
		vpc := namedVPC(in.VPC)
		madeBy := makerOf(z.authorized.now, vpc)
		if madeBy == "" {
			return nil, Error("VPCAssociationAuthorizationNotFound", "%s is not authorized for %s.", vpc.ID, z.ID)
		}
		c.removes(madeBy, zoneVPC{ZoneVPC: vpc}, z.ID)
		z.authorized.set(c.org, without(z.authorized.now, func(v zoneVPC) bool { return v.ZoneVPC == vpc }))
		return &route53.DeleteVPCAssociationAuthorizationOutput{}, nil
	})
}

func (cl *client) AssociateVPCWithHostedZone(ctx context.Context, in *route53.AssociateVPCWithHostedZoneInput, _ ...func(*route53.Options)) (*route53.AssociateVPCWithHostedZoneOutput, error) {
	return do(ctx, cl, "AssociateVPCWithHostedZone", in, nil, func(c *Call) (*route53.AssociateVPCWithHostedZoneOutput, error) {
		vpc := namedVPC(in.VPC)
		z, err := c.anyZone(in.HostedZoneId)
		if err := cmp.Or(err, c.needsOwnVPC(vpc, "NotAuthorizedException")); err != nil {
			return nil, err
		}
		authorized := makerOf(z.authorized.now, vpc) != "" && makerOf(z.authorized.at(c), vpc) != ""
		if z.Account != c.Account && !authorized {
			return nil, Error("NotAuthorizedException", "%s is not authorized for %s.", vpc.ID, z.ID)
		}
		if err := c.takeTurn(z, "PriorRequestNotComplete"); err != nil {
			return nil, err
		}
		return &route53.AssociateVPCWithHostedZoneOutput{}, z.associate(vpc, c.by)
	})
}

func (cl *client) DisassociateVPCFromHostedZone(ctx context.Context, in *route53.DisassociateVPCFromHostedZoneInput, _ ...func(*route53.Options)) (*route53.DisassociateVPCFromHostedZoneOutput, error) {
	return do(ctx, cl, "DisassociateVPCFromHostedZone", in, nil, func(c *Call) (*route53.DisassociateVPCFromHostedZoneOutput, error) {
		vpc := namedVPC(in.VPC)
		z, err := c.anyZone(in.HostedZoneId)
		if err == nil && z.Account != c.Account {
			err = c.needsOwnVPC(vpc, "AccessDenied")
		}
		if err != nil {
			return nil, err
		}
		if err := c.takeTurn(z, "PriorRequestNotComplete"); err != nil {
			return nil, err
		}
		c.removes(makerOf(z.vpcs.now, vpc), zoneVPC{ZoneVPC: vpc}, z.ID)
		return &route53.DisassociateVPCFromHostedZoneOutput{}, z.disassociate(vpc)
	})
}
