package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// maxSweeps allows for the runs that give up while the gateway's account is throttled.
const maxSweeps = 3

// attach rolls out one segment of n VPCs, three in each account, and returns the ledger's read units.
func attach(t *testing.T, name string, n int, config ...string) (readUnits int) {
	r := rig.With(t, sandbox.Options{Throttle: true})
	r.OnEvent(nil)
	gateway := r.AddGateway(sandbox.GatewaySpec{Account: rig.C, Tables: []string{"default"}})
	vpcs := make([]*sandbox.VPC, n)
	for i := range vpcs {
		vpcs[i] = r.AddVPC(sandbox.VPCSpec{Account: account(i / 3), CIDR: block(i), Tags: network.Tags{"peerage:transit": "core"}})
		vpcs[i].Subnets[0].Tag("peerage:attach", "true")
	}
	r.Configure(append(config, "organization: {id: o-ab12cd34ef}", "regions: [us-east-1]",
		fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {default: {allow: [o-ab12cd34ef]}}}}", gateway.Ref()))...)
	r.Hub.Machine.Observe = nil
	start, wall := r.Clock.Now(), time.Now()
	sweeps := 0
	for r.CountStates()[link.Connected] < n && sweeps < maxSweeps {
		_, err := r.Try("{}")
		r.Must(err)
		sweeps++
	}
	simulated, real := r.Clock.Now().Sub(start), time.Since(wall)
	readUnits = r.DynamoDB().ReadUnits
	show(name, fmt.Sprintf("%.0f s in %d sweeps, $%.2f, %d read units (%.1f s to simulate)", simulated.Seconds(), sweeps, dollars(r), readUnits, real.Seconds()), "converges")
	expectAllConnected(t, r, len(vpcs))
	for _, vpc := range vpcs[1:] {
		r.ExpectFlow(true, vpcs[0].Subnets[0], vpc.Subnets[0])
	}
	expectWithinLimits(t, name, r.Hub.Machine.Stats())
	r.ExpectQuiet()
	return readUnits
}

func TestLedgerReadsGrowInStepWithAGateway(t *testing.T) {
	large(t)
	few := attach(t, "A gateway with 150 attachments", 150)
	many := attach(t, "A gateway with 800 attachments", 800)
	atMost(t, "Ledger reads for 800 attachments against 150", float64(many)/float64(few), 5.33, " times")
}

// The rule keeps nobody out, so every attachment has to be held against every other.
func TestGatewayUnderADenyRule(t *testing.T) {
	large(t)
	attach(t, "A gateway with 300 attachments under a deny rule", 300, `policy: [{between: ["999999999999", "*"], effect: deny}]`)
}

func TestAFullGateway(t *testing.T) {
	large(t)
	attach(t, "A gateway with 5,000 attachments", 5000)
}
