package query

import (
	"context"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
)

// auditNetwork answers `peerage audit`.
func auditNetwork(context.Context, *steps.Invocation, intent.Input) (audit.Report, error) {
	return audit.Report{}, steps.BadInputf("this release has no audit")
}
