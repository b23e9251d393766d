// Package policy decides who may connect. It makes no AWS call.
package policy

import (
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// Maybe is an answer that may be unknown. `max` is "or", and `min` is "and".
type Maybe int

// The answers.
const (
	No Maybe = iota
	Unknown
	Yes
)

// If turns a known answer into a Maybe.
func If(known bool) Maybe {
	if known {
		return Yes
	}
	return No
}

// Or returns the answer, or the fallback if the answer is unknown.
func (m Maybe) Or(fallback bool) bool {
	if m == Unknown {
		return fallback
	}
	return m == Yes
}

// Party is one side of a link: a VPC, a gateway, or just an account.
type Party struct {
	network.Place
	Managed bool
	// Units are the organization and the OUs above the account, if UnitsKnown.
	Units      []network.Unit
	UnitsKnown bool
}

// Is reports whether the principal names the party.
func (p Party) Is(principal network.Principal) Maybe {
	switch {
	case principal.Unit != "" && !p.UnitsKnown:
		return Unknown
	case principal.Unit != "":
		return If(slices.Contains(p.Units, principal.Unit))
	}
	return If(principal.Anyone || principal.Account != "" && principal.Account == p.Account || principal.VPC.Names(p.Place))
}

// Among reports whether any of the principals names the party.
func (p Party) Among(principals []network.Principal) Maybe {
	answer := No
	for _, principal := range principals {
		answer = max(answer, p.Is(principal))
	}
	return answer
}

func (p Party) at(end []network.Principal, effect config.Effect) Maybe {
	if effect == config.Allow && !p.Managed {
		end = slices.DeleteFunc(slices.Clone(end), func(principal network.Principal) bool { return principal.Anyone })
	}
	return p.Among(end)
}

func matches(r config.Rule, a, b Party) Maybe {
	return max(
		min(a.at(r.Between[0], r.Effect), b.at(r.Between[1], r.Effect)),
		min(a.at(r.Between[1], r.Effect), b.at(r.Between[0], r.Effect)))
}

// Find reports whether a rule with this effect joins the parties, and its number, counted from 1.
func Find(rules []config.Rule, effect config.Effect, a, b Party) (answer Maybe, number int) {
	for i, r := range rules {
		if r.Effect != effect {
			continue
		}
		if m := matches(r, a, b); m > answer {
			answer, number = m, i+1
		}
	}
	return answer, number
}
