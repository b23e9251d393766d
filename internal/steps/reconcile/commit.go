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
		p.Reserve(&r.Claims)
		return ledger.Edit{Guards: guards}, nil
	})
}
