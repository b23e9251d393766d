package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/network"
)

// OrganizationRetry is how soon Organizations is asked again after a failure, or about an account that it did not list.
const OrganizationRetry = time.Minute

// Organization returns a reading no older than maxAge. Runs share the last one through the
// ledger, because Organizations allows far fewer calls than thousands of links would make.
func (e *Env) Organization(ctx context.Context, maxAge time.Duration) (ledger.Snapshot, error) {
	last, err := e.Ledger.Snapshot(ctx)
	if err != nil {
		return last, err
	}
	age := e.Clock.Now().Sub(last.At)
	usable := last.Organization != nil && last.Organization.ID == e.Config.Organization.ID && age < maxAge
	justFailed := last.Failure != "" && age < min(maxAge, OrganizationRetry)
	if usable || justFailed {
		return last, nil
	}
	fresh := e.ReadOrganization(ctx, last)
	return fresh, e.Ledger.SetSnapshot(ctx, fresh)
}

// ReadOrganization asks Organizations, and does not touch the ledger. A failure is part of the reading.
// From the last reading, it takes over when each account moved, or after a failure, all of it.
func (e *Env) ReadOrganization(ctx context.Context, last ledger.Snapshot) ledger.Snapshot {
	known := cmp.Or(last.Organization, last.LastKnown)
	if known != nil && known.ID != e.Config.Organization.ID {
		known = nil
	}
	org, err := e.Cloud.Organization(ctx)
	now := e.Clock.Now()
	if err != nil {
		return ledger.Snapshot{At: now, Failure: err.Error(), LastKnown: known}
	}
	if known != nil {
		noteMoves(org, known, now)
	}
	return ledger.Snapshot{At: now, Organization: org}
}

func noteMoves(org, before *network.Organization, now time.Time) {
	for id, member := range org.Members {
		was, wasMember := before.Members[id]
		member.Moved = was.Moved
		if wasMember && !slices.Equal(was.Units, member.Units) {
			member.Moved = now
		}
		org.Members[id] = member
	}
}

// UseOrganization has every later decision rest on this reading.
func (l *Loader) UseOrganization(snapshot ledger.Snapshot) {
	l.Store.Put(facts.Query{Topic: facts.Organization}, organizationAnswer(snapshot))
}

func organizationAnswer(snapshot ledger.Snapshot) *facts.Answer {
	if snapshot.Organization == nil {
		return &facts.Answer{Err: errors.New(snapshot.Failure), LastOrganization: snapshot.LastKnown}
	}
	return &facts.Answer{Organization: snapshot.Organization}
}
