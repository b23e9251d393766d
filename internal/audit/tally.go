package audit

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Tally is what some scopes show of denied paths. The parts of a large sweep each make one, and the last step adds them up.
//
// A part knows who owns each VPC that its packets get into, but it reads only the shares of its own subnets.
// So it says where its packets get to, and who takes part in its VPCs, and the two are compared once all parts have ended.
type Tally struct {
	Rules []RuleTally `json:"rules,omitempty"`
	// Incomplete says that a path may have been missed, because something could not be read.
	Incomplete bool `json:"incomplete,omitempty"`
}

// RuleTally is what the scopes show of one deny rule.
type RuleTally struct {
	// Number is the rule's position in the config, counted from 1.
	Number int  `json:"number"`
	Broken bool `json:"broken,omitempty"`
	// Reached has, for each end, the VPCs that its packets get into. Shared has those in which it names a participant.
	Reached [2][]network.ID `json:"reached"`
	Shared  [2][]network.ID `json:"shared"`
}

// TallyOf looks for the denied paths that start in these scopes. With no deny rule, it reads nothing.
func TallyOf(w world.World, scopes []network.Scope) Tally {
	if len(denyRules(w)) == 0 {
		return Tally{}
	}
	e := readEstate(w, scopes)
	shares := readShares(w, e)
	if awaitsReads(w) {
		return Tally{}
	}
	t := follow(w, e)
	if awaitsReads(w) {
		return Tally{}
	}
	var tally Tally
	for _, d := range denialsOf(t, shares) {
		tally.Rules = append(tally.Rules, tallyOfRule(t, d))
	}
	tally.Incomplete = len(w.Facts.Failed) > 0
	return tally
}

func tallyOfRule(t *traffic, d *denial) RuleTally {
	broken := RuleTally{Number: d.Number, Broken: true}
	for vpc := range d.sharedVPCs().EachSet() {
		if len(d.participantsWithin(vpc)) > 0 {
			return broken
		}
	}
	var reached [2]bitset.BitSet
	for _, w := range t.ways {
		for from, to := range w.receivers {
			if to.IntersectionCardinality(d.forbids(from, w.kind())) > 0 {
				return broken
			}
			for end := range d.ends {
				if d.forbidsParticipants(from, end, w.kind()) {
					reached[end].InPlaceUnion(to)
				}
			}
		}
	}
	open := RuleTally{Number: d.Number}
	for end := range d.ends {
		open.Reached[end] = idsOf(t.roll.Places(&reached[end]))
		open.Shared[end] = idsOf(t.roll.Places(&d.ends[end].shared))
	}
	return open
}

// Add takes in the tally of other scopes.
func (t *Tally) Add(more Tally) {
	t.Incomplete = t.Incomplete || more.Incomplete
	for _, rule := range more.Rules {
		i := slices.IndexFunc(t.Rules, func(r RuleTally) bool { return r.Number == rule.Number })
		if i < 0 {
			t.Rules = append(t.Rules, rule)
			continue
		}
		sum := &t.Rules[i]
		sum.Broken = sum.Broken || rule.Broken
		for end := range sum.Reached {
			sum.Reached[end] = sortedIDs(slices.Concat(sum.Reached[end], rule.Reached[end]))
			sum.Shared[end] = sortedIDs(slices.Concat(sum.Shared[end], rule.Shared[end]))
		}
	}
}

// Broken returns how many deny rules have a path that is open.
func (t Tally) Broken() int {
	count := 0
	for _, r := range t.Rules {
		if r.Broken || meet(r.Reached[0], r.Shared[1]) || meet(r.Reached[1], r.Shared[0]) {
			count++
		}
	}
	return count
}

func meet(some, others []network.ID) bool {
	sorted := sortedIDs(others)
	return slices.ContainsFunc(some, func(id network.ID) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	})
}
