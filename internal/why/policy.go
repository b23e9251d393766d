package why

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// Each hop gives the advice that would get a packet past it. This file takes back any that would cross a deny or skip an inspection.

func (a Advice) byPeering() Advice {
	a.over = link.Peering
	return a.pastFirewall()
}

func (a Advice) byGateway() Advice {
	a.over = link.Transit
	return a
}

func (a Advice) pastFirewall() Advice {
	a.direct = true
	return a
}

func (a Advice) inTable(gateway network.Place, table network.ID) Advice {
	a.gateway = gateway
	a.table = table
	return a
}

// withinPolicy returns the hops with advice that the config allows.
func (t *tracer) withinPolicy(there leg, hops []Hop) []Hop {
	if there.from.VPC == there.to.VPC || there.from.VPC.ID == "" || there.to.VPC.ID == "" {
		return hops
	}
	kinds := kindsOfWay(t.route(there).hops, hops)
	if denial := t.denial(there.from, there.to, kinds...); denial != "" && !only(hops...).stopped() {
		t.note("%s, but nothing visible stops this packet. See what carries it with: peerage audit", denial)
	}
	for i, hop := range hops {
		l := there
		if hop.Reply {
			l = leg{from: there.to, to: there.from}
		}
		if instead := t.objection(l, hop.Advice, kinds); instead != "" {
			hops[i].Fix = instead
		}
	}
	return hops
}

// kindsOfWay returns the kind of link that carries the packet. If the routes do not show that, it may be either.
func kindsOfWay(routed, walked []Hop) []link.Kind {
	for _, hop := range slices.Concat(routed, walked) {
		switch hop.Resource.Kind() {
		case network.KindPeering:
			return []link.Kind{link.Peering}
		case network.KindAttachment:
			return []link.Kind{link.Transit}
		}
	}
	return []link.Kind{link.Peering, link.Transit}
}

// objection returns what to say in place of a piece of advice, or "" if it may stand.
func (t *tracer) objection(l leg, a Advice, kinds []link.Kind) string {
	if a.Fix == "" {
		return ""
	}
	if a.over != "" {
		kinds = []link.Kind{a.over}
	}
	if denial := t.denial(l.from, l.to, kinds...); denial != "" {
		return denial + ". If they should meet, have an operator change that rule first"
	}
	if denial := t.denialInTable(a, l.to); denial != "" {
		return fmt.Sprintf("%s, and a route in %s would serve both senders. Move %s to a table of its own", denial, a.table, l.from.VPC.ID)
	}
	if a.direct {
		return t.inspection(l)
	}
	return ""
}

// denial names the rule that keeps two ends apart over any of these kinds of link, or returns "".
func (t *tracer) denial(from, to *end, kinds ...link.Kind) string {
	rules := t.Policy().For(kinds...).Wary()
	if !rules.Denies() {
		return ""
	}
	for _, a := range rules.Distinct(t.partiesIn(from)) {
		for _, b := range rules.Distinct(t.partiesIn(to)) {
			switch denied, rule := rules.Find(config.Deny, a, b); denied {
			case policy.Yes:
				return fmt.Sprintf("The config's %s keeps %s and %s apart", rule, from.VPC.ID, to.VPC.ID)
			case policy.Unknown:
				return fmt.Sprintf("The config's %s may keep %s and %s apart: %s", rule, from.VPC.ID, to.VPC.ID, t.WhyUnsure(rule))
			case policy.No:
			}
		}
	}
	return ""
}

// partiesIn returns a VPC's owner, and the accounts that its subnets are shared with.
func (t *tracer) partiesIn(e *end) []policy.Party {
	parties := []policy.Party{t.Party(e.VPC).Party}
	if e.nic.Owner != "" && e.nic.Owner != e.VPC.Account {
		parties = append(parties, t.Account(e.nic.Owner).Party)
	}
	for _, entry := range t.entries(e) {
		if entry.Key.With != "" && entry.Uses.Share {
			parties = append(parties, t.Audience(entry.Key.With)...)
		}
	}
	return parties
}

// denialInTable is denial for every VPC that sends by the gateway table which the advice changes.
func (t *tracer) denialInTable(a Advice, to *end) string {
	if a.table == "" || !t.Policy().Denies() {
		return ""
	}
	spokes, err := t.Facts.Spokes(a.gateway)
	t.read(err)
	for _, s := range spokes {
		if s.Table != a.table || s.Resource.ID.Kind() != network.KindVPC || s.Resource == to.VPC {
			continue
		}
		if denial := t.denial(endIn(s.Resource, network.Subnet{}), to, link.Transit); denial != "" {
			return denial
		}
	}
	return ""
}

// inspection says how to connect two VPCs through the firewall, if either is in an inspected segment. Otherwise it returns "".
func (t *tracer) inspection(l leg) string {
	for _, ends := range [][2]*end{{l.from, l.to}, {l.to, l.from}} {
		own, other := ends[0], ends[1]
		for _, entry := range t.entries(own) {
			gateway := entry.Key.Gateway
			if gateway.ID == "" {
				continue
			}
			segment := t.segmentOf(t.record(entry.Key))
			isTheFirewall := t.segmentOf(t.linkInNetwork(other, gateway)).Name == segment.Inspect
			if segment.Inspect == "" || isTheFirewall {
				continue
			}
			return fmt.Sprintf("%s is in segment %s, whose traffic has to pass the firewall, and a direct way would skip it. "+
				"Have %s in a segment of network %s that exchanges routes with %[2]s, by its peerage:transit tag, and no peering between the two",
				own.VPC.ID, segment.Name, other.VPC, t.NetworkOf(gateway).Name)
		}
	}
	return ""
}
