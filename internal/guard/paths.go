package guard

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// entrance is a place that packets from one gateway table get into.
type entrance struct {
	place, gateway network.Place
	// before are the places that forward them there.
	before   []network.Place
	indirect bool
}

// entrancesFrom returns each place that packets from a table get into. Its owner sees them whether they are meant for it or not.
func entrancesFrom(n *reach.Network, g *reach.Gateway, table network.ID) []entrance {
	var entrances []entrance
	type way struct{ place, first network.Place }
	seen := map[way]bool{}
	for _, p := range n.FromGatewayTable(g, table, reach.Everywhere) {
		var before []network.Place
		for _, hop := range p.Hops {
			if hop.Enters.ID == "" {
				continue
			}
			e := entrance{place: hop.Enters, gateway: cmp.Or(hop.Abroad, hop.Gateway), before: slices.Clip(before), indirect: len(before) > 0 || !hop.Route.Propagated}
			before = append(before, hop.Enters)
			if w := (way{e.place, before[0]}); !seen[w] {
				seen[w] = true
				entrances = append(entrances, e)
			}
		}
	}
	return entrances
}

// pathsOver returns the paths that may use these gateways. Given a VPC, it returns only those that start, pass or end there.
func (g *guard) pathsOver(n *reach.Network, only network.Place, gateways ...network.Place) []path {
	var paths []path
	for _, gateway := range g.withFeeders(n, gateways) {
		// What comes from a peered gateway is followed from where it starts.
		peered := g.managed(g.PeeredWith(gateway))
		fromAbroad := func(p path) bool {
			return slices.ContainsFunc(peered, func(at network.Place) bool { return at.ID == p.from.ID })
		}
		paths = append(paths, slices.DeleteFunc(gatewayPaths(n, n.Gateway(gateway), only), fromAbroad)...)
	}
	return paths
}

// gatewayPaths returns the paths that start at a gateway's attachments, and that concern the VPC if one is given.
func gatewayPaths(n *reach.Network, g *reach.Gateway, only network.Place) []path {
	var paths []path
	type traced struct{ all, concerning []entrance }
	byTable := map[network.ID]traced{}
	for _, source := range g.Attachments {
		for _, table := range source.Tables {
			from, done := byTable[table]
			if !done {
				from.all = entrancesFrom(n, g, table)
				from.concerning = list.Where(from.all, func(e entrance) bool { return e.place == only || slices.Contains(e.before, only) })
				byTable[table] = from
			}
			entrances := from.concerning
			if only.ID == "" || source.Resource == only {
				entrances = from.all
			}
			for _, e := range entrances {
				if e.place != source.Resource {
					paths = append(paths, pathTo(e, source.Resource, g.Place))
				}
			}
		}
	}
	return paths
}

func pathTo(e entrance, from, gateway network.Place) path {
	p := path{kind: link.Transit, from: from, to: e.place, fromLink: link.Attach(from, gateway), indirect: e.indirect}
	if len(e.before) > 0 {
		p.through = e.before[len(e.before)-1]
	}
	p.toLink = link.Attach(e.place, e.gateway)
	if e.gateway.ID == "" { // the last hop is a peering of the VPC that forwards
		p.toLink = link.Pair(p.through, e.place)
	}
	return p
}

// pairKey tells crossings apart by who meets whom, whatever the way.
type pairKey struct{ a, b partyKey }

type partyKey struct {
	vpc     network.Place
	account network.Account
}

func (c crossing) key() pairKey {
	return pairKey{partyKey{c.a.vpc, c.a.Account}, partyKey{c.b.vpc, c.b.Account}}
}

// splitBy returns those of the crossings that are among the others, and those that are not.
func splitBy(crossings, others []crossing) (common, rest []crossing) {
	known := map[pairKey]bool{}
	for _, c := range others {
		known[c.key()] = true
	}
	for _, c := range crossings {
		if known[c.key()] {
			common = append(common, c)
		} else {
			rest = append(rest, c)
		}
	}
	return common, rest
}

// openedBy makes a change, and returns the crossings that it adds. It is given the network with other links' entries, and as AWS shows it.
//
// An entry may show a path that is not there: one that is only reserved, or a claim that has outlived its route.
// That must not make two parties pass for joined already. So if any do, the change is judged on the second network too.
func openedBy(change func(*reach.Network), find func(*reach.Network) []crossing, withEntries, shown *reach.Network) []crossing {
	var opened []crossing
	for _, n := range []*reach.Network{withEntries, shown} {
		before := find(n)
		change(n)
		joined, added := splitBy(find(n), before)
		opened = append(opened, added...)
		if len(joined) == 0 {
			break
		}
	}
	return opened
}
