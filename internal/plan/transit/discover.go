package transit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// AskedBy returns the attachments that a VPC's tags ask for.
func (Kind) AskedBy(w world.World, vpc world.End) ([]plan.Found, error) {
	var found []plan.Found
	for _, tag := range vpc.Tags.Transits {
		n, _ := w.Config.Network(tag.Network) // parsing the tag checked the network
		gateway, err := w.GatewayFor(n, vpc.Region)
		if gateway.ID != "" {
			found = append(found, plan.Found{Key: link.Attach(vpc.Place, gateway)})
			continue
		}
		key := link.UnmetTag(link.Transit, vpc.Place, "network "+n.Name)
		why := cmp.Or(err, world.NoGateway(n, vpc.Region))
		found = append(found, plan.Notice(key, link.Blocked, fmt.Sprintf("%s on %s: %v", tag.Key, vpc.Place, why)))
	}
	return found, nil
}

// Declared returns the links of the gateways' static routes, which an event in one VPC reaches through Dependants.
// If the policy denies anything, it also returns a link for every attached VPC, so that a denied path is listed whoever made it.
func (Kind) Declared(w world.World, only *network.VPC) []plan.Found {
	if only != nil {
		return nil
	}
	var found []plan.Found
	for _, gateway := range gatewaysWithStaticRoutes(w) {
		found = append(found, plan.Found{Key: link.StaticRoutes(gateway)})
	}
	if w.Policy().Denies() {
		found = append(found, attachedVPCs(w)...)
	}
	return found
}

func attachedVPCs(w world.World) []plan.Found {
	var found []plan.Found
	for _, gateway := range w.ConfiguredGateways() {
		if !w.Manages(gateway.Scope) {
			continue
		}
		spokes, _ := w.Facts.Spokes(gateway) // the sweep reports a failed read
		for _, spoke := range spokes {
			if spoke.Resource.ID.Kind() == network.KindVPC {
				found = append(found, plan.Found{Key: link.Attach(spoke.Resource, gateway)})
			}
		}
	}
	return found
}

func gatewaysWithStaticRoutes(w world.World) []network.Place {
	var gateways []network.Place
	for _, n := range w.Config.Transit {
		if len(n.Routes) == 0 {
			continue
		}
		for _, region := range w.Config.Regions {
			if gateway, _ := w.GatewayFor(n, region); gateway.ID != "" { // the network's attachments report a missing gateway
				gateways = append(gateways, gateway)
			}
		}
	}
	return gateways
}

// TouchedBy is for an attachment or a table in a gateway's account. It finds the attachment's
// VPC, and has the static routes of that account's gateways checked in any case.
func (Kind) TouchedBy(w world.World, resource network.Place) plan.Touched {
	var touched plan.Touched
	if kind := resource.ID.Kind(); kind != network.KindAttachment && kind != network.KindGatewayTable {
		return touched
	}
	for _, n := range w.Config.Transit {
		gateway, _ := w.GatewayFor(n, resource.Region) // failed reads are reported by the links that they concern
		if gateway.Scope != resource.Scope {
			continue
		}
		touched.Links = append(touched.Links, link.StaticRoutes(gateway))
		spokes, _ := w.Facts.Spokes(gateway)
		for _, spoke := range spokes {
			if spoke.Attachment == resource.ID {
				touched.VPCs = append(touched.VPCs, spoke.Resource)
				touched.Found = true
			}
		}
	}
	return touched
}

// Dependants returns what rests on attachments that are about to change: the rules and shields of the gateway's other VPCs, and its static routes.
func (Kind) Dependants(w world.World, running, planned []plan.Plan) []link.Key {
	var keys []link.Key
	for _, gateway := range changingGateways(running) {
		for _, e := range w.EntriesOf(link.OwnerAt(gateway)) {
			if restsOnOthers(e.Uses.Placement) {
				keys = append(keys, e.Key)
			}
		}
		for i := range planned { // these may be too new for the ledger to have them
			if p := &planned[i]; p.Key.Gateway == gateway && restsOnOthers(p.Memory.Placement) {
				keys = append(keys, p.Key)
			}
		}
		if slices.Contains(gatewaysWithStaticRoutes(w), gateway) {
			keys = append(keys, link.StaticRoutes(gateway))
		}
	}
	return keys
}

func changingGateways(running []plan.Plan) []network.Place {
	var gateways []network.Place
	for i := range running {
		p := &running[i]
		if p.Key.Kind == link.Transit && len(p.Changes) > 0 && !slices.Contains(gateways, p.Key.Gateway) {
			gateways = append(gateways, p.Key.Gateway)
		}
	}
	return gateways
}

func restsOnOthers(p *link.Placement) bool { return p != nil && (p.Rules || p.Shields) }
