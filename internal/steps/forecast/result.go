package forecast

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/reach"
)

// Forecast is what a sweep would do.
type Forecast struct {
	Links []Link `json:"links"`
	Reach Reach  `json:"reach"`
}

// Reach says which VPCs gain and lose a way there and back, once every change that the forecast lists has been made.
type Reach struct {
	Gained      []reach.Block `json:"gained"`
	Lost        []reach.Block `json:"lost"`
	GainedPairs int           `json:"gainedPairs"`
	LostPairs   int           `json:"lostPairs"`
	// ObservedPairs is how many pairs change only once the mode is no longer observe, and HeldPairs how many only once the brake is lifted.
	ObservedPairs int `json:"observedPairs,omitempty"`
	HeldPairs     int `json:"heldPairs,omitempty"`
}

// milestones say who is joined at first, and after each stage.
type milestones struct{ before, synced, enforced, allowed reach.Relation }

func (m milestones) reach() Reach {
	gained := m.allowed.Without(m.before)
	lost := m.before.Without(m.allowed)
	return Reach{
		Gained: gained.Blocks(), Lost: lost.Blocks(), GainedPairs: gained.Pairs(), LostPairs: lost.Pairs(),
		ObservedPairs: differing(m.synced, m.enforced), HeldPairs: differing(m.enforced, m.allowed),
	}
}

func differing(a, b reach.Relation) int { return a.Without(b).Pairs() + b.Without(a).Pairs() }

func (f *forecaster) result(r Reach) Forecast {
	byTitle := map[string]*Link{}
	for id, l := range f.links {
		l.finish()
		if l.State != link.Removed || len(l.Changes) > 0 || len(l.Then) > 0 {
			byTitle[l.Key.String()+" "+string(id)] = l
		}
	}
	links := make([]Link, 0, len(byTitle))
	for _, title := range slices.Sorted(maps.Keys(byTitle)) {
		links = append(links, *byTitle[title])
	}
	return Forecast{Links: links, Reach: r}
}
