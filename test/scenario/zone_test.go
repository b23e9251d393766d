package scenario

import (
	"fmt"
	"slices"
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

const (
	dbZone = string(B) + "/db.internal"

	authorize    = "CreateVPCAssociationAuthorization"
	associate    = "AssociateVPCWithHostedZone"
	deauthorize  = "DeleteVPCAssociationAuthorization"
	disassociate = "DisassociateVPCFromHostedZone"
)

// askedZone has a VPC in A that asks for db.internal in B, which consents. Nothing has run.
func askedZone(t *testing.T, config ...string) (*rig.Rig, *sandbox.VPC, *sandbox.Zone) {
	r := rig.New(t)
	r.Configure(config...)
	zone := r.VPC(B, 2).AddZone("db.internal", "peerage:allow", string(A))
	return r, r.VPCIn(A, rig.West, 1, "peerage:zones", dbZone), zone
}

func liveZone(t *testing.T, config ...string) (*rig.Rig, *sandbox.VPC, *sandbox.Zone) {
	r, vpc, zone := askedZone(t, config...)
	r.Sweep()
	expectZones(r, vpc, zone)
	r.ResetCalls()
	return r, vpc, zone
}

// expectZones checks which zones answer a VPC, that no zone has an authorization, and that nothing foreign was removed.
func expectZones(r *rig.Rig, vpc *sandbox.VPC, want ...*sandbox.Zone) {
	r.T.Helper()
	authorizes := slices.ContainsFunc(r.Zones(), func(z *sandbox.Zone) bool { return len(z.Authorized()) > 0 })
	if got := vpc.Zones(); !slices.Equal(got, want) || authorizes || len(r.Trespasses) > 0 {
		r.T.Fatalf("%s has the zones %v, and should have %v. An authorization is left: %t. Trespasses: %q\n%s", vpc.ID, got, want, authorizes, r.Trespasses, r.Status())
	}
}

func denyRoute53(r *rig.Rig, account network.Account) (allow func()) {
	return r.Fail(sandbox.Fault{Service: sandbox.ServiceRoute53, Account: account, Code: "AccessDenied"})
}

func TestAZoneByEventAndBack(t *testing.T) {
	r, vpc, zone := askedZone(t)
	r.Deliver()
	r.ExpectChanges(authorize, associate, deauthorize)
	expectZones(r, vpc, zone)
	expectStatus(r, vpc, "connected 1/1")
	r.ExpectQuiet()

	zone.Tag("peerage:allow", string(C))
	r.Deliver()
	r.ExpectChanges(disassociate)
	r.Expect(link.NeedsApproval, vpc, "add 111111111111 to a peerage:allow tag")

	zone.Tag("peerage:allow:app", string(A))
	r.Deliver()
	expectZones(r, vpc, zone)

	vpc.Untag("peerage:zones")
	r.Deliver()
	expectZones(r, vpc)
	r.Sweep()
	for _, item := range itemsUnder(r, "") {
		if format := item["format"].(*types.AttributeValueMemberN).Value; format != "1" {
			t.Errorf("%s has format %s, which stands in the way of a rollback", textOf(item["PK"]), format)
		}
	}
}

func TestAZoneOfTheSameAccountNeedsConsentAndNoAuthorization(t *testing.T) {
	r := rig.New(t)
	zone := r.VPC(A, 2).AddZone("db.internal")
	vpc := r.VPC(A, 1, "peerage:zones", "DB.internal.")
	r.Sweep()
	r.ExpectChanges()
	r.Order("approve", r.Expect(link.NeedsApproval, vpc))
	r.ExpectChanges(associate)
	expectZones(r, vpc, zone)
}

func TestAZoneThatCannotBeUsedSaysWhy(t *testing.T) {
	r := rig.New(t)
	first, second := r.VPC(B, 2).AddZone("twice.internal"), r.VPC(B, 3).AddZone("twice.internal", "peerage:allow", string(A))
	public := r.AddZone(sandbox.ZoneSpec{Account: B, Name: "example.com"})
	for i, c := range []struct {
		ref   string
		state link.State
		says  string
	}{
		{"222222222222/none.internal", link.Waiting, "no such private zone yet"},
		{"222222222222/Z0NONE", link.Waiting, "no such private zone yet"},
		{"222222222222/twice.internal", link.Blocked, "Name one by its id"},
		{"222222222222/example.com", link.Blocked, "public zone"},
		{public.Ref(), link.Blocked, "public zone"},
		{"999999999999/db.internal", link.Blocked, "not managed"},
	} {
		vpc := r.VPC(A, 10+i, "peerage:zones", c.ref)
		r.Sweep()
		r.Expect(c.state, vpc, c.says)
		expectHidden(r, vpc, string(first.ID), string(second.ID), "example.com (")
	}
	r.ExpectChanges()

	byID := r.VPC(A, 20, "peerage:zones", second.Ref())
	r.Sweep()
	expectZones(r, byID, second)
}

func TestAPublicZoneIsNoRivalAndANewZoneActsByEvent(t *testing.T) {
	r := rig.New(t)
	r.AddZone(sandbox.ZoneSpec{Account: B, Name: "db.internal"})
	home, vpc := r.VPC(B, 2), r.VPC(A, 1, "peerage:zones", dbZone)
	r.Sweep()
	zone := home.AddZone("db.internal", "peerage:allow", string(A))
	r.Deliver()
	expectZones(r, vpc, zone)
	expectStatus(r, vpc, "connected 1/1")
}

func TestTheStatusTagShowsNothingOfAZoneThatHasNotConsented(t *testing.T) {
	r := rig.New(t)
	secret := r.VPC(B, 2).AddZone("merger.internal", "peerage:allow", "project-x")
	byID := r.VPC(A, 1, "peerage:zones", secret.Ref())
	other := r.VPC(B, 3).AddZone("db.internal")
	byName := r.VPC(A, 4, "peerage:zones", dbZone)
	r.Sweep()
	r.Expect(link.Blocked, byID, "project-x")
	expectHidden(r, byID, "merger", "project-x")
	expectStatus(r, byName, "needs-approval 0/1", "db.internal", "peerage approve")
	expectHidden(r, byName, string(other.ID))
}

func TestSlipsRemoveNoZone(t *testing.T) {
	for name, c := range map[string]struct {
		slip func(*sandbox.VPC, *sandbox.Zone)
		says string
	}{
		"a malformed reference": {func(v *sandbox.VPC, _ *sandbox.Zone) { v.Tag("peerage:zones", "222222222222:db.internal") }, "write 222222222222/Z0ABC or 222222222222/db.internal"},
		"a space for the slash": {func(v *sandbox.VPC, _ *sandbox.Zone) { v.Tag("peerage:zones", "222222222222 db.internal") }, "needs a slash"},
		"a wrong account":       {func(v *sandbox.VPC, _ *sandbox.Zone) { v.Tag("peerage:zones", "222222222223/db.internal") }, "Write " + dbZone},
		"no account":            {func(v *sandbox.VPC, z *sandbox.Zone) { v.Tag("peerage:zones", string(z.ID)) }, "the zone is in account 222222222222"},
		"a misspelt key":        {func(v *sandbox.VPC, _ *sandbox.Zone) { renameTag(&v.Resource, "peerage:zones", "peerage-zones") }, "did you mean peerage:zones"},
		"a bad consent":         {func(_ *sandbox.VPC, z *sandbox.Zone) { z.Tag("peerage:allow", "11111111111") }, "bad tag on 222222222222/Z"},
		"a misspelt consent":    {func(_ *sandbox.VPC, z *sandbox.Zone) { z.Tag("peerage:alow", string(A)).Untag("peerage:allow") }, "did you mean peerage:allow?"},
	} {
		t.Run(name, func(t *testing.T) {
			r, vpc, zone := liveZone(t)
			c.slip(vpc, zone)
			r.Sweep()
			r.Sweep()
			r.ExpectChanges()
			r.Expect(link.Blocked, vpc, c.says)
		})
	}
}

func TestASecondZoneOfTheNameRemovesNothing(t *testing.T) {
	r, vpc, zone := liveZone(t)
	r.VPC(B, 3).AddZone("db.internal")
	r.Sweep()
	expectZones(r, vpc, zone)
	expectStatus(r, vpc, "blocked 1/2")
	vpc.Tag("peerage:zones", zone.Ref())
	r.Sweep()
	expectStatus(r, vpc, "connected 1/1")
	r.ExpectChanges()
}

func TestAWishMovesFromTagToConfigWhileTheNameCannotBeLookedUp(t *testing.T) {
	for name, hinder := range map[string]func(*rig.Rig){
		"the zone's account is shut": func(r *rig.Rig) { denyRoute53(r, B) },
		"a second zone has the name": func(r *rig.Rig) { r.VPC(B, 3).AddZone("db.internal") },
	} {
		t.Run(name, func(t *testing.T) {
			r, vpc, zone := liveZone(t)
			hinder(r)
			r.Configure(fmt.Sprintf("zones: [{zone: %s, vpcs: [%s]}]", dbZone, vpc.Ref()))
			vpc.Untag("peerage:zones")
			r.Sweep()
			expectZones(r, vpc, zone)
		})
	}
}

func TestAMalformedZoneBlocksOnlyThatVPCsZones(t *testing.T) {
	r, vpc, zone := askedZone(t)
	vpc.Tag("peerage:zones:more", "db..internal")
	peer := r.VPC(B, 3, "peerage:allow", string(A))
	vpc.Tag("peerage:peer", peer.Ref())
	r.Sweep()
	r.ExpectJoined(vpc, peer)
	expectZones(r, vpc)
	vpc.Untag("peerage:zones:more")
	r.Sweep()
	expectZones(r, vpc, zone)
}

func TestAKeyThatMayMeanOffStopsANewZone(t *testing.T) {
	r, vpc, zone := askedZone(t)
	zone.Tag("peerage:enabeld", "false")
	r.Sweep()
	zone.Untag("peerage:enabeld")
	vpc.Tag("peerage:enabeld", "false")
	r.Sweep()
	r.ExpectChanges()
}

func TestOnAZoneOtherKeysAreIgnoredAndEnabledCounts(t *testing.T) {
	r, vpc, zone := liveZone(t, "timing: {grace: 10m}")
	zone.Tag("peerage:transit", "core/prod").Tag("peerage:subnets", "Tier=db")
	r.ExpectQuiet()
	zone.Tag("peerage:enabled", "false")
	r.Deliver()
	expectZones(r, vpc)
}

func TestAZoneOutlastsItsTagByTheGracePeriod(t *testing.T) {
	r, vpc, zone := liveZone(t, "timing: {grace: 10m}")
	vpc.Untag("peerage:zones")
	r.Sweep()
	r.Expect(link.Removing, vpc)
	expectZones(r, vpc, zone)
	r.Clock.Advance(11 * time.Minute)
	r.Sweep()
	expectZones(r, vpc)
}

func TestTheBrakeHoldsAZonesLostConsent(t *testing.T) {
	r, vpc, zone := askedZone(t, "maxRemovals: 1")
	other := r.VPC(A, 3, "peerage:zones", dbZone)
	r.Sweep()
	zone.Untag("peerage:allow")
	r.Deliver()
	r.Expect(link.Blocked, vpc, "removal held", "tags of account 222222222222")
	expectZones(r, other, zone)
	r.Start(`{"allowRemovals": 2}`)
	expectZones(r, vpc)
	expectZones(r, other)
}

func TestPolicyCoversZones(t *testing.T) {
	rule := func(effect, kind string) string {
		return fmt.Sprintf(`policy: [{between: ["%s", "%s"], effect: %s, kind: %s}]`, A, B, effect, kind)
	}
	r, vpc, zone := liveZone(t, rule("deny", "peering"))
	r.Configure(rule("deny", "zone"), "timing: {grace: 10m}")
	r.Sweep()
	r.Expect(link.Denied, vpc)
	expectZones(r, vpc)

	r.Must(zone.Associate(vpc))
	r.Sweep()
	r.Expect(link.Denied, vpc, "the association with "+string(zone.ID)+" is not Peerage's, and can still answer")
	r.Must(zone.Disassociate(vpc))

	r.Configure(rule("approve", "zone"))
	r.Sweep()
	r.Expect(link.NeedsApproval, vpc)
	zone.Untag("peerage:allow")
	r.Configure(rule("allow", "zone"))
	r.Sweep()
	expectZones(r, vpc, zone)
}

func TestEnforceMustCoverTheZonesAccount(t *testing.T) {
	r, vpc, zone := askedZone(t, enforcing(A)...)
	r.Sweep()
	r.ExpectChanges()
	r.Configure(enforcing(A, B)...)
	r.Sweep()
	expectZones(r, vpc, zone)
}

func TestDeclaredZones(t *testing.T) {
	r := rig.New(t)
	zone := r.VPC(B, 2).AddZone("db.internal")
	prod, dev, named := r.VPC(A, 1, "Env", "prod"), r.VPC(A, 3, "Env", "dev"), r.VPCIn(C, rig.West, 4)
	r.Configure(fmt.Sprintf("zones: [{zone: %s, vpcs: [111111111111/Env=prod, %s, 333333333333/Env=none]}]", dbZone, named.ID), "maxRemovals: 0")
	r.ExpectPlanComesTrue()
	expectZones(r, prod, zone)
	expectZones(r, named, zone)
	expectZones(r, dev)
	r.Expect(link.Waiting, nil, "Env=none", "no managed VPC yet")

	prod.Tag("Env", "dev")
	r.Sweep()
	r.Expect(link.Blocked, prod, "removal held", "tags of account 111111111111")
	r.Configure()
	r.ExpectPlanComesTrue()
	expectZones(r, prod)
	expectZones(r, named)
}

func TestAVPCWithoutDNSAttributesIsAssociatedAndDegraded(t *testing.T) {
	for _, lacking := range []network.DNS{{Support: true}, {Hostnames: true}} {
		r, vpc, zone := askedZone(t)
		vpc.SetDNS(lacking)
		r.Sweep()
		expectZones(r, vpc, zone)
		r.Expect(link.Degraded, vpc, "--enable-dns-support", "--enable-dns-hostnames")
		r.TakeEvents()
		vpc.SetDNS(network.DNS{Hostnames: true, Support: true})
		r.Deliver()
		r.Expect(link.Connected, vpc)
	}
}

func TestAPlanNotesParentsAndChildren(t *testing.T) {
	r, vpc, _ := askedZone(t)
	parent, child := vpc.AddZone("internal"), vpc.AddZone("eu.db.internal")
	vpc.AddZone("mydb.internal")
	notes := r.ExpectPlanComesTrue().Links[0].Notes
	text := fmt.Sprint(notes)
	if len(notes) != 2 || !strings.Contains(text, "a child of "+parent.Label()) || !strings.Contains(text, "a parent of "+child.Label()) {
		t.Errorf("the notes are %s", text)
	}
}

func TestOneZoneTakesAnothersNameInTheSameRun(t *testing.T) {
	r, vpc, old := liveZone(t, "timing: {grace: 10m}")
	next := r.VPC(C, 3).AddZone("db.internal", "peerage:allow", string(A))
	vpc.Tag("peerage:zones", next.Ref())
	r.Sweep()
	r.Sweep()
	r.Expect(link.Blocked, vpc, old.Label(), "then takes its place")
	r.ExpectChanges()
	r.Clock.Advance(11 * time.Minute)
	r.Sweep()
	expectZones(r, vpc, next)
}

func TestOnlyNamedAccountsAreAskedForZones(t *testing.T) {
	r, _, _ := askedZone(t)
	unnamed := r.VPC(C, 3).AddZone("corp.internal")
	unnamed.Tag("peerage:allow", string(A))
	r.Deliver()
	r.Sweep()
	r.Plan()
	if asked := list.Where(r.Calls(), func(c *sandbox.Call) bool { return c.Service == sandbox.ServiceRoute53 && c.Account == C }); len(asked) > 0 {
		t.Errorf("Route 53 was called in an account that nothing names: %v", asked)
	}
}
