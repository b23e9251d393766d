package ledger

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

func TestTheRecentHistoryOfTenThousandLinksTakesFewQueries(t *testing.T) {
	l, org := newLedger(t)
	note := func(n int) {
		key := link.Pair(hub, scope.At(network.ID(fmt.Sprintf("vpc-%08x", n))))
		err := must(l.Open(t.Context(), key)).Update(t.Context(), func(*link.Record) (Edit, error) {
			return Edit{Event: &link.Event{At: org.Clock.Now(), Link: key.ID(), State: link.Connected}}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for n := range 10000 {
		note(n)
	}
	org.Clock.Advance(48 * time.Hour)
	for n := range 50 {
		note(n)
	}
	for _, c := range []struct {
		since              time.Time
		events, maxQueries int
	}{{org.Clock.Now().Add(-24 * time.Hour), 50, 100}, {time.Time{}, 10050, 10050}} {
		org.ResetCalls()
		began := org.Clock.Now()
		events := must(l.HistoryOf(t.Context(), must(l.EverKnown(t.Context())).Records, c.since))
		queries := org.Count(sandbox.ServiceDynamoDB, "Query")
		t.Logf("%d events in %d queries and %s of simulated time", len(events), queries, org.Clock.Now().Sub(began))
		if len(events) != c.events || queries > c.maxQueries {
			t.Errorf("want %d events in at most %d queries", c.events, c.maxQueries)
		}
	}
}
