package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Location returns where the last sweep saw a VPC, or the zero scope.
func (l *Ledger) Location(ctx context.Context, vpc network.ID) (network.Scope, error) {
	place, err := load[network.Place](ctx, l, sharded(seenPrefix, string(vpc)))
	return place.Scope, err
}

// SetLocations stores the VPCs that are new, and forgets those that are gone from a scope that was read.
func (l *Ledger) SetLocations(ctx context.Context, vpcs []network.Place, read func(network.Scope) bool) error {
	known, err := documents[network.Place](l.queryShards(ctx, seenPrefix))
	if err != nil {
		return err
	}
	isNew := map[network.Place]bool{}
	for _, vpc := range vpcs {
		isNew[vpc] = true
	}
	for _, vpc := range known {
		if isNew[vpc] || !read(vpc.Scope) {
			delete(isNew, vpc)
		} else {
			isNew[vpc] = false
		}
	}
	changed := slices.SortedFunc(maps.Keys(isNew), network.Place.Compare)
	errs := make([]error, len(changed))
	l.Clock.Each(len(changed), 32, func(i int) {
		write := l.erase(sharded(seenPrefix, string(changed[i].ID)))
		if isNew[changed[i]] {
			write = l.overwrite(item{address: sharded(seenPrefix, string(changed[i].ID)), data: encodeDocument(changed[i])})
		}
		errs[i] = l.write(ctx, write)
	})
	return errors.Join(slices.CompactFunc(errs, func(a, b error) bool { return (a == nil) == (b == nil) })...)
}
