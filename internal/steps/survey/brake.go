package survey

import (
	"context"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
)

// Due is a removal that the brake has yet to let through.
type Due struct {
	// Cause is the same for all that count together.
	Cause string `json:"cause"`
	// Held is the count with which the brake holds it already, or zero.
	Held int `json:"held,omitempty"`
}

// DueRemoval returns the link's removal if it is due, or nil.
func (l *Link) DueRemoval() *Due {
	if !l.Due {
		return nil
	}
	return &Due{Cause: l.Memory.Removal.BrakeKey(), Held: l.Memory.Removal.Held}
}

// Removed counts the removals from one cause that have lately passed the brake.
type Removed func(ctx context.Context, cause string) (int, error)

// RemovedLately is the ledger's count.
func RemovedLately(env *steps.Env) Removed {
	return func(ctx context.Context, cause string) (int, error) {
		return env.Ledger.Removals(ctx, cause, env.BrakeWindow())
	}
}

// Brakes holds every removal from a cause that has too many, or lets them through if an operator has allowed that many.
func Brakes(ctx context.Context, inv *steps.Invocation, removals map[link.ID]Due, removed Removed, allowed int) (map[link.ID]steps.Brake, error) {
	byCause := map[string][]link.ID{}
	for id, due := range removals {
		byCause[due.Cause] = append(byCause[due.Cause], id)
	}
	brakes := map[link.ID]steps.Brake{}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		alreadyRemoved, err := removed(ctx, cause)
		if err != nil {
			return nil, err
		}
		count := len(byCause[cause])
		tooMany := alreadyRemoved+count > inv.Config.MaxRemovals
		for _, id := range byCause[cause] {
			held := removals[id].Held > 0
			switch {
			case count <= allowed:
				brakes[id] = steps.Brake{Allow: true}
			case held && !inv.Everything:
				// It keeps its count, because only a sweep sees all the links that are still standing.
			case held || tooMany:
				brakes[id] = steps.Brake{Hold: count}
			}
		}
	}
	return brakes, nil
}
