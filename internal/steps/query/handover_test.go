package query

import (
	"maps"
	"testing"

	"github.com/peerage/peerage/internal/link"
)

func TestASharedRuleIsExportedOnceAndOnlyWithAllItsLinks(t *testing.T) {
	rule := link.Resource{Type: link.Rule, In: "sg-1"}
	claims := link.Claims{{Resource: rule, Stage: link.Made}, {Resource: link.Resource{Type: link.Route}, Stage: link.Made}}
	first := &link.Record{Claims: claims}
	second := &link.Record{Claims: claims}
	onlyPlansIt := &link.Record{Claims: link.Claims{{Resource: rule, Stage: link.Reserved}}}
	for name, tc := range map[string]struct {
		released []*link.Record
		keeper   *link.Record
	}{
		"the second stays, and keeps it":        {[]*link.Record{first}, second},
		"the first stays, and keeps it":         {[]*link.Record{second}, first},
		"both go, and the first one exports it": {[]*link.Record{first, second}, first},
	} {
		got := ruleKeepers([]*link.Record{first, second, onlyPlansIt}, tc.released)
		if !maps.Equal(got, map[link.Resource]*link.Record{rule: tc.keeper}) {
			t.Errorf("%s: got %v, where the first is %p and the second %p", name, got, first, second)
		}
	}
}
