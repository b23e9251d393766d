package planner

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Sequel is the links that have to run because others do, whether or not a survey has found work for them.
type Sequel struct {
	// Followers run after the links that lead, and Dependants after those.
	Followers  []link.Key `json:"followers,omitempty"`
	Dependants []link.Key `json:"dependants,omitempty"`
	// Successors run after the links that give way.
	Successors []link.Key `json:"successors,omitempty"`
}

// SequelOf returns what follows from the `running` links. `planned` are all the links that were looked at.
func SequelOf(w world.World, running, planned []plan.Plan) Sequel {
	// A release changes only tags, and must not bring about a run that changes more.
	running = list.Where(running, func(p plan.Plan) bool { return !p.Orders.Release })
	giving := list.Where(running, func(p plan.Plan) bool { return p.Turn.GivesWay })
	others := list.Where(running, func(p plan.Plan) bool { return !p.Turn.GivesWay })
	s := Sequel{Followers: holdersFor(w, giving), Successors: awaitedBy(w, giving)}
	for _, info := range link.Kinds {
		if kind, ok := kinds[info.Kind].(plan.Interdependent); ok {
			s.Followers = append(s.Followers, kind.Followers(w, others)...)
			s.Dependants = append(s.Dependants, kind.Dependants(w, others, planned)...)
			s.Successors = slices.Concat(s.Successors, kind.Followers(w, giving), kind.Dependants(w, giving, planned))
		}
	}
	s.Dependants = append(s.Dependants, heirs(w, others, planned)...)
	s.Successors = append(s.Successors, heirs(w, giving, planned)...)
	return s
}

// Add takes in what follows from other links.
func (s *Sequel) Add(more Sequel) {
	s.Followers = append(s.Followers, more.Followers...)
	s.Dependants = append(s.Dependants, more.Dependants...)
	s.Successors = append(s.Successors, more.Successors...)
}

// Keys returns all of the links.
func (s Sequel) Keys() []link.Key { return slices.Concat(s.Followers, s.Dependants, s.Successors) }

// awaitedBy returns the links that those which linger may be waiting for. They are still being built, so the ledger does not show yet what they will inherit.
func awaitedBy(w world.World, giving []plan.Plan) []link.Key {
	var awaited []link.Key
	for _, p := range list.Where(giving, func(p plan.Plan) bool { return p.Turn.Lingers }) {
		for _, vpc := range p.Key.Ends {
			for _, e := range w.EntriesOf(link.OwnerAt(vpc)) {
				if !e.Key.Same(p.Key) && plan.MaySucceed(p.Key, e.Key) {
					awaited = append(awaited, e.Key)
				}
			}
		}
	}
	return awaited
}

// holdersFor returns the links that have to hand over a route before a link that lingers can go. They are attachments of its VPC's peers.
func holdersFor(w world.World, giving []plan.Plan) []link.Key {
	var holders []link.Key
	for i := range giving {
		if !giving[i].Turn.Lingers {
			continue
		}
		for _, far := range peersOf(w, giving[i].Key.VPC()) {
			for _, e := range w.EntriesOf(link.OwnerAt(far)) {
				if e.Key.Gateway.ID != "" && len(e.Uses.Routes) > 0 {
					holders = append(holders, e.Key)
				}
			}
		}
	}
	return holders
}

// peersOf returns the VPCs with which one has a peering that lacks something.
func peersOf(w world.World, vpc network.Place) []network.Place {
	var peers []network.Place
	for _, e := range w.EntriesOf(link.OwnerAt(vpc)) {
		if e.State == link.Degraded {
			peers = append(peers, list.Except(e.Key.Ends, []network.Place{vpc})...)
		}
	}
	return peers
}
