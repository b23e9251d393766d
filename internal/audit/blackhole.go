package audit

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// deadRoute is a route of a VPC whose target is gone, or not ready.
type deadRoute struct {
	table network.Table
	route network.Route
}

// blackholes has a finding for each VPC and dead target, and for each gateway table that drops packets for no cause that can be seen.
func (a *auditor) blackholes() []Finding {
	var findings []Finding
	for _, vpc := range a.estate.vpcs {
		tables, _ := a.Facts.Tables(vpc.Place)
		dead := deadRoutes(tables)
		for len(dead) > 0 {
			target := dead[0].route.Target
			sameTarget := func(d deadRoute) bool { return d.route.Target == target }
			findings = append(findings, a.deadTarget(vpc.Place, list.Where(dead, sameTarget)))
			dead = slices.DeleteFunc(dead, sameTarget)
		}
	}
	for _, g := range a.estate.gateways {
		if gatewayErr(a.World, g.Place) != nil {
			continue
		}
		tables, _ := a.Facts.GatewayTables(g.Place)
		for _, table := range tables {
			dropped := a.unexplainedBlackholes(g.Place, table)
			if len(dropped) == 0 {
				continue
			}
			// What a table for VPNs alone drops concerns no VPC, unless it is a VPC's addresses.
			if f := a.gatewayBlackhole(g.Place, table.ID, dropped); len(f.VPCs) > 0 || !a.servesOnlyPremises(g.Place, table.ID) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func deadRoutes(tables []network.Table) []deadRoute {
	var dead []deadRoute
	for _, table := range tables {
		for _, route := range table.Routes {
			if route.Blackhole {
				dead = append(dead, deadRoute{table: table, route: route})
			}
		}
	}
	return dead
}

func (a *auditor) deadTarget(vpc network.Place, dead []deadRoute) Finding {
	first := dead[0]
	f := Finding{Kind: Blackhole, Cause: "A route leads to something that is gone or not ready", VPCs: []network.ID{vpc.ID}, Resources: []network.ID{first.route.Target}}
	f.Text = fmt.Sprintf("Table %s of %s sends %s to %s, which drops it.", first.table.ID, a.whose(vpc), first.route.Destination, first.route.Target)
	if len(dead) > 1 {
		f.Text += fmt.Sprintf(" The VPC has %d such routes.", len(dead))
	}
	for _, d := range dead {
		f.Resources = append(f.Resources, d.table.ID)
	}
	switch {
	case a.ledger.routes[tableRoute{first.table.ID, first.route.Destination}]:
		f.Fix = "The route is Peerage's, and a sweep repairs or removes it. See how its link stands:"
		f.Command = statusOf(vpc)
	case a.isLeftover(vpc, first):
		f.Fix = fmt.Sprintf("Point each such route at what has replaced %s. If nothing has, sign in to %s and delete them, as here for one:", first.route.Target, a.account(vpc.Account))
		f.Command = ec2(vpc.Region, "delete-route --route-table-id %s --destination-cidr-block %s", first.table.ID, first.route.Destination)
	case first.route.Target.Kind() == network.KindGateway:
		f.Fix = fmt.Sprintf("The VPC has no working attachment to %s. Attach it, or point the route elsewhere. Signed in to %s, see the table:", a.label(first.route.Target), a.account(vpc.Account))
		f.Command = describeTable(vpc.At(first.table.ID))
	default:
		f.Fix = fmt.Sprintf("Restore %s, or point the route at something that works. Signed in to %s, see the table:", first.route.Target, a.account(vpc.Account))
		f.Command = describeTable(vpc.At(first.table.ID))
	}
	return f
}

// isLeftover reports whether a route is to a peering that has ended, and deleting it would hand its packets to no other route.
func (a *auditor) isLeftover(vpc network.Place, d deadRoute) bool {
	to := d.route.Destination.Range
	if d.route.Target.Kind() != network.KindPeering || !to.Addr().Is4() {
		return false
	}
	peerings, err := a.Facts.Peerings(vpc.Scope)
	mayComeUp := slices.ContainsFunc(peerings, func(p network.Peering) bool { return p.ID == d.route.Target && p.State.Live() })
	wouldTakeOver := func(r network.Route) bool {
		covers := r.Destination.List != "" || network.Inside(to, r.Destination.Range)
		return r != d.route && covers && !reach.LeadsToInternet(r.Target) && !reach.LeadsToService(r)
	}
	return err == nil && !mayComeUp && !slices.ContainsFunc(d.table.Routes, wouldTakeOver)
}

// unexplainedBlackholes leaves out those that the config has, and those that keep packets from a wider route, as before an egress VPC.
func (a *auditor) unexplainedBlackholes(gateway network.Place, table network.GatewayTable) []network.Destination {
	configured := layout.Routes(a.NetworkOf(gateway), gateway.Region)
	var dropped []network.Destination
	for _, r := range table.Routes {
		isConfigured := func(c layout.Route) bool { return c.Blackhole && c.IsIn(table) && c.Destination == r.Destination.Range }
		isWiderStatic := func(wider network.Route) bool {
			return !wider.Blackhole && !wider.Propagated && network.Inside(r.Destination.Range, wider.Destination.Range)
		}
		if r.Blackhole && !slices.ContainsFunc(configured, isConfigured) && !slices.ContainsFunc(table.Routes, isWiderStatic) {
			dropped = append(dropped, r.Destination)
		}
	}
	return dropped
}

// servesOnlyPremises reports whether a table is in use, and by nothing but VPNs, Direct Connect and the like.
func (a *auditor) servesOnlyPremises(gateway network.Place, table network.ID) bool {
	users := list.Where(a.network.Gateway(gateway).Attachments, func(user *reach.Attachment) bool { return slices.Contains(user.Tables, table) })
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *reach.Attachment) bool { return isVPC(user.Resource) || isGateway(user.Resource) })
}

func (a *auditor) gatewayBlackhole(gateway network.Place, table network.ID, dropped []network.Destination) Finding {
	f := Finding{Kind: Blackhole, Cause: "A gateway's table has a blackhole that the config does not", Resources: []network.ID{gateway.ID, table}}
	f.Text = fmt.Sprintf("Table %s of %s drops %s.", a.label(table), a.whose(gateway), some(dropped))
	var hidden []network.Place
	for _, attached := range a.network.Gateway(gateway).Attachments {
		vpc, _ := a.ManagedVPC(attached.Resource) // a VPN has no blocks
		for _, block := range vpc.Blocks {
			if slices.ContainsFunc(dropped, func(d network.Destination) bool { return network.Inside(d.Range, block) }) {
				hidden = append(hidden, vpc.Place)
			}
		}
	}
	if hidden = distinct(hidden); len(hidden) > 0 {
		f.Text += fmt.Sprintf(" Those are addresses of %s.", a.labels(hidden))
		f.VPCs = idsOf(hidden)
	}
	f.Fix = fmt.Sprintf("If that is meant, add it to the network's `routes` in the config. It may also be left of a deleted attachment. Signed in to %s, see the table:", a.account(gateway.Account))
	f.Command = searchRoutes(gateway.At(table))
	return f
}
