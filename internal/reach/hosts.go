package reach

import (
	"fmt"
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
	byTable := map[network.ID]int{}
	byExits := map[string]int{}
	for _, subnet := range subnets {
		table, _ := network.TableOf(subnet.ID, n.vpc(at).tables)
		i, known := byTable[table.ID]
		if !known {
			exits := n.exitsOf(at, table.ID)
			summary := summarise(at, exits)
			if i, known = byExits[summary]; !known {
				i = len(groups)
				groups = append(groups, hosts{vpc: at, exits: exits})
			}
			byExits[summary] = i
			byTable[table.ID] = i
			groups[i].tables = append(groups[i].tables, table.ID)
		}
		groups[i].ranges = append(groups[i].ranges, subnet.Blocks...)
	}
	return groups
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
		fmt.Fprintln(&text, exit.Last().Route.Target, exit.To, exit.translation(at))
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
