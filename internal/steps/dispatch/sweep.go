package dispatch

import (
	"context"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/statemachine"
)

const maxSweepWaits = 120

// sweep is the Sweep state. Sweeps take turns, so that they do not read every account at the same time.
func (r *run) sweep(ctx context.Context) error {
	in, err := r.ParseInput()
	if err != nil {
		return err
	}
	leased, err := r.leaseSweep(ctx)
	if err != nil {
		return err
	}
	if !leased {
		return r.waitToSweep()
	}
	defer r.releaseSweep(ctx)
	return r.sweepOnce(ctx, in.AllowRemovals)
}

func (r *run) waitToSweep() error {
	if r.Tries >= maxSweepWaits {
		return &steps.Fault{Message: "other sweeps kept this one waiting for too long. Start it again"}
	}
	r.GoTo(statemachine.StateWaitToSweep, steps.Backoff(r.Tries))
	r.Tries++
	return nil
}

// leaseSweep takes the sweep's lease or renews it, and reports whether this run has it.
func (r *run) leaseSweep(ctx context.Context) (bool, error) {
	return r.Ledger.LeaseSweep(ctx, r.Execution, r.Clock.Now().Add(r.Config.Timing.Lease))
}

func (r *run) releaseSweep(ctx context.Context) {
	if _, err := r.Ledger.LeaseSweep(ctx, r.Execution, time.Time{}); err != nil {
		r.Log.WarnContext(ctx, "the sweep's lease is left to expire", "error", err.Error())
	}
}

func (r *run) sweepOnce(ctx context.Context, allowRemovals int) error {
	if err := r.refreshHub(ctx); err != nil {
		return err
	}
	estate, err := survey.ReadEstate(ctx, r.Invocation)
	if err != nil {
		return err
	}
	if err := r.storeLocations(ctx, estate); err != nil {
		return err
	}
	if _, err := r.leaseSweep(ctx); err != nil { // the reading may have taken minutes
		return err
	}
	s := survey.New(r.Invocation)
	if err := s.AddEverything(ctx, estate); err != nil {
		return err
	}
	if err := r.startWork(ctx, s, allowRemovals); err != nil {
		return err
	}
	r.logSweep(ctx, s)
	return nil
}

// refreshHub writes what other runs take from the last sweep: the deployed config's digest, and the organization.
func (r *run) refreshHub(ctx context.Context) error {
	if r.Cloud.Deployed {
		if err := r.Ledger.SetDeployment(ctx, ledger.Deployment{Config: r.Config.Digest}); err != nil {
			return err
		}
	}
	if r.Config.Organization == nil {
		return nil
	}
	snapshot, err := r.Organization(ctx, 0)
	r.UseOrganization(snapshot)
	return err
}

// storeLocations notes where each VPC is, if there are too many scopes to search for a bare id.
func (r *run) storeLocations(ctx context.Context, estate survey.Estate) error {
	if len(estate.Scopes) <= world.SearchLimit {
		return nil
	}
	return r.Ledger.SetLocations(ctx, estate.Holdings)
}

// logSweep writes the line that the stack's alarms read.
func (r *run) logSweep(ctx context.Context, s *survey.Survey) {
	var links, needPerson, held int
	for _, l := range s.Links {
		if l.State != link.Removed {
			links++
		}
		// A plan cannot know that AWS will refuse a change again, so there the last run's state counts.
		stillStuck := len(l.Changes) > 0 && l.Record != nil && l.Record.State.NeedsPerson()
		if l.State.NeedsPerson() || stillStuck {
			needPerson++
		}
		if l.Held() && !l.Brake.Allow {
			held++
		}
	}
	r.Log.InfoContext(ctx, "sweep finished", "links", links, "needPerson", needPerson, "heldRemovals", held, "accountProblems", len(r.Problems), "started", r.Started)
}
