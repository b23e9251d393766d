package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// vendorAnd returns a policy that lets A peer with the vendor, and has a rule of this effect on C and the vendor.
func vendorAnd(effect string) string {
	return fmt.Sprintf("policy: [{between: [%q, %q], effect: %s}, {between: [%q, %[2]q], effect: allow}]", C, vendor, effect, A)
}

// nextToVendor has a VPC of A and one of the vendor.
// AWS shows the vendor's ranges only once it has accepted, so until then a link with it has reserved no route.
func nextToVendor(t *testing.T, effect string) (r *rig.Rig, host, outside *sandbox.VPC) {
	r = rig.New(t)
	r.Configure(vendorAnd(effect))
	return r, r.VPC(A, 1), r.VPC(vendor, 9)
}

func TestAShareSeesAPeeringThatWaitsToBeAccepted(t *testing.T) {
	r, host, outside := nextToVendor(t, "deny")
	host.Tag("peerage:peer", outside.Ref())
	r.Sweep()
	host.Subnets[0].Tag("peerage:share", string(C))
	r.Sweep()
	expectShared(t, r, host.Subnets[0])
	r.Expect(link.Denied, nil, "shares a subnet")
}

func TestARequestThatIsNotAcceptedEndsNoShare(t *testing.T) {
	r, host, outside := nextToVendor(t, "deny")
	_, err := outside.Request(host) // anybody can
	r.Must(err)
	host.Subnets[0].Tag("peerage:share", string(C))
	r.Sweep()
	expectShared(t, r, host.Subnets[0], C)

	_, err = host.Request(r.VPC(vendor, 8))
	r.Must(err)
	r.Clock.Advance(time.Hour)
	r.Sweep()
	expectShared(t, r, host.Subnets[0], C)
}

// acceptedUnderANewRule has a peering that the vendor has just accepted, a later share with C, and a rule that is newer than both.
func acceptedUnderANewRule(t *testing.T, effect string) (r *rig.Rig, host, outside *sandbox.VPC) {
	r, host, outside = nextToVendor(t, "allow")
	host.Tag("peerage:peer", outside.Ref())
	r.Sweep()
	host.Subnets[0].Tag("peerage:share", string(C))
	r.Sweep()
	expectShared(t, r, host.Subnets[0], C)
	r.Configure(vendorAnd(effect))
	r.Must(host.PeeringWith(outside).Accept())
	r.Clock.Advance(time.Minute)
	return r, host, outside
}

func TestAPeeringGetsNoRoutesUntilADeniedShareHasGone(t *testing.T) {
	r, host, outside := acceptedUnderANewRule(t, "deny")
	keepTrue(r, "C is kept from the vendor", func() bool { return !host.Subnets[0].SharedWith(C) || !meet(host, outside) })
	r.Before(func(c *sandbox.Call) error {
		if c.Action == "DeleteResourceShare" {
			return r.Clock.Sleep(c.Context, 10*time.Second)
		}
		return nil
	})
	r.Sweep()
	r.Sweep()
	expectShared(t, r, host.Subnets[0])
	if !meet(host, outside) {
		t.Fatal(r.Status())
	}
	r.ExpectQuiet()
}

func TestAPeeringGetsNoRoutesUntilAParticipantsPathIsApproved(t *testing.T) {
	for _, approved := range []string{"the share joins", "the peering would join"} {
		t.Run(approved, func(t *testing.T) {
			r, host, outside := acceptedUnderANewRule(t, "approve")
			r.Sweep()
			expectApart(r, host, outside)
			r.Order("approve", r.Expect(link.NeedsApproval, nil, approved))
			r.Sweep()
			if !meet(host, outside) {
				t.Fatal(r.Status())
			}
			r.ExpectQuiet()
		})
	}
}
