package reconcile

import (
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// guardsOf returns the revision of each VPC and gateway whose other links the plan rests on.
func guardsOf(p plan.Plan, read *facts.Store) map[link.Owner]int64 {
	guards := map[link.Owner]int64{}
	for _, at := range slices.Concat(p.Key.Ends, []network.Place{p.Key.Gateway}, p.RestsOn) {
		owner := link.OwnerAt(at)
		if answer := read.Get(facts.Query{Topic: facts.Entries, Name: string(owner)}); answer != nil {
			guards[owner] = answer.Guard
		}
	}
	return guards
}
