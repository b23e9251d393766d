package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

var (
	sweepItem        = address{"HUB", "SWEEP"}
	configItem       = address{"HUB", "CONFIG"}
	organizationItem = address{"HUB", "ORGANIZATION"}
)

const (
	declaredPartition = "DECLARED"
	seenPrefix        = "SEEN#"
)

// LeaseSweep takes or renews the right to sweep until a time, and reports whether it did. A time in the past releases it.
func (l *Ledger) LeaseSweep(ctx context.Context, holder string, until time.Time) (held bool, err error) {
	err = change(ctx, l, sweepItem, 0, func(lease *link.Lease) bool {
		if held = lease.Execution == holder || !lease.Active(l.Clock.Now()); held {
			lease.Execution, lease.Until = holder, until
		}
		return held
	})
	return held, err
}

// Sweeper returns the lease of the last sweep.
func (l *Ledger) Sweeper(ctx context.Context) (link.Lease, error) {
	return load[link.Lease](ctx, l, sweepItem)
}

// Deployment says which config a deployed stack uses this table under.
type Deployment struct {
	Config string `json:"config"`
}

// Deployment returns the zero value if no deployed stack has used the table.
func (l *Ledger) Deployment(ctx context.Context) (Deployment, error) {
	return load[Deployment](ctx, l, configItem)
}

// SetDeployment records the deployed config.
func (l *Ledger) SetDeployment(ctx context.Context, d Deployment) error {
	return change(ctx, l, configItem, 0, func(old *Deployment) bool { changed := *old != d; *old = d; return changed })
}

// Snapshot is the organization as last read, or why it could not be.
type Snapshot struct {
	At           time.Time             `json:"at"`
	Organization *network.Organization `json:"organization,omitempty"`
	Failure      string                `json:"failure,omitempty"`
	// LastKnown is, after a failure, the last reading that worked.
	LastKnown *network.Organization `json:"lastKnown,omitempty"`
}

// decodedSnapshot is a snapshot with the token of the write that it came from.
type decodedSnapshot struct {
	Snapshot
	token string
}

// Snapshot returns the stored organization, which callers do not change. Every link's run needs it, so it is decoded once for each write.
func (l *Ledger) Snapshot(ctx context.Context) (Snapshot, error) {
	it, err := l.get(ctx, organizationItem)
	if err != nil {
		return Snapshot{}, err
	}
	if last := l.snapshot.Load(); last != nil && last.token == it.token {
		return last.Snapshot, nil
	}
	s, err := document[Snapshot](it)
	if err == nil {
		l.snapshot.Store(&decodedSnapshot{s, it.token})
	}
	return s, err
}

// SetSnapshot stores the organization, unless a newer reading is stored.
func (l *Ledger) SetSnapshot(ctx context.Context, s Snapshot) error {
	return change(ctx, l, organizationItem, 0, func(old *Snapshot) bool { newer := s.At.After(old.At); *old = s; return newer })
}

// Declaration is a manual start.
type Declaration struct {
	// Name is the same for the same two references, in either order.
	Name string `json:"name"`
	// Entry is a peerings entry, as JSON.
	Entry string `json:"entry"`
	// Link is what it stood for when it was made, if that cannot change.
	Link link.ID `json:"link,omitempty"`
}

// Declarations returns the manual starts.
func (l *Ledger) Declarations(ctx context.Context) ([]Declaration, error) {
	return documents[Declaration](l.query(ctx, declaredPartition))
}

// Declare stores a manual start.
func (l *Ledger) Declare(ctx context.Context, d Declaration) error {
	return l.write(ctx, l.overwrite(item{address: address{declaredPartition, d.Name}, data: encodeDocument(d)}))
}

// Undeclare deletes a manual start.
func (l *Ledger) Undeclare(ctx context.Context, name string) error {
	return l.write(ctx, l.erase(address{declaredPartition, name}))
}

// Location returns where the last sweep saw a VPC, or the zero scope.
func (l *Ledger) Location(ctx context.Context, vpc network.ID) (network.Scope, error) {
	place, err := load[network.Place](ctx, l, sharded(seenPrefix, string(vpc)))
	return place.Scope, err
}

// SetLocations stores the VPCs that are new, and forgets those that are gone from a scope that was read.
func (l *Ledger) SetLocations(ctx context.Context, vpcs []network.Place, read func(network.Scope) bool) error {
	known, err := documents[network.Place](l.queryShards(ctx, seenPrefix))
	if err != nil {
		return err
	}
	isNew := map[network.Place]bool{}
	for _, vpc := range vpcs {
		isNew[vpc] = true
	}
	for _, vpc := range known {
		if isNew[vpc] || !read(vpc.Scope) {
			delete(isNew, vpc)
		} else {
			isNew[vpc] = false
		}
	}
	changed := slices.SortedFunc(maps.Keys(isNew), network.Place.Compare)
	errs := make([]error, len(changed))
	l.Clock.Each(len(changed), 32, func(i int) {
		write := l.erase(sharded(seenPrefix, string(changed[i].ID)))
		if isNew[changed[i]] {
			write = l.overwrite(item{address: sharded(seenPrefix, string(changed[i].ID)), data: encodeDocument(changed[i])})
		}
		errs[i] = l.write(ctx, write)
	})
	return errors.Join(slices.CompactFunc(errs, func(a, b error) bool { return (a == nil) == (b == nil) })...)
}
