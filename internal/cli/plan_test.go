package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/forecast"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/test/rig"
)

const proposal = `{version: 1, hub: {account: "123456789012", region: us-east-1}, accounts: ["111111111111"]}`

// deployedBackend has a config file of its own, and a rig for its stack. The ledger says that the last sweep had the given digest, or with none, the file's.
func deployedBackend(r *rig.Rig, file, swept string) *backend {
	path := filepath.Join(r.T.TempDir(), "proposed.yaml")
	r.Must(os.WriteFile(path, []byte(file), 0o600))
	b, err := (&app{configFile: path, err: screen.New(&strings.Builder{})}).load()
	r.Must(err)
	b.deployed = true
	b.ledger = r.Hub.Env.Ledger
	b.shelf = r.Hub.Env.Shelf
	b.execute = func(ctx context.Context, input []byte, _ func(runner.Event)) (steps.Run, error) {
		return r.Hub.Run(ctx, input)
	}
	r.Must(b.ledger.SetDeployment(r.T.Context(), ledger.Deployment{Config: cmp.Or(swept, b.config.Digest)}))
	return b
}

func TestADeployedStackPlansTheConfigThatItIsGiven(t *testing.T) {
	for name, swept := range map[string]string{"another is deployed": "0123456789ab", "another was deployed after the last sweep": ""} {
		b := deployedBackend(rig.New(t), "\ufeff"+proposal, swept)
		if answer, err := b.askPlan(t.Context()); err != nil || answer.Config != b.config.Digest {
			t.Errorf("%s: the plan is of config %q, not %q: %v", name, answer.Config, b.config.Digest, err)
		}
	}
}

func TestAConfigThatIsTooLargeToSendIsRefused(t *testing.T) {
	b := deployedBackend(rig.New(t), proposal+strings.Repeat("\n# padding", maxProposed/10), "0123456789ab")
	if _, err := b.askPlan(t.Context()); err == nil || !strings.Contains(err.Error(), "peerage --local plan") {
		t.Errorf("the answer is: %v", err)
	}
}

func TestThePlanOfAnOlderStackSaysWhichConfigItIsOf(t *testing.T) {
	b := deployedBackend(rig.New(t), proposal, "0123456789ab")
	b.execute = func(_ context.Context, input []byte, _ func(runner.Event)) (steps.Run, error) {
		if strings.Contains(string(input), "args") {
			return steps.Run{}, errors.New(`bad input: "args" does not go with the action plan, which takes requester and accepter`)
		}
		return steps.Run{Answer: json.RawMessage(`{"links": []}`)}, nil
	}
	answer, err := b.askPlan(t.Context())
	page := planMarkdown(answer, false)
	if err != nil || !strings.Contains(page, "plan of the deployed config, and not of") || strings.Contains(page, "reach") {
		t.Errorf("%v\n%s", err, page)
	}
}

func TestMarkdownKeepsNamesAsTextAndFitsAComment(t *testing.T) {
	const hostile = "x\n```\n</details>@everyone [a](http://b) ````"
	answer := query.PlanAnswer{Names: network.Names{}}
	for i := range 3000 {
		a, b := network.Place{ID: network.ID(fmt.Sprint("vpc-a", i))}, network.Place{ID: network.ID(fmt.Sprint("vpc-b", i))}
		answer.Names.Put(string(a.ID), hostile)
		answer.Links = append(answer.Links, forecast.Link{Plan: plan.Plan{Key: link.Pair(a, b), Outcome: plan.Outcome{State: link.Blocked, Reason: hostile}}})
		answer.Reach.Lost = append(answer.Reach.Lost, reach.Block{From: []network.ID{a.ID}, To: []network.ID{b.ID}})
		answer.Problems = append(answer.Problems, hostile)
	}
	answer.Reach.Gained = answer.Reach.Lost
	answer.Notes = answer.Problems
	answer.Links[2999].Changes = []link.Change{{Op: link.Remove, Resource: link.Resource{Type: link.Route, In: "rtb-last"}}}
	page := planMarkdown(answer, false)
	if len(page) > 65536 || !strings.Contains(page, "rtb-last") || !strings.Contains(page, "more did not fit") {
		t.Errorf("the page has %d bytes, and must show the removal and say that it is cut", len(page))
	}
	fence := ""
	for line := range strings.Lines(page) {
		switch line = strings.TrimSpace(line); {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimSuffix(line, "diff")
		case fence != "" && strings.HasPrefix(line, fence):
			fence = ""
		case fence == "" && strings.Contains(line, "@everyone"):
			t.Fatalf("outside a code block: %s", line)
		}
	}
}
