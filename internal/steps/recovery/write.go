package recovery

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
)

// atOnce is how many links' items are read or written side by side.
const atOnce = 32

var (
	errAtWork  = errors.New("a run has the link's lease")
	errChanged = errors.New("a run or an order changed the link's record meanwhile")
)

// write discards the damaged items, and stores each link's claims. A link that cannot be written stops no other.
func (f *findings) write(ctx context.Context, inv *steps.Invocation, reason string) error {
	for _, damaged := range f.damaged {
		if err := inv.Ledger.Discard(ctx, damaged, f.placesOf(damaged.Link)...); err != nil {
			return err
		}
	}
	errs := make([]error, len(f.links))
	inv.Clock.Each(len(f.links), atOnce, func(i int) {
		if len(f.links[i].Claims) > 0 {
			errs[i] = writeLink(ctx, inv, f.links[i], reason)
		}
	})
	for i, err := range errs {
		switch {
		case ledger.IsMissingTable(err):
			return &steps.Fault{Message: fmt.Sprintf("table %s does not exist in %s. Restore or create it under that name, as docs/recovery.md shows, and run again: %s",
				inv.Config.Table, inv.Config.Hub, planner.RecoverAgain)}
		case err != nil:
			f.links[i] = notWritten(f.links[i], err)
		}
	}
	return nil
}

// placesOf returns where to look for the entries of a damaged record: at its link's ends if a tag has told them, or else everywhere.
func (f *findings) placesOf(id link.ID) []network.Place {
	r, found := list.Find(f.links, func(r planner.Recovery) bool { return r.Before.Key.ID() == id })
	if found && len(r.Before.Key.Ends) > 0 {
		return r.Before.Key.Ends
	}
	return f.places
}

// writeLink stores a rebuilt record, if the ledger still has the one that it was worked out from. That one has no active lease.
func writeLink(ctx context.Context, inv *steps.Invocation, r planner.Recovery, reason string) error {
	key := r.After.Key
	stored, err := inv.Ledger.Open(ctx, key)
	if err != nil {
		return err
	}
	return stored.Update(ctx, func(record *link.Record) (ledger.Edit, error) {
		if !reflect.DeepEqual(record, r.Before) {
			return ledger.Edit{}, errChanged
		}
		*record = *r.After
		event := inv.NewEvent(key, inv.Cause)
		event.Order = string(intent.ActionRecover)
		event.Reason = reason
		for _, claim := range describeClaims(list.Where(r.Claims, func(c link.Claim) bool { return hasTag(c.Type) })) {
			event.Changes = append(event.Changes, opClaim+" "+claim)
		}
		return ledger.Edit{Event: event}, nil
	})
}

// notWritten turns a link's claims into something that is left to do.
func notWritten(r planner.Recovery, why error) planner.Recovery {
	key := r.Before.Key
	left := planner.Leftover{Link: key.ID(), Resources: describeClaims(r.Claims), Reason: fmt.Sprintf("%s: %v", key, why), Fix: "Run again: " + planner.RecoverAgain}
	return planner.Recovery{Before: r.Before, After: r.Before, Left: append(r.Left, left)}
}
