package handover_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/query"
)

const baseConfig = `version: 1
hub: {account: "123456789012", region: us-east-1}
regions: [us-east-1, eu-west-1]
accounts: ["123456789012", "111111111111", "222222222222"]
timing: {grace: 0s}
statusTags: false
`

// world runs the real workflow on a sandbox with two VPCs.
type world struct {
	*testing.T
	*sandbox.Org
	hub     *local.Hub
	app, db *sandbox.VPC
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, Org: sandbox.New(sandbox.Options{})}
	w.app = w.AddVPC(sandbox.VPCSpec{Account: "111111111111", CIDR: "10.1.0.0/16"})
	w.db = w.AddVPC(sandbox.VPCSpec{Account: "222222222222", CIDR: "10.2.0.0/16"})
	w.configure("")
	w.must(w.hub.Env.Ledger.Create(t.Context()))
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) configure(more string) {
	w.Helper()
	c, err := config.Parse([]byte(baseConfig + more))
	if err != nil {
		w.Fatalf("%v\n%s", err, more)
	}
	w.hub = local.New("test-"+c.Digest, c, w.Org, w.DynamoDB(), w.Clock)
}

func (w *world) peer(a, b *sandbox.VPC) *sandbox.Peering {
	p, err := a.Peer(b)
	w.must(err)
	return p
}

func (w *world) run(input string) steps.Run {
	w.Helper()
	output, err := w.hub.Run(w.Context(), []byte(input))
	w.must(err)
	return output
}

func ask[T, Args any](w *world, action intent.Action, args Args) T {
	w.Helper()
	data, err := json.Marshal(args)
	w.must(err)
	answer, err := steps.AnswerOf[T](w.Context(), w.run(`{"action": "`+string(action)+`", "args": `+string(data)+`}`), w.hub.Env.Shelf)
	w.must(err)
	return answer
}

func (w *world) propose(what string) query.HandoverAnswer {
	w.Helper()
	return ask[query.HandoverAnswer](w, intent.ActionHandover, query.HandoverArgs{Adopt: what})
}

// follow does what an answer says: it adds the YAML to the config, and sets the tags.
func (w *world) follow(answer query.HandoverAnswer) {
	w.Helper()
	w.configure(answer.YAML)
	for _, p := range answer.Proposals {
		for id, tags := range p.Tags {
			if id.Kind() == network.KindVPC {
				sandbox.Find[*sandbox.VPC](w.Org, id).TagAll(tags)
			} else {
				sandbox.Find[*sandbox.Subnet](w.Org, id).TagAll(tags)
			}
		}
	}
}

func (w *world) adopt(answer query.HandoverAnswer) map[network.ID]string {
	w.Helper()
	refused := map[network.ID]string{}
	for _, batch := range handover.Batches(answer.Proposals, dispatch.MaxAdoptions) {
		var args dispatch.AdoptArgs
		for _, p := range batch {
			args.Targets = append(args.Targets, p.Target)
		}
		maps.Copy(refused, ask[dispatch.AdoptAnswer](w, intent.ActionAdopt, args).Refused)
	}
	return refused
}

// moveIn adopts everything, and checks that neither that nor the sweep after it writes to the network.
func (w *world) moveIn() query.HandoverAnswer {
	w.Helper()
	w.ResetCalls()
	answer := w.propose(query.All)
	w.follow(answer)
	if refused := w.adopt(answer); len(refused) > 0 {
		w.Fatalf("refused: %v\n%s", refused, answer.YAML)
	}
	for _, p := range answer.Proposals {
		if p.Refusal != "" || !w.record(p.Target).Claims.OwnsConnection(p.ID) {
			w.Fatalf("%s was not adopted: %s\n%s", p.ID, w.record(p.Target).Reason, answer.YAML)
		}
	}
	w.run("{}")
	w.wantNoWrites()
	return answer
}

func (w *world) record(t handover.Target) *link.Record {
	record, err := w.hub.Env.Ledger.Record(w.Context(), t.Link.ID())
	if w.must(err); record == nil {
		return &link.Record{}
	}
	return record
}

func (w *world) wantNoWrites() {
	if w.Helper(); w.Writes() > 0 {
		w.Errorf("%d writes to the network, want none", w.Writes())
	}
}

func (w *world) wantIn(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("no %q in:\n%s", part, text)
		}
	}
}
