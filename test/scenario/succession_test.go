package scenario

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func TestAReplacedVPCIsConnectedByEvent(t *testing.T) {
	for name, eventInBetween := range map[string]bool{"each event on time": true, "both events late": false} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			r.Configure("timing: {grace: 10m}")
			tags := []string{"Name", "db", "peerage:allow", string(A)}
			old := r.VPC(B, 2, tags...)
			a := r.VPC(A, 1, "peerage:peer", "222222222222/Name=db")
			r.Sweep()
			old.Delete()
			if eventInBetween {
				r.Deliver()
				r.Expect(link.Waiting, a, "Name=db")
			}
			replacement := r.VPC(B, 2, tags...)
			r.Deliver()
			r.ExpectJoined(a, replacement)
			expectStatus(r, a, "connected 1/1")
		})
	}
}

func TestARangeThatALinkFreesIsTakenUpByEvent(t *testing.T) {
	t.Run("in a VPC", func(t *testing.T) {
		r := rig.New(t)
		hub := r.VPC(A, 1, "peerage:allow", "222222222222 333333333333")
		first := r.VPC(B, 2, "peerage:peer", hub.Ref())
		r.Sweep()
		second := r.VPC(C, 2, "peerage:peer", hub.Ref())
		r.Sweep()
		r.Expect(link.Blocked, second)
		first.Untag("peerage:peer")
		r.Deliver()
		r.ExpectJoined(hub, second)
		expectStatus(r, second, "connected")
	})
	t.Run("on a gateway", func(t *testing.T) {
		r, _ := withGateway(t, sandbox.GatewaySpec{})
		other, first := spoke(r, A, 1, "prod"), spoke(r, A, 2, "prod")
		r.Sweep()
		second := spoke(r, B, 2, "prod")
		r.Sweep()
		r.Expect(link.Blocked, second, "overlaps")
		first.Untag("peerage:transit")
		r.Deliver()
		r.ExpectJoined(other, second)
	})
}
