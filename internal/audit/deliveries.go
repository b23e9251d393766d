package audit

import (
	"net/netip"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// deliveries are where one gateway table takes packets. They are worked out once for all the VPCs that use the table.
type deliveries struct {
	// all are in the order of their ranges.
	all []delivery
	// incomplete says that some of the packets could not be followed to their end.
	incomplete bool
	byRange    map[netip.Prefix]map[*way]*bitset.BitSet
}

type delivery struct {
	to       netip.Prefix
	way      *way
	receiver uint
}

func (t *traffic) deliveriesOf(g *reach.Gateway, table network.ID) *deliveries {
	if known := t.byTable[table]; known != nil {
		return known
	}
	d := &deliveries{byRange: map[netip.Prefix]map[*way]*bitset.BitSet{}}
	doubts := newDoubts(t)
	for _, p := range t.network.FromGatewayTable(g, table, reach.Everywhere) {
		sound, whole := doubts.soundHops(p)
		d.incomplete = d.incomplete || !whole
		for i, hop := range p.Hops[:sound] {
			if !t.isReceiver(hop.Enters) {
				continue
			}
			if isGateway(hop.Enters) {
				t.foreign[hop.Enters] = true
			}
			c := courseOf(p.Hops[:i+1])
			c.passing = !isFor(p, i)
			way, receiver := t.enter(c, hop, p.To)
			for _, to := range p.To {
				d.all = append(d.all, delivery{to: to, way: way, receiver: receiver})
			}
		}
	}
	slices.SortStableFunc(d.all, func(a, b delivery) int { return a.to.Compare(b.to) })
	t.byTable[table] = d
	return d
}

// isReceiver reports whether getting into a place counts. A managed gateway only passes packets on.
func (t *traffic) isReceiver(at network.Place) bool {
	if isGateway(at) {
		return t.isForeign(at)
	}
	return at.ID != ""
}

// isFor reports whether a path's packets are for the VPC that one of its hops enters.
func isFor(p reach.Path, hop int) bool {
	entersMore := slices.ContainsFunc(p.Hops[hop+1:], func(later reach.Hop) bool { return later.Enters.ID != "" })
	return p.Fate == reach.Arrived && !entersMore
}

// within returns who gets the packets for a range, by each way. Callers do not change it.
func (d *deliveries) within(r netip.Prefix) map[*way]*bitset.BitSet {
	if known := d.byRange[r]; known != nil {
		return known
	}
	found := map[*way]*bitset.BitSet{}
	take := func(one delivery) {
		if found[one.way] == nil {
			found[one.way] = &bitset.BitSet{}
		}
		found[one.way].Set(one.receiver)
	}
	for bits := range r.Bits() {
		wider := netip.PrefixFrom(r.Addr(), bits).Masked()
		for i := d.first(wider); i < len(d.all) && d.all[i].to == wider; i++ {
			take(d.all[i])
		}
	}
	for i := d.first(r); i < len(d.all) && network.Inside(d.all[i].to, r); i++ {
		take(d.all[i])
	}
	d.byRange[r] = found
	return found
}

// first returns the position of a range, or of the first that comes after it.
func (d *deliveries) first(r netip.Prefix) int {
	i, _ := slices.BinarySearchFunc(d.all, r, func(one delivery, r netip.Prefix) int { return one.to.Compare(r) })
	return i
}
