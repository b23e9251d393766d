package atlas

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// tally counts on sets of VPCs, so that its work grows with the VPCs and not with their pairs.
type tally struct {
	roll   *reach.Roll
	flows  reach.Flows
	places map[network.ID]network.Place
}

// newTally follows the packets of the managed VPCs.
func newTally(w world.World, nodes []Node) tally {
	t := tally{roll: &reach.Roll{}, places: map[network.ID]network.Place{}}
	gateways := map[network.ID]network.Place{}
	for _, n := range nodes {
		at := n.place()
		switch {
		case n.Kind == Gateway && n.Account != "":
			gateways[at.ID] = at
		case n.Kind == VPC && !n.External:
			t.roll.Number(at)
			t.places[at.ID] = at
		}
	}
	packets := reach.New(w)
	// An attachment goes on working after the gateway's share is taken away.
	packets.FindGateway = func(id network.ID, _ network.Region) network.Place { return gateways[id] }
	t.flows = packets.Flows(t.roll, slices.Clone(t.roll.All()))
	return t
}

func reachOf(w world.World, m Map) Reach {
	t := newTally(w, m.Nodes)
	bySegment := map[string][]network.Place{}
	byUnit := map[string][]network.Place{}
	for _, n := range m.Nodes {
		if at, managed := t.places[network.ID(n.ID)]; managed {
			bySegment[n.Segment] = append(bySegment[n.Segment], at)
			byUnit[string(n.Unit)] = append(byUnit[string(n.Unit)], at)
		}
	}
	var segmentOrder []string
	for _, s := range m.Segments {
		segmentOrder = append(segmentOrder, s.Name)
	}
	unitOrder := slices.SortedFunc(maps.Keys(byUnit), func(a, b string) int { return cmp.Compare(m.Names.Label(a), m.Names.Label(b)) })
	segments := t.groups(segmentOrder, bySegment)
	r := Reach{Segments: t.matrix(segments, m.Findings), Units: t.matrix(t.groups(unitOrder, byUnit), m.Findings)}

	linked := t.linked(m.Edges)
	for i := range r.Segments.Cells {
		if cell := &r.Segments.Cells[i]; keptApart(w.Config, cell.From, cell.To, linked) {
			cell.Unintended = t.unlinked(segments[i/len(segments)].set, segments[i%len(segments)].set, linked)
		}
	}
	return r
}

type group struct {
	id  string
	set *bitset.BitSet
}

// groups returns those that have members in the given order, then the rest, then the VPCs of no group.
func (t tally) groups(order []string, members map[string][]network.Place) []group {
	named := slices.DeleteFunc(slices.Clone(order), func(id string) bool { return id == "" || len(members[id]) == 0 })
	largest := slices.SortedStableFunc(slices.Values(named), func(a, b string) int { return cmp.Compare(len(members[b]), len(members[a])) })
	largest = largest[:min(len(largest), maxGroups)]

	var groups []group
	var rest []network.Place
	for _, id := range named {
		if slices.Contains(largest, id) {
			groups = append(groups, group{id, t.roll.Set(members[id]...)})
		} else {
			rest = append(rest, members[id]...)
		}
	}
	groups = append(groups, group{Rest, t.roll.Set(rest...)}, group{"", t.roll.Set(members[""]...)})
	return slices.DeleteFunc(groups, func(g group) bool { return g.set.None() })
}

func (t tally) matrix(groups []group, findings []Finding) Matrix {
	m := Matrix{Groups: []Group{}, Cells: []Cell{}}
	for _, from := range groups {
		m.Groups = append(m.Groups, Group{ID: from.id, VPCs: int(from.set.Count())})
		for _, to := range groups {
			m.Cells = append(m.Cells, t.cell(from, to))
		}
	}
	for position, f := range findings {
		if !isBreach(f.Kind) {
			continue
		}
		for _, i := range t.cellsOf(f.Finding, groups) {
			m.Cells[i].Findings = append(m.Cells[i].Findings, position)
		}
	}
	return m
}

func (t tally) cell(from, to group) Cell {
	c := Cell{From: from.id, To: to.id}
	for _, sender := range t.roll.Places(from.set) {
		others := to.set.Clone().Clear(t.roll.Number(sender))
		joined := others.Intersection(t.flows.Joined.Of(sender))
		oneWay := others.Intersection(t.flows.Sends.Of(sender)).Difference(joined)
		c.Pairs += others.Count()
		c.Joined += joined.Count()
		c.OneWay += oneWay.Count()
		if c.Reaching == nil {
			c.Reaching = t.firstPair(sender, joined.Union(oneWay))
		}
		if c.Apart == nil {
			c.Apart = t.firstPair(sender, others.Difference(joined))
		}
	}
	if from.id == to.id { // each pair was counted from both ends
		c.Pairs /= 2
		c.Joined /= 2
	}
	c.Extent = extentOf(c.Joined, c.Pairs)
	return c
}

func extentOf(joined, pairs uint) Extent {
	switch {
	case pairs == 0:
		return NoPair
	case joined == 0:
		return None
	case joined < pairs:
		return Some
	}
	return All
}

func (t tally) firstPair(sender network.Place, receivers *bitset.BitSet) *Pair {
	first, found := receivers.NextSet(0)
	if !found {
		return nil
	}
	return &Pair{sender.ID, t.roll.All()[first].ID}
}

// cellsOf returns the positions of the cells that have packets between a finding's two sides.
func (t tally) cellsOf(f audit.Finding, groups []group) (cells []int) {
	near, far := t.set(f.From), t.set(f.To)
	for row, from := range groups {
		reached := t.reachedBy(from.set.Intersection(near)).Intersection(far)
		reached.InPlaceUnion(t.reachedBy(from.set.Intersection(far)).Intersection(near))
		for column, to := range groups {
			if reached.IntersectionCardinality(to.set) > 0 {
				cells = append(cells, row*len(groups)+column)
			}
		}
	}
	return cells
}

func (t tally) reachedBy(senders *bitset.BitSet) *bitset.BitSet {
	reached := &bitset.BitSet{}
	for _, sender := range t.roll.Places(senders) {
		reached.InPlaceUnion(t.flows.Sends.Of(sender))
	}
	return reached
}

// set returns the managed VPCs among these.
func (t tally) set(ids []network.ID) *bitset.BitSet {
	set := &bitset.BitSet{}
	for _, id := range ids {
		if at, managed := t.places[id]; managed {
			set.Set(t.roll.Number(at))
		}
	}
	return set
}
