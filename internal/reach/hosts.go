package reach

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// hosts are the subnets of one VPC whose tables route alike. Most VPCs have one or two such groups.
type hosts struct {
	vpc    network.Place
	tables []network.ID
	ranges []netip.Prefix
	// exits are the paths that leave the VPC, each as far as a gateway or a peer.
	exits []Path
	// unseen says that the VPC's tables cannot be read. It is then taken to route to every connection that it has.
	unseen bool
}

// followedTable stands for each table of a VPC that has these routes.
type followedTable struct {
	routes []network.Route
	exits  []Path
}

// hostsIn groups a VPC's subnets. In a VPC that has none yet, the main table stands for all of its blocks.
func (n *Network) hostsIn(at network.Place) []hosts {
	if !n.manages(at.Scope) || len(n.vpc(at).tables) == 0 {
		return []hosts{{vpc: at, ranges: Everywhere, unseen: true}}
	}
	subnets, err := n.world.Facts.Subnets(at)
	n.note(err)
	if len(subnets) == 0 {
		whole, _ := n.world.ManagedVPC(at)
		subnets = []network.Subnet{{Blocks: whole.Blocks}}
	}
	var groups []hosts
	var followed []followedTable
	byExits := map[string]int{}
	for _, subnet := range subnets {
		table, _ := network.TableOf(subnet.ID, n.vpc(at).tables)
		alike := slices.IndexFunc(followed, func(f followedTable) bool { return slices.Equal(f.routes, table.Routes) })
		if alike < 0 {
			alike = len(followed)
			followed = append(followed, followedTable{routes: table.Routes, exits: n.exitsOf(at, table.ID)})
		}
		exits := list.Where(followed[alike].exits, func(exit Path) bool { return n.isOpenInZone(at, exit, subnet.Zone, subnets) })
		summary := summarise(at, exits)
		i, known := byExits[summary]
		if !known {
			i = len(groups)
			byExits[summary] = i
			groups = append(groups, hosts{vpc: at, exits: exits})
		}
		groups[i].tables = append(groups[i].tables, table.ID)
		groups[i].ranges = append(groups[i].ranges, subnet.Blocks...)
	}
	return groups
}

// isOpenInZone is false for a route straight to a gateway whose attachment has no subnet in the sender's zone. AWS drops those packets.
func (n *Network) isOpenInZone(at network.Place, exit Path, zone string, subnets []network.Subnet) bool {
	if exit.Fate != atGateway || len(exit.Hops) > 1 || zone == "" {
		return true
	}
	attachments, err := n.world.Facts.Attachments(at)
	n.note(err)
	attachment, _ := list.Find(attachments, func(a network.Attachment) bool { return a.Gateway == exit.Last().Route.Target && !a.State.Ended() })
	return err != nil || slices.ContainsFunc(subnets, func(s network.Subnet) bool { return s.Zone == zone && slices.Contains(attachment.Subnets, s.ID) })
}

// hasConnections reports whether any table of a VPC routes to a peering or a gateway.
func (n *Network) hasConnections(at network.Place) bool {
	connects := func(r network.Route) bool {
		return r.Target.Kind() == network.KindPeering || r.Target.Kind() == network.KindGateway
	}
	return slices.ContainsFunc(n.vpc(at).tables, func(t network.Table) bool { return slices.ContainsFunc(t.Routes, connects) })
}

func (n *Network) exitsOf(at network.Place, table network.ID) []Path {
	n.stopsAtGateways = true
	paths := n.FromTable(at, table, Everywhere)
	n.stopsAtGateways = false
	return list.Where(paths, func(p Path) bool { return p.Fate == atGateway || p.delivers() })
}

// summarise returns the same text for two tables that send the same addresses the same way.
func summarise(at network.Place, exits []Path) string {
	var text strings.Builder
	for _, exit := range exits {
		how := exit.translation(at)
		text.WriteString(string(exit.Last().Route.Target + " " + how.first.table + " " + how.last.table))
		for _, to := range exit.To {
			text.WriteString(" " + to.String())
		}
		text.WriteString("\n")
	}
	return text.String()
}

// delivers reports whether a path ends in a VPC that it has entered, and that has its addresses as far as anyone can see.
func (p Path) delivers() bool {
	if p.Destination().ID.Kind() != network.KindVPC {
		return false
	}
	return p.Fate == Arrived || (p.Fate == Unseen && p.Last().Enters.ID != "")
}
