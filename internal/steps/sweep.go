package steps

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/world"
)

const (
	// readingTime leaves a function of 15 minutes time to act on what it could read.
	readingTime   = 10 * time.Minute
	maxSweepWaits = 120
)

// sweep is the Sweep state.
func (r *run) sweep(ctx context.Context) error {
	in, err := r.input()
	if err != nil {
		return err
	}
	held, err := r.leaseSweep(ctx)
	switch {
	case err != nil:
		return err
	case !held && r.Tries >= maxSweepWaits:
		return &Fault{"other sweeps kept this one waiting for too long. Start it again"}
	case !held:
		r.Next, r.Wait, r.Tries = nextWaitToSweep, backoff(r.Tries), r.Tries+1
		return nil
	}
	err = r.sweepOnce(ctx, in.AllowRemovals)
	if _, releaseErr := r.Ledger.LeaseSweep(ctx, r.execution, time.Time{}); releaseErr != nil {
		r.log.WarnContext(ctx, "the sweep's lease is left to expire", "error", releaseErr.Error())
	}
	return err
}

func (r *run) leaseSweep(ctx context.Context) (bool, error) {
	return r.Ledger.LeaseSweep(ctx, r.execution, r.Clock.Now().Add(r.Config.Timing.Lease))
}

func (r *run) sweepOnce(ctx context.Context, allowRemovals int) error {
	if r.Cloud.Deployed {
		if err := r.Ledger.SetDeployment(ctx, ledger.Deployment{Config: r.Config.Digest}); err != nil {
			return err
		}
	}
	if r.Config.Organization != nil {
		snapshot, err := r.organization(ctx, 0)
		if r.store.Put(facts.Query{Topic: facts.Organization}, organizationAnswer(snapshot)); err != nil {
			return err
		}
	}
	vpcs, scopes, err := r.everyVPC(ctx)
	if err == nil && scopes > world.SearchLimit {
		err = r.Ledger.SetLocations(ctx, vpcs, func(s network.Scope) bool {
			answer := r.store.Get(facts.Query{Topic: facts.VPCs, Scope: s})
			return answer != nil && answer.Err == nil
		})
	}
	if err == nil {
		_, err = r.leaseSweep(ctx)
	}
	s := newSurvey()
	if err == nil {
		err = r.surveyEverything(ctx, s, vpcs)
	}
	if err == nil {
		err = r.dispatch(ctx, s, allowRemovals)
	}
	if err == nil {
		r.logSweep(ctx, s)
	}
	return err
}

// everyVPC lists the VPCs of every managed scope, and counts the scopes.
func (r *run) everyVPC(ctx context.Context) (vpcs []network.Place, scopes int, err error) {
	r.Everything, r.readBy = true, r.Clock.Now().Add(readingTime)
	err = r.one(ctx, func(w world.World) {
		all, _ := w.Scopes() // failed reads are reported from the store
		vpcs, scopes = nil, len(all)
		for _, scope := range all {
			found, _ := w.Facts.VPCs(scope.At(""))
			for _, vpc := range found {
				vpcs = append(vpcs, vpc.Place)
			}
		}
	})
	for _, vpc := range vpcs {
		r.store.Put(facts.Query{Topic: facts.Location, ID: vpc.ID}, &facts.Answer{Location: vpc.Scope})
	}
	return vpcs, scopes, err
}

// surveyEverything plans every link that the ledger has or that anything asks for.
func (r *run) surveyEverything(ctx context.Context, s *survey, vpcs []network.Place) error {
	records, err := r.Ledger.Records(ctx)
	if err != nil {
		return err
	}
	r.store.PutLedger(records)
	var keys []link.Key
	if err = r.one(ctx, func(w world.World) { keys = keysOf(planner.Declared(w, nil)) }); err != nil {
		return err
	}
	for _, record := range records {
		if record.State != link.Removed || len(record.Claims) > 0 || record.Lease.Abandoned(r.Clock.Now()) {
			keys = append(keys, record.Key)
		}
	}
	return r.extend(ctx, s, vpcs, keys)
}

// logSweep writes the line that the stack's alarms read.
func (r *run) logSweep(ctx context.Context, s *survey) {
	var links, needPerson, held int
	for i := range s.links {
		l := &s.links[i]
		if l.State != link.Removed {
			links++
		}
		// The plan cannot know that AWS will refuse a change again.
		if l.State.NeedsPerson() || len(l.Changes) > 0 && l.record != nil && l.record.State.NeedsPerson() {
			needPerson++
		}
		if l.Held() && !l.job.Allow {
			held++
		}
	}
	r.log.InfoContext(ctx, "sweep finished", "links", links, "needPerson", needPerson, "heldRemovals", held, "accountProblems", len(r.Problems), "started", r.Started)
}
