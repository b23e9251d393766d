package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/test/rig"
)

func TestFollowingTheHintAtASelectorConnects(t *testing.T) {
	r := rig.New(t)
	db := r.VPC(rig.B, 2, "Name", "db", "peerage:allow", string(rig.A))
	app := r.VPC(rig.A, 1, "peerage:peer", string(rig.B)+"/tag:Name=db")
	r.Sweep()
	r.Expect(link.Waiting, app, `write "Name=db"`)
	app.Tag("peerage:peer", string(rig.B)+"/Name=db")
	r.Sweep()
	r.ExpectJoined(app, db)
}

func TestASelectorGetsItsHintInTheConfigAndInAnInput(t *testing.T) {
	r := rig.New(t)
	app := r.VPC(rig.A, 1)
	r.Configure(
		fmt.Sprintf(`peerings: [{requester: %s, accepter: 'Name="db"'}]`, app.Ref()),
		fmt.Sprintf(`meshes: [["%s/Env=prod,Tier=db"]]`, rig.B),
	)
	r.Sweep()
	r.Start(fmt.Sprintf(`{"requester": %q, "accepter": "Name=web-*"}`, app.Ref()))
	for _, hint := range []string{"take them out", `write "Env=prod+Tier=db"`, "no wildcard"} {
		if !strings.Contains(r.Status(), hint) {
			t.Errorf("no reason says %q:\n%s", hint, r.Status())
		}
	}
}

// The message about an unknown segment lists the config's, and so changes with it.
func TestAnOldBadTagStaysOldWhenItsMessageChanges(t *testing.T) {
	r := rig.New(t)
	gateway := r.Gateway(rig.C, rig.East)
	configure := func(segments string) {
		r.Configure(fmt.Sprintf("transit: {core: {gateways: [%s], segments: {%s}}}", gateway.Ref(), segments))
	}
	configure("prod: {}")
	a, b := r.Pair()
	b.Tag("peerage:transit", "core/other")
	r.Sweep()
	before := r.Expect(link.Connected, a)
	digests := func() string {
		record, err := r.Hub.Env.Ledger.Record(t.Context(), before)
		r.Must(err)
		return strings.Join(record.Memory.BadTags, " ")
	}
	old := digests()
	configure("prod: {}, dev: {}")
	r.Sweep()
	if old == "" || digests() != old {
		t.Errorf("the bad tag was known as %q, and is now %q", old, digests())
	}
}
