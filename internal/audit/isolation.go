package audit

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/network"
)

// cohort is the VPCs of one segment on one gateway.
type cohort struct {
	placement
	members bitset.BitSet
}

// cohortsOn returns those of a gateway's VPCs that packets leave or enter, other than firewalls and egress VPCs.
func (a *auditor) cohortsOn(gateway network.Place) []*cohort {
	var cohorts []*cohort
	for number, vpc := range a.roll.All() {
		p := a.placements[vpc].on(gateway)
		if p.Name == "" || p.Forwards {
			continue
		}
		i := slices.IndexFunc(cohorts, func(c *cohort) bool { return c.Segment == p.Segment })
		if i < 0 {
			i = len(cohorts)
			cohorts = append(cohorts, &cohort{placement: p})
		}
		cohorts[i].members.Set(uint(number))
	}
	return cohorts
}

// isolation has a finding for each two segments that should not meet, and each place where a VPC joins them.
func (a *auditor) isolation() []Finding {
	var found groups
	for _, w := range a.ways {
		if len(w.through) == 0 || w.passing || w.peering != "" {
			continue
		}
		for _, senders := range a.cohorts[w.gateways[0]] {
			for _, receivers := range a.cohorts[w.gateways[len(w.gateways)-1]] {
				if senders.Table == w.tables[0] && a.shouldNotMeet(senders, receivers, w) {
					addBetween(&found, w, senders, receivers)
				}
			}
		}
	}
	var findings []Finding
	for _, g := range found.all {
		findings = append(findings, a.isolationFinding(g))
	}
	return findings
}

func addBetween(found *groups, w *way, senders, receivers *cohort) {
	first, second := senders, receivers
	if first.Name > second.Name {
		first, second = second, first
	}
	c := cause{sides: [2]*bitset.BitSet{&first.members, &second.members}}
	c.headline = fmt.Sprintf("Segments %s and %s meet through a VPC that forwards", first.Name, second.Name)
	if senders.Name == receivers.Name {
		c.headline = fmt.Sprintf("The VPCs of segment %s meet through a VPC that forwards", senders.Name)
	}
	place := w.place()
	for _, from := range w.senders {
		if senders.members.Test(from) {
			found.add(c, place, w, from, w.receivers[from].Intersection(&receivers.members))
		}
	}
}

// shouldNotMeet goes by `propagate`. Where the config does not have both segments, it goes by what the tables show to be meant:
// a route straight to some VPC of the receivers, or an appliance that decides.
func (a *auditor) shouldNotMeet(senders, receivers *cohort, w *way) bool {
	if senders.sharesNetworkWith(receivers.placement) {
		return !senders.isToReach(receivers.placement)
	}
	leadsStraightThere := func(one delivery) bool {
		return len(one.way.through) == 0 && !one.way.passing && receivers.members.Test(one.receiver)
	}
	return len(w.inspectors) == 0 && !slices.ContainsFunc(a.byTable[senders.Table.ID].all, leadsStraightThere)
}

func (a *auditor) isolationFinding(g *group) Finding {
	f := a.findingOf(Isolation, g, a.getsInto(g))
	f.Fix = fmt.Sprintf("Table %s sends them to %s, which sends them back to the gateway. Give each side's table a blackhole for the other's ranges.",
		a.label(g.way.tables[0].ID), a.label(g.way.through[0].ID))
	if f.Command = a.blackholeCommand(g); f.Command != "" {
		f.Fix += fmt.Sprintf(" Signed in to %s, this adds the one for %s:", a.account(g.way.gateways[0].Account), a.label(a.at(g.to).ID))
		return f
	}
	f.Fix += " See the path:"
	f.Command = a.lookCommand(g)
	return f
}
