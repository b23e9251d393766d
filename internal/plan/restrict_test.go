package plan

import (
	"net/netip"
	"testing"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
)

func TestStillAsked(t *testing.T) {
	block := netip.MustParsePrefix("10.2.0.0/16")
	tcp := network.Ports{Protocol: "tcp", From: 5432, To: 5432}
	postgres := network.Rule{Ports: tcp, Range: block}
	all := network.Rule{Ports: network.Ports{Protocol: network.AllProtocols, From: -1, To: -1}, Range: block}
	ping6 := network.Rule{Ports: network.Ports{Protocol: "icmpv6", From: -1, To: -1}, Range: netip.MustParsePrefix("2001:db8::/56")}
	fromGroup := network.Rule{Ports: tcp, Peer: "sg-0ccc3333"}
	has := func(_ Neighbour, group network.ID) policy.Maybe {
		return map[network.ID]policy.Maybe{"sg-0ccc3333": policy.Yes, "sg-0eee5555": policy.Unknown}[group]
	}
	whole := []RuleSource{{Neighbour: Neighbour{Place: db}, Blocks: reach.Everywhere, Offer: reach.Everywhere}}
	narrowed := []RuleSource{{Neighbour: Neighbour{Place: db}, Blocks: reach.Everywhere, Offer: []netip.Prefix{netip.MustParsePrefix("10.2.1.0/24")}}}
	for name, tc := range map[string]struct {
		rule    network.Rule
		ingress string
		sources []RuleSource
		want    []string
	}{
		"the same rule":                    {postgres, "5432 from vpc-0bbb2222", whole, []string{postgres.String()}},
		"wider ports add nothing":          {postgres, "all from vpc-0bbb2222", whole, []string{postgres.String()}},
		"narrower ports":                   {all, "443 from vpc-0bbb2222", whole, []string{"tcp/443 from 10.2.0.0/16"}},
		"a narrower offer":                 {postgres, "5432 from vpc-0bbb2222", narrowed, []string{"tcp/5432 from 10.2.1.0/24"}},
		"other ports":                      {postgres, "443 from vpc-0bbb2222", whole, nil},
		"another VPC":                      {postgres, "5432 from vpc-0ccc3333", whole, nil},
		"any VPC may be an unknown source": {postgres, "5432 from vpc-0ccc3333", nil, []string{postgres.String()}},
		"the other direction":              {network.Rule{Egress: true, Ports: tcp, Range: block}, "5432 from vpc-0bbb2222", whole, nil},
		"icmp stands for icmpv6":           {ping6, "icmp from vpc-0bbb2222", whole, []string{ping6.String()}},
		"the same group":                   {fromGroup, "5432 from sg-0ccc3333", whole, []string{fromGroup.String()}},
		"from the VPC to a group in it":    {postgres, "5432 from sg-0ccc3333", whole, []string{fromGroup.String()}},
		"to a group elsewhere":             {postgres, "5432 from sg-0ddd4444", whole, nil},
		"to a group that may be in it":     {postgres, "5432 from sg-0eee5555", whole, []string{postgres.String()}},
		"from a group to its VPC":          {fromGroup, "5432 from vpc-0bbb2222", whole, []string{fromGroup.String()}},
		"another group":                    {fromGroup, "5432 from sg-0ddd4444", whole, nil},
	} {
		tags := intent.ParseGroup(network.Tags{"peerage:ingress": tc.ingress})
		check(t, name+": bad tags", tags.Problems, nil)
		check(t, name, list.Texts(stillAsked(tc.rule, tags.Rules, tc.sources, has)), tc.want)
	}
}
