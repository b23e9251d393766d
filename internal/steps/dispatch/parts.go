package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// The parts of a sweep only find work. It is started once all have ended, because the brake has to count
// every removal that is due. A link between two parts is planned by both, and started once.

// partEntrants keeps the 16 parts that run at once near STS's rate, which they all share.
const partEntrants = 4

func foundName(part string) string { return part + "-found" }

// handOut stores the parts, and starts an execution for each.
func (r *run) handOut(ctx context.Context, parts []part, accounts []network.Account) error {
	// A region that is down is found once, here, so that no part waits for it again.
	if _, err := survey.ReadAccounts(ctx, r.Invocation, sample(accounts, cloud.Witnesses)); err != nil {
		return err
	}
	var names []string
	var jobs []steps.Job
	for _, p := range parts {
		p.Sweep = r.Execution
		p.Quick = r.Quick
		p.DownRegions = r.Outages.Regions()
		name := r.newShelfName()
		if err := shelve(ctx, r, name, p); err != nil {
			return err
		}
		names = append(names, name)
		jobs = append(jobs, steps.Job{Part: name})
	}
	if err := r.addWave(ctx, jobs); err != nil {
		return err
	}
	r.Parts = names
	r.startNextWave()
	return nil
}

// sample returns n accounts, spread evenly over the list, or none if there are fewer.
func sample(accounts []network.Account, n int) []network.Account {
	if len(accounts) < n {
		return nil
	}
	var picked []network.Account
	for i := range n {
		picked = append(picked, accounts[i*len(accounts)/n])
	}
	return picked
}

// sweepPart is the Sweep state of a child execution. It leaves what it finds on the shelf.
func (r *run) sweepPart(ctx context.Context) error {
	p, found, err := unshelve[part](ctx, r, r.Part)
	if err != nil {
		return err
	}
	if !found || p.Sweep == "" {
		return steps.BadInputf("there is no part of a sweep named %q. To sweep, start with {}", r.Part)
	}
	r.Quick = p.Quick
	r.Entrants = partEntrants
	r.Outages.AddRegions(p.DownRegions)
	r.LimitReadingTo(sweepReading)
	if _, err := r.leaseSweep(ctx, p.Sweep); err != nil && !errors.Is(err, ledger.ErrContended) {
		return err
	}
	return r.whileLeased(ctx, p.Sweep, func() error {
		found, err := r.surveyPart(ctx, p)
		if err != nil {
			return err
		}
		return shelve(ctx, r, foundName(r.Part), found)
	})
}

func (r *run) surveyPart(ctx context.Context, p part) (work, error) {
	accounts, err := r.stillManaged(ctx, p.Accounts)
	if err != nil {
		return work{}, err
	}
	estate, err := survey.ReadAccounts(ctx, r.Invocation, accounts)
	if err != nil {
		return work{}, err
	}
	if err := r.Ledger.SetLocations(ctx, estate.Holdings); err != nil {
		return work{}, err
	}
	r.assumeNoLinks(estate.VPCs, p.Linked)
	s := survey.New(r.Invocation)
	keys, err := r.keysOf(ctx, p.Links)
	if err != nil {
		return work{}, err
	}
	if p.Declared {
		declared, err := r.newlyDeclared(ctx, s)
		if err != nil {
			return work{}, err
		}
		keys = append(keys, declared...)
	}
	if err := s.AddEstate(ctx, estate, keys); err != nil {
		return work{}, err
	}
	if p.Declared { // the parts that have the ends of a newly declared link know nothing of it
		if err := r.examineStaleEnds(ctx, s); err != nil {
			return work{}, err
		}
	}
	return r.workOfSweep(ctx, s, estate.Scopes)
}

// stillManaged leaves out the accounts that a config deployed since the sweep began no longer manages.
func (r *run) stillManaged(ctx context.Context, accounts []network.Account) ([]network.Account, error) {
	return steps.Decide(ctx, r.Loader, func(w world.World) []network.Account {
		return list.Where(accounts, func(id network.Account) bool { return w.Account(id).Reachable() })
	})
}

// assumeNoLinks saves a ledger read for each VPC that had no link when the sweep began.
func (r *run) assumeNoLinks(vpcs, linked []network.Place) {
	hasLinks := map[network.Place]bool{}
	for _, vpc := range linked {
		hasLinks[vpc] = true
	}
	none := &facts.Answer{}
	for _, vpc := range vpcs {
		if !hasLinks[vpc] {
			r.Store.Put(facts.Query{Topic: facts.Entries, Name: string(link.OwnerAt(vpc))}, none)
		}
	}
}

// keysOf reads the keys of the ledger's links.
func (r *run) keysOf(ctx context.Context, ids []link.ID) ([]link.Key, error) {
	records, err := steps.DecideEach(ctx, r.Loader, ids, func(w world.World, id link.ID) *link.Record {
		record, _ := w.Facts.Record(id) // damage is reported from the store
		return record
	})
	var keys []link.Key
	for _, record := range records {
		if record != nil {
			keys = append(keys, record.Key)
		}
	}
	return keys, err
}

// newlyDeclared returns the declared links that no part has been given.
func (r *run) newlyDeclared(ctx context.Context, s *survey.Survey) ([]link.Key, error) {
	declared, err := s.Declared(ctx)
	if err != nil {
		return nil, err
	}
	return steps.Decide(ctx, r.Loader, func(w world.World) []link.Key {
		return list.Where(declared, func(key link.Key) bool { return w.RecordOf(key).Over(w.Now) })
	})
}

// gather is the Sweep state once the parts have ended.
func (r *run) gather(ctx context.Context, allowRemovals int) error {
	var all work
	for i, name := range r.Parts {
		found, ended, err := unshelve[work](ctx, r, foundName(name))
		if err != nil {
			return err
		}
		if !ended {
			r.ReportAll(fmt.Sprintf("part %d of %d of the sweep failed, so its accounts were not checked. Its execution says why. The next sweep tries again", i+1, len(r.Parts)))
			all.Denied.Incomplete = true
		}
		all.add(found)
	}
	r.Parts = nil
	more, err := r.resolveAcrossParts(ctx, all.Candidates)
	if err != nil {
		return err
	}
	all.add(more)
	return r.endSweep(ctx, all, allowRemovals)
}

// resolveAcrossParts plans again what names a VPC by a bare id, where that VPC is new and another part has found it.
func (r *run) resolveAcrossParts(ctx context.Context, candidates []candidate) (work, error) {
	r.LimitReadingTo(sweepReading)
	nowFound, err := steps.Decide(ctx, r.Loader, func(w world.World) []candidate {
		return list.Where(candidates, func(c candidate) bool {
			awaited := network.ID(c.Key.Watch)
			if awaited.Kind() != network.KindVPC {
				return false
			}
			scope, _ := w.Facts.Location(awaited)
			return scope.Account != ""
		})
	})
	if err != nil || len(nowFound) == 0 {
		return work{}, err
	}
	s := survey.New(r.Invocation)
	var askers []network.Place
	var keys []link.Key
	for _, c := range nowFound {
		askers = append(askers, c.Key.Ends...)
	}
	if slices.ContainsFunc(nowFound, func(c candidate) bool { return c.Key.Form == link.FormUnmetDeclaration }) {
		if keys, err = r.newlyDeclared(ctx, s); err != nil {
			return work{}, err
		}
	}
	if err := s.Add(ctx, askers, keys); err != nil {
		return work{}, err
	}
	return r.workOf(ctx, s)
}
