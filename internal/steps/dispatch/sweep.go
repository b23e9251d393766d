package dispatch

import (
	"cmp"
	"context"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

const (
	// sweepReading is how long one step of a sweep reads AWS. What is unread then counts as a failed read.
	sweepReading = 4 * time.Minute
	// fullSweepEvery is after how many intervals a scheduled sweep reads everything.
	fullSweepEvery = 8
	// maxForgotten is how many expired records one sweep deletes.
	maxForgotten = 500
)

// sweep is the Sweep state. A small organization is swept in one step. For a large one,
// the first step hands out parts, each part is a step of a child execution, and the last step gathers them.
func (r *run) sweep(ctx context.Context) error {
	r.Everything = true
	if r.Part != "" {
		return r.sweepPart(ctx)
	}
	in, err := r.ParseInput()
	if err != nil {
		return err
	}
	if len(r.Parts) > 0 {
		defer r.releaseSweep(ctx)
		return r.whileLeased(ctx, r.Execution, func() error { return r.gather(ctx, in.AllowRemovals) })
	}
	leased, err := r.leaseSweep(ctx, r.Execution)
	if err != nil {
		return err
	}
	if !leased {
		return r.waitToSweep()
	}
	err = r.whileLeased(ctx, r.Execution, func() error { return r.beginSweep(ctx, in.AllowRemovals) })
	if err != nil || len(r.Parts) == 0 {
		r.releaseSweep(ctx)
	}
	return err
}

func (r *run) beginSweep(ctx context.Context, allowRemovals int) error {
	if err := r.refreshHub(ctx); err != nil {
		return err
	}
	lastFull, err := r.Ledger.LastFullSweep(ctx)
	if err != nil {
		return err
	}
	scheduled := originOf(r.Input).EventType != ""
	r.Quick = scheduled && !fullSweepIsDue(lastFull, r.Config, r.Clock.Now())
	r.LimitReadingTo(sweepReading)

	accounts, err := survey.ManagedAccounts(ctx, r.Invocation)
	if err != nil {
		return err
	}
	listing, err := r.Ledger.List(ctx)
	if err != nil {
		return err
	}
	r.forgetExpired(ctx, listing.Records)
	parts := split(accounts, listing, r.Config, cmp.Or(r.PartSize, partSize), r.Clock.Now())
	if len(parts) > 1 {
		r.ReportAll(list.Texts(listing.Damaged)...)
		return r.handOut(ctx, parts, accounts)
	}
	found, err := r.surveyWhole(ctx, accounts, listing)
	if err != nil {
		return err
	}
	return r.endSweep(ctx, found, allowRemovals)
}

// fullSweepIsDue reports whether the last sweep that read everything is too old, or had another config. Sweeps do not start on the second.
func fullSweepIsDue(last ledger.FullSweep, c *config.Config, now time.Time) bool {
	maxAge := fullSweepEvery*c.Timing.Sweep - c.Timing.Sweep/2
	return last.Config != c.Digest || now.Sub(last.At) > maxAge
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
	if snapshot.Failure != "" {
		r.ReportAll(snapshot.Failure)
	}
	return err
}

// forgetExpired deletes the records of links that are long gone. If that fails, the next sweep tries again.
func (r *run) forgetExpired(ctx context.Context, records []*link.Record) {
	expired := list.Where(records, func(record *link.Record) bool { return record.Expired(r.Clock.Now()) })
	r.Clock.Each(min(len(expired), maxForgotten), statusWriters, func(i int) {
		if err := r.Ledger.Forget(ctx, expired[i].Key.ID()); err != nil {
			r.Log.WarnContext(ctx, "expired record not deleted", "link", expired[i].Key.ID(), "error", err.Error())
		}
	})
}

func (r *run) surveyWhole(ctx context.Context, accounts []network.Account, listing ledger.Listing) (work, error) {
	estate, err := survey.ReadAccounts(ctx, r.Invocation, accounts)
	if err != nil {
		return work{}, err
	}
	if len(estate.Scopes) > world.SearchLimit { // too many to search for a bare id
		if err := r.Ledger.SetLocations(ctx, estate.Holdings); err != nil {
			return work{}, err
		}
	}
	s := survey.New(r.Invocation)
	if err := s.AddListed(ctx, estate, listing); err != nil {
		return work{}, err
	}
	return r.workOfSweep(ctx, s, estate.Scopes)
}

// endSweep starts what the sweep has found, and writes the line that the stack's alarms read.
func (r *run) endSweep(ctx context.Context, found work, allowRemovals int) error {
	held, err := r.start(ctx, found, allowRemovals)
	if err != nil {
		return err
	}
	denied, deniedIsKnown := r.deniedPaths(found)
	// The links that now start may close a denied path. Then the next sweep is to be a full one too, and clear the alarm.
	mayCloseDenied := denied > 0 && r.Started > 0
	if !r.Quick && r.Failed == 0 && !mayCloseDenied {
		if err := r.Ledger.SetFullSweep(ctx, ledger.FullSweep{At: r.Clock.Now(), Config: r.Config.Digest}); err != nil {
			return err
		}
	}
	needPerson := 0
	for _, needs := range found.NeedsPerson {
		if needs {
			needPerson++
		}
	}
	log := r.Log
	if deniedIsKnown {
		log = log.With("deniedPaths", denied)
	}
	log.InfoContext(ctx, "sweep finished", "links", len(found.NeedsPerson), "needPerson", needPerson, "heldRemovals", held,
		"accountProblems", len(r.Problems), "started", r.Started, "quick", r.Quick, "problems", r.Problems)
	return nil
}
