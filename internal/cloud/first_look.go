package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/peerage/peerage/internal/network"
)

// Denied reports whether AWS refused a call for want of permission.
func Denied(err error) bool { return denied(Code(err)) }

// EntryDenied reports whether it was a role that could not be assumed.
func EntryDenied(err error) bool { return Denied(err) && actionOf(err) == "AssumeRole" }

// needsNoRole reports whether the caller's own credentials stand in for a --member-role that it was denied. They do in the
// caller's own account, because the management account has no OrganizationAccountAccessRole.
func (c *Cloud) needsNoRole(ctx context.Context, account network.Account, refusal error) bool {
	if c.Deployed || c.Config.EveryRole == "" || !Denied(refusal) {
		return false
	}
	out, err := c.whoIs(ctx, Identity{})
	return err == nil && network.Account(aws.ToString(out.Account)) == account
}
