package facts

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
)

// A forecast edits a wide store, so that later plans see the network and the ledger as earlier plans would leave them.

// Edit changes an answer, now or as soon as it has been read. One that is a failure stays as it is.
func (s *Store) Edit(q Query, edit func(*Answer)) {
	if s.answers[q] == nil && s.wholeLedger && q.Topic == Entries {
		s.Put(q, &Answer{})
	}
	switch a := s.answers[q]; {
	case a == nil:
		if s.edits == nil {
			s.edits = map[Query][]func(*Answer){}
		}
		s.edits[q] = append(s.edits[q], edit)
	case a.Err == nil:
		edit(a)
		if q.Topic != Entries {
			s.noteChange(q.Topic)
		}
	}
}

// ReplaceRecord stores a link's record with its entries, in the place of the one that the store has. The caller may edit it, and store it again.
func (s *Store) ReplaceRecord(record *link.Record) {
	id := record.Key.ID()
	formerOwners := s.ownersOf(id)
	s.set(Query{Topic: Record, Name: string(id)}, &Answer{Record: record})
	s.replaced = append(s.replaced, Replacement{Key: record.Key, Placement: record.Memory.Placement})
	entries := record.Entries()
	for _, owner := range formerOwners {
		if _, stays := entries[owner]; !stays {
			s.editEntry(owner, id, nil)
		}
	}
	s.owners[id] = slices.Collect(maps.Keys(entries))
	for owner, entry := range entries {
		s.editEntry(owner, id, []link.Entry{entry})
	}
}

// ownersOf returns those under which the store has a link's entries.
func (s *Store) ownersOf(id link.ID) []link.Owner {
	if s.owners == nil {
		s.owners = map[link.ID][]link.Owner{}
	}
	if owners, replaced := s.owners[id]; replaced {
		return owners
	}
	record, _ := s.View().Record(id)
	return slices.Collect(maps.Keys(record.Entries()))
}

// editEntry gives a link one entry under an owner, or none.
func (s *Store) editEntry(owner link.Owner, id link.ID, entry []link.Entry) {
	s.Edit(Query{Topic: Entries, Name: string(owner)}, func(a *Answer) {
		ids := s.idsOf(owner, a.Entries)
		from, listed := slices.BinarySearch(ids, id)
		to := from
		if listed {
			to++
		}
		a.Entries = slices.Replace(a.Entries, from, to, entry...)
		s.entryIDs[owner] = slices.Replace(ids, from, to, slices.Repeat([]link.ID{id}, len(entry))...)
	})
}

// idsOf saves working out a key's id at each step of a search.
func (s *Store) idsOf(owner link.Owner, entries []link.Entry) []link.ID {
	if s.entryIDs == nil {
		s.entryIDs = map[link.Owner][]link.ID{}
	}
	if _, known := s.entryIDs[owner]; !known {
		for _, e := range entries {
			s.entryIDs[owner] = append(s.entryIDs[owner], e.Key.ID())
		}
	}
	return s.entryIDs[owner]
}
