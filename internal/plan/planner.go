package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

const (
	// maxRepairs is how often in an hour one thing is put back.
	maxRepairs = 3
	// MaxClaims is how many routes and rules one link may have, so that its record fits one ledger item.
	MaxClaims = 5000
	// settleTime is how long after a write a read that does not show it is taken to be stale.
	settleTime = 15 * time.Second
)

// planner holds one plan in the making.
type planner struct {
	World
	key    link.Key
	record *link.Record
	// claims leaves out mere reservations, which prove nothing.
	claims map[link.Resource]link.Claim
	wanted map[link.Resource]bool
	ends   []end
	// retire removes or drops an unwanted claim that is neither a route nor a rule.
	retire func(link.Claim)

	out      Plan
	problems []string // each makes the link degraded
	busy     []string // what AWS is still doing
	doubts   []string
}

// recordOf returns a link's record, or that of a link which never was.
func (w World) recordOf(key link.Key) *link.Record {
	if record, _ := w.Facts.Record(key.ID()); record != nil { // a failed ledger read ends the run before its plan is used
		return record
	}
	return &link.Record{Key: key, State: link.Removed}
}

func newPlanner(w World, record *link.Record) *planner {
	p := &planner{World: w, key: record.Key, record: record, claims: map[link.Resource]link.Claim{}, wanted: map[link.Resource]bool{}}
	for _, c := range p.record.Claims {
		if c.Stage != link.Reserved {
			p.claims[c.Resource] = c
		}
	}
	p.out = Plan{ID: p.key.ID(), Key: p.key, Memory: p.record.Memory, Orders: p.record.Orders}
	return p
}

func (p *planner) finish() Plan {
	p.adopted()
	link.SortChanges(p.out.Changes)
	for _, c := range p.out.Changes {
		if c.Repair || c.Op == link.Remove || c.Op == link.Replace {
			p.doubts = append(p.doubts, c.String())
		}
	}
	for _, t := range p.out.Drop {
		p.doubts = append(p.doubts, t.String())
	}
	if len(p.doubts) > 0 {
		p.out.Doubts = link.Digest(p.doubts...)
	}
	p.out.Basis = p.out.Memory.Basis
	if p.Config.Observe {
		p.out.observe()
	}
	return p.out
}

// build runs the second and third moves. With an error, what is live stays as it is.
func (p *planner) build(name func() error) {
	if err := name(); err != nil {
		p.stop(err)
		return
	}
	if len(p.wanted) > MaxClaims {
		p.hold(link.Blocked, fmt.Sprintf("the link needs %d routes and rules, and one link may have %d. "+
			"Offer fewer, wider ranges with peerage:cidrs, or pick fewer tables with peerage:subnets", len(p.wanted), MaxClaims))
		return
	}
	p.prune()
	p.settle()
}

// parked is an error that leaves the link in a state other than blocked.
type parked struct {
	state  link.State
	reason string
}

func (e parked) Error() string { return e.reason }

func (p *planner) stop(err error) {
	if e, ok := err.(parked); ok { //nolint:errorlint // never wrapped
		p.hold(e.state, e.reason)
		return
	}
	p.hold(link.Blocked, err.Error())
}

// hold leaves the link as it is, but for rules that their owner has plainly withdrawn.
func (p *planner) hold(state link.State, reason string) {
	p.out.Changes, p.out.Keep, p.out.Drop, p.out.Activating = nil, nil, nil, false
	p.out.State, p.out.Reason, p.out.Again = state, reason, state == link.Working
	p.revokeUntagged()
}

// settle sets the state of a link that was built. A state set by the build (waiting) is kept unless there is a problem.
func (p *planner) settle() {
	reason := link.JoinReasons(append(p.problems, p.out.Reason)...)
	switch {
	case len(p.busy) > 0:
		p.out.State, reason, p.out.Again = link.Working, link.JoinReasons(append(p.busy, p.problems...)...), true
	case len(p.problems) > 0:
		p.out.State = link.Degraded
	case p.out.State == "":
		p.out.State = link.Connected
	}
	p.out.Reason = reason
	p.out.Again = p.out.Again || slices.ContainsFunc(p.out.Changes, func(c link.Change) bool { return c.Deferred })
}

func (p *planner) problem(format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}

func (p *planner) note(t link.Resource, text string) {
	p.out.Notes = append(p.out.Notes, Note{About: t.String(), Text: text})
}

func (p *planner) leaveAlone(t link.Resource, why string) {
	p.out.Notes = append(p.out.Notes, Note{About: t.String(), Text: why, LeftAlone: true})
}

func (p *planner) change(c link.Change) { p.out.Changes = append(p.out.Changes, c) }

// add makes a wanted thing that is missing, unless something keeps deleting it. It reports whether it will.
func (p *planner) add(c link.Change) bool {
	p.wanted[c.Resource] = true
	claim, claimed := p.claims[c.Resource]
	c.Repair = claimed && claim.Stage == link.Made && c.Op == link.Add && (c.Target == claim.Target || c.Target == "" && c.Essential())
	if c.Repair && len(claim.RecentRepairs(p.Now)) >= maxRepairs {
		p.problem("%s in %s was undone again after %d repairs within an hour, so it is taken to be another tool's doing "+
			"(inline routes or rules in Terraform, for one). Peerage tries again when the hour is over", c.Resource, c.Of.Scope, maxRepairs)
		return false
	}
	p.change(c)
	return true
}

// have notes a wanted thing that exists. If it is ours, or is being adopted, its claim is brought up to date.
func (p *planner) have(t link.Resource, target string) {
	p.wanted[t] = true
	claim, claimed := p.claims[t]
	if claimed && (claim.Stage != link.Made || claim.Target != target) {
		claim.Stage, claim.Target, claim.Former = link.Made, target, ""
		p.out.Keep = append(p.out.Keep, claim)
	} else if !claimed && p.adopting() && t.Type != link.Rule {
		p.out.Keep = append(p.out.Keep, link.Claim{Resource: t, Stage: link.Made, Target: target, Origin: link.Adopted})
	}
}

// keepAll leaves every claim of these sorts alone.
func (p *planner) keepAll(sorts ...link.ResourceType) {
	for t := range p.claims {
		if slices.Contains(sorts, t.Type) {
			p.wanted[t] = true
		}
	}
}

// young reports whether a claim's call is so recent that a read may not show it yet.
func (p *planner) young(c link.Claim) bool { return p.Now.Sub(c.At) < settleTime }

// refused returns why a thing was refused for good under this wish, if it was.
func (p *planner) refused(t link.Resource, wish string) string {
	for _, r := range p.out.Memory.Refusals {
		if r.Resource == t && r.WishDigest == wish {
			return r.Reason
		}
	}
	return ""
}

// wishDigest stands for the given reasons to ask, and for an operator's orders to try again.
func (p *planner) wishDigest(parts ...string) string {
	return link.Digest(append(parts, fmt.Sprint(p.record.Orders.Retries))...)
}

// creationTags go on everything that Peerage creates.
func (p *planner) creationTags() network.Tags {
	tags := network.Tags{network.LinkTag: string(p.out.ID)}
	for key, value := range p.Config.Tags {
		tags[key] = value
	}
	return tags
}

// missingLinkTag returns the link's tag if a resource of ours lacks it: IAM lets Peerage change only what has it.
func (p *planner) missingLinkTag(has network.Tags) network.Tags {
	if has[network.LinkTag] == string(p.out.ID) {
		return nil
	}
	return network.Tags{network.LinkTag: string(p.out.ID)}
}

// others returns the other links' entries in a VPC or gateway.
func (p *planner) others(of network.Place) []link.Entry {
	entries, _ := p.Facts.Entries(link.OwnerAt(of)) // a failed ledger read ends the run before its plan is used
	return slices.DeleteFunc(slices.Clone(entries), func(e link.Entry) bool { return e.Key.Same(p.key) })
}

func (p *planner) endAt(at network.Place) end {
	for _, e := range p.ends {
		if e.Place == at {
			return e
		}
	}
	return p.party(at)
}
