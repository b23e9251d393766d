package bench

import (
	"fmt"
	"testing"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestAZoneWith300VPCs(t *testing.T) {
	const links = 299 // the zone has its first VPC already
	r := rig.With(t, sandbox.Options{Throttle: true})
	r.OnEvent(nil)
	r.VPC(rig.B, 0).AddZone("db.internal", "peerage:allow", "o-ab12cd34ef")
	for i := range links {
		r.AddVPC(sandbox.VPCSpec{Account: account(i / 3), CIDR: block(i), Tags: network.Tags{"peerage:zones": "222222222222/db.internal"}})
	}
	r.Configure("organization: {id: o-ab12cd34ef}", "regions: [us-east-1]")
	r.Hub.Machine.Observe = nil
	inZonesAccount, refused := 0, 0
	r.After(func(c *sandbox.Call) error {
		if c.Service == sandbox.ServiceRoute53 && c.Account == rig.B {
			inZonesAccount++
		}
		if c.Service == sandbox.ServiceRoute53 && c.Code != "" {
			refused++
		}
		return nil
	})
	took, _ := sweep(r)
	expectAllConnected(t, r, links)
	expectWithinLimits(t, "A zone with 300 VPCs", r.Hub.Machine.Stats())
	show("A zone with 300 VPCs, from nothing", fmt.Sprintf("%.0f s in one sweep, $%.2f", took.Seconds(), dollars(r)), "converges")
	atMost(t, "Route 53 calls a second in its account", float64(inZonesAccount)/took.Seconds(), 5, "")
	atMost(t, "Of all Route 53 calls, throttled or refused", refused, 0, "")

	r.ResetCalls()
	sweep(r)
	atMost(t, "Route 53 calls of its idle sweep", r.Count(sandbox.ServiceRoute53, ""), 3, "")
}
