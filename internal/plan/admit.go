package plan

import (
	"cmp"
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/policy"
)

// byConfig is the cause of a removal that no account's tags explain.
const byConfig = "config"

// petition is the case for a link, in the same terms for every kind.
type petition struct {
	parties                   [2]end
	declared                  policy.Maybe
	asks, consents, requested [2]policy.Maybe
	// unsure says why an answer above is unknown.
	unsure []string
	// off is a withdrawal that needs no policy: a side that is gone or disabled.
	off *withdrawal
	// sideDoor says which deny rule the link would get round.
	sideDoor string
	// dead says that the connection carries no traffic, so there is nothing for grace or the brake to protect.
	dead bool
	// moved says that the link would have to change its meaning to be as asked.
	moved bool
	// cause overrides who is taken to have withdrawn the wish.
	cause string
	shown link.Shown
	// consent names the tag or setting that consents; toConsent says how to get one.
	consent, toConsent string
}

// wish resolves the petition's unknown answers with those of `fallback`.
func (pt *petition) wish(fallback link.Wish) link.Wish {
	or := func(m policy.Maybe, known bool) bool { return m == policy.Yes || m == policy.Unknown && known }
	w := link.Wish{Declared: or(pt.declared, fallback.Declared)}
	for i := range pt.parties {
		w.Asks[i] = or(pt.asks[i], fallback.Asks[i])
		w.Consents[i] = or(pt.consents[i], fallback.Consents[i])
		w.Requested[i] = or(pt.requested[i], fallback.Requested[i])
	}
	return w
}

// admit reports whether the link may be built. If not, it has planned what happens instead.
//
// A link is admitted only on what was read cleanly. It is withdrawn only if it
// would not be admitted even with every unknown side as it was when last admitted.
func (p *planner) admit(pt *petition) bool {
	left := p.leavers(pt)
	for _, party := range pt.parties {
		if party.gone != "" {
			pt.off = &withdrawal{then: link.Removed, why: party.gone, atOnce: true, exempt: true}
		}
	}
	if pt.off != nil {
		p.withdraw(pt, *pt.off)
		return false
	}
	sure := pt.wish(link.Wish{})
	if decision := p.decide(pt, sure); sure.Any() && left == "" && pt.sideDoor == "" && decision.Outcome.Go() {
		m := &p.out.Memory
		m.Wish, m.Removal, m.Basis = pt.wish(m.Wish), nil, p.basis(pt, decision)
		m.Managed = [2]bool{pt.parties[0].Managed, pt.parties[1].Managed}
		return true
	}
	p.refuse(pt, pt.wish(p.record.Memory.Wish), left)
	return false
}

// leavers marks the parties that were managed when the link was made and are no longer.
func (p *planner) leavers(pt *petition) (reason string) {
	for i, party := range pt.parties {
		if !p.record.Memory.Managed[i] || party.Managed || party.gone != "" || len(p.claims) == 0 {
			continue
		}
		pt.parties[i].Managed = true
		pt.asks[i], pt.consents[i] = policy.Unknown, policy.Unknown
		reason = fmt.Sprintf("%s is no longer managed, so the link is kept as it is. Manage it again, "+
			"disconnect the link, or give it up with: peerage release %s", party.Scope, p.out.ID)
		if party.err != nil {
			reason = party.err.Error()
		}
	}
	return reason
}

func (p *planner) decide(pt *petition, wish link.Wish) policy.Decision {
	orders := p.record.Orders
	approval := p.approval(pt.shown.Segment)
	return policy.Decide(p.Config.Policy, policy.Request{
		Parties: [2]policy.Party{pt.parties[0].Party, pt.parties[1].Party}, Wish: wish,
		Rejected: orders.Rejected || orders.Disconnect, Approved: approval != nil && !approval.RangesOnly,
	})
}

// approval returns the operator's approval, unless it was given for another segment.
func (p *planner) approval(segment string) *link.Approval {
	if a := p.record.Orders.Approval; a != nil && a.Segment == segment {
		return a
	}
	return nil
}

func (p *planner) basis(pt *petition, d policy.Decision) string {
	switch d.Outcome {
	case policy.Approved:
		return "an operator's approval" + p.orderNote()
	case policy.Declared:
		return "an operator's declaration"
	case policy.Allowed:
		return policy.RuleName(d.Rule)
	}
	return pt.consent
}

func (p *planner) orderNote() string {
	if p.record.Orders.Note == "" {
		return ""
	}
	return " (" + p.record.Orders.Note + ")"
}

// refuse plans a link that is not admitted.
func (p *planner) refuse(pt *petition, wish link.Wish, left string) {
	decision := p.decide(pt, wish)
	cause := cmp.Or(pt.cause, p.cause(pt, wish))
	a, b := pt.parties[0].Account, pt.parties[1].Account
	denied := link.Removed
	if wish.Any() {
		denied = link.Denied
	}
	if len(p.claims) == 0 {
		p.out.Memory.Wish = wish
		if p.record.Memory.Removal != nil {
			p.out.Memory.Placement = nil // its removal is over, even if a bad tag now holds the link
		}
	}
	switch outcome := decision.Outcome; {
	case outcome == policy.Rejected:
		why := "an operator disconnected or rejected the link" + p.orderNote()
		if wish.Any() {
			why += ". To allow it again, connect it or run: peerage approve " + string(p.out.ID)
		}
		p.withdraw(pt, withdrawal{then: denied, why: why, atOnce: true, exempt: true})
	case outcome == policy.Denied || pt.sideDoor != "":
		why := cmp.Or(pt.sideDoor, fmt.Sprintf("%s denies links between %s and %s", policy.RuleName(decision.Rule), a, b))
		p.withdraw(pt, withdrawal{then: denied, why: why + ". Only a change to the policy lifts that", cause: byConfig, atOnce: true})
	case left != "" && (wish.Any() && cause == byConfig || outcome.Go() && wish.Any()):
		p.hold(link.Blocked, left)
	case !wish.Any():
		p.withdraw(pt, withdrawal{then: link.Removed, why: "nothing asks for the link any more", cause: cause})
	case outcome == policy.Unsure:
		p.hold(link.Blocked, link.JoinReasons(append(pt.unsure, p.unknownUnits(policy.RuleName(decision.Rule)))...))
	case len(pt.unsure) > 0 && (outcome != policy.NoConsent || len(p.claims) == 0):
		p.hold(link.Blocked, link.JoinReasons(pt.unsure...))
	case outcome == policy.Awaiting && !pt.moved:
		p.out.Memory.Shown, p.out.Memory.Removal = pt.shown, nil
		p.hold(link.NeedsApproval, p.askApproval(policy.RuleName(decision.Rule)+" needs an operator's approval", pt.shown))
	case outcome == policy.Awaiting:
		p.withdraw(pt, withdrawal{then: link.NeedsApproval, cause: cause, why: p.askApproval(policy.RuleName(decision.Rule)+" needs an operator's approval", pt.shown)})
	default:
		p.withdraw(pt, withdrawal{then: link.NeedsApproval, cause: cause, why: p.askApproval(pt.toConsent, pt.shown)})
	}
}

func (p *planner) askApproval(why string, shown link.Shown) string {
	ranges := ""
	if len(shown.Ranges) > 0 {
		ranges = " (ranges: " + link.JoinReasons(list(shown.Ranges[:min(len(shown.Ranges), 50)])) + ")"
	}
	return fmt.Sprintf("%s. An operator can run: peerage approve %s%s", why, p.out.ID, ranges)
}

func (w World) unknownUnits(who string) string {
	why := "the config has no `organization`"
	if w.Config.Organization != nil {
		_, err := w.Facts.Organization()
		why = fmt.Sprint(err)
	}
	return fmt.Sprintf("%s names an OU or the organization, whose accounts are unknown: %s", who, why)
}

// cause names who withdrew what the link rested on.
func (p *planner) cause(pt *petition, wish link.Wish) string {
	was := p.record.Memory.Wish
	for i, party := range pt.parties {
		if was.Asks[i] && !wish.Asks[i] || p.key.Kind == link.Peering && was.Consents[i] && !wish.Consents[i] {
			return string(party.Account)
		}
	}
	return byConfig
}
