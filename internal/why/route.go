package why

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// way is a leg's hops from the first route table to the far VPC.
type way struct {
	hops []Hop
	carrier
}

// carrier is what takes a packet from one VPC to the other, as far as security groups care.
type carrier struct {
	// noGroups says, by direction, why a rule that names a group of the other VPC does not work over it.
	noGroups [2]string
}

func (t *tracer) route(l leg) way {
	from, to := l.from, l.to
	switch {
	case from.VPC.ID == "":
		return way{hops: []Hop{l.hop(Unknown, from.VPC, "%s is in no VPC that Peerage can see, so its routes and filters are not visible", from.Address).
			with(fix("Check the address. If it is right, check that side where it is run"))}}
	case !from.visible:
		return way{hops: []Hop{l.hop(Unknown, from.VPC, "%s is external, so its routes, network ACLs and security groups are not visible", from.VPC.ID).
			with(fix("Ask account %s to check that %s routes %s back over the connection, and admits the traffic", from.VPC.Account, from.VPC.ID, to.Address))}}
	case from.Subnet == to.Subnet:
		return way{hops: []Hop{l.hop(Flows, from.VPC.At(from.Subnet), "%s holds both ends, so no route or network ACL applies", from.Subnet)}}
	}
	table := t.tableOf(from.VPC, from.Subnet)
	route, found := t.bestRoute(table.at, table.Routes, to)
	if !found {
		return way{hops: []Hop{l.hop(Stopped, table.at, "route table %s has no route to %s", table.ID, to.Address).with(t.adviseRoute(l, table.ID))}}
	}
	sent := l.hop(Flows, table.at, "route table %s sends %s to %s", table.ID, route.Destination, route.Target)
	switch route.Target.Kind() {
	case network.KindPeering:
		return t.overPeering(l, sent, route)
	case network.KindGateway:
		return t.overGateway(l, sent, route)
	}
	return way{hops: []Hop{t.elsewhere(l, sent, route)}}
}

type placedTable struct {
	network.Table
	at network.Place
}

func (t *tracer) tableOf(vpc network.Place, subnet network.ID) placedTable {
	tables, err := t.Facts.Tables(vpc)
	t.read(err)
	table, _ := network.TableOf(subnet, tables)
	return placedTable{table, vpc.At(table.ID)}
}

// bestRoute picks as AWS does: the longest prefix, then a static range, then a prefix list, then a propagated route.
func (t *tracer) bestRoute(table network.Place, routes []network.Route, to *end) (best network.Route, found bool) {
	var longest netip.Prefix
	for _, r := range routes {
		for _, p := range t.ranges(table.Scope, r.Destination) {
			t.noteSplit(to, p, table.ID)
			if p.Contains(to.Address) && (p.Bits() > longest.Bits() || p.Bits() == longest.Bits() && priority(r) > priority(best)) {
				best, longest = r, p
			}
		}
	}
	return best, longest.IsValid()
}

func priority(r network.Route) int {
	switch {
	case r.Propagated:
		return 0
	case r.Destination.List != "":
		return 1
	}
	return 2
}

// ranges returns what a range or a prefix list stands for.
func (t *tracer) ranges(user network.Scope, d network.Destination) []netip.Prefix {
	if d.Range.IsValid() || d.List == "" {
		return []netip.Prefix{d.Range}
	}
	ranges, err := t.Facts.PrefixList(user.At(d.List))
	t.read(err)
	return ranges
}

// toInternet are the targets that take a private address nowhere.
var toInternet = []network.Kind{"igw", "eigw", "nat", "cagw"}

// elsewhere judges a route to anything but a peering or a Transit Gateway.
func (t *tracer) elsewhere(l leg, sent Hop, route network.Route) Hop {
	private := l.to.Address.Is4() && !network.IsPublic(netip.PrefixFrom(l.to.Address, 32))
	switch {
	case route.Target == network.Local && l.from.VPC == l.to.VPC:
		return sent
	case route.Target == network.Local:
		return sent.but(Stopped, "so the packet never leaves "+string(l.from.VPC.ID)).with(overlapAdvice(l))
	case route.Blackhole:
		return t.blackhole(l, sent, route, "which is gone")
	case l.to.VPC.ID != "" && private && slices.Contains(toInternet, route.Target.Kind()):
		return sent.but(Stopped, "which does not lead to "+string(l.to.VPC.ID)).with(t.adviseRoute(l, sent.Resource))
	}
	advice := fix("Check the way on from %s, as with VPC Reachability Analyzer", route.Target)
	if known := t.troubled(t.peeringLink(l)); known.Fix != "" {
		advice = known
	}
	return sent.but(Unknown, "and Peerage cannot see where it goes from there").with(advice)
}

func (h Hop) but(v Verdict, how string) Hop {
	h.Verdict, h.Text = v, h.Text+", "+how
	return h
}

func (t *tracer) blackhole(l leg, sent Hop, route network.Route, why string) Hop {
	return sent.but(Stopped, why+": the route is a blackhole").with(t.adviseWrongRoute(l, sent.Resource, route))
}

func (t *tracer) overPeering(l leg, sent Hop, route network.Route) way {
	peerings, err := t.Facts.Peerings(l.from.VPC.Scope)
	t.read(err)
	p, found := list.Find(peerings, func(p network.Peering) bool { return p.ID == route.Target })
	at, far := l.from.VPC.At(p.ID), p.Requester
	if far.Place == l.from.VPC {
		far = p.Accepter
	}
	switch {
	case !found:
		return way{hops: []Hop{t.blackhole(l, sent, route, "which is gone")}}
	case !p.State.Live():
		return way{hops: []Hop{t.blackhole(l, sent, route, "which is "+string(p.State))}}
	case far.Place != l.to.VPC && (l.to.VPC.ID != "" || len(far.Blocks) > 0):
		how := "and a peering carries nothing on beyond its far VPC"
		if contains(far.Blocks, l.to.Address) {
			how = "which has " + l.to.Address.String() + " too"
		}
		return way{hops: []Hop{sent, l.hop(Stopped, at, "peering %s leads to %s, %s", p.ID, far.Place, how).with(t.adviseWrongRoute(l, sent.Resource, route))}}
	case p.State != network.PeeringActive:
		return way{hops: []Hop{sent, l.hop(Stopped, p.Accepter.At(p.ID), "peering %s is %s", p.ID, p.State).with(t.advisePending(p))}}
	case route.Blackhole:
		return way{hops: []Hop{t.blackhole(l, sent, route, "which does not carry it")}}
	}
	w := way{hops: []Hop{sent, l.hop(Flows, at, "peering %s is active, and leads to %s", p.ID, far.ID)}}
	if far.Region != l.from.VPC.Region {
		const why = "a group cannot be named across regions"
		w.noGroups = [2]string{why, why}
	}
	return w
}
