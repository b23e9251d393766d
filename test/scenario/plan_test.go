package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/forecast"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/test/rig"
)

// oneSegment is the config of a gateway whose segment prod admits these accounts.
func oneSegment(g *sandbox.Gateway, admitted string) string {
	return fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: [%s]}}}}", g.Ref(), admitted)
}

const bothAccounts = `"111111111111", "222222222222"`

func stagesOf(l forecast.Link) string {
	stages := []string{fmt.Sprint(l.State, " ", len(l.Changes) > 0)}
	for _, step := range l.Then {
		stages = append(stages, fmt.Sprint(step.When, " ", step.State, " ", len(step.Changes) > 0))
	}
	return strings.Join(stages, ", ")
}

func expectStages(t *testing.T, answer query.PlanAnswer, want string) {
	t.Helper()
	for _, l := range answer.Links {
		if got := stagesOf(l); got != want {
			t.Errorf("%s goes through %q, not %q", l.Key, got, want)
		}
	}
	if len(answer.Links) == 0 {
		t.Error("the plan has no link")
	}
}

func TestAPlanListsWhatGoesWhenTheGraceEnds(t *testing.T) {
	r := rig.New(t)
	r.Configure("timing: {grace: 2h}")
	a, _ := r.Pair()
	r.Sweep()
	a.Untag("peerage:peer")
	answer := r.ExpectPlanComesTrue()
	expectStages(t, answer, "removing false, later removed true")
	if answer.Reach.LostPairs != 1 {
		t.Errorf("%+v", answer.Reach)
	}
}

func TestAPlanShowsWhatTheBrakeWillHold(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(rig.C, rig.East)
	for n := range 4 {
		r.Spoke(rig.A, rig.East, n, "prod")
	}
	r.Configure(oneSegment(g, bothAccounts))
	r.Sweep()
	r.Configure("maxRemovals: 3", "timing: {grace: 10m}", oneSegment(g, ""))
	answer := r.ExpectPlanComesTrue()
	expectStages(t, answer, "removing false, later blocked false, allowed needs-approval true")
	if answer.Reach.LostPairs != 6 || answer.Reach.HeldPairs != 6 || len(answer.Reach.Lost) != 1 {
		t.Errorf("%+v", answer.Reach)
	}
}

func TestAPlanUnderObserveShowsAllThatEnforcingWouldDo(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(rig.C, rig.East)
	a, b := r.Spoke(rig.A, rig.East, 1, "prod"), r.Spoke(rig.B, rig.East, 2, "prod")
	b.AddGroup("db").Tag("peerage:ingress", "5432 from "+string(a.ID))
	r.Configure("mode: observe", oneSegment(g, bothAccounts))
	observed := r.Plan()
	expectStages(t, observed, "waiting true, enforced connected false")
	if observed.Reach.GainedPairs != 1 || observed.Reach.ObservedPairs != 1 {
		t.Errorf("%+v", observed.Reach)
	}
	r.Configure(oneSegment(g, bothAccounts))
	for i, enforced := range r.ExpectPlanComesTrue().Links {
		if got, want := list.Texts(observed.Links[i].Changes), list.Texts(enforced.Changes); !slices.Equal(got, want) {
			t.Errorf("observing lists\n%q\nand enforcing\n%q", got, want)
		}
	}
	if !slices.ContainsFunc(observed.Links[1].Changes, func(c link.Change) bool { return c.Type == link.Rule }) {
		t.Errorf("the rule that names the other new attachment is not listed: %v", observed.Links[1].Changes)
	}
}

func TestAPlanSaysWhenNewLinksCompete(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(rig.C, rig.East)
	r.Spoke(rig.A, rig.East, 1, "prod")
	r.Spoke(rig.B, rig.East, 2, "prod")
	r.Configure(oneSegment(g, bothAccounts), "policy: [{between: ["+bothAccounts+"], effect: deny}]")
	answer := r.ExpectPlanComesTrue()
	refused := list.Where(answer.Links, func(l forecast.Link) bool { return l.State == link.Denied })
	if len(refused) != 1 || len(refused[0].Changes) > 0 || !strings.Contains(fmt.Sprint(refused[0].Notes), "may refuse that one instead") || answer.Reach.GainedPairs > 0 {
		t.Errorf("%+v", answer)
	}
}

func TestAPlanFollowsAPairFromAPeeringToAGateway(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(rig.C, rig.East)
	a, b := r.Pair()
	r.Sweep()
	for _, vpc := range []*sandbox.VPC{a, b} {
		vpc.Tag("peerage:transit", "core/prod")
		vpc.Subnets[0].Tag("peerage:attach", "true")
	}
	a.Untag("peerage:peer")
	r.Configure(strings.Replace(oneSegment(g, bothAccounts), "10.0.0.0/8", "10.1.0.0/16, 10.2.0.0/16", 1))
	answer := r.ExpectPlanComesTrue()
	if answer.Reach.GainedPairs+answer.Reach.LostPairs > 0 || !strings.Contains(fmt.Sprint(answer.Links[0].Changes, answer.Links[1].Changes), "hand over") {
		t.Errorf("%+v", answer)
	}
}

func TestAPlanShowsNoMadeUpID(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(rig.C, rig.East)
	r.Spoke(rig.A, rig.East, 1, "prod")
	r.VPC(rig.B, 2, "peerage:peer", r.VPC(rig.Vendor, 3).Ref())
	r.Configure(oneSegment(g, bothAccounts), `policy: [{between: ["999999999999", "222222222222"], effect: allow}]`)
	document, err := json.Marshal(r.ExpectPlanComesTrue())
	r.Must(err)
	if strings.Contains(string(document), "unmade") || !strings.Contains(string(document), "has to accept the new connection") {
		t.Errorf("%s", document)
	}
}

func TestAPlanWritesNothingToTheLedger(t *testing.T) {
	r := rig.New(t)
	r.Configure("maxRemovals: 1")
	a, _ := r.Pair()
	r.Sweep()
	a.Untag("peerage:peer")
	r.ResetCalls()
	expectStages(t, r.Plan(), "removed true")
	if calls := list.Where(r.Calls(), func(c *sandbox.Call) bool { return c.Mutating }); len(calls) > 0 {
		t.Errorf("%v", calls)
	}
}
