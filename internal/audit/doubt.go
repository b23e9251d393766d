package audit

import (
	"cmp"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Where a read has failed, package reach follows every table that may be the one, which is right for a guard.
// An audit must not report such a path, nor take the lack of one for a fact.

// doubts finds the hops that rest on a failed read. It remembers its answers, since thousands of paths pass the same tables.
type doubts struct {
	*traffic
	hasUnreadList map[network.ID]bool
	isUnread      map[network.Place]bool
}

func newDoubts(t *traffic) doubts {
	return doubts{traffic: t, hasUnreadList: map[network.ID]bool{}, isUnread: map[network.Place]bool{}}
}

// soundHops returns how many of the first hops of a path from a gateway table are known, and whether its end is too.
func (d doubts) soundHops(p reach.Path) (sound int, whole bool) {
	var in network.Place
	for i, hop := range p.Hops {
		if d.restsOnUnreadList(hop, in) {
			return i, false
		}
		endsAtGateway := i == len(p.Hops)-1 && isGateway(hop.Enters)
		if endsAtGateway || d.leadsIntoUnread(hop, in) {
			return i + 1, false
		}
		in = cmp.Or(hop.Enters, in)
	}
	return len(p.Hops), true
}

func (d doubts) restsOnUnreadList(hop reach.Hop, in network.Place) bool {
	if _, known := d.hasUnreadList[hop.Table.ID]; !known {
		d.hasUnreadList[hop.Table.ID] = listsErr(d.World, hop.Table.Scope, d.routesOf(hop, in)) != nil
	}
	return d.hasUnreadList[hop.Table.ID]
}

func (d doubts) routesOf(hop reach.Hop, in network.Place) []network.Route {
	if hop.Gateway.ID != "" {
		return d.network.Gateway(hop.Gateway).Routes(hop.Table.ID)
	}
	return tableOf(d.World, in, hop.Table.ID).Routes
}

// leadsIntoUnread reports whether it is unknown what becomes of the packets after a hop.
func (d doubts) leadsIntoUnread(hop reach.Hop, in network.Place) bool {
	target := hop.Route.Target
	switch {
	case reach.IsNAT(target), target.Kind() == network.KindInterface:
		_, err := reach.SubnetOfBox(d.World, in, target)
		return err != nil
	case target.Kind() == network.KindGateway:
		at, managed := d.network.Locate(target, in.Scope)
		return !managed || d.cannotRead(at)
	case hop.Gateway.ID == "", hop.Route.Propagated && isVPC(hop.Enters):
		return false
	}
	return d.cannotRead(hop.Enters)
}

// cannotRead reports whether a place is a gateway whose routes are unknown, or a managed VPC that a read failed for.
func (d doubts) cannotRead(at network.Place) bool {
	if _, known := d.isUnread[at]; !known {
		switch {
		case isGateway(at):
			d.isUnread[at] = !d.Manages(at.Scope) || gatewayErr(d.World, at) != nil
		case isVPC(at) && !d.isExternal(at):
			d.isUnread[at] = !d.Manages(at.Scope) || vpcErr(d.World, at) != nil
		}
	}
	return d.isUnread[at]
}

// vpcErr returns a failure among the reads by which packets are followed in a VPC.
func vpcErr(w world.World, vpc network.Place) error {
	_, tablesErr := w.Facts.Tables(vpc)
	_, subnetsErr := w.Facts.Subnets(vpc)
	_, attachmentsErr := w.Facts.Attachments(vpc)
	_, peeringsErr := w.Facts.Peerings(vpc.Scope)
	return cmp.Or(tablesErr, subnetsErr, attachmentsErr, peeringsErr)
}

func gatewayErr(w world.World, gateway network.Place) error {
	_, tablesErr := w.Facts.GatewayTables(gateway)
	_, spokesErr := w.Facts.Spokes(gateway)
	return cmp.Or(tablesErr, spokesErr)
}

// listsErr returns a failure to read the prefix lists of a table. Without them, it is unknown which of its routes wins.
func listsErr(w world.World, user network.Scope, routes []network.Route) error {
	var failure error
	for _, r := range routes {
		if r.Destination.List != "" && !reach.LeadsToService(r) {
			_, err := w.Facts.PrefixList(user.At(r.Destination.List))
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

func tableOf(w world.World, vpc network.Place, id network.ID) network.Table {
	tables, _ := w.Facts.Tables(vpc)
	table, _ := list.Find(tables, func(t network.Table) bool { return t.ID == id })
	return table
}
