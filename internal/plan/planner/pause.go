package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// paused changes nothing about a link. If the pause keeps a deny rule from acting, the link needs a person.
func paused(w world.World, record *link.Record) plan.Plan {
	id := record.Key.ID()
	ownState := cmp.Or(record.Memory.BeforePause, record.State)
	p := plan.Unchanged(record, plan.Outcome{State: ownState, Reason: fmt.Sprintf("paused, and left exactly as it is. Resume with: peerage resume %s", id)})
	p.Memory.BeforePause = ""
	unpaused := byKind(w, record, plan.Options{})
	if unpaused.Memory.Removal == nil && len(record.Claims) > 0 {
		p.Memory.Removal = nil // the wish is back, so a later withdrawal gets a grace period of its own
	}
	if !w.Policy().Denies() {
		p.DoneWithout = w.Facts.Failed // a pause takes effect whatever cannot be read
	}
	if ownState == link.Connected && lacksWhilePaused(record, unpaused) {
		p.Lacks = true
		p.Reason = fmt.Sprintf("paused, and left exactly as it is, although it lacks a route, rule or option that is asked for. Resume with: peerage resume %s", id)
	}
	carrier := cmp.Or(record.Memory.Connection, unpaused.Memory.Connection)
	if unpaused.Denial != "" && carrier != "" {
		p.State = link.Blocked
		remnant := record.Key.Kind.Remnant(carrier)
		p.Reason = fmt.Sprintf("%s, but the link is paused, so %s can still %s. Let the rule act with: peerage resume %s", unpaused.Denial, remnant.Subject, remnant.Effect, id)
		p.Memory.BeforePause = ownState
	}
	return p
}

// lacksWhilePaused goes by the plan that the link would have if it were resumed. If that one is stopped too early to tell, the last answer stands.
func lacksWhilePaused(record *link.Record, unpaused plan.Plan) bool {
	gains := slices.ContainsFunc(unpaused.Changes, func(c link.Change) bool { return !c.EndsClaim() && c.Type != link.Tags })
	switch {
	case gains || unpaused.State == link.Degraded || unpaused.State == link.NeedsApproval:
		return true
	case unpaused.State == link.Blocked:
		return record.Memory.Views[0].Lacks
	}
	return false
}
