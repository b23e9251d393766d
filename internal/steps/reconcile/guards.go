package reconcile

import (
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// guardsOf returns the revision of each VPC, gateway and index whose other links the plan rests on.
func guardsOf(p plan.Plan, read *facts.Store) map[link.Owner]int64 {
	owners := slices.Clone(p.Indexes)
	for _, at := range slices.Concat(p.Key.Ends, []network.Place{p.Key.Gateway}, p.RestsOn) {
		owners = append(owners, link.OwnerAt(at))
	}
	if placement := p.Memory.Placement; placement != nil {
		owners = append(owners, link.RangeIndexes(p.Key.Gateway, placement.Blocks)...)
	}
	guards := map[link.Owner]int64{}
	for _, owner := range owners {
		if answer := read.Get(facts.Query{Topic: facts.Entries, Name: string(owner)}); answer != nil {
			guards[owner] = answer.Guard
		}
	}
	return guards
}
