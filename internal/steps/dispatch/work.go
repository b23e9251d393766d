package dispatch

import (
	"context"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/intent"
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

// work is what a survey has found to do. It has no plans, so that the parts of a large sweep can pass it on.
type work struct {
	Candidates []candidate `json:"candidates,omitempty"`
	planner.Sequel
	Statuses []steps.StatusJob `json:"statuses,omitempty"`
	// NeedsPerson has an item for each link that is not removed.
	NeedsPerson map[link.ID]bool `json:"needsPerson,omitempty"`
	Problems    []string         `json:"problems,omitempty"`
	// Denied is what a full sweep has seen of denied paths.
	Denied audit.Tally `json:"denied,omitzero"`
}

// candidate is a link that has work, or that the brake may give some.
type candidate struct {
	Key      link.Key   `json:"key"`
	Views    link.Views `json:"views,omitzero"`
	Doubts   string     `json:"doubts,omitempty"`
	HasWork  bool       `json:"hasWork,omitempty"`
	Troubled bool       `json:"troubled,omitempty"`
	// Leaving says that the link is being removed.
	Leaving bool        `json:"leaving,omitempty"`
	Due     *survey.Due `json:"due,omitempty"`
	Turn    plan.Turn   `json:"turn,omitzero"`
}

// add takes in another survey's work. A link or VPC that both have is then listed twice.
func (w *work) add(more work) {
	w.Candidates = append(w.Candidates, more.Candidates...)
	w.Add(more.Sequel)
	w.Statuses = append(w.Statuses, more.Statuses...)
	w.Problems = append(w.Problems, more.Problems...)
	w.Denied.Add(more.Denied)
	if w.NeedsPerson == nil {
		w.NeedsPerson = map[link.ID]bool{}
	}
	maps.Copy(w.NeedsPerson, more.NeedsPerson)
}

// findWork starts those that have work, of these links and of these VPCs' own.
func (r *run) findWork(ctx context.Context, vpcs []network.Place, keys []link.Key) error {
	s := survey.New(r.Invocation)
	if err := s.Add(ctx, vpcs, keys); err != nil {
		return err
	}
	if err := r.examineDeserted(ctx, s); err != nil {
		return err
	}
	r.listLinks(s)
	if err := r.examineStaleEnds(ctx, s); err != nil {
		return err
	}
	found, err := r.workOf(ctx, s)
	if err != nil {
		return err
	}
	_, err = r.start(ctx, found, 0)
	return err
}

// examineDeserted adds the links of each VPC that is losing its peer, where its tag or entry may now mean another VPC, or none.
func (r *run) examineDeserted(ctx context.Context, s *survey.Survey) error {
	if r.Action == intent.ActionRelease {
		return nil
	}
	deserted, err := steps.DecideEach(ctx, r.Loader, s.Links, func(w world.World, l *survey.Link) []network.Place {
		wasWanted := l.Record != nil && l.Record.Memory.Wish.Any()
		leaving := l.State == link.Removed || l.State == link.Removing
		if !wasWanted || !leaving {
			return nil
		}
		bySelector := l.Record.Memory.Selectors[0] != nil || l.Record.Memory.Selectors[1] != nil
		lostAnEnd := slices.ContainsFunc(l.Key.Ends, func(end network.Place) bool { return w.End(end).Gone != "" })
		if bySelector || lostAnEnd {
			return l.Key.Ends
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.Add(ctx, slices.Concat(deserted...), nil)
}

// listLinks says in the Run's output which links it concerns.
func (r *run) listLinks(s *survey.Survey) {
	if len(s.Links) > maxListed {
		r.Everything = true
		return
	}
	for _, l := range s.Links {
		r.Links = append(r.Links, l.ID)
	}
}

// workOf returns what a survey has found.
func (r *run) workOf(ctx context.Context, s *survey.Survey) (work, error) {
	if err := r.addStrayTags(ctx, s); err != nil {
		return work{}, err
	}
	found, putOff, err := r.linksToRun(ctx, s)
	if err != nil {
		return work{}, err
	}
	toRun := found.Keys()
	for _, c := range found.Candidates {
		toRun = append(toRun, c.Key)
	}
	r.renameVPCs(ctx, s)
	found.Statuses, err = r.statusJobs(ctx, s, toRun, putOff)
	r.ReportFailedReads()
	found.Problems = r.Problems
	return found, err
}

// linksToRun returns the links that have work, and those that follow from them.
// A sweep puts off a link of which it knows only that AWS is in trouble: the link keeps its state.
func (r *run) linksToRun(ctx context.Context, s *survey.Survey) (found work, putOff []link.Key, err error) {
	now := r.Now()
	found.NeedsPerson = map[link.ID]bool{}
	var running []plan.Plan
	planned := make([]plan.Plan, 0, len(s.Links))
	for _, l := range s.Links {
		planned = append(planned, l.Plan)
		if l.State != link.Removed {
			found.NeedsPerson[l.ID] = l.NeedsPerson()
		}
		switch {
		case r.Action == intent.ActionSweep && l.Unknowable(now):
			putOff = append(putOff, l.Key)
		case l.HasWork(now) || l.Due:
			found.Candidates = append(found.Candidates, candidate{
				Key: l.Key, Views: l.Memory.Views, Doubts: l.Doubts(), HasWork: l.HasWork(now), Troubled: l.Troubled,
				Leaving: l.Memory.Removal != nil, Due: l.DueRemoval(), Turn: l.Turn,
			})
			if l.HasWork(now) && l.Key.Form != link.FormStaticRoutes {
				running = append(running, l.Plan)
			}
		}
	}
	found.Sequel, err = steps.Decide(ctx, r.Loader, func(w world.World) planner.Sequel { return planner.SequelOf(w, running, planned) })
	return found, putOff, err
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
