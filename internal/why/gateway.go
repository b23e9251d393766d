package why

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// carries reports whether an attachment passes traffic, as it does while it is being modified.
func carries(s network.AttachmentState) bool {
	return s == network.AttachmentAvailable || s == "modifying"
}

func (t *tracer) attachment(vpc network.Place, gateway network.ID) (network.Attachment, bool) {
	attachments, err := t.Facts.Attachments(vpc)
	t.read(err)
	return list.Find(attachments, func(a network.Attachment) bool { return a.Gateway == gateway && !a.State.Ended() })
}

func (t *tracer) overGateway(l leg, sent Hop, route network.Route) way {
	in, attached := t.attachment(l.from.VPC, route.Target)
	if !attached {
		return way{hops: []Hop{t.blackhole(l, sent, route, "to which "+string(l.from.VPC.ID)+" is not attached")}}
	}
	gateways, err := t.Facts.Gateways(l.from.VPC.Scope)
	t.read(err)
	gateway, seen := list.Find(gateways, func(g network.Gateway) bool { return g.ID == route.Target })
	if !seen {
		gateway = t.unshared(route.Target, l.from.VPC.Region)
	}
	w := way{hops: append([]Hop{sent}, t.enter(l, in, gateway.Place)...)}
	if w.hops[len(w.hops)-1].Verdict == Stopped {
		return w
	}
	w.hops = append(w.hops, t.cross(l, in, gateway.Place)...)
	if w.hops[len(w.hops)-1].Verdict != Flows {
		return w
	}
	w.noGroups[outbound] = "an outbound rule cannot name a group over a Transit Gateway"
	on := gateway.GroupReferences && in.Options.SecurityGroups
	if l.to.visible {
		out, _ := t.attachment(l.to.VPC, gateway.ID)
		on, w.hops = on && out.Options.SecurityGroups, append(w.hops, t.leave(l, out)...)
	}
	if !on {
		w.noGroups[inbound] = "SecurityGroupReferencingSupport is not on for " + string(gateway.ID) + " and both attachments"
	}
	return w
}

// unshared finds a gateway that an attached account no longer sees. Its account stays empty if no managed one sees it.
func (t *tracer) unshared(id network.ID, region network.Region) network.Gateway {
	gateway, _, err := search(t, network.Ref{Region: region, ID: id}, t.Facts.Gateways, func(g network.Gateway) network.ID { return g.ID })
	if _, absent := err.(*BadQuestion); !absent {
		t.read(err)
	}
	gateway.ID = id
	return gateway
}

func (t *tracer) attachedSubnets(vpc network.Place, a network.Attachment) []network.Subnet {
	subnets, err := t.Facts.Subnets(vpc)
	t.read(err)
	return slices.DeleteFunc(slices.Clone(subnets), func(s network.Subnet) bool { return !slices.Contains(a.Subnets, s.ID) })
}

// enter takes a packet to the attachment's subnet in its own zone. Of that subnet's ACL, AWS applies the inbound rules alone.
func (t *tracer) enter(l leg, in network.Attachment, gateway network.Place) []Hop {
	at, zone := l.from.VPC.At(in.ID), l.from.subnet.Zone
	if !carries(in.State) {
		return []Hop{l.hop(Stopped, at, "attachment %s is %s", in.ID, in.State).with(t.adviseAttachment(l.from, in, gateway))}
	}
	door, found := list.Find(t.attachedSubnets(l.from.VPC, in), func(s network.Subnet) bool { return s.Zone == zone })
	if !found {
		return []Hop{l.hop(Stopped, at, "attachment %s has no subnet in %s, the zone of %s", in.ID, zone, l.from.Subnet).with(t.adviseZone(l.from, in, gateway))}
	}
	switch hop := t.acl(l, l.from.VPC, door.ID, inbound); {
	case hop.Verdict != Stopped:
	case door.ID != l.from.Subnet:
		return []Hop{hop}
	default:
		t.note("%s also holds the attachment, so AWS may apply its inbound rules to what leaves for the gateway, and %s.", door.ID, hop.Text)
	}
	return []Hop{l.hop(Flows, at, "attachment %s is %s in %s", in.ID, in.State, zone)}
}

// leave takes a packet out of the far attachment. AWS picks the subnet, and applies its ACL's outbound rules alone.
func (t *tracer) leave(l leg, out network.Attachment) []Hop {
	var closed []Hop
	doors := t.attachedSubnets(l.to.VPC, out)
	for _, door := range doors {
		if door.ID == l.to.Subnet {
			continue
		}
		if hop := t.acl(l, l.to.VPC, door.ID, outbound); hop.Verdict == Stopped {
			closed = append(closed, hop)
		}
	}
	if len(closed) > 0 && len(closed) == len(doors) {
		return closed[:1]
	}
	for _, hop := range closed {
		t.note("What arrives in one zone of %s is lost: %s.", out.ID, hop.Text)
	}
	return nil
}

// cross follows the gateway's table that the attachment is associated with.
func (t *tracer) cross(l leg, in network.Attachment, gateway network.Place) []Hop {
	if gateway.Account == "" || !t.Manages(gateway.Scope) {
		return []Hop{l.hop(Unknown, gateway, "gateway %s is external, so its route tables are not visible", gateway.ID).
			with(fix("Ask its owner to check that the table of %s routes %s", in.ID, l.to.Address))}
	}
	spokes, spokesErr := t.Facts.Spokes(gateway)
	tables, tablesErr := t.Facts.GatewayTables(gateway)
	t.read(spokesErr)
	t.read(tablesErr)
	seat, _ := list.Find(spokes, func(s network.Spoke) bool { return s.Attachment == in.ID })
	table, associated := list.Find(tables, func(g network.GatewayTable) bool { return g.ID == seat.Table })
	if !associated || seat.Moving {
		return []Hop{l.hop(Stopped, gateway, "gateway %s has no route table associated with %s", gateway.ID, in.ID).with(t.adviseAssociation(l.from, in, gateway))}
	}
	at, name := gateway.At(table.ID), "gateway table "+string(table.ID)
	if table.Name != "" {
		name += " (" + network.Quote(table.Name) + ")"
	}
	route, found := t.bestRoute(at, table.Routes, l.to)
	out, _ := list.Find(spokes, func(s network.Spoke) bool { return s.Attachment == route.Target })
	sent := l.hop(Flows, at, "%s sends %s to %s of %s", name, route.Destination, route.Target, out.Resource.ID)
	switch {
	case !found:
		return []Hop{l.hop(Stopped, at, "%s has no route to %s", name, l.to.Address).with(t.advisePropagation(l, gateway, table))}
	case route.Blackhole || !carries(out.State):
		return []Hop{l.hop(Stopped, at, "%s has a blackhole for %s", name, route.Destination).with(t.adviseStaticRoute(at, route))}
	case out.Resource == l.to.VPC:
		return []Hop{sent}
	case t.forwards(out, l.to):
		return []Hop{sent.but(Unknown, "and Peerage cannot see where it goes from there").
			with(fix("Check the way on from %s, as with VPC Reachability Analyzer", out.Resource.ID))}
	}
	advice := t.advisePropagation(l, gateway, table)
	if !route.Propagated && slices.ContainsFunc(l.to.vpc.Blocks, func(b netip.Prefix) bool { return network.Inside(route.Destination.Range, b) }) {
		advice = t.adviseStaticRoute(at, route)
	}
	return []Hop{sent.but(Stopped, "which does not pass it on").with(advice)}
}

// forwards reports whether a spoke may pass on a packet that is not for it, as a VPN or an inspection VPC does.
func (t *tracer) forwards(spoke network.Spoke, to *end) bool {
	vpc := spoke.Resource
	if vpc.ID.Kind() != network.KindVPC || !t.Manages(vpc.Scope) {
		return true
	}
	attachments, err := t.Facts.Attachments(vpc)
	t.read(err)
	a, _ := list.Find(attachments, func(a network.Attachment) bool { return a.ID == spoke.Attachment })
	return slices.ContainsFunc(a.Subnets, func(subnet network.ID) bool {
		table := t.tableOf(vpc, subnet)
		route, found := t.bestRoute(table.at, table.Routes, to)
		return found && !route.Blackhole && route.Target != network.Local && route.Target.Kind() != network.KindPeering && route.Target != a.Gateway
	})
}
