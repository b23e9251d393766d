package reach_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct{ name, routes, to, want string }{
		{"no route", "10.1.0.0/16 x", "10.2.0.0/16", "[10.2.0.0/16]"},
		{"a wider route", "10.0.0.0/8 x", "10.2.0.0/16", "x[10.2.0.0/16]"},
		{"a narrower route", "10.2.0.0/17 x", "10.2.0.0/16", "[10.2.128.0/17] x[10.2.0.0/17]"},
		{"the longest prefix", "10.0.0.0/8 x, 10.2.0.0/17 y, 10.2.0.0/18 z", "10.2.0.0/16", "x[10.2.128.0/17] y[10.2.64.0/18] z[10.2.0.0/18]"},
		{"two holes in one route", "10.2.0.0/16 x, 10.2.0.0/18 y, 10.2.192.0/18 z", "10.2.0.0/16", "x[10.2.64.0/18 10.2.128.0/18] y[10.2.0.0/18] z[10.2.192.0/18]"},
		{"length outranks priority", "10.0.0.0/8 x, 10.2.0.0/16 y propagated", "10.2.0.0/16", "y[10.2.0.0/16]"},
		{"static before propagated", "10.2.0.0/16 x propagated, 10.2.0.0/16 y", "10.2.0.0/16", "y[10.2.0.0/16]"},
		{"a range before a list", "pl-1 x, 10.2.0.0/16 y", "10.2.0.0/15", "x[10.3.0.0/16] y[10.2.0.0/16]"},
		{"a list before propagated", "10.2.0.0/16 x propagated, pl-1 y", "10.2.0.0/16", "y[10.2.0.0/16]"},
		{"a list's entry has its own length", "10.0.0.0/8 x, pl-1 y", "10.0.0.0/14", "x[10.0.0.0/15] y[10.2.0.0/16 10.3.0.0/16]"},
		{"an endpoint's list", "0.0.0.0/0 x, pl-s3 vpce-1", "52.216.0.0/16", "vpce-1[52.216.0.0/16]"},
		{"IPv6", "::/0 x, 2001:db8::/33 y", "2001:db8::/32", "x[2001:db8:8000::/33] y[2001:db8::/33]"},
		{"the families stay apart", "0.0.0.0/0 x", "0.0.0.0/0 ::/0", "[::/0] x[0.0.0.0/0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := star()
			f.about(facts.PrefixList, east.At("pl-1")).PrefixList = ranges("10.2.0.0/16 10.3.0.0/16")
			f.about(facts.PrefixList, east.At("pl-s3")).PrefixList = ranges("52.216.0.0/15")
			table := routes(strings.Split(c.routes, ",")...)
			for range 2 { // the order of the routes does not matter
				var shares []reach.Share
				f.ask(func(n *reach.Network) { shares = n.Split(east, table, ranges(c.to)) })
				var got []string
				for _, share := range shares {
					got = append(got, fmt.Sprintf("%s%v", share.Route.Target, share.To))
				}
				slices.Sort(got)
				want(t, strings.Join(got, " "), c.want)
				slices.Reverse(table)
			}
		})
	}
}

func TestSplitGivesEachAddressToItsLongestPrefixAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	address := func(last int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(last)}) }
	for range 200 {
		var table []network.Route
		for range random.IntN(8) {
			table = append(table, network.Route{Destination: network.To(netip.PrefixFrom(address(random.IntN(64)), 25+random.IntN(8)).Masked())})
		}
		var shares []reach.Share
		star().ask(func(n *reach.Network) { shares = n.Split(east, table, ranges("10.0.0.0/26")) })
		for last := range 64 {
			var longest netip.Prefix
			for _, r := range table {
				if p := r.Destination.Range; p.Contains(address(last)) && p.Bits() > longest.Bits() {
					longest = p
				}
			}
			var got []netip.Prefix
			for _, share := range shares {
				if slices.ContainsFunc(share.To, func(p netip.Prefix) bool { return p.Contains(address(last)) }) {
					got = append(got, share.Route.Destination.Range)
				}
			}
			if len(got) != 1 || got[0] != longest {
				t.Fatalf("%v gives %s to %v", table, address(last), got)
			}
		}
	}
}
