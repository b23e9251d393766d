package scenario

import (
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
)

func TestARuleIsRevokedAlthoughAWSRefusesWhatTheLinkRestsOn(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	db := b.AddGroup("db")
	db.Tag("peerage:ingress", "22 5432 from "+string(a.ID))
	r.Sweep()
	for _, share := range r.Shares() {
		share.Delete()
	}
	r.Clock.Advance(time.Hour)
	r.Fail(sandbox.Fault{Action: "CreateResourceShare", Code: "AccessDeniedException"})

	db.Tag("peerage:ingress", "5432 from "+string(a.ID))
	r.Sweep()
	r.Expect(link.Blocked, b, "share")
	if db.Has("tcp/22 from 10.1.0.0/16") || !db.Has("tcp/5432 from 10.1.0.0/16") {
		t.Fatal(r.Snapshot())
	}
	r.ExpectJoined(a, b)
}

func TestAnAttachmentThatAForeignRouteCutsOffIsNotConnected(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
	r.Sweep()
	g.Table("prod").AddRoute("10.2.0.0/17", nil)
	r.Sweep()
	r.Expect(link.Connected, b) // the rest of the block is still reached

	g.Table("prod").AddRoute("10.2.128.0/17", nil)
	r.Sweep()
	r.ExpectFlow(false, a.Subnets[0], b.Subnets[0])
	r.Expect(link.Degraded, b, string(g.Table("prod").ID), "10.2.0.0/16")
	r.ExpectQuiet()

	g.Table("prod").DeleteRoute("10.2.0.0/17")
	g.Table("prod").DeleteRoute("10.2.128.0/17")
	r.Sweep()
	r.Expect(link.Connected, b)
	r.ExpectJoined(a, b)
}
