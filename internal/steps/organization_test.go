package steps

import (
	"testing"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/network"
)

func TestWhenTheLastReadingOutlastsAFailure(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	recent, old := now.Add(-time.Minute), now.Add(-2*time.Hour)
	org := &network.Organization{ID: "o-ab12cd34ef"}
	for name, tc := range map[string]struct {
		last          ledger.Snapshot
		class         cloud.Class
		counts, known *network.Organization
	}{
		"a blip":                         {last: ledger.Snapshot{At: recent, Organization: org}, class: cloud.Throttled, counts: org},
		"a refusal":                      {last: ledger.Snapshot{At: recent, Organization: org}, class: cloud.Refused, known: org},
		"a blip after a long time":       {last: ledger.Snapshot{At: old, Organization: org}, class: cloud.Uncertain, known: org},
		"blips do not make it any newer": {last: ledger.Snapshot{At: recent, ReadAt: old, Organization: org}, class: cloud.Throttled, known: org},
		"a blip after a refusal":         {last: ledger.Snapshot{At: recent, LastKnown: org}, class: cloud.Throttled, known: org},
		"it was never read":              {class: cloud.Throttled},
	} {
		got := afterFailure(tc.last, &cloud.Error{Class: tc.class, Message: "no"}, now, time.Hour)
		if got.Organization != tc.counts || got.LastKnown != tc.known || got.Failure != "no" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
