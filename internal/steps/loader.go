package steps

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/world"
)

const (
	// ReadingTime is a question's. It leaves a function of 15 minutes time to answer from what it could read.
	ReadingTime = 10 * time.Minute
	// ledgerReaders is how many ledger reads are made at once.
	ledgerReaders = 32
)

// Loader reads what pure code asks for, until it asks for nothing more (see package facts).
type Loader struct {
	*Env
	Store *facts.Store
	// Session names the role session in which AWS is read.
	Session string
	// Outages, if set, keeps a survey from waiting again and again for what does not answer.
	Outages *cloud.Outages
	// Entrants, if not zero, is how many accounts are entered at once.
	Entrants int
	// At, if set, is the time for which decisions are made, in the place of the clock's.
	At time.Time
	// readBy, if set, is when AWS reads are given up.
	readBy time.Time
}

// Now returns the time for which decisions are made.
func (l *Loader) Now() time.Time {
	if l.At.IsZero() {
		return l.Clock.Now()
	}
	return l.At
}

// UseConfig has later decisions rest on another config. Accounts are still entered as the first one says.
func (l *Loader) UseConfig(c *config.Config) {
	env := *l.Env
	env.Config = c
	l.Env = &env
}

// LimitReading gives up the AWS reads that are not done within ReadingTime, so that a slow account cannot use up the function's time.
func (l *Loader) LimitReading() { l.LimitReadingTo(ReadingTime) }

// LimitReadingTo is LimitReading with another limit.
func (l *Loader) LimitReadingTo(limit time.Duration) { l.readBy = l.Clock.Now().Add(limit) }

// Decide calls a pure function until it has had every fact that it asks for, and returns its last result.
// A failed AWS read is such a fact, and so is a damaged ledger item. A failed ledger read is an error.
func Decide[Result any](ctx context.Context, l *Loader, decide func(world.World) Result) (Result, error) {
	results, err := DecideEach(ctx, l, []struct{}{{}}, func(w world.World, _ struct{}) Result { return decide(w) })
	return results[0], err
}

// Try is Decide for a function that can fail. Only the error of its last call counts.
func Try[Result any](ctx context.Context, l *Loader, try func(world.World) (Result, error)) (Result, error) {
	var lastErr error
	result, err := Decide(ctx, l, func(w world.World) (result Result) {
		result, lastErr = try(w)
		return result
	})
	return result, cmp.Or(err, lastErr)
}

// DecideEach is Decide for many items. In each round, what they ask for is read together.
func DecideEach[Item, Result any](ctx context.Context, l *Loader, items []Item, decide func(world.World, Item) Result) ([]Result, error) {
	results := make([]Result, len(items))
	undecided := make([]int, len(items))
	for i := range items {
		undecided[i] = i
	}
	for len(undecided) > 0 {
		var stillUndecided []int
		var missing querySet
		now := l.Now()
		for _, i := range undecided {
			view := l.Store.View()
			results[i] = decide(world.World{Config: l.Config, Facts: view, Now: now}, items[i])
			if len(view.Missing) > 0 {
				missing.add(view.Missing)
				stillUndecided = append(stillUndecided, i)
			}
		}
		if err := l.read(ctx, missing); err != nil {
			return results, err
		}
		undecided = stillUndecided
	}
	return results, nil
}

// IsPassing reports whether a fact is missing for a cause that may go away by itself.
func IsPassing(failedRead error) bool {
	e, fromAWS := errors.AsType[*cloud.Error](failedRead)
	return fromAWS && e.Class.Passing()
}

// querySet has each query once, sorted by who answers it.
type querySet struct {
	ledger, aws []facts.Query
	seen        map[facts.Query]bool
}

func (s *querySet) add(queries []facts.Query) {
	if s.seen == nil {
		s.seen = map[facts.Query]bool{}
	}
	for _, q := range queries {
		switch {
		case s.seen[q]:
		case ledgerTopics[q.Topic] != nil:
			s.ledger = append(s.ledger, q)
		default:
			s.aws = append(s.aws, q)
		}
		s.seen[q] = true
	}
}

// read stores the answers. The ledger goes first, because a later read of AWS should show whatever it says was done.
func (l *Loader) read(ctx context.Context, queries querySet) error {
	if err := l.readLedger(ctx, queries.ledger); err != nil {
		return err
	}
	l.readAWS(ctx, queries.aws)
	return ctx.Err()
}

func (l *Loader) readLedger(ctx context.Context, queries []facts.Query) error {
	answers := make([]*facts.Answer, len(queries))
	errs := make([]error, len(queries))
	l.Clock.Each(len(queries), ledgerReaders, func(i int) {
		answers[i], errs[i] = ledgerTopics[queries[i].Topic](ctx, l.Env, queries[i])
	})
	for i, q := range queries {
		if errs[i] != nil {
			return errs[i]
		}
		l.Store.Put(q, answers[i])
	}
	return nil
}

func (l *Loader) readAWS(ctx context.Context, queries []facts.Query) {
	if !l.readBy.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = l.Clock.WithDeadline(ctx, l.readBy)
		defer cancel()
	}
	batch := cloud.Batch{Session: l.Session, Queries: queries, Entrants: l.Entrants, Outages: l.Outages}
	for i, answer := range l.Cloud.Read(ctx, batch) {
		l.Store.Put(queries[i], answer)
	}
}

// ledgerTopics has the reader of each topic that the ledger answers.
var ledgerTopics = map[facts.Topic]func(context.Context, *Env, facts.Query) (*facts.Answer, error){
	facts.Organization: func(ctx context.Context, e *Env, _ facts.Query) (*facts.Answer, error) {
		snapshot, err := e.Organization(ctx, 2*e.Config.Timing.Sweep)
		return organizationAnswer(snapshot), err
	},
	facts.Declared: func(ctx context.Context, e *Env, _ facts.Query) (*facts.Answer, error) {
		return e.ManualStarts(ctx)
	},
	facts.Record: func(ctx context.Context, e *Env, q facts.Query) (*facts.Answer, error) {
		record, err := e.Ledger.Record(ctx, link.ID(q.Name))
		if damaged, is := errors.AsType[*ledger.Damaged](err); is {
			return &facts.Answer{Err: damaged}, nil // that concerns this link alone
		}
		return &facts.Answer{Record: record}, err
	},
	facts.Entries: func(ctx context.Context, e *Env, q facts.Query) (*facts.Answer, error) {
		entries, guard, err := e.Ledger.Entries(ctx, link.Owner(q.Name))
		return &facts.Answer{Entries: entries, Guard: guard}, err
	},
	facts.Location: func(ctx context.Context, e *Env, q facts.Query) (*facts.Answer, error) {
		scope, err := e.Ledger.Location(ctx, q.ID)
		return &facts.Answer{Location: scope}, err
	},
}
