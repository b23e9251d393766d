package cloud

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/network"
)

// subnetShares reads every share that has a subnet, with only its subnets and the principals that are associated. With none, it makes one call.
func (r reader) subnetShares(ctx context.Context) ([]network.Share, error) {
	resources, err := r.associated(ctx, types.ResourceShareAssociationTypeResource)
	subnets := map[string][]network.Association{}
	for _, row := range resources {
		if entity := aws.ToString(row.AssociatedEntity); strings.Contains(entity, ":subnet/") {
			arn := aws.ToString(row.ResourceShareArn)
			subnets[arn] = append(subnets[arn], network.Association{Entity: entity, Status: network.Associated})
		}
	}
	if err != nil || len(subnets) == 0 {
		return nil, err
	}
	rows, err := r.associated(ctx, types.ResourceShareAssociationTypePrincipal)
	principals := map[string][]network.Association{}
	for _, row := range rows {
		arn := aws.ToString(row.ResourceShareArn)
		principals[arn] = append(principals[arn], network.Association{Entity: aws.ToString(row.AssociatedEntity), Status: network.Associated})
	}
	var shares []network.Share
	for _, arn := range slices.Sorted(maps.Keys(subnets)) {
		shares = append(shares, network.Share{ARN: arn, Resources: subnets[arn], Principals: principals[arn]})
	}
	return shares, err
}

// associated lists the resources or the principals of all the scope's shares.
func (r reader) associated(ctx context.Context, kind types.ResourceShareAssociationType) ([]types.ResourceShareAssociation, error) {
	type row = types.ResourceShareAssociation
	in := &ram.GetResourceShareAssociationsInput{AssociationType: kind}
	return collect(ctx, r.clock, ram.NewGetResourceShareAssociationsPaginator(r.session.RAM(r.Scope.Region), in),
		func(page *ram.GetResourceShareAssociationsOutput) []row { return page.ResourceShareAssociations },
		func(a row) (row, bool) { return a, a.Status == types.ResourceShareAssociationStatusAssociated })
}
