package scenario

import (
	"testing"

	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// In these tests Peerage plans several changes of one kind. Just after it has made the first, an owner
// takes over everything that the others are for. Only a last look before each call can notice that.

// afterFirst has an owner act once, just after Peerage's first call of this action.
func afterFirst(r *rig.Rig, action string, act func()) {
	acted := false
	r.After(func(c *sandbox.Call) error {
		if c.Action == action && !acted {
			acted = true
			act()
		}
		return nil
	})
}

// expectOnlyTheFirst checks that Peerage made the call that set the owner off, and no other of its kind.
func expectOnlyTheFirst(r *rig.Rig, action string) {
	r.T.Helper()
	expectNoTrespass(r)
	if calls := r.Count("", action); calls != 1 {
		r.T.Fatalf("%s was called %d times, and should be called once: %q\n%s", action, calls, r.Changes(), r.Status())
	}
}

// repointRoutes sends every route of these VPCs to a NAT gateway.
func repointRoutes(vpcs ...*sandbox.VPC) {
	for _, vpc := range vpcs {
		for _, table := range vpc.Tables {
			for _, route := range table.Routes() {
				table.AddRoute(route.Destination.String(), "nat-0abc1234")
			}
		}
	}
}

func TestARouteTakenOverAfterThePlanIsLeftAlone(t *testing.T) {
	t.Run("a deletion", func(t *testing.T) {
		r, a, b := connected(t)
		afterFirst(r, "DeleteRoute", func() { repointRoutes(a, b) })
		a.Untag("peerage:peer")
		r.Sweep()
		expectOnlyTheFirst(r, "DeleteRoute")
		expectNoLink(r)
	})
	t.Run("a replacement", func(t *testing.T) {
		r, a, b := connected(t)
		afterFirst(r, "ReplaceRoute", func() { repointRoutes(a, b) })
		r.Must(a.PeeringWith(b).Delete(a))
		r.Sweep()
		expectOnlyTheFirst(r, "ReplaceRoute")
	})
}

func TestAGatewayRouteTakenOverAfterThePlanIsLeftAlone(t *testing.T) {
	destinations := []string{"172.16.0.0/16", "192.168.0.0/16"}
	start := func(t *testing.T, action string) routedGateway {
		g := newRoutedGateway(t)
		g.sweepWithRoutes(g.ours, destinations...)
		afterFirst(g.Rig, action, func() {
			for _, route := range g.table.Routes() {
				g.table.AddRoute(route.Destination.String(), g.theirs)
			}
		})
		return g
	}
	t.Run("a deletion", func(t *testing.T) {
		g := start(t, "DeleteTransitGatewayRoute")
		g.sweepWithRoutes(nil)
		expectOnlyTheFirst(g.Rig, "DeleteTransitGatewayRoute")
		expectNoLink(g.Rig)
	})
	t.Run("a replacement", func(t *testing.T) {
		g := start(t, "ReplaceTransitGatewayRoute")
		g.sweepWithRoutes(nil, destinations...)
		expectOnlyTheFirst(g.Rig, "ReplaceTransitGatewayRoute")
	})
}

func TestARuleTakenOverAfterThePlanIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ tag, preposition, action string }{
		{"peerage:ingress", "from", "RevokeSecurityGroupIngress"},
		{"peerage:egress", "to", "RevokeSecurityGroupEgress"},
	} {
		t.Run(c.tag, func(t *testing.T) {
			r, a, b := connected(t)
			db := b.AddGroup("db")
			db.Tag(c.tag, "443 5432 "+c.preposition+" "+a.Ref())
			r.Sweep()
			afterFirst(r, c.action, func() {
				for _, rule := range db.Rules() {
					db.DeleteRule(rule.String())
					db.AddRule(rule.String())
				}
			})
			a.Untag("peerage:peer")
			r.Sweep()
			expectOnlyTheFirst(r, c.action)
			expectNoLink(r)
		})
	}
}
