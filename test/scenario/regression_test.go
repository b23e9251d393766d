package scenario

// Each test here holds a fault that the soak, in test/soak, was built to find.

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const denyAB = `policy: [{between: ["111111111111", "222222222222"], effect: deny}]`

func TestARemadeAttachmentOpensNoPathThroughTheDefaultTable(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{Defaults: true})
	a, b, hub := spoke(r, A, 1, "prod"), spoke(r, B, 2, "dev"), spoke(r, C, 3, "shared")
	r.Sweep()
	a.AttachmentTo(g).Delete()
	b.AttachmentTo(g).Delete()
	leaked := false
	r.After(func(*sandbox.Call) error { leaked = leaked || sandbox.Flows(a.Subnets[0], b.Subnets[0]).OK; return nil })
	if r.Sweep(); leaked {
		t.Error("prod reached dev")
	}
	r.ExpectJoined(a, hub)
	r.ExpectJoined(b, hub)
	r.ExpectQuiet()
}

func TestAMistypedTransitTagShieldsFromNoRevocation(t *testing.T) {
	for name, revoke := range map[string]func(g *sandbox.Gateway) []string{
		"deny": func(g *sandbox.Gateway) []string { return []string{segments(g.Ref()), denyAB} },
		"allow": func(g *sandbox.Gateway) []string {
			return []string{`transit: {core: {gateways: [` + g.Ref() + `], destinations: [10.0.0.0/8], segments: {prod: {propagate: [prod, shared], allow: ["111111111111"]}}}}`}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			a := spoke(r, A, 1, "prod")
			r.Sweep()
			b := spoke(r, B, 2, "prod")
			r.Sweep()
			b.Tag("peerage:transit", "core/prd")
			r.Sweep()
			r.ExpectJoined(a, b)
			r.Configure(revoke(g)...)
			r.Sweep()
			r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
		})
	}
}

func TestARuleOutlastsAChangeToItsNeighboursAttachment(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	b.AddGroup("db").Tag("peerage:ingress", "tcp/5432 from "+a.Ref())
	r.Sweep()
	r.ResetCalls()
	a.Subnets[2].Untag("peerage:attach")
	r.Clock.Go(func() { r.Sweep() })
	r.Clock.Advance(20 * time.Second)
	r.Sweep()
	r.Clock.Wait()
	r.ExpectChanges("ModifyTransitGatewayVpcAttachment")
}

func TestAClaimOutlastsAStaleReadAfterASlowRunDied(t *testing.T) {
	r := rig.With(t, sandbox.Options{Stale: 10 * time.Second})
	r.Configure(`timing: {grace: 0s, lease: 3s}`)
	a, _ := r.Pair()
	ctx, kill := context.WithCancel(t.Context())
	r.Latency = time.Second
	for range 20 {
		a.AddTable()
	}
	stop := r.After(func(c *sandbox.Call) error {
		if c.Action == "CreateRoute" && r.Count("", "CreateRoute") == 25 {
			kill()
		}
		return nil
	})
	_, _ = r.Hub.Run(ctx, nil)
	stop()
	died := r.Clock.Now()
	r.Latency = 10 * time.Millisecond
	r.Before(func(c *sandbox.Call) error {
		if c.Action == "DescribeRouteTables" && c.Time.Sub(died) < 8*time.Second { // these miss the last two routes
			c.Stale = c.Time.Sub(died) + 1500*time.Millisecond
		}
		return nil
	})
	a.Untag("peerage:peer")
	r.Sweep()
	r.Clock.Advance(time.Minute)
	r.Sweep()
	for _, vpc := range r.VPCs() {
		if left := vpc.Routes(); len(left) > 0 || r.Count("", "CreateRoute") != 25 {
			t.Fatalf("a run died after %d routes, and these are left: %v", r.Count("", "CreateRoute"), left)
		}
	}
}

func TestAMistypedTagStandsWhileTheOtherSideKeepsTheLinkUp(t *testing.T) {
	r, a, b := connected(t)
	b.Tag("peerage:peer", a.Ref())
	a.Tag("peerage:allow", string(B))
	r.Sweep()
	a.Tag("peerage:peer", b.Ref()+" oops!")
	r.Sweep()
	b.Untag("peerage:peer")
	r.Sweep()
	r.ExpectChanges()
	r.ExpectJoined(a, b)
}

func TestAnAcceptedRequestRestsOnAnAllowRuleLikeAnyOther(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["111111111111", "222222222222"], effect: allow}]`)
	a, b := r.Pair()
	_, err := a.Request(b)
	r.Must(err)
	r.Sweep()
	r.ResetCalls()
	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Connected, a)
}

func TestAShareThatRAMListsOnlyInPartBlocksNothing(t *testing.T) {
	r := rig.New(t)
	a := r.VPC(A, 1)
	a.Subnets[0].Tag("peerage:share", string(B))
	r.Fail(sandbox.Fault{Action: "GetResourceShareAssociations", Code: "UnknownResourceException", Times: 1})
	r.Sweep()
	r.Expect(link.Connected, a)
}

func TestARuleIsNotLeftToALinkThatOnlyPlansIt(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), attachable(r.VPC(B, 2))
	db := b.AddGroup("db")
	r.Sweep()
	db.Tag("peerage:ingress", "tcp/5432 from "+a.Ref())
	b.Tag("peerage:transit", "core/prod")
	r.Clock.Go(func() { r.Sweep() })
	r.Clock.Advance(10 * time.Second) // the attachment is pending, and its link has reserved the rule
	stalled := r.Clock.Now().Add(time.Minute)
	r.Before(func(c *sandbox.Call) error {
		if strings.Contains(c.Session, "transit") && c.Time.Before(stalled) {
			return sandbox.Error("RequestLimitExceeded", "the attachment's run is held up")
		}
		return nil
	})
	r.Clock.Go(func() { r.OrderPair("connect", a, b) })
	r.Clock.Advance(25 * time.Second)
	if !db.Has("tcp/5432 from 10.1.0.0/16") {
		t.Fatal("the peering did not make the rule")
	}
	b.Untag("peerage:transit")
	r.OrderPair("disconnect", a, b)
	r.Clock.Wait()
	r.Sweep()
	if db.Has("tcp/5432 from 10.1.0.0/16") {
		t.Fatalf("the rule outlived both links:\n%s", r.Status())
	}
}

func TestARequestThatFailedBesideAnOwnersConnectionIsMadeAgain(t *testing.T) {
	r := rig.With(t, sandbox.Options{Quirks: sandbox.Quirks{SecondCreateFailsAbroad: true}})
	b := r.VPCIn(B, rig.West, 2, "peerage:allow", string(A))
	a := r.VPC(A, 1, "peerage:peer", b.Ref())
	var theirs *sandbox.Peering
	r.Before(func(c *sandbox.Call) (err error) {
		if c.Action == "CreateVpcPeeringConnection" && theirs == nil {
			theirs, err = a.Peer(b)
		} else if theirs != nil && theirs.State().Live() {
			err = theirs.Delete(a)
		}
		return err
	})
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestAnOwnersRequestDoesNotHideOneOfOursThatIsNotListedYet(t *testing.T) {
	r := rig.With(t, sandbox.Options{Stale: 5 * time.Second})
	a, b := r.Pair()
	a.Tag("peerage:allow", string(B))
	r.Clock.Advance(time.Minute)
	var requested time.Time
	r.Before(func(c *sandbox.Call) (err error) {
		if c.Action == "CreateVpcPeeringConnection" && requested.IsZero() {
			_, err = b.Request(a)
			r.Clock.Advance(time.Second)
			requested = r.Clock.Now()
		} else if since := c.Time.Sub(requested); since < 4*time.Second { // EC2 shows their request, and not ours
			c.Stale = since + time.Second/2
		}
		return err
	})
	r.Sweep()
	r.Clock.Advance(time.Minute)
	r.Sweep()
	r.ExpectJoined(a, b)
	for _, p := range a.Peerings() {
		if p.MadeBy == sandbox.ByProduct && p.State() != network.PeeringActive {
			t.Fatalf("Peerage forgot its request %s", p.ID)
		}
	}
}

func TestOurRequestIsNotTakenForOneMadeByHandWhileItsTagIsUnseen(t *testing.T) {
	r := rig.With(t, sandbox.Options{Stale: 10 * time.Second, Quirks: sandbox.Quirks{SecondCreateRefused: true}})
	a, _ := r.Pair()
	r.Clock.Advance(time.Minute)
	r.Fail(sandbox.Fault{Action: "CreateVpcPeeringConnection", After: true, Times: 1})
	r.Before(func(c *sandbox.Call) error {
		if c.Account == A && c.Action == "DescribeVpcPeeringConnections" {
			c.Stale = r.Stale
		}
		return nil
	})
	r.Sweep()
	r.Expect(link.Connected, a)
	r.Clock.Advance(time.Minute)
	a.Untag("peerage:peer")
	r.Sweep()
	r.Expect(link.Removed, a)
}

func TestAnAttachmentRevokedUnderAMistypedTagLeavesNoRuleBehind(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	db := a.AddGroup("db")
	db.Tag("peerage:ingress", "tcp/5432 from "+b.Ref())
	r.Sweep()
	b.Tag("peerage:transit", "core/prd")
	r.Configure(`transit: {core: {gateways: [` + g.Ref() + `], destinations: [10.0.0.0/8], segments: {prod: {propagate: [prod, shared], allow: ["111111111111"]}}}}`)
	r.Sweep()
	if db.Has("tcp/5432 from 10.2.0.0/16") {
		t.Fatal(r.Status())
	}
}

func TestARemovalThatFailsUnderAMistypedTagIsFinishedLater(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	b := spoke(r, B, 2, "prod")
	r.Sweep()
	// This leaves it attached, and in no table.
	mend := r.Fail(sandbox.Fault{Action: "DeleteTransitGatewayVpcAttachment", Code: "UnauthorizedOperation"})
	b.Tag("peerage:transit", "core/prd")
	r.Configure(prodWithoutB(g))
	r.Sweep()
	r.Clock.Advance(time.Hour)
	r.Sweep()
	mend()
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.Clock.Advance(time.Hour)
	if b.AttachmentTo(g) != nil {
		t.Fatal(r.Status())
	}
}

func TestABlockedLinkAddsNoNarrowerRouteToADeletedConnection(t *testing.T) {
	r, a, b := connected(t)
	a.Tag("peerage:nmae", "x")
	r.Must(a.PeeringWith(b).Delete(a))
	b.Tag("peerage:cidrs", "10.2.0.0/17")
	r.Clock.Advance(time.Minute)
	r.Sweep()
	if routes := a.Routes(); len(routes) > 0 {
		t.Fatal(routes)
	}
	r.ExpectQuiet()
}

func TestABlockedLinkGivesUpTheClaimOnARouteThatWasNeverMade(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	ctx, kill := context.WithCancel(t.Context())
	stop := r.Before(func(c *sandbox.Call) error {
		if c.Action == "CreateRoute" {
			kill()
			return ctx.Err()
		}
		return nil
	})
	_, _ = r.Hub.Run(ctx, nil)
	stop()
	a.Tag("peerage:nmae", "x")
	b.Tag("peerage:cidrs", "10.2.0.0/17")
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.Clock.Advance(link.AppearTime)
	r.Sweep()
	r.Clock.Advance(time.Hour)
	r.ExpectQuiet()
}

func TestABlockedLinkNamesNoGroupOverADeletedConnection(t *testing.T) {
	r, a, b := connected(t)
	client, db := a.AddGroup("client"), b.AddGroup("db")
	db.Tag("peerage:ingress", "tcp/5432 from "+a.Ref())
	r.Sweep()
	a.Tag("peerage:nmae", "x")
	r.Must(a.PeeringWith(b).Delete(a))
	db.Tag("peerage:ingress", "tcp/5432 from "+client.Ref())
	r.Clock.Advance(time.Minute)
	r.Sweep()
	expectRules(r, db, "", "tcp/5432 from 10.1.0.0/16")
	r.ExpectQuiet()
}

func TestARouteThatWasJustRemovedIsNotTakenForAReplacement(t *testing.T) {
	r := rig.With(t, sandbox.Options{Stale: 10 * time.Second})
	a, b := r.Pair()
	b.Tag("peerage:cidrs", "10.2.0.0/17")
	r.Sweep()
	r.Clock.Advance(time.Minute)
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	b.Untag("peerage:cidrs")
	var removed time.Time
	r.After(func(c *sandbox.Call) error {
		if c.Action == "DeleteRoute" && removed.IsZero() {
			removed = c.Time
			b.Tag("peerage:cidrs", "10.2.0.0/17")
		}
		return nil
	})
	r.Before(func(c *sandbox.Call) error {
		c.Stale = 0
		if age := c.Time.Sub(removed); c.Action == "DescribeRouteTables" && age < 9*time.Second {
			c.Stale = age + time.Millisecond
		}
		return nil
	})
	r.Sweep()
	r.Sweep()
	r.Clock.Advance(time.Minute)
	r.Sweep()
	r.Expect(link.Connected, a)
}

func TestANarrowerRouteThatIsGoneIsNotKept(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	b.Tag("peerage:cidrs", "10.2.0.0/17")
	r.Sweep()
	table := a.Subnets[0].Table()
	table.DeleteRoute("10.2.0.0/17")
	table.AddRoute("10.2.0.0/16", a.Subnets[1].AddNAT().ID)
	b.Untag("peerage:cidrs")
	r.Clock.Advance(link.AppearTime)
	r.Sweep()
	r.Expect(link.Degraded, a)
	for _, c := range r.Records()[0].Claims {
		if c.In == table.ID {
			t.Errorf("it still claims %s", c.Resource)
		}
	}
}
