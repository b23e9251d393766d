package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func enforcing[T ~string](principals ...T) []string {
	var quoted []string
	for _, p := range principals {
		quoted = append(quoted, fmt.Sprintf("%q", p))
	}
	return []string{"mode: observe", "enforce: [" + strings.Join(quoted, ", ") + "]"}
}

// forbidWrites fails the test on any call that changes something in an account, even a status tag.
func forbidWrites(r *rig.Rig, account network.Account) (allow func()) {
	return r.Before(func(c *sandbox.Call) error {
		if c.ChangesNetwork() && c.Account == account {
			r.T.Errorf("%s in account %s, which is not enforced", c.Action, account)
		}
		return nil
	})
}

func TestOnlyLinksWithEveryEndEnforcedAreMade(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	b.Tag("peerage:allow", string(A+" "+C))
	c := r.VPC(C, 3, "peerage:peer", b.Ref())
	r.Configure(enforcing(A, B)...)
	allow := forbidWrites(r, C)
	r.Deliver()
	r.Sweep()
	r.ExpectJoined(a, b)
	r.ExpectApart(b, c)
	r.Expect(link.Waiting, c, "`enforce` does not cover "+c.String())
	if got := b.Tags()[network.StatusTag]; !strings.HasPrefix(got, "waiting 1/2") {
		t.Errorf("the enforced VPC's status is %q", got)
	}
	r.ExpectQuiet()

	allow()
	r.Configure(enforcing(string(A), string(B), c.Ref())...)
	other := r.VPC(C, 4, "peerage:peer", b.Ref())
	r.Sweep()
	r.ExpectJoined(b, c)
	r.ExpectApart(b, other)
	if got := other.Tags()[network.StatusTag]; got != "" {
		t.Errorf("a VPC that enforce does not name has the status %q", got)
	}
}

func TestAnExternalEndNeedNotBeEnforced(t *testing.T) {
	r := rig.New(t)
	a := r.VPC(A, 1, "peerage:peer", r.VPC(rig.Vendor, 9).Ref())
	r.Configure(append(enforcing(A), fmt.Sprintf(`policy: [{between: ["%s", "%s"], effect: allow}]`, A, rig.Vendor))...)
	r.Sweep()
	r.Expect(link.Waiting, a)
	r.ExpectChanges("CreateVpcPeeringConnection")
}

func TestALinkThatLeavesEnforceIsLeftAsItIs(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Configure(enforcing(A, B)...)
	r.Sweep()
	before := r.Snapshot()
	r.Configure(enforcing(A)...)
	forbidWrites(r, B)
	r.Sweep()
	id := r.Expect(link.Connected, a)

	a.Untag("peerage:peer")
	r.Sweep()
	r.Expect(link.Waiting, a, "changes are not made")
	r.Order("release", id)
	r.Expect(link.Removed, a, "stays")
	a.Tag("peerage:peer", b.Ref())
	r.ExpectNetwork(before)
}

func TestAGatewayIsAnEndThatHasToBeEnforced(t *testing.T) {
	w := newWAN(t)
	w.others = enforcing(A)
	w.use("routes: [{table: prod, destination: 172.16.0.0/12, blackhole: true}]")
	a := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	w.Expect(link.Waiting, a, "does not cover "+w.east.String())
	w.ExpectChanges()

	forbidWrites(w.Rig, B)
	w.others = enforcing(A, C)
	w.use("routes: [{table: prod, destination: 172.16.0.0/12, blackhole: true}]")
	w.Sweep()
	w.Expect(link.Connected, a)
	w.expectLink(link.StaticRoutes(w.east.Place).ID(), link.Connected)
	w.expectLink(link.StaticRoutes(w.west.Place).ID(), link.Waiting, "does not cover")
	w.ExpectQuiet()
}

func TestAnEnforcedAttachmentWritesOnNoGatewayThatIsLeftOut(t *testing.T) {
	w := newWAN(t, "peer: true")
	a, b := w.acrossRegions()
	w.Sweep()
	w.others = enforcing(A, C)
	w.use("peer: true")
	forbidWrites(w.Rig, B)
	late := w.Spoke(A, rig.East, 3, "prod")
	w.Sweep()
	w.Expect(link.Waiting, late, "does not cover "+w.west.String())
	w.ExpectJoined(a, b)
	w.ExpectQuiet()
}

func TestAGatewayPeeringNeedsBothGatewaysEnforced(t *testing.T) {
	w := newWAN(t)
	w.others = enforcing(A, C)
	w.use("peer: true")
	forbidWrites(w.Rig, B)
	a, neighbour := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(A, rig.East, 3, "prod")
	w.Sweep()
	w.expectLink(w.crossing(), link.Waiting, "does not cover "+w.west.String())
	w.ExpectJoined(a, neighbour)
	w.ExpectQuiet()
}

func TestAnAttachmentThatIsOnlyObservedKeepsItsPlaceForOthers(t *testing.T) {
	w := newWAN(t)
	a, b := w.Spoke(A, rig.East, 1, "prod"), w.Spoke(B, rig.East, 2, "prod")
	db := a.AddGroup("db")
	db.Tag("peerage:ingress", "5432 from "+string(b.ID))
	w.Sweep()
	w.others = enforcing(A, C)
	w.use()
	w.ResetCalls()
	b.Tag("peerage:transit", "core/dev")
	w.Sweep()
	w.Sweep()
	w.ExpectChanges() // its move is not made, so the rule that admits it stays
}

func TestAShareNeedsItsRecipientEnforced(t *testing.T) {
	r := rig.New(t)
	subnet := r.VPC(A, 1).Subnets[0]
	subnet.Tag("peerage:share", string(B+" "+C))
	r.Configure(enforcing(A, B)...)
	r.Sweep()
	expectShared(t, r, subnet, B)
	r.Expect(link.Waiting, nil, "does not cover account "+string(C))
}

func TestAnEnforcedOUOnlyLosesWhileTheOrganizationCannotBeRead(t *testing.T) {
	r := rig.New(t)
	unit := r.AddUnit("ou-ab12-11111111", "")
	r.Account(A).Move(unit)
	r.Account(B).Move(unit)
	r.Configure(append(enforcing(unit), "organization: {id: o-ab12cd34ef}")...)
	forbidWrites(r, C)
	a, b := r.Pair()
	r.Sweep()
	r.ExpectJoined(a, b)

	mend := r.Fail(sandbox.Fault{Service: "organizations", Code: "AccessDeniedException"})
	r.Clock.Advance(time.Hour)
	b.Untag("peerage:allow")
	late := r.VPC(A, 3, "peerage:peer", r.VPC(B, 4, "peerage:allow", string(A)).Ref())
	r.Sweep()
	r.ExpectApart(a, b)
	r.Expect(link.Blocked, late, "cannot tell whether `enforce` still covers")

	mend()
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.Expect(link.Connected, late)
}
