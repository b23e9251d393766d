package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// shares reads the shares that carry a link's tag. A share's name is its link's id.
func (r reader) shares(ctx context.Context) ([]network.Share, error) {
	client := r.session.RAM(r.Scope.Region)
	p := ram.NewGetResourceSharesPaginator(client, &ram.GetResourceSharesInput{ResourceOwner: types.ResourceOwnerSelf, Name: optional(r.Name)})
	shares, err := collect(ctx, r.clock, p, func(page *ram.GetResourceSharesOutput) []types.ResourceShare { return page.ResourceShares },
		func(s types.ResourceShare) (network.Share, bool) {
			share := network.Share{ARN: aws.ToString(s.ResourceShareArn)}
			if i := slices.IndexFunc(s.Tags, func(t types.Tag) bool { return aws.ToString(t.Key) == network.LinkTag }); i >= 0 {
				share.Link = aws.ToString(s.Tags[i].Value)
			}
			return share, share.Link != "" && s.Status != types.ResourceShareStatusDeleting && s.Status != types.ResourceShareStatusDeleted
		})
	if err != nil || len(shares) == 0 {
		return nil, err
	}
	var only []string
	byARN := map[string]*network.Share{}
	for i, share := range shares {
		byARN[share.ARN] = &shares[i]
		if r.Name != "" {
			only = append(only, share.ARN)
		}
	}
	for _, kind := range []types.ResourceShareAssociationType{types.ResourceShareAssociationTypeResource, types.ResourceShareAssociationTypePrincipal} {
		p := ram.NewGetResourceShareAssociationsPaginator(client, &ram.GetResourceShareAssociationsInput{AssociationType: kind, ResourceShareArns: only})
		rows, err := collect(ctx, r.clock, p,
			func(page *ram.GetResourceShareAssociationsOutput) []types.ResourceShareAssociation {
				return page.ResourceShareAssociations
			},
			func(a types.ResourceShareAssociation) (types.ResourceShareAssociation, bool) {
				return a, byARN[aws.ToString(a.ResourceShareArn)] != nil
			})
		if Code(err) == "UnknownResourceException" { // one of RAM's listings is behind the other
			return nil, &Error{Class: Uncertain, cause: err, Message: "RAM does not yet list all of a share in " + r.Scope.String() + ". Peerage tries again"}
		} else if err != nil {
			return nil, err
		}
		for _, row := range rows {
			associate(byARN[aws.ToString(row.ResourceShareArn)], kind, row)
		}
	}
	return shares, nil
}

func associate(share *network.Share, kind types.ResourceShareAssociationType, row types.ResourceShareAssociation) {
	a := network.Association{Entity: aws.ToString(row.AssociatedEntity), Status: string(row.Status), Message: aws.ToString(row.StatusMessage), External: aws.ToBool(row.External)}
	switch {
	case a.Status == network.Disassociated: // RAM goes on listing these
	case kind == types.ResourceShareAssociationTypeResource:
		share.Resources = append(share.Resources, a)
	default:
		share.Principals = append(share.Principals, a)
	}
}

func (r reader) invitations(ctx context.Context) ([]network.Invitation, error) {
	p := ram.NewGetResourceShareInvitationsPaginator(r.session.RAM(r.Scope.Region), &ram.GetResourceShareInvitationsInput{})
	return collect(ctx, r.clock, p, func(page *ram.GetResourceShareInvitationsOutput) []types.ResourceShareInvitation {
		return page.ResourceShareInvitations
	},
		func(i types.ResourceShareInvitation) (network.Invitation, bool) {
			return network.Invitation{ARN: aws.ToString(i.ResourceShareInvitationArn), Share: aws.ToString(i.ResourceShareArn), Status: string(i.Status)}, true
		})
}

func (w writer) share(ctx context.Context) (arn string, err error) {
	client := w.session.RAM(w.Of.Region)
	one := func(text string) []string {
		return slices.DeleteFunc([]string{text}, func(t string) bool { return t == "" })
	}
	switch {
	case w.Op == link.Add:
		return w.createShare(ctx, client)
	case w.Op == link.Modify:
		_, err = client.AssociateResourceShare(ctx, &ram.AssociateResourceShareInput{ResourceShareArn: &w.Target, ResourceArns: one(w.Shared), Principals: one(w.Principal)})
	case w.Shared+w.Principal != "":
		_, err = client.DisassociateResourceShare(ctx, &ram.DisassociateResourceShareInput{ResourceShareArn: &w.Target, ResourceArns: one(w.Shared), Principals: one(w.Principal)})
	default:
		_, err = client.DeleteResourceShare(ctx, &ram.DeleteResourceShareInput{ResourceShareArn: &w.Target})
	}
	return w.Target, err
}

func (w writer) createShare(ctx context.Context, client RAM) (string, error) {
	in := &ram.CreateResourceShareInput{
		Name: aws.String(w.Tags[network.LinkTag]), ResourceArns: []string{w.Shared}, Principals: []string{w.Principal}, ClientToken: &w.token,
		AllowExternalPrincipals: aws.Bool(w.AdmitsOutsiders()),
	}
	for _, tag := range fromTags(w.Tags) {
		in.Tags = append(in.Tags, types.Tag{Key: tag.Key, Value: tag.Value})
	}
	out, err := client.CreateResourceShare(ctx, in)
	if err != nil {
		return "", err
	}
	return aws.ToString(out.ResourceShare.ResourceShareArn), nil
}

func (w writer) invitation(ctx context.Context) error {
	_, err := w.session.RAM(w.Of.Region).AcceptResourceShareInvitation(ctx, &ram.AcceptResourceShareInvitationInput{ResourceShareInvitationArn: &w.Target})
	return err
}
