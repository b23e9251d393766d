package peering

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
)

// request says who asks for the peering and who consents to it.
func (p pair) request() plan.Request {
	r := plan.Request{
		Declared: p.declaration.Declared, Unsure: p.declaration.Unsure,
		ConsentByTag: true, Shown: p.shown(), NoTraffic: p.connections.noneLeft(),
	}
	if p.declaration.Disabled {
		r.Disabled = "the config has `enabled: false` for this pair"
	}
	for i, s := range p.sides {
		peer := p.peerOf(s)
		r.Parties[i] = s.End
		r.Asks[i] = s.stance.Asks
		r.Consents[i] = max(s.stance.Asks, s.stance.Allows) // to ask is to consent
		r.Requested[i] = p.requestedByHand(s)
		r.Unsure = append(r.Unsure, s.stance.Unsure()...)

		if peer.stance.Asks == policy.Yes || p.requestedByHand(peer) == policy.Yes {
			r.Consent = consentOf(s)
			r.HowToConsent = howToConsent(s, peer)
		}
		// If a selector has stopped matching, it was the peer's owner who changed a tag.
		stoppedAsking := p.Record.Memory.Wish.Asks[i] && s.stance.Asks == policy.No
		if stoppedAsking && s.stance.SelectsByTags {
			r.Cause = string(peer.Account)
		}
	}
	if err := p.connections.err; err != nil {
		r.Unsure = append(r.Unsure, err.Error())
	}
	return r
}

// shown is what an approval of the peering would cover.
func (p pair) shown() link.Shown {
	current := p.connections.current
	return link.Shown{
		Ranges: network.Sorted(slices.Concat(p.sides[0].offer, p.sides[1].offer)),
		Billed: current.Billed && current.State.Requested(),
	}
}

// requestedByHand reports whether the link rests on a connection that this side's owner requested.
func (p pair) requestedByHand(s side) policy.Maybe {
	c := p.connections
	if !c.exists() && c.err != nil {
		return policy.Unknown
	}
	if !c.exists() || c.current.Requester.Place != s.Place {
		return policy.No
	}
	claim, ours := c.claimOn(c.current)
	if !ours {
		return policy.If(c.current.State.Requested() && p.peerOf(s).Managed)
	}
	// Policy is wary of a request made by hand, because a tool such as Terraform may have made it and be about
	// to accept it in the other account. Once we have accepted it, a tag on the requester counts as on any other link.
	return policy.If(claim.Origin == link.Accepted && s.stance.Asks != policy.Yes)
}

// consentOf names the tag with which a side consents.
func consentOf(s side) string {
	if len(s.stance.Naming) == 0 {
		return ""
	}
	return fmt.Sprintf("%s on %s", s.stance.Naming[0].Key, s.ID)
}

func howToConsent(asked, asker side) string {
	switch {
	case !asked.Managed:
		return fmt.Sprintf("account %s is external, and no allow rule in the policy names it", asked.Account)
	case !asker.Managed:
		return fmt.Sprintf("external account %s asks to peer %s with %s, which takes an allow rule in the policy that names the account, and peerage:allow=%s on %s",
			asker.Account, asker.ID, asked.Place, asker.Account, asked.Place)
	}
	return fmt.Sprintf("%s has not consented. Its owner can tag it peerage:allow=%s", asked.Place, asker.Account)
}
