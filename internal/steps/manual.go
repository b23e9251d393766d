package steps

import (
	"context"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
)

// ManualStarts returns the peerings that operators started by hand, as entries like the config's.
func (e *Env) ManualStarts(ctx context.Context) ([]config.Peering, error) {
	stored, err := e.Ledger.Declarations(ctx)
	if err != nil {
		return nil, err
	}
	entries := make([]config.Peering, len(stored))
	for i, declaration := range stored {
		entries[i], err = e.ParseManualStart(declaration)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// ParseManualStart leaves out the checks against the managed accounts and regions. They may have
// changed since the entry was stored, and an entry that no longer counted would remove its link.
func (e *Env) ParseManualStart(stored ledger.Declaration) (config.Peering, error) {
	lenient := config.Config{Hub: e.Config.Hub, Regions: e.Config.Regions, Organization: &config.Organization{}}
	entry, err := lenient.ParsePeering([]byte(stored.Entry))
	if err != nil {
		return entry, &Fault{"the stored manual start " + stored.Entry + " cannot be read: " + err.Error()}
	}
	return entry, nil
}
