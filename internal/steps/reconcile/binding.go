package reconcile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
)

// A pass travels in the execution's document, which anyone who may invoke the function can write.
// So Plan records its digest under the lease, and a step makes only the changes that have that digest.

// maxPassAge is how long a plan may be acted on. It is well above the wait for a connection to become active.
const maxPassAge = 15 * time.Minute

// passDigest stands for the changes of a pass, and for when and under which orders they were planned.
func passDigest(pass steps.Pass, ordersSerial int) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, pass.Planned.UnixNano(), ordersSerial) // a hash takes every write
	for _, c := range pass.Changes {
		_, _ = fmt.Fprintln(hash, encoded(c))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// whyVoid says why a pass may not be carried out, or returns "".
func whyVoid(t steps.Task, lease link.Lease, configDigest string, now time.Time) string {
	switch {
	case lease.Pass != passDigest(t.Pass, t.OrdersSerial):
		return "the changes are not those that were planned under the lease"
	case lease.Config != configDigest:
		return "another config has been deployed since the plan"
	case now.Sub(t.Planned) > maxPassAge:
		return "the plan is too old"
	}
	return ""
}

// passHolds reports whether the pass may go on. If not, it halts it, and asks for another plan.
func (t *task) passHolds(ctx context.Context) bool {
	why := whyVoid(*t.Task, t.stored.Lease, t.Config.Digest, t.Clock.Now())
	if why == "" {
		return true
	}
	t.log.WarnContext(ctx, "pass halted", "reason", why)
	t.Halted = true
	t.Replan = true
	return false
}
