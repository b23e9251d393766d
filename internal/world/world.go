// Package world answers questions about the network and about what people ask of it: which accounts
// are managed, which VPC a reference names, and which options apply between two VPCs. The planner
// and `peerage why` both ask here, so they cannot disagree. It makes no AWS call.
package world

import (
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// World is everything that a decision rests on.
type World struct {
	Config *config.Config
	Facts  *facts.View
	Now    time.Time
}

// The three functions below return no error. If the ledger is yet to be read, the caller is run
// again once it has been. If the read fails, the step ends before the caller's result is used.

// RecordOf returns a link's record. A link that the ledger does not have gets an empty one.
func (w World) RecordOf(key link.Key) *link.Record {
	if record, _ := w.Facts.Record(key.ID()); record != nil {
		return record
	}
	return &link.Record{Key: key, State: link.Removed}
}

// EntriesOf returns the links that are listed under an owner.
func (w World) EntriesOf(owner link.Owner) []link.Entry {
	entries, _ := w.Facts.Entries(owner)
	return entries
}

// ManualStarts returns the peerings that operators started by hand, and have not disconnected.
func (w World) ManualStarts() []config.Peering {
	entries, _ := w.Facts.Declared()
	return entries
}

// ManagedVPC returns a VPC if it is managed, exists and can be read.
func (w World) ManagedVPC(at network.Place) (vpc network.VPC, found bool) {
	if !w.Manages(at.Scope) {
		return network.VPC{}, false
	}
	if vpcs, _ := w.Facts.VPCs(at); len(vpcs) > 0 {
		return vpcs[0], true
	}
	return network.VPC{}, false
}
