package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/peering"
	"github.com/peerage/peerage/internal/world"
)

// linkOrder carries out an order that names a link by its id.
func (r *run) linkOrder(ctx context.Context, in intent.Input) error {
	record, err := r.Ledger.Record(ctx, link.ID(in.Link))
	switch {
	case err != nil:
		return err
	case record == nil:
		return &BadInput{fmt.Sprintf("there is no link %q. List them with: peerage status", in.Link)}
	case record.Key.Notice != "":
		return &BadInput{fmt.Sprintf("%s is no connection, so there is nothing to %s: %s", in.Link, in.Action, record.Reason)}
	case in.Action == intent.ActionRelease:
		if _, err = r.undeclare(ctx, "", record.Key); err != nil {
			return err
		}
	}
	if err = r.order(ctx, record.Key, in); err != nil {
		return err
	}
	return r.start(ctx, record.Key)
}

// pairOrder carries out a connect or a disconnect.
func (r *run) pairOrder(ctx context.Context, in intent.Input) error {
	found, err := r.pairOf(ctx, *in.Peering)
	if err != nil {
		return err
	}
	key, name := found.Key, declarationName(*in.Peering)
	if key.Notice == "" {
		if err = r.order(ctx, key, in); err != nil {
			return err
		}
	}
	if in.Action == intent.ActionConnect {
		d := ledger.Declaration{Name: name, Entry: in.Entry}
		if key.Notice == "" && in.Peering.Requester.VPC.ID != "" && in.Peering.Accepter.VPC.ID != "" {
			d.Link = key.ID()
		}
		if err = r.Ledger.Declare(ctx, d); err != nil {
			return err
		}
	}
	dropped, err := r.undeclare(ctx, name, key)
	if err == nil && dropped == 0 && key.Notice != "" && in.Action == intent.ActionDisconnect {
		err = &BadInput{"there is nothing to disconnect: " + found.Reason}
	}
	if err != nil {
		return err
	}
	return r.start(ctx, key)
}

// pairOf finds a pair's link. One that the ledger knows by its ids is found even if an account cannot be read.
func (r *run) pairOf(ctx context.Context, entry config.Peering) (found plan.Found, err error) {
	if r.Action == intent.ActionDisconnect {
		records, err := r.Ledger.Records(ctx)
		for _, record := range records {
			if ends := record.Key.Ends; err == nil && len(ends) == 2 && record.State != link.Removed &&
				slices.ContainsFunc(ends, entry.Requester.VPC.Names) && slices.ContainsFunc(ends, entry.Accepter.VPC.Names) {
				return plan.Found{Key: record.Key}, nil
			}
		}
		if err != nil {
			return found, err
		}
	}
	err = r.one(ctx, func(w world.World) { found = peering.ForEntry(w, entry) })
	return found, err
}

func declarationName(entry config.Peering) string {
	a, b := entry.Requester.VPC.String(), entry.Accepter.VPC.String()
	return link.Digest(min(a, b), max(a, b))
}

// undeclare deletes the manual starts that stand for a link, however they spell it. A connect keeps its own, which is `name`.
func (r *run) undeclare(ctx context.Context, name string, key link.Key) (dropped int, err error) {
	stored, err := r.Ledger.Declarations(ctx)
	if err != nil {
		return 0, err
	}
	for _, d := range stored {
		if d.Link == "" && d.Name != name {
			entry, err := r.parseDeclaration(d)
			if err == nil {
				err = r.one(ctx, func(w world.World) { d.Link = peering.ForEntry(w, entry).Key.ID() })
			}
			if err != nil {
				return dropped, err
			}
		}
		if d.Name == name && r.Action != intent.ActionConnect || d.Name != name && d.Link == key.ID() {
			if err := r.Ledger.Undeclare(ctx, d.Name); err != nil {
				return dropped, err
			}
			dropped++
		}
	}
	return dropped, nil
}

func (r *run) order(ctx context.Context, key link.Key, in intent.Input) error {
	return r.give(ctx, key, string(in.Action), in.Reason, func(record *link.Record) error { return amend(record, in) })
}

// give changes a link's orders, and keeps that in its history.
func (r *run) give(ctx context.Context, key link.Key, order, reason string, change func(*link.Record) error) error {
	open, err := r.Ledger.Open(ctx, key)
	if err != nil {
		return err
	}
	return open.Update(ctx, func(record *link.Record) (ledger.Edit, error) {
		if err := change(record); err != nil {
			return ledger.Edit{}, err
		}
		record.Orders.Serial++
		record.Lease.Wanted++ // so that a sweep finishes the job if this run dies
		event := r.Steps.event(key, r.Cause)
		event.Order, event.Reason = order, reason
		return ledger.Edit{Event: event}, nil
	})
}

// amend applies an operator's word to a link's orders.
func amend(record *link.Record, in intent.Input) error {
	o, id := &record.Orders, record.Key.ID()
	if o.Paused && in.Action != intent.ActionPause && in.Action != intent.ActionResume && in.Action != intent.ActionRelease {
		return &BadInput{fmt.Sprintf("%s is paused. First run: peerage resume %[1]s", id)}
	}
	note := strings.Trim(in.By+": "+in.Reason, ": ")
	switch in.Action {
	case intent.ActionPause, intent.ActionResume:
		o.Paused = in.Action == intent.ActionPause
	case intent.ActionRelease:
		o.Release = true
	case intent.ActionReject:
		o.Rejected, o.Approval, o.Note = true, nil, note
	case intent.ActionDisconnect:
		o.Disconnect, o.Approval, o.Note = true, nil, note
	case intent.ActionConnect:
		o.Rejected, o.Disconnect = false, false
		o.Retries++
	case intent.ActionApprove:
		return approve(record, note)
	}
	return nil
}

func approve(record *link.Record, note string) error {
	o := &record.Orders
	switch {
	case record.State == link.Denied && !o.Rejected:
		return &BadInput{"no approval overrides a deny rule: " + record.Reason}
	case record.State == link.Removed && !o.Rejected:
		return &BadInput{fmt.Sprintf("nothing asks for %s, so there is nothing to approve. Tag the VPC, or connect the pair", record.Key.ID())}
	}
	o.Retries++
	if record.State == link.Blocked && !o.Rejected {
		return nil // its ranges may not have been shown, so this only asks for another try
	}
	whole := o.Rejected || record.State == link.NeedsApproval || record.State == link.Removing || o.Approval != nil && !o.Approval.RangesOnly
	o.Approval, o.Note = &link.Approval{Shown: record.Memory.Shown, RangesOnly: !whole}, note
	o.Rejected, o.Disconnect = false, false
	return nil
}

// start runs one link, and then brings its VPCs' status tags up to date.
func (r *run) start(ctx context.Context, key link.Key) error {
	for _, topic := range []facts.Topic{facts.Declared, facts.Record, facts.Entries} {
		r.store.Forget(topic)
	}
	err := r.nominate(ctx, nil, []link.Key{key}, 0)
	r.Links, r.Everything = []link.ID{key.ID()}, false
	return err
}

func (s *Steps) event(key link.Key, cause Cause) *link.Event {
	return &link.Event{At: s.Clock.Now(), Link: key.ID(), Trigger: cause.Trigger, By: cause.By, Config: s.Config.Digest}
}
