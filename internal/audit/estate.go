package audit

import (
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// estate is what some managed scopes have. A read that failed adds nothing.
type estate struct {
	// scopes are those whose VPCs could be listed.
	scopes []network.Scope
	vpcs   []network.VPC
	// connected are the VPCs that have a peering or an attachment.
	connected []network.Place
	// peerings are the active ones, each once.
	peerings []network.Peering
	// gateways are those that the scopes own.
	gateways []network.Gateway
	// attachments are those of the VPCs that carry traffic.
	attachments []attachment
}

type attachment struct {
	network.Attachment
	vpc network.Place
}

func readEstate(w world.World, scopes []network.Scope) estate {
	var e estate
	listed := map[network.ID]bool{}
	for _, scope := range scopes {
		vpcs, err := w.Facts.VPCs(scope.At(""))
		if err != nil {
			continue // whatever else is asked here would fail too
		}
		e.scopes = append(e.scopes, scope)
		e.gateways = append(e.gateways, gatewaysOwnedBy(w, scope)...)
		if len(vpcs) == 0 {
			continue
		}
		peerings := activePeerings(w, scope)
		for _, p := range peerings {
			if !listed[p.ID] {
				listed[p.ID] = true
				e.peerings = append(e.peerings, p)
			}
		}
		for _, vpc := range vpcs {
			e.addVPC(w, vpc, peerings)
		}
	}
	return e
}

func (e *estate) addVPC(w world.World, vpc network.VPC, peerings []network.Peering) {
	e.vpcs = append(e.vpcs, vpc)
	connected := slices.ContainsFunc(peerings, func(p network.Peering) bool { return p.Requester.ID == vpc.ID || p.Accepter.ID == vpc.ID })
	attachments, _ := w.Facts.Attachments(vpc.Place)
	for _, a := range attachments {
		if reach.Carries(a.State) {
			e.attachments = append(e.attachments, attachment{Attachment: a, vpc: vpc.Place})
			connected = true
		}
	}
	if connected {
		e.connected = append(e.connected, vpc.Place)
		askForRoutes(w, vpc.Place)
	}
}

// askForRoutes has what it takes to follow a VPC's packets read in one round, before anything is followed.
func askForRoutes(w world.World, vpc network.Place) {
	_, _ = w.Facts.Tables(vpc)
	_, _ = w.Facts.Subnets(vpc)
}

func gatewaysOwnedBy(w world.World, scope network.Scope) []network.Gateway {
	all, _ := w.Facts.Gateways(scope)
	owned := list.Where(all, func(g network.Gateway) bool { return g.Scope == scope && g.Available })
	slices.SortFunc(owned, func(a, b network.Gateway) int { return a.Compare(b.Place) }) // AWS lists them in any order
	for _, g := range owned {
		_ = gatewayErr(w, g.Place) // so that it is read in this round
	}
	return owned
}

func activePeerings(w world.World, scope network.Scope) []network.Peering {
	all, _ := w.Facts.Peerings(scope)
	return list.Where(all, func(p network.Peering) bool { return p.State == network.PeeringActive })
}

// awaitsReads reports whether the caller will be run again, so that any work done now would be lost.
func awaitsReads(w world.World) bool { return len(w.Facts.Missing) > 0 }

// networkOf returns the network as it is. It also finds a gateway that is no longer shared with a VPC, which leaves the attachment working.
func networkOf(w world.World) *reach.Network {
	owners := map[network.Region]map[network.ID]network.Place{}
	n := reach.New(w)
	n.FindGateway = func(id network.ID, region network.Region) network.Place {
		if owners[region] == nil {
			owners[region] = gatewaysIn(w, region)
		}
		return owners[region][id]
	}
	return n
}

func gatewaysIn(w world.World, region network.Region) map[network.ID]network.Place {
	found := map[network.ID]network.Place{}
	scopes, _ := w.Scopes()
	for _, scope := range scopes {
		if scope.Region != region {
			continue
		}
		gateways, _ := w.Facts.Gateways(scope)
		for _, g := range gateways {
			found[g.ID] = g.Place
		}
	}
	return found
}
