package recovery_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/test/rig"
)

func TestALostLedgerGetsEveryClaimBack(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{}).connect()
	want := e.claims()
	for _, info := range link.ResourceTypes {
		has := false
		for r := range want {
			has = has || r.Type == info.Type
		}
		// TestANetworkOfSeveralRegionsIsRecoveredWhole has a gateway peering, and the others have no tag to be found by.
		testedElsewhere := []link.ResourceType{link.PeeringAttachment, link.Invitation, link.ZoneAssociation, link.ZoneAuthorization}
		if !has && !slices.Contains(testedElsewhere, info.Type) {
			t.Fatalf("the estate owns no %s", info.Type)
		}
	}
	e.expectNothingToDo()

	e.restore(nil)
	e.expect(e.preview(), estateLinks, 0, 0, "orders and manual starts")
	e.expect(e.apply(), estateLinks, 0, 0)
	if have := e.claims(); !maps.Equal(have, want) {
		t.Fatalf("the claims are\n%v\nand were\n%v", have, want)
	}
	e.expectNothingToDo()
	e.sweepChangesNothing()
	e.ExpectQuiet()
	e.expectNothingLeft()
}

func TestNothingIsLeftBehindHoweverTheLedgerWasLost(t *testing.T) {
	losses := map[string]func(e *estate){
		"lost": func(e *estate) {
			e.connect().restore(nil)
		},
		"restored from before the links": func(e *estate) {
			e.Sweep()
			backup := e.backup()
			e.connect().restore(backup)
		},
		"restored from before a table was added": func(e *estate) {
			e.web.AddTable()
			e.prod.AddTable()
			e.empty = e.Snapshot()
			e.web.Tag("peerage:subnets", string(e.web.Main.ID))
			e.prod.Tag("peerage:subnets", string(e.prod.Main.ID))
			backup := e.connect().backup()
			e.web.Untag("peerage:subnets")
			e.prod.Untag("peerage:subnets")
			e.settle()
			e.restore(backup)
		},
		"restored from before repairs": func(e *estate) {
			backup := e.connect().backup()
			e.Must(e.web.PeeringWith(e.db).Delete(e.web))
			e.prod.AttachmentTo(e.gateway).Delete()
			e.service.AttachmentTo(e.gateway).Delete()
			for _, share := range e.Shares() {
				e.Must(share.Delete())
			}
			e.settle()
			e.restore(backup)
		},
	}
	for name, lose := range losses {
		for _, spec := range []sandbox.GatewaySpec{{}, {Defaults: true}} {
			for _, swept := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s, default tables %t, swept %t", name, spec.Defaults, swept), func(t *testing.T) {
					e := newEstate(t, spec)
					lose(e)
					if swept {
						e.settle()
					}
					if report := e.apply(); len(report.Links) == 0 || len(report.Unclaimed)+len(report.Notes) > 0 {
						t.Fatalf("%+v", report)
					}
					e.expectNothingToDo()
					if !swept {
						e.expectNothingLeft() // with no sweep between to tidy the records
						return
					}
					e.ResetCalls()
					e.Sweep()
					// A sweep that did not know a gateway's share has made another, and one of the two may go.
					if changes := list.Except(e.Changes(), []string{"DeleteResourceShare"}); len(changes) > 0 {
						t.Fatal(changes)
					}
					e.Clock.Advance(time.Minute)
					e.ExpectQuiet()
					e.expectNothingLeft()
				})
			}
		}
	}
}

// The steps are those of docs/recovery.md.
func TestTheDocumentedProcedureChangesNoNetwork(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{}).connect()
	attachment := link.Attach(e.prod.Place, e.gateway.Place)
	e.Order("approve", attachment.ID()) // the public block
	unwelcome, byHand := e.VPC(A, 5, "peerage:peer", e.db.Ref()), e.VPC(B, 6)
	e.settle()
	rejected := link.Pair(unwelcome.Place, e.db.Place).ID()
	e.Order("reject", rejected)
	e.OrderPair("connect", e.web, byHand)
	e.settle()
	before := e.Snapshot()

	e.config = []string{"mode: observe"}
	e.configure(e.staticRoutes())
	e.restore(nil)
	report := e.apply()
	e.expect(report, estateLinks, 1, 0, "add gateway-route")
	e.Sweep()
	e.Order("approve", attachment.ID())
	e.Order("reject", rejected)
	e.expect(e.follow(report.Unclaimed[0]), 1, 0, 0)
	for _, p := range e.Plan().Links {
		if len(p.Changes) > 0 {
			t.Fatalf("the plan is not empty: %+v", p)
		}
	}
	e.config = nil
	e.configure(e.staticRoutes())
	e.settle()
	e.ExpectNetwork(before)
	e.OrderPair("disconnect", e.web, byHand)
	if len(byHand.Peerings())+len(byHand.Routes()) > 0 {
		t.Fatal(e.Snapshot())
	}
}

func TestWhatAWSPutInTheDefaultTableNeedsNoClaim(t *testing.T) {
	h := newHub(t)
	g := h.AddGateway(sandbox.GatewaySpec{Account: C, Defaults: true})
	h.Configure(fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {default: {associate: %s, propagate: [%[2]s], allow: ["111111111111"]}}}}`, g.Ref(), g.Tables[0].ID))
	vpc := h.VPC(A, 1, "peerage:transit", "core")
	vpc.Subnets[0].Tag("peerage:attach", "true")
	h.settle()
	h.Expect(link.Connected, vpc)
	h.expectNothingToDo()
}

func TestAnApprovalThatWasLostCanBeGivenAgain(t *testing.T) {
	h := newHub(t)
	a, b := h.VPC(A, 1), h.VPC(B, 2)
	empty := h.Snapshot()
	a.Tag("peerage:peer", b.Ref())
	h.Sweep()
	h.Order("approve", h.Expect(link.NeedsApproval, a))
	h.restore(nil)
	report := h.apply()
	h.expect(report, 0, 1, 0, string(a.PeeringWith(b).ID), "has not consented")
	h.expect(h.follow(report.Unclaimed[0]), 1, 0, 0)
	a.Untag("peerage:peer")
	h.Sweep()
	h.ExpectNetwork(empty)
}

func TestWhatIsNotAdmittedIsListedAndStays(t *testing.T) {
	for name, c := range map[string]struct {
		change func(h hub, a *sandbox.VPC)
		says   string
	}{
		"not asked for": {func(_ hub, a *sandbox.VPC) { a.Untag("peerage:peer") }, "no tag and no entry"},
		"denied": {func(h hub, _ *sandbox.VPC) {
			h.Configure(`policy: [{between: ["111111111111", "222222222222"], effect: deny}]`)
		}, "lift the denial"},
		"a bad tag": {func(_ hub, a *sandbox.VPC) { a.Tag("peerage:cidrs", "oops") }, "peerage:cidrs"},
		"unreadable": {func(h hub, _ *sandbox.VPC) {
			h.Fail(sandbox.Fault{Action: "DescribeRouteTables", Account: B, Code: "UnauthorizedOperation"})
		}, `"problems"`},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			a, b := h.Pair()
			h.Sweep()
			h.restore(nil)
			c.change(h, a)
			h.expect(h.apply(), 0, 1, 0, string(a.PeeringWith(b).ID), c.says)
			if len(h.Records()) > 0 {
				t.Fatal(h.Status())
			}
			h.sweepChangesNothing()
		})
	}
}

func TestWhatTheLinkDoesNotWantIsListedAndStays(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{}).connect()
	e.restore(nil)
	e.web.Main.AddRoute("10.2.5.0/24", e.web.PeeringWith(e.db).ID)
	e.prod.Main.AddRoute("192.168.0.0/16", e.gateway.ID)
	e.dbGroup.Untag("peerage:ingress")
	e.expect(e.apply(), estateLinks, 0, 3, "10.2.5.0/24", "192.168.0.0/16", "5432")
	e.sweepChangesNothing()
}

func TestWhatHasNoTagIsNotClaimed(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{})
	peering, err := e.web.Peer(e.db)
	e.Must(err)
	peering.RouteAll()
	e.connect()
	e.Order("release", link.Attach(e.service.Place, e.gateway.Place).ID())
	e.prod.AttachmentTo(e.gateway).Untag(network.LinkTag) // only its gateway's share has the tag now
	e.restore(nil)
	e.apply()
	for r := range e.claims() {
		if isStatic := r.Type == link.GatewayRoute && !strings.HasPrefix(r.Destination.String(), "8.8."); r.Type != link.RAMShare && !isStatic {
			t.Errorf("%s is claimed", r)
		}
	}
}

func TestAnAcceptedRequestStaysUntilItsConsentGoes(t *testing.T) {
	h := newHub(t)
	a, b := h.VPC(A, 1), h.VPC(B, 2)
	empty := h.Snapshot()
	h.Configure(`policy: [{between: ["111111111111", "222222222222"], effect: allow}]`)
	b.Tag("peerage:allow", string(A))
	_, err := a.Request(b)
	h.Must(err)
	h.Sweep()
	h.ExpectJoined(a, b)
	h.restore(nil)
	h.expect(h.apply(), 1, 0, 0)
	h.sweepChangesNothing()
	h.Configure()
	b.Untag("peerage:allow")
	h.Sweep()
	h.ExpectNetwork(empty)
}

func TestARangeThatAVendorAddedIsStillHeld(t *testing.T) {
	h := newHub(t)
	vendor := h.VPC(rig.Vendor, 9)
	a := h.VPC(A, 1, "peerage:peer", vendor.Ref())
	h.Configure(`policy: [{between: ["111111111111", "999999999999"], effect: allow}]`)
	h.Sweep()
	h.Must(a.PeeringWith(vendor).Accept())
	h.settle()
	h.Must(vendor.AddBlock("10.77.0.0/16"))
	h.settle()
	h.Expect(link.Degraded, a, "10.77.0.0/16")
	h.restore(nil)
	h.expect(h.apply(), 1, 0, 0)
	h.sweepChangesNothing()
}

func TestStaticRoutesThatNothingVouchesForNeedAFlag(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{}).connect()
	backup := e.backup()
	e.configure(e.staticRoutes() + ", {table: shared, destination: 10.98.0.0/16, blackhole: true}")
	e.settle()
	e.restore(backup)
	attachment := string(link.Attach(e.prod.Place, e.gateway.Place).ID())
	for _, item := range backup { // one damaged record says nothing of the others
		if stringOf(item, "SK") == attachment {
			delete(item, "data")
			e.put(item)
		}
	}
	report := e.apply()
	e.expect(report, 1, 0, 1, "10.98.0.0/16")
	e.expect(e.follow(report.Notes[0]), 1, 0, 0)
	e.expectNothingLeft()
}

func TestAStaticRouteThatServesAsAShieldIsNotTheAttachments(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{})
	const route = "{table: prod, destination: 8.8.0.0/16, blackhole: true}"
	e.configure(route)
	e.Sweep()
	e.prod.Tag("peerage:transit", "core/prod")
	e.settle()
	e.expectNothingToDo()
}

func TestWhatWasReleasedIsNotTakenBack(t *testing.T) {
	release := func(e *estate) {
		for _, record := range e.Records() {
			e.Order("release", record.Key.ID())
		}
	}
	t.Run("without its tag", func(t *testing.T) {
		e := newEstate(t, sandbox.GatewaySpec{}).connect()
		release(e)
		e.configure("")
		e.restore(nil)
		e.expectNothingToDo()
	})
	t.Run("with its tag", func(t *testing.T) {
		e := newEstate(t, sandbox.GatewaySpec{}).connect()
		e.Fail(sandbox.Fault{Action: "DeleteTags", Code: "UnauthorizedOperation"})
		e.Fail(sandbox.Fault{Action: "UntagResource", Code: "AccessDeniedException"})
		release(e)
		e.expect(e.apply(), 0, 0, estateLinks, "it was released")
	})
	t.Run("after the backup", func(t *testing.T) {
		h := newHub(t)
		a, b := h.Pair()
		h.Sweep()
		backup := h.backup()
		h.Order("release", h.Expect(link.Connected, a))
		a.Untag("peerage:peer")
		h.restore(backup)
		report := h.apply()
		h.expect(report, 0, 1, 0, "may have been released")
		h.follow(report.Unclaimed[0])
		h.Sweep()
		h.ExpectJoined(a, b)
	})
}

func TestBothSharesStayAfterASweepHasMadeASecond(t *testing.T) {
	h := newHub(t)
	vpc := h.VPC(A, 1)
	vpc.Subnets[0].Tag("peerage:share", string(B))
	h.Sweep()
	h.restore(nil)
	h.settle()
	h.expect(h.apply(), 1, 0, 0)
	h.sweepChangesNothing()
	answer, err := steps.AnswerOf[query.HandoverAnswer](t.Context(), h.Start(`{"action": "handover", "args": {"release": "all"}}`), h.Hub.Env.Shelf)
	h.Must(err)
	addresses := map[string]bool{}
	for _, r := range answer.Exports[0].Resources {
		addresses[r.Type+"."+r.Name] = true
	}
	if len(addresses) != 3*len(h.Shares()) {
		t.Fatalf("%d shares are exported as %v", len(h.Shares()), addresses)
	}
}

func TestAShareThatWasLeftToItsOwnerIsNotTakenBack(t *testing.T) {
	h := newHub(t)
	vpc := h.VPC(A, 1)
	vpc.Subnets[0].Tag("peerage:share", string(B))
	h.Sweep()
	h.Must(h.Shares()[0].AddResource(vpc.Subnets[1].ARN()))
	vpc.Subnets[0].Untag("peerage:share")
	h.settle()
	h.expectNothingToDo()
	h.restore(nil)
	h.expect(h.apply(), 0, 1, 0, h.Shares()[0].ARN, "no such link")
}

func TestDamagedItemsAreDiscardedAndRebuilt(t *testing.T) {
	e := newEstate(t, sandbox.GatewaySpec{})
	lone := e.VPC(A, 7)
	e.empty = e.Snapshot()
	lone.Tag("peerage:peer", e.service.Ref()) // it awaits consent, so it has entries and nothing tagged
	e.connect()
	e.OrderPair("connect", e.web, e.db)
	e.Sweep()
	want := e.claims()
	e.damage("LINKS#")
	e.damage("DECLARED")
	lone.Untag("peerage:peer")
	if report := e.preview(); len(report.Damaged) != estateLinks+2 {
		t.Fatalf("%+v", report)
	}
	e.expect(e.apply(), estateLinks, 0, 0, "a manual start")
	if have := e.claims(); !maps.Equal(have, want) {
		t.Fatalf("the claims are\n%v\nand were\n%v", have, want)
	}
	e.expectNothingToDo()
	e.expectNothingLeft()
	for _, item := range e.backup() {
		if strings.HasPrefix(stringOf(item, "SK"), "LINK#") {
			t.Errorf("an entry is left under %s", stringOf(item, "PK"))
		}
	}
}

func (h hub) edit(key link.Key, change func(*link.Record)) {
	stored, err := h.Hub.Env.Ledger.Open(h.T.Context(), key)
	h.Must(err)
	h.Must(stored.Update(h.T.Context(), func(record *link.Record) (ledger.Edit, error) {
		change(record)
		return ledger.Edit{}, nil
	}))
}

func TestARecordThatARunHasIsNotWritten(t *testing.T) {
	for _, meanwhile := range []bool{false, true} {
		t.Run(fmt.Sprint("taken meanwhile: ", meanwhile), func(t *testing.T) {
			e := newEstate(t, sandbox.GatewaySpec{}).connect()
			e.restore(nil)
			key := link.Pair(e.web.Place, e.db.Place)
			lease := link.Lease{Execution: "another", Until: e.Clock.Now().Add(5 * time.Minute), Epoch: 1}
			e.edit(key, func(record *link.Record) { record.Lease = lease })
			if meanwhile {
				leased := e.backup()
				e.restore(nil)
				var remove func()
				remove = e.Before(func(c *sandbox.Call) error {
					if c.Action == "DescribeRouteTables" {
						remove()
						for _, item := range leased {
							e.put(item)
						}
					}
					return nil
				})
			}
			report := e.apply()
			e.expect(report, estateLinks-1, 1, 0, "a run")
			if record := e.record(key); len(record.Claims) > 0 || record.Lease.Execution != lease.Execution {
				t.Fatalf("%+v", record)
			}
			e.Clock.Advance(time.Hour)
			e.expect(e.follow(report.Unclaimed[0]), 1, 0, 0)
		})
	}
}

func TestOnlyTheDryRunWorksWithoutATable(t *testing.T) {
	h := newHub(t)
	h.Pair()
	h.Sweep()
	h.Configure("table: lost")
	h.expect(h.preview(), 1, 0, 0)
	if _, err := h.Try(`{"action": "recover"}`); err == nil || !strings.Contains(err.Error(), "table lost does not exist") {
		t.Fatal(err)
	}
}

func TestALargeOrganizationIsRecoveredAccountByAccount(t *testing.T) {
	h := newHub(t)
	for i := range world.SearchLimit {
		h.Account(network.Account(fmt.Sprint(500000000000 + i)))
	}
	h.Configure("organization: {id: o-ab12cd34ef}")
	b := h.VPC(B, 2, "peerage:allow", "o-ab12cd34ef")
	h.VPC(A, 1, "peerage:peer", string(b.ID))
	h.VPC(C, 3, "peerage:peer", b.Ref())
	h.Sweep()
	h.restore(nil)
	h.expect(h.applyWith(`{"accounts": ["111111111111"]}`), 1, 0, 0)
	h.expect(h.apply(), 1, 0, 0)
	h.sweepChangesNothing()
	if _, err := h.Try(`{"action": "recover", "args": {"accounts": ["999999999999"]}}`); err == nil || !strings.Contains(err.Error(), "not known to be managed") {
		t.Fatal(err)
	}
}

func TestANetworkOfSeveralRegionsIsRecoveredWhole(t *testing.T) {
	for _, byHand := range []bool{false, true} {
		e := &estate{hub: newHub(t)}
		east, west := e.Gateway(C, rig.East), e.Gateway(B, rig.West)
		if byHand {
			p := east.Peer(west)
			p.Requester.Associate(east.Table("peering"))
			p.Accepter.Associate(west.Table("peering"))
		}
		near, far := e.Spoke(A, rig.East, 1, "prod"), e.Spoke(A, rig.West, 2, "shared")
		far.AddGroup("db").Tag("peerage:ingress", "5432 from "+string(near.ID))
		firewall := e.Firewall(C, rig.East, 3, "firewall")
		e.Configure(fmt.Sprintf(`transit: {core: {gateways: [%s, %s], peer: true, destinations: [10.0.0.0/8], segments: {firewall: {propagate: [], allow: ["333333333333"]},
  prod: {propagate: [shared], inspect: firewall, allow: ["111111111111"]}, shared: {propagate: [prod], allow: ["111111111111"]}}}}`, east.Ref(), west.Ref()))
		e.settle()
		e.ExpectWay(near, far, firewall.Box)
		want := e.claims()

		e.restore(nil)
		report := e.apply()
		if have := e.claims(); !maps.Equal(have, want) || len(report.Unclaimed)+len(report.Notes) > 0 {
			t.Fatalf("by hand: %t. The claims are\n%v\nand were\n%v\n%+v", byHand, have, want, report)
		}
		e.sweepChangesNothing()
		e.ExpectQuiet()
	}
}
