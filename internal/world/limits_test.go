package world

import (
	"testing"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func TestAnOptionIsALimitOnlyWhereTheLinkLastHadItOrAbove(t *testing.T) {
	const narrow = "10.1.0.0/24"
	for name, tc := range map[string]struct {
		tags network.Tags
		was  string
		want bool
	}{
		"in its place":                 {network.Tags{"peerage:cidrs": narrow}, inPlainTag, true},
		"new":                          {network.Tags{"peerage:cidrs": narrow}, nowhere, true},
		"still absent":                 {nil, nowhere, true},
		"newly under the link's label": {network.Tags{"peerage:cidrs:db": narrow}, inPlainTag, true},
		"beside another bad option":    {network.Tags{"peerage:cidrs": narrow, "peerage:dns": "maybe"}, inPlainTag, true},
		"never recorded":               {network.Tags{"peerage:cidrs": narrow}, "", false},
		"gone":                         {nil, inPlainTag, false},
		"showing through a lost label": {network.Tags{"peerage:cidrs": narrow}, inLabelledTag + "db", false},
		"showing through a lost entry": {network.Tags{"peerage:cidrs:db": narrow}, inEntry, false},
		"under another label":          {network.Tags{"peerage:cidrs:db": narrow}, inLabelledTag + "old", false},
		"malformed":                    {network.Tags{"peerage:cidrs": "10.1.0/24"}, nowhere, false},
		"outranked by a malformed one": {network.Tags{"peerage:cidrs": narrow, "peerage:cidrs:db": "x"}, inPlainTag, false},
	} {
		tags := network.Tags{"peerage:peer:db": db.String()}
		for key, value := range tc.tags {
			tags[key] = value
		}
		vpc := End{Tags: intent.ParseVPC(newWorld("", "", nil).Config, web.Scope, tags)}
		stance := Stance{Naming: []intent.Source{{Label: "db"}}}
		if got := limitsOf(vpc, stance, must(chooseOptions(vpc, stance)), link.Sources{CIDRs: tc.was}); got.CIDRsKnown != tc.want {
			t.Errorf("%s: known is %t", name, got.CIDRsKnown)
		}
	}
}
