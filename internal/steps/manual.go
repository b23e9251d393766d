package steps

import (
	"context"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
)

// ManualStarts returns the peerings that operators started by hand, as entries like the config's.
// If one of them cannot be read, the answer has the others, and an Err that names it.
func (e *Env) ManualStarts(ctx context.Context) (*facts.Answer, error) {
	stored, damaged, err := e.Ledger.Declarations(ctx)
	if err != nil {
		return nil, err
	}
	answer := &facts.Answer{}
	if len(damaged) > 0 {
		answer.Err = damaged[0]
	}
	for _, declaration := range stored {
		entry, err := e.ParseManualStart(declaration)
		if err != nil {
			answer.Err = err
			continue
		}
		answer.Declared = append(answer.Declared, entry)
	}
	return answer, nil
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
