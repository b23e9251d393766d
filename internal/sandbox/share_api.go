package sandbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"
)

var sharePages = pageLimits{least: 1, most: 500, usual: 500}

type tokenKey struct {
	shareName // the caller's scope, and the token
	action    string
}

type tokenUse struct {
	parameters string
	share      *Share
}

// once performs a change unless its client token has been used, and returns the share that it was for.
func (c *Call) once(token *string, change func() (*Share, error), parameters ...any) (*Share, error) {
	if token == nil {
		return change()
	}
	if len(*token) == 0 || len(*token) > 64 {
		return nil, Error("InvalidClientTokenException", "A client token has 1 to 64 characters.")
	}
	key, given := tokenKey{shareName{c.Scope, *token}, c.Action}, fmt.Sprint(parameters...)
	if use, used := c.org.sharing.tokens[key]; used {
		return use.share, pick(use.parameters == given, nil, Error("IdempotentParameterMismatchException", "The client token was used with other parameters."))
	}
	s, err := change()
	if err == nil {
		c.org.sharing.tokens[key] = tokenUse{given, s}
	}
	return s, err
}

// share returns one of the caller's shares. A call that changes it needs it to be active.
func (c *Call) share(arn string) (*Share, error) {
	switch s := c.org.sharing.byARN[arn]; {
	case s == nil || s.Scope != c.Scope || s.status.at(c) == "":
		return nil, Error("UnknownResourceException", "ResourceShare %s could not be found.", arn)
	case c.Mutating && s.status.now != types.ResourceShareStatusActive:
		return nil, Error("InvalidStateTransitionException", "ResourceShare %s is %s.", arn, s.status.now)
	default:
		return s, nil
	}
}

// shares returns those of the caller's shares that have these ARNs, or all if there are none.
func (c *Call) shares(arns []string) (shares []*Share, err error) {
	if len(arns) == 0 {
		return c.org.scope(c.Scope).shares, nil
	}
	shares = make([]*Share, len(arns))
	for i := 0; i < len(arns) && err == nil; i++ {
		shares[i], err = c.share(arns[i])
	}
	return shares, err
}

func (s *Share) render(c *Call) types.ResourceShare {
	return types.ResourceShare{
		ResourceShareArn: new(s.ARN), Name: new(s.Name), OwningAccountId: text(s.Account),
		AllowExternalPrincipals: new(s.external), Status: s.status.at(c), Tags: slices.Clone(s.tags),
	}
}

func (cl *client) GetResourceShares(ctx context.Context, in *ram.GetResourceSharesInput, _ ...func(*ram.Options)) (*ram.GetResourceSharesOutput, error) {
	return do(ctx, cl, "GetResourceShares", in, nil, func(c *Call) (*ram.GetResourceSharesOutput, error) {
		if in.ResourceOwner != types.ResourceOwnerSelf || in.PermissionArn != nil || len(in.TagFilters) > 0 {
			return nil, unsupported("other accounts' shares, or filters by permission or tag")
		}
		shares, err := c.shares(in.ResourceShareArns)
		if err != nil {
			return nil, err
		}
		if in.Name != nil && len(in.ResourceShareArns) == 0 {
			shares = c.org.sharing.byName[shareName{c.Scope, *in.Name}]
		}
		shares, next, err := page(c, shares, nil, sharePages, in.MaxResults, in.NextToken)
		shares = without(shares, func(s *Share) bool {
			return s.status.at(c) == "" || !fits(in.ResourceShareStatus, s.status.at(c)) || !fits(aws.ToString(in.Name), s.Name)
		})
		return &ram.GetResourceSharesOutput{NextToken: next, ResourceShares: each(shares, func(s *Share) types.ResourceShare { return s.render(c) })}, err
	})
}

func (cl *client) GetResourceShareAssociations(ctx context.Context, in *ram.GetResourceShareAssociationsInput, _ ...func(*ram.Options)) (*ram.GetResourceShareAssociationsOutput, error) {
	return do(ctx, cl, "GetResourceShareAssociations", in, nil, func(c *Call) (*ram.GetResourceShareAssociationsOutput, error) {
		ofResources := in.AssociationType == types.ResourceShareAssociationTypeResource
		if !ofResources && in.AssociationType != types.ResourceShareAssociationTypePrincipal || in.Principal != nil || in.ResourceArn != nil {
			return nil, unsupported("associations other than RESOURCE and PRINCIPAL, or filters by principal or resource")
		}
		shares, err := c.shares(in.ResourceShareArns)
		if err != nil {
			return nil, err
		}
		members := slices.Concat(each(shares, func(s *Share) []*member { return pick(ofResources, s.resources, s.principals) })...)
		members, next, err := page(c, members, nil, sharePages, in.MaxResults, in.NextToken)
		members = without(members, func(m *member) bool {
			return m.status.at(c) == "" || !fits(string(in.AssociationStatus), m.status.at(c))
		})
		return &ram.GetResourceShareAssociationsOutput{NextToken: next, ResourceShareAssociations: each(members, func(m *member) types.ResourceShareAssociation {
			return types.ResourceShareAssociation{
				ResourceShareArn: new(m.share.ARN), ResourceShareName: new(m.share.Name), AssociatedEntity: new(m.entity), AssociationType: in.AssociationType,
				Status: types.ResourceShareAssociationStatus(m.status.at(c)), StatusMessage: pick(m.message == "", nil, new(m.message)), External: new(m.invited),
			}
		})}, err
	})
}

func (cl *client) CreateResourceShare(ctx context.Context, in *ram.CreateResourceShareInput, _ ...func(*ram.Options)) (*ram.CreateResourceShareOutput, error) {
	return do(ctx, cl, "CreateResourceShare", in, nil, func(c *Call) (*ram.CreateResourceShareOutput, error) {
		if len(in.PermissionArns)+len(in.PermissionTemplateParameters)+len(in.Sources) > 0 || in.ResourceShareConfiguration != nil {
			return nil, unsupported("a share's permissions, sources or configuration")
		}
		o := c.org
		made := &Share{Scope: c.Scope, Name: aws.ToString(in.Name), MadeBy: c.by, org: o, tags: slices.Clone(in.Tags)}
		made.external = in.AllowExternalPrincipals == nil || *in.AllowExternalPrincipals
		if made.Name == "" {
			return nil, Error("InvalidParameterException", "A share needs a name.")
		}
		if made.external && o.DenyOutsiderShares && c.by == ByProduct {
			return nil, Error("AccessDeniedException", "User: %s is not authorized to perform: ram:CreateResourceShare with an explicit deny in a service control policy", c.callerARN())
		}
		s, err := c.once(in.ClientToken, func() (*Share, error) {
			if err := made.check(in.ResourceArns, in.Principals); err != nil {
				return nil, err
			}
			made.ARN = o.newARN(c.Scope, "resource-share")
			made.status.set(o, types.ResourceShareStatusActive)
			o.listShare(made)
			made.add(c, in.ResourceArns, in.Principals)
			return made, nil
		}, made.Name, made.external, in.ResourceArns, in.Principals)
		if err != nil {
			return nil, err
		}
		return &ram.CreateResourceShareOutput{ResourceShare: new(s.render(nil)), ClientToken: in.ClientToken}, nil
	})
}

// changeShare makes an Associate or a Disassociate call.
func (c *Call) changeShare(arn, token *string, resources, principals, sources []string, change func(*Share) error) error {
	switch {
	case len(sources) > 0:
		return unsupported("a share's sources")
	case len(resources)+len(principals) == 0:
		return Error("InvalidParameterException", "The request names no resource and no principal.")
	}
	_, err := c.once(token, func() (*Share, error) {
		s, err := c.share(aws.ToString(arn))
		if err != nil {
			return nil, err
		}
		return s, change(s)
	}, aws.ToString(arn), resources, principals)
	return err
}

func (cl *client) AssociateResourceShare(ctx context.Context, in *ram.AssociateResourceShareInput, _ ...func(*ram.Options)) (*ram.AssociateResourceShareOutput, error) {
	return do(ctx, cl, "AssociateResourceShare", in, nil, func(c *Call) (*ram.AssociateResourceShareOutput, error) {
		return &ram.AssociateResourceShareOutput{}, c.changeShare(in.ResourceShareArn, in.ClientToken, in.ResourceArns, in.Principals, in.Sources, func(s *Share) error {
			err := s.check(in.ResourceArns, in.Principals)
			if err == nil {
				s.add(c, in.ResourceArns, in.Principals)
			}
			return err
		})
	})
}

func (cl *client) DisassociateResourceShare(ctx context.Context, in *ram.DisassociateResourceShareInput, _ ...func(*ram.Options)) (*ram.DisassociateResourceShareOutput, error) {
	return do(ctx, cl, "DisassociateResourceShare", in, nil, func(c *Call) (*ram.DisassociateResourceShareOutput, error) {
		return &ram.DisassociateResourceShareOutput{}, c.changeShare(in.ResourceShareArn, in.ClientToken, in.ResourceArns, in.Principals, in.Sources, func(s *Share) error {
			members := each(with(in.ResourceArns, in.Principals...), s.member)
			if slices.Contains(members, nil) {
				return Error("UnknownResourceException", "A resource or principal is not associated with %s.", s.ARN)
			}
			c.removes(s.MadeBy, s, "RAM")
			for _, m := range members {
				m.drop(c)
			}
			return nil
		})
	})
}

func (cl *client) DeleteResourceShare(ctx context.Context, in *ram.DeleteResourceShareInput, _ ...func(*ram.Options)) (*ram.DeleteResourceShareOutput, error) {
	return do(ctx, cl, "DeleteResourceShare", in, nil, func(c *Call) (*ram.DeleteResourceShareOutput, error) {
		_, err := c.once(in.ClientToken, func() (*Share, error) {
			s, err := c.share(aws.ToString(in.ResourceShareArn))
			if err != nil {
				return nil, err
			}
			c.removes(s.MadeBy, s, "RAM")
			for _, m := range with(s.resources, s.principals...) {
				m.drop(c)
			}
			s.status.set(c.org, types.ResourceShareStatusDeleting)
			c.after(c.org.ShareTime, func() { s.status.set(s.org, types.ResourceShareStatusDeleted) })
			return s, nil
		}, aws.ToString(in.ResourceShareArn))
		return &ram.DeleteResourceShareOutput{ReturnValue: new(true)}, err
	})
}
