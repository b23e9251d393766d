package config

import (
	"slices"
	"strings"
	"testing"
)

func TestARulesNameAndKind(t *testing.T) {
	with := func(keys string) string { return head + `policy: [{between: ["*", "*"], effect: deny, ` + keys + "}]" }
	for keys, want := range map[string]Rule{
		"name: no dev in prod":     {Name: "no dev in prod"},
		"kind: zone":               {Kinds: []string{"zone"}},
		"kind: [transit, peering]": {Kinds: []string{"peering", "transit"}},
	} {
		if got := parse(t, with(keys)).Policy[0]; got.Name != want.Name || !slices.Equal(got.Kinds, want.Kinds) {
			t.Errorf("%s: got %+v", keys, got)
		}
	}
	for _, keys := range []string{"kind: peerings", "kind: []", `kind: ""`, `name: "a\nb"`, "name: " + strings.Repeat("x", maxRuleName+1)} {
		if _, err := Parse([]byte(with(keys))); err == nil {
			t.Errorf("%s is accepted", keys)
		}
	}
}
