package plan

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

func via(cidr string, target network.ID) []network.Route {
	return []network.Route{{Destination: routeTo(cidr).Destination, Target: target}}
}

func reserving(key link.Key, cidr string) []*link.Record {
	return []*link.Record{{Key: key, Claims: link.Claims{{Resource: routeTo(cidr), Stage: link.Reserved}}}}
}

// Each case asks for one route, to 10.2.0.0/16 over pcx-1.
func TestRoutes(t *testing.T) {
	const wanted, narrower = "10.2.0.0/16", "10.2.1.0/24"
	ours := func(cidr, target string) link.Claims { return link.Claims{made(routeTo(cidr), target)} }
	worn := ours(wanted, "pcx-1")
	worn[0].Repairs = []time.Time{now, now, now}
	peering := link.Pair(web, db.At("vpc-0ccc3333"))
	transit := link.Attach(web, db.At("tgw-1"))
	for name, tc := range map[string]struct {
		routes []network.Route
		claims link.Claims
		others []*link.Record

		op            link.Op
		refusal, note string
		prunesClaim   bool
	}{
		"a missing route is added":             {op: link.Add},
		"ours is in place":                     {routes: via(wanted, "pcx-1"), claims: ours(wanted, "pcx-1")},
		"the owner's own is not taken over":    {routes: via(wanted, "pcx-1")},
		"ours moves to the new connection":     {routes: via(wanted, "pcx-0"), claims: ours(wanted, "pcx-0"), op: link.Replace},
		"someone else moved ours there":        {routes: via(wanted, "pcx-1"), claims: ours(wanted, "pcx-0"), prunesClaim: true},
		"someone else moved ours away":         {routes: via(wanted, "tgw-1"), claims: ours(wanted, "pcx-1"), refusal: "it goes to tgw-1", prunesClaim: true},
		"a foreign route keeps our narrow one": {routes: append(via(wanted, "tgw-1"), via(narrower, "pcx-1")...), claims: ours(narrower, "pcx-1"), refusal: "it goes to tgw-1"},
		"an obstacle keeps our narrow one":     {routes: append(via("10.2.2.0/24", "pcx-9"), via(narrower, "pcx-1")...), claims: ours(narrower, "pcx-1"), refusal: "overlaps the route to 10.2.2.0/24 over pcx-9"},
		"our own old route is no obstacle":     {routes: via(narrower, "pcx-0"), claims: ours(narrower, "pcx-0"), op: link.Add, prunesClaim: true},
		"a peering reserved an overlap":        {others: reserving(peering, narrower), refusal: string(peering.ID())},
		"an attachment reserved the same":      {others: reserving(transit, wanted), refusal: string(transit.ID())},
		"an attachment may overlap":            {others: reserving(transit, "10.0.0.0/8"), op: link.Add},
		"our own reservation is no obstacle":   {others: reserving(pair, wanted), op: link.Add},
		"the table is full":                    {routes: slices.Repeat(via("10.9.0.0/16", "tgw-1"), 1000), refusal: "quota"},
		"the table has one place left":         {routes: slices.Repeat(via("10.9.0.0/16", "tgw-1"), 999), op: link.Add},
		"IPv6 has its own quota":               {routes: slices.Repeat(via("2001:db8::/56", "tgw-1"), 1000), op: link.Add},
		"another tool keeps deleting it":       {claims: worn, refusal: "after 3 repairs"},
		"a wider route loses traffic":          {routes: via("0.0.0.0/0", "tgw-1"), op: link.Add, note: "takes traffic from the wider route to 0.0.0.0/0 over tgw-1"},
		"a narrower route keeps its traffic":   {routes: via(narrower, "tgw-1"), op: link.Add, note: "10.2.1.0/24 still goes to tgw-1, which is more specific"},
		"the internet route needs no remark":   {routes: via("0.0.0.0/0", "igw-1"), op: link.Add},
	} {
		t.Run(name, func(t *testing.T) {
			b := NewBuilder(worldWith(tc.others...), owning(tc.claims...), Options{})
			to := []network.Destination{routeTo(wanted).Destination}
			_, err := b.Routes(Routing{VPC: web, Tables: []network.Table{{ID: "rtb-1", Routes: tc.routes}}, Destinations: to, Target: "pcx-1"})
			carriesSome := tc.refusal == "" || slices.ContainsFunc(tc.claims, func(c link.Claim) bool { return c.Destination.String() == narrower })
			if (err == nil) != carriesSome || !strings.Contains(b.Problems(), tc.refusal) {
				t.Errorf("got the error %v, want %q", err, tc.refusal)
			}
			p := b.Finish(Outcome{})
			change, _ := list.Find(p.Changes, func(c link.Change) bool { return c.Target == "pcx-1" })
			remark, _ := list.Find(p.Notes, func(n Note) bool { return !n.LeftAlone })
			check(t, "change", change.Op, tc.op)
			check(t, "note", remark.Text, tc.note)
			check(t, "new claims", p.Keep, nil)
			for _, c := range tc.claims {
				check(t, "prunes the claim", !b.Wants(c.Resource), tc.prunesClaim)
			}
		})
	}
}

func TestADestinationIsRoutedIfAnyTableTakesIt(t *testing.T) {
	b := NewBuilder(worldWith(), owning(), Options{})
	taken := via("10.2.0.0/16", "tgw-1")
	tables := []network.Table{{ID: "rtb-1", Routes: taken}, {ID: "rtb-2", Routes: slices.Concat(taken, via("10.3.0.0/16", "tgw-1"))}}
	routed, err := b.Routes(Routing{VPC: web, Tables: tables, Destinations: []network.Destination{oldRoute.Destination, newRoute.Destination}, Target: "pcx-1"})
	check(t, "error", err, nil)
	check(t, "routed", routed, []network.Destination{newRoute.Destination})
	check(t, "problems", len(b.problems), 3)
}

func TestSelectSubnets(t *testing.T) {
	block := func(cidr string) []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix(cidr)} }
	subnets := []network.Subnet{
		{ID: "subnet-a", Blocks: block("10.1.2.0/24"), Tags: network.Tags{"tier": "app"}},
		{ID: "subnet-b", Blocks: block("10.1.1.0/24")},
		{ID: "subnet-c", Blocks: block("10.1.3.0/24")},
	}
	tables := []network.Table{{ID: "rtb-main", Main: true}, {ID: "rtb-ab", Subnets: []network.ID{"subnet-a", "subnet-b"}}, {ID: "rtb-idle"}}
	for name, tc := range map[string]struct {
		choice config.Subnets
		tables []network.ID
		ranges string
		notes  []Note
	}{
		"a table picks all its subnets":   {config.Subnets{IDs: []network.ID{"rtb-ab"}}, []network.ID{"rtb-ab"}, "10.1.1.0/24, 10.1.2.0/24", nil},
		"a table needs no subnet":         {config.Subnets{IDs: []network.ID{"rtb-idle"}}, []network.ID{"rtb-idle"}, "", nil},
		"the main table serves the rest":  {config.Subnets{IDs: []network.ID{"subnet-c"}}, []network.ID{"rtb-main"}, "10.1.3.0/24", nil},
		"a selector that matches nothing": {config.Subnets{Selector: network.Selector{{Key: "tier", Value: "db"}}}, nil, "", nil},
		"a shared table is pointed out": {
			config.Subnets{Selector: network.Selector{{Key: "tier", Value: "app"}}}, []network.ID{"rtb-ab"}, "10.1.2.0/24",
			[]Note{{About: "table rtb-ab", Text: "also serves subnet-b, which peerage:subnets leaves out"}},
		},
	} {
		got := selectSubnets(tc.choice, subnets, tables)
		check(t, name, got.Tables, list.Where(tables, func(table network.Table) bool { return slices.Contains(tc.tables, table.ID) }))
		check(t, name, list.Text(got.Ranges), tc.ranges)
		check(t, name, got.notes, tc.notes)
	}
}

// someRanges returns up to three ranges in first.0.0.0/22, so that they often meet. None is smaller than a /26.
func someRanges(random *rand.Rand, first byte) (ranges []netip.Prefix) {
	for range random.IntN(4) {
		address := netip.AddrFrom4([4]byte{first, 0, byte(random.IntN(4)), byte(random.IntN(256))})
		ranges = append(ranges, netip.PrefixFrom(address, 22+random.IntN(5)).Masked())
	}
	return ranges
}

func TestOnlyWhatIsPermittedIsRouted(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 5000 {
		public := i%2 == 0
		first := map[bool]byte{true: 8, false: 10}[public]
		ranges := someRanges(random, first)
		permit := Permit{Approved: someRanges(random, first), Bounds: someRanges(random, first), Bounded: i%4 < 2}
		permitted, unapproved := permit.Split(ranges)
		for n := 0; n < 1024; n += 64 {
			address := netip.AddrFrom4([4]byte{first, 0, byte(n >> 8), byte(n)})
			in := func(ranges []netip.Prefix) bool {
				return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) })
			}
			needsNoApproval := !public && (!permit.Bounded || in(permit.Bounds))
			want := in(ranges) && (in(permit.Approved) || needsNoApproval)
			unreported := in(ranges) && !want && !in(unapproved)
			if in(permitted) != want || unreported {
				t.Fatalf("%s: of %v, %+v permits %v and leaves %v to approve", address, ranges, permit, permitted, unapproved)
			}
		}
	}
}
