package policy

import (
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func TestRulesForAKind(t *testing.T) {
	rules := RulesOf([]config.Rule{{}, {Kinds: []string{"peering"}}, {Name: "pci", Kinds: []string{"share", "transit"}}}, nil)
	for _, tc := range []struct {
		kinds []link.Kind
		want  []string
	}{
		{[]link.Kind{link.Peering}, []string{"policy rule 1", "policy rule 2"}},
		{[]link.Kind{link.Transit}, []string{"policy rule 1", `policy rule "pci"`}},
		{[]link.Kind{link.Peering, link.Share}, []string{"policy rule 1", "policy rule 2", `policy rule "pci"`}},
	} {
		var got []string
		for _, r := range rules.For(tc.kinds...) {
			got = append(got, r.String())
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.kinds, got, tc.want)
		}
	}
}

func TestWhomARuleNames(t *testing.T) {
	org := &network.Organization{Units: []network.Unit{"ou-prod", "ou-dev"}}
	slip := network.Principal{Unit: "ou-prdo"}
	for name, tc := range map[string]struct {
		effect      config.Effect
		who         network.Principal
		party       Party
		plain, wary Maybe
	}{
		"a member":                       {config.Deny, prod, a, Yes, Yes},
		"an OU that exists":              {config.Deny, network.Principal{Unit: "ou-dev"}, a, No, No},
		"an account whose OU is unread":  {config.Deny, prod, unplaced, Unknown, Unknown},
		"a slip in a deny rule":          {config.Deny, slip, a, No, Unknown},
		"a slip in an approve rule":      {config.Approve, slip, a, No, Unknown},
		"a slip in an allow rule":        {config.Allow, slip, a, No, No},
		"a slip cannot mean an outsider": {config.Deny, slip, vendor, No, No},
		"* denies an outsider":           {config.Deny, anyone, vendor, Yes, Yes},
		"* allows no outsider":           {config.Allow, anyone, vendor, No, No},
	} {
		rules := RulesOf(rule(tc.effect, tc.who, anyone), org)
		wary := rules.Wary()[0].names(0, tc.party)
		if plain := rules[0].names(0, tc.party); plain != tc.plain || wary != tc.wary {
			t.Errorf("%s: got %d, and warily %d; want %d and %d", name, plain, wary, tc.plain, tc.wary)
		}
	}
}

func TestDistinctKeepsOneOfEachTreatment(t *testing.T) {
	parties := []Party{b, a, vendor, unplaced, a}
	for _, policy := range [][]config.Rule{rule(config.Deny, prod, anyone), rule(config.Deny, anyone, prod)} {
		same := func(x, y Party) bool { return x.Place == y.Place && x.UnitsKnown == y.UnitsKnown }
		if got := RulesOf(policy, nil).Distinct(parties); !slices.EqualFunc(got, []Party{b, a, unplaced}, same) {
			t.Errorf("%v: got %v", policy, got)
		}
	}
}
