package planner

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// UntaggedLinks returns the links of these VPCs that are asked for, and that no tag of Peerage's could lead a recovery to.
func UntaggedLinks(w world.World, vpcs []network.Place) []link.Key {
	searched := map[network.Place]bool{}
	var found []plan.Found
	for _, info := range link.Kinds {
		kind := kinds[info.Kind]
		if _, untagged := kind.(plan.Untagged); !untagged {
			continue
		}
		found = append(found, kind.Declared(w, nil)...)
		for _, vpc := range vpcs {
			searched[vpc] = true
			asked, _ := kind.AskedBy(w, w.End(vpc)) // failed reads are reported from the store
			found = append(found, asked...)
		}
	}
	return list.Where(plan.KeysOf(found), func(key link.Key) bool { return key.Form == link.FormJoin && searched[key.VPC()] })
}

// listUntagged is the recovery of a link whose connection shows nothing of who made it. That needs a person,
// unless the ledger has seen the connection and taken it for someone else's.
func listUntagged(w world.World, kind plan.Untagged, stored *link.Record) Recovery {
	r := Recovery{Before: stored, After: stored}
	connection, exists := kind.Exists(w, stored.Key)
	if !exists || plan.NewOwnership(stored, w.Now).AnyConnection() {
		return r
	}
	left := []Leftover{{
		Link: stored.Key.ID(), Resources: []string{string(connection.ID)},
		Reason: fmt.Sprintf("%s: %s can have no tag, so nothing shows whether Peerage made it", stored.Key, stored.Key.Kind.Remnant(string(connection.ID)).Subject),
		Fix:    fmt.Sprintf("It stays in use, and is not removed with the link. To make it Peerage's, run: peerage adopt %s --apply", connection),
	}}
	if stored.Memory.Connection == "" {
		r.Left = left
	} else {
		r.Notes = left
	}
	return r
}
