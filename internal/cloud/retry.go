package cloud

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/clock"
)

const (
	readAttempts = 6
	readTimeout  = 20 * time.Second
	firstPause   = 200 * time.Millisecond
	// patience ends the trying early, so that an endpoint which never answers gets two tries.
	patience = 30 * time.Second
)

// retried repeats a call that changes nothing. Writes are never repeated here:
// only the steps know, from the ledger, what an "already exists" then means.
func retried[T any](ctx context.Context, c clock.Clock, call func(context.Context) (T, error)) (out T, err error) {
	giveUp := c.Now().Add(patience)
	for attempt := range readAttempts {
		bounded, cancel := c.WithDeadline(ctx, c.Now().Add(readTimeout))
		out, err = call(bounded)
		cancel()
		lastTry := attempt == readAttempts-1 || c.Now().After(giveUp)
		if err == nil || !ClassOf(err).Passing() || lastTry || c.Sleep(ctx, firstPause<<attempt) != nil {
			break
		}
	}
	return out, err
}

// pager is what the SDK's paginators have in common.
type pager[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// collect reads a listing to its end, and converts its items. Those for which convert says false are left out.
func collect[Page, Options, Item, T any](ctx context.Context, c clock.Clock, p pager[Page, Options], items func(Page) []Item, convert func(Item) (T, bool)) ([]T, error) {
	var all []T
	for p.HasMorePages() {
		page, err := retried(ctx, c, func(ctx context.Context) (Page, error) { return p.NextPage(ctx) })
		if err != nil {
			return nil, err
		}
		for _, item := range items(page) {
			if converted, keep := convert(item); keep {
				all = append(all, converted)
			}
		}
	}
	return all, nil
}
