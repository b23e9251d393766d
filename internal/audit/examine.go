package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// maxAlike is how many findings of one cause a report has. The rest are merged into one more.
const maxAlike = 100

// auditor has what the kinds of finding share.
type auditor struct {
	*traffic
	estate     estate
	ledger     holdings
	names      network.Names
	placements map[network.Place]placements
	// cohorts are by gateway.
	cohorts map[network.Place][]*cohort
	shares  []share
	// denied are the pairs of all denied paths.
	denied pairs
}

// Examine judges all that the managed scopes show. It leaves the failed reads for the caller to list in Problems.
// While reads are missing, it does little and returns an empty report.
func Examine(w world.World, records []*link.Record) Report {
	empty := Report{Findings: []Finding{}}
	scopes, _ := w.Scopes()
	a := &auditor{estate: readEstate(w, scopes)}
	if len(denyRules(w)) > 0 {
		a.shares = readShares(w, a.estate)
	}
	marks := readMarks(w, a.estate)
	for _, vpc := range a.estate.vpcs {
		_, _ = w.Facts.Tables(vpc.Place) // one with no connection may have routes that are left of one
	}
	if awaitsReads(w) {
		return empty
	}
	a.traffic = follow(w, a.estate)
	if awaitsReads(w) {
		return empty
	}
	flows := a.network.Flows(a.roll, a.estate.connected)
	a.ledger = holdingsOf(w, records, marks)
	if awaitsReads(w) {
		return empty
	}
	a.names = namesOf(w, a.estate)
	a.placements = placementsOf(w, a.estate.gateways, records)
	a.cohorts = map[network.Place][]*cohort{}
	for _, g := range a.estate.gateways {
		a.cohorts[g.Place] = a.cohortsOn(g.Place)
	}
	return a.report(flows)
}

func (a *auditor) report(flows reach.Flows) Report {
	denied := a.deniedPaths() // first, because other kinds leave its pairs out
	findings := condense(slices.Concat(denied, a.isolation(), a.bypasses(), a.oneWay(flows), a.blackholes(), a.orphans(), a.unmanaged()))
	names := network.Names{}
	for _, f := range findings {
		names.Add(a.names.In(f.Text))
		for _, id := range slices.Concat(f.VPCs, f.Resources) {
			names.Put(string(id), a.names[string(id)])
		}
	}
	return Report{Findings: findings, Names: names, Notes: a.notes(), Examined: a.examined()}
}

// condense puts the findings in order, and merges those of a cause that has too many.
func condense(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(Kinds, x.Kind), slices.Index(Kinds, y.Kind)), cmp.Compare(x.Cause, y.Cause), cmp.Compare(y.Pairs, x.Pairs))
	})
	kept := []Finding{}
	for _, alike := range ByCause(findings) {
		if len(alike) > maxAlike+1 {
			alike = append(alike[:maxAlike:maxAlike], merged(alike[maxAlike:]))
		}
		kept = append(kept, alike...)
	}
	for i, f := range kept {
		kept[i].VPCs = sortedIDs(f.VPCs)
		kept[i].From = sortedIDs(f.From)
		kept[i].To = sortedIDs(f.To)
		kept[i].Resources = sortedIDs(f.Resources)
	}
	return kept
}

// ByCause splits a report's findings into runs that have one cause.
func ByCause(findings []Finding) [][]Finding {
	var runs [][]Finding
	for i, f := range findings {
		if i == 0 || f.Kind != findings[i-1].Kind || f.Cause != findings[i-1].Cause {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], f)
	}
	return runs
}

func merged(alike []Finding) Finding {
	all := Finding{Kind: alike[0].Kind, Cause: alike[0].Cause, Fix: alike[0].Fix, Command: alike[0].Command, Merged: len(alike)}
	all.Text = fmt.Sprintf("This stands for %d more findings of the same cause. The first of them: %s", len(alike), alike[0].Text)
	for _, f := range alike {
		all.VPCs = append(all.VPCs, f.VPCs...)
		all.From = append(all.From, f.From...)
		all.To = append(all.To, f.To...)
		all.Resources = append(all.Resources, f.Resources...)
		all.Pairs += f.Pairs
	}
	return all
}

// sortedIDs returns each id once, in a slice that is never nil.
func sortedIDs(ids []network.ID) []network.ID {
	sorted := append([]network.ID{}, list.Except(ids, []network.ID{""})...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

func (a *auditor) examined() Examined {
	accounts := map[network.Account]bool{}
	regions := map[network.Region]bool{}
	for _, scope := range a.estate.scopes {
		accounts[scope.Account] = true
		regions[scope.Region] = true
	}
	return Examined{
		Accounts: len(accounts), Regions: len(regions), VPCs: len(a.estate.vpcs), Peerings: len(a.estate.peerings),
		Gateways: len(a.estate.gateways), Attachments: len(a.estate.attachments), DenyRules: len(denyRules(a.World)),
	}
}

func (a *auditor) notes() []string {
	var notes []string
	for _, rule := range denyRules(a.World) {
		if len(rule.Missing) > 0 {
			notes = append(notes, a.WhyUnsure(rule)+".")
		}
	}
	if len(a.foreign) > 0 {
		gateways := idsOf(slices.SortedFunc(maps.Keys(a.foreign), network.Place.Compare))
		notes = append(notes, fmt.Sprintf("Packets were not followed beyond %s, whose account or region is not managed, or could not be read. To follow them, add it to the config.", some(gateways)))
	}
	toUnit := func(s share) bool { _, err := network.ParseAccount(s.principal); return err != nil }
	if s, found := list.Find(a.shares, toUnit); found && a.Config.Organization == nil {
		notes = append(notes, fmt.Sprintf("%s is shared with %s, whose accounts were not judged. Add `organization` to the config.", s.subnet, s.principal))
	}
	if a.Config.Organization == nil {
		return notes
	}
	if org, err := a.Facts.Organization(); err == nil && org.ManagementLeftOut {
		notes = append(notes, fmt.Sprintf("The management account, %s, was left out. To audit it too, list it under `accounts` in the config.", org.Names.Label(string(org.Management))))
	}
	return notes
}
