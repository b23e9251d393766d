package audit

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// The causes of a one-way path.
const (
	peeringOneWay = "A peering is routed only one way"
	noRouteBack   = "A gateway leads to a VPC whose replies do not arrive"
)

// oneWay has a finding for each peering or set of gateways over which packets arrive, and no reply can.
func (a *auditor) oneWay(flows reach.Flows) []Finding {
	judged := a.fullySeen()
	// A firewall's or an egress VPC's table routes for others, so nobody needs a way back to that VPC.
	onGateways := judged.Difference(a.forwarders())
	var found, configured groups
	for _, w := range a.ways {
		if w.passing || w.assumption != "" {
			continue
		}
		place := w.place()
		for _, from := range w.senders {
			if !judged.Test(from) {
				continue
			}
			lost := a.denied.without(from, w.receivers[from].Intersection(judged).Difference(flows.Joined.Of(a.at(from))))
			switch {
			case w.kind() == link.Peering:
				found.add(cause{peeringOneWay, [2]*bitset.BitSet{only(from), lost}}, place, w, from, lost)
			case onGateways.Test(from) && lost.Any():
				lost = a.takeConfigured(&configured, w, from, lost.Intersection(onGateways))
				found.add(cause{noRouteBack, [2]*bitset.BitSet{only(from), lost}}, place, w, from, lost)
			}
		}
	}
	var findings []Finding
	for _, g := range found.all {
		findings = append(findings, a.oneWayFinding(g))
	}
	for _, g := range configured.all {
		findings = append(findings, a.oneWayByConfig(g))
	}
	return findings
}

// takeConfigured groups the receivers that `propagate` itself leaves with no way back to a sender, and returns the others.
func (a *auditor) takeConfigured(configured *groups, w *way, from uint, lost *bitset.BitSet) *bitset.BitSet {
	senders := a.placements[a.at(from)].on(w.gateways[0])
	for _, receivers := range a.cohorts[w.gateways[len(w.gateways)-1]] {
		if senders.isToReach(receivers.placement) && !receivers.isToReach(senders) {
			headline := fmt.Sprintf("The config has segment %s reach %s, with no way back", senders.Name, receivers.Name)
			configured.add(cause{headline, [2]*bitset.BitSet{only(from), lost}}, "", w, from, lost.Intersection(&receivers.members))
			lost = lost.Difference(&receivers.members)
		}
	}
	return lost
}

func (a *auditor) oneWayByConfig(g *group) Finding {
	senders := a.placements[a.at(g.from)].on(g.way.gateways[0])
	receivers := a.placements[a.at(g.to)].on(g.way.gateways[len(g.way.gateways)-1])
	f := a.oneWayFinding(g)
	f.Fix = fmt.Sprintf("If the two are to talk, add %s to the `propagate` of %s. Otherwise take %s out of that of %s. Then see who gains or loses reach:",
		receivers.config.Associate, senders.Name, senders.config.Associate, receivers.Name)
	f.Command = "peerage plan"
	return f
}

// fullySeen returns the VPCs all of whose packets were followed. Of any other, it is unknown whether it answers.
func (a *auditor) fullySeen() *bitset.BitSet {
	return a.roll.Set(a.estate.connected...).Difference(&a.doubtful)
}

// forwarders returns the VPCs that the config or the routes have pass on the packets of others.
func (a *auditor) forwarders() *bitset.BitSet {
	forwarders := a.roll.Set(list.Where(a.estate.connected, func(vpc network.Place) bool { return a.placements[vpc].forwards() })...)
	for _, w := range a.ways {
		for receiver := range w.entries {
			forwarders.SetTo(receiver, forwarders.Test(receiver) || w.passing)
		}
	}
	return forwarders
}

func (a *auditor) oneWayFinding(g *group) Finding {
	from, to := a.at(g.from), a.at(g.to)
	text := fmt.Sprintf("Packets from %s arrive in %s, %s, and no reply gets back.", a.whose(from), a.whose(to), a.describe(g.way.course))
	fix := "If the two are to talk, add the way back. Otherwise remove the way there. See where the reply is lost:"
	command := a.lookCommand(g)
	if reply, found := a.lostReply(g); found {
		text += " " + a.whereLost(reply)
		if create := a.routeBackCommand(g, reply); create != "" {
			fix = fmt.Sprintf("If the two are not to talk, remove the routes to %s. If they are, sign in to %s and add the routes back:", g.way.peering, a.account(to.Account))
			command = create
		}
	}
	f := a.findingOf(OneWay, g, text)
	f.Fix = fix
	f.Command = command
	return f
}

// lostReply follows a reply between the example's subnets. It finds none if a NAT gateway hides the sender.
func (a *auditor) lostReply(g *group) (reply reach.Path, found bool) {
	source, destination, found := a.subnetsOn(g)
	if !found || slices.ContainsFunc(g.way.carriers, reach.IsNAT) {
		return reply, false
	}
	from, to := a.at(g.from), a.at(g.to)
	subnets, _ := a.Facts.Subnets(from)
	sender, _ := list.Find(subnets, func(s network.Subnet) bool { return s.ID == source.ID })
	tables, _ := a.Facts.Tables(to)
	table, _ := network.TableOf(destination.ID, tables)
	return list.Find(a.network.FromTable(to, table.ID, sender.Blocks), func(p reach.Path) bool { return p.Destination() != from })
}

func (a *auditor) whereLost(reply reach.Path) string {
	last := reply.Last()
	table := a.label(last.Table.ID)
	switch {
	case last.Route.Blackhole:
		return fmt.Sprintf("Table %s has a blackhole for %s.", table, last.Route.Destination)
	case last.Route.Target == "":
		return fmt.Sprintf("Table %s has no route to %s.", table, reply.To[0])
	case last.Route.Target == network.Local:
		return fmt.Sprintf("Table %s keeps %s in its own VPC.", table, reply.To[0])
	}
	return fmt.Sprintf("Table %s sends %s to %s, which does not lead back.", table, reply.To[0], last.Route.Target)
}

// routeBackCommand adds routes over a peering that is not Peerage's, in each table where they take packets from no other route.
// It returns "" if they could open a way round an inspection, or one for the packets that the receiver forwards.
func (a *auditor) routeBackCommand(g *group, reply reach.Path) string {
	from, to := a.at(g.from), a.at(g.to)
	inspected := a.placements[from].main().config.Inspect != "" || a.placements[to].main().config.Inspect != ""
	sender, _ := a.ManagedVPC(from)
	block, found := list.Find(network.IPv4Only(sender.Blocks), reply.To[0].Overlaps)
	if !found || g.way.kind() != link.Peering || inspected || a.isEnteredInPassing(g.to) || a.ledger.owners[string(g.way.peering)] != "" {
		return ""
	}
	isTaken := func(s reach.Share) bool { return s.Route.Target != "" && !isDefaultToInternet(s.Route) }
	tables, _ := a.Facts.Tables(to)
	subnets, _ := a.Facts.Subnets(to)
	var commands []string
	for _, table := range tables {
		if len(usersOf(table, tables, subnets)) > 0 && !slices.ContainsFunc(a.network.Split(to.Scope, table.Routes, []netip.Prefix{block}), isTaken) {
			commands = append(commands, ec2(to.Region, "create-route --route-table-id %s --destination-cidr-block %s --vpc-peering-connection-id %s", table.ID, block, g.way.peering))
		}
	}
	return strings.Join(commands, " && ")
}

func (a *auditor) isEnteredInPassing(vpc uint) bool {
	return slices.ContainsFunc(a.ways, func(w *way) bool { return w.passing && w.entries[vpc] != nil })
}

func isDefaultToInternet(r network.Route) bool {
	return r.Destination.Range.Bits() == 0 && (reach.LeadsToInternet(r.Target) || reach.IsNAT(r.Target))
}
