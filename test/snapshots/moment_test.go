package snapshots

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

var wholeQuestions = []string{`{"action": "plan"}`, `{"action": "audit"}`, `{"action": "survey"}`}

// copyOf opens a snapshot, and checks that it answers alike.
func copyOf(t *testing.T, r *rig.Rig) *rig.Rig {
	t.Helper()
	defer stopClock(r)()
	copied, _ := open(t, snapshotOf(r))
	expectSame(t, "the answers differ", answers(r, wholeQuestions), answers(copied, wholeQuestions))
	return copied
}

func TestRecentRemovalsCountAgainstTheBrakeOnTheCopy(t *testing.T) {
	r := rig.New(t)
	r.Configure("maxRemovals: 1")
	hub := r.VPC(rig.B, 1, "peerage:allow", string(rig.A))
	first, second := r.VPC(rig.A, 2, "peerage:peer", hub.Ref()), r.VPC(rig.A, 3, "peerage:peer", hub.Ref())
	r.Sweep()
	first.Untag("peerage:peer")
	r.Sweep()
	second.Untag("peerage:peer")
	copied := copyOf(t, r)
	copied.Start("{}")
	if len(sandbox.Find[*sandbox.VPC](copied.Org, second.ID).Peerings()) != 1 {
		t.Errorf("the brake let a second removal through:\n%s", copied.Status())
	}
}

func TestADamagedRecordStaysDamagedOnTheCopy(t *testing.T) {
	r := rig.New(t)
	r.Pair()
	r.Sweep()
	for _, item := range r.DynamoDB().Items("peerage") {
		if strings.HasPrefix(item["PK"].(*types.AttributeValueMemberS).Value, "LINKS#") {
			item["data"] = &types.AttributeValueMemberS{Value: "{broken"}
			r.DynamoDB().SetItem("peerage", item)
		}
	}
	listing, err := copyOf(t, r).Hub.Env.Ledger.List(t.Context())
	if err != nil || len(listing.Damaged) != 1 {
		t.Errorf("got %v, and the damage %v", err, listing.Damaged)
	}
}

func TestARequestToAVPCThatWasNotReadWaitsForItsOwner(t *testing.T) {
	r := rig.New(t)
	r.Configure(`policy: [{between: ["*", "999999999999"], effect: allow, cidrs: [10.0.0.0/8]}]`)
	asker := r.VPC(rig.A, 1, "peerage:peer", r.VPC(rig.Vendor, 2).Ref())
	copied := copyOf(t, r)
	copied.Start("{}")
	copied.Expect(link.Waiting, asker)
	if state := copied.Peerings()[0].State(); state != network.PeeringPending {
		t.Errorf("the request is %s", state)
	}
}

func TestWhatWasUnderWayCompletesOnlyOnceACommandWrites(t *testing.T) {
	r, _ := open(t, `
vpcs: [{name: a, account: 111111111111, cidr: 10.1.0.0/16}, {name: b, account: 111111111111, cidr: 10.2.0.0/16}]
peerings: [{requester: a, accepter: b, state: provisioning}]
gateways:
  - tables: [t]
    attachments: [{vpc: a, state: pending}, {vpc: b, associate: t, association: associating, enabling: [t]}]
    vpns: [{state: deleting}]`)
	before := r.Snapshot()
	r.Plan()
	r.Clock.Advance(10 * r.AttachTime)
	r.ExpectNetwork(before)
	r.Start("{}")
	r.Clock.Advance(10 * r.AttachTime)
	g := r.Gateways()[0]
	attached := g.Attachments()
	switch {
	case r.Peerings()[0].State() != network.PeeringActive, len(attached) != 2:
	case attached[0].State() != network.AttachmentAvailable, attached[1].Table() != g.Table("t"), len(g.Table("t").Routes()) != 1:
	default:
		return
	}
	t.Errorf("something is still under way:\n%s", r.Snapshot())
}

func TestNewIDsOfASavedFileAreNotOldOnes(t *testing.T) {
	r, file := open(t, "vpcs: [{account: 111111111111, cidr: 10.1.0.0/16}]")
	for range 3 {
		r.VPC(rig.A, 1) // it panics on an id that is taken
		text := saved(t, file)
		withoutLedger, _, _ := strings.Cut(text, "ledger:")
		r, file = open(t, withoutLedger)
	}
	if len(r.VPCs()) != 4 {
		t.Errorf("there are %d VPCs", len(r.VPCs()))
	}
}
