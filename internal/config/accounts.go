package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

var (
	organizationKeys = []string{"id", "units", "exclude", "role", "delegatedAdmin"}
	accountKeys      = []string{"id", "role", "externalId", "via", "profile", "regions"}

	roleARN = regexp.MustCompile(`^arn:([a-z-]+):iam::(\d{12}):role/([!-~]+/)?[\w+=,.@-]{1,64}$`)
)

func (c *Config) readOrganization(n strictyaml.Node) *Organization {
	if !n.Given() {
		return nil
	}
	o := n.Object(organizationKeys)
	org := &Organization{
		ID:             strictyaml.Value(o.Need("id"), unit(true, "an organization's id: write one such as o-ab12cd34ef")),
		Units:          values(o.Get("units").Filled(), unit(false, "an OU: write one such as ou-ab12-11111111, or remove units to manage the whole organization")),
		Exclude:        values(o.Get("exclude"), parseExcluded),
		Role:           strictyaml.ValueOr(o.Get("role"), c.roleIn(""), ""),
		DelegatedAdmin: strictyaml.ValueOr(o.Get("delegatedAdmin"), ParseBool, false),
	}
	slices.Sort(org.Units)
	slices.SortFunc(org.Exclude, func(a, b network.Principal) int { return strings.Compare(a.String(), b.String()) })
	return org
}

func parseExcluded(text string) (network.Principal, error) {
	p, err := network.ParsePrincipal(text)
	isUnit := p.Unit != "" && !p.Unit.IsOrganization()
	if err != nil || (p.Account == "" && !isUnit) {
		return p, fmt.Errorf("%s is not an account or an OU: write one such as 111111111111 or ou-ab12-11111111", network.Quote(text))
	}
	return p, nil
}

func unit(whole bool, what string) func(string) (network.Unit, error) {
	return func(text string) (network.Unit, error) {
		p, err := network.ParsePrincipal(text)
		if err != nil || p.Unit == "" || p.Unit.IsOrganization() != whole {
			return "", fmt.Errorf("%s is not %s", network.Quote(text), what)
		}
		return p.Unit, nil
	}
}

func (c *Config) readAccounts(n strictyaml.Node) []Account {
	var accounts []Account
	seen := map[network.Account]Account{}
	for _, item := range n.Items() {
		account := c.readAccount(item)
		if c.Organization != nil && c.Organization.excludes(account.ID, nil) {
			item.Fail("account %s is also in organization.exclude: take it out of one of the two", account.ID)
		}
		if earlier, repeat := seen[account.ID]; !repeat {
			accounts, seen[account.ID] = append(accounts, account), account
		} else if !reflect.DeepEqual(earlier, account) {
			item.Fail("account %s is listed twice, with different settings: keep one", account.ID)
		}
	}
	return accounts
}

// readAccount runs before c.Accounts is set, so c.Account gives the defaults.
func (c *Config) readAccount(n strictyaml.Node) Account {
	if !n.IsMapping() {
		return c.Account(strictyaml.Value(n, network.ParseAccount))
	}
	o := n.Object(accountKeys)
	account := c.Account(strictyaml.Value(o.Need("id"), network.ParseAccount))
	account.Role = strictyaml.ValueOr(o.Get("role"), c.roleIn(account.ID), account.Role)
	account.ExternalID = strictyaml.ValueOr(o.Get("externalId"), parseExternalID, "")
	account.Via = strictyaml.Each(o.Get("via"), func(item strictyaml.Node) string { return strictyaml.Value(item, c.roleIn("")) })
	account.Profile = strictyaml.ValueOr(o.Get("profile"), parseProfile, "")
	account.Regions = values(o.Get("regions").Filled(), c.parseManagedRegion)
	slices.Sort(account.Regions)
	return account
}

func (c *Config) parseManagedRegion(text string) (network.Region, error) {
	region, err := network.ParseRegion(text)
	if err == nil && !slices.Contains(c.Regions, region) {
		err = fmt.Errorf("%s is not among the managed regions %v: correct it, or add it to the top-level regions", region, c.Regions)
	}
	return region, err
}

// roleIn reads the ARN of a role in the account, or in any account if none is given.
func (c *Config) roleIn(account network.Account) func(string) (string, error) {
	partition := c.Hub.Region.Partition()
	return func(text string) (string, error) {
		switch m := roleARN.FindStringSubmatch(text); {
		case m == nil || m[1] != partition:
			return "", fmt.Errorf("%s is not the ARN of a role in the hub's partition: write arn:%s:iam::ACCOUNT:role/NAME", network.Quote(text), partition)
		case account != "" && m[2] != string(account):
			return "", fmt.Errorf("%s is not in account %s: name a role there, and put roles that lead to it under via", network.Quote(text), account)
		}
		return text, nil
	}
}

// external reports whether the config alone shows that an account is not managed.
func (c *Config) external(id network.Account) bool { return c.Organization == nil && !c.Listed(id) }

func (c *Config) checkPartition(region network.Region) error {
	if hub := c.Hub.Region.Partition(); region.Partition() != hub {
		return fmt.Errorf("region %s is outside the hub's partition, %s: no link can cross partitions, so give it a hub of its own", region, hub)
	}
	return nil
}

// CheckRef refuses a reference that this config could never resolve. Managed
// names accounts that the caller knows to be managed, listed or not.
func (c *Config) CheckRef(ref network.Ref, managed ...network.Account) error {
	known := slices.Contains(managed, ref.Account)
	if ref.Selector != nil && !known && c.external(ref.Account) {
		return fmt.Errorf("%s would search account %s, which is not managed: name the VPC by id, or add the account to accounts", network.Quote(ref.String()), ref.Account)
	}
	regions := c.RegionsOf(ref.Account)
	if ref.Region == "" || slices.Contains(regions, ref.Region) {
		return nil
	}
	if known || c.Listed(ref.Account) {
		return fmt.Errorf("%s is in %s, which is not among the managed regions %v: correct it, or add it to regions", network.Quote(ref.String()), ref.Region, regions)
	}
	return c.checkPartition(ref.Region)
}
