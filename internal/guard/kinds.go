package guard

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Peering judges the participants that a peering joins to the other VPC.
func Peering(w world.World, record *link.Record) Finding {
	if !Applies(w) {
		return Finding{}
	}
	g := newGuard(w, record)
	return g.judge("the peering", func(rules policy.Rules) []crossing {
		all := g.crossings(rules, []path{peeringPath(record.Key.Ends[0], record.Key.Ends[1])})
		return list.Where(all, func(c crossing) bool { return c.a.participant || c.b.participant })
	})
}

func peeringPath(from, to network.Place) path {
	key := link.Pair(from, to)
	return path{kind: link.Peering, from: from, to: to, fromLink: key, toLink: key}
}

// Share judges a share's participants against each other, the VPC's other participants, and all that the VPC is joined to.
// It also returns the VPC's gateways and peers, since a link that is made there at the same time has to see the share.
func Share(w world.World, record *link.Record) (_ Finding, restsOn []network.Place) {
	if !Applies(w) {
		return Finding{}, nil
	}
	g := newGuard(w, record)
	vpc := record.Key.VPC()
	ours := g.participantsOf(record.Key)
	inSameVPC := list.Where(g.partiesIn(vpc), func(p party) bool { return p.participant && !p.link.Same(record.Key) })
	paths, restsOn, err := g.pathsOf(vpc)
	finding := g.judge("the share", func(rules policy.Rules) []crossing {
		found := between(rules, path{kind: link.Share}, ours, slices.Concat(inSameVPC, ours))
		// One account is never kept from itself, and a party with no account is not there yet.
		found = list.Where(found, func(c crossing) bool { return c.a.Account != c.b.Account && !bothHypothetical(c, record.Key) })
		for _, p := range paths {
			if p.from == vpc {
				found = append(found, between(rules, p, ours, g.sideOf(p.to, p.toLink))...)
			} else {
				found = append(found, between(rules, p, g.sideOf(p.from, p.fromLink), ours)...)
			}
		}
		return found
	})
	finding.Incomplete = finding.Incomplete || err != nil
	if err != nil && !g.isLive() {
		finding.Unsure = err.Error()
	}
	return finding, restsOn
}

// bothHypothetical reports whether a crossing within one share needs an account that has yet to join the OU.
func bothHypothetical(c crossing, share link.Key) bool {
	return c.b.link.Same(share) && (c.a.Account == "" || c.b.Account == "")
}

// pathsOf returns the paths that start or end at a VPC, over links or over connections that are not Peerage's.
// `joined` are the VPC's gateways, and then its peers.
func (g *guard) pathsOf(vpc network.Place) (paths []path, joined []network.Place, err error) {
	if !g.Manages(vpc.Scope) {
		return nil, nil, nil
	}
	var peers, gateways []network.Place
	for _, e := range g.EntriesOf(link.OwnerAt(vpc)) {
		switch {
		case len(e.Uses.Routes) == 0:
		case e.Key.Gateway.ID != "":
			gateways = append(gateways, e.Key.Gateway)
		default:
			peers = append(peers, list.Except(e.Key.Ends, []network.Place{vpc})...)
		}
	}
	peerings, peeringsErr := g.Facts.Peerings(vpc.Scope)
	for _, c := range peerings {
		ends := []network.Place{c.Requester.Place, c.Accepter.Place}
		if c.State == network.PeeringActive && slices.Contains(ends, vpc) {
			peers = append(peers, list.Except(ends, []network.Place{vpc})...)
		}
	}
	n := Network(g.World)
	if g.isLive() {
		n = networkAsConfigured(g.World)
	}
	attachments, attachmentsErr := g.Facts.Attachments(vpc)
	for _, a := range attachments {
		if !reach.Carries(a.State) {
			continue
		}
		if gateway, managed := n.Locate(a.Gateway, vpc.Scope); managed {
			gateways = append(gateways, gateway)
		}
	}

	peers = distinct(peers)
	gateways = distinct(gateways)
	for _, peer := range peers {
		paths = append(paths, peeringPath(vpc, peer))
	}
	for _, gateway := range gateways {
		all := gatewayPaths(n, n.Gateway(gateway), vpc)
		paths = append(paths, list.Where(all, func(p path) bool { return p.from == vpc || p.to == vpc })...)
	}
	return paths, slices.Concat(gateways, peers), cmp.Or(peeringsErr, attachmentsErr, n.Err())
}

func distinct(places []network.Place) []network.Place {
	slices.SortFunc(places, network.Place.Compare)
	return slices.Compact(places)
}

// Asked is where an attachment is asked to be, with the routes that its VPC is to get.
type Asked struct {
	link.Placement
	// Routes has the VPC's tables for each destination.
	Routes map[network.Destination][]network.ID
	// Moves says that the segment is another than the one that it was admitted to.
	Moves bool
}

// Attachment judges a transit link both in the tables that it is in, and where it is asked to be. `asked` is nil if that is nowhere, or not known.
func Attachment(w world.World, record *link.Record, asked *Asked) Finding {
	if !Applies(w) {
		return Finding{}
	}
	g := newGuard(w, record)
	vpc, gateway := record.Key.VPC(), record.Key.Gateway
	now := Network(w)
	pathsNow := gatewayPaths(now, now.Gateway(gateway), vpc)
	open := g.crossings(g.rules, pathsNow)
	if len(open) > 0 {
		configured := networkAsConfigured(w)
		open = g.crossings(g.rules, gatewayPaths(configured, configured.Gateway(gateway), vpc))
	}
	soFar := Finding{Incomplete: now.Err() != nil}
	if asked == nil {
		return g.withOpen(soFar, "the attachment", open)
	}

	then := Network(w)
	then.Gateway(gateway).RemovePlacement(vpc)
	then.Gateway(gateway).AddPlacement(vpc, asked.Placement)
	addRoutes(then, vpc, asked.Routes, gateway.ID)
	wary := g.rules.Wary()
	crossingsThen := g.crossings(wary, gatewayPaths(then, then.Gateway(gateway), vpc))

	staying, leaving := splitBy(open, crossingsThen)
	_, opening := splitBy(crossingsThen, g.crossings(wary, pathsNow))
	if asked.Moves { // it is new in those tables, whomever it has met before
		staying, leaving, opening = nil, open, crossingsThen
	}
	subject := "segment " + asked.Segment
	approval := record.Orders.ApprovalFor(asked.Segment)
	finding := g.withOpen(soFar, subject, staying)
	finding = g.withOpening(finding, subject, opening, approval != nil && !approval.RangesOnly)
	finding.Leaving = g.withOpen(Finding{}, "the attachment", leaving).MustClose

	takesNewTables := record.Memory.Placement == nil || !record.Memory.Placement.SameTables(asked.Placement)
	if err := then.Err(); err != nil && takesNewTables {
		finding.Unsure = cmp.Or(finding.Unsure, "the paths through the gateway cannot be checked against the policy: "+err.Error())
	}
	return finding
}

// Routes judges changes to one gateway's static routes.
type Routes struct {
	guard   *guard
	gateway network.Place
}

// StaticRoutes returns the judge for a gateway.
func StaticRoutes(w world.World, record *link.Record) Routes {
	return Routes{guard: newGuard(w, record), gateway: record.Key.Gateway}
}

// Opens judges the paths that a change to the gateway would open. `first` is a change that is made before it.
func (r Routes) Opens(first, change func(*reach.Gateway), approved bool) Finding {
	g := r.guard
	if !Applies(g.World) {
		return Finding{}
	}
	n := Network(g.World)
	gateway := n.Gateway(r.gateway)
	first(gateway)
	before := g.crossings(g.rules.Wary(), gatewayPaths(n, gateway, network.Place{}))
	change(gateway)
	_, opening := splitBy(g.crossings(g.rules.Wary(), gatewayPaths(n, gateway, network.Place{})), before)
	finding := g.withOpening(Finding{}, "it", opening, approved)
	if err := n.Err(); err != nil {
		finding.Unsure = cmp.Or(finding.Unsure, "its paths cannot be checked against the policy: "+err.Error())
	}
	return finding
}

// ServesOnlyDenied says which deny rule a route to a VPC breaks, if every attachment that uses the table is kept from
// that VPC. Such a route can go at no cost to anyone else. Otherwise it returns "", and the newcomer goes instead.
func (r Routes) ServesOnlyDenied(table network.ID, via network.Place) string {
	g := r.guard
	if !g.rules.Denies() {
		return ""
	}
	why := ""
	for _, source := range Network(g.World).Gateway(r.gateway).Attachments {
		if source.Resource == via || !slices.Contains(source.Tables, table) {
			continue
		}
		denied, rule := g.rules.For(link.Transit).Find(config.Deny, g.Party(source.Resource).Party, g.Party(via).Party)
		if denied != policy.Yes {
			return ""
		}
		why = cmp.Or(why, "it "+crossing{a: party{vpc: source.Resource}, b: party{vpc: via}, rule: rule}.describe("would join"))
	}
	return why
}
