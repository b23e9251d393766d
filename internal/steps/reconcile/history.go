package reconcile

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
)

// A call is noted in the record before it is made, and the note goes when its answer is known. So a note that a later plan
// finds is of a call whose answer was lost, or whose run died. That plan's reads say what to put into the history.

// changesEvent returns the line of history for changes that were made, or nil if there are none.
func (t *task) changesEvent(r *link.Record, made []link.Change) *link.Event {
	if len(made) == 0 {
		return nil
	}
	event := t.eventFor(r, made)
	for _, c := range made {
		event.AddChange(link.Detail{Change: c.String(), Because: c.Because, By: t.Job.CallerBehind(c)})
	}
	return event
}

// eventFor returns all of a line of history but its changes.
func (t *task) eventFor(r *link.Record, changes []link.Change) *link.Event {
	event := t.NewEvent(t.key, t.Job.Cause)
	onlyRemoves := !slices.ContainsFunc(changes, func(c link.Change) bool { return !c.EndsClaim() })
	unexplained := slices.ContainsFunc(changes, func(c link.Change) bool { return c.Because == "" })
	switch {
	case !onlyRemoves && t.State != link.Removing:
		event.Basis = r.Memory.Basis
	case unexplained:
		event.Reason = t.Reason
	}
	allAnswerTheCall := !slices.ContainsFunc(changes, func(c link.Change) bool { return t.Job.CallerBehind(c) == "" })
	switch {
	case allAnswerTheCall:
		event.By = t.Job.Call.Caller
	case t.Job.Allow: // the sender has let this removal past the brake
		event.SignAsTyped(t.Job.By)
	}
	return event
}

// noteCalls notes the calls that are about to be made.
func (t *task) noteCalls(r *link.Record, attempts []*attempt) {
	var changes []link.Change
	for _, a := range attempts {
		a.wasUnanswered = r.Unanswered.Has(a.Change)
		if !a.wasUnanswered {
			changes = append(changes, a.forHistory())
		}
	}
	if len(changes) > 0 {
		r.Unanswered = append(r.Unanswered, link.Batch{Event: *t.eventFor(r, changes), Changes: changes})
	}
}

// forHistory returns the change without what only its call needs, to keep the record small.
func (a *attempt) forHistory() link.Change {
	return link.Change{
		Op: a.Op, Resource: a.Resource, Phase: a.Phase, Target: a.Target, Heir: a.Heir, Origin: a.Origin,
		Shared: a.Shared, Principal: a.Principal, Because: a.Because,
	}
}

// forgetAnswered drops the note of each call that is known to have been made, or not to have been.
func forgetAnswered(r *link.Record, attempts []*attempt) {
	var answered []link.Change
	for _, a := range attempts {
		made := a.called && a.err == nil
		lost := a.called && a.err != nil && cloud.ClassOf(a.err) == cloud.Uncertain
		if made || (!lost && !a.wasUnanswered) {
			answered = append(answered, a.Change)
		}
	}
	r.Unanswered = r.Unanswered.Without(answered)
}

// settleCalls puts into the history the unanswered calls that a fresh plan has no more to say about.
func (t *task) settleCalls(ctx context.Context, p plan.Plan) error {
	for _, batch := range t.stored.Unanswered {
		event, settled := settle(batch, p)
		if len(settled) == 0 {
			continue
		}
		err := t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
			r.Unanswered = r.Unanswered.Without(settled)
			return ledger.Edit{Event: &event}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// settle returns the line of history for those of a batch's calls that need not wait for another plan.
func settle(batch link.Batch, p plan.Plan) (event link.Event, settled []link.Change) {
	event = batch.Event
	for _, c := range batch.Changes {
		shown, confirmed := effectOf(c, p)
		comesAgain := slices.ContainsFunc(p.Changes, c.SameCall)
		mayYetShow := p.Replan && (c.MakesOurs() || c.EndsClaim())
		if !confirmed && (comesAgain || mayYetShow) {
			continue
		}
		detail := link.Detail{Change: shown.String(), Because: c.Because, Lost: link.Unconfirmed}
		if confirmed {
			detail.Lost = link.Confirmed
		}
		event.AddChange(detail)
		settled = append(settled, c)
	}
	return event, settled
}

// effectOf reports whether a plan's reads show that a change was made. It returns the change with the id that AWS gave.
func effectOf(c link.Change, p plan.Plan) (shown link.Change, confirmed bool) {
	if c.EndsClaim() {
		leftAlone := slices.ContainsFunc(p.Notes, func(n plan.Note) bool { return n.LeftAlone && n.About == c.Resource.String() })
		return c, slices.Contains(p.Drop, c.Resource) && !leftAlone
	}
	if !c.MakesOurs() {
		works := p.State == link.Connected && !p.Activating && !slices.ContainsFunc(p.Changes, c.SameCall)
		return c, c.Op == link.Accept && c.Target == p.Memory.Connection && works
	}
	if claim, kept := list.Find(p.Keep, func(k link.Claim) bool { return k.Resource == c.Resource && k.Stage == link.Made }); kept {
		c.Target = claim.Target
		return c, true
	}
	toBeRemoved := slices.ContainsFunc(p.Changes, func(next link.Change) bool { return next.Op == link.Remove && next.Resource == c.Resource })
	return c, toBeRemoved && c.Op == link.Add
}
