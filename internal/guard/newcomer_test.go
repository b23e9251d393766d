package guard

import (
	"testing"
	"time"
)

func TestWhoArrivedLater(t *testing.T) {
	early := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	late := early.Add(time.Second)
	for name, tc := range map[string]struct{ newcomer, bystander arrival }{
		"the one that moved, however old": {arrival{moved: true, created: early}, arrival{created: late, foreign: true}},
		"the later of two that moved":     {arrival{moved: true, created: late}, arrival{moved: true, created: early}},
		"ours, if it is the later":        {arrival{created: late}, arrival{created: early, foreign: true}},
		"one that is only planned":        {arrival{created: never}, arrival{created: late}},
		"the foreign one, in a tie":       {arrival{created: early, foreign: true, link: "a"}, arrival{created: early, link: "b"}},
		"one of two that are alike":       {arrival{link: "b"}, arrival{link: "a"}},
	} {
		if !tc.newcomer.laterThan(tc.bystander) || tc.bystander.laterThan(tc.newcomer) {
			t.Errorf("the newcomer should be %s", name)
		}
	}
}
