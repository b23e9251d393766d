package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// linksNear returns the gateway's entries of the links that have reserved a range which overlaps these blocks, and of its
// static routes. What it reads does not grow with the gateway. A link that is not indexed yet is known by what the gateway shows.
func (l vpcLink) linksNear(blocks []netip.Prefix) []link.Entry {
	keys := []link.Key{link.StaticRoutes(l.Key.Gateway)}
	for _, index := range link.RangeIndexes(l.Key.Gateway, blocks) {
		listed, err := l.Facts.Entries(index)
		if err != nil {
			return nil // not read yet, and a record must not be older than the guard that comes with the index
		}
		for _, e := range listed {
			_, _, overlaps := network.Overlap(blocks, e.Uses.Blocks)
			if overlaps && !e.Key.Same(l.Key) && !slices.ContainsFunc(keys, e.Key.Same) {
				keys = append(keys, e.Key)
			}
		}
	}
	var entries []link.Entry
	for _, key := range keys {
		if entry, found := l.RecordOf(key).Entries()[link.OwnerAt(l.Key.Gateway)]; found {
			entries = append(entries, entry)
		}
	}
	return entries
}
