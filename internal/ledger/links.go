package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
)

const (
	linksPrefix = "LINKS#"
	entryPrefix = "LINK#"
	// guardKey sorts before the entries, so a guard is never newer than the entries read with it.
	guardKey = "GUARD"
)

// Record returns a link's record, or nil.
func (l *Ledger) Record(ctx context.Context, id link.ID) (*link.Record, error) {
	if id == "" {
		return nil, nil
	}
	it, err := l.get(ctx, sharded(linksPrefix, string(id)))
	if err != nil {
		return nil, err
	}
	return recordIn(it)
}

// recordIn decodes a record, or returns nil if the item does not exist. The error, if any, is a *Damaged.
func recordIn(it item) (*link.Record, error) {
	record, err := document[*link.Record](it)
	if err != nil || it.revision == 0 {
		return nil, err
	}
	// Only the release that knows a kind can tell which id a key of that kind has.
	ofNewerKind := record != nil && record.Key.Kind != "" && !record.Key.Kind.Known()
	isItsOwn := record != nil && string(record.Key.ID()) == it.sk
	if !ofNewerKind && !isItsOwn {
		return nil, it.damaged(errors.New("it is not the record of that link"))
	}
	return record, nil
}

// Listing is every link that the ledger has, removed ones too, in the order of their ids.
type Listing struct {
	Records []*link.Record
	// Damaged are the records that cannot be read.
	Damaged []*Damaged
}

// List reads every link's record.
func (l *Ledger) List(ctx context.Context) (Listing, error) {
	items, err := l.queryShards(ctx, linksPrefix)
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.sk, b.sk) })
	listing := Listing{Records: make([]*link.Record, 0, len(items))}
	for _, it := range items {
		record, err := recordIn(it)
		if damaged, is := errors.AsType[*Damaged](err); is {
			listing.Damaged = append(listing.Damaged, damaged)
			continue
		}
		listing.Records = append(listing.Records, record)
	}
	return listing, err
}

// Records returns the records of List that can be read.
func (l *Ledger) Records(ctx context.Context) ([]*link.Record, error) {
	listing, err := l.List(ctx)
	return listing.Records, err
}

// Link is a link's record, open for change.
type Link struct {
	*link.Record
	ledger *Ledger
	key    link.Key
	stored item
	// dirty says that Record may differ from what is stored.
	dirty bool
}

// Edit is what goes into the ledger with a record, in the same transaction.
type Edit struct {
	Event *link.Event
	// Guards are the owners' guards that the edit rests on. If another link has
	// taken something there since, the edit fails with ErrOvertaken.
	Guards map[link.Owner]int64
}

// ErrOvertaken says that an edit has to be thought over, because its guards are out of date.
var ErrOvertaken = errors.New("another link reserved something first")

// Open reads a link's record. A link that has none gets a new one, which is stored by the first Update.
func (l *Ledger) Open(ctx context.Context, key link.Key) (*Link, error) {
	open := &Link{ledger: l, key: key}
	return open, open.reload(ctx)
}

// New reports whether the link has no stored record.
func (k *Link) New() bool { return k.stored.revision == 0 }

func (k *Link) reload(ctx context.Context) (err error) {
	if k.stored, err = k.ledger.get(ctx, sharded(linksPrefix, string(k.key.ID()))); err != nil {
		return err
	}
	if k.Record, err = recordIn(k.stored); k.Record == nil {
		k.Record = &link.Record{Key: k.key, State: link.Removed}
	}
	k.dirty = err != nil
	return err
}

// Update applies `edit` to the record and stores it with its entries and history.
// If someone else wrote the record meanwhile, `edit` is called again on theirs.
func (k *Link) Update(ctx context.Context, edit func(*link.Record) (Edit, error)) error {
	token := rand.Text()
	for attempt := range writeAttempts {
		if k.dirty {
			if err := k.reload(ctx); err != nil || k.stored.token == token {
				return err
			}
		}
		before := k.Entries()
		k.dirty = true
		e, err := edit(k.Record)
		if err != nil {
			return err
		}
		if err = k.store(ctx, before, e, token); !errors.Is(err, errConflict) {
			return err
		}
		if len(e.Guards) > 0 {
			if err = k.reload(ctx); err != nil || k.stored.token == token {
				return err
			}
			return ErrOvertaken
		}
		if err = k.ledger.Pause(ctx, k.stored.sk, attempt); err != nil {
			return err
		}
	}
	return ErrContended
}

func (k *Link) store(ctx context.Context, before map[link.Owner]link.Entry, e Edit, token string) error {
	l, next := k.ledger, k.stored
	if e.Event != nil {
		k.LastEvent = l.Clock.Now() // the event itself may be of a call that was made earlier
	}
	if next.data, next.token = encodeDocument(k.Record), token; bytes.Equal(next.data, k.stored.data) && e.Event == nil {
		k.dirty = false
		return nil
	}
	next.format = k.Format()
	writes := append([]types.TransactWriteItem{l.succeed(next)}, k.entryWrites(before, e.Guards)...)
	if e.Event != nil {
		writes = append(writes, l.overwrite(historyItem(*e.Event, next.sk, next.revision+1)))
	}
	if err := l.write(ctx, writes...); err != nil {
		return err
	}
	next.revision++
	k.stored, k.dirty = next, false
	return nil
}
