package ledger

import (
	"context"
	"maps"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// removals is when each link was let go, for one cause.
type removals struct {
	Gone map[link.ID]time.Time `json:"gone"`
}

func brakeItem(cause string) address { return address{"BRAKE#" + cause, "BRAKE"} }

func (l *Ledger) forgetOld(r *removals, window time.Duration) {
	maps.DeleteFunc(r.Gone, func(_ link.ID, at time.Time) bool { return l.Clock.Now().Sub(at) > window })
}

// Removals counts the links that were let go for a cause within the window.
func (l *Ledger) Removals(ctx context.Context, cause string, window time.Duration) (int, error) {
	r, err := load[removals](ctx, l, brakeItem(cause))
	l.forgetOld(&r, window)
	return len(r.Gone), err
}

// PassBrake counts a link's removal, unless `limit` others from its cause went within the window.
func (l *Ledger) PassBrake(ctx context.Context, cause string, id link.ID, limit int, window time.Duration) (passed bool, err error) {
	err = change(ctx, l, brakeItem(cause), window+24*time.Hour, func(r *removals) bool {
		l.forgetOld(r, window)
		delete(r.Gone, id)
		if passed = len(r.Gone) < limit; passed {
			if r.Gone == nil {
				r.Gone = map[link.ID]time.Time{}
			}
			r.Gone[id] = l.Clock.Now()
		}
		return passed
	})
	return passed, err
}

// told is which link people were last told about, for one cause.
type told struct {
	Link link.ID   `json:"link"`
	At   time.Time `json:"at"`
}

// FirstToTell reports whether a link is to send the message about a cause: no other link has within the window.
func (l *Ledger) FirstToTell(ctx context.Context, cause string, id link.ID, window time.Duration) (first bool, err error) {
	err = change(ctx, l, address{"TOLD#" + cause, "TOLD"}, window+24*time.Hour, func(last *told) bool {
		now := l.Clock.Now()
		first = last.Link == id || now.Sub(last.At) > window
		*last = told{Link: id, At: now}
		return first
	})
	return first, err
}

// gate is a token bucket for one scope's events.
type gate struct {
	// Full is when the bucket is full again, and Queued when the event that stands for the rest gets its turn.
	Full   time.Time `json:"full"`
	Queued time.Time `json:"queued,omitzero"`
}

const (
	gateBurst = 10
	gateEvery = 5 * time.Second
)

// Turn says what an event is to do.
type Turn struct {
	// Covered says that an event that is still waiting will look at the whole scope, so this one need not.
	Covered bool
	// Wait, if not zero, is how long this event waits before it looks at the whole scope.
	Wait time.Duration
}

// TakeTurn coalesces a flood of events from one scope. A covered event costs one read and no write.
func (l *Ledger) TakeTurn(ctx context.Context, scope network.Scope) (turn Turn, err error) {
	err = change(ctx, l, address{"GATE#" + scope.String(), "GATE"}, 24*time.Hour, func(g *gate) bool {
		now := l.Clock.Now()
		if turn = (Turn{Covered: now.Before(g.Queued)}); turn.Covered {
			return false
		}
		if g.Full.Before(now) {
			g.Full = now
		}
		if g.Full = g.Full.Add(gateEvery); g.Full.Sub(now) > gateBurst*gateEvery {
			turn.Wait, g.Queued = gateEvery, now.Add(gateEvery)
		}
		return true
	})
	return turn, err
}
