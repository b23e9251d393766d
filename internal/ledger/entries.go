package ledger

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
)

// Entries returns an owner's links in the order of their ids, and the owner's guard.
func (l *Ledger) Entries(ctx context.Context, owner link.Owner) (entries []link.Entry, guard int64, err error) {
	items, err := l.query(ctx, string(owner))
	if err != nil {
		return nil, 0, err
	}
	for _, it := range items {
		if it.sk == guardKey {
			guard = it.revision
			continue
		}
		entry, found, err := l.entryIn(ctx, it)
		if err != nil {
			return nil, 0, err
		}
		if found {
			entries = append(entries, entry)
		}
	}
	return entries, guard, nil
}

// entryIn decodes an entry. If it is damaged, the link's record says what it should be, or that there should be none.
func (l *Ledger) entryIn(ctx context.Context, it item) (entry link.Entry, found bool, err error) {
	entry, err = document[link.Entry](it)
	if err == nil && entry.Key.Kind != "" {
		return entry, true, nil
	}
	record, err := l.Record(ctx, link.ID(strings.TrimPrefix(it.sk, entryPrefix)))
	entry, found = record.Entries()[link.Owner(it.pk)]
	return entry, found, err
}

func (k *Link) entryWrites(before map[link.Owner]link.Entry, guards map[link.Owner]int64) (writes []types.TransactWriteItem) {
	l, after, sk := k.ledger, k.Entries(), entryPrefix+k.stored.sk
	for _, owner := range slices.Sorted(maps.Keys(before)) {
		if _, stays := after[owner]; !stays {
			writes = append(writes, l.erase(address{string(owner), sk}))
		}
	}
	usesChange := map[link.Owner]bool{}
	for _, owner := range slices.Sorted(maps.Keys(after)) {
		if !reflect.DeepEqual(before[owner], after[owner]) {
			writes = append(writes, l.overwrite(item{address: address{string(owner), sk}, format: after[owner].Format(), data: encodeDocument(after[owner])}))
		}
		if !reflect.DeepEqual(before[owner].Uses, after[owner].Uses) {
			usesChange[owner] = true
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(guards)) {
		// The guard of an owner that the link is not listed under moves with whatever the link takes elsewhere.
		// So does that of an index of ranges, whose entry does not show which tables have them.
		entry, listed := after[owner]
		restsOnMore := !listed || len(entry.Uses.Blocks) > 0
		if usesChange[owner] || (restsOnMore && len(usesChange) > 0) {
			writes = append(writes, l.succeed(item{address: address{string(owner), guardKey}, revision: guards[owner], data: []byte("{}")}))
		}
	}
	return writes
}
