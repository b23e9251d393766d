package query

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/peering"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/forecast"
	"github.com/peerage/peerage/internal/steps/survey"
	"github.com/peerage/peerage/internal/world"
)

// PlanArgs may have a config to plan in the place of the deployed one.
type PlanArgs struct {
	Config string `json:"config,omitempty"`
}

// PlanAnswer is what a sweep would do.
type PlanAnswer struct {
	forecast.Forecast
	// Config is the digest of the config that was planned.
	Config string `json:"config"`
	// Names are those of the VPCs, hosted zones, accounts and OUs that the plan mentions.
	Names network.Names `json:"names,omitempty"`
	// Notes are about the config as a whole.
	Notes    []string `json:"notes,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// planLinks plans one pair as if it were declared, or with none given, everything.
func planLinks(ctx context.Context, inv *steps.Invocation, in intent.Input) (PlanAnswer, error) {
	if err := useProposed(ctx, inv, in); err != nil {
		return PlanAnswer{}, err
	}
	s := survey.New(inv)
	s.Thorough = true
	var vpcs []network.Place
	var err error
	if in.Peering != nil {
		vpcs, err = addPair(ctx, inv, s, *in.Peering)
	} else {
		vpcs, err = addEverything(ctx, inv, s)
	}
	if err != nil {
		return PlanAnswer{}, err
	}
	answer := PlanAnswer{Config: inv.Config.Digest, Notes: notesOn(inv.Config)}
	if answer.Forecast, err = forecast.Of(ctx, inv, s, vpcs); err != nil {
		return PlanAnswer{}, err
	}
	answer.Names = namesIn(answer.Forecast, inv, vpcs)
	inv.ReportFailedReads()
	answer.Problems = inv.Problems
	return answer, nil
}

func notesOn(c *config.Config) []string {
	var notes []string
	for _, n := range c.Transit {
		if len(n.Gateways) > 1 && !n.Peered() {
			notes = append(notes, world.RegionsApart(n))
		}
	}
	return notes
}

func addEverything(ctx context.Context, inv *steps.Invocation, s *survey.Survey) ([]network.Place, error) {
	estate, err := survey.ReadEstate(ctx, inv)
	if err != nil {
		return nil, err
	}
	return estate.VPCs, s.AddEverything(ctx, estate)
}

// addPair plans a pair as if it were the first of the manual starts, and returns its VPCs.
func addPair(ctx context.Context, inv *steps.Invocation, s *survey.Survey, pair config.Peering) ([]network.Place, error) {
	stored, err := inv.ManualStarts(ctx)
	if err != nil {
		return nil, err
	}
	stored.Declared = slices.Insert(stored.Declared, 0, pair)
	inv.Store.Put(facts.Query{Topic: facts.Declared}, stored)
	found, err := steps.Decide(ctx, inv.Loader, func(w world.World) plan.Found { return peering.ForEntry(w, pair) })
	if err != nil {
		return nil, err
	}
	return found.Key.Ends, s.Add(ctx, nil, []link.Key{found.Key})
}

// namesIn returns the names of what a forecast mentions, as far as they have been read.
func namesIn(f forecast.Forecast, inv *steps.Invocation, vpcs []network.Place) network.Names {
	w := world.World{Config: inv.Config, Facts: inv.Store.View()}
	var scopes []network.Scope
	for _, vpc := range vpcs {
		scopes = append(scopes, vpc.Scope)
	}
	known := w.Names(slices.Compact(scopes))
	names := network.Names{}
	for i := range f.Links {
		l := &f.Links[i]
		names.Add(known.In(l.Key.String() + " " + l.Basis + " " + l.Reason))
		names.Add(steps.NamesAsRead(inv.Store, &link.Record{Key: l.Key}))
	}
	for _, block := range slices.Concat(f.Reach.Gained, f.Reach.Lost) {
		for _, id := range slices.Concat(block.From, block.To) {
			names.Put(string(id), known[string(id)])
		}
	}
	return names
}
