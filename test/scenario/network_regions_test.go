package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// acrossRegions returns a prod VPC in each region.
func (w *wan) acrossRegions() (east, west *sandbox.VPC) {
	return w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.West, 2, "prod")
}

func TestRegionsArePeeredAndParted(t *testing.T) {
	for name, defaults := range map[string]bool{"plain": false, "with default tables": true} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			gateway := func(account network.Account, region network.Region) *sandbox.Gateway {
				return r.AddGateway(sandbox.GatewaySpec{Account: account, Region: region, Tables: rig.Tables, Defaults: defaults})
			}
			w := &wan{Rig: r, east: gateway(C, rig.East), west: gateway(B, rig.West)}
			w.use()
			a, b := w.acrossRegions()
			dev := w.Spoke(A, rig.West, 3, "dev")
			keepApart(r, a, dev)
			w.Sweep()
			w.ExpectApart(a, b)
			if notes := w.Plan().Notes; len(notes) != 1 || !strings.Contains(notes[0], "transit.core.peer") {
				t.Fatalf("the plan's notes are %q", notes)
			}
			before := w.Snapshot()

			w.use("peer: true")
			w.Sweep()
			expectAllConnected(r)
			w.ExpectJoined(a, b)
			expectTable(r, w.east.Table("prod"), "10.1.0.0/16", "static 10.2.0.0/16")
			expectTable(r, w.west.Table("peering"), "10.2.0.0/16", "10.3.0.0/16")
			w.ExpectQuiet()

			w.use()
			w.Sweep()
			w.Clock.Advance(10 * time.Minute)
			w.ExpectNetwork(before)
			expectNoTrespass(r)
		})
	}
}

func TestAnEventInOneRegionUpdatesTheOther(t *testing.T) {
	w := newWAN(t, "peer: true")
	a := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.TakeEvents()
	b := w.Spoke(B, rig.West, 2, "prod")
	w.Deliver()
	w.ExpectJoined(a, b)
	b.Untag("peerage:transit")
	w.Deliver()
	expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16")
}

func TestAGatewayPeeringThatIsDeletedIsMadeAgainByEvent(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	w.Clock.Advance(time.Hour)
	w.TakeEvents()
	w.east.SideToward(w.west).Peering.Delete()
	w.Deliver()
	w.ExpectJoined(a, b)
	w.ExpectQuiet()
}

func TestAMissingArrivalsTableIsNamedWithItsCommand(t *testing.T) {
	w := newWAN(t, "peer: {table: arrivals}")
	w.east.AddTable("arrivals")
	a, b := w.acrossRegions()
	w.Sweep()
	w.expectLink(w.crossing(), link.Blocked, "create-transit-gateway-route-table", string(w.west.ID), "arrivals")
	w.Expect(link.Degraded, a, string(w.crossing()))
	if w.east.SideToward(w.west) != nil {
		t.Fatal("the gateways were peered for nothing")
	}
	w.west.AddTable("arrivals")
	w.Sweep()
	w.ExpectJoined(a, b)
	w.ExpectQuiet()
}

func TestTheArrivalsTableCanChange(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	w.east.AddTable("arrivals")
	w.west.AddTable("arrivals")
	w.use("peer: {table: arrivals}")
	w.Sweep()
	w.ExpectJoined(a, b)
	expectTable(w.Rig, w.east.Table("peering"))
	w.ExpectQuiet()
}

func TestSomeoneElsesGatewayPeeringIsUsedAndLeft(t *testing.T) {
	w := newWAN(t, "peer: true")
	theirs := w.west.Peer(w.east)
	theirs.Requester.Associate(w.west.AddTable("from-east"))
	a, b := w.acrossRegions()
	w.Sweep()
	w.ExpectJoined(a, b)
	expectTable(w.Rig, w.west.Table("from-east"), "10.2.0.0/16")
	w.use()
	w.Sweep()
	w.ExpectApart(a, b)
	if w.west.SideToward(w.east) != theirs.Requester || theirs.Requester.Table() == nil || theirs.Accepter.Table() != nil {
		t.Fatal(w.Snapshot())
	}
	expectNoTrespass(w.Rig)
}

func TestAPeeringThatDeliversIntoASegmentsTableOpensNothingThere(t *testing.T) {
	w := newWAN(t, "peer: true")
	theirs := w.west.Peer(w.east)
	theirs.Requester.Associate(w.west.Table("dev"))
	a, b := w.acrossRegions()
	keepApart(w.Rig, b, w.Spoke(A, rig.West, 3, "dev"))
	w.Sweep()
	w.Expect(link.Degraded, b, "Associate it with a table of its own")

	theirs.Requester.Associate(w.west.Table("peering"))
	w.Sweep()
	w.ExpectJoined(a, b)
}

func TestSomeoneElsesRequestIsNotAccepted(t *testing.T) {
	w := newWAN(t, "peer: true")
	theirs := w.west.Request(w.east)
	a, b := w.acrossRegions()
	w.Sweep()
	w.expectLink(w.crossing(), link.Waiting, "accept-transit-gateway-peering-attachment", string(theirs.Accepter.ID))
	w.TakeEvents()
	theirs.Accept()
	w.Deliver()
	w.ExpectJoined(a, b)
}

func TestAFailedGatewayPeeringIsTriedAgainOnlyOnRequest(t *testing.T) {
	w := newWAN(t, "peer: true")
	w.east.RefusesPeerings, w.west.RefusesPeerings = true, true
	a, b := w.acrossRegions()
	w.Sweep()
	w.expectLink(w.crossing(), link.Blocked, "failed", "peerage approve")
	w.east.RefusesPeerings, w.west.RefusesPeerings = false, false
	w.ExpectQuiet()
	w.Order("approve", w.crossing())
	w.ExpectJoined(a, b)
}

func TestAMistypedGatewayCutsNoRegionOff(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	keepWay(w.Rig, a, b)
	w.ResetCalls()
	actual := w.west
	w.west = &sandbox.Gateway{Resource: sandbox.Resource{Place: actual.At("tgw-0bad0bad")}}
	w.use("peer: true")
	w.Sweep()
	w.ExpectChanges()
	w.west = actual
	w.use("peer: true")
	w.Sweep()
	w.ExpectChanges()
	w.Expect(link.Connected, b)
}

func TestARejectedGatewayPeeringCarriesNothing(t *testing.T) {
	for name, byHand := range map[string]bool{"Peerage's": false, "someone else's": true} {
		t.Run(name, func(t *testing.T) {
			w := newWAN(t, "peer: true")
			if byHand {
				theirs := w.west.Peer(w.east)
				theirs.Requester.Associate(w.west.Table("peering"))
				theirs.Accepter.Associate(w.east.Table("peering"))
			}
			a, b := w.acrossRegions()
			w.Sweep()
			w.Order("reject", w.crossing())
			w.ExpectApart(a, b)
			expectTable(w.Rig, w.east.Table("prod"), "10.1.0.0/16")
			w.Clock.Advance(10 * time.Minute)
			w.Order("approve", w.crossing())
			w.ExpectJoined(a, b)
		})
	}
}

func TestARegionThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	keepWay(w.Rig, a, b)
	mend := w.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Region: rig.West, Code: "UnauthorizedOperation"})
	newcomer := w.Spoke(A, rig.East, 3, "prod")
	w.Sweep()
	w.ExpectJoined(a, newcomer)
	w.Expect(link.Degraded, newcomer, "UnauthorizedOperation")
	mend()
	w.Sweep()
	w.ExpectJoined(newcomer, b)
	expectAllConnected(w.Rig)
}

func TestOverlapIsJudgedAcrossRegions(t *testing.T) {
	w := newWAN(t, "peer: true")
	twins := []*sandbox.VPC{w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.West, 1, "prod")}
	w.Sweep()
	w.Expect(link.Blocked, nil, "overlaps", twins[0].Ref(), twins[1].Ref())
	if attached := len(twins[0].Attachments()) + len(twins[1].Attachments()); attached != 1 {
		t.Fatalf("%d of the two are attached\n%s", attached, w.Status())
	}
}

func TestADenyHoldsAcrossRegions(t *testing.T) {
	for _, last := range []string{"the rule", "the VPC", "the gateway peering"} {
		t.Run(last+" comes last", func(t *testing.T) {
			w := newWAN(t)
			a, b := w.Spoke(A, rig.East, 1, "prod"), attachable(w.VPCIn(B, rig.West, 2))
			bystander := w.Spoke(C, rig.East, 3, "prod")
			parts := map[string]func(){
				"the rule":            func() { w.others = []string{between(A, B, "deny")} },
				"the VPC":             func() { b.Tag("peerage:transit", "core/prod") },
				"the gateway peering": func() {},
			}
			for name, add := range parts {
				if name != last {
					add()
				}
			}
			w.use(fmt.Sprint("peer: ", last != "the gateway peering"))
			w.Sweep()
			if last != "the rule" { // which of two links of one age would go is left open
				keepWay(w.Rig, a, bystander)
				keepApart(w.Rig, a, b)
			}
			parts[last]()
			w.use("peer: true")
			w.Sweep()
			w.ExpectApart(a, b)
		})
	}
}

func TestStaticRoutesAreGivenPerRegion(t *testing.T) {
	w := newWAN(t)
	office, factory := w.east.AttachVPN(), w.west.AttachVPN()
	route := "{table: shared, destination: 172.16.0.0/12, via: %s, region: %s}"
	w.use("shared/destinations: [10.0.0.0/8, 172.16.0.0/12]", fmt.Sprintf("routes: ["+route+", "+route+"]", office.ID, rig.East, factory.ID, rig.West))
	shared, prod := w.Spoke(A, rig.East, 1, "shared"), w.Spoke(A, rig.East, 2, "prod")
	w.Sweep()
	expectAllConnected(w.Rig)
	expectTable(w.Rig, w.east.Table("shared"), "10.1.0.0/16", "10.2.0.0/16", "static 172.16.0.0/12")
	if w.west.Table("shared").Routes()[0].Target != factory.ID || targetOf(shared.Main, "172.16.0.0/12") != w.east.ID || targetOf(prod.Main, "172.16.0.0/12") != "" {
		t.Fatal(w.Snapshot())
	}

	w.use(fmt.Sprintf("routes: [{table: shared, destination: 172.16.0.0/12, via: %s}]", office.ID))
	w.Sweep()
	w.expectLink(link.StaticRoutes(w.west.Place).ID(), link.Waiting, "give the route that `region`")
}

func TestEachRegionHasItsPrefixListAndSharingIsNamed(t *testing.T) {
	w := newWAN(t)
	w.AddPrefixList(rig.East, "pl-0aaa1111", "10.0.0.0/8")
	western := w.AddPrefixList(rig.West, "pl-0bbb2222", "10.0.0.0/8")
	western.Unshared = true
	w.use("peer: true", "destinations: [{us-east-1: pl-0aaa1111, eu-west-1: pl-0bbb2222}]")
	a, b := w.acrossRegions()
	w.Sweep()
	w.Expect(link.Connected, a)
	w.Expect(link.Degraded, b, "pl-0bbb2222", "aws ram create-resource-share")
	western.Unshared = false
	w.Sweep()
	w.ExpectJoined(a, b)
}

func TestRulesAcrossRegionsAndThroughAFirewall(t *testing.T) {
	for says, region := range map[string]network.Region{"do not cross a peering between gateways": rig.West, "meet through a firewall": rig.East} {
		t.Run(says, func(t *testing.T) {
			w := newWAN(t, "peer: true", "prod/inspect: firewall")
			w.east.GroupReferences, w.west.GroupReferences = true, true
			w.Firewall(C, rig.East, 200, "firewall")
			db, app := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, region, 2, "shared")
			group := db.AddGroup("db")
			group.Tag("peerage:ingress", "tcp/5432 from "+app.Ref())
			w.Sweep()
			expectRules(w.Rig, group, "tcp/5432 from 10.2.0.0/16", "")
			w.Expect(link.Connected, db)

			group.Tag("peerage:ingress:web", "tcp/443 from "+app.AddGroup("web").Ref())
			w.Deliver()
			w.Expect(link.Degraded, db, says)
			if len(group.Rules()) != 2 { // with the rule for all outbound traffic
				t.Fatal(group.Rules())
			}
		})
	}
}

// This is the way back that docs/deploying.md gives.
func TestWithoutTheNewKeysTheLedgerIsInTheFirstFormatAgain(t *testing.T) {
	w := newWAN(t, "peer: true", "prod/egress: out", "prod/inspect: firewall")
	w.acrossRegions()
	w.Firewall(C, rig.East, 200, "firewall")
	w.Egress(C, rig.East, 201, "out")
	newer := func() []sandbox.Item {
		return list.Where(itemsUnder(w.Rig, ""), func(item sandbox.Item) bool { return item["format"].(*types.AttributeValueMemberN).Value != "1" })
	}
	if w.Sweep(); len(newer()) == 0 {
		t.Fatal("nothing needed the new format")
	}
	w.use()
	w.Sweep()
	w.Clock.Advance(5 * time.Minute)
	if w.Sweep(); len(newer()) > 0 {
		t.Fatalf("%d items are left, such as %s", len(newer()), textOf(newer()[0]["PK"]))
	}
}

func TestAThrottledRegionIsWaitedFor(t *testing.T) {
	w := newWAN(t, "peer: true")
	b := w.Spoke(B, rig.West, 2, "prod")
	w.Sweep()
	w.TakeEvents()
	a := w.Spoke(A, rig.East, 1, "prod")
	began := w.Clock.Now()
	w.Before(func(c *sandbox.Call) error {
		if c.Action == "SearchTransitGatewayRoutes" && c.Region == rig.West && w.Clock.Now().Sub(began) < 3*time.Minute {
			return sandbox.Error("RequestLimitExceeded", "Request limit exceeded.")
		}
		return nil
	})
	w.Start(string(w.TakeEvents()[0]))
	w.ExpectJoined(a, b)
}

func TestAVPCThatChangesItsSegmentStaysReachableFromAbroad(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	w.GatewayTime = 30 * time.Second // so that it is planned while its association changes
	keepTrue(w.Rig, "packets from abroad arrive", func() bool { return rig.Send(b, a).OK })
	a.Tag("peerage:transit", "core/shared")
	w.Sweep()
	w.ExpectJoined(a, b)
	expectTable(w.Rig, w.west.Table("dev"), "static 10.1.0.0/16")
	w.ExpectQuiet()
}
