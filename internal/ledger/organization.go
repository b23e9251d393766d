package ledger

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Snapshot is the organization as last read, or why it could not be.
type Snapshot struct {
	At           time.Time             `json:"at"`
	Organization *network.Organization `json:"organization,omitempty"`
	Failure      string                `json:"failure,omitempty"`
	// LastKnown is, after a failure, the last reading that worked.
	LastKnown *network.Organization `json:"lastKnown,omitempty"`
	// Passing says that the failure may go away by itself. For a while, Organization is then the last
	// reading that worked, and ReadAt is when that one was made.
	Passing bool      `json:"passing,omitempty"`
	ReadAt  time.Time `json:"readAt,omitzero"`
	// NamePages is how many items of their own have the organization's names. It is zero if they are in this one.
	NamePages int `json:"namePages,omitempty"`
}

// stampItem changes after each write of the snapshot. Every plan needs the snapshot, which grows with the
// organization, so a process reads the stamp, and the snapshot only if that has changed.
var stampItem = address{organizationItem.pk, "ORGANIZATION#STAMP"}

// stampedSnapshot is a snapshot with the stamp that was read just before it.
type stampedSnapshot struct {
	Snapshot
	stamp string
}

// Snapshot returns the stored organization, which callers do not change. A damaged one counts as none.
func (l *Ledger) Snapshot(ctx context.Context) (Snapshot, error) {
	stamp, err := load[string](ctx, l, stampItem)
	if err != nil {
		return Snapshot{}, err
	}
	if last := l.snapshot.Load(); last != nil && last.stamp == stamp {
		return last.Snapshot, nil
	}
	s, err := load[Snapshot](ctx, l, organizationItem)
	if err == nil {
		err = l.loadNames(ctx, &s)
	}
	if err == nil && stamp != "" {
		l.snapshot.Store(&stampedSnapshot{s, stamp})
	}
	return s, err
}

// SetSnapshot stores the organization, unless a newer reading is stored.
func (l *Ledger) SetSnapshot(ctx context.Context, s Snapshot) error {
	s, err := l.storeNames(ctx, s)
	if err != nil {
		return err
	}
	err = change(ctx, l, organizationItem, 0, func(stored *Snapshot) bool {
		newer := s.At.After(stored.At)
		*stored = s
		return newer
	})
	if err != nil {
		return err
	}
	return l.write(ctx, l.overwrite(item{address: stampItem, data: encodeDocument(rand.Text())}))
}
