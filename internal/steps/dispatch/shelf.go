package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
)

// What is too large for an execution's input or output goes between parent and child by the ledger's shelf.

// newShelfName returns a name that nothing else has.
func (r *run) newShelfName() string {
	r.shelved++
	return fmt.Sprintf("%s-%d", r.ShelfName(), r.shelved)
}

func shelve[Document any](ctx context.Context, r *run, name string, document Document) error {
	data, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return r.Ledger.Shelve(ctx, name, data)
}

// unshelve finds nothing if the shelf has no such document, or only a piece of one.
func unshelve[Document any](ctx context.Context, r *run, name string) (document Document, found bool, err error) {
	data, err := r.Ledger.Unshelve(ctx, name)
	if err != nil {
		return document, false, err
	}
	found = json.Unmarshal(data, &document) == nil
	return document, found, nil
}
