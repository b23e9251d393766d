package cloud

import (
	"context"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/peerage/peerage/internal/network"
)

// zoneID takes an id out of "/hostedzone/Z0ABC", which is how most calls give it.
func zoneID(text *string) network.ID { return network.ID(path.Base(aws.ToString(text))) }

func (r reader) toZone(z types.HostedZone) network.Zone {
	return network.Zone{Place: r.Scope.At(zoneID(z.Id)), Name: network.ZoneName(aws.ToString(z.Name)), Private: z.Config != nil && z.Config.PrivateZone}
}

func toZoneVPCs(vpcs []types.VPC) []network.ZoneVPC {
	var all []network.ZoneVPC
	for _, vpc := range vpcs {
		all = append(all, network.ZoneVPC{Region: network.Region(vpc.VPCRegion), ID: network.ID(aws.ToString(vpc.VPCId))})
	}
	return all
}

// unlessGone takes a zone that does not exist for an answer, with nothing in it.
func unlessGone(err error) error {
	if Code(err) == codeNoSuchZone {
		return nil
	}
	return err
}

func (r reader) zones(ctx context.Context) ([]network.Zone, error) {
	p := route53.NewListHostedZonesPaginator(r.session.Route53(), &route53.ListHostedZonesInput{})
	zones, err := collect(ctx, r.clock, p, func(page *route53.ListHostedZonesOutput) []types.HostedZone { return page.HostedZones },
		func(z types.HostedZone) (network.Zone, bool) { return r.toZone(z), true })
	return sortBy(zones, func(z network.Zone) network.ID { return z.ID }), err
}

func (r reader) zone(ctx context.Context) (*network.ZoneDetail, error) {
	out, err := retried(ctx, r.clock, func(ctx context.Context) (*route53.GetHostedZoneOutput, error) {
		return r.session.Route53().GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: aws.String(string(r.ID))})
	})
	if err != nil {
		return nil, unlessGone(err)
	}
	return &network.ZoneDetail{Zone: r.toZone(*out.HostedZone), VPCs: toZoneVPCs(out.VPCs)}, nil
}

func (r reader) zoneTags(ctx context.Context) (network.Tags, error) {
	out, err := retried(ctx, r.clock, func(ctx context.Context) (*route53.ListTagsForResourceOutput, error) {
		in := &route53.ListTagsForResourceInput{ResourceType: types.TagResourceTypeHostedzone, ResourceId: aws.String(string(r.ID))}
		return r.session.Route53().ListTagsForResource(ctx, in)
	})
	if err != nil {
		return nil, unlessGone(err)
	}
	tags := network.Tags{}
	for _, tag := range out.ResourceTagSet.Tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags, nil
}

func (r reader) zoneLimit(ctx context.Context) (int, error) {
	out, err := retried(ctx, r.clock, func(ctx context.Context) (*route53.GetHostedZoneLimitOutput, error) {
		in := &route53.GetHostedZoneLimitInput{HostedZoneId: aws.String(string(r.ID)), Type: types.HostedZoneLimitTypeMaxVpcsAssociatedByZone}
		return r.session.Route53().GetHostedZoneLimit(ctx, in)
	})
	if err != nil {
		return 0, err
	}
	return int(aws.ToInt64(out.Limit.Value)), nil
}

// zoneAuthorizations turns the pages itself: the SDK has no paginator for this listing.
func (r reader) zoneAuthorizations(ctx context.Context) (all []network.ZoneVPC, err error) {
	in := route53.ListVPCAssociationAuthorizationsInput{HostedZoneId: aws.String(string(r.ID))}
	for {
		out, err := retried(ctx, r.clock, func(ctx context.Context) (*route53.ListVPCAssociationAuthorizationsOutput, error) {
			return r.session.Route53().ListVPCAssociationAuthorizations(ctx, new(in))
		})
		if err != nil {
			return nil, unlessGone(err)
		}
		all = append(all, toZoneVPCs(out.VPCs)...)
		if in.NextToken = out.NextToken; aws.ToString(in.NextToken) == "" {
			return all, nil
		}
	}
}

func (r reader) vpcZones(ctx context.Context) ([]network.Zone, error) {
	in := &route53.ListHostedZonesByVPCInput{VPCId: aws.String(string(r.ID)), VPCRegion: types.VPCRegion(r.Scope.Region)}
	p := route53.NewListHostedZonesByVPCPaginator(r.session.Route53(), in)
	zones, err := collect(ctx, r.clock, p, func(page *route53.ListHostedZonesByVPCOutput) []types.HostedZoneSummary {
		return page.HostedZoneSummaries
	},
		func(z types.HostedZoneSummary) (network.Zone, bool) { return toZoneOfVPC(z), true })
	return sortBy(zones, func(z network.Zone) network.ID { return z.ID }), err
}

func toZoneOfVPC(z types.HostedZoneSummary) network.Zone {
	owner := network.Global(network.Account(aws.ToString(z.Owner.OwningAccount)))
	return network.Zone{Place: owner.At(zoneID(z.HostedZoneId)), Name: network.ZoneName(aws.ToString(z.Name)), Private: true, Service: aws.ToString(z.Owner.OwningService)}
}
