package planner

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// underMode turns a plan into a report, if `mode: observe` keeps Peerage from carrying out all of it.
func underMode(w world.World, record *link.Record, p plan.Plan) plan.Plan {
	if !w.Config.Observe {
		return p
	}
	e := w.Enforcement(p.Key)
	if e.Acts {
		e = enforcementOfChanges(w, p.Changes)
	}
	if e.Acts {
		return p
	}
	// The brake has to see the change once it is enforced. And the links that are enforced go by where this one is, not by where it would be.
	othersAct := len(w.Config.Enforce) > 0 && len(p.Changes) > 0
	if p.Due || othersAct {
		p.Memory.Placement = record.Memory.Placement
	}
	return observed(p, e.LeftOut)
}

// enforcementOfChanges looks beyond a link's ends, since an attachment also has routes on the gateways of other regions.
// A plan is carried out whole or not at all, because its removals rest on its additions.
func enforcementOfChanges(w world.World, changes []link.Change) world.Enforcement {
	for _, c := range changes {
		if w.Party(c.Of).Managed && !w.MayWriteIn(c.Of) {
			return world.Enforcement{LeftOut: c.Of.String()}
		}
	}
	return world.Enforcement{Acts: true}
}

func observed(p plan.Plan, leftOut string) plan.Plan {
	if len(p.Changes) == 0 {
		return p
	}
	if !p.State.NeedsPerson() {
		p.State = link.Waiting
	}
	why := "mode is observe"
	if leftOut != "" {
		why += " and `enforce` does not cover " + leftOut
	}
	p.Reason = link.JoinReasons(fmt.Sprintf("%s, so %d changes are not made; `peerage plan` lists them", why, len(p.Changes)), p.Reason)
	p.Observed = true
	p.Activating = false
	p.Replan = false
	p.Due = false
	return p
}
