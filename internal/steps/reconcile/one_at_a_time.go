package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/cloud"
)

// maxTurnTries bounds the wait for another link's call at a few seconds. After that the step is retried, like one that was throttled.
const maxTurnTries = 12

// awaitTurn makes the run the only one that changes its link's far end until the deadline, if its kind needs that.
// A sweep starts such links one after another, but events start them side by side.
func (t *task) awaitTurn(ctx context.Context, deadline time.Time) (release func(), err error) {
	if !t.key.Kind.Info().Queued {
		return func() {}, nil
	}
	far, _ := t.key.Far()
	release = func() {
		_, _ = t.Ledger.LeaseCalls(ctx, far.Place, t.execution, time.Time{}) // if this fails, the lease runs out by itself
	}
	for try := range maxTurnTries {
		held, err := t.Ledger.LeaseCalls(ctx, far.Place, t.execution, deadline)
		if err != nil || held {
			return release, err
		}
		if err := t.Ledger.Pause(ctx, t.execution, try); err != nil {
			return nil, err
		}
	}
	return nil, &cloud.Error{Class: cloud.Throttled, Message: fmt.Sprintf("other links keep changing %s, which takes one change at a time", far.Place)}
}
