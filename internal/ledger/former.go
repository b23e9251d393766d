package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
)

// History is kept by link, and outlives the record. So a record leaves a small item behind, by which its history can still be found.
const formerPrefix = "FORMER#"

func formerItem(r *link.Record, now time.Time) item {
	former := link.Record{Key: r.Key, State: link.Removed, Names: r.Names, LastEvent: r.LastEvent}
	return item{address: sharded(formerPrefix, string(r.Key.ID())), data: encodeDocument(former), expires: now.Add(HistoryRetention)}
}

// EverKnown is List with the links whose records have gone. Of those, it has only the key, the names and the time of the last event.
func (l *Ledger) EverKnown(ctx context.Context) (Listing, error) {
	listing, err := l.List(ctx)
	if err != nil {
		return Listing{}, err
	}
	current := map[link.ID]bool{}
	for _, r := range listing.Records {
		current[r.Key.ID()] = true
	}
	items, err := l.queryShards(ctx, formerPrefix)
	for _, it := range items {
		if former, _ := recordIn(it); former != nil && !current[former.Key.ID()] { // it owns nothing, so a damaged one counts as none
			listing.Records = append(listing.Records, former)
		}
	}
	return listing, err
}

// HistoryOf returns the history of many links from a time on, oldest first. It reads none that is known to end before that.
func (l *Ledger) HistoryOf(ctx context.Context, records []*link.Record, since time.Time) ([]link.Event, error) {
	records = list.Where(records, func(r *link.Record) bool { return r.LastEvent.IsZero() || !r.LastEvent.Before(since) })
	histories := make([][]link.Event, len(records))
	errs := make([]error, len(records))
	l.Clock.Each(len(records), atOnce, func(i int) {
		var all []link.Event
		all, errs[i] = l.History(ctx, records[i].Key.ID())
		histories[i] = list.Where(all, func(e link.Event) bool { return e.At.IsZero() || !e.At.Before(since) }) // a damaged line has no time
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	events := slices.Concat(histories...)
	slices.SortStableFunc(events, func(a, b link.Event) int { return a.At.Compare(b.At) })
	return events, nil
}
