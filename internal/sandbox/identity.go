package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	orgtypes "github.com/aws/aws-sdk-go-v2/service/organizations/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/network"
)

// HubRole is the role that the zero Identity, and any profile, is signed in as.
const HubRole = "PeerageHub"

const ownerRole, ownerSession, rootID = "Owner", "console", "r-ab12"

type session struct {
	account    network.Account
	role, name string
	expires    time.Time
	// void says that the role has been deleted since, even if one of its name exists again.
	void bool
}

// RemakeRole deletes a role and makes it again as it was. The sessions of the old one stop working.
func (a *Account) RemakeRole(name string) {
	for key, s := range a.org.sessions {
		if s.account == a.ID && s.role == name {
			s.void = true
			a.org.sessions[key] = s
		}
	}
}

func (o *Org) identify(who cloud.Identity) session {
	switch {
	case who.Keys.AccessKeyID != "":
		return o.sessions[who.Keys.AccessKeyID]
	case who.Profile != "":
		return session{account: o.Profiles[who.Profile], role: HubRole, name: who.Profile}
	}
	return session{account: o.Hub, role: HubRole, name: "hub"}
}

func (o *Org) authorize(c *Call, who cloud.Identity, s session) error {
	a, isEC2 := o.accounts[s.account], c.Service == ServiceEC2
	switch {
	case a == nil && who.Keys.AccessKeyID == "":
		return fmt.Errorf("failed to get shared config profile, %s", who.Profile)
	case a == nil || a.State != "ACTIVE" || c.Region.Partition() != o.Region.Partition():
		return Error(pick(isEC2, "AuthFailure", "InvalidClientTokenId"), "AWS was not able to validate the provided access credentials")
	case s.void:
		code := pick(isEC2, "AuthFailure", pick(c.Service == ServiceSTS, "InvalidClientTokenId", "UnrecognizedClientException"))
		return Error(code, "The security token included in the request is invalid")
	case !s.expires.IsZero() && !c.Time.Before(s.expires):
		return Error(pick(isEC2, "RequestExpired", pick(c.Service == ServiceSTS, "ExpiredToken", "ExpiredTokenException")), "The security token included in the request is expired")
	case slices.Contains(a.DisabledRegions, c.Region):
		return Error(pick(o.Quirks.DisabledRegionOptIn, "OptInRequired", "AuthFailure"), "Region %s is not enabled for this account", c.Region)
	case slices.Contains(a.Roles[s.role].Denied, c.Action):
		code := pick(isEC2, "UnauthorizedOperation", pick(c.Service == ServiceSTS || c.Service == ServiceRoute53, "AccessDenied", "AccessDeniedException"))
		return Error(code, "User: %s is not authorized to perform: %s:%s", c.callerARN(), c.Service, c.Action)
	}
	return nil
}

func (c *Call) callerARN() string {
	return "arn:" + c.Region.Partition() + ":sts::" + string(c.Account) + ":assumed-role/" + c.Role + "/" + c.Session
}

// parseRole returns a role ARN's account and name, or nothing.
func parseRole(role string) (network.Account, string) {
	parsed, err := arn.Parse(role)
	if err != nil || parsed.Service != "iam" || !strings.HasPrefix(parsed.Resource, "role/") {
		return "", ""
	}
	return network.Account(parsed.AccountID), role[strings.LastIndexByte(role, '/')+1:]
}

func (r Role) admits(c *Call, externalID string) bool {
	trusted := slices.ContainsFunc(r.Trusts, func(principal string) bool {
		account, name := parseRole(principal)
		return principal == string(c.Account) || account == c.Account && name == c.Role
	})
	return (trusted || len(r.Trusts) == 0 && c.Account == c.org.Hub) && fits(r.ExternalID, externalID)
}

var sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)

func (cl *client) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, _ ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return do(ctx, cl, "AssumeRole", in, nil, func(c *Call) (*sts.AssumeRoleOutput, error) {
		o, roleARN, seconds := c.org, aws.ToString(in.RoleArn), aws.ToInt32(pick(in.DurationSeconds == nil, new(int32(3600)), in.DurationSeconds))
		id, name := parseRole(roleARN)
		switch {
		case in.Policy != nil || in.SourceIdentity != nil || len(in.PolicyArns)+len(in.Tags) > 0:
			return nil, unsupported("session policies, tags or a source identity")
		case id == "" || !sessionName.MatchString(aws.ToString(in.RoleSessionName)) || seconds < 900 || seconds > 3600 || in.ExternalId != nil && len(*in.ExternalId) < 2:
			return nil, Error("ValidationError", "RoleArn, RoleSessionName, DurationSeconds or ExternalId is not valid")
		}
		a := o.accounts[id]
		if a == nil {
			a = &Account{}
		}
		role, exists := a.Roles[name]
		if !exists || a.State != "ACTIVE" || !role.admits(c, aws.ToString(in.ExternalId)) || !strings.HasPrefix(roleARN, "arn:"+c.Region.Partition()+":") {
			return nil, Error("AccessDenied", "User: %s is not authorized to perform: sts:AssumeRole on resource: %s", c.callerARN(), roleARN)
		}
		if slices.Contains(a.DisabledRegions, c.Region) {
			return nil, Error("RegionDisabledException", "STS is not activated in this region for account:%s", id)
		}
		key, expires := "SANDBOX"+strconv.Itoa(len(o.sessions)), c.Time.Add(time.Duration(seconds)*time.Second)
		o.sessions[key] = session{account: id, role: name, name: *in.RoleSessionName, expires: expires}
		return &sts.AssumeRoleOutput{Credentials: &ststypes.Credentials{
			AccessKeyId: &key, SecretAccessKey: new("simulated"), SessionToken: new("simulated"), Expiration: &expires,
		}}, nil
	})
}

func (cl *client) GetCallerIdentity(ctx context.Context, in *sts.GetCallerIdentityInput, _ ...func(*sts.Options)) (*sts.GetCallerIdentityOutput, error) {
	return do(ctx, cl, "GetCallerIdentity", in, nil, func(c *Call) (*sts.GetCallerIdentityOutput, error) {
		return &sts.GetCallerIdentityOutput{Account: text(c.Account), Arn: new(c.callerARN()), UserId: new(c.Role + ":" + c.Session)}, nil
	})
}

func (cl *client) DescribeOrganization(ctx context.Context, in *organizations.DescribeOrganizationInput, _ ...func(*organizations.Options)) (*organizations.DescribeOrganizationOutput, error) {
	return do(ctx, cl, "DescribeOrganization", in, nil, func(c *Call) (*organizations.DescribeOrganizationOutput, error) {
		o := c.org
		if o.accounts[c.Account].parent == nil {
			return nil, Error("AWSOrganizationsNotInUseException", "Your account is not a member of an organization.")
		}
		return &organizations.DescribeOrganizationOutput{Organization: &orgtypes.Organization{
			Id: text(o.ID), Arn: new(o.UnitARN(o.ID)), MasterAccountId: text(o.Management),
		}}, nil
	})
}

// UnitARN returns an OU or the organization as RAM names it.
func (o *Org) UnitARN(u network.Unit) string {
	return network.Organization{ID: o.ID, Management: o.Management}.ARN(o.Region.Partition(), u)
}

// readUnit returns the root or an OU, to a caller that may read Organizations.
func (c *Call) readUnit(id string) (*unit, error) {
	o := c.org
	switch u := o.units[network.Unit(id)]; {
	case c.Account != o.Management && !o.accounts[c.Account].Delegated:
		return nil, Error("AccessDeniedException", "You don't have permissions to access this resource.")
	case id == rootID:
		return o.units[o.ID], nil
	case u == nil || u.parent == nil:
		return nil, Error("ParentNotFoundException", "We can't find a root or OU with the id %s.", id)
	default:
		return u, nil
	}
}

var organizationPages = pageLimits{least: 1, most: 20, usual: 20}

func (cl *client) ListRoots(ctx context.Context, in *organizations.ListRootsInput, _ ...func(*organizations.Options)) (*organizations.ListRootsOutput, error) {
	return do(ctx, cl, "ListRoots", in, nil, func(c *Call) (*organizations.ListRootsOutput, error) {
		_, err := c.readUnit(rootID)
		return &organizations.ListRootsOutput{Roots: []orgtypes.Root{{Id: new(rootID), Name: new("Root")}}}, err
	})
}

func (cl *client) ListOrganizationalUnitsForParent(ctx context.Context, in *organizations.ListOrganizationalUnitsForParentInput, _ ...func(*organizations.Options)) (*organizations.ListOrganizationalUnitsForParentOutput, error) {
	return do(ctx, cl, "ListOrganizationalUnitsForParent", in, nil, func(c *Call) (*organizations.ListOrganizationalUnitsForParentOutput, error) {
		parent, err := c.readUnit(aws.ToString(in.ParentId))
		if err != nil {
			return nil, err
		}
		units, next, err := page(c, parent.children, nil, organizationPages, in.MaxResults, in.NextToken)
		return &organizations.ListOrganizationalUnitsForParentOutput{NextToken: next, OrganizationalUnits: each(units, func(u *unit) orgtypes.OrganizationalUnit {
			return orgtypes.OrganizationalUnit{Id: text(u.id), Name: new(cmp.Or(u.name, string(u.id))), Arn: new(c.org.UnitARN(u.id))}
		})}, err
	})
}

func (cl *client) ListAccountsForParent(ctx context.Context, in *organizations.ListAccountsForParentInput, _ ...func(*organizations.Options)) (*organizations.ListAccountsForParentOutput, error) {
	return do(ctx, cl, "ListAccountsForParent", in, nil, func(c *Call) (*organizations.ListAccountsForParentOutput, error) {
		parent, err := c.readUnit(aws.ToString(in.ParentId))
		if err != nil {
			return nil, err
		}
		accounts, next, err := page(c, parent.accounts, nil, organizationPages, in.MaxResults, in.NextToken)
		return &organizations.ListAccountsForParentOutput{NextToken: next, Accounts: each(accounts, func(a *Account) orgtypes.Account {
			return orgtypes.Account{Id: text(a.ID), Name: new(cmp.Or(a.Name, string(a.ID))), State: orgtypes.AccountState(a.State)}
		})}, err
	})
}
