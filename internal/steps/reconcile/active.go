package reconcile

import (
	"context"
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/statemachine"
)

const (
	// firstPoll is how many seconds pass between Accept, which answers "provisioning", and the first look.
	firstPoll = 2
	// maxPolls bounds the wait for a connection to become active at about five minutes.
	maxPolls = 25
)

// checkActive is the CheckActive state.
func (t *task) checkActive(ctx context.Context) error {
	if err := t.load(ctx); err != nil {
		return err
	}
	if !t.passHolds(ctx) {
		t.Next = statemachine.StateRecord
		return nil
	}
	activation, err := steps.Try(ctx, t.newLoader(), func(w world.World) (plan.Activation, error) {
		return planner.Activation(w, t.stored.Record)
	})
	if err != nil {
		return err
	}
	t.Waits++
	switch {
	case activation.Active:
		t.Next = stateOnceConnected(t.Pass, t.key.Kind)
	case activation.Ended:
		t.Replan = true
		t.Next = statemachine.StateRecord
	case t.Waits >= maxPolls:
		reason := fmt.Sprintf("%s is still %s. The next sweep goes on from here", t.stored.Memory.Connection, activation.State)
		t.Pass = steps.Pass{State: link.Waiting, Reason: reason}
		t.Next = statemachine.StateRecord
	default:
		return t.sleep(ctx, statemachine.StateWaitUntilActive, steps.Backoff(t.Waits))
	}
	return nil
}
