package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const (
	shelfPart = 200 << 10
	shelfLife = 24 * time.Hour
	// shelfRate is the bytes a second that Shelve writes at most. One partition of a table takes 1,000 KiB.
	shelfRate = 800 << 10
)

// Beside returns another table of the same shape, in the same account and region.
func (l *Ledger) Beside(table string) *Ledger { return &Ledger{DB: l.DB, Table: table, Clock: l.Clock} }

// Shelve keeps data that is too large to go from state to state, for a day.
func (l *Ledger) Shelve(ctx context.Context, name string, data []byte) error {
	began := l.Clock.Now()
	n, written := 0, 0
	for part := range slices.Chunk(data, shelfPart) {
		it := item{address: address{"SHELF#" + name, fmt.Sprintf("%06d", n)}, data: encodeDocument(part), expires: l.Clock.Now().Add(shelfLife)}
		put := l.overwrite(it)
		if err := l.keepPace(ctx, began, written); err != nil {
			return err
		}
		if err := l.write(ctx, put); err != nil {
			return err
		}
		written += storedSize(put.Put.Item)
		n++
	}
	return nil
}

// keepPace waits until so many bytes are within shelfRate. The first second's worth goes at once.
func (l *Ledger) keepPace(ctx context.Context, began time.Time, written int) error {
	due := began.Add(time.Duration(written-shelfRate) * time.Second / shelfRate)
	if early := due.Sub(l.Clock.Now()); early > 0 {
		return l.Clock.Sleep(ctx, early)
	}
	return nil
}

// storedSize is about what an item takes in the table. One that is not packed counts as the most that it can be.
func storedSize(a attributes) int {
	if packed, ok := a["packed"].(*types.AttributeValueMemberB); ok {
		return len(packed.Value)
	}
	return packAbove
}

// Unshelve returns what Shelve kept, or nothing if it has expired.
func (l *Ledger) Unshelve(ctx context.Context, name string) ([]byte, error) {
	parts, err := documents[[]byte](l.query(ctx, "SHELF#"+name))
	return slices.Concat(parts...), err
}
