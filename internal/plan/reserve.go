package plan

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
)

// Reserve corrects the claims as the plan says, and shows other links what is about to be made or revoked.
func (p *Plan) Reserve(claims *link.Claims) {
	toBeMade := map[link.Resource]bool{}
	for _, c := range p.Changes {
		if c.MakesOurs() {
			toBeMade[c.Resource] = true
		}
	}
	claims.Drop(func(c link.Claim) bool {
		needlessReservation := c.Stage == link.Reserved && !toBeMade[c.Resource]
		return needlessReservation || slices.Contains(p.Drop, c.Resource)
	})
	for _, c := range p.Keep {
		claims.Put(c)
	}
	for _, c := range p.Changes {
		claim, claimed := claims.Find(c.Resource)
		switch {
		case !claimed && c.MakesOurs():
			claims.Put(link.Claim{Resource: c.Resource, Stage: link.Reserved, Target: reservedTarget(c)})
		case claimed && c.Type == link.Rule && c.Op == link.Remove:
			claim.Stage = link.Deleting // under the guard, so that no link starts to rely on the rule now
			claims.Put(claim)
		}
	}
}

// reservedTarget tells other links where a gateway route will lead. No other reservation needs its target.
func reservedTarget(c link.Change) string {
	if c.Type == link.GatewayRoute {
		return c.Target
	}
	return ""
}
