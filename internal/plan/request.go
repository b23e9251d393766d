package plan

import (
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// Request is the case for a link, in the same terms for every kind. Its arrays are by party.
type Request struct {
	Parties [2]world.End
	// Declared says whether the config or a manual start asks for the link.
	Declared policy.Maybe
	// Asks and Consents are the owners' word. Requested is a connection that an owner requested by hand.
	Asks, Consents, Requested [2]policy.Maybe
	// Unsure says why an answer above is unknown.
	Unsure []string

	// Consent names the tag or setting that consents, and HowToConsent says how to get one.
	Consent, HowToConsent string
	// ConsentByTag says that consent is in a party's own tags, rather than in the config.
	ConsentByTag bool
	// Shown is what an approval of the link would cover.
	Shown link.Shown

	// Gone says that something which the link needs no longer exists, other than a party.
	Gone string
	// Disabled says why the config switches the link off.
	Disabled string
	// IndirectDeny says which deny rule the link would get round, by joining a party to a third one.
	IndirectDeny string
	// NoTraffic says that the connection is gone already, so the grace period and the brake have nothing to protect.
	NoTraffic bool
	// Moved says that the link now asks for something other than what it was admitted for.
	Moved bool
	// Cause, if set, is who a removal counts against: an account, or link.CauseConfig.
	Cause string
}

// wish returns who asks and who consents, taking each unknown answer from the fallback.
func (r Request) wish(fallback link.Wish) link.Wish {
	wish := link.Wish{Declared: r.Declared.Or(fallback.Declared)}
	for i := range r.Parties {
		wish.Asks[i] = r.Asks[i].Or(fallback.Asks[i])
		wish.Consents[i] = r.Consents[i].Or(fallback.Consents[i])
		wish.Requested[i] = r.Requested[i].Or(fallback.Requested[i])
	}
	return wish
}

// Action is what a verdict does with a link.
type Action int

// The actions.
const (
	// Freeze leaves the link as it is.
	Freeze Action = iota
	// Admit builds the link.
	Admit
	// Withdraw removes all that the link owns.
	Withdraw
)

// Verdict is the answer to a Request.
type Verdict struct {
	Action Action
	// Outcome is that of a frozen link, or of a withdrawn one once nothing of it is left.
	Outcome
	// Memory is what the link remembers from now on.
	Memory link.Memory

	// The rest is for a withdrawal. Cause is who it counts against at the brake.
	Cause                string
	SkipGrace, SkipBrake bool
	// Wish is who still asks and consents.
	Wish link.Wish
}
