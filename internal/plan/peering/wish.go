package peering

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// wishText spells out why a connection is requested. Ledgers keep its digest with each rejected request, so
// any change to this text would repeat all of those. A new field may be added only where it is not zero.
func wishText(wish link.Wish, options config.Options, ownBlocks, peerBlocks []netip.Prefix) string {
	who := fmt.Sprintf("{%t %s %s %s}", wish.Declared, list.Bracketed(wish.Asks[:]), list.Bracketed(wish.Consents[:]), list.Bracketed(wish.Requested[:]))
	subnets := fmt.Sprintf("{%s %s}", options.Subnets.Selector, list.Bracketed(options.Subnets.IDs))
	cidrs := fmt.Sprintf("{%s %s}", list.Bracketed(options.CIDRs.Include), list.Bracketed(options.CIDRs.Exclude))
	how := fmt.Sprintf("{%s %s %s %s %s}", subnets, cidrs, options.DNS, options.Name, tagsText(options.Tags))
	return strings.Join([]string{who, how, list.Bracketed(ownBlocks), list.Bracketed(peerBlocks)}, " ")
}

func tagsText(tags network.Tags) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, key+":"+tags[key])
	}
	return "map" + list.Bracketed(pairs)
}
