package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// allRegions are those that every account has enabled.
var (
	allRegions = []network.Region{
		"us-east-1", "us-west-2", "eu-west-1", "ap-southeast-2", "us-east-2", "us-west-1", "eu-west-2", "eu-west-3", "eu-central-1",
		"eu-north-1", "ap-south-1", "ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-southeast-1", "ca-central-1", "sa-east-1",
	}
	regions = allRegions[:4]
)

func account(n int) network.Account { return network.Account(fmt.Sprint(500000000000 + n)) }

func block(n int) string { return fmt.Sprintf("10.%d.%d.0/22", n/64, n%64*4) }

// deploy gives the rig a hub with no session, and counts from zero.
func deploy(r *rig.Rig, regions []network.Region) {
	r.Configure("organization: {id: o-ab12cd34ef, units: [ou-ab12-00000000]}", "accounts: []", "regions: ["+strings.Join(list.Texts(regions), ", ")+"]")
	r.Hub.Machine.Observe = nil
	r.ResetCalls()
}

// addAccounts puts 50 accounts in each OU.
func addAccounts(r *rig.Rig, n int) {
	top := r.AddUnit("ou-ab12-00000000", "")
	var unit network.Unit
	for i := range n {
		if i%50 == 0 {
			unit = r.AddUnit(network.Unit(fmt.Sprintf("ou-ab12-1%07d", i)), top)
		}
		r.Account(account(i)).Move(unit)
	}
}

// organization has five VPCs in each account, over four regions, and two links for each VPC.
func organization(t *testing.T, accounts int) (*rig.Rig, []*sandbox.VPC) {
	r := rig.With(t, sandbox.Options{Throttle: true})
	r.OnEvent(nil)
	addAccounts(r, accounts)
	vpcs := make([]*sandbox.VPC, 5*accounts)
	for i := range vpcs {
		vpcs[i] = r.AddVPC(sandbox.VPCSpec{Account: account(i / 5), Region: regions[i%4], CIDR: block(i), Tags: network.Tags{"peerage:allow": "o-ab12cd34ef"}})
	}
	for i, vpc := range vpcs {
		vpc.Tag("peerage:peer", vpcs[(i+7)%len(vpcs)].Ref()+" "+vpcs[(i+12)%len(vpcs)].Ref())
	}
	deploy(r, regions)
	return r, vpcs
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
	atMost(t, name+": longest invocation", stats.LongestInvocation.Seconds(), 300, " s")
}

func TestOrganizations(t *testing.T) {
	for _, accounts := range []int{12, 10, 100, 1000} {
		t.Run(fmt.Sprint(accounts), func(t *testing.T) {
			if accounts != 12 { // 120 links are enough to need pages
				large(t)
			} else if *full {
				return
			}
			name := fmt.Sprintf("%d accounts", accounts)
			r, vpcs := organization(t, accounts)
			simulated, real := sweep(r)
			expectAllConnected(t, r, 2*len(vpcs))
			for i, vpc := range vpcs {
				if r.ExpectJoined(vpc, vpcs[(i+7)%len(vpcs)]); !strings.HasPrefix(vpc.Tags()[network.StatusTag], "connected 4/4 ") {
					t.Fatal(vpc.Tags())
				}
			}
			show(name+": first rollout", fmt.Sprintf("%.0f s, $%.2f (%.1f s to simulate)", simulated.Seconds(), dollars(r), real.Seconds()), "converges")
			expectWithinLimits(t, name, r.Hub.Machine.Stats())
			measureIdleSweeps(t, name, r, regions)
		})
	}
}

// TestTheLargestOrganization has a default VPC in every region of every account, and one more VPC in each account, with one link.
func TestTheLargestOrganization(t *testing.T) {
	large(t)
	const accounts, name = 10000, "10,000 accounts in 17 regions"
	r := rig.With(t, sandbox.Options{Throttle: true})
	r.OnEvent(nil)
	addAccounts(r, accounts)
	vpcs := make([]*sandbox.VPC, accounts)
	for i := range vpcs {
		for _, region := range allRegions {
			r.AddVPC(sandbox.VPCSpec{Account: account(i), Region: region, CIDR: "172.31.0.0/16", Bare: true})
		}
		vpcs[i] = r.AddVPC(sandbox.VPCSpec{Account: account(i), Region: allRegions[i%17], CIDR: block(i), Tags: network.Tags{"peerage:allow": "o-ab12cd34ef"}})
	}
	for i, vpc := range vpcs {
		vpc.Tag("peerage:peer", vpcs[(i+7)%accounts].Ref())
	}
	deploy(r, allRegions)
	simulated, real := sweep(r)
	expectAllConnected(t, r, accounts)
	show(name+": first rollout", fmt.Sprintf("%.0f s, $%.2f (%.1f s to simulate)", simulated.Seconds(), dollars(r), real.Seconds()), "converges")
	expectWithinLimits(t, name, r.Hub.Machine.Stats())
	measureIdleSweeps(t, name, r, allRegions)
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
