package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// A command has only ids, regions and ranges in it, and never a name, so nothing in it needs quoting.
// One that changes the network is given only if it stops nothing but what its finding is about.

func ec2(region network.Region, format string, args ...any) string {
	return fmt.Sprintf("aws ec2 "+format, args...) + " --region " + string(region)
}

// lookCommand shows a group's example, and changes nothing.
func (a *auditor) lookCommand(g *group) string {
	if source, destination, found := a.subnetsOn(g); found {
		return fmt.Sprintf("peerage why %s %s", source, destination)
	}
	switch w := g.way; {
	case len(w.tables) > 0:
		return searchRoutes(w.tables[0])
	case w.peering != "":
		managed, _ := list.Find([]network.Place{a.at(g.from), a.at(g.to)}, func(at network.Place) bool { return a.Manages(at.Scope) })
		return ec2(managed.Region, "describe-vpc-peering-connections --vpc-peering-connection-ids %s", w.peering)
	}
	return describeTable(g.way.entries[g.to].hop.Table)
}

func searchRoutes(table network.Place) string {
	return ec2(table.Region, "search-transit-gateway-routes --transit-gateway-route-table-id %s --filters Name=state,Values=active,blackhole", table.ID)
}

func describeTable(table network.Place) string {
	return ec2(table.Region, "describe-route-tables --route-table-ids %s", table.ID)
}

// subnetsOn finds a subnet of the example's sender, and one of its receiver that the first has a path to.
func (a *auditor) subnetsOn(g *group) (source, destination network.Place, found bool) {
	from, to := a.at(g.from), a.at(g.to)
	if a.unseen.Test(g.from) || g.way.passing || !a.Manages(to.Scope) {
		return source, destination, false
	}
	tables, _ := a.Facts.Tables(from)
	sources, _ := a.Facts.Subnets(from)
	destinations, _ := a.Facts.Subnets(to)
	for _, table := range tables {
		users := usersOf(table, tables, sources)
		if len(g.way.gateways) > 0 {
			users = list.Where(users, func(s network.Subnet) bool { return a.isAttachedNear(from, g.way.gateways[0].ID, []network.Subnet{s}) })
		}
		for _, d := range destinations {
			takesTheWay := func(p reach.Path) bool { return p.Fate == reach.Arrived && p.Destination() == to && g.way.isOf(p) }
			if len(users) > 0 && slices.ContainsFunc(a.network.FromTable(from, table.ID, d.Blocks), takesTheWay) {
				return from.At(users[0].ID), to.At(d.ID), true
			}
		}
	}
	return source, destination, false
}

// isOf reports whether a path from a VPC's table takes this way.
func (w *way) isOf(p reach.Path) bool {
	c := courseOf(p.Hops)
	return c.peering == w.peering && slices.Equal(c.tables, w.tables)
}

// blackholeCommand closes the example's way in its first gateway table. It returns "" unless all who use that table to get to
// the receiver are in the group, and the receiver's whole blocks go that way.
func (a *auditor) blackholeCommand(g *group) string {
	if len(g.way.tables) == 0 || g.way.passing || a.servesOthers(g) {
		return ""
	}
	table := g.way.tables[0]
	receiver, _ := a.ManagedVPC(a.at(g.to))
	routes := a.network.Gateway(g.way.gateways[0]).Routes(table.ID)
	arriving := g.way.entries[g.to].to
	var commands []string
	for _, block := range receiver.Blocks {
		if !slices.ContainsFunc(arriving, block.Overlaps) {
			continue
		}
		narrower := func(r network.Route) bool {
			return r.Destination.Range != block && network.Inside(r.Destination.Range, block)
		}
		existing, exists := network.RouteTo(routes, network.To(block))
		// A static route may be Peerage's, which would then take the blackhole for someone else's work.
		if !network.Covered(block, arriving) || slices.ContainsFunc(routes, narrower) || (exists && !existing.Propagated) {
			return ""
		}
		commands = append(commands, ec2(table.Region, "create-transit-gateway-route --transit-gateway-route-table-id %s --destination-cidr-block %s --blackhole", table.ID, block))
	}
	return strings.Join(commands, " && ")
}

// servesOthers reports whether the example's first table takes packets to its receiver from a sender that is not in the group.
func (a *auditor) servesOthers(g *group) bool {
	for _, w := range a.ways {
		if w.entries[g.to] == nil || !slices.Contains(w.tables, g.way.tables[0]) {
			continue
		}
		if slices.ContainsFunc(w.senders, func(from uint) bool { return w.has(from, g.to) && !g.has(from, g.to) }) {
			return true
		}
	}
	return false
}
