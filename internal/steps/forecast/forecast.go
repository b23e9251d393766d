// Package forecast works out all that a sweep would do, and changes nothing. It runs the planner in the sweep's own order,
// and in the place of each AWS call has package effect edit the facts. So each link is planned on what the others would leave.
package forecast

import (
	"context"
	"math"

	"github.com/peerage/peerage/internal/effect"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// maxSweeps bounds the sweeps of one stage. Two do for a grace period, and a chain of links that free each other takes one each.
const maxSweeps = 5

// forecaster has the facts of one question, which it edits.
type forecaster struct {
	inv   *steps.Invocation
	model *effect.Model
	// vpcs are those all of whose links are planned, and managed those whose packets are followed.
	vpcs, managed []network.Place
	links         map[link.ID]*Link
	// inOrder has the same links as they were found.
	inOrder []*Link
	// stage is that of the sweep under way, and passed counts by cause the removals that it and those before have let past the brake.
	stage  Stage
	passed map[string]int
	// stirred are the VPCs and gateways of the links that have run since the last survey.
	stirred map[network.Place]bool
	// tookAway says that a link which is not new has had something removed or replaced.
	tookAway bool
	// lastJoined is who is joined, unless the network has changed since.
	lastJoined *reach.Relation
	roll       reach.Roll
}

// Of follows a thorough survey through the sweep that it would start, and through what comes after that with nobody's doing.
// Reach is worked out for the given VPCs. The survey and the invocation's store are of no further use afterwards.
func Of(ctx context.Context, inv *steps.Invocation, first *survey.Survey, managed []network.Place) (Forecast, error) {
	inv.At = inv.Clock.Now()
	f := &forecaster{
		inv: inv, model: effect.New(inv.Store, inv.At), vpcs: first.ExaminedVPCs(), managed: managed,
		links: map[link.ID]*Link{}, passed: map[string]int{}, stirred: map[network.Place]bool{},
	}
	f.takeIn(first)
	if f.atRest(first) {
		return f.result(Reach{Gained: []reach.Block{}, Lost: []reach.Block{}}), nil
	}
	var joined milestones
	var err error
	if joined.before, err = f.joined(ctx); err != nil {
		return Forecast{}, err
	}
	if joined.synced, err = f.sync(ctx, first); err != nil {
		return Forecast{}, err
	}
	if joined.enforced, err = f.enforce(ctx, joined.synced); err != nil {
		return Forecast{}, err
	}
	if joined.allowed, err = f.liftBrake(ctx, joined.enforced); err != nil {
		return Forecast{}, err
	}
	return f.result(joined.reach()), nil
}

// atRest reports whether no link has anything to do, now or later.
func (f *forecaster) atRest(s *survey.Survey) bool {
	for _, l := range s.Links {
		if l.HasWork(f.inv.At) || l.Due || l.Observed || l.State == link.Removing {
			return false
		}
	}
	return true
}

// sync is the sweep itself, and those that follow it.
func (f *forecaster) sync(ctx context.Context, first *survey.Survey) (reach.Relation, error) {
	if _, err := f.sweep(ctx, first); err != nil {
		return reach.Relation{}, err
	}
	return f.settle(ctx, Later)
}

// enforce adds what is only reported under `mode: observe`.
func (f *forecaster) enforce(ctx context.Context, soFar reach.Relation) (reach.Relation, error) {
	if !f.any(func(l *Link) bool { return l.latest.observed }) {
		return soFar, nil
	}
	enforcing := *f.inv.Config
	enforcing.Observe = false
	enforcing.Enforce = nil
	f.inv.UseConfig(&enforcing)
	return f.settle(ctx, Enforced)
}

// liftBrake adds the removals that the brake holds.
func (f *forecaster) liftBrake(ctx context.Context, soFar reach.Relation) (reach.Relation, error) {
	if !f.any(func(l *Link) bool { return l.latest.held }) {
		return soFar, nil
	}
	return f.settle(ctx, Allowed)
}

func (f *forecaster) any(fits func(*Link) bool) bool {
	for _, l := range f.links {
		if fits(l) {
			return true
		}
	}
	return false
}

// settle sweeps until nothing is left to do, with a grace period before each sweep. It returns who is joined then.
func (f *forecaster) settle(ctx context.Context, stage Stage) (reach.Relation, error) {
	f.stage = stage
	for range maxSweeps {
		timing := f.inv.Config.Timing
		f.inv.At = f.inv.At.Add(max(timing.Sweep, timing.Grace))
		s := survey.New(f.inv)
		s.Thorough = true
		vpcs, keys := f.unsettled()
		if err := s.Add(ctx, vpcs, keys); err != nil {
			return reach.Relation{}, err
		}
		f.takeIn(s)
		mayGoOn, err := f.sweep(ctx, s)
		if err != nil {
			return reach.Relation{}, err
		}
		if !mayGoOn {
			break
		}
	}
	return f.joined(ctx)
}

// takeIn notes how a survey has its links.
func (f *forecaster) takeIn(s *survey.Survey) {
	for _, surveyed := range s.Links {
		l := f.link(surveyed.Key)
		l.latest = standingOf(surveyed.Plan)
		l.isNew = surveyed.Record == nil
		if f.stage == Now {
			l.begin(surveyed.Plan)
		}
	}
}

func (f *forecaster) link(key link.Key) *Link {
	id := key.ID()
	if f.links[id] == nil {
		f.links[id] = newLink(key)
		f.inOrder = append(f.inOrder, f.links[id])
	}
	return f.links[id]
}

// sweep runs the links that have work. It reports whether another sweep may have some.
func (f *forecaster) sweep(ctx context.Context, s *survey.Survey) (mayGoOn bool, err error) {
	allowRemovals := 0
	if f.stage == Allowed {
		allowRemovals = math.MaxInt
	}
	waves, err := dispatch.Waves(ctx, f.inv, s, f.removed, allowRemovals)
	if err != nil {
		return false, err
	}
	s.Links = nil // they are large, and each is planned again
	for _, wave := range waves {
		busy, err := f.runWave(ctx, wave)
		if err != nil {
			return false, err
		}
		mayGoOn = mayGoOn || busy
	}
	return mayGoOn || f.any(func(l *Link) bool { return l.latest.removing }), nil
}

// removed adds the forecast's own removals to the ledger's count.
func (f *forecaster) removed(ctx context.Context, cause string) (int, error) {
	if _, read := f.passed[cause]; !read {
		count, err := survey.RemovedLately(f.inv.Env)(ctx, cause)
		if err != nil {
			return 0, err
		}
		f.passed[cause] = count
	}
	return f.passed[cause], nil
}

func (f *forecaster) joined(ctx context.Context) (reach.Relation, error) {
	if f.lastJoined != nil {
		return *f.lastJoined, nil
	}
	joined, err := steps.Decide(ctx, f.inv.Loader, func(w world.World) reach.Relation { return reach.New(w).Flows(&f.roll, f.managed).Joined })
	f.lastJoined = &joined
	return joined, err
}
