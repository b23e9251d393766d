package plan

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
)

var (
	oldRoute = routeTo("10.2.0.0/16")
	newRoute = routeTo("10.3.0.0/16")
)

// fakeLink wants newRoute, and then returns err. It can retire only routes.
type fakeLink struct {
	b   *Builder
	err error
}

func (f fakeLink) Build() (Outcome, error) {
	f.b.Add(link.Change{Op: link.Add, Resource: newRoute, Phase: link.PhaseRoutes})
	return Outcome{}, f.err
}

func (fakeLink) Restrict() {}

func (f fakeLink) Retirers() Retirers {
	return Retirers{link.Route: func(c link.Claim) error {
		f.b.Remove(c, link.PhaseRemoveRoutes)
		return nil
	}}
}

func carryOut(record *link.Record, v Verdict, options Options, buildErr error) Plan {
	b := NewBuilder(worldWith(), record, options)
	return b.Finish(b.CarryOut(v, fakeLink{b, buildErr}))
}

func TestOnlyACleanBuildChangesAnything(t *testing.T) {
	admit := Verdict{Action: Admit}
	for name, tc := range map[string]struct {
		verdict Verdict
		err     error
		want    Outcome
		changes []string
		replan  bool
	}{
		"a build makes, and then prunes": {verdict: admit, want: Outcome{State: link.Connected}, changes: []string{"add route rtb-1 10.3.0.0/16", "remove route rtb-1 10.2.0.0/16 (pcx-1)"}},
		"an error blocks":                {verdict: admit, err: errors.New("bad tag"), want: Outcome{link.Blocked, "bad tag"}},
		"an error may choose the state":  {verdict: admit, err: FreezeAs(link.Waiting, "not accepted"), want: Outcome{link.Waiting, "not accepted"}},
		"working is planned again":       {verdict: admit, err: FreezeAs(link.Working, "not listed"), want: Outcome{link.Working, "not listed"}, replan: true},
		"a frozen link is not built":     {verdict: Verdict{Action: Freeze, Outcome: Outcome{link.Blocked, "unread"}}, want: Outcome{link.Blocked, "unread"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := carryOut(owning(made(oldRoute, "pcx-1")), tc.verdict, Options{}, tc.err)
			check(t, "outcome", p.Outcome, tc.want)
			check(t, "changes", list.Texts(p.Changes), tc.changes)
			check(t, "dropped", p.Drop, nil)
			check(t, "replan", p.Replan, tc.replan)
		})
	}
}

func TestAClaimWithNoRetirerIsKept(t *testing.T) {
	for action, want := range map[Action]link.State{Admit: link.Degraded, Withdraw: link.Blocked} {
		p := carryOut(owning(made(connection, "pcx-1")), Verdict{Action: action, SkipGrace: true}, Options{}, nil)
		if p.State != want || !strings.Contains(p.Reason, "Upgrade Peerage") || p.Drop != nil {
			t.Errorf("got %v, dropping %v; want %s", p.Outcome, p.Drop, want)
		}
	}
}

func TestAWithdrawalWaitsForGraceAndBrake(t *testing.T) {
	graceStart := now.Add(-grace)
	for name, tc := range map[string]struct {
		earlier                     *link.Removal
		skipGrace, skipBrake, allow bool
		state                       link.State
		removes, due                bool
	}{
		"the grace starts":            {state: link.Removing},
		"a second of grace is left":   {earlier: &link.Removal{Since: graceStart.Add(time.Second)}, state: link.Removing},
		"allowing leaves the grace":   {allow: true, state: link.Removing},
		"the grace is over":           {earlier: &link.Removal{Since: graceStart}, state: link.Removing, removes: true, due: true},
		"no grace":                    {skipGrace: true, state: link.Removing, removes: true, due: true},
		"the brake counts it once":    {earlier: &link.Removal{Since: graceStart, Passed: true}, state: link.Removing, removes: true},
		"held stays held":             {earlier: &link.Removal{Since: graceStart, Held: 9}, state: link.Blocked, due: true},
		"held, and then allowed":      {earlier: &link.Removal{Since: graceStart, Held: 9}, allow: true, state: link.Removing, removes: true},
		"held, and then its VPC goes": {earlier: &link.Removal{Since: graceStart, Held: 9}, skipBrake: true, state: link.Removing, removes: true},
	} {
		t.Run(name, func(t *testing.T) {
			record := owning(made(oldRoute, "pcx-1"))
			record.Memory.Removal = tc.earlier
			cause := ByConfig("undeclared")
			want := link.Removal{Since: now, Cause: cause.Who, Grounds: []string{cause.String()}}
			if tc.earlier != nil {
				tc.earlier.Cause = want.Cause
				tc.earlier.Grounds = want.Grounds
				want = *tc.earlier
			}
			want.Passed = want.Passed || tc.allow
			v := Verdict{Action: Withdraw, Outcome: Outcome{link.Removed, "nothing asks"}, Causes: []Cause{cause}, SkipGrace: tc.skipGrace, SkipBrake: tc.skipBrake}
			p := carryOut(record, v, Options{AllowRemovals: tc.allow}, nil)
			check(t, "state", p.State, tc.state)
			check(t, "removes", p.ChangesAWS(), tc.removes)
			check(t, "replan", p.Replan, tc.removes)
			check(t, "due", p.Due, tc.due)
			check(t, "removal", p.Memory.Removal, &want)
			check(t, "needs a second read", p.Doubts() != "", tc.earlier == nil || tc.removes)
		})
	}
}

func TestAFinishedWithdrawalForgets(t *testing.T) {
	shown := link.Shown{Segment: "core/prod"}
	for name, tc := range map[string]struct {
		state  link.State
		wish   link.Wish
		memory link.Memory
		orders link.Orders
	}{
		"nobody asks, so nothing is kept":    {state: link.Removed},
		"tags still ask, so it stays denied": {link.Denied, agreed, link.Memory{Wish: agreed, Shown: shown}, link.Orders{Rejected: true}},
	} {
		record := owning(link.Claim{Resource: oldRoute, Stage: link.Reserved})
		record.Orders = link.Orders{Disconnect: true, Approval: &link.Approval{}}
		memory := link.Memory{Basis: "a tag", Shown: shown, Removal: &link.Removal{Since: now}}
		p := carryOut(record, Verdict{Action: Withdraw, Outcome: Outcome{State: tc.state}, Wish: tc.wish, Memory: memory}, Options{}, nil)
		check(t, name, p.State, tc.state)
		check(t, name, p.Memory, tc.memory)
		check(t, name, p.Orders, tc.orders)
	}
}

func TestOutcomeOfABuiltLink(t *testing.T) {
	waiting := Outcome{link.Waiting, "not accepted"}
	check(t, "nothing is amiss", outcomeOf(Outcome{}, nil, nil), Outcome{State: link.Connected})
	check(t, "the kind's word stands", outcomeOf(waiting, nil, nil), waiting)
	check(t, "a problem degrades", outcomeOf(waiting, nil, []string{"no route"}), Outcome{link.Degraded, "no route; not accepted"})
	check(t, "busy comes first", outcomeOf(Outcome{}, []string{"attaching"}, []string{"no route"}), Outcome{link.Working, "attaching; no route"})
}

func TestWhatDiffersAndWhatNeedsASecondRead(t *testing.T) {
	changing := func(c link.Change) func(*Plan) { return func(p *Plan) { p.Changes = []link.Change{c} } }
	record := &link.Record{Key: pair, State: link.Connected}
	for name, tc := range map[string]struct {
		edit            func(*Plan)
		differs, doubts bool
	}{
		"nothing":              {func(*Plan) {}, false, false},
		"a note":               {func(p *Plan) { p.Notes = []Note{{Text: "x"}} }, false, false},
		"an observed addition": {func(p *Plan) { p.Changes, p.Observed = []link.Change{{Op: link.Add}}, true }, false, false},
		"an addition":          {changing(link.Change{Op: link.Add}), true, false},
		"a repair":             {changing(link.Change{Op: link.Add, Repair: true}), true, true},
		"a replacement":        {changing(link.Change{Op: link.Replace}), true, true},
		"a removal":            {changing(link.Change{Op: link.Remove}), true, true},
		"a dropped claim":      {func(p *Plan) { p.Drop = []link.Resource{oldRoute} }, true, true},
		"a corrected claim":    {func(p *Plan) { p.Keep = []link.Claim{{}} }, true, false},
		"a state":              {func(p *Plan) { p.State = link.Degraded }, true, false},
		"a reason":             {func(p *Plan) { p.Reason = "x" }, true, false},
		"a memory":             {func(p *Plan) { p.Memory.Basis = "x" }, true, false},
		"an order":             {func(p *Plan) { p.Orders.Rejected = true }, true, false},
		"another plan":         {func(p *Plan) { p.Replan = true }, true, false},
	} {
		p := Unchanged(record, Outcome{State: link.Connected})
		tc.edit(&p)
		check(t, name+" differs", p.Differs(record), tc.differs)
		check(t, name+" is doubted", p.Doubts() != "", tc.doubts)
	}
	check(t, "a removed link needs no record", (&Plan{Outcome: Outcome{State: link.Removed}}).Differs(nil), false)
	check(t, "any other does", (&Plan{Outcome: Outcome{State: link.Denied}}).Differs(nil), true)
	first := Plan{Drop: []link.Resource{oldRoute}}
	second := Plan{Drop: []link.Resource{newRoute}}
	check(t, "reads that miss different things agree", first.Doubts() == second.Doubts(), false)
}

func TestHoldStopsEverythingAndSaysHowToGoOn(t *testing.T) {
	for cause, names := range map[string]string{link.CauseConfig: "the config", "111111111111": "the tags of account 111111111111"} {
		stored := &link.Removal{Cause: cause}
		p := Plan{Due: true, Replan: true, Memory: link.Memory{Removal: stored}, Changes: []link.Change{{}}, Keep: []link.Claim{{}}, Drop: []link.Resource{{}}}
		p.Hold(12)
		stopped := p.Changes == nil && p.Keep == nil && p.Drop == nil && !p.Replan
		if !stopped || !p.Held() || p.State != link.Blocked {
			t.Errorf("not held: %+v", p)
		}
		check(t, p.Reason, strings.Contains(p.Reason, names) && strings.HasSuffix(p.Reason, "--allow-removals 12"), true)
		check(t, "the record's own removal", stored.Held, 0)
	}
}
