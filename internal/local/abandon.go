package local

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
)

// Abandon ends the leases of this hub's executions, once they have stopped.
// Their links stay marked as wanted, so the next run finishes them.
func (h *Hub) Abandon(ctx context.Context) error {
	prefix := h.Machine.Name
	return errors.Join(h.abandonSweep(ctx, prefix), h.abandonLinks(ctx, prefix))
}

func (h *Hub) abandonSweep(ctx context.Context, prefix string) error {
	sweeper, err := h.Env.Ledger.Sweeper(ctx)
	if err != nil || !strings.HasPrefix(sweeper.Execution, prefix) {
		return err
	}
	_, err = h.Env.Ledger.LeaseSweep(ctx, sweeper.Execution, time.Time{})
	return err
}

func (h *Hub) abandonLinks(ctx context.Context, prefix string) error {
	records, err := h.Env.Ledger.Records(ctx)
	if err != nil {
		return err
	}
	for _, record := range records {
		if !strings.HasPrefix(record.Lease.Execution, prefix) {
			continue
		}
		stored, err := h.Env.Ledger.Open(ctx, record.Key)
		if err != nil {
			return err
		}
		err = stored.Update(ctx, func(r *link.Record) (ledger.Edit, error) {
			if strings.HasPrefix(r.Lease.Execution, prefix) { // another run may have taken it meanwhile
				r.Lease.Until = time.Time{}
			}
			return ledger.Edit{}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
