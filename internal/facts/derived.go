package facts

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
)

// derived is a result that many plans need, with what it rests on.
type derived struct {
	result any
	// read is the view that the computation had.
	read *View
	// puts counts the store's answers at that time.
	puts int
}

// Derive returns what `compute` makes of the facts. It calls that again only if one of the topics that it asked for has changed, or something
// that it missed may have been read. Replaced records do not count as a change: a result that rests on those follows View.Replaced.
//
// The key's type must be the caller's own, and the key must stand for all else that `compute` uses.
func Derive[Key comparable, Result any](v *View, key Key, compute func(*View) Result) Result {
	s := v.store
	d := s.derived[key]
	if d == nil || !s.holds(d) {
		read := &View{store: s, asked: map[Topic]int{}}
		d = &derived{result: compute(read), read: read, puts: s.puts}
		if s.derived == nil {
			s.derived = map[any]*derived{}
		}
		s.derived[key] = d
	}
	v.takeOver(d.read)
	return d.result.(Result)
}

func (s *Store) holds(d *derived) bool {
	for topic, version := range d.read.asked {
		if s.versions[topic] != version {
			return false
		}
	}
	return len(d.read.Missing) == 0 || d.puts == s.puts
}

// takeOver makes it as if this view had asked for all that another has.
func (v *View) takeOver(other *View) {
	v.Missing = append(v.Missing, other.Missing...)
	for _, err := range other.Failed {
		if !slices.Contains(v.Failed, err) {
			v.Failed = append(v.Failed, err)
		}
	}
	if v.asked != nil {
		maps.Copy(v.asked, other.asked)
	}
}

func (s *Store) noteChange(topic Topic) {
	if s.versions == nil {
		s.versions = map[Topic]int{}
	}
	s.versions[topic]++
}

// Replacement says that ReplaceRecord has stored a link's record, and where that puts the link if it is an attachment.
type Replacement struct {
	Key       link.Key
	Placement *link.Placement
}

// Replaced returns every replacement so far, oldest first.
func (v *View) Replaced() []Replacement { return v.store.replaced }
