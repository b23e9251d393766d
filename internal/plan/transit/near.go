package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// linksNear returns the gateway's entries of the other links that have a say in where packets
// to these blocks go. What it reads of the ledger does not grow with the gateway.
func (l vpcLink) linksNear(blocks []netip.Prefix) []link.Entry {
	keys := []link.Key{link.StaticRoutes(l.Key.Gateway)}
	for _, index := range link.RangeIndexes(l.Key.Gateway, blocks) {
		listed, err := l.Facts.Entries(index)
		if err != nil {
			return nil // not read yet, and a record must not be older than the guard that comes with the index
		}
		for _, e := range listed {
			if _, _, overlap := network.Overlap(blocks, e.Uses.Blocks); overlap {
				keys = append(keys, e.Key)
			}
		}
	}
	// The index lacks a link that has not run since the first release, and a block that is kept off the gateway.
	for _, vpc := range l.gateway.routedTo(blocks) {
		keys = append(keys, link.Attach(vpc, l.Key.Gateway))
	}

	var entries []link.Entry
	for _, key := range keys {
		seen := slices.ContainsFunc(entries, func(e link.Entry) bool { return e.Key.Same(key) })
		if seen || key.Same(l.Key) {
			continue
		}
		if entry, found := l.RecordOf(key).Entries()[link.OwnerAt(l.Key.Gateway)]; found {
			entries = append(entries, entry)
		}
	}
	return entries
}

// routedTo returns the VPCs to which any table has a route that overlaps these blocks.
func (g gateway) routedTo(blocks []netip.Prefix) []network.Place {
	var vpcs []network.Place
	for _, table := range g.tables {
		for _, route := range table.Routes {
			if !slices.ContainsFunc(blocks, route.Destination.Range.Overlaps) {
				continue
			}
			if to := g.spoke(route.Target).Resource; to.ID.Kind() == network.KindVPC {
				vpcs = append(vpcs, to)
			}
		}
	}
	return vpcs
}
