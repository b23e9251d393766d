package ledger

import (
	"context"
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
}

// decodedSnapshot is a snapshot with the token of the write that it came from.
type decodedSnapshot struct {
	Snapshot
	token string
}

// Snapshot returns the stored organization, which callers do not change. Every link's run needs it, so it is decoded once for each write.
func (l *Ledger) Snapshot(ctx context.Context) (Snapshot, error) {
	it, err := l.get(ctx, organizationItem)
	if err != nil {
		return Snapshot{}, err
	}
	if last := l.snapshot.Load(); last != nil && last.token == it.token {
		return last.Snapshot, nil
	}
	s, err := document[Snapshot](it)
	if err == nil { // a damaged one counts as none, so that Organizations is read again
		l.snapshot.Store(&decodedSnapshot{s, it.token})
	}
	return s, nil
}

// SetSnapshot stores the organization, unless a newer reading is stored.
func (l *Ledger) SetSnapshot(ctx context.Context, s Snapshot) error {
	return change(ctx, l, organizationItem, 0, func(old *Snapshot) bool { newer := s.At.After(old.At); *old = s; return newer })
}
