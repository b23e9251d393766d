package audit

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// maxAttachments is the most VPCs of a finding whose attachments it lists too.
const maxAttachments = 50

// cause is what is amiss with some pairs.
type cause struct {
	headline string
	// sides are those between which it is amiss, such as the two ends of a rule.
	sides [2]*bitset.BitSet
}

// group is the pairs that make one finding: those with one cause, in one place.
type group struct {
	pairs
	headline string
	// sides has the members on each side of the cause.
	sides [2]bitset.BitSet
	ways  []*way
	// way, from and to are the example that the finding tells of.
	way      *way
	from, to uint
}

// groups are in the order in which they were begun.
type groups struct {
	all   []*group
	byKey map[string]*group
}

// add puts a sender and some of its receivers, if there are any, into the group with this cause and place.
func (gs *groups) add(c cause, place string, w *way, from uint, to *bitset.BitSet) {
	first, found := to.NextSet(0)
	if !found {
		return
	}
	if gs.byKey == nil {
		gs.byKey = map[string]*group{}
	}
	g := gs.byKey[c.headline+place]
	if g == nil {
		g = &group{headline: c.headline, way: w, from: from, to: first}
		gs.byKey[c.headline+place] = g
		gs.all = append(gs.all, g)
	}
	if !slices.Contains(g.ways, w) {
		g.ways = append(g.ways, w)
	}
	g.add(from, to)
	for near, far := range []int{1, 0} {
		if across := to.Intersection(c.sides[far]); c.sides[near].Test(from) && across.Any() {
			g.sides[near].Set(from)
			g.sides[far].InPlaceUnion(across)
		}
	}
}

// findingOf returns a group's finding, with the sentence about its example. The caller adds the next step.
func (a *auditor) findingOf(kind Kind, g *group, example string) Finding {
	f := Finding{Kind: kind, Cause: g.headline, Text: example, Pairs: g.count()}
	members := a.roll.Places(g.members())
	f.VPCs = idsOf(list.Where(members, isVPC))
	f.From = idsOf(list.Where(a.roll.Places(&g.sides[0]), isVPC))
	f.To = idsOf(list.Where(a.roll.Places(&g.sides[1]), isVPC))
	f.Resources = idsOf(list.Where(members, func(at network.Place) bool { return !isVPC(at) }))
	for _, w := range g.ways {
		f.Resources = slices.Concat(f.Resources, idsOf(w.gateways), idsOf(w.tables), idsOf(w.through), w.carriers, []network.ID{w.peering})
		if len(members) <= maxAttachments {
			f.Resources = append(f.Resources, a.attachmentsOn(w, g)...)
		}
	}
	if a.unseen.Test(g.from) {
		f.Text += fmt.Sprintf(" The routes of %s cannot be seen, so it is taken to send there.", a.at(g.from).ID)
	}
	if g.way.assumption != "" {
		f.Text += " " + g.way.assumption
	}
	if f.Pairs > 1 {
		f.Text += fmt.Sprintf(" That is one of %d such pairs among %s.", f.Pairs, counted(len(f.VPCs), "VPC"))
	}
	return f
}

// attachmentsOn returns those by which a group's packets enter a way, and leave it.
func (a *auditor) attachmentsOn(w *way, g *group) []network.ID {
	var ids []network.ID
	for _, from := range g.senders {
		if w.receivers[from] == nil || len(w.gateways) == 0 {
			continue
		}
		for to := range w.receivers[from].Intersection(g.receivers[from]).EachSet() {
			ids = append(ids, a.attachmentOf(a.at(from), w.gateways[0]), w.entries[to].hop.Route.Target)
		}
	}
	return ids
}

func (a *auditor) attachmentOf(at, gateway network.Place) network.ID {
	if !a.Manages(gateway.Scope) {
		own, _ := list.Find(a.estate.attachments, func(own attachment) bool { return own.vpc == at && own.Gateway == gateway.ID })
		return own.ID
	}
	if found := a.network.Gateway(gateway).AttachmentOf(at); found != nil {
		return found.ID
	}
	return ""
}

// getsInto tells of a group's example.
func (a *auditor) getsInto(g *group) string {
	text := fmt.Sprintf("Packets from %s get into %s, %s", a.whose(a.at(g.from)), a.whose(a.at(g.to)), a.describe(g.way.course))
	if g.has(g.to, g.from) && !a.unseen.Test(g.to) {
		return text + ", and packets come back."
	}
	return text + "."
}
