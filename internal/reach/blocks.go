package reach

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/network"
)

// worthSharing is how many VPCs several groups must all reach for those to get a block of their own.
const worthSharing = 32

// Block stands for every pair of one VPC of From and another of To.
type Block struct {
	From []network.ID `json:"from"`
	To   []network.ID `json:"to"`
}

// twins are VPCs that have the same partners. If they are also each other's partners, those include them.
type twins struct{ members, partners *bitset.BitSet }

// Blocks lists a symmetric relation briefly. Each pair is in one block. A segment of 2,000 VPCs is one block and not two million.
func (r Relation) Blocks() []Block {
	groups := r.twins()
	listed := &bitset.BitSet{}
	for _, g := range groups {
		g.partners.InPlaceDifference(listed)
		listed.InPlaceUnion(g.members)
	}
	groups = slices.DeleteFunc(groups, func(g twins) bool { return g.partners.None() })
	return r.cover([]Block{}, groups, &bitset.BitSet{})
}

// twins groups the VPCs that have any partner.
func (r Relation) twins() []twins {
	alike := map[string]int{}
	for i := range r.rows {
		alike[keyOf(r.withItself(i))]++
	}
	var groups []twins
	position := map[string]int{}
	for i := range r.rows {
		if r.rows[i].None() {
			continue
		}
		partners := r.withItself(i)
		if alike[keyOf(partners)] == 1 {
			partners.Clear(uint(i))
		}
		key := keyOf(partners)
		if _, known := position[key]; !known {
			position[key] = len(groups)
			groups = append(groups, twins{members: &bitset.BitSet{}, partners: partners})
		}
		groups[position[key]].members.Set(uint(i))
	}
	return groups
}

func (r Relation) withItself(i int) *bitset.BitSet { return r.rows[i].Clone().Set(uint(i)) }

// keyOf returns the same text for two sets with the same members, however much room each has.
func keyOf(set *bitset.BitSet) string {
	words := set.Words()
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return fmt.Sprintf("%x", words)
}

// cover adds blocks for the groups' partners, other than those that are covered. What all of the groups have in common is listed once,
// and then each half is covered. So a large segment in which each VPC lacks a few partners stays short too.
func (r Relation) cover(blocks []Block, groups []twins, covered *bitset.BitSet) []Block {
	if len(groups) == 0 {
		return blocks
	}
	members := &bitset.BitSet{}
	common := groups[0].partners.Difference(covered)
	for _, g := range groups {
		members.InPlaceUnion(g.members)
		common.InPlaceIntersection(g.partners)
	}
	alone := len(groups) == 1
	if common.Count() >= worthSharing || (alone && common.Any()) {
		blocks = append(blocks, Block{From: r.ids(members), To: r.ids(common)})
		covered = covered.Union(common)
	}
	if alone {
		return blocks
	}
	half := len(groups) / 2
	return r.cover(r.cover(blocks, groups[:half], covered), groups[half:], covered)
}

func (r Relation) ids(set *bitset.BitSet) []network.ID {
	var ids []network.ID
	for _, vpc := range r.Roll.Places(set) {
		ids = append(ids, vpc.ID)
	}
	slices.Sort(ids)
	return ids
}
