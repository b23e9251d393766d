package planner

import (
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/gateways"
	"github.com/peerage/peerage/internal/plan/transit"
	"github.com/peerage/peerage/internal/world"
)

// An attachment's plan finds other links in the ledger: the gateway peerings, egress VPCs and firewalls that its routes lead through,
// and the VPCs that its rules name. A recovery or an adoption plans on a ledger that does not have them yet, and so supposes them first.

// Leaders returns the network's gateway peerings, and the attachments that these VPCs ask for as egress VPCs or firewalls.
func Leaders(w world.World, vpcs []network.Place) []link.Key {
	keys := plan.KeysOf(gateways.Kind{}.Declared(w, nil))
	for _, vpc := range vpcs {
		keys = append(keys, transit.ForwardingLinks(w, vpc)...)
	}
	return keys
}

// AfterRun returns a link's record with the memory that a run would give it. It returns nil if the link has its place in the tables already.
func AfterRun(w world.World, key link.Key) *link.Record {
	record := *w.RecordOf(key)
	if record.Memory.Placement != nil || record.Memory.Arrivals[0] != "" || record.Unsupported() != nil {
		return nil
	}
	record.Memory = byKind(w, &record, plan.Options{Recovering: true}).Memory
	return &record
}

// Suppose has later plans of other links see what AfterRun has returned. The store must have the whole ledger.
func Suppose(read *facts.Store, records []*link.Record) {
	for _, record := range records {
		switch {
		case record == nil:
		case len(record.Key.Gateways) > 0:
			read.Put(facts.Query{Topic: facts.Record, Name: string(record.Key.ID())}, &facts.Answer{Record: record})
		case record.Memory.Placement != nil:
			gateway := record.Key.Gateway
			supposeEntry(read, record, link.OwnerAt(gateway))
			supposeEntry(read, record, link.SegmentIndex(gateway, record.Memory.Placement.Segment))
		}
	}
}

func supposeEntry(read *facts.Store, record *link.Record, owner link.Owner) {
	entry, found := record.Entries()[owner]
	if !found {
		return
	}
	listed, _ := read.View().Entries(owner)
	others := list.Where(listed, func(e link.Entry) bool { return !e.Key.Same(record.Key) })
	read.Put(facts.Query{Topic: facts.Entries, Name: string(owner)}, &facts.Answer{Entries: append(others, entry)})
}
