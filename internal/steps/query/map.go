package query

import (
	"context"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// drawMap answers `peerage map`.
func drawMap(ctx context.Context, inv *steps.Invocation, in intent.Input) (atlas.Map, error) {
	if _, err := steps.ArgsOf[struct{}](in); err != nil {
		return atlas.Map{}, err
	}
	records, err := inv.Ledger.Records(ctx)
	if err != nil {
		return atlas.Map{}, err
	}
	inv.LimitReading()
	m, err := steps.Decide(ctx, inv.Loader, func(w world.World) atlas.Map { return atlas.Survey(w, records) })
	inv.ReportFailedReads()
	m.Problems = inv.Problems
	return m, err
}
