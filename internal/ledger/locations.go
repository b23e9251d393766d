package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

const (
	seenPrefix  = "SEEN#"
	holdsPrefix = "HOLDS#"
)

// Location returns where the last sweep saw a VPC, or the zero scope.
func (l *Ledger) Location(ctx context.Context, vpc network.ID) (network.Scope, error) {
	place, err := load[network.Place](ctx, l, sharded(seenPrefix, string(vpc)))
	return place.Scope, err
}

// Holding is the VPCs that a sweep saw in one account.
type Holding struct {
	Account network.Account
	VPCs    []network.Place
	// Unread are the regions that could not be read. What was seen there before stays.
	Unread []network.Region
}

// SetLocations stores the VPCs that are new in these accounts, and forgets those that are gone. An account with no change costs one read.
func (l *Ledger) SetLocations(ctx context.Context, holdings []Holding) error {
	errs := make([]error, len(holdings))
	l.Clock.Each(len(holdings), atOnce, func(i int) { errs[i] = l.setHolding(ctx, holdings[i]) })
	return cmp.Or(errs...)
}

func (l *Ledger) setHolding(ctx context.Context, h Holding) error {
	at := sharded(holdsPrefix, string(h.Account))
	known, err := load[[]network.Place](ctx, l, at)
	if err != nil {
		return err
	}
	unread := list.Where(known, func(vpc network.Place) bool { return slices.Contains(h.Unread, vpc.Region) })
	present := slices.Concat(h.VPCs, unread)
	added := list.Except(present, known)
	gone := list.Except(known, present)
	if len(added)+len(gone) == 0 {
		return nil
	}
	for _, vpc := range gone {
		if err := l.write(ctx, l.erase(sharded(seenPrefix, string(vpc.ID)))); err != nil {
			return err
		}
	}
	for _, vpc := range added {
		if err := l.write(ctx, l.overwrite(item{address: sharded(seenPrefix, string(vpc.ID)), data: encodeDocument(vpc)})); err != nil {
			return err
		}
	}
	// This comes last, so that the next sweep repeats whatever was left undone.
	return l.write(ctx, l.overwrite(item{address: at, data: encodeDocument(present)}))
}
