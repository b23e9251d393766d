package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

var (
	ruleKeys  = []string{"between", "effect", "cidrs", "name", "kind"}
	shareKeys = []string{"subnets", "with"}
)

func (c *Config) readRule(n strictyaml.Node) Rule {
	o := n.Object(ruleKeys)
	var rule Rule
	between := o.Need("between")
	if ends := between.Items(); len(ends) == len(rule.Between) {
		for i, end := range ends {
			rule.Between[i] = values(end.Filled(), c.principal(network.ParsePrincipal))
		}
	} else {
		between.Fail("a rule has two ends, not %d: write [A, B], or [[A, B], C] for several at one end", len(ends))
	}
	rule.Effect = strictyaml.Value(o.Need("effect"), oneOf(Deny, Approve, Allow))
	cidrs := o.Get("cidrs")
	if cidrs.Given() && rule.Effect != Allow {
		cidrs.Fail("only an allow rule takes cidrs, and a %s rule covers every range: remove the key", rule.Effect)
	}
	rule.Name = strictyaml.ValueOr(o.Get("name"), parseRuleName, "")
	rule.Kinds = values(o.Get("kind").Filled(), oneOf("peering", "transit", "share", "zone"))
	slices.Sort(rule.Kinds)
	rule.CIDRs = network.Sorted(values(cidrs.Filled(), network.ParseRange))
	return rule
}

const maxRuleName = 64

func parseRuleName(text string) (string, error) {
	name := network.Trim(text)
	if utf8.RuneCountInString(name) > maxRuleName || strings.ContainsFunc(name, network.Garbled) {
		return "", fmt.Errorf("%s cannot be a rule's name: write at most %d printable characters", network.Quote(name), maxRuleName)
	}
	return name, nil
}

func (c *Config) readShare(n strictyaml.Node) Share {
	o := n.Object(shareKeys)
	return Share{
		Subnets: values(o.Need("subnets").Filled(), c.byID(network.KindSubnet)),
		With:    values(o.Need("with").Filled(), c.principal(ParseRecipient)),
	}
}

// ParseConsent reads a principal that an owner may consent to: any but "*".
func ParseConsent(text string) (network.Principal, error) {
	p, err := network.ParsePrincipal(text)
	if p.Anyone {
		return network.Principal{}, fmt.Errorf("%s works only in policy rules: name accounts, OUs or the organization", network.Quote(text))
	}
	return p, err
}

// ParseRecipient reads a principal that a subnet can be shared with.
func ParseRecipient(text string) (network.Principal, error) {
	p, err := ParseConsent(text)
	if p.VPC.ID != "" {
		return network.Principal{}, fmt.Errorf("%s is a VPC: share a subnet with accounts, OUs or the organization", network.Quote(text))
	}
	return p, err
}

// principal adds the checks that need the rest of the config.
func (c *Config) principal(parse func(string) (network.Principal, error)) func(string) (network.Principal, error) {
	return func(text string) (network.Principal, error) {
		switch p, err := parse(text); {
		case err != nil:
			return p, err
		case p.Unit != "" && c.Organization == nil:
			return p, fmt.Errorf("the members of %s cannot be known: add organization to the config, or name accounts", p.Unit)
		case p.Unit.IsOrganization() && p.Unit != c.Organization.ID:
			return p, fmt.Errorf("the members of %s cannot be known, as the organization is %s: correct it, or name accounts", p.Unit, c.Organization.ID)
		default:
			return p, c.CheckRef(p.VPC)
		}
	}
}

// byID reads a reference that is no selector.
func (c *Config) byID(kinds ...network.Kind) func(string) (network.Ref, error) {
	return func(text string) (network.Ref, error) {
		switch ref, err := network.ParseRef(text, kinds...); {
		case err != nil:
			return ref, err
		case ref.ID == "":
			return ref, fmt.Errorf("%s is a selector: name it by id here, as in 222222222222/%s-0abc1234", network.Quote(text), kinds[0])
		default:
			return ref, c.CheckRef(ref)
		}
	}
}
