package query

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// maxAccountsNamed is how many accounts one problem names. The report lists them all.
const maxAccountsNamed = 5

var (
	scopeInText  = regexp.MustCompile(`\b\d{12}/([a-z]+(?:-[a-z]+)+-\d+)\b`)
	doctorAdvice = regexp.MustCompile(` Check with: peerage doctor.*`)
)

// fault is the failures that differ only in their account and region.
type fault struct {
	first    error
	accounts []network.Account
	regions  []string
}

// summariseFailures says each fault once, so that hundreds of accounts that lack a role, or a region that an SCP shuts, take one line.
func summariseFailures(c *config.Config, names network.Names, failures []error) []string {
	var faults []*fault
	byShape := map[string]*fault{}
	for _, err := range failures {
		shape := shapeOf(err)
		if byShape[shape] == nil {
			byShape[shape] = &fault{first: err}
			faults = append(faults, byShape[shape])
		}
		byShape[shape].add(err)
	}
	var problems []string
	for _, f := range faults {
		problems = append(problems, f.describe(c, names))
	}
	return problems
}

// shapeOf returns a failure's text without its account and region.
func shapeOf(err error) string {
	if cloud.EntryDenied(err) && accountOf(err) != "" {
		return "entry denied"
	}
	shape := scopeInText.ReplaceAllString(err.Error(), "")
	return strings.ReplaceAll(shape, string(accountOf(err)), "")
}

func accountOf(err error) network.Account {
	if e, fromAWS := errors.AsType[*cloud.Error](err); fromAWS {
		return e.Account
	}
	return ""
}

// accountsOf returns the accounts in which anything failed, in order.
func accountsOf(failures []error) []network.Account {
	var all fault
	for _, err := range failures {
		all.add(err)
	}
	slices.Sort(all.accounts)
	return all.accounts
}

func (f *fault) add(err error) {
	if account := accountOf(err); account != "" && !slices.Contains(f.accounts, account) {
		f.accounts = append(f.accounts, account)
	}
	if m := scopeInText.FindStringSubmatch(err.Error()); m != nil && !slices.Contains(f.regions, m[1]) {
		f.regions = append(f.regions, m[1])
	}
}

func (f *fault) describe(c *config.Config, names network.Names) string {
	text := f.first.Error()
	if c.EveryRole != "" {
		text = doctorAdvice.ReplaceAllString(text, "") // doctor checks a deployment, and there need be none
	}
	switch {
	case c.EveryRole != "" && cloud.EntryDenied(f.first) && len(f.accounts) > 0:
		return fmt.Sprintf("cannot enter %s: role %s is missing there, or does not trust you. "+
			"OrganizationAccountAccessRole trusts only the management account, and an account that was invited has none. "+
			"Sign in to that account, or name another role, such as AWSControlTowerExecution. Check with: aws sts assume-role --role-arn %s --role-session-name check --query AssumedRoleUser",
			f.who(names), c.EveryRole, c.Account(f.accounts[0]).Role)
	case len(f.regions) > 1 || (len(f.regions) == 1 && len(f.accounts) > 1):
		return fmt.Sprintf("in %s of %s, as here: %s", list.Text(f.regions), f.who(names), text)
	case len(f.accounts) > 1:
		return fmt.Sprintf("in %s, as here: %s", f.who(names), text)
	}
	return text
}

// who returns "account a", or "7 accounts [a, b, c, d, e and 2 more]".
func (f *fault) who(names network.Names) string {
	var labels []string
	for _, account := range f.accounts[:min(len(f.accounts), maxAccountsNamed)] {
		labels = append(labels, names.Label(string(account)))
	}
	if len(f.accounts) == 1 {
		return "account " + labels[0]
	}
	named := list.Text(labels)
	if more := len(f.accounts) - len(labels); more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%d accounts [%s]", len(f.accounts), named)
}
