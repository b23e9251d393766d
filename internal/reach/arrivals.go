package reach

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// arrival says where the packets for one range end up.
type arrival struct {
	to          netip.Prefix
	vpc         network.Place
	translation translation
}

// arrivals are in the order of their ranges.
type arrivals []arrival

func arrivalsOf(paths []Path, start network.Place) arrivals {
	var all arrivals
	for _, p := range paths {
		if !p.delivers() {
			continue
		}
		for _, to := range p.To {
			all = append(all, arrival{to: to, vpc: p.Destination(), translation: p.translation(start)})
		}
	}
	slices.SortStableFunc(all, func(a, b arrival) int { return a.to.Compare(b.to) })
	return all
}

// within returns the arrivals for the addresses of one range, each narrowed to those.
func (all arrivals) within(p netip.Prefix) arrivals {
	var found arrivals
	for bits := range p.Bits() {
		wider := netip.PrefixFrom(p.Addr(), bits).Masked()
		for i := all.first(wider); i < len(all) && all[i].to == wider; i++ {
			narrowed := all[i]
			narrowed.to = p
			found = append(found, narrowed)
		}
	}
	for i := all.first(p); i < len(all) && network.Inside(all[i].to, p); i++ {
		found = append(found, all[i])
	}
	return found
}

// first returns the position of a range, or of the first that comes after it.
func (all arrivals) first(p netip.Prefix) int {
	i, _ := slices.BinarySearchFunc(all, p, func(a arrival, p netip.Prefix) int { return a.to.Compare(p) })
	return i
}
