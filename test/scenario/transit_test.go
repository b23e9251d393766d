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

// segments lets prod and dev each reach shared, but not each other.
func segments(gateways string, extra ...string) string {
	all := `allow: ["111111111111", "222222222222", "333333333333"]`
	return fmt.Sprintf(`transit: {core: {%s, segments: {prod: {propagate: [prod, shared], %[2]s}, dev: {propagate: [dev, shared], %[2]s}, shared: {propagate: [prod, dev, shared], %[2]s}}}}`,
		strings.Join(append(extra, "gateways: ["+gateways+"]", "destinations: [10.0.0.0/8]"), ", "), all)
}

func withGateway(t *testing.T, spec sandbox.GatewaySpec, config ...string) (*rig.Rig, *sandbox.Gateway) {
	r := rig.New(t)
	spec.Account, spec.Tables = C, []string{"prod", "dev", "shared"}
	g := r.AddGateway(spec)
	r.Configure(append(config, segments(g.Ref()))...)
	return r, g
}

func attachable(vpc *sandbox.VPC) *sandbox.VPC {
	for _, subnet := range vpc.Subnets {
		subnet.Tag("peerage:attach", "true")
	}
	return vpc
}

func spoke(r *rig.Rig, account network.Account, n int, segment string) *sandbox.VPC {
	return attachable(r.VPC(account, n, "peerage:transit", "core/"+segment))
}

func TestSegmentsAcrossAccountsAndBack(t *testing.T) {
	for name, spec := range map[string]sandbox.GatewaySpec{"plain": {}, "defaults on": {Defaults: true}, "auto-accept": {AutoAccept: true, Defaults: true}} {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, spec)
			r.Account(B).Leave() // so it needs an invitation
			vpcs := []*sandbox.VPC{attachable(r.VPC(A, 1)), attachable(r.VPC(B, 2)), attachable(r.VPC(C, 3))}
			before := r.Snapshot()
			r.After(func(*sandbox.Call) error { r.ExpectFlow(false, vpcs[0].Subnets[0], vpcs[1].Subnets[0]); return nil })
			for i, segment := range []string{"prod", "dev", "shared"} {
				vpcs[i].Tag("peerage:transit", "core/"+segment)
			}
			r.Sweep()
			r.ExpectJoined(vpcs[0], vpcs[2])
			r.ExpectJoined(vpcs[1], vpcs[2])
			if a := vpcs[0].AttachmentTo(g); a.Table() != g.Table("prod") || len(a.Propagations()) != 2 || len(a.Subnets()) != 3 {
				t.Fatal(r.Snapshot())
			}
			for _, call := range r.Calls() {
				foundOutsider := call.Action == "CreateResourceShare" && call.Code == "OperationNotPermittedException"
				if call.Code != "" && call.Service != sandbox.ServiceDynamoDB && !foundOutsider {
					t.Errorf("a call was made by the wrong account or too early: %s", call)
				}
			}
			r.ExpectQuiet()
			for _, vpc := range vpcs {
				vpc.Untag("peerage:transit")
			}
			r.Deliver()
			r.Clock.Advance(5 * time.Minute)
			r.ExpectNetwork(before)
			r.ExpectQuiet()
		})
	}
}

func TestSubnetsTaggedAtOnceAreAllAttached(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := r.VPC(A, 1, "peerage:transit", "core/prod")
	r.Deliver()
	r.Expect(link.Waiting, a, "peerage:attach")
	r.ExpectChanges()
	for _, subnet := range a.Subnets {
		subnet.Tag("peerage:attach", "true")
		event := r.TakeEvents()[0]
		r.Clock.Go(func() { r.Start(string(event)) })
		r.Clock.Advance(20 * time.Second)
	}
	r.Clock.Wait()
	if got := a.AttachmentTo(g); len(got.Subnets()) != 3 || len(got.Propagations()) != 2 || r.Count("", "CreateTransitGatewayVpcAttachment") != 1 {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestSubnetsChangeInPlaceOnePerZone(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	r.Sweep()
	r.ResetCalls()
	r.After(func(*sandbox.Call) error { r.ExpectFlow(true, a.Subnets[0], b.Subnets[0]); return nil })
	a.AddSubnet(sandbox.SubnetSpec{ID: "subnet-00000000", CIDR: "10.1.200.0/28"}).Tag("peerage:attach", "true")
	a.Subnets[1].Untag("peerage:attach")
	r.Deliver()
	r.ExpectChanges("ModifyTransitGatewayVpcAttachment") // no route, propagation or attachment is deleted
	if got := a.AttachmentTo(g).Subnets(); len(got) != 2 || !slices.Contains(got, a.Subnets[0]) || !slices.Contains(got, a.Subnets[2]) {
		t.Fatal(r.Snapshot())
	}
	for _, subnet := range a.Subnets {
		subnet.Untag("peerage:attach")
	}
	r.Sweep()
	r.Expect(link.Waiting, a, "keeps the subnets")
	r.ExpectChanges()
}

func TestSegmentChangeClosesTheOldOne(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, prod, dev := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod"), spoke(r, B, 3, "dev")
	r.Sweep()
	attachment := a.AttachmentTo(g)
	a.Tag("peerage:transit", "core/dev")
	r.Deliver()
	r.ExpectJoined(a, dev)
	if a.AttachmentTo(g) != attachment || sandbox.OneWay(prod.Subnets[0], a.Subnets[0], a.Subnets[0].Blocks[0].Addr().Next()).OK {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestApprovalIsForOneSegment(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	r.Configure(strings.ReplaceAll(segments(g.Ref()), `"111111111111", `, ""))
	a, dev, prod := spoke(r, A, 1, "dev"), spoke(r, B, 2, "dev"), spoke(r, B, 3, "prod")
	r.Sweep()
	id := r.Expect(link.NeedsApproval, a, "core/dev")
	r.Order("approve", id)
	r.ExpectJoined(a, dev)

	r.Must(a.AddBlock("10.11.0.0/16"))
	added := a.AddSubnet(sandbox.SubnetSpec{CIDR: "10.11.0.0/24"})
	r.Deliver()
	r.Expect(link.Degraded, a, "10.11.0.0/16", "kept off the gateway")
	r.ExpectFlow(false, dev.Subnets[0], added)
	r.ExpectFlow(true, dev.Subnets[0], a.Subnets[0])
	r.ExpectQuiet()
	r.Order("approve", id)
	r.ExpectJoined(a, dev)

	a.Tag("peerage:transit", "core/prod")
	r.Deliver()
	r.Expect(link.NeedsApproval, a, "core/prod")
	r.ExpectFlow(false, a.Subnets[0], prod.Subnets[0])
	r.ExpectFlow(false, a.Subnets[0], dev.Subnets[0])
}

func TestUnsupportedZoneIsNotRetried(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	r.UnsupportedZones = []string{"us-east-1c"}
	a := spoke(r, A, 1, "prod")
	r.Sweep()
	r.Expect(link.Blocked, a, "zone")
	r.ExpectQuiet()
	a.Subnets[2].Untag("peerage:attach")
	r.Deliver()
	r.Expect(link.Connected, a)
	a.AddSubnet(sandbox.SubnetSpec{CIDR: "10.1.200.0/24", Zone: "c"}).Tag("peerage:attach", "true")
	r.Deliver()
	r.Expect(link.Degraded, a, "zone")
	r.ExpectQuiet()
	if len(a.AttachmentTo(g).Subnets()) != 2 || r.Count("", "CreateTransitGatewayVpcAttachment") != 2 || r.Count("", "ModifyTransitGatewayVpcAttachment") != 1 {
		t.Fatal(r.Changes())
	}
}

func TestExpiredInvitationIsSentAgain(t *testing.T) {
	for _, lingers := range []bool{false, true} {
		r, _ := withGateway(t, sandbox.GatewaySpec{})
		r.Quirks.ExpiredInvitationLingers = lingers
		r.Account(A).Leave()
		a := spoke(r, A, 1, "prod")
		mend := r.Fail(sandbox.Fault{Action: "AcceptResourceShareInvitation", Code: "AccessDeniedException"})
		r.Sweep()
		r.Expect(link.Blocked, a, "invitation")
		mend()
		r.Clock.Advance(13 * time.Hour)
		r.Sweep()
		r.Expect(link.Connected, a)
		if shares := len(r.Shares()); shares != 1 {
			t.Fatal(r.Changes())
		}
	}
}

func TestMissingServiceLinkedRoleIsNamed(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	r.Account(A).NoServiceLinkedRole = true
	a := spoke(r, A, 1, "prod")
	r.Sweep()
	id := r.Expect(link.Blocked, a, "AWSServiceRoleForVPCTransitGateway")
	r.ExpectQuiet()
	r.Account(A).NoServiceLinkedRole = false
	r.Order("approve", id)
	r.Expect(link.Connected, a)
	r.ExpectQuiet()
}

func TestOverlappingVPCsAreNotAttachedInSilence(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	foreign := r.VPC(C, 5)
	g.Attach(foreign, foreign.Subnets...).Propagate(g.Table("shared"), true)
	spoke(r, A, 1, "prod")
	spoke(r, B, 1, "dev")
	late := spoke(r, B, 5, "dev")
	r.Sweep()
	r.Expect(link.Blocked, nil, "10.1.0.0/16")
	r.Expect(link.Blocked, late, "10.5.0.0/16", string(foreign.ID))
	if attached := len(g.Attachments()); attached != 2 {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestDenyHasNoSideDoorThroughTheGateway(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	first, dev := spoke(r, A, 1, "prod"), spoke(r, B, 3, "dev")
	r.Sweep()
	later := spoke(r, B, 2, "prod")
	r.Sweep()
	r.Configure(segments(g.Ref()), `policy: [{between: ["111111111111", "222222222222"], effect: deny}]`)
	r.Sweep()
	r.Expect(link.Denied, later, string(first.ID))
	r.Expect(link.Connected, first)
	r.Expect(link.Connected, dev)
	r.ExpectFlow(false, first.Subnets[0], later.Subnets[0])
	r.ExpectQuiet()

	r.Configure(segments(g.Ref(), fmt.Sprintf("routes: [{table: prod, destination: 0.0.0.0/0, via: %s}]", dev.Ref())), `policy: [{between: ["111111111111", "222222222222"], effect: deny}]`)
	r.Sweep()
	r.Expect(link.Degraded, nil, "0.0.0.0/0", "denies")
}

func TestStaticRoutes(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	prod, shared := spoke(r, A, 1, "prod"), spoke(r, B, 2, "shared")
	g.Table("prod").AddRoute("192.168.0.0/16", nil)
	routes := func(routes ...string) {
		r.Configure(segments(g.Ref(), "routes: ["+strings.Join(routes, ", ")+"]"))
		r.Sweep()
		r.ExpectQuiet()
	}
	routes("{table: prod, destination: 0.0.0.0/0, via: "+shared.Ref()+"}", "{table: prod, destination: 10.2.32.0/24, blackhole: true}")
	r.ExpectFlow(true, prod.Subnets[0], shared.Subnets[0])
	r.ExpectFlow(false, prod.Subnets[0], shared.Subnets[2])
	r.ResetCalls()
	routes("{table: prod, destination: 0.0.0.0/0, blackhole: true}")
	r.ExpectChanges("ReplaceTransitGatewayRoute", "DeleteTransitGatewayRoute")
	routes()
	r.ExpectChanges("DeleteTransitGatewayRoute")
	if len(r.Trespasses) > 0 {
		t.Fatal(r.Trespasses)
	}
}

func TestNetworksRegionsOptionsAndPrefixLists(t *testing.T) {
	r := rig.New(t)
	east, west := r.AddGateway(sandbox.GatewaySpec{Account: C, Tables: []string{"default"}}), r.AddGateway(sandbox.GatewaySpec{Account: C, Region: rig.West, Tables: []string{"default"}})
	made := r.AddGateway(sandbox.GatewaySpec{Tables: []string{"default"}})
	made.Tag("peerage-network", "lab")
	list := r.AddPrefixList(rig.East, "pl-0abc1234", "172.16.0.0/12")
	configure := func(appliance bool) {
		r.Configure(`accounts: ["111111111111", "333333333333", "123456789012"]`, fmt.Sprintf(`transit:
  core: {gateways: [%s, %s], destinations: [10.0.0.0/8], segments: {default: {allow: ["111111111111"], options: {appliance: %t}}}}
  lab: {destinations: [%s], segments: {default: {allow: ["111111111111"]}}}`, east.Ref(), west.Ref(), appliance, list.ID))
		r.Sweep()
	}
	a, b := attachable(r.VPC(A, 1, "peerage:transit", "core lab")), attachable(r.VPCIn(A, rig.West, 2, "peerage:transit", "core lab"))
	configure(false)
	r.Expect(link.Blocked, b, "lab has no gateway in region eu-west-1")
	if route, _ := a.Main.Route("pl-0abc1234"); route.Target != made.ID || a.AttachmentTo(east) == nil || b.AttachmentTo(west) == nil {
		t.Fatal(r.Snapshot(), r.Status())
	}
	r.ResetCalls()
	configure(true)
	r.ExpectChanges(times(2, "ModifyTransitGatewayVpcAttachment")...)
	if !a.AttachmentTo(east).Options().Appliance {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestGroupReferencesAcrossTheGateway(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b, dev := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod"), spoke(r, A, 3, "dev")
	web, db := a.AddGroup("web"), b.AddGroup("db")
	db.Tag("peerage:ingress", fmt.Sprintf("5432 from %s %s", web.ID, dev.ID))
	client, server := a.Subnets[0].AddInterface(web), b.Subnets[0].AddInterface(db)
	r.Sweep()
	r.Expect(link.Degraded, b, "SecurityGroupReferencingSupport")
	g.GroupReferences = true
	r.Sweep()
	if !sandbox.Reaches(client, server, 5432).OK || db.Has("tcp/5432 from 10.3.0.0/16") {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()

	// A peering needs the same rule. It stays until the last link is gone.
	r.OrderPair("connect", a, b)
	r.ResetCalls()
	a.Untag("peerage:transit")
	r.Deliver()
	if !sandbox.Reaches(client, server, 5432).OK || slices.Contains(r.Changes(), "RevokeSecurityGroupIngress") {
		t.Fatal(r.Changes())
	}
	r.OrderPair("disconnect", a, b)
	if db.Has("tcp/5432 from " + string(web.ID)) {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestAGroupReferenceInTheZoneThatCarriesNoneIsReported(t *testing.T) {
	for _, end := range []int{0, 1} {
		r, _ := withGateway(t, sandbox.GatewaySpec{GroupReferences: true})
		vpcs := []*sandbox.VPC{spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")}
		web, db := vpcs[0].AddGroup("web"), vpcs[1].AddGroup("db")
		db.Tag("peerage:ingress", "5432 from "+string(web.ID))
		odd := vpcs[end].Subnets[2]
		odd.ZoneID = "use1-az3"
		r.Sweep()
		r.Expect(link.Degraded, vpcs[1], "use1-az3", string(odd.ID))
		r.ExpectQuiet()

		odd.Untag("peerage:attach")
		r.Sweep()
		r.Expect(link.Connected, vpcs[1])
	}
}

func TestFoundAttachmentIsNeverDeleted(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := r.VPC(C, 1)
	g.Attach(a, a.Subnets...)
	b := spoke(r, B, 2, "prod")
	r.Sweep()
	before := r.Snapshot()
	a.Tag("peerage:transit", "core/prod")
	r.Deliver()
	r.ExpectJoined(a, b)
	a.Untag("peerage:transit")
	r.Deliver()
	r.Clock.Advance(time.Minute)
	r.ExpectNetwork(before)
}

func TestARuleIsRevokedWhileItsAttachmentIsPending(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{AutoAccept: true})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	db := b.AddGroup("db")
	db.Tag("peerage:ingress", "5432 from "+string(a.ID))
	r.Sweep()
	r.Clock.Advance(time.Hour)
	b.AttachmentTo(g).Delete()
	r.AttachTime = 2 * time.Hour
	r.Sweep()
	if !db.Has("tcp/5432 from 10.1.0.0/16") || b.AttachmentTo(g).State() != network.AttachmentPending {
		t.Fatal(r.Snapshot())
	}
	db.Untag("peerage:ingress")
	r.Sweep()
	if db.Has("tcp/5432 from 10.1.0.0/16") {
		t.Fatal(r.Status())
	}
}

func TestDeletedAttachmentIsRepaired(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	r.Sweep()
	a.AttachmentTo(g).Delete()
	r.Deliver()
	r.ExpectJoined(a, b)
	r.ExpectQuiet()
}
