package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func expectRouted(r *rig.Rig, vpc *sandbox.VPC, cidr string, want bool) {
	r.T.Helper()
	if _, routed := vpc.Main.Route(cidr); routed != want {
		r.T.Fatalf("%s routes %s: %t\n%s", vpc.ID, cidr, routed, r.Status())
	}
}

func TestAPeersNewBlockTakesNoThirdVPCsTraffic(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := r.Pair()
	attachable(b).Tag("peerage:transit", "core/prod")
	c := attached(r, C, 3, "prod")
	keepFlow(r, b.Subnets[0], c.Subnets[0])
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	r.Must(a.AddBlock("10.3.0.0/20"))
	r.Must(a.AddBlock("10.77.0.0/16"))
	r.Sweep()
	r.Expect(link.Degraded, a, "10.3.0.0/20", string(c.ID))
	expectRouted(r, b, "10.77.0.0/16", true)
	r.ExpectQuiet()
}

func TestANewPeerTakesNoThirdVPCsTraffic(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	b, c := attached(r, B, 2, "prod"), attached(r, C, 3, "prod")
	keepFlow(r, b.Subnets[0], c.Subnets[0])
	b.Tag("peerage:allow", string(A))
	twin := r.VPC(A, 3, "peerage:peer", b.Ref())
	r.Sweep()
	r.Expect(link.NeedsApproval, twin, string(c.ID))
	r.ExpectQuiet()
}

func TestOnlyALaterBlockNeedsApprovalToTakeTrafficThatLeaves(t *testing.T) {
	for _, way := range []string{"VPN", "appliance"} {
		t.Run(way, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			target := b.Subnets[0].AddAppliance().ID
			if way == "VPN" {
				target = "vgw-0abc1234"
			}
			b.Main.AddRoute("10.0.0.0/8", target)
			r.Sweep()
			r.ExpectJoined(a, b)

			r.Must(a.AddBlock("10.200.0.0/16"))
			r.Sweep()
			expectRouted(r, b, "10.200.0.0/16", false)
			r.ExpectQuiet()
			id := r.Expect(link.Degraded, a, string(target), "peerage approve")

			r.Must(a.AddBlock("10.201.0.0/16")) // the operator has not seen it
			r.Order("approve", id)
			expectRouted(r, b, "10.200.0.0/16", true)
			expectRouted(r, b, "10.201.0.0/16", false)
			r.ExpectJoined(a, b)

			b.Untag("peerage:allow")
			r.Sweep()
			expectApart(r, a, b)
		})
	}
}

func TestASpokesNewBlockTakesNoOtherSpokesTraffic(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	r.Quirks.OverlapsPropagate = true
	a, b, c := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod"), attached(r, C, 3, "prod")
	r.Must(a.AddBlock("10.3.0.0/20"))
	r.Sweep()
	r.ExpectJoined(b, c)
	r.ExpectJoined(a, b)
	r.ExpectQuiet()

	r.Must(a.DropBlock("10.3.0.0/20"))
	keepFlow(r, b.Subnets[0], c.Subnets[0])
	r.Sweep()
	expectAllConnected(r)
	r.ExpectQuiet()
}

func TestAPublicBlockStaysOffTheGatewayBesideATypo(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := attached(r, A, 1, "prod")
	a.Tag("peerage:nmae", "x")
	r.Must(a.AddBlock("8.8.0.0/16"))
	r.Sweep()
	for _, route := range g.Table("prod").Routes() {
		if route.Destination.String() == "8.8.0.0/16" && !route.Blackhole {
			t.Fatal(route, r.Status())
		}
	}
	r.ExpectQuiet()
}

func TestAnOfferOfManyRangesNeedsApproval(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	var holes []string
	for i := range 8 {
		holes = append(holes, fmt.Sprintf("-10.1.%d.9/32", i*32))
	}
	a.Tag("peerage:cidrs", strings.Join(holes, " "))
	r.Sweep()
	id := r.Expect(link.NeedsApproval, a, "more than 64")
	if routes := b.Main.Routes(); len(routes) > 2 {
		t.Fatal(routes)
	}
	r.ExpectQuiet()

	r.Order("approve", id)
	r.Expect(link.Connected, a)
	r.ExpectFlow(true, a.Subnets[1], b.Subnets[0])
}
