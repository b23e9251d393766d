package planner

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Heirs returns the links that may be waiting for a range which one of the `running` links is
// about to give up, in a VPC's table or in a gateway's. `planned` are all the links that were looked at.
func Heirs(w world.World, running, planned []plan.Plan) []link.Key {
	freed := freedPlaces(running)
	var heirs []link.Key
	for _, place := range slices.SortedFunc(maps.Keys(freed), network.Place.Compare) {
		for _, e := range w.EntriesOf(link.OwnerAt(place)) {
			// A gateway's entries have no state. There, a link that waits has no placement.
			unplaced := place == e.Key.Gateway && e.Uses.Placement == nil
			if (unplaced || lacksSomething(e.State)) && inherits(e.Key, freed[place]) {
				heirs = append(heirs, e.Key)
			}
		}
	}
	for i := range planned { // these may be too new for the ledger to have them
		p := &planned[i]
		inheritsAt := func(place network.Place) bool { return inherits(p.Key, freed[place]) }
		if lacksSomething(p.State) && (slices.ContainsFunc(p.Key.Ends, inheritsAt) || inheritsAt(p.Key.Gateway)) {
			heirs = append(heirs, p.Key)
		}
	}
	return heirs
}

// freedPlaces returns the VPCs and gateways in which ranges are given up, each with the links that do that.
func freedPlaces(running []plan.Plan) map[network.Place][]link.ID {
	freed := map[network.Place][]link.ID{}
	for i := range running {
		p := &running[i]
		for _, c := range p.Changes {
			freesRange := c.Op == link.Remove && (c.Type == link.Route || c.Type == link.Propagation)
			if freesRange && !p.Observed && !p.Held() && !slices.Contains(freed[c.Of], p.ID) {
				freed[c.Of] = append(freed[c.Of], p.ID)
			}
		}
	}
	return freed
}

func lacksSomething(state link.State) bool { return state == link.Blocked || state == link.Degraded }

// inherits reports whether a link could have routes, and another link is among those that give some up.
func inherits(key link.Key, givers []link.ID) bool {
	return key.Form == link.FormJoin && slices.ContainsFunc(givers, func(giver link.ID) bool { return giver != key.ID() })
}
