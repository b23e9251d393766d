package steps

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/plan/transit"
	"github.com/peerage/peerage/internal/world"
)

// survey is a set of links with their plans. It only nominates: changes come from reads under a link's lease.
type survey struct {
	// examined are the VPCs all of whose links are here.
	examined map[network.Place]bool
	known    map[link.ID]bool
	links    []surveyed
	// thorough reads even what cannot change whether a link has work.
	thorough bool
}

type surveyed struct {
	plan.Plan
	record *link.Record
	job    Job
}

func newSurvey() *survey {
	return &survey{examined: map[network.Place]bool{}, known: map[link.ID]bool{}}
}

// extend plans these links, and all that these VPCs have or ask for.
func (r *run) extend(ctx context.Context, s *survey, vpcs []network.Place, keys []link.Key) error {
	vpcs = slices.DeleteFunc(slices.Clone(vpcs), func(vpc network.Place) bool { seen := s.examined[vpc]; s.examined[vpc] = true; return seen })
	found := make([][]link.Key, len(vpcs))
	if err := r.each(ctx, len(vpcs), func(i int, w world.World) { found[i] = linksOf(w, vpcs[i], !r.Everything) }); err != nil {
		return err
	}
	keys = slices.DeleteFunc(slices.Concat(keys, slices.Concat(found...)), func(key link.Key) bool {
		id := key.ID()
		seen := s.known[id]
		s.known[id] = true
		return seen
	})
	first := len(s.links)
	s.links = append(s.links, make([]surveyed, len(keys))...)
	return r.each(ctx, len(keys), func(i int, w world.World) {
		l := &s.links[first+i]
		l.Plan = planner.Link(w, keys[i], plan.Options{})
		l.record, _ = w.Facts.Record(l.ID)
		// DNS attributes take calls for each VPC, so they are read last, and only if the link has no other work.
		others := slices.DeleteFunc(slices.Clone(w.Facts.Missing), func(q facts.Query) bool { return q.Topic == facts.DNS })
		if !s.thorough && (len(others) > 0 || len(l.Changes) > 0 && !l.Observed) {
			w.Facts.Missing = others
		}
	})
}

// linksOf lists a VPC's links: those that the ledger has, those that its tags ask for, and with `declared`, those that operators do.
func linksOf(w world.World, at network.Place, declared bool) (keys []link.Key) {
	entries, _ := w.Facts.Entries(link.OwnerAt(at))
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	found, _ := planner.AskedBy(w, at) // failed reads are reported from the store
	if declared && w.Manages(at.Scope) {
		vpcs, _ := w.Facts.VPCs(at)
		for i := range vpcs {
			found = append(found, planner.Declared(w, &vpcs[i])...)
		}
	}
	return append(keys, keysOf(found)...)
}

func keysOf(found []plan.Found) []link.Key {
	keys := make([]link.Key, len(found))
	for i, f := range found {
		keys[i] = f.Key
	}
	return keys
}

// nominate starts the links that have work, of these and of these VPCs' own.
func (r *run) nominate(ctx context.Context, vpcs []network.Place, keys []link.Key, allowRemovals int) error {
	s := newSurvey()
	if err := r.extend(ctx, s, vpcs, keys); err != nil {
		return err
	}
	return r.dispatch(ctx, s, allowRemovals)
}

func (r *run) dispatch(ctx context.Context, s *survey, allowRemovals int) error {
	keys := make([]link.Key, len(s.links))
	for i, l := range s.links {
		keys[i] = l.Key
	}
	r.concerns(keys)
	if err := r.examineStaleEnds(ctx, s); err != nil {
		return err
	}
	if err := r.brake(ctx, s, allowRemovals); err != nil {
		return err
	}
	first, second, err := r.waves(ctx, s)
	if err != nil {
		return err
	}
	statuses, err := r.statusJobs(ctx, s, slices.Concat(first, second))
	if err != nil {
		return err
	}
	for _, failure := range r.store.Failures() {
		r.problem(failure)
	}
	return r.schedule(ctx, statuses, first, second)
}

// hasWork reports whether a run would change anything, or one was left unfinished.
func (l *surveyed) hasWork(now time.Time) bool {
	return l.Differs(l.record) || l.record != nil && (l.record.Lease.Execution != "" || l.record.Lease.Abandoned(now))
}

// brakeWindow is a sweep interval, and a little more because sweeps do not start on the second.
func (s *Steps) brakeWindow() time.Duration { return s.Config.Timing.Sweep * 11 / 10 }

// brake holds every removal from a cause that has too many, or lets them through if the operator allowed that many.
func (r *run) brake(ctx context.Context, s *survey, allowed int) error {
	due := map[string][]*surveyed{}
	for i := range s.links {
		if l := &s.links[i]; l.Due {
			due[l.Memory.Removal.Cause] = append(due[l.Memory.Removal.Cause], l)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(due)) {
		gone, err := r.Ledger.Removals(ctx, cause, r.brakeWindow())
		if err != nil {
			return err
		}
		count := len(due[cause])
		for _, l := range due[cause] {
			switch {
			case count <= allowed:
				l.job.Allow, l.Replan = true, true
			case l.Held() && !r.Everything: // only a sweep sees all that are standing
			case l.Held() || gone+count > r.Config.MaxRemovals:
				l.job.Hold = count
				l.Hold(count)
			}
		}
	}
	return nil
}

// waves returns the jobs. The second wave has what depends on other attachments: static routes, and rules across a gateway.
func (r *run) waves(ctx context.Context, s *survey) (first, second []Job, err error) {
	var gateways []network.Place
	queued := map[link.ID]bool{}
	for i := range s.links {
		l := &s.links[i]
		if !l.hasWork(r.Clock.Now()) {
			continue
		}
		l.job.Link, l.job.Cause = &l.Key, r.Cause
		if l.Key.Form == link.FormStaticRoutes {
			second, queued[l.ID] = append(second, l.job), true
			continue
		}
		first = append(first, l.job)
		if g := l.Key.Gateway; g.ID != "" && len(l.Changes) > 0 && !slices.Contains(gateways, g) {
			gateways = append(gateways, g)
		}
	}
	var dependants []link.Key
	err = r.one(ctx, func(w world.World) { dependants = dependantsOf(w, s, gateways) })
	for _, key := range dependants {
		if id := key.ID(); !queued[id] {
			second, queued[id] = append(second, Job{Link: &key, Cause: r.Cause}), true
		}
	}
	return first, second, err
}

func dependantsOf(w world.World, s *survey, gateways []network.Place) (keys []link.Key) {
	for _, gateway := range gateways {
		entries, _ := w.Facts.Entries(link.OwnerAt(gateway))
		for _, e := range entries {
			if e.Uses.Placement != nil && e.Uses.Placement.Rules {
				keys = append(keys, e.Key)
			}
		}
		for i := range s.links {
			if l := &s.links[i]; l.Key.Gateway == gateway && l.Memory.Placement != nil && l.Memory.Placement.Rules {
				keys = append(keys, l.Key)
			}
		}
		for _, f := range (transit.Kind{}).Declared(w, nil) {
			if f.Key.Gateway == gateway {
				keys = append(keys, f.Key)
			}
		}
	}
	return keys
}
