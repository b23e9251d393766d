package guard

import (
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Judging one attachment follows every path of its gateway, so judging each of thousands would take hours. A survey first holds an attachment against
// an outline of the network, which is made once. That has, for each gateway table, one party of each sort that the rules tell apart. It can only
// show that no rule covers any path of a VPC. Every other VPC is judged in full, and so is every link in its own run.

// outline has who sends by each table of a network, and who may receive that.
type outline struct {
	rules    policy.Rules
	origins  map[network.ID]*origin
	vpcs     map[network.Place]*use
	gateways []network.Place
	// whole says that every read has worked, and replaced counts the records that a forecast had replaced when they were last taken in.
	whole    bool
	replaced int
}

// origin is a gateway table, as the first that some packets meet.
type origin struct {
	senders, receivers sorts
	// meets has, for each table on their way, the addresses for which they get there.
	meets map[network.ID]*netipx.IPSet
}

// use is how one VPC is on the network.
type use struct {
	// sendsBy are the tables that it is associated with, routedIn those that route to it, and hearsFrom the origins whose packets enter it.
	sendsBy, routedIn, hearsFrom []network.ID
	// relays says that packets pass through it, or come to it over a peering. Its own tables then matter.
	relays bool
}

// sorts has one party of each sort, among owners and among participants.
type sorts struct{ owners, participants []policy.Party }

// clearByOutline reports whether no rule can cover a path of the attachment, as it is or as it is asked to be.
// If reads are missing it says so too, since the link is then planned again.
func (g *guard) clearByOutline(asked *Asked) (restsOn []network.Place, isClear bool) {
	vpc, gateway := g.record.Key.VPC(), g.record.Key.Gateway
	if !g.Facts.Wide() || g.isAttachedElsewhere() {
		return nil, false
	}
	type outlineKey struct {
		config  *config.Config
		gateway network.Place
	}
	missing := len(g.Facts.Missing)
	o := facts.Derive(g.Facts, outlineKey{g.Config, gateway}, func(read *facts.View) *outline { return outlineOf(g.With(read), gateway) })
	if len(g.Facts.Missing) > missing {
		return nil, true
	}
	o.catchUp(g, gateway)
	u := *o.useOf(vpc)
	if asked != nil {
		if len(list.Except(u.routedIn, asked.Tables())) > 0 || g.dropsRanges(asked) {
			return nil, false // a route that goes may leave its packets to a wider one
		}
		u.sendsBy = slices.Concat(u.sendsBy, []network.ID{asked.Associate})
		u.hearsFrom = slices.Concat(u.hearsFrom, o.originsFor(asked.Placement))
	}
	return o.gateways, o.whole && !u.relays && !o.mayCross(o.sortsOf(sorts{}, g.partiesIn(vpc)), u)
}

func (g *guard) isAttachedElsewhere() bool {
	key := g.record.Key
	attachments, _ := g.Facts.Attachments(key.VPC()) // the link reads these anyway, and reports a failure
	return slices.ContainsFunc(attachments, func(a network.Attachment) bool { return a.Gateway != key.Gateway.ID && !a.State.Ended() }) ||
		slices.ContainsFunc(g.EntriesOf(link.OwnerAt(key.VPC())), func(e link.Entry) bool { return e.Key.Gateway.ID != "" && !e.Key.Same(key) })
}

func (g *guard) dropsRanges(asked *Asked) bool {
	was := g.record.Memory.Placement
	return was != nil && !network.AllCovered(was.Blocks, asked.Blocks)
}

// originsFor returns the origins whose packets would come to a VPC that is placed so.
func (o *outline) originsFor(p link.Placement) []network.ID {
	var found []network.ID
	for id, from := range o.origins {
		meetsIt := func(table network.ID) bool {
			return from.meets[table] != nil && slices.ContainsFunc(p.Blocks, from.meets[table].OverlapsPrefix)
		}
		if slices.ContainsFunc(p.Tables(), meetsIt) {
			found = append(found, id)
		}
	}
	return found
}

func (o *outline) mayCross(own sorts, u use) bool {
	for _, table := range u.sendsBy {
		if from := o.origins[table]; from == nil || o.covers(own, from.receivers) {
			return true
		}
	}
	return slices.ContainsFunc(u.hearsFrom, func(table network.ID) bool { return o.covers(own, o.origins[table].senders) })
}

// covers reports whether a rule may cover a party of one side and a party of the other.
func (o *outline) covers(a, b sorts) bool {
	direct, shared := o.rules.For(link.Transit), o.rules.For(link.Transit, link.Share)
	return anyCovered(direct, a.owners, b.owners) || anyCovered(shared, a.owners, b.participants) ||
		anyCovered(shared, a.participants, slices.Concat(b.owners, b.participants))
}

func anyCovered(rules policy.Rules, oneSide, otherSide []policy.Party) bool {
	for _, a := range oneSide {
		for _, b := range otherSide {
			if _, applies := strictest(rules, a, b); applies != policy.No {
				return true
			}
		}
	}
	return false
}

func outlineOf(w world.World, gateway network.Place) *outline {
	g := newGuard(w, &link.Record{})
	o := &outline{rules: g.rules.Wary(), origins: map[network.ID]*origin{}, vpcs: map[network.Place]*use{}, replaced: len(w.Facts.Replaced())}
	n := networkAsReserved(w)
	starts := g.withFeeders(n, []network.Place{gateway})
	for _, at := range starts {
		tables, _ := w.Facts.GatewayTables(at) // the network has noted a failed read
		for _, table := range tables {
			o.trace(g, n, n.Gateway(at), table.ID)
		}
	}
	for _, at := range starts {
		for _, a := range n.Gateway(at).Attachments {
			// What comes from a peered gateway has its origin there.
			if !slices.ContainsFunc(g.managed(g.PeeredWith(at)), func(peer network.Place) bool { return peer.ID == a.Resource.ID }) {
				o.place(g, a.Resource, a.Tables, nil)
			}
		}
	}
	o.gateways = n.Gateways()
	o.whole = n.Err() == nil
	return o
}

func (o *outline) trace(g *guard, n *reach.Network, gateway *reach.Gateway, table network.ID) {
	for _, route := range gateway.Routes(table) {
		if a := gateway.Attachment(route.Target); a != nil {
			addTable(&o.useOf(a.Resource).routedIn, table)
		}
	}
	var entered []party
	addresses := map[network.ID][]netip.Prefix{}
	for _, p := range n.FromGatewayTable(gateway, table, reach.Everywhere) {
		var in network.Place
		for _, hop := range p.Hops {
			addresses[hop.Table.ID] = append(addresses[hop.Table.ID], p.To...)
			inVPC := hop.Gateway.ID == ""
			if inVPC {
				o.useOf(in).relays = true
			}
			if hop.Enters.ID != "" {
				in = hop.Enters
				entered = append(entered, g.partiesIn(in)...)
				u := o.useOf(in)
				addTable(&u.hearsFrom, table)
				u.relays = u.relays || inVPC
			}
		}
	}
	from := &origin{receivers: o.sortsOf(sorts{}, entered), meets: map[network.ID]*netipx.IPSet{}}
	for met, ranges := range addresses {
		from.meets[met] = setOf(ranges)
	}
	o.origins[table] = from
}

func setOf(ranges []netip.Prefix) *netipx.IPSet {
	var all netipx.IPSetBuilder
	for _, r := range ranges {
		all.AddPrefix(r)
	}
	set, _ := all.IPSet() // fails only for invalid ranges, which no path has
	return set
}

func addTable(tables *[]network.ID, table network.ID) {
	if !slices.Contains(*tables, table) {
		*tables = append(*tables, table)
	}
}

func (o *outline) useOf(vpc network.Place) *use {
	if o.vpcs[vpc] == nil {
		o.vpcs[vpc] = &use{}
	}
	return o.vpcs[vpc]
}

// sortsOf adds those of the parties that are of a new sort.
func (o *outline) sortsOf(known sorts, parties []party) sorts {
	for _, p := range parties {
		if p.participant {
			known.participants = append(known.participants, p.Party)
		} else {
			known.owners = append(known.owners, p.Party)
		}
	}
	return sorts{owners: o.rules.Distinct(known.owners), participants: o.rules.Distinct(known.participants)}
}

// catchUp takes in what a forecast's links have reserved since the outline was made.
func (o *outline) catchUp(g *guard, gateway network.Place) {
	records := g.Facts.Replaced()
	news := records[o.replaced:]
	o.replaced = len(records)
	for _, record := range news {
		relays := slices.ContainsFunc(record.Key.Ends, func(vpc network.Place) bool { return o.useOf(vpc).relays })
		if relays || record.Key.Form == link.FormStaticRoutes {
			*o = *outlineOf(g.World, gateway)
			return
		}
		vpc := record.Key.VPC()
		u := o.useOf(vpc)
		if p := record.Placement; p != nil {
			o.place(g, vpc, list.Except([]network.ID{p.Associate}, u.sendsBy), list.Except(o.originsFor(*p), u.hearsFrom))
		}
		if record.Key.Subnet != "" { // the VPC may have new participants
			o.place(g, vpc, u.sendsBy, u.hearsFrom)
		}
	}
}

// place adds a VPC's parties to the senders of some origins, and to the receivers of others.
func (o *outline) place(g *guard, vpc network.Place, sendsBy, hearsFrom []network.ID) {
	for _, table := range sendsBy {
		addTable(&o.useOf(vpc).sendsBy, table)
		if from := o.origins[table]; from != nil {
			from.senders = o.sortsOf(from.senders, g.partiesIn(vpc))
		}
	}
	for _, table := range hearsFrom {
		addTable(&o.useOf(vpc).hearsFrom, table)
		o.origins[table].receivers = o.sortsOf(o.origins[table].receivers, g.partiesIn(vpc))
	}
}
