package steps

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

const (
	// OrganizationRetry is how soon Organizations is asked again after a failure, or about an account that it did not list.
	OrganizationRetry = time.Minute
	// minOutage is the least time for which a reading outlasts passing failures. With slow sweeps, it lasts four intervals.
	minOutage = time.Hour
)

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

// ReadOrganization asks Organizations, and does not write to the ledger. A failure is part of the reading.
// From the last reading, it takes over when each account moved, or after a failure, all of it.
func (e *Env) ReadOrganization(ctx context.Context, last ledger.Snapshot) ledger.Snapshot {
	known := cmp.Or(last.Organization, last.LastKnown)
	if known != nil && known.ID != e.Config.Organization.ID {
		last = ledger.Snapshot{}
		known = nil
	}
	org, err := e.Cloud.Organization(ctx)
	now := e.Clock.Now()
	if err != nil {
		return afterFailure(last, err, now, max(minOutage, 4*e.Config.Timing.Sweep))
	}
	if known != nil {
		noteMoves(org, known, now)
	}
	org.ManagementLeftOut = e.leavesManagementOut(ctx, org, known)
	return ledger.Snapshot{At: now, Organization: org}
}

// afterFailure returns the snapshot that follows a failed reading. If the failure is a passing one,
// the last reading still counts until it is older than maxOutage, so that a blip changes no link.
func afterFailure(last ledger.Snapshot, err error, now time.Time, maxOutage time.Duration) ledger.Snapshot {
	failed := ledger.Snapshot{At: now, Failure: err.Error(), Passing: cloud.ClassOf(err).Passing()}
	readAt := cmp.Or(last.ReadAt, last.At)
	if failed.Passing && last.Organization != nil && now.Sub(readAt) <= maxOutage {
		failed.Organization = last.Organization
		failed.ReadAt = readAt
		return failed
	}
	failed.LastKnown = cmp.Or(last.Organization, last.LastKnown)
	return failed
}

// leavesManagementOut reports whether the management account is neither listed nor has links. A StackSet gives it no role.
func (e *Env) leavesManagementOut(ctx context.Context, org, before *network.Organization) bool {
	id := org.Management
	if e.Config.Listed(id) || !e.Config.Organization.Covers(id, org.Members[id].Units) {
		return false
	}
	if before != nil && before.ManagementLeftOut {
		return true // so it cannot have gained a link
	}
	records, err := e.Ledger.Records(ctx)
	if err != nil {
		return false // the step's next read of the ledger reports that
	}
	return !slices.ContainsFunc(records, func(r *link.Record) bool { return r.IsManagedIn(id) })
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
		failure := &cloud.Error{Class: cloud.Refused, Message: snapshot.Failure}
		if snapshot.Passing {
			failure.Class = cloud.Uncertain
		}
		return &facts.Answer{Err: failure, LastOrganization: snapshot.LastKnown}
	}
	return &facts.Answer{Organization: snapshot.Organization}
}
