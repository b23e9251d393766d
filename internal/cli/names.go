package cli

import (
	"context"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// names returns what the ledger has of the names of accounts and OUs, and of these links' VPCs.
func (b *backend) names(ctx context.Context, records []*link.Record) network.Names {
	names := network.Names{}
	if b.config.Organization != nil && len(records) > 0 {
		names.Add(b.ledger.OrganizationNames(ctx))
	}
	// A removed link keeps the names that it had, so those of the others win.
	for _, removed := range []bool{true, false} {
		for _, r := range records {
			if (r.State == link.Removed) == removed {
				names.Add(r.Names)
			}
		}
	}
	return names
}
