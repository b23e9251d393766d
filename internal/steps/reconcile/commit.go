package reconcile

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps"
)

// commit writes what the plan learnt, and reserves what it will make. If an operator has given an order
// meanwhile, or another link has moved one of the guards, it writes nothing and returns ledger.ErrOvertaken.
func (t *task) commit(ctx context.Context, p plan.Plan, pass steps.Pass, guards map[link.Owner]int64) error {
	return t.update(ctx, func(r *link.Record) (ledger.Edit, error) {
		if r.Orders.Serial != t.OrdersSerial {
			return ledger.Edit{}, ledger.ErrOvertaken
		}
		r.Memory = p.Memory
		r.Orders = p.Orders
		r.Lease.Config = t.Config.Digest
		r.Lease.Pass = passDigest(pass, t.OrdersSerial)
		r.Lease.Done = 0
		r.Lease.Refused = list.Where(r.Lease.Refused, func(refusal link.Refusal) bool {
			return slices.ContainsFunc(p.Changes, func(c link.Change) bool { return c.Resource == refusal.Resource })
		})
		reserve(&r.Claims, p)
		return ledger.Edit{Guards: guards}, nil
	})
}

// reservedTarget tells other links where a gateway route will lead. No other reservation needs its target.
func reservedTarget(c link.Change) string {
	if c.Type == link.GatewayRoute {
		return c.Target
	}
	return ""
}

// reserve corrects the claims as the plan says, and shows other links what is about to be made or revoked.
func reserve(claims *link.Claims, p plan.Plan) {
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
