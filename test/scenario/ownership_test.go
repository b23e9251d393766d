package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func expectNoTrespass(r *rig.Rig) {
	r.T.Helper()
	if len(r.Trespasses) > 0 {
		r.T.Fatalf("trespasses: %q\n%s", r.Trespasses, r.Status())
	}
}

// expectNoLink checks that every link has been removed.
func expectNoLink(r *rig.Rig) {
	r.T.Helper()
	for _, record := range r.Records() {
		if record.State != link.Removed {
			r.T.Fatalf("a link is left:\n%s", r.Status())
		}
	}
}

// expectDetachRestores takes the VPC's transit tag away, and checks that the network returns to a snapshot.
func expectDetachRestores(r *rig.Rig, vpc *sandbox.VPC, snapshot string) {
	r.T.Helper()
	vpc.Untag("peerage:transit")
	r.Sweep()
	r.Clock.Advance(5 * time.Minute)
	expectNoLink(r)
	r.ExpectNetwork(snapshot)
}

// routedGateway is a gateway with two attachments made by hand, for static routes to point at.
type routedGateway struct {
	*rig.Rig
	gateway *sandbox.Gateway
	table   *sandbox.GatewayTable
	// ours is where the config sends routes, and theirs is where the gateway's owner does.
	ours, theirs *sandbox.Attachment
}

func newRoutedGateway(t *testing.T) routedGateway {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	return routedGateway{r, g, g.Table("prod"), g.Attach(r.VPC(C, 1)), g.Attach(r.VPC(C, 2))}
}

// sweepWithRoutes configures static routes that go to an attachment, or to a blackhole if it is nil, and sweeps.
func (g routedGateway) sweepWithRoutes(via *sandbox.Attachment, destinations ...string) {
	g.T.Helper()
	target := "blackhole: true"
	if via != nil {
		target = "via: " + via.VPC.Ref()
	}
	var routes []string
	for _, destination := range destinations {
		routes = append(routes, fmt.Sprintf("{table: prod, destination: %s, %s}", destination, target))
	}
	g.Configure(segments(g.gateway.Ref(), "routes: ["+strings.Join(routes, ", ")+"]"))
	g.Sweep()
}

// expectRouteKept checks that the network stays as it is, both while the config asks for the route and after.
func (g routedGateway) expectRouteKept(via *sandbox.Attachment, destination string) {
	g.T.Helper()
	before := g.Snapshot()
	g.sweepWithRoutes(via, destination)
	g.ExpectNetwork(before)
	g.Expect(link.Degraded, nil, destination, "did not make")
	g.ExpectQuiet()
	g.sweepWithRoutes(nil)
	g.ExpectNetwork(before)
	expectNoLink(g.Rig)
}

func TestAForeignGatewayRouteIsNeverReplaced(t *testing.T) {
	const destination = "192.168.0.0/16"
	t.Run("a route where the config has another", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.table.AddRoute(destination, g.theirs)
		g.expectRouteKept(g.ours, destination)
	})
	t.Run("a route where the config has a blackhole", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.table.AddRoute(destination, g.theirs)
		g.expectRouteKept(nil, destination)
	})
	t.Run("a blackhole", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.table.AddRoute(destination, nil)
		g.expectRouteKept(g.ours, destination)
	})
	t.Run("our route, pointed elsewhere", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.sweepWithRoutes(g.ours, destination)
		g.table.AddRoute(destination, g.theirs)
		g.expectRouteKept(g.ours, destination)
	})
	t.Run("our route, made a blackhole", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.sweepWithRoutes(g.ours, destination)
		g.table.AddRoute(destination, nil)
		g.expectRouteKept(g.ours, destination)
	})
	t.Run("our blackhole, pointed at an attachment", func(t *testing.T) {
		g := newRoutedGateway(t)
		g.sweepWithRoutes(nil, destination)
		g.table.AddRoute(destination, g.theirs)
		g.expectRouteKept(nil, destination)
	})
}

func TestAForeignAssociationIsNeverTakenOver(t *testing.T) {
	for _, table := range []string{"dev", "default"} {
		t.Run("a foreign attachment in table "+table, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{Defaults: true})
			vpc := r.VPC(C, 1)
			g.Attach(vpc).Associate(g.Table(table))
			before := r.Snapshot()
			vpc.Tag("peerage:transit", "core/prod")
			r.Sweep()
			expectNoTrespass(r)
			r.Expect(link.Degraded, vpc, string(g.Table(table).ID), "Disassociate it")
			r.ExpectQuiet()
			expectDetachRestores(r, vpc, before)
		})
	}
	t.Run("our attachment, moved by the gateway's owner", func(t *testing.T) {
		r, g := withGateway(t, sandbox.GatewaySpec{})
		vpc := spoke(r, A, 1, "prod")
		r.Sweep()
		vpc.AttachmentTo(g).Associate(g.Table("dev"))
		before := r.Snapshot()
		r.Sweep()
		r.ExpectNetwork(before)
		r.Expect(link.Degraded, vpc, string(g.Table("dev").ID), "Disassociate it")
		r.ExpectQuiet()
	})
}

func TestAForeignPropagationIsNeverDisabled(t *testing.T) {
	// The segment propagates to "shared", and to neither of the others.
	for _, table := range []string{"dev", "default", "shared"} {
		t.Run("from a foreign attachment to table "+table, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{Defaults: table == "default"})
			vpc := r.VPC(C, 1)
			attachment := g.Attach(vpc)
			attachment.Associate(g.Table("prod"))
			attachment.Propagate(g.Table(table), true)
			before := r.Snapshot()
			vpc.Tag("peerage:transit", "core/prod")
			r.Sweep()
			expectNoTrespass(r)
			r.Expect(link.Connected, vpc)
			r.ExpectQuiet()
			expectDetachRestores(r, vpc, before)
		})
	}
	t.Run("from our attachment", func(t *testing.T) {
		r, g := withGateway(t, sandbox.GatewaySpec{})
		audit := g.AddTable("audit")
		vpc := spoke(r, A, 1, "prod")
		r.Sweep()
		vpc.AttachmentTo(g).Propagate(audit, true)
		vpc.Tag("peerage:transit", "core/dev")
		r.Sweep()
		expectNoTrespass(r)
		got := vpc.AttachmentTo(g).Propagations()
		if !slices.Contains(got, audit) || slices.Contains(got, g.Table("prod")) {
			t.Fatalf("the move should end Peerage's propagation and keep the owner's:\n%s", r.Snapshot())
		}
		r.ExpectQuiet()
	})
}

func TestAForeignAttachmentIsNeverModified(t *testing.T) {
	for name, attach := range map[string]func(*sandbox.Gateway, *sandbox.VPC){
		"it lacks a tagged subnet": func(g *sandbox.Gateway, vpc *sandbox.VPC) {
			g.Attach(attachable(vpc), vpc.Subnets[0])
		},
		"it has an untagged subnet": func(g *sandbox.Gateway, vpc *sandbox.VPC) {
			vpc.Subnets[0].Tag("peerage:attach", "true")
			g.Attach(vpc, vpc.Subnets...)
		},
		"it has other options": func(g *sandbox.Gateway, vpc *sandbox.VPC) {
			g.Attach(attachable(vpc), vpc.Subnets...).SetOptions(network.AttachmentOptions{Appliance: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			vpc := r.VPC(C, 1)
			attach(g, vpc)
			before := r.Snapshot()
			vpc.Tag("peerage:transit", "core/prod")
			r.Sweep()
			expectNoTrespass(r)
			r.Expect(link.Connected, vpc)
			r.ExpectQuiet()
			expectDetachRestores(r, vpc, before)
		})
	}
}

func TestDNSOnAForeignPeeringIsNeverSwitchedOff(t *testing.T) {
	for _, setting := range []string{"off", "on"} {
		t.Run("peerage:dns is "+setting, func(t *testing.T) {
			r := rig.New(t)
			a := r.VPC(A, 1, "peerage:dns", setting)
			b := r.VPC(B, 2, "peerage:dns", setting, "peerage:allow", string(A))
			peering, err := a.Peer(b)
			r.Must(err)
			peering.SetDNS(a, true)
			peering.SetDNS(b, true)
			before := r.Snapshot()
			a.Tag("peerage:peer", b.Ref())
			r.Sweep()
			expectNoTrespass(r)
			r.ExpectJoined(a, b)
			r.ExpectQuiet()
			a.Untag("peerage:peer")
			r.Sweep()
			expectNoLink(r)
			r.ExpectNetwork(before)
		})
	}
}
