package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func vpcInZone(vpc network.Place) *types.VPC {
	return &types.VPC{VPCId: aws.String(string(vpc.ID)), VPCRegion: types.VPCRegion(vpc.Region)}
}

func (w writer) zoneAssociation(ctx context.Context) (err error) {
	client, zone := w.session.Route53(), aws.String(string(w.In))
	if w.Op == link.Add {
		_, err = client.AssociateVPCWithHostedZone(ctx, &route53.AssociateVPCWithHostedZoneInput{HostedZoneId: zone, VPC: vpcInZone(w.Of)})
	} else {
		_, err = client.DisassociateVPCFromHostedZone(ctx, &route53.DisassociateVPCFromHostedZoneInput{HostedZoneId: zone, VPC: vpcInZone(w.Of)})
	}
	return err
}

// zoneAuthorization takes one that is gone for deleted, so that the planner can delete it without a read.
func (w writer) zoneAuthorization(ctx context.Context) error {
	client, zone := w.session.Route53(), aws.String(string(w.Of.ID))
	if w.Op == link.Add {
		_, err := client.CreateVPCAssociationAuthorization(ctx, &route53.CreateVPCAssociationAuthorizationInput{HostedZoneId: zone, VPC: vpcInZone(w.Peer)})
		return err
	}
	_, err := client.DeleteVPCAssociationAuthorization(ctx, &route53.DeleteVPCAssociationAuthorizationInput{HostedZoneId: zone, VPC: vpcInZone(w.Peer)})
	if Code(err) == "VPCAssociationAuthorizationNotFound" {
		return nil
	}
	return unlessGone(err)
}
