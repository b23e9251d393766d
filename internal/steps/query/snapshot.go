package query

import (
	"context"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
)

// takeSnapshot answers `peerage snapshot`.
func takeSnapshot(context.Context, *steps.Invocation, intent.Input) (struct{}, error) {
	return struct{}{}, steps.BadInputf("this release has no snapshot")
}
