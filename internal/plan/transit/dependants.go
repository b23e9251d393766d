package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Dependants returns what rests on attachments that are about to change: the rules and the withheld ranges of the network's other VPCs, and the gateway's static routes.
func (Kind) Dependants(w world.World, running, planned []plan.Plan) []link.Key {
	var keys []link.Key
	for _, gateway := range changingGateways(running) {
		for _, e := range placedLinks(w, gateway) {
			if restsOnOthers(e.Uses.Placement) {
				keys = append(keys, e.Key)
			}
		}
		all := w.WithPeered(gateway)
		for i := range planned { // these may be too new for the ledger to have them
			if p := &planned[i]; slices.Contains(all, p.Key.Gateway) && restsOnOthers(p.Memory.Placement) {
				keys = append(keys, p.Key)
			}
		}
		if slices.Contains(gatewaysWithStaticRoutes(w), gateway) {
			keys = append(keys, link.StaticRoutes(gateway))
		}
	}
	return keys
}

// changingGateways returns those on which an attachment changes, or a VPC begins or ends to forward.
func changingGateways(running []plan.Plan) []network.Place {
	var gateways []network.Place
	for i := range running {
		p := &running[i]
		changes := len(p.Changes) > 0 || p.Turn.Lingers || p.Turn.Leads != ""
		if p.Key.Kind == link.Transit && changes && !slices.Contains(gateways, p.Key.Gateway) {
			gateways = append(gateways, p.Key.Gateway)
		}
	}
	return gateways
}

func restsOnOthers(p *link.Placement) bool { return p != nil && (p.Rules || p.Withholds) }

// placedLinks returns the entries of the attachments of a gateway, and of those that it is peered with.
func placedLinks(w world.World, gateway network.Place) []link.Entry {
	var entries []link.Entry
	for _, at := range w.WithPeered(gateway) {
		entries = append(entries, list.Where(w.EntriesOf(link.OwnerAt(at)), func(e link.Entry) bool { return e.Uses.Placement != nil })...)
	}
	return entries
}

// Followers returns every attachment of a network in which a gateway peering, an egress VPC or a firewall has work.
func (Kind) Followers(w world.World, running []plan.Plan) []link.Key {
	var keys []link.Key
	seen := map[network.Place]bool{}
	for i := range running {
		p := &running[i]
		if p.Turn.Leads == "" || p.Observed {
			continue
		}
		if p.Memory.Placement != nil && p.Memory.Placement.Withholds {
			keys = append(keys, p.Key) // its own routes wait for another that leads, and it may be too new for the ledger
		}
		for _, gateway := range list.Except(p.Key.Places(), p.Key.Ends) {
			if seen[gateway] {
				continue
			}
			seen[gateway] = true
			for _, e := range placedLinks(w, gateway) {
				if !e.Key.Same(p.Key) {
					keys = append(keys, e.Key)
				}
			}
		}
	}
	return keys
}
