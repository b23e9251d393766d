package bench

import (
	"encoding/json"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/test/rig"
)

// estate has five VPCs in each account. Two ask for one segment, and each of the others for one peering.
type estate struct {
	*rig.Rig
	gateway *sandbox.Gateway
	spokes  []*sandbox.VPC
}

func newEstate(t *testing.T, accounts int) estate {
	r := rig.With(t, sandbox.Options{AttachTime: time.Second, GatewayTime: -1, ShareTime: -1})
	r.OnEvent(nil)
	addAccounts(r, accounts)
	e := estate{Rig: r, gateway: r.AddGateway(sandbox.GatewaySpec{Account: account(0), Tables: []string{"prod"}})}
	var peered []*sandbox.VPC
	for i := range 5 * accounts {
		spec := sandbox.VPCSpec{Account: account(i / 5), Name: fmt.Sprint("service-", i), CIDR: block(i)}
		if i%5 < 2 {
			spec.Tags = network.Tags{"peerage:transit": "core/prod"}
			spoke := r.AddVPC(spec)
			spoke.Subnets[0].Tag("peerage:attach", "true")
			e.spokes = append(e.spokes, spoke)
			continue
		}
		spec.Region = regions[i%4]
		spec.Tags = network.Tags{"peerage:allow": "o-ab12cd34ef"}
		peered = append(peered, r.AddVPC(spec))
	}
	for i, vpc := range peered {
		vpc.Tag("peerage:peer", peered[(i+7)%len(peered)].Ref())
	}
	return e
}

// The first rule keeps nobody out, and has every path judged. The second cuts through the segment.
const (
	idleDeny   = `{between: ["999999999999", "*"], effect: deny}`
	bitingDeny = `{between: [ou-ab12-10000000, ou-ab12-10000050], effect: deny}`
)

func (e estate) configure(admitted, rules string) {
	e.Configure("organization: {id: o-ab12cd34ef, units: [ou-ab12-00000000]}", "accounts: []", "timing: {grace: 10m}", "policy: ["+rules+"]",
		"regions: [us-east-1, us-west-2, eu-west-1, ap-southeast-2]",
		fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: [%s]}}}}", e.gateway.Ref(), admitted))
	e.Hub.Machine.Observe = nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// readMeter adds up the processor time of the reads of AWS and of the ledger, which go through Each.
type readMeter struct {
	clock.Clock
	depth int
	spent time.Duration
}

func (m *readMeter) Each(n, limit int, do func(int)) {
	began := processorTime()
	m.depth++
	m.Clock.Each(n, limit, do)
	m.depth--
	if m.depth == 0 {
		m.spent += processorTime() - began
	}
}

// ask returns a question's answer, and the seconds of processor time that it took beyond its reads.
func ask[Answer any](t *testing.T, e estate, input string) (Answer, float64) {
	meter := &readMeter{Clock: e.Clock}
	e.Hub.Env.Cloud.Clock = meter
	e.Hub.Env.Ledger.Clock = meter
	runtime.GC()
	began := processorTime()
	run := e.Start(input)
	seconds := (processorTime() - began - meter.spent).Seconds()
	answer, err := steps.AnswerOf[Answer](t.Context(), run, e.Hub.Env.Shelf)
	e.Must(err)
	return answer, seconds
}

// review asks a question, and holds what it costs against the targets.
func review[Answer any](t *testing.T, e estate, name, action string) (Answer, float64) {
	input := fmt.Sprintf(`{"action": %q}`, action)
	answer, seconds := ask[Answer](t, e, input)
	document, err := json.Marshal(answer)
	e.Must(err)
	atMost(t, name+": processor time beyond the reads", seconds, 10, " s")
	atMost(t, name+": twice the peak live heap", int(2*heapAddedBy(func() { e.Start(input) })), 512, " MiB")
	show(name+": answer", fmt.Sprintf("%d KiB", len(document)>>10), "")
	expectWithinLimits(t, name, e.Hub.Machine.Stats())
	return answer, seconds
}

// reviewEstate returns the processor time of all its questions together.
func reviewEstate(t *testing.T, accounts int) (total float64) {
	e := newEstate(t, accounts)
	name := fmt.Sprintf("%d accounts, ", accounts)
	inSegment := len(e.spokes) * (len(e.spokes) - 1) / 2
	plan := func(what string, gained, lost int) {
		answer, seconds := review[query.PlanAnswer](t, e, name+"plan of "+what, "plan")
		if answer.Reach.GainedPairs != gained || answer.Reach.LostPairs != lost {
			t.Errorf("%s: %d pairs gain reach and %d lose it, not %d and %d", what, answer.Reach.GainedPairs, answer.Reach.LostPairs, gained, lost)
		}
		total += seconds
	}
	e.configure("o-ab12cd34ef", idleDeny)
	plan("the first rollout", inSegment+3*accounts, 0)

	e.configure("o-ab12cd34ef", "")
	e.Sweep()
	e.Clock.Advance(time.Hour)
	e.configure("o-ab12cd34ef", idleDeny)
	e.spokes[0].Untag("peerage:transit")
	plan("one VPC that leaves", 0, len(e.spokes)-1)
	e.configure("", idleDeny)
	plan("detaching the segment", 0, inSegment)

	e.configure("o-ab12cd34ef", bitingDeny)
	report, seconds := review[audit.Report](t, e, name+"audit", "audit")
	if len(report.Findings) == 0 || report.Findings[0].Kind != audit.DeniedPath {
		t.Errorf("the audit misses the denied paths: %+v", report.Findings)
	}
	return total + seconds
}

func TestPlanAndAuditGrowInStepWithTheNetwork(t *testing.T) {
	large(t)
	few := reviewEstate(t, 250)
	many := reviewEstate(t, 1000)
	show("Processor time of those questions for 1,000 accounts against 250", fmt.Sprintf("%.1f times", many/few), "about 4")
}

// Each attachment that the rule covers is judged against its whole gateway, so this is far from the target.
func TestPlanOfADenyThatSplitsTheSegment(t *testing.T) {
	large(t)
	e := newEstate(t, 250)
	e.configure("o-ab12cd34ef", "")
	e.Sweep()
	e.Clock.Advance(time.Hour)
	e.configure("o-ab12cd34ef", bitingDeny)
	answer, seconds := ask[query.PlanAnswer](t, e, `{"action": "plan"}`)
	const leaving, staying = 100, 400
	if detached := leaving*staying + leaving*(leaving-1)/2; answer.Reach.LostPairs < detached {
		t.Errorf("%d pairs lose reach, and one OU's attachments alone join %d", answer.Reach.LostPairs, detached)
	}
	show("250 accounts, plan of a deny that covers 200 of 500 attachments: processor time beyond the reads", fmt.Sprintf("%.0f s", seconds), "")
}
