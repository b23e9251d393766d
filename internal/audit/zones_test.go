package audit_test

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/test/rig"
)

func TestZoneLinksChangeNothingInTheReport(t *testing.T) {
	r := rig.New(t)
	// The rule lets the zone links through. Were they paths, it would be broken.
	r.Configure(deny(A, C, "kind: [peering, transit]"))
	a, c, owner := r.VPC(A, 1), r.VPC(C, 3), r.VPC(C, 4)
	routedPeering(r, r.VPC(B, 5), c)
	owner.AddZone("db.internal", "peerage:allow", string(A+" "+C))
	owner.AddZone("pay.internal")
	r.Sweep()
	before := examine(r)

	a.Tag("peerage:zones", "333333333333/db.internal 333333333333/pay.internal 333333333333/later.internal")
	c.Tag("peerage:zones", "db.internal")
	r.Sweep()
	for _, state := range []link.State{link.Connected, link.NeedsApproval, link.Waiting} {
		r.Expect(state, a)
	}
	calls := r.Count("route53", "")
	if after := examine(r); show(after) != show(before) || len(before.Findings) == 0 {
		t.Errorf("the report was %s\nand is now %s", show(before), show(after))
	}
	if calls == 0 || r.Count("route53", "") != calls {
		t.Errorf("the sweeps called Route 53 %d times, and the audit %d times", calls, r.Count("route53", "")-calls)
	}
}
