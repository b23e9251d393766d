// Package survey plans many links at once, on reads of whole accounts. A survey only shows which
// links have work. The changes themselves come from fresh reads, under each link's own lease.
package survey

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// Survey is a set of links with their plans.
type Survey struct {
	Links []*Link
	// Examined are the VPCs all of whose links are in the survey.
	Examined map[network.Place]bool
	// Thorough makes every plan complete. Otherwise a plan may lack what cannot change whether its link has work.
	Thorough bool

	inv     *steps.Invocation
	planned map[link.ID]bool
}

// Link is one link of a survey.
type Link struct {
	plan.Plan
	// Record is nil if the ledger has none.
	Record *link.Record
	// Troubled says that the plan rests on a read which failed for a passing cause. Its run would probably have to wait too.
	Troubled bool
}

// HasWork reports whether a run would change anything, or one was left unfinished.
func (l *Link) HasWork(now time.Time) bool {
	if l.Differs(l.Record) {
		return true
	}
	return l.Record != nil && (l.Record.Lease.Execution != "" || l.Record.Lease.Abandoned(now))
}

// Unknowable reports whether a passing failure is all that the plan has to say about a link which was at rest.
func (l *Link) Unknowable(now time.Time) bool {
	if !l.Troubled || l.ChangesAWS() || l.Record == nil || l.Record.Lease.Abandoned(now) {
		return false
	}
	startsRemoval := l.Memory.Removal != nil && l.Record.Memory.Removal == nil
	atRest := l.Record.State == link.Connected || l.Record.State.NeedsPerson()
	return atRest && !startsRemoval
}

// NeedsPerson reports whether the link counts for the alarm. A plan that has changes cannot know what AWS
// will say to them, and may lack reads, so there the last run's state counts. Likewise after a passing failure.
func (l *Link) NeedsPerson() bool {
	if l.Troubled || l.ChangesAWS() {
		return l.Record != nil && l.Record.State.NeedsPerson()
	}
	return l.State.NeedsPerson()
}

// New returns an empty survey.
func New(inv *steps.Invocation) *Survey {
	return &Survey{inv: inv, Examined: map[network.Place]bool{}, planned: map[link.ID]bool{}}
}

// ExaminedVPCs returns those all of whose links are in the survey, in order.
func (s *Survey) ExaminedVPCs() []network.Place {
	return slices.SortedFunc(maps.Keys(s.Examined), network.Place.Compare)
}

// Add plans these links, and all that these VPCs have or ask for. What the survey already has is left out.
func (s *Survey) Add(ctx context.Context, vpcs []network.Place, keys []link.Key) error {
	var newVPCs []network.Place
	for _, vpc := range vpcs {
		if !s.Examined[vpc] {
			s.Examined[vpc] = true
			newVPCs = append(newVPCs, vpc)
		}
	}
	ofVPCs, err := steps.DecideEach(ctx, s.inv.Loader, newVPCs, s.linksOf)
	if err != nil {
		return err
	}
	var newKeys []link.Key
	for _, key := range slices.Concat(keys, slices.Concat(ofVPCs...)) {
		if id := key.ID(); !s.planned[id] {
			s.planned[id] = true
			newKeys = append(newKeys, key)
		}
	}
	links, err := steps.DecideEach(ctx, s.inv.Loader, newKeys, s.plan)
	s.Links = append(s.Links, list.Where(links, func(l *Link) bool { return l != nil })...)
	return err
}

// linksOf lists a VPC's links: those that the ledger has, those that its tags ask for, and those that operators have declared.
func (s *Survey) linksOf(w world.World, at network.Place) []link.Key {
	var keys []link.Key
	for _, e := range w.EntriesOf(link.OwnerAt(at)) {
		keys = append(keys, e.Key)
	}
	asked, _ := planner.AskedBy(w, at) // failed reads are reported from the store
	keys = append(keys, plan.KeysOf(asked)...)
	if s.inv.Everything {
		return keys // AddEverything finds the declared links once, for all VPCs
	}
	if vpc, found := w.ManagedVPC(at); found {
		keys = append(keys, plan.KeysOf(planner.Declared(w, &vpc))...)
	}
	return keys
}

// plan returns nil for a link whose record is damaged. The store reports that.
func (s *Survey) plan(w world.World, key link.Key) *Link {
	record, err := w.Facts.Record(key.ID())
	if _, damaged := errors.AsType[*ledger.Damaged](err); damaged {
		return nil
	}
	l := &Link{Plan: planner.Link(w, key, plan.Options{}), Record: record}
	l.Troubled = slices.ContainsFunc(w.Facts.Failed, steps.IsPassing)
	if s.Thorough {
		return l
	}
	// DNS attributes take two calls for each VPC. So they are read last, and only if the link has no other work.
	otherReads := list.Where(w.Facts.Missing, func(q facts.Query) bool { return q.Topic != facts.DNS })
	if len(otherReads) > 0 || l.ChangesAWS() {
		w.Facts.Missing = otherReads
	}
	return l
}
