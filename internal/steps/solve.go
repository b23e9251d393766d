package steps

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/world"
)

// solver reads what pure code asks for, until it asks for nothing more.
type solver struct {
	*Steps
	store   *facts.Store
	session string
	// readBy, if set, is when AWS reads are given up, so that a slow account cannot use up the function's time.
	readBy time.Time
}

// each calls decide(0) to decide(n-1), and calls each again until it had every fact that it asked for.
// A failed AWS read is such a fact. A failed ledger read is an error.
func (s *solver) each(ctx context.Context, n int, decide func(i int, w world.World)) error {
	open := make([]int, n)
	for i := range open {
		open[i] = i
	}
	for len(open) > 0 {
		var missing []facts.Query
		asked := map[facts.Query]bool{}
		now := s.Clock.Now()
		open = slices.DeleteFunc(open, func(i int) bool {
			view := s.store.View()
			decide(i, world.World{Config: s.Config, Facts: view, Now: now})
			for _, q := range view.Missing {
				if !asked[q] {
					asked[q], missing = true, append(missing, q)
				}
			}
			return len(view.Missing) == 0
		})
		if err := s.read(ctx, missing); err != nil {
			return err
		}
	}
	return nil
}

func (s *solver) one(ctx context.Context, decide func(w world.World)) error {
	return s.each(ctx, 1, func(_ int, w world.World) { decide(w) })
}

var ledgerTopics = []facts.Topic{facts.Organization, facts.Declared, facts.Record, facts.Entries, facts.Location}

// read stores the answers. The ledger goes first: what it says was done, a later read of AWS should show.
func (s *solver) read(ctx context.Context, queries []facts.Query) error {
	var ours, theirs []facts.Query
	for _, q := range queries {
		if slices.Contains(ledgerTopics, q.Topic) {
			ours = append(ours, q)
		} else {
			theirs = append(theirs, q)
		}
	}
	answers, errs := make([]*facts.Answer, len(ours)), make([]error, len(ours))
	s.Clock.Each(len(ours), 32, func(i int) { answers[i], errs[i] = s.askLedger(ctx, ours[i]) })
	for i, q := range ours {
		if errs[i] != nil {
			return errs[i]
		}
		s.store.Put(q, answers[i])
	}
	bounded := ctx
	if !s.readBy.IsZero() {
		var cancel context.CancelFunc
		bounded, cancel = s.Clock.WithDeadline(ctx, s.readBy)
		defer cancel()
	}
	for i, answer := range s.Cloud.Read(bounded, s.session, theirs) {
		s.store.Put(theirs[i], answer)
	}
	return ctx.Err()
}

func (s *Steps) askLedger(ctx context.Context, q facts.Query) (a *facts.Answer, err error) {
	a = &facts.Answer{}
	switch q.Topic {
	case facts.Organization:
		snapshot, err := s.organization(ctx, 2*s.Config.Timing.Sweep)
		return organizationAnswer(snapshot), err
	case facts.Declared:
		a.Declared, err = s.declared(ctx)
	case facts.Record:
		a.Record, err = s.Ledger.Record(ctx, link.ID(q.Name))
	case facts.Entries:
		a.Entries, a.Guard, err = s.Ledger.Entries(ctx, link.Owner(q.Name))
	default:
		a.Location, err = s.Ledger.Location(ctx, q.ID)
	}
	return a, err
}

func (s *Steps) declared(ctx context.Context) ([]config.Peering, error) {
	stored, err := s.Ledger.Declarations(ctx)
	entries := make([]config.Peering, len(stored))
	for i, d := range stored {
		if err == nil {
			entries[i], err = s.parseDeclaration(d)
		}
	}
	return entries, err
}

// parseDeclaration leaves out the checks against the managed accounts and regions. They may have
// changed since the entry was stored, and an entry that no longer counted would remove its link.
func (s *Steps) parseDeclaration(d ledger.Declaration) (config.Peering, error) {
	lenient := config.Config{Hub: s.Config.Hub, Regions: s.Config.Regions, Organization: &config.Organization{}}
	entry, err := lenient.ParsePeering([]byte(d.Entry))
	if err != nil {
		return entry, &Fault{"the stored manual start " + d.Entry + " cannot be read: " + err.Error()}
	}
	return entry, nil
}

// snapshotRetry is how soon Organizations is asked again after a failure, or about an account that it did not list.
const snapshotRetry = time.Minute

// organization returns a reading no older than maxAge. Runs share the last sweep's,
// because Organizations allows far fewer calls than thousands of links would make.
func (s *Steps) organization(ctx context.Context, maxAge time.Duration) (ledger.Snapshot, error) {
	snapshot, err := s.Ledger.Snapshot(ctx)
	usable := snapshot.Organization != nil && snapshot.Organization.ID == s.Config.Organization.ID
	if age := s.Clock.Now().Sub(snapshot.At); err != nil || usable && age < maxAge || snapshot.Failure != "" && age < min(maxAge, snapshotRetry) {
		return snapshot, err
	}
	snapshot = s.readOrganization(ctx)
	return snapshot, s.Ledger.SetSnapshot(ctx, snapshot)
}

func (s *Steps) readOrganization(ctx context.Context) ledger.Snapshot {
	org, err := s.Cloud.Organization(ctx)
	if err != nil {
		return ledger.Snapshot{At: s.Clock.Now(), Failure: err.Error()}
	}
	return ledger.Snapshot{At: s.Clock.Now(), Organization: org}
}

func organizationAnswer(s ledger.Snapshot) *facts.Answer {
	if s.Organization == nil {
		return &facts.Answer{Err: errors.New(s.Failure)}
	}
	return &facts.Answer{Organization: s.Organization}
}
