package sandbox

import (
	"cmp"
	"time"

	"github.com/peerage/peerage/internal/orgfile"
)

// raisedQuotas are a snapshot's. Peerage does not read quotas, and the real accounts may have had theirs raised.
var raisedQuotas = Quotas{Peerings: 125, PendingPeerings: 125, Routes: 1000, Rules: 1000}

// pendingChange is something that AWS had begun when the file was written.
type pendingChange struct {
	takes  time.Duration
	finish func()
}

func (l *loader) later(takes time.Duration, finish func()) {
	l.unfinished = append(l.unfinished, pendingChange{takes, finish})
}

// pauseUntilWritten keeps the file's moment for a command that only reads: what AWS had under way stays so,
// and if the file has a time, calls take none. The first write, to the ledger or the network, ends the pause.
func (l *loader) pauseUntilWritten(stopClock bool) {
	l.finishSharing()
	if !stopClock && len(l.unfinished) == 0 {
		return
	}
	o, unfinished, usual := l.Org, l.unfinished, l.Options
	if stopClock {
		o.Latency = -1
		o.LedgerLatency = -1
	}
	var stopWatching func()
	stopWatching = o.Before(func(c *Call) error {
		if !c.ChangesState() {
			return nil
		}
		stopWatching()
		o.Latency = usual.Latency
		o.LedgerLatency = usual.LedgerLatency
		for _, change := range unfinished {
			o.Clock.AfterFunc(change.takes, change.finish)
		}
		return nil
	})
}

// ledger returns nil only if the file has none.
func (l *loader) ledger(entries []fileItem) []orgfile.Item {
	if entries == nil {
		return nil
	}
	items := make([]orgfile.Item, 0, len(entries))
	seen := map[itemKey]bool{}
	build(l, entries, func(f fileItem) {
		key, err := keyOf(Item{"PK": stringValue(f.PK.text), "SK": stringValue(f.SK.text)}, true)
		l.check(f.PK, err, "give the item its pk and sk")
		if seen[key] {
			l.fail(f.PK, "the item %q %q is listed twice; remove one", key.pk, key.sk)
		}
		seen[key] = true
		items = append(items, orgfile.Item{
			PK: key.pk, SK: key.sk, Revision: cmp.Or(l.number(f.Revision, 64), 1), Expires: l.moment(f.Expires, time.Time{}), Data: f.Data.text,
		})
	})
	return items
}
