package guard

import (
	"fmt"
	"net/netip"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// Taking says whose traffic a new route to a VPC's range would take, given the paths of the packets to that range
// now. It returns "" if that is nobody's. A VPN or an appliance counts only for a range that is added to a live
// link: when two owners first connect, taking their traffic off those is usually the point.
func Taking(paths []reach.Path, to netip.Prefix, owner network.Place, addedLater bool) string {
	for _, p := range paths {
		first := p.Hops[0].Route
		if keeps := first.Destination.Range.Bits() > to.Bits(); keeps {
			continue // a more specific route keeps its traffic
		}
		destination := p.Destination()
		switch {
		case p.Fate == reach.Arrived && destination.ID != "" && destination != owner:
			return fmt.Sprintf("packets that now go to %s", destination)
		case !addedLater:
		case p.Appliance() != "":
			return fmt.Sprintf("packets that now go to the appliance %s", p.Appliance())
		case p.Fate == reach.Unseen && destination != owner:
			return fmt.Sprintf("packets that now leave by %s", p.Last().Route.Target)
		}
	}
	return ""
}
