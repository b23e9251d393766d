package ledger

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// LeaseCalls takes the right to change a resource that takes one call at a time, and reports whether it did. A time in the past releases it.
func (l *Ledger) LeaseCalls(ctx context.Context, resource network.Place, holder string, until time.Time) (held bool, err error) {
	return l.lease(ctx, address{"CALLS#" + resource.String(), "LEASE"}, 24*time.Hour, holder, until)
}

func (l *Ledger) lease(ctx context.Context, at address, keep time.Duration, holder string, until time.Time) (held bool, err error) {
	err = change(ctx, l, at, keep, func(lease *link.Lease) bool {
		held = lease.Execution == holder || !lease.Active(l.Clock.Now())
		if held {
			lease.Execution = holder
			lease.Until = until
		}
		return held
	})
	return held, err
}
