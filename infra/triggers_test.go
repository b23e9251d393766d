package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/events"
)

type rule struct {
	Name, ScheduleExpression   string
	EventBusName, EventPattern json.RawMessage
	Targets                    []struct {
		Arn, RoleArn, DeadLetterConfig json.RawMessage
		Input                          string
	}
}

func rulesIn(t *testing.T, in template, defaultBus bool) []rule {
	t.Helper()
	return slices.DeleteFunc(all[rule](t, in, "AWS::Events::Rule"), func(r rule) bool { return (r.EventBusName == nil) != defaultBus })
}

func fired(rules []rule, event []byte) (n int) {
	for _, r := range rules {
		if events.Matches(r.EventPattern, event) {
			n++
		}
	}
	return n
}

func TestSampleEventsPassMemberThenHub(t *testing.T) {
	member := rulesIn(t, example.template(t, "templates/member-forwarding.json"), true)
	hub := rulesIn(t, example.hub(t), false)
	samples, _ := filepath.Glob("../internal/events/testdata/*.json")
	if len(samples) == 0 {
		t.Fatal("no sample events")
	}
	for _, file := range samples {
		raw, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sample := decode[struct {
			Forwarded bool
			Event     json.RawMessage
		}](t, raw)
		want := 0
		if sample.Forwarded {
			want = 1
		}
		if sent, started := fired(member, sample.Event), fired(hub, sample.Event); sent != want || started != want {
			t.Errorf("%s fires %d member and %d hub rules, want %d of each", filepath.Base(file), sent, started, want)
		}
		if events.Forwarded(sample.Event) != sample.Forwarded {
			t.Errorf("the sandbox does not treat %s as the templates do", filepath.Base(file))
		}
	}
}

func TestTheSandboxUsesTheSynthesisedPatterns(t *testing.T) {
	want := map[string]any{}
	for _, r := range events.Rules() {
		pattern, err := json.Marshal(r.Pattern)
		must(err)
		want[r.Name] = decode[any](t, pattern)
	}
	for _, rules := range [][]rule{rulesIn(t, example.template(t, "templates/member-forwarding.json"), true), rulesIn(t, example.hub(t), false)} {
		got := map[string]any{}
		for _, r := range rules {
			got[r.Name] = decode[any](t, r.EventPattern)
		}
		equal(t, want, got)
	}
}

func TestTheZoneRuleIsInTheMembersAndOnTheHubsBus(t *testing.T) {
	raw, err := os.ReadFile("../internal/events/testdata/zone-tagged.json")
	must(err)
	event := decode[struct{ Event json.RawMessage }](t, raw).Event
	for _, a := range []assembly{example, custom} {
		for _, rules := range [][]rule{rulesIn(t, a.template(t, "templates/member-forwarding.json"), true), rulesIn(t, a.hub(t), false)} {
			equal(t, 1, fired(slices.DeleteFunc(rules, func(r rule) bool { return r.Name != events.ZoneRule }), event))
		}
	}
}

func TestEveryRuleHasARoleAndDeadLetters(t *testing.T) {
	member := rulesIn(t, example.template(t, "templates/member-forwarding.json"), true)
	for _, r := range append(all[rule](t, example.hub(t), "AWS::Events::Rule"), member...) {
		if len(r.Targets) != 1 || r.Targets[0].RoleArn == nil || r.Targets[0].DeadLetterConfig == nil {
			t.Fatalf("%s has targets %s", r.Name, r.Targets)
		}
	}
	for _, r := range member {
		equalJSON(t, `"arn:aws:events:us-east-1:123456789012:event-bus/peerage"`, r.Targets[0].Arn)
	}
	for _, r := range rulesIn(t, example.hub(t), false) {
		equal(t, "", r.Targets[0].Input)
	}
}

func TestSweepsFollowTheScheduleAndEachDeploy(t *testing.T) {
	for want, a := range map[string]assembly{"rate(15 minutes)": example, "rate(1 minute)": custom} {
		var schedules string
		for _, r := range rulesIn(t, a.hub(t), true) {
			wantInput := "{}" // the sweep after a deploy reads everything
			if r.ScheduleExpression != "" {
				wantInput = ""
			}
			equal(t, wantInput, r.Targets[0].Input)
			schedules += r.ScheduleExpression
		}
		equal(t, want, schedules)
	}
	for _, c := range []struct {
		stack, status string
		want          int
	}{
		{"Peerage", "CREATE_COMPLETE", 1}, {"Peerage", "UPDATE_COMPLETE", 1},
		{"Peerage", "UPDATE_IN_PROGRESS", 0}, {"Peerage", "DELETE_COMPLETE", 0}, {"PeerageRoles", "UPDATE_COMPLETE", 0},
	} {
		event := `{"source": "aws.cloudformation", "detail-type": "CloudFormation Stack Status Change", "detail": {
			"stack-id": "arn:aws:cloudformation:us-east-1:123456789012:stack/` + c.stack + `/0a1b", "status-details": {"status": "` + c.status + `"}}}`
		if got := fired(rulesIn(t, example.hub(t), true), []byte(event)); got != c.want {
			t.Errorf("%s %s starts %d sweeps, want %d", c.stack, c.status, got, c.want)
		}
	}
}
