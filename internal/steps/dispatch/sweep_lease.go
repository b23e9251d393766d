package dispatch

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// Sweeps take turns, so that they do not read every account at the same time. The lease guards nothing else.

const (
	maxSweepWaits = 120
	// leaseTick is how often the lease's keeper looks whether the step has ended.
	leaseTick = 100 * time.Millisecond
)

func (r *run) waitToSweep() error {
	if r.Tries >= maxSweepWaits {
		return &steps.Fault{Message: "other sweeps kept this one waiting for too long. Start it again"}
	}
	r.GoTo(statemachine.StateWaitToSweep, steps.Backoff(r.Tries))
	r.Tries++
	return nil
}

// leaseSweep takes the lease for a sweep's execution or renews it, and reports whether that execution has it.
func (r *run) leaseSweep(ctx context.Context, holder string) (bool, error) {
	return r.Ledger.LeaseSweep(ctx, holder, r.Clock.Now().Add(r.Config.Timing.Lease))
}

func (r *run) releaseSweep(ctx context.Context) {
	if _, err := r.Ledger.LeaseSweep(ctx, r.Execution, time.Time{}); err != nil {
		r.Log.WarnContext(ctx, "the sweep's lease is left to expire", "error", err.Error())
	}
}

// whileLeased renews the holder's lease for as long as a step works, however long one read takes.
func (r *run) whileLeased(ctx context.Context, holder string, step func() error) (err error) {
	working, stop := context.WithCancel(ctx)
	defer stop()
	r.Clock.Each(2, 0, func(i int) {
		if i == 0 {
			defer stop()
			err = step()
			return
		}
		r.keepLease(working, holder)
	})
	return err
}

func (r *run) keepLease(ctx context.Context, holder string) {
	renewed := r.Clock.Now()
	for r.Clock.Sleep(ctx, leaseTick) == nil {
		if r.Clock.Now().Sub(renewed) < r.Config.Timing.Lease/3 {
			continue
		}
		renewed = r.Clock.Now()
		if _, err := r.leaseSweep(ctx, holder); err != nil && ctx.Err() == nil {
			r.Log.WarnContext(ctx, "the sweep's lease was not renewed", "error", err.Error())
		}
	}
}
