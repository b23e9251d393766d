package guard

import (
	"testing"
	"time"
)

func TestWhoArrivedLater(t *testing.T) {
	early := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	late := early.Add(time.Second)
	for name, tc := range map[string]struct{ newcomer, bystander arrival }{
		"ours, if it is the later":  {arrival{since: late}, arrival{since: early, foreign: true}},
		"one that is only planned":  {arrival{since: never}, arrival{since: late}},
		"the foreign one, in a tie": {arrival{since: early, foreign: true, link: "a"}, arrival{since: early, link: "b"}},
		"one of two that are alike": {arrival{link: "b"}, arrival{link: "a"}},
	} {
		if !tc.newcomer.laterThan(tc.bystander) || tc.bystander.laterThan(tc.newcomer) {
			t.Errorf("the newcomer should be %s", name)
		}
	}
}
