// Package rig runs the real definition, steps and ledger on a sandbox, for tests.
package rig

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
)

// The accounts and regions of the default config. Vendor is external.
const (
	A, B, C, Vendor network.Account = "111111111111", "222222222222", "333333333333", "999999999999"
	East, West      network.Region  = "us-east-1", "eu-west-1"
)

var defaults = []string{
	`version: 1`,
	`hub: {account: "123456789012", region: us-east-1}`,
	`regions: [us-east-1, eu-west-1]`,
	`accounts: ["111111111111", "222222222222", "333333333333"]`,
	`timing: {grace: 0s}`,
}

// Rig is a simulated organization with a hub.
type Rig struct {
	*sandbox.Org
	T   testing.TB
	Hub *local.Hub
	// States are the states that link executions entered since the last run began.
	States []string
	// Messages are the notifications sent so far.
	Messages []string

	events  [][]byte
	hubs    int
	listing bool
}

// New returns a rig with the default config, which keeps a log of calls.
func New(t testing.TB) *Rig { return With(t, sandbox.Options{KeepLog: true}) }

// With returns a rig on a sandbox with these options.
func With(t testing.TB, options sandbox.Options) *Rig {
	r := &Rig{T: t, Org: sandbox.New(options)}
	for _, id := range []network.Account{A, B, C} {
		r.Account(id)
	}
	r.AddExternal(Vendor)
	r.OnEvent(func(raw []byte) { r.events = append(r.events, raw) })
	r.Configure()
	r.DynamoDB().AddTable(r.Hub.Env.Config.Table)
	return r
}

// Configure deploys the default config with these top-level keys added or replaced.
func (r *Rig) Configure(entries ...string) {
	r.T.Helper()
	lines := slices.DeleteFunc(slices.Clone(defaults), func(line string) bool {
		key, _, _ := strings.Cut(line, ":")
		return slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, key+":") })
	})
	c, err := config.Parse([]byte(strings.Join(append(lines, entries...), "\n")))
	r.Must(err)
	r.hubs++
	r.Hub = local.New(fmt.Sprint("hub", r.hubs), c, r.Org, r.DynamoDB(), r.Clock)
	r.Hub.Machine.Seed = r.Seed + 1
	r.Hub.Machine.Observe = func(e runner.Event) {
		if e.Kind == runner.Entered && e.Parent != "" {
			r.States = append(r.States, e.State)
		}
	}
	r.Hub.Env.Notify = r.notify
	r.record()
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// VPC adds 10.n.0.0/16 in the hub's region, with tags given as key, value, key, value.
func (r *Rig) VPC(account network.Account, n int, tags ...string) *sandbox.VPC {
	return r.VPCIn(account, East, n, tags...)
}

// VPCIn is VPC in another region.
func (r *Rig) VPCIn(account network.Account, region network.Region, n int, tags ...string) *sandbox.VPC {
	spec := sandbox.VPCSpec{Account: account, Region: region, CIDR: fmt.Sprintf("10.%d.0.0/16", n), Tags: network.Tags{}}
	for pair := range slices.Chunk(tags, 2) {
		spec.Tags[pair[0]] = pair[1]
	}
	return r.AddVPC(spec)
}

// Pair adds 10.1.0.0/16 in A, which asks, and 10.2.0.0/16 in B, which consents.
func (r *Rig) Pair() (a, b *sandbox.VPC) {
	b = r.VPC(B, 2, "peerage:allow", string(A))
	return r.VPC(A, 1, "peerage:peer", b.Ref()), b
}

// Try runs one execution.
func (r *Rig) Try(input string) (steps.Run, error) {
	r.States = nil
	return r.Hub.Run(r.T.Context(), []byte(input))
}

// Start runs one execution, which must succeed with all that it starts.
func (r *Rig) Start(input string) steps.Run {
	r.T.Helper()
	run, err := r.Try(input)
	r.Must(err)
	if run.Failed > 0 {
		r.T.Fatalf("%d executions failed:\n%s", run.Failed, r.Status())
	}
	return run
}

// Sweep loses the events so far, and sweeps.
func (r *Rig) Sweep() steps.Run {
	r.T.Helper()
	r.TakeEvents()
	return r.Start("{}")
}

// ScheduledSweep is Sweep as the schedule starts it.
func (r *Rig) ScheduledSweep() steps.Run {
	r.T.Helper()
	r.TakeEvents()
	return r.Start(`{"source": "aws.events", "detail-type": "Scheduled Event"}`)
}

// Hang has the calls that fit go unanswered.
func (r *Rig) Hang(fits func(*sandbox.Call) bool) (mend func()) {
	return r.Before(func(c *sandbox.Call) error {
		if fits(c) {
			return r.Clock.Sleep(c.Context, time.Hour)
		}
		return nil
	})
}

// Account returns the id of the nth account of a large organization.
func Account(n int) network.Account { return network.Account(fmt.Sprint(500000000000 + n)) }

// CountStates returns how many links are in each state.
func (r *Rig) CountStates() map[link.State]int {
	counts := map[link.State]int{}
	for _, record := range r.Records() {
		counts[record.State]++
	}
	return counts
}

// TakeEvents returns the events that have passed the forwarding rules since the last call.
func (r *Rig) TakeEvents() (events [][]byte) {
	events, r.events = r.events, nil
	return events
}

// Deliver runs an execution for each event so far, of which there must be one.
func (r *Rig) Deliver() {
	r.T.Helper()
	events := r.TakeEvents()
	if len(events) == 0 {
		r.T.Fatal("no event was forwarded")
	}
	for _, event := range events {
		r.Start(string(event))
	}
}

// Order gives an operator's order on a link.
func (r *Rig) Order(action string, id link.ID) {
	r.T.Helper()
	r.Start(fmt.Sprintf(`{"action": %q, "link": %q}`, action, id))
}

// OrderPair connects or disconnects two VPCs by hand.
func (r *Rig) OrderPair(action string, a, b *sandbox.VPC) {
	r.T.Helper()
	r.Start(fmt.Sprintf(`{"action": %q, "requester": %q, "accepter": %q}`, action, a.Ref(), b.Ref()))
}

// Plan returns what a sweep would do.
func (r *Rig) Plan() (answer query.PlanAnswer) {
	r.T.Helper()
	answer, err := steps.AnswerOf[query.PlanAnswer](r.T.Context(), r.Start(`{"action": "plan"}`), r.Hub.Env.Shelf)
	r.Must(err)
	return answer
}

// Records returns the ledger's links.
func (r *Rig) Records() []*link.Record {
	r.T.Helper()
	records, err := r.Hub.Env.Ledger.Records(r.T.Context())
	r.Must(err)
	return records
}

// Status lists the links, for a failure's message.
func (r *Rig) Status() string {
	if r.listing {
		return "" // a hook that fails would otherwise fail again on each read of the ledger
	}
	r.listing = true
	defer func() { r.listing = false }()
	var lines []string
	for _, record := range r.Records() {
		lines = append(lines, fmt.Sprintf("%s %s: %s: %s", record.Key.ID(), record.Key, record.State, record.Reason))
	}
	return strings.Join(lines, "\n")
}

func text[T any](v T) string {
	data, _ := json.MarshalIndent(v, "", " ")
	return string(data)
}
