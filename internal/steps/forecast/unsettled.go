package forecast

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// unsettled returns the VPCs and links that the next survey has to look at. It leaves out a connected link that nothing has changed near.
// It also leaves out one that has just been made, if nothing has been taken away, since all else that is new has been judged against it.
//
// A link's plan rests on its own VPCs and gateways, on the other links that those have, and on where these lead.
// Packets go on from gateway to gateway, so a change on one counts for all.
func (f *forecaster) unsettled() (vpcs []network.Place, keys []link.Key) {
	near := f.withNeighbours(f.stirred)
	f.stirred = map[network.Place]bool{}
	ends := map[network.Place]bool{}
	for _, l := range f.inOrder {
		justMade := l.isNew && !f.tookAway
		if !l.latest.atRest || (touches(l.Key, near) && !justMade) {
			keys = append(keys, l.Key)
			mark(l.Key, ends)
		}
		l.isNew = false
	}
	return list.Where(f.vpcs, func(vpc network.Place) bool { return ends[vpc] }), keys
}

// withNeighbours adds the VPCs on any gateway if one has changed, and then all that a link joins to any of these.
func (f *forecaster) withNeighbours(stirred map[network.Place]bool) map[network.Place]bool {
	aGatewayHasChanged := slices.ContainsFunc(f.inOrder, func(l *Link) bool { return hasGateway(l.Key) && touches(l.Key, stirred) })
	for _, l := range f.inOrder {
		if aGatewayHasChanged && hasGateway(l.Key) {
			mark(l.Key, stirred)
		}
	}
	near := maps.Clone(stirred)
	for _, l := range f.inOrder {
		if touches(l.Key, stirred) {
			mark(l.Key, near)
		}
	}
	return near
}

func hasGateway(key link.Key) bool { return key.Gateway.ID != "" || len(key.Gateways) > 0 }

func touches(key link.Key, places map[network.Place]bool) bool {
	return slices.ContainsFunc(key.Places(), func(at network.Place) bool { return places[at] })
}

func mark(key link.Key, places map[network.Place]bool) {
	for _, at := range key.Places() {
		places[at] = true
	}
}
