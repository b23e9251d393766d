package planner

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// heirs returns the links that may be waiting for a range which one of the `running` links is
// about to give up, in a VPC's table or in a gateway's. `planned` are all the links that were looked at.
func heirs(w world.World, running, planned []plan.Plan) []link.Key {
	freed := freedPlaces(running)
	var found []link.Key
	for _, place := range slices.SortedFunc(maps.Keys(freed), network.Place.Compare) {
		for _, e := range w.EntriesOf(link.OwnerAt(place)) {
			// A gateway's entries have no state. There, a link that waits has no placement.
			unplaced := place == e.Key.Gateway && e.Uses.Placement == nil
			if (unplaced || lacksSomething(e.State)) && inherits(e.Key, freed[place]) {
				found = append(found, e.Key)
			}
		}
	}
	for i := range planned { // these may be too new for the ledger to have them
		p := &planned[i]
		inheritsAt := func(place network.Place) bool { return inherits(p.Key, freed[place]) }
		if lacksSomething(p.State) && (slices.ContainsFunc(p.Key.Ends, inheritsAt) || inheritsAt(p.Key.Gateway)) {
			found = append(found, p.Key)
		}
	}
	return found
}

// freedPlaces returns the VPCs and gateways in which ranges are given up, each with the links that do that.
func freedPlaces(running []plan.Plan) map[network.Place][]link.ID {
	freed := map[network.Place][]link.ID{}
	for i := range running {
		p := &running[i]
		for _, place := range placesFreedBy(p) {
			if !slices.Contains(freed[place], p.ID) {
				freed[place] = append(freed[place], p.ID)
			}
		}
	}
	return freed
}

func placesFreedBy(p *plan.Plan) []network.Place {
	if p.Observed || p.Held() {
		return nil
	}
	if p.Turn.Lingers { // its removals come up later in its run
		return p.Key.Places()
	}
	var places []network.Place
	for _, c := range p.Changes {
		if c.Op == link.Remove && (c.Type == link.Route || c.Type == link.Propagation || c.Type == link.GatewayRoute) {
			places = append(places, c.Of)
		}
	}
	return places
}

func lacksSomething(state link.State) bool { return state == link.Blocked || state == link.Degraded }

// inherits reports whether a link could have routes, and another link is among those that give some up.
func inherits(key link.Key, givers []link.ID) bool {
	return key.Form == link.FormJoin && slices.ContainsFunc(givers, func(giver link.ID) bool { return giver != key.ID() })
}
