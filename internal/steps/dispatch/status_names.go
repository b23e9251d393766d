package dispatch

import (
	"context"
	"maps"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
)

// maxRenamed is how many records one step gives new names. The next sweep does the rest.
const maxRenamed = 1000

// renameVPCs brings the VPCs' names up to date in the records of links that have no work, and so no run to do it.
// It needs no lease, writes no history and sends no message. If a write fails, the next sweep tries again.
func (r *run) renameVPCs(ctx context.Context, s *survey.Survey) {
	var renamed []*link.Record
	for _, l := range s.Links {
		if l.Record == nil || l.State == link.Removed || l.HasWork(r.Clock.Now()) || l.Record.Unsupported() != nil {
			continue
		}
		if names := steps.NamesAsRead(r.Store, l.Record); !maps.Equal(names, l.Record.Names) {
			renamed = append(renamed, &link.Record{Key: l.Key, Names: names})
		}
	}
	r.Clock.Each(min(len(renamed), maxRenamed), statusWriters, func(i int) {
		if err := r.storeNames(ctx, renamed[i]); err != nil {
			r.Log.WarnContext(ctx, "names not stored", "link", renamed[i].Key.ID(), "error", err.Error())
		}
	})
}

func (r *run) storeNames(ctx context.Context, renamed *link.Record) error {
	stored, err := r.Ledger.Open(ctx, renamed.Key)
	if err != nil || stored.New() {
		return err
	}
	return stored.Update(ctx, func(record *link.Record) (ledger.Edit, error) {
		record.Names = renamed.Names
		return ledger.Edit{}, nil
	})
}
