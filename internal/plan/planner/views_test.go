package planner

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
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
