package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/link"
)

const (
	historyPrefix = "HISTORY#"
	// HistoryRetention is how long a line of history is kept. It covers a yearly audit.
	HistoryRetention = 400 * 24 * time.Hour
)

func historyItem(e link.Event, id string, revision int64) item {
	at := address{historyPrefix + id, fmt.Sprintf("%s#%010d", e.At.UTC().Format("2006-01-02T15:04:05.000Z"), revision)}
	return item{address: at, data: encodeDocument(e), expires: e.At.Add(HistoryRetention)}
}

// History returns a link's history, oldest first. A line that cannot be read says so in its reason.
func (l *Ledger) History(ctx context.Context, id link.ID) ([]link.Event, error) {
	items, err := l.query(ctx, historyPrefix+string(id))
	events := make([]link.Event, len(items))
	for i, it := range items {
		event, damage := document[link.Event](it)
		if damage != nil {
			event = link.Event{Link: id, Reason: damage.Error()}
		}
		events[i] = event
	}
	return events, err
}

// Forget deletes a link's record if it has expired (see link.Record.Expired). Its history stays for its own retention.
func (l *Ledger) Forget(ctx context.Context, id link.ID) error {
	it, err := l.get(ctx, sharded(linksPrefix, string(id)))
	if err != nil {
		return err
	}
	record, err := recordIn(it)
	if record == nil || !record.Expired(l.Clock.Now()) {
		return err
	}
	if err := l.expireHistory(ctx, id); err != nil {
		return err
	}
	if err := l.write(ctx, l.eraseUnchanged(it), l.overwrite(formerItem(record, l.Clock.Now()))); !errors.Is(err, errConflict) {
		return err
	}
	return nil // a run has just taken the link up again
}

// expireHistory gives an expiry to the lines that were written without one.
func (l *Ledger) expireHistory(ctx context.Context, id link.ID) error {
	items, err := l.query(ctx, historyPrefix+string(id))
	if err != nil {
		return err
	}
	for _, it := range items {
		if !it.expires.IsZero() {
			continue
		}
		it.expires = l.Clock.Now().Add(HistoryRetention)
		if err := l.write(ctx, l.overwrite(it)); err != nil {
			return err
		}
	}
	return nil
}
