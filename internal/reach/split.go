package reach

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Share is the addresses that one route of a table takes. The zero route stands for those that none takes.
type Share struct {
	Route network.Route
	To    []netip.Prefix
}

// entry is one range of a route. A route to a prefix list has several.
type entry struct {
	prefix netip.Prefix
	route  int
}

// Split shares addresses out among a table's routes, as AWS does: the longest prefix wins, then a static
// range, then a prefix list, then a propagated route. `user` is the scope of the table's owner.
func (n *Network) Split(user network.Scope, routes []network.Route, to []netip.Prefix) []Share {
	entries := n.entriesOf(user, routes, to)
	// Most questions are about one VPC's range, which one route takes whole.
	if last := len(entries) - 1; last >= 0 && len(to) == 1 && network.Inside(to[0], entries[last].prefix) {
		return []Share{{Route: routes[entries[last].route], To: to}}
	}
	taken := make([][]netip.Prefix, len(routes))
	var routed []netip.Prefix
	for i, e := range entries {
		// The entries are in order, so those inside this one come straight after it.
		var moreSpecific []netip.Prefix
		for _, next := range entries[i+1:] {
			if !e.prefix.Overlaps(next.prefix) {
				break
			}
			moreSpecific = append(moreSpecific, next.prefix)
		}
		taken[e.route] = append(taken[e.route], network.Common(network.Without(e.prefix, moreSpecific), to)...)
		routed = append(routed, e.prefix)
	}
	var shares []Share
	for i, route := range routes {
		if len(taken[i]) > 0 {
			shares = append(shares, Share{Route: route, To: taken[i]})
		}
	}
	if unrouted := network.AllWithout(to, routed); len(unrouted) > 0 {
		shares = append(shares, Share{To: unrouted})
	}
	return shares
}

// entriesOf returns the ranges that concern the addresses, in order, each with the route that wins it.
func (n *Network) entriesOf(user network.Scope, routes []network.Route, to []netip.Prefix) []entry {
	var entries []entry
	add := func(prefix netip.Prefix, route int) {
		if slices.ContainsFunc(to, prefix.Overlaps) {
			entries = append(entries, entry{prefix: prefix, route: route})
		}
	}
	for i := range routes {
		if routes[i].Destination.List == "" {
			add(routes[i].Destination.Range, i)
			continue
		}
		for _, prefix := range n.rangesOfList(user, routes[i], to) {
			add(prefix, i)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(a.prefix.Compare(b.prefix), cmp.Compare(priority(routes[b.route]), priority(routes[a.route])))
	})
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.prefix == b.prefix })
}

func (n *Network) rangesOfList(user network.Scope, route network.Route, to []netip.Prefix) []netip.Prefix {
	// Nearly every table has a list for S3 or DynamoDB. Those are public, so private ranges can do without reading them.
	if route.Target.Kind() == kindEndpoint && !slices.ContainsFunc(to, mayBePublic) {
		return nil
	}
	ranges, err := n.world.Facts.PrefixList(user.At(route.Destination.List))
	n.note(err)
	return ranges
}

func mayBePublic(p netip.Prefix) bool { return network.IsPublic(p) || network.IsIPv6(p) }

func priority(r network.Route) int {
	switch {
	case r.Propagated:
		return 0
	case r.Destination.List != "":
		return 1
	}
	return 2
}
