package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// tagParts tags a VPC's subnets and a new group, as CDK does with the VPC's own tags.
func tagParts(vpc *sandbox.VPC, key, value string) (untag func()) {
	group := vpc.AddGroup("for " + key)
	group.Tag(key, value)
	for _, subnet := range vpc.Subnets {
		subnet.Tag(key, value)
	}
	return func() {
		group.Untag(key)
		for _, subnet := range vpc.Subnets {
			subnet.Untag(key)
		}
	}
}

func expectNotices(r *rig.Rig, want int) {
	r.T.Helper()
	got := 0
	for _, record := range r.Records() {
		if record.Key.IsNotice() && record.State != link.Removed {
			got++
		}
	}
	if got != want {
		r.T.Fatalf("there are %d notices, and should be %d:\n%s", got, want, r.Status())
	}
}

func TestSlipInAKeyBlocksAndIsReportedOnce(t *testing.T) {
	for _, key := range []string{"peerage-subnets", "peerge:subnets", "peerage:subnet", "peerage:subnetting"} {
		t.Run(key, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			b.Tag(key, string(b.Subnets[1].ID))
			tagParts(b, key, string(b.Subnets[1].ID))
			r.Sweep()
			r.ExpectChanges()
			r.Expect(link.Blocked, a, key, "peerage:subnets")
			expectNotices(r, 1)
			r.ExpectQuiet()
		})
	}
}

func TestSlipInAKeyCutsNothingAndActsByEvent(t *testing.T) {
	r, a, b := connected(t)
	r.TakeEvents()
	b.Tag("peerage-allow", string(A))
	b.Untag("peerage:allow")
	r.Deliver()
	r.ExpectChanges()
	r.Expect(link.Blocked, a, "peerage:allow?")
	b.Untag("peerage-allow")
	r.Deliver()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestSlipCopiedKeysAreIgnored(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	c := r.VPC(C, 3, "peerage:peer", a.Ref())
	a.TagAll(network.Tags{"peerage:allow": string(C), "peerage:cidrs": "10.1.0.0/16"})
	a.Subnets[0].Tag("peerage:share", string(B))
	for key, value := range a.Tags() {
		tagParts(a, key, value)
	}
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectJoined(a, c)
	expectStatus(r, a, "connected 3/3 ")
	expectNotices(r, 0)
	for _, record := range r.Records() {
		if placement := record.Memory.Placement; placement != nil && placement.Rules {
			t.Errorf("%s counts as having rule tags", record.Key)
		}
	}
	r.ExpectQuiet()
}

func TestSlipStrayKeyBlocksOnlyWhatItWouldNarrow(t *testing.T) {
	for _, tc := range []struct {
		key, value                string
		notice                    link.State
		peers, attaches, isShared bool
	}{
		{"peerage:name", "db", link.Degraded, true, true, true},
		{"peerage:enabled", "true", link.Degraded, true, true, true},
		{"peerage:cidrs:other", "10.2.1.0/24", link.Blocked, true, true, true},
		{"peerage:cidrs:nobody", "10.2.1.0/24", link.Blocked, false, false, true},
		{"peerage:subnets", "Tier=db", link.Blocked, false, false, true},
		{"peerage-subnets", "Tier=db", link.Blocked, false, false, true},
		{"peerage:enabled", "false", link.Blocked, false, false, false},
	} {
		t.Run(tc.key+"="+tc.value, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			a, b := r.Pair()
			attachable(b).TagAll(network.Tags{"peerage:transit": "core/prod", "peerage:allow:other": string(C)})
			b.Subnets[0].Tag("peerage:share", string(C))
			untag := tagParts(b, tc.key, tc.value)
			for _, p := range r.Plan().Links {
				if p.Key.Same(link.Pair(a.Place, b.Place)) && (len(p.Changes) > 0) != tc.peers {
					t.Errorf("the plan of the peering is %s: %s", p.State, p.Reason)
				}
			}
			r.Sweep()
			expectNotices(r, 1)
			r.Expect(tc.notice, b, "belongs on the VPC")
			if (len(a.Peerings()) > 0) != tc.peers || (b.AttachmentTo(g) != nil) != tc.attaches || (len(r.Shares()) > 1) != (tc.attaches && tc.isShared) {
				t.Fatal(r.Status())
			}
			if !tc.isShared && len(r.Shares()) > 0 {
				t.Fatal(r.Status())
			}
			r.ExpectQuiet()

			untag()
			r.Deliver()
			expectStatus(r, b, "connected 3/3 ")
			r.ExpectQuiet()
		})
	}
}

func TestSlipStrayKeyBlocksThoughItsEventIsLost(t *testing.T) {
	for name, ask := range map[string]func(r *rig.Rig, a, b *sandbox.VPC){
		"by tag":   func(r *rig.Rig, a, b *sandbox.VPC) { a.Tag("peerage:peer", b.Ref()); r.Deliver() },
		"by order": func(r *rig.Rig, a, b *sandbox.VPC) { r.OrderPair("connect", a, b) },
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.VPC(A, 1), r.VPC(B, 2, "peerage:allow", string(A))
			r.Sweep()
			b.Subnets[1].Tag("peerage:subnets", "true")
			r.TakeEvents()
			ask(r, a, b)
			expectStates(t, r, "Lease Plan Record Done Lease Plan Record Done") // the notice ends before the link starts
			r.ExpectChanges()
			r.Expect(link.Blocked, a, "peerage:subnets belongs on the VPC")

			r.Fail(sandbox.Fault{Action: "DescribeSubnets", Account: B, Code: "AccessDenied"})
			r.Sweep()
			r.ExpectChanges()
		})
	}
}

func TestSlipStrayKeyCutsNothingAndKeepsNoConsentAlive(t *testing.T) {
	r, a, b := connected(t)
	tagParts(b, "peerage:allow", string(A))
	tagParts(b, "peerage:enabled", "false")
	r.Sweep()
	r.ExpectJoined(a, b)
	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestDisconnectByID(t *testing.T) {
	for name, config := range map[string][]string{
		"managed":           nil,
		"no longer managed": {`accounts: ["111111111111", "333333333333"]`},
	} {
		for _, kind := range []link.Kind{link.Peering, link.Transit, link.Share} {
			t.Run(fmt.Sprint(kind, " ", name), func(t *testing.T) {
				r, g := withGateway(t, sandbox.GatewaySpec{})
				a, b := r.Pair()
				attachable(b).Tag("peerage:transit", "core/prod")
				b.Subnets[0].Tag("peerage:share", string(A))
				r.Sweep()
				r.Configure(append(config, segments(g.Ref()))...)
				r.Sweep()
				id := map[link.Kind]link.ID{
					link.Peering: link.Pair(a.Place, b.Place).ID(),
					link.Transit: link.Attach(b.Place, g.Place).ID(),
					link.Share:   link.SubnetShare(b.Place, b.Subnets[0].ID, network.Principal{Account: A}).ID(),
				}[kind]
				r.Order("disconnect", id)
				r.Sweep()
				if config != nil { // what is in B cannot be removed
					r.Expect(link.Blocked, b, "these stay there", "peerage release "+string(id))
					r.Order("release", id)
					r.Sweep()
				}
				record, err := r.Hub.Env.Ledger.Record(t.Context(), id)
				r.Must(err)
				if len(record.Claims) > 0 || record.State != link.Denied && record.State != link.Removed {
					t.Fatal(record.Claims, r.Status())
				}
				r.ExpectQuiet()
				if config == nil {
					r.Order("approve", id)
					expectStatus(r, b, "connected 3/3 ")
				}
			})
		}
	}
}

func TestDisconnectByIDForgetsManualStarts(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2, "Name", "db")
	before := r.Snapshot()
	r.Start(fmt.Sprintf(`{"requester": %q, "accepter": "%s/Name=db"}`, a.Ref(), B))
	r.Order("disconnect", r.Expect(link.Connected, a))
	r.Expect(link.Removed, a)
	r.Sweep()
	r.ExpectNetwork(before)

	r.OrderPair("connect", a, b)
	r.Must(a.PeeringWith(b).Delete(b))
	b.Delete()
	r.Sweep()
	r.Order("disconnect", r.Expect(link.Waiting, a, "no managed VPC"))
	r.Sweep()
	expectNotices(r, 0)

	a.Tag("peerage:peer", "Name=none")
	r.Sweep()
	_, err := r.Try(fmt.Sprintf(`{"action": "disconnect", "link": %q}`, r.Expect(link.Waiting, a)))
	if err == nil || !strings.Contains(err.Error(), "nothing to disconnect") {
		t.Fatal(err)
	}
}
