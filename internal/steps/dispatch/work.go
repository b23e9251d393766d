package dispatch

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// maxListed is how many links a Run's output names. With more, it says that it concerns everything.
const maxListed = 1000

// findWork starts those that have work, of these links and of these VPCs' own.
func (r *run) findWork(ctx context.Context, vpcs []network.Place, keys []link.Key) error {
	s := survey.New(r.Invocation)
	if err := s.Add(ctx, vpcs, keys); err != nil {
		return err
	}
	return r.startWork(ctx, s, 0)
}

// startWork schedules the survey's links that have work, and the status tags that follow from them.
func (r *run) startWork(ctx context.Context, s *survey.Survey, allowRemovals int) error {
	r.listLinks(s)
	if err := r.examineStaleEnds(ctx, s); err != nil {
		return err
	}
	if err := r.addStrayTags(ctx, s); err != nil {
		return err
	}
	if err := s.ApplyBrake(ctx, allowRemovals); err != nil {
		return err
	}
	waves, err := r.waves(ctx, s)
	if err != nil {
		return err
	}
	statuses, err := r.statusJobs(ctx, s, slices.Concat(waves...))
	if err != nil {
		return err
	}
	r.ReportFailedReads()
	return r.schedule(ctx, statuses, waves...)
}

// addStrayTags adds the notices of stray tags for each end of a link with work, where the survey has not examined that VPC.
func (r *run) addStrayTags(ctx context.Context, s *survey.Survey) error {
	var ends []network.Place
	for _, l := range s.Links {
		if l.HasWork(r.Clock.Now()) {
			ends = append(ends, list.Where(l.Key.Ends, func(end network.Place) bool { return !s.Examined[end] })...)
		}
	}
	notices, err := steps.DecideEach(ctx, r.Loader, ends, planner.StrayTags)
	if err != nil {
		return err
	}
	return s.Add(ctx, nil, plan.KeysOf(slices.Concat(notices...)))
}

// listLinks says in the Run's output which links it concerns.
func (r *run) listLinks(s *survey.Survey) {
	if r.Everything || len(s.Links) > maxListed {
		r.Everything = true
		return
	}
	for _, l := range s.Links {
		r.Links = append(r.Links, l.ID)
	}
}

// waves returns the jobs, in waves that each start when the one before has ended: the notices
// that links must find in the ledger, the first wave of links, and what rests on those links.
func (r *run) waves(ctx context.Context, s *survey.Survey) ([][]steps.Job, error) {
	var notices, first, second []steps.Job
	var running, planned []plan.Plan
	inSecond := map[link.ID]bool{}
	for _, l := range s.Links {
		planned = append(planned, l.Plan)
		job := steps.Job{Link: &l.Key, Views: l.Memory.Views, Brake: l.Brake, Cause: r.Cause}
		switch {
		case !l.HasWork(r.Clock.Now()):
		case l.Key.IsStrayTag():
			notices = append(notices, job)
		case l.Key.Form == link.FormStaticRoutes: // they point at attachments
			second = append(second, job)
			inSecond[l.ID] = true
		default:
			first = append(first, job)
			running = append(running, l.Plan)
		}
	}
	dependants, err := steps.Decide(ctx, r.Loader, func(w world.World) []link.Key { return planner.Dependants(w, running, planned) })
	for _, key := range dependants {
		if id := key.ID(); !inSecond[id] {
			second = append(second, steps.Job{Link: &key, Cause: r.Cause})
			inSecond[id] = true
		}
	}
	return [][]steps.Job{notices, first, second}, err
}
