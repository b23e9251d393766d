package audit

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// bypasses has a finding for each inspected segment, and each place where its packets get round its firewall.
func (a *auditor) bypasses() []Finding {
	// A firewall or an egress VPC is no end of an inspected flow. Replies from the internet go back as the requests came.
	var ordinary bitset.BitSet
	for number, at := range a.roll.All() {
		ordinary.SetTo(uint(number), isVPC(at) && !a.placements[at].forwards())
	}
	var found groups
	for _, g := range a.estate.gateways {
		for _, inspected := range a.cohorts[g.Place] {
			if inspected.config.Inspect != "" {
				a.addBypasses(&found, inspected, &ordinary)
			}
		}
	}
	var findings []Finding
	for _, g := range found.all {
		findings = append(findings, a.bypass(g))
	}
	return findings
}

func (a *auditor) addBypasses(found *groups, inspected *cohort, ordinary *bitset.BitSet) {
	firewall := inspected.network + "/" + inspected.config.Inspect
	c := cause{sides: [2]*bitset.BitSet{&inspected.members, ordinary}}
	c.headline = fmt.Sprintf("Packets of segment %s get round its firewall, %s", inspected.Name, firewall)
	isItsFirewall := func(vpc network.Place) bool { return a.placements[vpc].on(inspected.Gateway).Name == firewall }
	for _, w := range a.ways {
		if w.passing || slices.ContainsFunc(w.inspectors, isItsFirewall) {
			continue
		}
		place := w.place()
		for _, from := range w.senders {
			switch {
			case inspected.members.Test(from):
				found.add(c, place, w, from, w.receivers[from].Intersection(ordinary))
			case ordinary.Test(from):
				found.add(c, place, w, from, w.receivers[from].Intersection(&inspected.members))
			}
		}
	}
}

func (a *auditor) bypass(g *group) Finding {
	f := a.findingOf(Bypass, g, a.getsInto(g))
	f.Command = a.lookCommand(g)
	switch {
	case g.way.kind() == link.Peering:
		f.Fix = "No firewall sees what goes over a peering. If these packets are to be inspected, let the two VPCs meet on the gateway, and then remove the peering. See the path:"
	case len(g.way.through) > len(g.way.inspectors):
		f.Fix = fmt.Sprintf("%s sends them on without passing them to an appliance. Route them to the firewall. See the path:", a.labels(list.Except(g.way.through, g.way.inspectors)))
	default:
		f.Fix = fmt.Sprintf("Have table %s route them to the firewall VPC. Peerage does so for its own attachments, once that VPC is ready. See the path:", a.label(g.way.tables[0].ID))
	}
	return f
}
