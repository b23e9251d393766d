package reconcile

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
)

func TestWhatIsNews(t *testing.T) {
	connected := plan.Outcome{State: link.Connected}
	blocked := func(reason string) plan.Outcome { return plan.Outcome{State: link.Blocked, Reason: reason} }
	full := blocked("rtb-0a1 is full")
	for name, tc := range map[string]struct {
		last, outcome plan.Outcome
		readCause     string
		refused       []link.Refusal
		cause         string
	}{
		"a new problem":        {last: connected, outcome: full, cause: full.Reason},
		"the same problem":     {last: full, outcome: full},
		"in other words":       {last: full, outcome: blocked("there is no room in rtb-0a1")},
		"in another table":     {last: full, outcome: blocked("rtb-0b2 is full"), cause: "rtb-0b2 is full"},
		"nobody is needed":     {last: connected, outcome: plan.Outcome{State: link.Waiting, Reason: "for vpc-0a1"}},
		"behind a failed read": {last: connected, outcome: full, readCause: "read", cause: "read"},
		"behind a refusal":     {last: connected, outcome: full, refused: []link.Refusal{{}, {Cause: "quota"}}, cause: "quota"},
	} {
		want := ""
		if tc.cause != "" {
			want = link.Digest(tc.cause)
		}
		check(t, name, newsOf(tc.last, tc.outcome, tc.readCause, tc.refused), want)
	}
}
