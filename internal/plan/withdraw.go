package plan

import (
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/link"
)

// withdrawal says why a link goes, and how.
type withdrawal struct {
	// then is the state once nothing is left.
	then       link.State
	why, cause string
	// atOnce skips the grace period, and exempt the removal brake.
	atOnce, exempt bool
}

// withdraw removes all that the link owns, on every side that can be reached.
func (p *planner) withdraw(pt *petition, w withdrawal) {
	p.out.Memory.Shown = pt.shown
	w.atOnce, w.exempt = w.atOnce || pt.dead, w.exempt || pt.dead
	if len(p.claims) > 0 && !p.tearDown(w) {
		return
	}
	wish := pt.wish(p.record.Memory.Wish)
	p.out.State, p.out.Reason = w.then, w.why
	p.out.Memory = link.Memory{Connection: p.out.Memory.Connection, Wish: wish, Shown: pt.shown}
	if w.then == link.Removed {
		p.out.Memory = link.Memory{}
	}
	orders := &p.out.Orders
	orders.Rejected = orders.Rejected || orders.Disconnect && wish.Any()
	orders.Disconnect, orders.Approval = false, nil
}

// tearDown plans the removal of the link's claims, and reports whether nothing is left to do.
func (p *planner) tearDown(w withdrawal) bool {
	removal := link.Removal{Since: p.Now, Cause: w.cause}
	if p.record.Memory.Removal != nil {
		removal = *p.record.Memory.Removal
	} else {
		p.doubts = append(p.doubts, w.why)
	}
	removal.Passed = removal.Passed || p.AllowRemovals
	p.out.Memory.Removal = &removal
	if due := removal.Since.Add(p.Config.Timing.Grace); !w.atOnce && p.Now.Before(due) {
		p.out.State = link.Removing
		p.out.Reason = fmt.Sprintf("%s. The link stays untouched until %s, in case that was a mistake", w.why, due.Format(time.RFC3339))
		return false
	}
	p.prune()
	p.out.Due = !w.exempt && !removal.Passed && len(p.out.Changes) > 0
	switch {
	case p.out.Due && removal.Held > 0:
		p.out.Hold(removal.Held)
	case len(p.out.Changes)+len(p.busy) > 0:
		p.out.State, p.out.Reason, p.out.Again = link.Removing, link.JoinReasons(append([]string{w.why}, p.busy...)...), true
	case len(p.problems) > 0:
		p.out.State, p.out.Reason = link.Blocked, link.JoinReasons(append([]string{w.why, "the removal is not finished"}, p.problems...)...)
	default:
		return true
	}
	return false
}
