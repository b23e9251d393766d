package audit

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// course is what packets pass between leaving one VPC and getting into another.
type course struct {
	// tables are those of gateways, in order, and gateways are theirs.
	tables, gateways []network.Place
	// peering is set if the last hop is over one.
	peering network.ID
	// through are the VPCs that forward the packets, and inspectors those of them that pass them to an appliance.
	through, inspectors []network.Place
	// carriers are the gateway peerings, NAT gateways and appliances on the way, and the attachments of the VPCs that forward.
	carriers []network.ID
	// passing says that the packets are not for the place that they get into. Its owner sees them all the same.
	passing bool
	// assumption, if set, is what the course depends on that routes cannot show.
	assumption string
}

// The assumptions.
const (
	byAppliance = "That depends on what an appliance on the way does with them, which routes cannot show."
	byBouncing  = "That depends on a gateway sending them back over the peering that they came by."
)

// way is a course, with who sends packets along it to whom. All the VPCs of a segment share a few ways.
type way struct {
	course
	pairs
	// entries has how the packets get into each receiver, by its number.
	entries map[uint]*entry
}

// entry is the last hop into a receiver, and the addresses that take it.
type entry struct {
	hop reach.Hop
	to  []netip.Prefix
}

// kind is the one by which policy rules apply.
func (c course) kind() link.Kind {
	if len(c.gateways) == 0 {
		return link.Peering
	}
	return link.Transit
}

func (c course) key() string {
	return fmt.Sprint(c.tables, c.gateways, c.peering, c.carriers, c.passing, c.assumption)
}

// place returns the same text for a course and for the one that leads back.
func (c course) place() string {
	return fmt.Sprint(distinct(c.gateways), c.peering, distinct(c.through), c.assumption)
}

// courseOf describes the hops of a path up to one that enters a receiver.
func courseOf(hops []reach.Hop) course {
	var c course
	translated := false
	for i, hop := range hops {
		target := hop.Route.Target
		switch {
		case hop.Assumed:
			c.assumption = byAppliance
		case i > 0 && isGateway(hop.Enters) && hop.Enters == hops[i-1].Gateway:
			c.assumption = byBouncing
		}
		if hop.Gateway.ID != "" {
			c.tables = append(c.tables, hop.Table)
			c.gateways = append(c.gateways, hop.Gateway)
			translated = false
		}
		switch {
		case target.Kind() == network.KindPeering:
			c.peering = target
			// A peering takes another VPC's packets only once they have been given an address of this one.
			if len(c.through) > 0 && !translated {
				c.assumption = byAppliance
			}
		case reach.IsNAT(target):
			c.carriers = append(c.carriers, target)
			translated = true
		case reach.IsAppliance(target) && len(c.through) > 0:
			c.carriers = append(c.carriers, target)
			c.inspectors = append(c.inspectors, c.through[len(c.through)-1])
		case hop.Enters.ID != "" && i < len(hops)-1:
			c.carriers = append(c.carriers, target)
			if isVPC(hop.Enters) {
				c.through = append(c.through, hop.Enters)
			}
		}
	}
	return c
}

// pairs has the receivers of each sender, all by their numbers in a roll.
type pairs struct {
	// senders are in the order in which they were added.
	senders   []uint
	receivers map[uint]*bitset.BitSet
}

func (p *pairs) add(from uint, to *bitset.BitSet) {
	if p.receivers == nil {
		p.receivers = map[uint]*bitset.BitSet{}
	}
	if p.receivers[from] == nil {
		p.receivers[from] = &bitset.BitSet{}
		p.senders = append(p.senders, from)
	}
	p.receivers[from].InPlaceUnion(to)
	p.receivers[from].Clear(from)
}

func (p *pairs) has(from, to uint) bool {
	return p.receivers[from] != nil && p.receivers[from].Test(to)
}

// without returns the members of a set that are not yet receivers of a sender.
func (p *pairs) without(from uint, to *bitset.BitSet) *bitset.BitSet {
	if p.receivers[from] == nil {
		return to
	}
	return to.Difference(p.receivers[from])
}

// count takes a pair once, whichever of its two sends.
func (p *pairs) count() int {
	count := 0
	for from, receivers := range p.receivers {
		for to := range receivers.EachSet() {
			if from < to || !p.has(to, from) {
				count++
			}
		}
	}
	return count
}

// members returns all senders and receivers.
func (p *pairs) members() *bitset.BitSet {
	all := &bitset.BitSet{}
	for from, receivers := range p.receivers {
		all.Set(from).InPlaceUnion(receivers)
	}
	return all
}

func only(member uint) *bitset.BitSet { return (&bitset.BitSet{}).Set(member) }

func distinct(places []network.Place) []network.Place {
	return slices.Compact(slices.SortedFunc(slices.Values(places), network.Place.Compare))
}
