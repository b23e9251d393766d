package reconcile

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// A pass goes from step to step, so it has at most so many changes, of at most so many bytes. A longer plan is made again for the rest.
const (
	changesPerPass = 200
	bytesPerPass   = 96 << 10
)

// firstPage returns as many of the changes as one pass can carry.
func firstPage(changes []link.Change) []link.Change {
	size := 0
	for i, c := range changes {
		size += len(encoded(c))
		if i == changesPerPass || (i > 0 && size > bytesPerPass) {
			return changes[:i]
		}
	}
	return changes
}

func encoded(c link.Change) string {
	data, _ := json.Marshal(c) // a change has only strings, numbers and ranges
	return string(data)
}

// startPass takes from a plan the changes that can be made now. `refused` is what AWS has refused so far in this run.
func startPass(p plan.Plan, refused []link.Refusal, now time.Time) steps.Pass {
	var doable, stuck []link.Change
	anyRefused, unconnected := false, false
	for _, c := range p.Changes {
		givenUp := slices.ContainsFunc(refused, func(r link.Refusal) bool { return r.Resource == c.Resource && r.Final })
		anyRefused = anyRefused || givenUp
		unconnected = unconnected || (givenUp && c.Essential())
		restsOnRefused := unconnected && !c.Phase.Removes()
		switch {
		case givenUp || restsOnRefused || c.Deferred:
			stuck = append(stuck, c)
		case c.Op == link.Remove && c.WaitsForReplacement(stuck):
			// Make comes before break, so this stays until the change that takes over its traffic is made.
		default:
			doable = append(doable, c)
		}
	}
	// If all that is left waits behind a refusal, and AWS is not busy with anything, another plan would be the same.
	atDeadEnd := anyRefused && len(doable) == 0 && p.State != link.Working
	planAsksForMore := p.Replan && !atDeadEnd
	page := firstPage(doable)
	if unconnected {
		return steps.Pass{State: link.Blocked, Changes: page, Planned: now, Replan: len(page) < len(doable)}
	}
	return steps.Pass{
		State:      p.State,
		Reason:     p.Reason,
		Changes:    page,
		Planned:    now,
		Activating: p.Activating,
		Replan:     planAsksForMore || len(page) < len(doable),
	}
}

// nextPhase returns the first phase, from the given one on, in which the pass has a change to make.
func nextPhase(pass steps.Pass, from link.Phase) (phase link.Phase, found bool) {
	if pass.Halted {
		return "", false
	}
	c, found := list.Find(pass.Changes, func(c link.Change) bool { return !c.Phase.Before(from) })
	return c.Phase, found
}

// firstState returns the state in which a pass starts.
func firstState(pass steps.Pass) string {
	phase, found := nextPhase(pass, link.PhaseRequest)
	startsByConnecting := found && !link.PhaseAccept.Before(phase)
	switch {
	case pass.Activating && !startsByConnecting:
		return statemachine.StateCheckActive
	case found:
		return string(phase)
	}
	return statemachine.StateRecord
}

// stateOnceConnected returns the state that follows Accept, or the wait for the connection to become active.
func stateOnceConnected(pass steps.Pass, kind link.Kind) string {
	if _, found := nextPhase(pass, link.PhaseDNS); !found {
		return statemachine.StateRecord
	}
	return string(kind.Info().AfterAccept)
}

// stateOnceBuilt returns the state that follows Rules, which is the last phase that adds anything.
func stateOnceBuilt(pass steps.Pass) string {
	if phase, found := nextPhase(pass, link.PhaseRemoveRules); found {
		return string(phase)
	}
	return statemachine.StateRecord
}
