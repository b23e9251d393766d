package steps

import (
	"context"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/world"
)

// atlas answers with an atlas.Map.
func (r *run) atlas(ctx context.Context, in intent.Input) error {
	if _, err := argsOf[struct{}](in); err != nil {
		return err
	}
	records, err := r.Ledger.Records(ctx)
	if err != nil {
		return err
	}
	r.readBy = r.Clock.Now().Add(readingTime)
	var m atlas.Map
	if err = r.one(ctx, func(w world.World) { m = atlas.Survey(w, records) }); err != nil {
		return err
	}
	for _, failure := range r.store.Failures() {
		r.problem(failure)
	}
	m.Problems = r.Problems
	return respond(ctx, r, m)
}
