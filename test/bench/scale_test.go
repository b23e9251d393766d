package bench

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

var regions = []network.Region{"us-east-1", "us-west-2", "eu-west-1", "ap-southeast-2"}

func account(n int) network.Account { return network.Account(fmt.Sprint(500000000000 + n)) }

func block(n int) string { return fmt.Sprintf("10.%d.%d.0/22", n/64, n%64*4) }

func deploy(r *rig.Rig) {
	r.Configure("organization: {id: o-ab12cd34ef, units: [ou-ab12-00000000]}", "accounts: []", "regions: [us-east-1, us-west-2, eu-west-1, ap-southeast-2]")
	r.Hub.Machine.Observe = nil
	r.ResetCalls()
}

// organization has five VPCs in each account, over four regions, and two links for each VPC. An OU holds 50 accounts.
func organization(t *testing.T, accounts int) (*rig.Rig, []*sandbox.VPC) {
	r := rig.With(t, sandbox.Options{Throttle: true})
	r.OnEvent(nil)
	top := r.AddUnit("ou-ab12-00000000", "")
	var unit network.Unit
	vpcs := make([]*sandbox.VPC, 5*accounts)
	for i := range vpcs {
		owner := account(i / 5)
		if i%250 == 0 {
			unit = r.AddUnit(network.Unit(fmt.Sprintf("ou-ab12-1%07d", i)), top)
		}
		r.Account(owner).Move(unit)
		vpcs[i] = r.AddVPC(sandbox.VPCSpec{
			Account: owner, Region: regions[i%4], CIDR: block(i), Tags: network.Tags{"peerage:allow": "o-ab12cd34ef"},
		})
	}
	for i, vpc := range vpcs {
		vpc.Tag("peerage:peer", vpcs[(i+7)%len(vpcs)].Ref()+" "+vpcs[(i+12)%len(vpcs)].Ref())
	}
	deploy(r)
	return r, vpcs
}

func liveHeap() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / (1 << 20)
}

// watchSweep records the most live heap, in MiB, that the sweep function adds to the sandbox's own.
func watchSweep(r *rig.Rig, peak *float64) {
	sweep := r.Hub.Machine.Functions[statemachine.SweepFunction]
	r.Hub.Machine.Functions[statemachine.SweepFunction] = func(ctx context.Context, payload []byte) ([]byte, error) {
		defer debug.SetGCPercent(debug.SetGCPercent(10))
		runtime.GC()
		base, done, most := liveHeap(), make(chan struct{}), make(chan float64)
		go func() {
			for highest := base; ; highest = max(highest, liveHeap()) {
				select {
				case <-done:
					most <- highest
					return
				case <-time.After(5 * time.Millisecond):
				}
			}
		}()
		defer func() { close(done); *peak = max(*peak, <-most-base) }()
		return sweep(ctx, payload)
	}
}

// sweep returns the simulated and the real time that a sweep takes, with all that it starts.
func sweep(r *rig.Rig) (simulated, real time.Duration) {
	start, wall := r.Clock.Now(), time.Now()
	r.Sweep()
	return r.Clock.Now().Sub(start), time.Since(wall)
}

func expectAllConnected(t *testing.T, r *rig.Rig, links int) {
	records := r.Records()
	for _, record := range records {
		if record.State != link.Connected {
			t.Fatalf("%s is %s: %s", record.Key, record.State, record.Reason)
		}
	}
	if len(records) != links {
		t.Fatalf("there are %d links, not %d", len(records), links)
	}
}

func expectWithinLimits(t *testing.T, name string, stats runner.Stats) {
	atMost(t, name+": largest payload", stats.LargestPayload>>10, runner.MaxPayload>>10, " KiB")
	atMost(t, name+": longest history", stats.LongestHistory, runner.MaxHistory, " events")
	atMost(t, name+": longest invocation", stats.LongestInvocation.Seconds(), statemachine.LinkTimeout.Seconds(), " s")
}

func TestOrganizations(t *testing.T) {
	for _, accounts := range []int{12, 10, 100, 1000} {
		t.Run(fmt.Sprint(accounts), func(t *testing.T) {
			if accounts != 12 { // 120 links are enough to need pages
				large(t)
			} else if *full {
				return
			}
			name, memory := fmt.Sprintf("%d accounts", accounts), 0.0
			r, vpcs := organization(t, accounts)
			if *full {
				watchSweep(r, &memory)
			}
			simulated, real := sweep(r)
			expectAllConnected(t, r, 2*len(vpcs))
			for i, vpc := range vpcs {
				if r.ExpectJoined(vpc, vpcs[(i+7)%len(vpcs)]); !strings.HasPrefix(vpc.Tags()[network.StatusTag], "connected 4/4 ") {
					t.Fatal(vpc.Tags())
				}
			}
			show(name+": first rollout", fmt.Sprintf("%.0f s, $%.2f (%.1f s to simulate)", simulated.Seconds(), dollars(r), real.Seconds()), "converges")
			expectWithinLimits(t, name, r.Hub.Machine.Stats())

			deploy(r)
			simulated, real = sweep(r)
			if r.Writes() > 0 || r.Hub.Machine.Stats().Executions != 1 {
				t.Fatal("an idle sweep wrote or started something")
			}
			atMost(t, name+": idle sweep", simulated.Seconds(), 300, " s")
			show(name+": idle sweep's calls and processor time", fmt.Sprintf("%d, %.2f s", calls(r), real.Seconds()), "")
			show(name+": sweeps for a month", fmt.Sprintf("$%.2f", (dollars(r)+real.Seconds()*perGBSecond)*4*24*30), "")
			if *full {
				watchSweep(r, &memory)
				r.Sweep()
				// By default Go lets the heap grow to twice what is live.
				atMost(t, name+": twice the sweep's peak live heap", int(2*memory), 512, " MiB")
			}
		})
	}
}

func TestHubWith125PeersAnd50Tables(t *testing.T) {
	large(t)
	r := rig.With(t, sandbox.Options{Throttle: true, Quotas: sandbox.Quotas{Peerings: 125}})
	r.OnEvent(nil)
	hub := r.VPC(rig.C, 200, "peerage:allow", "111111111111 222222222222")
	for i := range 47 {
		hub.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.200.%d.0/24", 100+i), Table: hub.AddTable()})
	}
	var peers []*sandbox.VPC
	for i := range 125 {
		peers = append(peers, r.VPC([]network.Account{rig.A, rig.B}[i%2], i, "peerage:peer", hub.Ref()))
	}
	simulated, real := sweep(r)
	expectAllConnected(t, r, len(peers))
	for _, peer := range peers {
		r.ExpectJoined(hub, peer)
	}
	const name = "A hub with 125 peers and 50 tables"
	show(name, fmt.Sprintf("%.0f s, $%.2f (%.1f s to simulate)", simulated.Seconds(), dollars(r), real.Seconds()), "converges")
	expectWithinLimits(t, name, r.Hub.Machine.Stats())
	r.ExpectQuiet()

	extra := r.VPC(rig.A, 126, "peerage:peer", hub.Ref())
	r.ResetCalls()
	r.Sweep()
	if r.Expect(link.Blocked, extra, "quota"); r.Count("", "CreateVpcPeeringConnection") > 0 {
		t.Fatal("a peering past AWS's highest quota was requested")
	}
}
