package query

import (
	"context"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/peering"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// PlanAnswer is what a sweep would do.
type PlanAnswer struct {
	Links []plan.Plan `json:"links"`
	// Names are the Name tags of the links' VPCs.
	Names map[network.ID]string `json:"names,omitempty"`
	// Notes are about the config as a whole.
	Notes    []string `json:"notes,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// planLinks plans one pair as if it were declared, or with none given, everything.
func planLinks(ctx context.Context, inv *steps.Invocation, in intent.Input) (PlanAnswer, error) {
	s := survey.New(inv)
	s.Thorough = true
	var err error
	if in.Peering != nil {
		err = addPair(ctx, inv, s, *in.Peering)
	} else {
		err = addEverything(ctx, inv, s)
	}
	if err != nil {
		return PlanAnswer{}, err
	}
	if err := s.ApplyBrake(ctx); err != nil {
		return PlanAnswer{}, err
	}
	links := []plan.Plan{}
	for _, l := range s.Links {
		if l.State != link.Removed || len(l.Changes) > 0 {
			links = append(links, l.Plan)
		}
	}
	slices.SortFunc(links, func(a, b plan.Plan) int { return strings.Compare(a.Key.String(), b.Key.String()) })
	inv.ReportFailedReads()
	return PlanAnswer{Links: links, Names: namesOf(links, inv.Store.View()), Notes: notesOn(inv.Config, links), Problems: inv.Problems}, nil
}

func notesOn(c *config.Config, links []plan.Plan) []string {
	var notes []string
	for _, n := range c.Transit {
		if len(n.Gateways) > 1 && !n.Peered() {
			notes = append(notes, world.RegionsApart(n))
		}
		if slices.ContainsFunc(links, func(p plan.Plan) bool { return p.Turn.Leads == n.Name && len(p.Changes) > 0 }) {
			notes = append(notes, "In network "+n.Name+", a gateway peering, an egress VPC or a firewall has changes. The sweep makes those first, and then the routes that lead through it. "+
				"This plan does not list those routes, and reports the links that need them as they stand now")
		}
	}
	return notes
}

func addEverything(ctx context.Context, inv *steps.Invocation, s *survey.Survey) error {
	estate, err := survey.ReadEstate(ctx, inv)
	if err != nil {
		return err
	}
	return s.AddEverything(ctx, estate)
}

// addPair plans a pair as if it were the first of the manual starts.
func addPair(ctx context.Context, inv *steps.Invocation, s *survey.Survey, pair config.Peering) error {
	stored, err := inv.ManualStarts(ctx)
	if err != nil {
		return err
	}
	stored.Declared = slices.Insert(stored.Declared, 0, pair)
	inv.Store.Put(facts.Query{Topic: facts.Declared}, stored)
	found, err := steps.Decide(ctx, inv.Loader, func(w world.World) plan.Found { return peering.ForEntry(w, pair) })
	if err != nil {
		return err
	}
	return s.Add(ctx, nil, []link.Key{found.Key})
}

// namesOf returns the names of those of the links' VPCs that were read.
func namesOf(links []plan.Plan, read *facts.View) map[network.ID]string {
	names := map[network.ID]string{}
	for i := range links {
		for _, end := range links[i].Key.Ends {
			if vpcs, _ := read.VPCs(end); len(vpcs) > 0 && vpcs[0].Tags["Name"] != "" {
				names[end.ID] = vpcs[0].Tags["Name"]
			}
		}
	}
	return names
}
