package planner

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
)

func TestWhoSeesALink(t *testing.T) {
	first, second, both := [2]bool{true, false}, [2]bool{false, true}, [2]bool{true, true}
	asked := link.Wish{Asks: first}
	for name, tc := range map[string]struct {
		standing              standing
		bystander, hiddenFrom [2]bool
	}{
		"only asked for":         {standing{wish: asked, managed: both}, second, first},
		"requested by hand":      {standing{wish: link.Wish{Requested: second}, managed: both}, first, second},
		"consented to":           {standing: standing{wish: link.Wish{Asks: first, Consents: second}, managed: both}},
		"an operator's":          {standing: standing{byOperator: true, managed: both}},
		"live by a policy rule":  {standing: standing{wish: asked, owns: true, managed: both}},
		"consent was withdrawn":  {standing: standing{wish: asked, owns: true, leaving: true, managed: both}, hiddenFrom: first},
		"the wish was withdrawn": {standing: standing{wish: link.Wish{Consents: second}, owns: true, leaving: true, managed: both}},
		"an external peer":       {standing: standing{wish: asked, managed: first}, bystander: second},
	} {
		for i := range 2 {
			if bystander, hidden := tc.standing.isBystander(i), tc.standing.hidesPeerFrom(i); bystander != tc.bystander[i] || hidden != tc.hiddenFrom[i] {
				t.Errorf("%s, end %d: bystander %t, peer hidden %t", name, i, bystander, hidden)
			}
		}
	}
}

func TestWhatALinkOwnsAfterItsPlan(t *testing.T) {
	connection := link.Resource{Type: link.Connection}
	made := link.Claims{{Resource: connection, Stage: link.Made}}
	for name, tc := range map[string]struct {
		claims link.Claims
		plan   plan.Plan
		want   bool
	}{
		"a claim that stays":      {made, plan.Plan{}, true},
		"a claim that is dropped": {made, plan.Plan{Drop: []link.Resource{connection}}, false},
		"a mere reservation":      {link.Claims{{Resource: connection, Stage: link.Reserved}}, plan.Plan{}, false},
		"an adoption":             {nil, plan.Plan{Keep: made}, true},
		"something to make":       {nil, plan.Plan{Changes: []link.Change{{Op: link.Add}}}, true},
		"a request to reject":     {nil, plan.Plan{Changes: []link.Change{{Op: link.Reject}}}, false},
	} {
		if got := ownsAfter(&link.Record{Claims: tc.claims}, tc.plan); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
