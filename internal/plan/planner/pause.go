package planner

import (
	"cmp"
	"fmt"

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
	if !w.Policy().Denies() {
		return p
	}
	unpaused := byKind(w, record, plan.Options{})
	carrier := cmp.Or(record.Memory.Connection, unpaused.Memory.Connection)
	if unpaused.Denial != "" && carrier != "" {
		p.State = link.Blocked
		p.Reason = fmt.Sprintf("%s, but the link is paused, so %s can still carry the traffic. Let the rule act with: peerage resume %s", unpaused.Denial, carrier, id)
		p.Memory.BeforePause = ownState
	}
	return p
}
