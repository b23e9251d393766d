package steps

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

const (
	// stepTime is how long a step works before it hands back, to be planned again.
	stepTime = time.Minute
	// maxTries is how often AWS may answer that it is not as planned before that counts as a refusal.
	maxTries = 7
)

// attempt is one change on its way: announced in the ledger, made in AWS, confirmed in the ledger.
type attempt struct {
	link.Change
	index int
	// before is the claim as it was before the announcement.
	before  link.Claim
	claimed bool
	tried   bool
	result  string
	err     error
}

// apply is the state of one phase.
func (t *task) apply(ctx context.Context, phase link.Phase) error {
	if t.Halted || !slices.ContainsFunc(t.Changes, func(c link.Change) bool { return c.Phase == phase }) {
		return nil
	}
	if err := t.load(ctx); err != nil {
		return err
	}
	attempts, err := t.batch(ctx, phase)
	if err != nil || len(attempts) == 0 {
		return err
	}
	if err = t.update(ctx, func(r *link.Record) (ledger.Edit, error) { t.announce(r, attempts); return ledger.Edit{}, nil }); err != nil {
		return err
	}
	failure := t.perform(ctx, attempts)
	if errors.Is(failure, errLeaseLost) {
		return failure
	}
	err = t.update(ctx, func(r *link.Record) (ledger.Edit, error) { return t.confirm(r, attempts), nil })
	if err != nil {
		return err
	}
	return failure
}

// batch returns the phase's changes that an earlier try of this step has not dealt with.
func (t *task) batch(ctx context.Context, phase link.Phase) (attempts []attempt, err error) {
	record := t.open.Record
	for i, c := range t.Changes {
		if c.Phase != phase || i < record.Lease.Done {
			continue
		}
		if c.Target == "" && t.key.Kind == link.Peering && c.Type != link.Rule && c.Phase != link.PhaseRequest {
			c.Target = record.Memory.Connection
		}
		attempts = append(attempts, attempt{Change: c, index: i})
	}
	// A refusal that an earlier try recorded has to hold for this one, too.
	t.Again = t.Again || slices.ContainsFunc(record.Lease.Refused, func(r link.Refusal) bool { return !r.Final })
	if !link.PhaseRules.Before(phase) || len(attempts) == 0 {
		return attempts, nil
	}
	// Something is removed only if a fresh plan still says so, and nothing that takes its place is missing.
	fresh, err := t.think(ctx, t.solver())
	count := len(attempts)
	attempts = slices.DeleteFunc(attempts, func(a attempt) bool {
		return fresh.Due || fresh.Observed || a.WaitsForReplacement(fresh.Changes) ||
			!slices.ContainsFunc(fresh.Changes, func(c link.Change) bool { return c.Resource == a.Resource && c.Op == a.Op && c.Target == a.Target })
	})
	t.Again = t.Again || len(attempts) < count
	return attempts, err
}

// announce writes the claims before any call, so that a run that dies leaves nothing unaccounted for.
func (t *task) announce(r *link.Record, attempts []attempt) {
	for i := range attempts {
		a := &attempts[i]
		a.before, a.claimed = r.Claims.Find(a.Resource)
		switch claim := a.before; {
		case a.Claims():
			claim = link.Claim{Resource: a.Resource, Stage: link.Pending, Target: a.Target, Former: a.Former, Origin: a.Origin, At: t.Clock.Now(), Repairs: claim.Repairs}
			if a.Type == link.Tags {
				claim.Tags = network.Tags{}
				maps.Copy(claim.Tags, a.Untag)
				maps.Copy(claim.Tags, a.Tags)
			}
			r.Claims.Put(claim)
		case a.EndsClaim() && a.claimed:
			claim.Stage, claim.Target = link.Deleting, a.Target
			r.Claims.Put(claim)
		}
	}
}

// perform makes the calls, and stops at an error that a retry of the step may get past.
func (t *task) perform(ctx context.Context, attempts []attempt) error {
	started := t.Clock.Now()
	for i := range attempts {
		deadline, err := t.deadline(ctx)
		if err != nil {
			return err
		}
		if t.open.Orders.Serial != t.Orders || t.Clock.Now().Sub(started) > stepTime {
			t.Halted, t.Again = true, true
			return nil
		}
		a := &attempts[i]
		bounded, cancel := t.Clock.WithDeadline(ctx, deadline)
		a.result, a.err = t.Cloud.Apply(bounded, t.ID, a.Change, fmt.Sprintf("%s-%d", t.ID, t.Planned.UnixNano()))
		cancel()
		a.tried = true
		if a.err == nil {
			t.log.InfoContext(ctx, "changed", "change", a.String(), "scope", a.Actor().String())
			continue
		}
		t.log.WarnContext(ctx, "not changed", "change", a.String(), "error", a.err.Error())
		if cloud.ClassOf(a.err).Passing() {
			return a.err
		}
		if a.Essential() {
			t.Halted = true
			return nil
		}
	}
	return nil
}

// confirm records what happened. A claim whose call may have been made stays pending.
func (t *task) confirm(r *link.Record, attempts []attempt) ledger.Edit {
	t.Did = nil
	for _, a := range attempts {
		class := cloud.ClassOf(a.err)
		switch {
		case a.tried && a.err == nil:
			t.made(r, a)
			r.Lease.Done = a.index + 1
		case a.tried && class == cloud.Uncertain:
		case a.claimed:
			r.Claims.Put(a.before)
		default:
			r.Claims.Drop(func(c link.Claim) bool { return c.Resource == a.Resource })
		}
		if a.err != nil && !class.Passing() {
			t.refused(r, a, class)
		}
	}
	if r.Claims.DatePending(t.Clock.Now()); len(t.Did) == 0 {
		return ledger.Edit{}
	}
	t.Idle = 0
	event := t.event(t.key, t.Job.Cause)
	event.Changes, event.Basis = t.Did, r.Memory.Basis
	if t.State == link.Removing {
		event.Basis, event.Reason = "", t.Reason
	}
	return ledger.Edit{Event: event}
}

func (t *task) made(r *link.Record, a attempt) {
	a.Target = a.result
	t.Did = append(t.Did, a.String())
	r.Lease.Refused = slices.DeleteFunc(r.Lease.Refused, func(refusal link.Refusal) bool { return refusal.Resource == a.Resource })
	claim, claimed := r.Claims.Find(a.Resource)
	if a.EndsClaim() {
		r.Claims.Drop(func(c link.Claim) bool {
			return c.Resource == a.Resource || a.Type == link.Connection && c.Target == a.Target && (c.Type == link.DNS || c.Type == link.Tags)
		})
		return
	}
	if !claimed || !a.Claims() && a.Op != link.Modify {
		return
	}
	now := t.Clock.Now()
	claim.Stage, claim.Target, claim.Former, claim.At = link.Made, a.result, "", now
	claim.Repairs = claim.RecentRepairs(now)
	if a.Repair {
		claim.Repairs = append(claim.Repairs, now)
	}
	if a.Type == link.Tags {
		claim.Tags = a.Tags
	}
	if r.Claims.Put(claim); a.Type == link.Connection {
		r.Memory.Connection = a.result
	}
}

// refused notes a change that AWS did not make. One that is merely out of step is planned again, a few times.
func (t *task) refused(r *link.Record, a attempt, class cloud.Class) {
	if !a.Essential() { // without a connection, no later change may be made
		r.Lease.Done = a.index + 1
	}
	refusal := link.Refusal{Resource: a.Resource, Reason: a.err.Error(), Tries: 1}
	if i := slices.IndexFunc(r.Lease.Refused, func(old link.Refusal) bool { return old.Resource == a.Resource }); i >= 0 {
		refusal.Tries += r.Lease.Refused[i].Tries
		r.Lease.Refused = slices.Delete(r.Lease.Refused, i, i+1)
	}
	refusal.Final = class != cloud.Stale || refusal.Tries >= maxTries
	if a.WishDigest != "" && (class == cloud.Lasting || a.Optional && class == cloud.Stale && refusal.Final) {
		others := slices.DeleteFunc(slices.Clone(r.Memory.Refusals), func(old link.Refusal) bool { return old.Resource == a.Resource })
		r.Memory.Refusals = append(others, link.Refusal{Resource: a.Resource, WishDigest: a.WishDigest, Reason: refusal.Reason})
		t.Again = true // the planner says what that means for the link
	}
	r.Lease.Refused = append(r.Lease.Refused, refusal)
	t.Again = t.Again || !refusal.Final
	if refusal.Final && a.Essential() && class != cloud.Lasting {
		t.State, t.Reason, t.Again = link.Blocked, "", false
	}
}
