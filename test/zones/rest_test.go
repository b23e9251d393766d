package zones

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/link"
)

const (
	// interval outlasts a lease, a grace period and the brake's count.
	interval = 16 * time.Minute
	// maxSweeps is enough to start a grace period, to end it, and for a link that waited for that one to do the same.
	maxSweeps = 5
)

// rest lets the sweeps finish in a calm cloud, and then judges the zones and the ledger.
func (e *estate) rest() {
	e.Clock.Wait()
	rate := e.StaleRate
	e.StaleRate = 0
	e.Clock.Advance(time.Hour) // after which repairs are tried again
	e.sweepUntilIdle("{}")
	e.checkBrake()
	if e.CountStates()[link.Blocked] > 0 {
		e.sweepUntilIdle(`{"allowRemovals": 1000}`)
	}
	e.checkAtRest()
	e.StaleRate = rate
}

func (e *estate) sweepUntilIdle(input string) {
	for range maxSweeps {
		e.log("sweep %s", input)
		e.TakeEvents()
		started := e.Start(input).Started
		e.Clock.Advance(interval)
		if started == 0 && e.CountStates()[link.Removing] == 0 {
			return
		}
	}
}

// checkBrake is for the time since the last rest. Each thing that people did is one cause at most.
func (e *estate) checkBrake() {
	causes := len(e.moments) - 1
	for i, at := range e.removals {
		over := i + causes*e.design.maxRemovals
		if causes > 0 && over < len(e.removals) && e.removals[over].Sub(at) < 10*time.Minute {
			e.fail("the brake let %d removals from %d causes through", over-i+1, causes)
		}
	}
}

func (e *estate) checkAtRest() {
	records := map[pair]*link.Record{}
	for _, p := range e.pairs() {
		records[p] = e.record(p)
		e.learnOrders(p, records[p].Orders)
	}
	e.catchUp(e.Clock.Now())
	for _, p := range e.pairs() {
		s := e.stance(p)
		for _, problem := range []string{e.wrongAssociation(p, s), e.wrongAuthorization(p, s), e.wrongState(p, s, records[p])} {
			if problem != "" {
				e.fail("%s: %s %s\n%+v\n%s", problem, p.key().ID(), p, s, e.Status())
			}
		}
		if records[p].Orders.Disconnect { // that order ends with the removal, unless something still asks
			e.notes(p).rejected = max(maybe, is(records[p].Orders.Rejected))
		}
		if records[p].State == link.Connected && s.paused == no {
			for i, g := range s.grounds() {
				e.notes(p).restedOn[i] = g[sheltered] == yes
			}
		}
	}
	if e.T.Failed() {
		e.T.FailNow()
	}
	if !e.isRefusedEverySweep() {
		e.ExpectQuiet()
	}
	e.removals = nil
	e.catchUp(e.Clock.Now())
	e.log("at rest")
}

// isRefusedEverySweep reports whether a link has a call to make that AWS refuses, which each sweep then tries again.
// While the zone's account cannot be read, only such a call shows that a VPC is the zone's last.
func (e *estate) isRefusedEverySweep() bool {
	return slices.ContainsFunc(e.Records(), func(r *link.Record) bool {
		hasAuthorization := slices.ContainsFunc(r.Claims, func(c link.Claim) bool { return c.Type == link.ZoneAuthorization })
		isLast := strings.Contains(r.Reason, "LastVPCAssociation")
		return e.shut[r.Key.Zone.Account] && (hasAuthorization || isLast)
	})
}

// learnOrders settles, by the ledger, what has become of orders that were given in a race. It must agree with all that is certain.
func (e *estate) learnOrders(p pair, orders link.Orders) {
	n := e.notes(p)
	approved := orders.Approval != nil && !orders.Approval.RangesOnly
	learn := func(what string, believed *truth, found bool) {
		if *believed == not(is(found)) {
			e.fail("the ledger has %s: %t for %s %s", what, found, p.key().ID(), p)
		}
		*believed = is(found)
	}
	learn("paused", &n.paused, orders.Paused)
	learn("rejected", &n.rejected, orders.Rejected || orders.Disconnect)
	learn("approved", &n.approved, approved)
	learn("an approval for consent", &n.standsIn, approved && !orders.Approval.Consented)
}

// obstacle says what keeps a permitted link from being built, or returns "".
func (e *estate) obstacle(p pair) string {
	hasRival := slices.ContainsFunc(e.zones, func(z *zone) bool { return z != p.zone && z.Name == p.zone.Name && z.Answers(p.vpc.VPC) })
	switch {
	case e.shut[p.vpc.Account] || e.shut[p.zone.Account]:
		return "role"
	case hasRival:
		return "rival"
	}
	return ""
}

func (e *estate) wrongAssociation(p pair, s stance) string {
	isOurs := p.associated() && e.notes(p).ownsAssociation == yes
	switch {
	case !p.associated() && s.permitted() == yes && e.obstacle(p) == "":
		return "missing"
	case isOurs && e.mustGo(p, s) && len(p.zone.VPCs()) > 1:
		return "left behind"
	}
	return ""
}

// mustGo leaves out what cannot be known or done while a role denies Route 53.
func (e *estate) mustGo(p pair, s stance) bool {
	switch {
	case s.paused != no:
		return false
	case !e.shut[p.zone.Account]:
		return s.wanted(generous) == no && !e.mayBeMeant(p, s)
	case e.shut[p.vpc.Account] || !p.vpc.Exists():
		return false
	}
	return max(s.denyRule, s.rejected) == yes || s.wished(generous) == no && !e.mayBeMeant(p, s)
}

// mayBeMeant reports whether a reference to an account that cannot be read may stand for the zone.
func (e *estate) mayBeMeant(p pair, s stance) bool {
	refs := slices.Concat(p.vpc.asks, e.design.segments[p.vpc.segment].zones)
	for _, entry := range e.design.entries {
		if entry.names(p.vpc) {
			refs = append(refs, entry.zone)
		}
	}
	return s.endsAtOnce() == no && slices.ContainsFunc(refs, func(r reference) bool {
		return e.shut[r.account] && (r.name == p.zone.Name || r.id == p.zone.ID)
	})
}

// hasSlip reports whether one of the VPC's references is a slip for the zone, even if another names it cleanly.
func (e *estate) hasSlip(p pair) bool {
	return slices.ContainsFunc(p.vpc.asks, func(r reference) bool {
		g := e.names(p.zone, r)
		return g[clean] != g[generous]
	})
}

func (e *estate) wrongAuthorization(p pair, s stance) string {
	if p.authorized() && e.notes(p).ownsAuthorization == yes && s.paused == no && !e.shut[p.zone.Account] {
		return "an authorization is left"
	}
	return ""
}

func (e *estate) wrongState(p pair, s stance, record *link.Record) string {
	state := record.State
	answered := p.associated() && p.vpc.Exists()
	want := e.stateFor(p, s)
	switch {
	case s.paused == yes:
	case state == link.Working || state == link.Removing:
		return fmt.Sprintf("still %s", state)
	case state == link.Connected && (!answered || p.vpc.lacksDNS), state == link.Degraded && !answered:
		return fmt.Sprintf("%s, but not answered", state)
	case state == link.Connected && s.wanted(generous) == no:
		return "connected, but not wanted"
	case state == link.Denied && answered && !strings.Contains(record.Reason, string(p.zone.ID)) && !e.shut[p.zone.Account]:
		return "denied, and does not say that the zone still answers"
	case state == link.Removed && len(record.Claims) > 0:
		return "removed, with claims"
	case p.associated() && e.notes(p).ownsAssociation == yes && len(record.Claims) == 0:
		return "an association of Peerage's has no claim"
	case want != "" && state != want:
		return fmt.Sprintf("%s, and should be %s", state, want)
	}
	return ""
}

// stateFor returns the state that the docs give a pair, or "" if slips or roles leave that open.
func (e *estate) stateFor(p pair, s stance) link.State {
	inDoubt := slices.ContainsFunc(s.grounds(), func(g *ground) bool { return g[clean] != g[generous] || g[clean] == maybe })
	isStuck := p.associated() && len(p.zone.VPCs()) == 1 && e.notes(p).ownsAssociation != no && s.wanted(clean) == no
	switch {
	case inDoubt || isStuck || e.obstacle(p) == "role" || e.mayBeMeant(p, s) || s.wished(clean) == no || max(s.gone, s.disabled) == yes:
		return ""
	case s.endsAtOnce() == yes:
		return link.Denied
	case s.permitted() == no && e.hasSlip(p):
		return "" // the slip may be named first, as blocked
	case s.permitted() == no:
		return link.NeedsApproval
	case e.obstacle(p) == "rival":
		return link.Blocked
	case p.vpc.lacksDNS:
		return link.Degraded
	}
	return link.Connected
}
