package main

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/permissions"
)

// newRole makes a role with one inline policy, which therefore exists as soon as the role does.
func newRole(scope constructs.Construct, id string, props awsiam.RoleProps, policy permissions.Policy) awsiam.Role {
	props.InlinePolicies = &map[string]awsiam.PolicyDocument{"Peerage": document(policy)}
	return awsiam.NewRole(scope, &id, &props)
}

func document(policy permissions.Policy) awsiam.PolicyDocument {
	var decoded map[string]any
	raw, _ := json.Marshal(policy) // strings and lists of strings cannot fail
	_ = json.Unmarshal(raw, &decoded)
	return awsiam.PolicyDocument_FromJson(decoded)
}

// newEntryRole makes the account's role, for the workflow's functions to assume.
func newEntryRole(scope constructs.Construct, cfg *config.Config, account config.Account, policy permissions.Policy) awsiam.Role {
	return newRole(scope, "Role", entryProps(cfg, account, engine), policy)
}

// newViewerRole makes the role that stands for the account's in viewers' questions, for the query function to assume.
func newViewerRole(scope constructs.Construct, cfg *config.Config, account config.Account, policy permissions.Policy) {
	role := newRole(scope, "ViewerRole", entryProps(cfg, account.ForViewers(), []function{queryFunction}), policy)
	suppress(role, "IAM5", "It only reads, and most reads have no resource to name.")
}

func entryProps(cfg *config.Config, account config.Account, callers []function) awsiam.RoleProps {
	_, fullName, _ := strings.Cut(account.Role, ":role")
	rolePath, name := path.Split(fullName)
	return awsiam.RoleProps{RoleName: &name, Path: &rolePath, AssumedBy: trusted(cfg, account, callers)}
}

// trusted names the callers in a condition: as principals, they would lose the trust if they were made again.
func trusted(cfg *config.Config, account config.Account, calling []function) awsiam.IPrincipal {
	var callers []string
	for _, f := range calling {
		callers = append(callers, iamARN(cfg, cfg.Hub.Account, "role/"+f.role()))
	}
	if n := len(account.Via); n > 0 {
		callers = account.Via[n-1:]
	}
	conditions := map[string]any{"ArnEquals": map[string]any{"aws:PrincipalArn": callers}}
	if account.ExternalID != "" {
		conditions["StringEquals"] = map[string]any{"sts:ExternalId": account.ExternalID}
	}
	owner, _, _ := strings.Cut(callers[0], ":role/")
	return awsiam.NewArnPrincipal(jsii.String(owner + ":root")).WithConditions(&conditions)
}

// service is an AWS service acting for the stack's own account.
func service(scope constructs.Construct, name string) awsiam.IPrincipal {
	return awsiam.NewServicePrincipal(jsii.String(name+".amazonaws.com"), &awsiam.ServicePrincipalOpts{
		Conditions: &map[string]any{"StringEquals": map[string]any{"aws:SourceAccount": awscdk.Stack_Of(scope).Account()}},
	})
}

// entryPolicy lets a function enter every managed account, and read Organizations.
func entryPolicy(cfg *config.Config) permissions.Policy {
	var policy permissions.Policy
	assume := func(sid string, roles []string, conditions ...permissions.Condition) {
		policy = append(policy, permissions.Statement{Sid: sid, Actions: []string{"sts:AssumeRole"}, Resources: roles, Conditions: conditions})
	}
	members := []string{iamARN(cfg, "*", "role/"+config.MemberRole)}
	standard, named := firstRoles(cfg)
	if org := cfg.Organization; org != nil {
		assume("EnterOrganization", members, permissions.Equals("aws:ResourceOrgID", string(org.ID)))
		if org.Role == "" {
			policy = append(policy, permissions.OrganizationReader()...)
		} else {
			named = append(named, org.Role)
		}
	}
	if len(standard) > 0 {
		assume("EnterListedAccounts", members, permissions.Equals("aws:ResourceAccount", standard...))
	}
	if len(named) > 0 {
		assume("AssumeNamedRoles", slices.Compact(slices.Sorted(slices.Values(named))))
	}
	return policy
}

// viewerEntryPolicy is entryPolicy with a viewer role in the place of each role.
func viewerEntryPolicy(cfg *config.Config) permissions.Policy {
	policy := entryPolicy(cfg)
	for i, statement := range policy {
		if !slices.Contains(statement.Actions, "sts:AssumeRole") {
			continue
		}
		policy[i].Resources = nil
		for _, role := range statement.Resources {
			policy[i].Resources = append(policy[i].Resources, config.ViewerRole(role))
		}
	}
	return policy
}

// firstRoles returns the listed accounts that are entered by the standard role, and the first role on the way to each other one.
func firstRoles(cfg *config.Config) (standard, named []string) {
	for _, account := range cfg.Accounts {
		switch {
		case len(account.Via) > 0:
			named = append(named, account.Via[0])
		case account.Role != standardRole(cfg, account.ID):
			named = append(named, account.Role)
		default:
			standard = append(standard, string(account.ID))
		}
	}
	return standard, named
}

func standardRole(cfg *config.Config, account network.Account) string {
	return iamARN(cfg, account, "role/"+config.MemberRole)
}

func iamARN(cfg *config.Config, account network.Account, resource string) string {
	return "arn:" + cfg.Hub.Region.Partition() + ":iam::" + string(account) + ":" + resource
}

func allow(sid, resource string, actions ...string) permissions.Statement {
	return permissions.Statement{Sid: sid, Actions: actions, Resources: []string{resource}}
}
