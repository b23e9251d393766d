package recovery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
)

// findReleased returns, by link, what has its tag although its history shows that it was given up.
// A release leaves the tag where the role may not take it off, under `mode: observe`, and in earlier versions.
func findReleased(ctx context.Context, inv *steps.Invocation, keys []link.Key) (map[link.ID][]string, error) {
	unclaimed, err := steps.DecideEach(ctx, inv.Loader, keys, planner.Unclaimed)
	if err != nil {
		return nil, err
	}
	histories := make([][]link.Event, len(keys))
	errs := make([]error, len(keys))
	inv.Clock.Each(len(keys), atOnce, func(i int) {
		if len(unclaimed[i]) > 0 {
			histories[i], errs[i] = inv.Ledger.History(ctx, keys[i].ID())
		}
	})
	released := map[link.ID][]string{}
	for i, key := range keys {
		released[key.ID()] = list.Where(unclaimed[i], func(target string) bool { return wasReleased(histories[i], target) })
	}
	return released, cmp.Or(errs...)
}

// wasReleased reports whether a history has a release after the last time that a connection, attachment or share became the link's.
func wasReleased(history []link.Event, target string) bool {
	owned, released := false, false
	for _, event := range history {
		switch {
		case takesOwnership(event, target):
			owned = true
			released = false
		case event.Order == string(intent.ActionRelease):
			released = owned
		}
	}
	return released
}

// opClaim starts a recovery's changes in the history, where those of a run have their link.Op.
const opClaim = "claim"

// takesOwnership reads an event's changes, each of which is worded as "add connection vpc-0abc1234 (pcx-0abc1234)".
func takesOwnership(event link.Event, target string) bool {
	adopts := event.Order == string(intent.ActionAdopt)+" "+target
	return adopts || slices.ContainsFunc(event.Changes, func(change string) bool {
		op, rest, _ := strings.Cut(change, " ")
		resourceType, _, _ := strings.Cut(rest, " ")
		takes := slices.Contains([]link.Op{link.Add, link.Accept, opClaim}, link.Op(op))
		return takes && hasTag(link.ResourceType(resourceType)) && strings.HasSuffix(change, "("+target+")")
	})
}

func hasTag(t link.ResourceType) bool { return t.Info().IsConnection || t == link.RAMShare }
