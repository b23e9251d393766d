package survey

import (
	"context"
	"maps"
	"slices"
)

// ApplyBrake holds every removal from a cause that has too many, or lets them through if an operator has allowed that many.
func (s *Survey) ApplyBrake(ctx context.Context, allowed int) error {
	dueByCause := map[string][]*Link{}
	for _, l := range s.Links {
		if l.Due {
			cause := l.Memory.Removal.BrakeKey()
			dueByCause[cause] = append(dueByCause[cause], l)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(dueByCause)) {
		alreadyRemoved, err := s.inv.Ledger.Removals(ctx, cause, s.inv.BrakeWindow())
		if err != nil {
			return err
		}
		due := dueByCause[cause]
		tooMany := alreadyRemoved+len(due) > s.inv.Config.MaxRemovals
		for _, l := range due {
			switch {
			case len(due) <= allowed:
				l.Brake.Allow = true
				l.Replan = true // so that a link which is held has work
			case l.Held() && !s.inv.Everything:
				// It keeps its count, because only a sweep sees all the links that are still standing.
			case l.Held() || tooMany:
				l.Brake.Hold = len(due)
				l.Hold(len(due))
			}
		}
	}
	return nil
}
