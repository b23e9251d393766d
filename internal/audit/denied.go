package audit

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// deniedPaths has a finding for each rule, and each peering, set of gateways or shared VPC in which it is broken.
func (a *auditor) deniedPaths() []Finding {
	var findings []Finding
	// A pair that several rules forbid is reported under the first.
	reported := map[*way]*pairs{}
	for _, d := range denialsOf(a.traffic, a.shares) {
		for _, g := range a.groupsAgainst(d, reported) {
			findings = append(findings, a.deniedPath(d, g))
		}
		for vpc := range d.sharedVPCs().EachSet() {
			if participants := d.participantsWithin(vpc); len(participants) > 0 {
				findings = append(findings, a.deniedShare(d, participants))
			}
		}
	}
	return findings
}

func causeOfDenial(d *denial) string { return "Packets get past " + d.String() }

func (a *auditor) groupsAgainst(d *denial, reported map[*way]*pairs) []*group {
	var found groups
	c := cause{headline: causeOfDenial(d), sides: [2]*bitset.BitSet{d.ends[0].all(), d.ends[1].all()}}
	for _, w := range a.ways {
		if reported[w] == nil {
			reported[w] = &pairs{}
		}
		for _, from := range w.senders {
			if !d.ends[0].has(from) && !d.ends[1].has(from) {
				continue
			}
			to := reported[w].without(from, w.receivers[from].Intersection(d.forbids(from, w.kind())))
			if to.Any() {
				found.add(c, w.place(), w, from, to)
				reported[w].add(from, to)
				a.denied.add(from, to)
			}
		}
	}
	return found.all
}

func (a *auditor) deniedPath(d *denial, g *group) Finding {
	text := a.getsInto(g)
	participants := d.participantsBetween(g.from, g.to, g.way.kind())
	for _, p := range participants {
		text += fmt.Sprintf(" The rule names %s, which is in %s by the shared %s.", a.account(p.account), a.label(p.vpc.ID), p.subnet)
	}
	f := a.findingOf(DeniedPath, g, text)
	for _, p := range participants {
		f.Resources = append(f.Resources, p.subnet)
	}
	if len(participants) > 0 {
		f.Fix, f.Command = a.unshare(participants[0])
	} else {
		f.Fix, f.Command = a.closing(g)
	}
	return f
}

func (a *auditor) deniedShare(d *denial, participants []participant) Finding {
	first := participants[0]
	f := Finding{Kind: DeniedPath, Cause: causeOfDenial(d), Pairs: 1, VPCs: []network.ID{first.vpc.ID}}
	f.Text = fmt.Sprintf("%s shares %s with %s", a.whose(first.vpc), first.subnet, a.account(first.account))
	for _, p := range participants {
		f.Resources = append(f.Resources, p.subnet)
	}
	if len(participants) == 1 {
		f.Text += ", so the two accounts are in one VPC."
	} else {
		f.Text += fmt.Sprintf(", and %s with %s, so those two are in one VPC.", participants[1].subnet, a.account(participants[1].account))
	}
	f.Fix, f.Command = a.unshare(first)
	return f
}

func (a *auditor) unshare(p participant) (fix, command string) {
	if id := a.ledger.owners[p.arn]; id != "" {
		return ownLinkFix(id), statusOf(p.vpc)
	}
	fix = fmt.Sprintf("Have %s take %s out of the share of %s. What it runs in the subnet stays until it is deleted. Signed in to the owner, see what else the share has:",
		a.account(p.vpc.Account), p.principal, p.subnet)
	return fix, fmt.Sprintf("aws ram list-resources --resource-owner SELF --resource-share-arns %s --region %s", p.arn, p.vpc.Region)
}

func ownLinkFix(id link.ID) string {
	return fmt.Sprintf("This is Peerage's link %s. A sweep closes the path, unless the link is paused, held or only observed. See how it stands:", id)
}

func statusOf(vpc network.Place) string { return "peerage status --vpc " + string(vpc.ID) }

// closing returns the next step for a denied path between two owners.
func (a *auditor) closing(g *group) (fix, command string) {
	from, to := a.at(g.from), a.at(g.to)
	if g.way.kind() == link.Peering {
		return a.closingPeering(g.way.peering, from, to)
	}
	if len(g.way.tables) == 0 {
		return fmt.Sprintf("Take the routes to %s out of %s, and then delete its attachment. Signed in to %s, see one of the tables:", to.ID, a.label(from.ID), a.account(from.Account)), a.lookCommand(g)
	}
	gateway := g.way.gateways[0]
	own := a.ledger.owners[string(a.attachmentOf(from, gateway))]
	if own != "" && a.ledger.owners[string(g.way.entries[g.to].hop.Route.Target)] != "" {
		return ownLinkFix(own), statusOf(from)
	}
	table := a.label(g.way.tables[0].ID)
	if command = a.blackholeCommand(g); command != "" {
		return fmt.Sprintf("Drop these packets in table %s. Signed in to %s, this does so for %s, and stops no packet that is allowed:", table, a.account(gateway.Account), a.label(to.ID)), command
	}
	return fmt.Sprintf("Have %s give one side a table that does not lead to the other. A blackhole in %s could stop allowed packets too. See the path:", a.account(gateway.Account), table), a.lookCommand(g)
}

func (a *auditor) closingPeering(peering network.ID, ends ...network.Place) (fix, command string) {
	slices.SortFunc(ends, network.Place.Compare)
	near := ends[0]
	if !a.Manages(near.Scope) {
		near = ends[1]
	}
	if id := a.ledger.owners[string(peering)]; id != "" {
		return ownLinkFix(id), statusOf(near)
	}
	fix = fmt.Sprintf("Peerage never deletes a peering that is not its own. If the rule is right, sign in to %s and delete it, which stops all its traffic:", a.account(near.Account))
	return fix, ec2(near.Region, "delete-vpc-peering-connection --vpc-peering-connection-id %s", peering)
}
