package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/forecast"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/world"
)

// Promise holds a plan against what the sweeps then do, as the history and the sandbox's packets show it.
type Promise struct {
	Org *sandbox.Org
	Env *steps.Env
	// Run runs one execution.
	Run func(input string) (steps.Run, error)

	plan query.PlanAnswer
	// since is when the history was last looked at.
	since time.Time
}

// ErrTiming says that the plan has noted that something rests on the timing of two links, and that this has gone the other way.
var ErrTiming = errors.New("a race has gone the other way")

// ExpectPlanComesTrue plans, and then sweeps until all is at rest, past grace periods and the brake.
func (r *Rig) ExpectPlanComesTrue() query.PlanAnswer {
	r.T.Helper()
	p := &Promise{Org: r.Org, Env: r.Hub.Env, Run: r.Try}
	if err := p.Check(r.T.Context()); err != nil && !errors.Is(err, ErrTiming) {
		r.T.Fatalf("%v\n%s", err, r.Status())
	}
	return p.plan
}

// Check returns the first way in which the plan does not come true.
func (p *Promise) Check(ctx context.Context) error {
	before, writes := p.joined(), p.Org.Writes()
	run, err := p.Run(`{"action": "plan"}`)
	if err == nil {
		p.plan, err = steps.AnswerOf[query.PlanAnswer](ctx, run, p.Env.Shelf)
	}
	if err != nil || p.Org.Writes() > writes {
		return errors.Join(err, errors.New("the plan failed, or wrote something"))
	}
	if err := p.checkSurveyAgainstRuns(ctx); err != nil {
		return err
	}
	p.since = p.Org.Clock.Now()
	_, err = p.Run("{}")
	byStage := errors.Join(p.checkOutcomes(ctx), p.checkChanges(ctx, forecast.Now))
	err = errors.Join(err, p.settle("{}"))
	byStage = errors.Join(byStage, p.checkChanges(ctx, forecast.Later))
	err = errors.Join(err, p.settle(`{"allowRemovals": 1000}`))
	byStage = errors.Join(byStage, p.checkChanges(ctx, forecast.Allowed))
	if err != nil {
		return err
	}
	after := p.joined()
	atRest := errors.Join(p.checkStatesAtRest(ctx), p.checkReach("gained", p.plan.Reach.Gained, after, before), p.checkReach("lost", p.plan.Reach.Lost, before, after))
	err = errors.Join(byStage, atRest)
	otherWinner := p.notes("may refuse that one instead")
	otherSweep := p.notes("in this sweep or the next") && atRest == nil
	if err != nil && (otherWinner || otherSweep) {
		return ErrTiming
	}
	return err
}

func (p *Promise) notes(text string) bool {
	return slices.ContainsFunc(p.plan.Links, func(l forecast.Link) bool { return strings.Contains(fmt.Sprint(l.Notes), text) })
}

// checkSurveyAgainstRuns plans each attachment as a survey does, by an outline of the network, and as its own run does.
func (p *Promise) checkSurveyAgainstRuns(ctx context.Context) error {
	survey := &steps.Loader{Env: p.Env, Store: &facts.Store{Wide: true}, Session: cloud.Shared, At: p.Org.Clock.Now()}
	for _, l := range list.Where(p.plan.Links, func(l forecast.Link) bool { return l.Key.Kind == link.Transit && len(p.Env.Config.Policy) > 0 }) {
		describe := func(w world.World) string {
			planned := planner.Link(w, l.Key, plan.Options{})
			return fmt.Sprint(planned.Outcome, planned.Changes)
		}
		own := &steps.Loader{Env: p.Env, Store: &facts.Store{}, Session: cloud.Shared, At: survey.At}
		surveyed, surveyErr := steps.Decide(ctx, survey, describe)
		run, runErr := steps.Decide(ctx, own, describe)
		if surveyed != run || surveyErr != nil || runErr != nil {
			return errors.Join(surveyErr, runErr, fmt.Errorf("for %s, a survey has %s and a run has %s", l.Key, surveyed, run))
		}
	}
	return nil
}

func (p *Promise) settle(input string) error {
	timing := p.Env.Config.Timing
	for range 5 {
		p.Org.Clock.Advance(max(timing.Grace, timing.Sweep) + time.Second)
		if run, err := p.Run(input); err != nil || run.Started == 0 {
			return err
		}
	}
	return nil
}

// incidental matches what a plan cannot know: new ids, and the very second at which a grace period ends.
var incidental = regexp.MustCompile(`the new connection|(pcx|tgw-attach)-[0-9a-f]+|\d{4}-\S+Z`)

// checkOutcomes is for the first sweep. Which of two grounds a link is refused on depends on what the others have reserved by then.
func (p *Promise) checkOutcomes(ctx context.Context) error {
	return p.compareLinks(ctx, "outcomes", func(l forecast.Link) plan.Outcome { return l.Outcome }, func(o plan.Outcome) string {
		if o.State.Worse(link.Degraded) {
			return "refused"
		}
		return string(o.State) + ": " + incidental.ReplaceAllString(o.Reason, "*")
	})
}

func (p *Promise) checkStatesAtRest(ctx context.Context) error {
	atRest := func(l forecast.Link) plan.Outcome {
		for _, step := range slices.Backward(l.Then) {
			if step.When != forecast.Enforced {
				return step.Outcome
			}
		}
		return l.Outcome
	}
	return p.compareLinks(ctx, "states at rest", atRest, func(o plan.Outcome) string { return string(o.State) })
}

func (p *Promise) compareLinks(ctx context.Context, what string, outcomeOf func(forecast.Link) plan.Outcome, describe func(plan.Outcome) string) error {
	records, err := p.Env.Ledger.Records(ctx)
	var planned, actual []string
	for _, l := range p.plan.Links {
		if o := outcomeOf(l); o.State != link.Removed {
			planned = append(planned, l.Key.String()+" is "+describe(o))
		}
	}
	for _, r := range records {
		if r.State != link.Removed {
			actual = append(actual, r.Key.String()+" is "+describe(plan.Outcome{State: r.State, Reason: r.Reason}))
		}
	}
	return errors.Join(err, compare(what, planned, actual))
}

func (p *Promise) checkChanges(ctx context.Context, stage forecast.Stage) error {
	var planned []change
	for _, l := range p.plan.Links {
		var changes []link.Change
		if stage == forecast.Now && !l.Observed {
			changes = l.Changes
		}
		for _, step := range list.Where(l.Then, func(step forecast.Step) bool { return step.When == stage }) {
			changes = append(changes, step.Changes...)
		}
		for _, c := range changes {
			planned = append(planned, parseChange(l.Key, c.String()))
		}
	}
	actual, err := p.newChanges(ctx)
	return errors.Join(err, compare(fmt.Sprintf("changes of stage %q", stage), netOf(planned), netOf(actual)))
}

// change is a line of the history, without its target, which may be new.
type change struct{ op, resource string }

func parseChange(key link.Key, text string) change {
	text, _, _ = strings.Cut(strings.Replace(text, "hand over", "hand-over", 1), " (")
	op, resource, _ := strings.Cut(text, " ")
	return change{op: op, resource: key.String() + ": " + resource}
}

// netOf says what has become of each resource. Links run side by side, so the steps on the way depend on their timing.
func netOf(changes []change) []string {
	first, last := map[string]string{}, map[string]string{}
	for _, c := range changes {
		first[c.resource] = cmp.Or(first[c.resource], c.op)
		last[c.resource] = c.op
	}
	var lines []string
	for _, resource := range slices.Sorted(maps.Keys(first)) {
		wasThere, isThere := first[resource] != "add", last[resource] != "remove"
		switch {
		case wasThere && isThere:
			lines = append(lines, resource+" is changed")
		case wasThere:
			lines = append(lines, resource+" goes")
		case isThere:
			lines = append(lines, resource+" comes")
		}
	}
	return lines
}

// newChanges returns those that the history has gained since the last call.
func (p *Promise) newChanges(ctx context.Context) (lines []change, err error) {
	records, err := p.Env.Ledger.Records(ctx)
	if err != nil {
		return nil, err
	}
	// A sweep forgets some records as soon as their links are gone, so the plan's are looked up too.
	keys := map[link.ID]link.Key{}
	for _, r := range records {
		keys[r.Key.ID()] = r.Key
	}
	for _, l := range p.plan.Links {
		keys[l.ID] = l.Key
	}
	for id, key := range keys {
		events, err := p.Env.Ledger.History(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, event := range list.Where(events, func(e link.Event) bool { return e.At.After(p.since) }) {
			for _, change := range event.Changes {
				lines = append(lines, parseChange(key, change))
			}
		}
	}
	p.since = p.Org.Clock.Now()
	return lines, nil
}

// joined returns the pairs of managed VPCs between which some packet goes and is answered.
func (p *Promise) joined() map[string]bool {
	pairs := map[string]bool{}
	for _, a := range p.Org.VPCs() {
		for _, b := range p.Org.VPCs() {
			if a != b && p.manages(a.ID) && p.manages(b.ID) && talks(a, b) {
				pairs[pairOf(a.ID, b.ID)] = true
			}
		}
	}
	return pairs
}

func talks(a, b *sandbox.VPC) bool {
	return slices.ContainsFunc(a.Subnets, func(from *sandbox.Subnet) bool {
		return slices.ContainsFunc(b.Subnets, func(to *sandbox.Subnet) bool { return answers(from, to) || sandbox.FlowsIPv6(from, to).OK })
	})
}

// answers is stricter than sandbox.Flows: an answer that a NAT gateway gives another address is of no use to the sender.
func answers(from, to *sandbox.Subnet) bool {
	translates := func(v sandbox.Verdict) bool {
		return slices.ContainsFunc(v.Via, func(id network.ID) bool { return id.Kind() == "nat" })
	}
	there := sandbox.Flows(from, to)
	return there.OK && (translates(there) || !translates(sandbox.OneWay(to, from, from.Blocks[0].Addr().Next())))
}

func pairOf(a, b network.ID) string { return string(min(a, b) + " " + max(a, b)) }

// manages leaves out the vendor, whose routes no plan can see.
func (p *Promise) manages(vpc network.ID) bool {
	return sandbox.Find[*sandbox.VPC](p.Org, vpc).Account != Vendor
}

func (p *Promise) checkReach(what string, blocks []reach.Block, with, without map[string]bool) error {
	var planned []string
	for _, block := range blocks {
		for _, from := range list.Where(block.From, p.manages) {
			for _, to := range list.Where(block.To, p.manages) {
				if from != to {
					planned = append(planned, pairOf(from, to))
				}
			}
		}
	}
	actual := list.Where(slices.Sorted(maps.Keys(with)), func(pair string) bool { return !without[pair] })
	return compare("reach "+what, planned, actual)
}

func compare(what string, planned, actual []string) error {
	var lines []string
	for _, line := range list.Except(planned, actual) {
		lines = append(lines, "only planned: "+line)
	}
	for _, line := range list.Except(actual, planned) {
		lines = append(lines, "not planned:  "+line)
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("the %s differ from the plan:\n%s", what, strings.Join(lines, "\n"))
}
