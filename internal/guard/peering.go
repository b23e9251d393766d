package guard

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// AskedPeering is what a peering link is to make.
type AskedPeering struct {
	// Connection says that it needs a new one.
	Connection bool
	// Routes are in the order of the link's ends.
	Routes [2]VPCRoutes
}

// Peering judges whom a peering joins besides its two owners: the participants of either VPC, and
// those whose packets one of the two forwards to the other.
func Peering(w world.World, record *link.Record, asked AskedPeering) Finding {
	if !Applies(w) {
		return Finding{}
	}
	g := newGuard(w, record)
	g.live = g.live && !asked.Connection // routes that are left of an earlier connection keep no path open
	one, other := record.Key.Ends[0], record.Key.Ends[1]
	if g.joinsOnlyItsOwners() {
		return Finding{}
	}
	forwarded := func(n *reach.Network) ([]path, error) {
		there, thereErr := g.forwardedPaths(n, one, other)
		back, backErr := g.forwardedPaths(n, other, one)
		return slices.Concat(there, back), cmp.Or(thereErr, backErr, n.Err())
	}
	pathsNow, nowErr := forwarded(g.network())
	finding := g.judge("the peering", func(rules policy.Rules) []crossing {
		return slices.Concat(g.crossingsOfParticipants(rules), g.crossings(rules, pathsNow))
	})
	finding.Incomplete = finding.Incomplete || nowErr != nil
	if g.live && !record.Claims.HasRoutes() && addsRoutes(record, asked.Routes) {
		finding = g.withFirstRoutes(finding)
	}

	route := func(n *reach.Network) {
		addRoutes(n, one, asked.Routes[0], n.AddPeering(other))
		addRoutes(n, other, asked.Routes[1], n.AddPeering(one))
	}
	find := func(n *reach.Network) []crossing {
		paths, _ := forwarded(n) // the same error comes again below
		return g.crossings(g.rules.Wary(), paths)
	}
	then := networkBefore(w, record.Key)
	opening := openedBy(route, find, then, reach.New(w))
	_, err := forwarded(then)
	finding = g.withOpening(finding, "the peering", opening, g.isApproved(record.Key))
	finding.RestsOn = then.Gateways()
	if err != nil && addsRoutes(record, asked.Routes) {
		finding.Unsure = cmp.Or(finding.Unsure, "the paths over the peering cannot be checked against the policy: "+err.Error())
	}
	return finding
}

// joinsOnlyItsOwners reports whether it is certain that neither VPC has a participant or forwards, as is usual.
func (g *guard) joinsOnlyItsOwners() bool {
	n := reach.New(g.World)
	hasOthers := slices.ContainsFunc(g.record.Key.Ends, func(vpc network.Place) bool { return n.MayForwardOverPeerings(vpc) || len(g.partiesIn(vpc)) > 1 })
	return !hasOthers && n.Err() == nil
}

// crossingsOfParticipants returns those over the peering itself that have a participant on either side.
func (g *guard) crossingsOfParticipants(rules policy.Rules) []crossing {
	ends := g.record.Key.Ends
	direct := g.crossings(rules, []path{peeringPath(ends[0], ends[1])})
	return list.Where(direct, func(c crossing) bool { return c.a.participant || c.b.participant })
}

// withFirstRoutes adds what stands against routing a connection that has carried nothing so far.
// A share may be the newcomer, and have to go or be approved, but until then it is the routes that would open its path.
func (g *guard) withFirstRoutes(f Finding) Finding {
	for _, c := range g.crossingsOfParticipants(g.rules) {
		approved := g.isApproved(g.record.Key) || g.isApproved(c.a.link) || g.isApproved(c.b.link)
		f = g.withOpening(f, "the peering", []crossing{c}, approved)
	}
	return f
}

func peeringPath(from, to network.Place) path {
	key := link.Pair(from, to)
	return path{kind: link.Peering, from: from, to: to, fromLink: key, toLink: key}
}

// addsRoutes reports whether any of the asked routes is one that the link does not have yet.
func addsRoutes(record *link.Record, asked [2]VPCRoutes) bool {
	for i, routes := range asked {
		for to, tables := range routes {
			for _, table := range tables {
				route := link.Resource{Type: link.Route, Of: record.Key.Ends[i], In: table, Destination: to}
				if _, claimed := record.Claims.Find(route); !claimed {
					return true
				}
			}
		}
	}
	return false
}

// forwardedPaths returns the paths that come into a VPC from a gateway, and go on over its peering with `far`.
func (g *guard) forwardedPaths(n *reach.Network, relay, far network.Place) ([]path, error) {
	if !n.MayForwardOverPeerings(relay) {
		return nil, nil
	}
	if !g.mayBeAttached(relay) {
		return nil, nil
	}
	gateways, err := g.gatewaysOf(n, relay)
	gateways = list.Where(gateways, func(at network.Place) bool { return n.Gateway(at).HasStaticRouteTo(relay) })
	peering := link.Pair(relay, far)
	return list.Where(g.pathsOver(n, relay, gateways...), func(p path) bool { return p.to == far && p.toLink.Same(peering) }), err
}
