package snapshots

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/sandbox/rehearsal"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/why"
	"github.com/peerage/peerage/test/rig"
)

var seeds = flag.Uint64("seeds", 8, "how many random organizations to copy")

// open returns a rig on a sandbox file.
func open(t testing.TB, text string) (*rig.Rig, *rehearsal.Rehearsal) {
	t.Helper()
	file, err := rehearsal.Open([]byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	file.Org.DynamoDB().AddTable(file.Config.Table)
	hub := local.New("copy", file.Config, file.Org, file.Org.DynamoDB(), file.Org.Clock)
	hub.Machine.Seed = 1
	return &rig.Rig{Org: file.Org, T: t, Hub: hub}, file
}

func snapshotOf(r *rig.Rig) string {
	r.T.Helper()
	answer, err := steps.AnswerOf[query.SnapshotAnswer](r.T.Context(), r.Start(`{"action": "snapshot"}`), r.Hub.Env.Shelf)
	r.Must(err)
	return answer.File
}

func instantSnapshotOf(r *rig.Rig) string {
	r.T.Helper()
	defer stopClock(r)()
	return snapshotOf(r)
}

func saved(t testing.TB, file *rehearsal.Rehearsal) string {
	t.Helper()
	outcome, err := file.Save()
	if err != nil {
		t.Fatal(err)
	}
	return string(outcome.Text)
}

// stopClock has calls take no time, so that every question is asked at one moment.
func stopClock(r *rig.Rig) (resume func()) {
	usual := r.Options
	r.Latency, r.LedgerLatency = -1, -1
	reader := r.Hub.Env.Cloud
	running := reader.Clock
	reader.Clock = sleepless{running}
	return func() {
		r.Latency, r.LedgerLatency = usual.Latency, usual.LedgerLatency
		reader.Clock = running
	}
}

// sleepless cuts the pauses between the calls to Route 53 to nothing. It still gives way, since a call may be waiting for another.
type sleepless struct{ clock.Clock }

func (s sleepless) Sleep(ctx context.Context, _ time.Duration) error { return s.Clock.Sleep(ctx, 0) }

// questionsAbout returns the inputs of plan, audit and map, and of why for some pairs of hosts.
func questionsAbout(random *rand.Rand, vpcs []*sandbox.VPC) []string {
	questions := []string{`{"action": "plan"}`, `{"action": "audit"}`, `{"action": "survey"}`}
	end := func() string {
		v := pick(random, vpcs...)
		names := []string{v.Subnets[0].Ref(), v.Subnets[len(v.Subnets)-1].Ref()}
		for _, host := range v.Interfaces {
			names = append(names, host.Ref(), host.Addresses[0].String(), v.At(host.Instance).String())
		}
		return pick(random, names...)
	}
	for range 12 {
		args, _ := json.Marshal(why.Args{Source: end(), Destination: end(), Port: "443"})
		questions = append(questions, fmt.Sprintf(`{"action": "why", "args": %s}`, args))
	}
	return questions
}

// answers has the answer or the error of each question, and what status lists.
func answers(r *rig.Rig, questions []string) map[string]string {
	r.T.Helper()
	defer stopClock(r)()
	all := map[string]string{}
	for _, question := range questions {
		run, err := r.Try(question)
		if err != nil {
			all[question] = "error: " + err.Error()
			continue
		}
		answer, err := steps.AnswerOf[json.RawMessage](r.T.Context(), run, r.Hub.Env.Shelf)
		r.Must(err)
		all[question] = indented(r, answer)
	}
	for _, question := range questions[:3] {
		if strings.HasPrefix(all[question], "error") {
			r.T.Fatalf("%s: %s", question, all[question])
		}
	}
	for _, record := range r.Records() {
		all[string(record.Key.ID())] = string(record.StateAt(r.Clock.Now())) + indented(r, record)
	}
	return all
}

func indented[T any](r *rig.Rig, document T) string {
	text, err := json.MarshalIndent(document, "", " ")
	r.Must(err)
	return string(text)
}

func expectSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-original +copy):\n%.4000s", what, diff)
	}
}

// statesAtRest sweeps until leases and grace periods have run out, and returns the state of each link.
func statesAtRest(r *rig.Rig) map[string]link.State {
	r.T.Helper()
	for range 3 {
		r.Clock.Advance(11 * time.Minute)
		r.Start("{}")
	}
	states := map[string]link.State{}
	for _, record := range r.Records() {
		states[record.Key.String()] = record.State
	}
	return states
}

func TestASnapshotAnswersAsTheOrganizationDoes(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			w.live(seed)
			text := instantSnapshotOf(w.Rig)
			if i := strings.Index(text, secret); i >= 0 {
				t.Fatalf("the snapshot gives a secret away: %s", text[max(i-200, 0):i+len(secret)])
			}
			copied, file := open(t, text)
			questions := append(questionsAbout(w.random, w.vpcs), zoneQuestions...)
			want := answers(w.Rig, questions)
			expectSame(t, "the answers differ", want, answers(copied, questions))
			expectSame(t, "the snapshot of the copy differs", text, instantSnapshotOf(copied))

			reopened, _ := open(t, saved(t, file))
			expectSame(t, "the snapshot of the saved copy differs", text, instantSnapshotOf(reopened))
			expectSame(t, "sweeps end differently", statesAtRest(w.Rig), statesAtRest(reopened))
		})
	}
}

func TestASavedExampleIsTheSameOrganization(t *testing.T) {
	for _, name := range []string{"organization", "peering", "shares", "transit", "zones"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("..", "..", "examples", "sandbox", name+".yaml"))
			if err != nil {
				t.Fatal(err)
			}
			original, file := open(t, string(text))
			original.Start("{}")
			first := saved(t, file)
			reopened, again := open(t, first)
			expectSame(t, "the network differs", original.Snapshot(), reopened.Snapshot())
			expectSame(t, "the ledger differs", ledgerOf(original), ledgerOf(reopened))
			expectSame(t, "the config differs", file.Config.Digest, again.Config.Digest)
			expectSame(t, "saving again changes the file", first, saved(t, again))
			questions := questionsAbout(rand.New(rand.NewPCG(1, 1)), original.VPCs())
			expectSame(t, "the answers differ", answers(original, questions), answers(reopened, questions))
			reopened.Start("{}")
			if reopened.Writes() > 0 {
				t.Errorf("a sweep of the saved file makes %d changes", reopened.Writes())
			}
		})
	}
}

// ledgerOf returns every item's document, entries and history too. Guards have none.
func ledgerOf(r *rig.Rig) map[string]string {
	documents := map[string]string{}
	for _, item := range r.DynamoDB().Items(r.Hub.Env.Config.Table) {
		if key := indented(r, item["PK"]) + indented(r, item["SK"]); !strings.Contains(key, "GUARD") {
			documents[key] = indented(r, item["data"])
		}
	}
	return documents
}
