package dispatch

import (
	"context"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// workOfSweep is workOf, with the denied paths that start in these scopes, whoever made them.
// A quick sweep does not look for those, because one may be where nothing takes part.
func (r *run) workOfSweep(ctx context.Context, s *survey.Survey, scopes []network.Scope) (work, error) {
	found, err := r.workOf(ctx, s)
	if err != nil || r.Quick {
		return found, err
	}
	found.Denied, err = steps.Decide(ctx, r.Loader, func(w world.World) audit.Tally { return audit.TallyOf(w, scopes) })
	r.ReportFailedReads()
	found.Problems = r.Problems
	return found, err
}

// deniedPaths returns the number for the alarm: how many deny rules have a path that is open.
// A sweep that has found none, and has not seen everything, does not know it. The alarm then stays as it is.
func (r *run) deniedPaths(found work) (count int, known bool) {
	count = found.Denied.Broken()
	sawEverything := !r.Quick && !found.Denied.Incomplete
	return count, count > 0 || sawEverything || !policy.RulesOf(r.Config.Policy, nil).Denies()
}
