package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// linksNear returns the entries of the network's links that have reserved a range which overlaps these, and of the gateway's static
// routes. What it reads does not grow with the gateway. A link that is not indexed yet is known by what the gateway shows.
func (l vpcLink) linksNear(ranges []netip.Prefix) []link.Entry {
	keys := []link.Key{link.StaticRoutes(l.Key.Gateway)}
	for _, index := range l.indexesOf(ranges) {
		listed, err := l.Facts.Entries(index)
		if err != nil {
			return nil // not read yet, and what is read next must not be older than the guard that comes with this index
		}
		for _, e := range listed {
			_, _, overlaps := network.Overlap(ranges, e.Uses.Blocks)
			if overlaps && !e.Key.Same(l.Key) && !slices.ContainsFunc(keys, e.Key.Same) {
				keys = append(keys, e.Key)
			}
		}
	}
	var entries []link.Entry
	for _, key := range keys {
		if entry, found := l.RecordOf(key).Entries()[link.OwnerAt(key.Gateway)]; found {
			entries = append(entries, entry)
		}
	}
	return entries
}

// indexesOf returns the indexes of these ranges on every gateway of the network, those of the leadGateway first.
func (l vpcLink) indexesOf(ranges []netip.Prefix) []link.Owner {
	var indexes []link.Owner
	for _, gateway := range slices.SortedFunc(slices.Values(l.WithPeered(l.Key.Gateway)), network.Place.Compare) {
		indexes = append(indexes, link.RangeIndexes(gateway, ranges)...)
	}
	return indexes
}

// leadGateway is the one whose indexes guard the whole network, so that two regions cannot take one range at once.
func (l vpcLink) leadGateway() network.Place {
	return slices.MinFunc(l.WithPeered(l.Key.Gateway), network.Place.Compare)
}
