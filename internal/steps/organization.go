package steps

import (
	"context"
	"errors"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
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
	fresh := e.ReadOrganization(ctx)
	return fresh, e.Ledger.SetSnapshot(ctx, fresh)
}

// ReadOrganization asks Organizations, and does not touch the ledger. A failure is part of the reading.
func (e *Env) ReadOrganization(ctx context.Context) ledger.Snapshot {
	org, err := e.Cloud.Organization(ctx)
	if err != nil {
		return ledger.Snapshot{At: e.Clock.Now(), Failure: err.Error()}
	}
	return ledger.Snapshot{At: e.Clock.Now(), Organization: org}
}

// UseOrganization has every later decision rest on this reading.
func (l *Loader) UseOrganization(snapshot ledger.Snapshot) {
	l.Store.Put(facts.Query{Topic: facts.Organization}, organizationAnswer(snapshot))
}

func organizationAnswer(snapshot ledger.Snapshot) *facts.Answer {
	if snapshot.Organization == nil {
		return &facts.Answer{Err: errors.New(snapshot.Failure)}
	}
	return &facts.Answer{Organization: snapshot.Organization}
}
