package snapshots

import (
	"fmt"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// The zones that tags, the config's `zones` and a segment name.
const (
	askedZone    = string(rig.B) + "/db.internal"
	declaredZone = string(rig.B) + "/tools.internal"
	segmentZone  = string(rig.C) + "/endpoints.internal"
)

// addZones adds zones in each state that a link can have, and some that nothing needs.
func (w *world) addZones() {
	// A snapshot has a zone only if something names it, so these two are named even when no other account can be read.
	home := w.vpc(rig.B, rig.East, network.Tags{"peerage:zones": "db.internal twice.internal"})
	db := home.AddZone("db.internal", "peerage:allow", string(prodUnit), "Owner", secret, "Name", secret)
	w.zones = []*sandbox.Zone{db, home.AddZone("tools.internal"), w.vpc(rig.C, rig.West, nil).AddZone("endpoints.internal")}
	home.AddZone(secret + ".internal")
	home.AddZone("twice.internal")
	w.vpc(rig.B, rig.West, nil).AddZone("twice.internal")
	w.AddZone(sandbox.ZoneSpec{Account: rig.B, Name: "www.example"})
	w.AddZone(sandbox.ZoneSpec{Account: rig.B, Name: "db.internal"})

	asker := func(zones string) *sandbox.VPC {
		v := w.vpc(rig.A, pick(w.random, rig.East, rig.West), network.Tags{"peerage:zones": zones})
		w.askers = append(w.askers, v)
		return v
	}
	nested := asker(askedZone)
	nested.AddZone(secret + ".example")
	w.AddZone(sandbox.ZoneSpec{Service: "efs.amazonaws.com", Name: "fs-1.db.internal", VPCs: []network.ZoneVPC{network.InZone(nested.Place)}})
	w.AddZone(sandbox.ZoneSpec{Account: rig.Vendor, Name: "internal", VPCs: []network.ZoneVPC{network.InZone(nested.Place)}})
	asker(db.Ref()).AddZone("db.internal")
	db.Authorize(network.InZone(asker(db.Ref()).Place))
	asker(fmt.Sprintf("%s/twice.internal %[1]s/www.example %[1]s/none.internal %[1]s/Z0NONE %s/internal", rig.B, rig.Vendor))
	asker(declaredZone) // that one has not consented
	for _, byHand := range []*sandbox.VPC{asker(askedZone), w.vpc(rig.A, rig.West, nil), w.VPC(rig.Vendor, w.block())} {
		w.Must(db.Associate(byHand))
	}
	w.vpc(rig.A, rig.East, network.Tags{"Dns": "tools"})
	w.vpc(rig.A, rig.East, network.Tags{"Dns": secret})
}

// disturbZones changes something about a zone, or about a VPC that has one.
func (w *world) disturbZones() {
	zone := pick(w.random, w.zones...)
	vpc := sandbox.Find[*sandbox.VPC](w.Org, pick(w.random, zone.VPCs()...).ID)
	pick(w.random,
		func() { w.zones[0].Untag("peerage:allow") },
		func() { zone.Tag("peerage:enabled", pick(w.random, "false", "maybe")) },
		func() { pick(w.random, w.askers...).Untag("peerage:zones") },
		func() { _ = zone.Disassociate(vpc) }, // Route 53 keeps a zone's last VPC
		zone.Delete,
	)()
}

// breakZoneReads has some of Route 53's calls fail from now on, or none.
func (w *world) breakZoneReads() {
	actions := []string{"", "ListHostedZones", "GetHostedZone", "ListTagsForResource", "ListVPCAssociationAuthorizations", "ListHostedZonesByVPC"}
	if w.maybe() {
		w.Fail(sandbox.Fault{Service: sandbox.ServiceRoute53, Action: pick(w.random, actions...), Account: pick(w.random, "", rig.A, rig.B), Code: "AccessDenied"})
	}
}

// zoneQuestions are those of `adopt` and `release --dry-run`.
var zoneQuestions = []string{adopting(askedZone), adopting(declaredZone), adopting(segmentZone), adopting(string(rig.B) + "/twice.internal"), releasingAll}

const releasingAll = `{"action": "handover", "args": {"release": "all"}}`

func adopting(zone string) string {
	return fmt.Sprintf(`{"action": "handover", "args": {"adopt": %q}}`, zone)
}
