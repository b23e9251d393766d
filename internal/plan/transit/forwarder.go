package transit

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// forwarder is the one VPC of an egress or firewall segment on one gateway.
type forwarder struct {
	spoke network.Spoke
	// members are all the VPCs that the segment has there.
	members []network.Place
	// lacks says why nothing new may be routed to it.
	lacks string
}

// findForwarder goes by the ledger, so that only a VPC which was admitted to the segment counts.
func findForwarder(w world.World, g plan.Gateway, n config.Network, segment string) forwarder {
	name := n.Name + "/" + segment
	var f forwarder
	for _, e := range w.EntriesOf(link.SegmentIndex(g.Place, name)) {
		f.members = append(f.members, e.Key.VPC())
	}
	role := "egress VPC"
	if n.IsFirewall(segment) {
		role = "firewall VPC"
	}
	if len(f.members) == 0 {
		f.lacks = fmt.Sprintf("network %s has no %s in %s. Tag one there with peerage:transit = %s", n.Name, role, g.Region, name)
		return f
	}
	if len(f.members) > 1 {
		f.lacks = fmt.Sprintf("segment %s has %d VPCs in %s (%s), and a gateway has one %s for it. Take the others out of the segment", name, len(f.members), g.Region, list.Text(f.members), role)
		return f
	}
	f.spoke, _ = list.Find(g.Spokes, func(s network.Spoke) bool { return s.Resource == f.members[0] })
	s, _ := n.Segment(segment)
	table, _ := g.TableNamed(s.Associate) // its own link reports a missing table
	if !reach.Carries(f.spoke.State) || f.spoke.Table != table || table == "" || f.spoke.Moving {
		f.lacks = fmt.Sprintf("the %s %s is not attached in its table. See why with: peerage status --vpc %s", role, f.members[0], f.members[0].ID)
	}
	return f
}

// firewall is a forwarder, with what shows whether it inspects.
type firewall struct {
	forwarder
	gateway network.ID
	// doors are the tables of its attachment's subnets, and tables are all that it has.
	doors, tables []network.Table
	// failedReads are those of the VPC.
	failedReads []error
}

func (l vpcLink) readFirewall(g plan.Gateway, segment string) *firewall {
	f := &firewall{forwarder: findForwarder(l.World, g, l.Network, segment), gateway: g.ID}
	if f.lacks != "" {
		return f
	}
	vpc := f.spoke.Resource
	if !l.Manages(vpc.Scope) {
		f.lacks = fmt.Sprintf("the account of the firewall VPC %s cannot be entered. Check with: peerage doctor %s", vpc, vpc.Account)
		return f
	}
	attachments, attachmentsErr := l.Facts.Attachments(vpc)
	tables, tablesErr := l.Facts.Tables(vpc)
	attachment, _ := list.Find(attachments, func(a network.Attachment) bool { return a.ID == f.spoke.Attachment })
	f.tables = tables
	f.doors = tablesOfSubnets(attachment.Subnets, tables)
	f.failedReads = list.Except([]error{attachmentsErr, tablesErr}, []error{nil})
	switch {
	case len(f.failedReads) > 0:
		f.lacks = fmt.Sprintf("the firewall VPC %s cannot be read", vpc)
	case !attachment.Options.Appliance:
		f.lacks = fmt.Sprintf("the attachment of the firewall VPC %s is not in appliance mode. See why with: peerage status --vpc %s", vpc, vpc.ID)
	}
	return f
}

// tablesOfSubnets returns the tables that these subnets use, each once.
func tablesOfSubnets(subnets []network.ID, tables []network.Table) []network.Table {
	return list.Where(tables, func(t network.Table) bool {
		return slices.ContainsFunc(subnets, func(subnet network.ID) bool {
			its, _ := network.TableOf(subnet, tables)
			return its.ID == t.ID
		})
	})
}

// whyNotFor says why the firewall would not inspect the packets for a range and send them back to the gateway, or returns "".
func (f *firewall) whyNotFor(w world.World, to netip.Prefix) string {
	vpc, n := f.spoke.Resource, reach.New(w)
	for _, door := range f.doors {
		for _, share := range n.Split(vpc.Scope, door.Routes, []netip.Prefix{to}) {
			box := share.Route.Target
			if !reach.IsAppliance(box) || share.Route.Blackhole {
				return fmt.Sprintf("%s of the firewall VPC %s does not lead %s to an appliance. Route 0.0.0.0/0 there to the firewall's endpoint or interface", door.ID, vpc, to)
			}
			if !slices.ContainsFunc(f.tablesAfter(w, box), func(t network.Table) bool { return sendsTo(n, vpc, t, to, f.gateway) }) {
				return fmt.Sprintf("the firewall VPC %s does not route %s from %s back to the gateway. Give the appliance's subnet a table of its own that peerage:subnets picks, "+
					"and cover that range in `destinations`, or add it to `unrouted` if the network need not route it", vpc, to, box)
			}
		}
	}
	return ""
}

// tablesAfter returns the table of an appliance's subnet, or if that is not known, all that it may be.
func (f *firewall) tablesAfter(w world.World, box network.ID) []network.Table {
	subnet, _ := reach.SubnetOfBox(w, f.spoke.Resource, box) // after a failed read it is not known
	if subnet == "" {
		return f.tables
	}
	return tablesOfSubnets([]network.ID{subnet}, f.tables)
}

// sendsTo reports whether a VPC's table sends all of a range to a gateway.
func sendsTo(n *reach.Network, vpc network.Place, table network.Table, to netip.Prefix, gateway network.ID) bool {
	return !slices.ContainsFunc(n.Split(vpc.Scope, table.Routes, []netip.Prefix{to}), func(s reach.Share) bool { return s.Route.Target != gateway })
}
