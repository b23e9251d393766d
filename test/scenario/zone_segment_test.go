package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// endpoints is a gateway whose segment prod has a zone, and whose segment dev has none.
type endpoints struct {
	*rig.Rig
	gateway *sandbox.Gateway
	zone    *sandbox.Zone
}

func newEndpoints(t *testing.T, config ...string) endpoints {
	r := rig.New(t)
	e := endpoints{Rig: r, gateway: r.Gateway(C, rig.East), zone: r.VPC(C, 200).AddZone("ssm.us-east-1.amazonaws.com")}
	e.configure("prod", string(A), config...)
	return e
}

func (e endpoints) configure(segment, admitted string, config ...string) {
	e.Configure(append(config, fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {dev: {allow: ["%s"]},
		%s: {associate: prod, allow: ["%s"], zones: [%s/ssm.us-east-1.amazonaws.com]}}}}`, e.gateway.Ref(), A, segment, admitted, C))...)
}

func TestASegmentsZonesFollowTheAttachment(t *testing.T) {
	e := newEndpoints(t)
	vpc, outsider := spoke(e.Rig, A, 1, "prod"), spoke(e.Rig, B, 2, "prod")
	afterFirst(e.Rig, associate, func() {
		if attachment := vpc.AttachmentTo(e.gateway); attachment == nil || attachment.Table() == nil {
			t.Error("the zone came before the path to its endpoints")
		}
	})
	e.ExpectPlanComesTrue()
	expectZones(e.Rig, vpc, e.zone)
	expectZones(e.Rig, outsider)
	expectBecause(e.Rig, "add zone-association", "segment core/prod")
	e.ExpectQuiet()

	e.Order("approve", e.Expect(link.NeedsApproval, outsider))
	expectZones(e.Rig, outsider, e.zone)

	vpc.Tag("peerage:transit", "core/dev")
	e.Deliver()
	expectZones(e.Rig, vpc)
	outsider.Untag("peerage:transit")
	e.ExpectPlanComesTrue()
	expectZones(e.Rig, outsider)
	e.ExpectQuiet()
}

func TestASegmentsZoneWaitsForAnAttachmentThatIsStuck(t *testing.T) {
	e := newEndpoints(t)
	vpc := spoke(e.Rig, A, 1, "prod")
	mend := e.Fail(sandbox.Fault{Action: "CreateTransitGatewayVpcAttachment", Code: "UnauthorizedOperation"})
	e.Sweep()
	expectZones(e.Rig, vpc)
	mend()
	e.Sweep()
	expectZones(e.Rig, vpc, e.zone)
}

func TestASegmentsZoneSharesItsAttachmentsGracePeriod(t *testing.T) {
	e := newEndpoints(t, "timing: {grace: 10m}")
	vpc := spoke(e.Rig, A, 1, "prod")
	e.Sweep()
	vpc.Untag("peerage:transit")
	e.Deliver()
	expectCounts(e.Rig, map[link.State]int{link.Removing: 2})
	vpc.Tag("peerage:transit", "core/prod")
	e.Deliver()
	expectCounts(e.Rig, map[link.State]int{link.Connected: 2})

	e.configure("prod", string(B), "timing: {grace: 10m}")
	e.Sweep()
	e.Clock.Advance(11 * time.Minute)
	e.Sweep()
	expectZones(e.Rig, vpc)
}

func TestAVPCThatARuleAdmitsAgainKeepsItsZones(t *testing.T) {
	const grace = "timing: {grace: 10m}"
	rule := fmt.Sprintf(`policy: [{between: ["%s", "%s"], effect: allow, kind: transit}]`, A, C)
	e := newEndpoints(t)
	e.configure("prod", string(B), grace, rule)
	vpc := spoke(e.Rig, A, 1, "prod")
	e.Sweep()
	e.configure("prod", string(B), grace)
	e.Sweep()
	e.Clock.Advance(11 * time.Minute)
	e.configure("prod", string(B), grace, rule)
	e.ResetCalls()
	e.Sweep()
	e.ExpectChanges()
	expectZones(e.Rig, vpc, e.zone)
}

func TestTheBrakeHoldsASegmentsZonesWithTheirAttachments(t *testing.T) {
	for _, grace := range []string{"0s", "10m"} {
		e := newEndpoints(t, "maxRemovals: 1", "timing: {grace: "+grace+"}")
		vpcs := []*sandbox.VPC{spoke(e.Rig, A, 1, "prod"), spoke(e.Rig, A, 2, "prod")}
		e.Sweep()
		e.ResetCalls()
		for _, vpc := range vpcs {
			vpc.Untag("peerage:transit")
		}
		e.Sweep()
		e.Clock.Advance(11 * time.Minute)
		e.Sweep()
		e.ExpectChanges()
		e.Expect(link.Blocked, vpcs[0], "tags of account 111111111111", "--allow-removals 4")
		e.Start(`{"allowRemovals": 4}`)
		expectZones(e.Rig, vpcs[0])
		expectZones(e.Rig, vpcs[1])
	}
}

func TestDoubtAboutTheSegmentRemovesNoZone(t *testing.T) {
	for name, doubt := range map[string]func(endpoints, *sandbox.VPC){
		"a bad transit tag":  func(_ endpoints, vpc *sandbox.VPC) { vpc.Tag("peerage:transit", "core/prd") },
		"a misspelt segment": func(e endpoints, _ *sandbox.VPC) { e.configure("prd", string(A)) },
		"a damaged attachment": func(e endpoints, vpc *sandbox.VPC) {
			id := string(link.Attach(vpc.Place, e.gateway.Place).ID())
			editItems(e.Rig, "LINKS#", func(item sandbox.Item) {
				if textOf(item["SK"]) == id {
					withData("{")(item)
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEndpoints(t)
			vpc := spoke(e.Rig, A, 1, "prod")
			e.Sweep()
			doubt(e, vpc)
			for range 2 {
				_, err := e.Try("{}")
				e.Must(err)
			}
			if !e.zone.Answers(vpc) {
				t.Fatal("the zone was removed")
			}
		})
	}
}

func TestASegmentsMissingZoneIsReportedOnce(t *testing.T) {
	e := newEndpoints(t)
	e.zone.Delete()
	spoke(e.Rig, A, 1, "prod")
	spoke(e.Rig, A, 2, "prod")
	e.Sweep()
	expectCounts(e.Rig, map[link.State]int{link.Connected: 2, link.Waiting: 1})
}
