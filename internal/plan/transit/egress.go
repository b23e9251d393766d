package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// checkEgress reports what stands between the VPC and the internet, and whether its segment has an egress VPC on this gateway.
func (l vpcLink) checkEgress(offered []netip.Prefix) (found bool) {
	if l.Segment.Egress == "" {
		return false
	}
	out := findForwarder(l.World, l.gateway, l.Network, l.Segment.Egress)
	if out.lacks != "" {
		l.Problem("%s gets no way to the internet: %s", l.VPC.Place, out.lacks)
		return false
	}
	vpc := out.spoke.Resource
	if !l.Manages(vpc.Scope) {
		return true // its own link says so
	}
	tables, err := l.Facts.Tables(vpc)
	if err != nil {
		l.DoWithout(err)
		return true
	}
	n := reach.New(l.World)
	for _, r := range network.IPv4Only(offered) {
		if !slices.ContainsFunc(tables, func(t network.Table) bool { return sendsTo(n, vpc, t, r, l.Key.Gateway.ID) }) {
			l.Problem("no reply from the internet gets to %s of %s, because the egress VPC %s does not route that range to the gateway. "+
				"Cover it in `destinations`, or add it to `unrouted` if the network need not route it", r, l.VPC.Place, vpc)
		}
	}
	return true
}

// withoutFirewallDoors leaves out the tables of a firewall VPC's attachment subnets. A route to the gateway there would skip the firewall.
func (l vpcLink) withoutFirewallDoors(picked []network.Table) []network.Table {
	if !l.Network.IsFirewall(l.Segment.Name) {
		return picked
	}
	all, _ := l.Facts.Tables(l.VPC.Place) // the picked ones come from the same read
	doors := tablesOfSubnets(slices.Concat(l.attachedSubnets(), l.attachments.current.Subnets), all)
	return list.Where(picked, func(t network.Table) bool {
		return !slices.ContainsFunc(doors, func(door network.Table) bool { return door.ID == t.ID })
	})
}

// reportOwnForwarding is for an egress or firewall VPC. It says where what the gateway sends there would go no further.
func (l vpcLink) reportOwnForwarding(tables []network.Table) {
	inspects := l.Network.IsFirewall(l.Segment.Name)
	current := l.attachments.current
	if inspects && l.attachments.exists() && !l.mayModify() && !current.Options.Appliance {
		l.Problem("%s is not in appliance mode, and Peerage did not make it, so nothing is steered there. Turn that option on, or run: peerage adopt %[1]s", current.ID)
	}
	for _, door := range tablesOfSubnets(l.attachedSubnets(), tables) {
		toAppliance := slices.ContainsFunc(door.Routes, func(r network.Route) bool {
			return reach.IsAppliance(r.Target) && !reach.LeadsToService(r) && !r.Blackhole
		})
		out, hasDefault := network.RouteTo(door.Routes, network.To(layout.Internet))
		switch {
		case inspects && !toAppliance:
			l.Problem("%s holds the firewall VPC's attachment, and leads to no appliance, so nothing is steered there. Route 0.0.0.0/0 in it to the firewall's endpoint or interface", l.VPC.At(door.ID))
		case l.Network.IsEgress(l.Segment.Name) && l.Segment.Egress == "" && (!hasDefault || out.Blackhole):
			l.Problem("%s holds the egress VPC's attachment, and has no default route, so no packet gets out. Route 0.0.0.0/0 in it to a NAT gateway", l.VPC.At(door.ID))
		}
	}
}
