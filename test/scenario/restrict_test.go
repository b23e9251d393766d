package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// keepTrue checks after every call that what is wanted still holds.
func keepTrue(r *rig.Rig, what string, holds func() bool) {
	broken := false
	r.After(func(c *sandbox.Call) error {
		if !broken && !holds() {
			broken = true
			r.T.Errorf("after %s, it is not so that %s", c, what)
		}
		return nil
	})
}

func keepFlow(r *rig.Rig, from, to *sandbox.Subnet) {
	keepTrue(r, "the wanted packets flow", func() bool { return sandbox.Flows(from, to).OK })
}

func expectRules(r *rig.Rig, group *sandbox.Group, has, lacks string) {
	r.T.Helper()
	if (has != "" && !group.Has(has)) || (lacks != "" && group.Has(lacks)) {
		r.T.Fatalf("the rules are %v; want %q and not %q\n%s", group.Rules(), has, lacks, r.Status())
	}
}

// stoppers each keep the link that a asks for from being built, and leave it standing.
var stoppers = map[string]func(r *rig.Rig, a, b *sandbox.VPC){
	"the asker's typo":       func(_ *rig.Rig, a, _ *sandbox.VPC) { a.Tag("peerage:nmae", "x") },
	"the owner's bad option": func(_ *rig.Rig, _, b *sandbox.VPC) { b.Tag("peerage:dns", "maybe") },
	"an unreadable asker": func(r *rig.Rig, _, _ *sandbox.VPC) {
		r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: A, Code: "UnauthorizedOperation"})
	},
	"an approve rule": func(r *rig.Rig, _, _ *sandbox.VPC) { r.Configure(between(A, B, "approve")) },
	"a grace period": func(r *rig.Rig, a, _ *sandbox.VPC) {
		r.Configure("timing: {grace: 1h}")
		a.Untag("peerage:peer")
	},
	"the brake": func(r *rig.Rig, a, _ *sandbox.VPC) {
		r.Configure("maxRemovals: 1")
		a.Tag("peerage:peer:c", r.VPC(C, 3, "peerage:allow", string(A)).Ref())
		r.Sweep()
		a.Untag("peerage:peer", "peerage:peer:c")
	},
}

// whileStopped runs a test once for each stopper, on a pair whose group db admits all from a.
func whileStopped(t *testing.T, test func(r *rig.Rig, a, b *sandbox.VPC, db *sandbox.Group)) {
	for name, stop := range stoppers {
		t.Run(name, func(t *testing.T) {
			r, a, b := connected(t)
			b.Subnets[1].Use(b.AddTable())
			db := b.AddGroup("db")
			db.Tag("peerage:ingress", "all from "+string(a.ID))
			r.Sweep()
			stop(r, a, b)
			r.Sweep()
			expectRules(r, db, "all from 10.1.0.0/16", "")
			test(r, a, b, db)
		})
	}
}

func TestPortsNarrowWhateverStopsTheLink(t *testing.T) {
	whileStopped(t, func(r *rig.Rig, a, _ *sandbox.VPC, db *sandbox.Group) {
		const wide, narrow = "all from 10.1.0.0/16", "tcp/443 from 10.1.0.0/16"
		keepTrue(r, "443 is open", func() bool { return db.Has(wide) || db.Has(narrow) })
		db.Tag("peerage:ingress", "443 from "+string(a.ID))
		r.Sweep()
		expectRules(r, db, narrow, wide)
		r.ExpectQuiet()

		db.Tag("peerage:ingress", "443 22 from "+string(a.ID))
		r.Sweep()
		expectRules(r, db, narrow, "tcp/22 from 10.1.0.0/16")
	})
}

func TestASourceGoesWhateverStopsTheLink(t *testing.T) {
	whileStopped(t, func(r *rig.Rig, _, _ *sandbox.VPC, db *sandbox.Group) {
		db.Tag("peerage:ingress", "all from vpc-0ddd4444")
		r.Sweep()
		expectRules(r, db, "", "all from 10.1.0.0/16")
		r.ExpectQuiet()
	})
}

func TestATableGoesWhateverStopsTheLink(t *testing.T) {
	whileStopped(t, func(r *rig.Rig, a, b *sandbox.VPC, _ *sandbox.Group) {
		keepFlow(r, a.Subnets[0], b.Subnets[0])
		b.Tag("peerage:subnets", string(b.Subnets[0].ID))
		r.Sweep()
		if _, routed := b.Subnets[1].Table().Route("10.1.0.0/16"); routed {
			r.T.Fatal(r.Status())
		}
		r.ExpectQuiet()
	})
}

func TestAnOfferNarrowsWhateverStopsTheLink(t *testing.T) {
	for name, stop := range stoppers {
		if name == "an unreadable asker" { // the routes to narrow are in its tables
			continue
		}
		t.Run(name, func(t *testing.T) {
			r, a, b := connected(t)
			stop(r, a, b)
			r.Sweep()
			keepFlow(r, a.Subnets[0], b.Subnets[0])
			b.Tag("peerage:cidrs", b.Subnets[0].Blocks[0].String())
			r.Sweep()
			r.ExpectFlow(false, a.Subnets[0], b.Subnets[1])
			r.ExpectQuiet()
		})
	}
}

func TestAWiderRuleOrRouteStaysIfAWSRefusesTheNarrower(t *testing.T) {
	r, a, b := connected(t)
	db := b.AddGroup("db")
	db.Tag("peerage:ingress", "all from "+string(a.ID))
	r.Sweep()
	a.Tag("peerage:nmae", "x")
	r.Fail(sandbox.Fault{Action: "AuthorizeSecurityGroupIngress", Code: "RulesPerSecurityGroupLimitExceeded"})
	r.Fail(sandbox.Fault{Action: "CreateRoute", Code: "RouteLimitExceeded"})
	keepFlow(r, a.Subnets[0], b.Subnets[0])
	db.Tag("peerage:ingress", "443 from "+string(a.ID))
	b.Tag("peerage:cidrs", b.Subnets[0].Blocks[0].String())
	r.Sweep()
	r.Sweep()
	expectRules(r, db, "all from 10.1.0.0/16", "")
}

func TestATypoNarrowsNothing(t *testing.T) {
	for name, slip := range map[string]func(b *sandbox.VPC, db *sandbox.Group){
		"in a value":      func(b *sandbox.VPC, _ *sandbox.Group) { b.Tag("peerage:cidrs:a", "10.2.0/16") },
		"in the consent":  func(b *sandbox.VPC, _ *sandbox.Group) { b.Tag("peerage:allow:a", "1111") },
		"in a rule":       func(_ *sandbox.VPC, db *sandbox.Group) { db.Tag("peerage:ingress", "all form vpc-1") },
		"in a key":        func(b *sandbox.VPC, _ *sandbox.Group) { renameTag(&b.Resource, "peerage:cidrs:a", "peerage:cidsr:a") },
		"in a label":      func(b *sandbox.VPC, _ *sandbox.Group) { renameTag(&b.Resource, "peerage:cidrs:a", "peerage:cidrs:aa") },
		"in a rule's key": func(_ *sandbox.VPC, db *sandbox.Group) { renameTag(&db.Resource, "peerage:ingress", "peerage:ingres") },
		"in a selector":   func(b *sandbox.VPC, _ *sandbox.Group) { b.Tag("peerage:subnets:a", "Tier=nothing") },
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			b := r.VPC(B, 2, "peerage:allow:a", string(A), "peerage:cidrs:a", "10.2.0.0/16", "peerage:cidrs", "10.2.0.0/28")
			a := r.VPC(A, 1, "peerage:peer", b.Ref())
			db := b.AddGroup("db")
			db.Tag("peerage:ingress", "all from "+string(a.ID))
			r.Sweep()
			r.ExpectJoined(a, b)
			r.ResetCalls()
			a.Tag("peerage:nmae", "x")
			slip(b, db)
			r.Sweep()
			r.ExpectChanges()
			r.ExpectQuiet()
		})
	}
}

func renameTag(resource *sandbox.Resource, from, to string) {
	resource.Tag(to, resource.Tags()[from])
	resource.Untag(from)
}

func TestAVendorsBoundsNarrowBesideATypo(t *testing.T) {
	r := rig.New(t)
	bounds := func(cidr string) string {
		return fmt.Sprintf(`policy: [{between: ["999999999999", "111111111111"], effect: allow, cidrs: [%s]}]`, cidr)
	}
	r.Configure(bounds("10.9.0.0/16"))
	v, a := r.VPC(vendor, 9), r.VPC(A, 1, "peerage:allow", string(vendor))
	pcx, err := v.Request(a)
	r.Must(err)
	r.Sweep()
	v.Main.AddRoute("10.1.0.0/16", pcx.ID)
	for _, subnet := range v.Subnets {
		subnet.Use(v.Main)
	}
	r.ExpectJoined(a, v)
	keepFlow(r, a.Subnets[0], v.Subnets[0])
	a.Tag("peerage:nmae", "x")
	r.Configure(bounds(v.Subnets[0].Blocks[0].String()))
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], v.Subnets[1])
	r.ExpectQuiet()
}

func TestAnOldTypoIsNoConsent(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	b.Tag("peerage:peer:old", "vpc-12")
	r.Sweep()
	r.ExpectJoined(a, b)
	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.ExpectQuiet()
}

func TestAMistypedAllowStandsForWhatItSaidWhenItsOwnerStopsAsking(t *testing.T) {
	for allowed, stays := range map[network.Account]bool{A: true, C: false} {
		r := rig.New(t)
		a, b := r.Pair()
		b.Tag("peerage:peer", a.Ref())
		b.Tag("peerage:allow", string(allowed))
		r.Sweep()
		b.Tag("peerage:allow", string(allowed)+" oops!")
		r.Sweep()
		r.Sweep()
		b.Untag("peerage:peer")
		r.Sweep()
		r.ExpectFlow(stays, a.Subnets[0], b.Subnets[0])
	}
}

func TestConsentGoesWhileTheOrganizationIsUnreadable(t *testing.T) {
	r := inProd(t)
	r.Configure(entireOrganization, between(prodUnit, devUnit, "deny"))
	a, b := r.Pair()
	r.Sweep()
	r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"})
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.ExpectJoined(a, b)
	b.Untag("peerage:allow")
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
}

func TestAStuckMoveDoesNotKeepTheOldSegment(t *testing.T) {
	for name, revoke := range map[string]func(r *rig.Rig, g *sandbox.Gateway){
		"a deny rule":         func(r *rig.Rig, g *sandbox.Gateway) { r.Configure(segments(g.Ref()), between(A, B, "deny")) },
		"the segment's allow": func(r *rig.Rig, g *sandbox.Gateway) { r.Configure(prodWithoutB(g)) },
	} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			a, c := attached(r, A, 1, "prod"), attached(r, C, 3, "prod")
			b := attached(r, B, 2, "prod")
			b.TagAll(map[string]string{"peerage:transit": "core/dev", "peerage:subnets": "Tier=nothing"})
			r.Sweep()
			r.ExpectJoined(a, b)
			keepFlow(r, a.Subnets[0], c.Subnets[0])
			revoke(r, g)
			r.Sweep()
			expectApart(r, a, b)
			r.ExpectQuiet()

			b.Untag("peerage:subnets")
			r.Sweep()
			r.Expect(link.Connected, b)
			expectApart(r, a, b)
		})
	}
}
