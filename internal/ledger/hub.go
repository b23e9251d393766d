package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/peerage/peerage/internal/link"
)

var (
	sweepItem        = address{"HUB", "SWEEP"}
	fullSweepItem    = address{"HUB", "FULL"}
	configItem       = address{"HUB", "CONFIG"}
	organizationItem = address{"HUB", "ORGANIZATION"}
)

const declaredPartition = "DECLARED"

// LeaseSweep takes or renews the right to sweep until a time, and reports whether it did. A time in the past releases it.
func (l *Ledger) LeaseSweep(ctx context.Context, holder string, until time.Time) (held bool, err error) {
	return l.lease(ctx, sweepItem, 0, holder, until)
}

// Sweeper returns the lease of the last sweep.
func (l *Ledger) Sweeper(ctx context.Context) (link.Lease, error) {
	return load[link.Lease](ctx, l, sweepItem)
}

// FullSweep says when a sweep last read everything, and under which config.
type FullSweep struct {
	At     time.Time `json:"at"`
	Config string    `json:"config"`
}

// LastFullSweep returns the zero value if there has been none.
func (l *Ledger) LastFullSweep(ctx context.Context) (FullSweep, error) {
	return load[FullSweep](ctx, l, fullSweepItem)
}

// SetFullSweep records a sweep that has read everything.
func (l *Ledger) SetFullSweep(ctx context.Context, s FullSweep) error {
	return l.write(ctx, l.overwrite(item{address: fullSweepItem, data: encodeDocument(s)}))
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

// Declaration is a manual start.
type Declaration struct {
	// Name is the same for the same two references, in either order.
	Name string `json:"name"`
	// Entry is a peerings entry, as JSON.
	Entry string `json:"entry"`
	// Link is what it stood for when it was made, if that cannot change.
	Link link.ID `json:"link,omitempty"`
}

// Declarations returns the manual starts, and the items among them that cannot be read.
func (l *Ledger) Declarations(ctx context.Context) (sound []Declaration, damaged []*Damaged, err error) {
	items, err := l.query(ctx, declaredPartition)
	for _, it := range items {
		if d := orEmpty[Declaration](it); d.Name == it.sk && json.Valid([]byte(d.Entry)) {
			sound = append(sound, d)
		} else {
			damaged = append(damaged, it.damaged(errors.New("it is not a manual start")))
		}
	}
	return sound, damaged, err
}

// Declare stores a manual start.
func (l *Ledger) Declare(ctx context.Context, d Declaration) error {
	return l.write(ctx, l.overwrite(item{address: address{declaredPartition, d.Name}, data: encodeDocument(d)}))
}

// Undeclare deletes a manual start.
func (l *Ledger) Undeclare(ctx context.Context, name string) error {
	return l.write(ctx, l.erase(address{declaredPartition, name}))
}
