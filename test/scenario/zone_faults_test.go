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

func TestAnAssociationThatWasThereIsNeverRemoved(t *testing.T) {
	r, vpc, zone := askedZone(t)
	r.Must(zone.Associate(vpc))
	r.Sweep()
	r.Expect(link.Connected, vpc)
	vpc.Untag("peerage:zones")
	r.Sweep()
	r.ExpectChanges()
	expectZones(r, vpc, zone)
}

func TestAnOwnersAuthorizationIsUsedAndLeftAlone(t *testing.T) {
	r, vpc, zone := askedZone(t)
	zone.Authorize(network.InZone(vpc.Place))
	if changes := r.Plan().Links[0].Changes; len(changes) != 1 {
		t.Errorf("the plan has %v", changes)
	}
	r.Sweep()
	r.ExpectChanges(associate)
}

func TestAConflictIsToldFromWorkThatIsDone(t *testing.T) {
	t.Run("our own lost answer", func(t *testing.T) {
		r, vpc, zone := askedZone(t)
		r.Fail(sandbox.Fault{Action: associate, After: true, Times: 1})
		r.Sweep()
		expectZones(r, vpc, zone)
		vpc.Untag("peerage:zones")
		r.Sweep()
		expectZones(r, vpc)
	})
	t.Run("the same within one account", func(t *testing.T) {
		r := rig.New(t)
		r.VPC(A, 2).AddZone("db.internal", "peerage:allow", string(A))
		vpc := r.VPC(A, 1, "peerage:zones", "db.internal")
		r.Fail(sandbox.Fault{Action: associate, After: true, Times: 1})
		r.Sweep()
		if slices.ContainsFunc(historySince(r, time.Time{}), func(e link.Event) bool { return e.State.NeedsPerson() }) || len(r.Messages) > 0 {
			t.Errorf("our own work was reported as a conflict: %q", r.Messages)
		}
		r.Expect(link.Connected, vpc)
	})
	t.Run("an owner who was quicker", func(t *testing.T) {
		r, vpc, zone := askedZone(t)
		afterFirst(r, authorize, func() { r.Must(zone.Associate(vpc)) })
		r.Sweep()
		r.Expect(link.Connected, vpc)
		vpc.Untag("peerage:zones")
		r.Sweep()
		expectZones(r, vpc, zone)
	})
	t.Run("another zone of the name", func(t *testing.T) {
		r, vpc, _ := askedZone(t)
		var own *sandbox.Zone
		afterFirst(r, authorize, func() { own = vpc.AddZone("db.internal") })
		r.Sweep()
		r.Expect(link.Blocked, vpc, own.Label())
		expectZones(r, vpc, own)
		r.ExpectQuiet()
	})
}

func TestABusyZoneAndALostDeletionAreTriedAgain(t *testing.T) {
	r, vpc, zone := askedZone(t)
	r.Fail(sandbox.Fault{Action: authorize, Code: "ConcurrentModification", Times: 2})
	r.Fail(sandbox.Fault{Action: associate, Code: "PriorRequestNotComplete", Times: 2})
	r.Fail(sandbox.Fault{Action: deauthorize, After: true, Times: 1})
	r.Sweep()
	r.Expect(link.Connected, vpc)
	expectZones(r, vpc, zone)
	r.ExpectQuiet()
}

func TestTheAuthorizationGoesWhateverStopsTheAssociation(t *testing.T) {
	t.Run("a refusal", func(t *testing.T) {
		r, vpc, _ := askedZone(t)
		r.Fail(sandbox.Fault{Action: associate, Code: "AccessDenied"})
		r.Sweep()
		r.Expect(link.Blocked, vpc, "route53:"+associate)
		expectZones(r, vpc)
	})
	for name, meanwhile := range map[string]func(*rig.Rig, *sandbox.VPC, *sandbox.Zone){
		"a bad tag":      func(_ *rig.Rig, v *sandbox.VPC, _ *sandbox.Zone) { v.Tag("peerage:zones", "a/b/c") },
		"a lost consent": func(_ *rig.Rig, _ *sandbox.VPC, z *sandbox.Zone) { z.Untag("peerage:allow") },
		"a deleted VPC":  func(_ *rig.Rig, v *sandbox.VPC, _ *sandbox.Zone) { v.Delete() },
		"an account is shut": func(r *rig.Rig, _ *sandbox.VPC, _ *sandbox.Zone) {
			clear(r.Account(A).Roles)
			r.Account(A).RemakeRole(sandbox.MemberRole)
		},
	} {
		t.Run("an outage, and then "+name, func(t *testing.T) {
			r, vpc, zone := askedZone(t, "timing: {grace: 1h}")
			mend := r.Fail(sandbox.Fault{Action: associate})
			_, err := r.Try("{}")
			r.Must(err)
			if len(zone.Authorized()) != 1 {
				t.Fatal("the outage has left no authorization to clean up")
			}
			mend()
			meanwhile(r, vpc, zone)
			r.Sweep()
			expectZones(r, vpc)
		})
	}
}

func TestACallThatNeverTookEffectClaimsNothingLater(t *testing.T) {
	r, vpc, zone := askedZone(t)
	mend := r.Fail(sandbox.Fault{Action: associate})
	_, err := r.Try("{}")
	r.Must(err)
	mend()
	vpc.Tag("peerage:zones:bad", "a/b/c")
	r.Clock.Advance(10 * time.Minute)
	r.Sweep()
	r.Must(zone.Associate(vpc))
	vpc.Untag("peerage:zones:bad")
	vpc.Untag("peerage:zones")
	r.Sweep()
	expectZones(r, vpc, zone)
}

func TestAnUndoneAssociationIsRepairedUntilThatLooksLikeTerraform(t *testing.T) {
	r, vpc, zone := liveZone(t)
	for range 3 {
		r.Must(zone.Disassociate(vpc))
		r.Deliver()
		expectZones(r, vpc, zone)
	}
	if detail, _ := lastChange(r, "add zone-association"); !strings.Contains(detail.By, "assumed-role/Owner") {
		t.Errorf("the repair names %q as its cause", detail.By)
	}
	r.Must(zone.Disassociate(vpc))
	r.Deliver()
	r.Expect(link.Blocked, vpc, "ignore_changes = [vpc]")
	r.ExpectQuiet()
	r.Clock.Advance(time.Hour)
	r.Sweep()
	expectZones(r, vpc, zone)
}

func TestADeletedVPCIsCleanedFromTheZonesSide(t *testing.T) {
	r, vpc, zone := liveZone(t, "timing: {grace: 10m}")
	vpc.Delete()
	r.Deliver()
	expectZones(r, vpc)
	if len(zone.VPCs()) != 1 {
		t.Errorf("the zone has %v", zone.VPCs())
	}
}

func TestADeletedZoneEndsItsLinks(t *testing.T) {
	r, vpc, zone := liveZone(t, "timing: {grace: 10m}")
	zone.Delete()
	r.Sweep()
	r.ExpectChanges()
	r.Expect(link.Waiting, vpc, "no such private zone")
	expectStatus(r, vpc, "waiting 0/1")
}

func TestAZoneThatOnlyOneAccountMissesIsNotGone(t *testing.T) {
	r, vpc, zone := liveZone(t)
	r.Fail(sandbox.Fault{Action: "GetHostedZone", Code: "NoSuchHostedZone"})
	r.Sweep()
	r.Expect(link.Blocked, vpc, "still lists it")
	expectZones(r, vpc, zone)
}

func TestAZonesLastVPCStays(t *testing.T) {
	r, vpc, zone := liveZone(t)
	home := r.VPCs()[0]
	r.Must(zone.Disassociate(home))
	vpc.Untag("peerage:zones")
	r.Sweep()
	r.Expect(link.Blocked, vpc, "is the last VPC", "associate another VPC")
	r.ExpectChanges()
	r.Must(zone.Associate(home))
	r.Deliver()
	expectZones(r, vpc)
}

func TestAWithdrawalNeedsOnlyOneAccount(t *testing.T) {
	t.Run("the VPC's", func(t *testing.T) {
		r, vpc, _ := liveZone(t)
		denyRoute53(r, B)
		r.Sweep()
		r.ExpectChanges()
		vpc.Tag("peerage:zones", "222222222222/other.internal")
		r.Sweep()
		expectZones(r, vpc)
	})
	t.Run("the zone's", func(t *testing.T) {
		r, vpc, zone := liveZone(t)
		r.Fail(sandbox.Fault{Account: A, Code: "AccessDenied"})
		r.Sweep()
		r.ExpectChanges()
		zone.Untag("peerage:allow")
		r.Sweep()
		expectZones(r, vpc)
	})
}

func TestAnAccountThatLeavesKeepsItsZoneLinks(t *testing.T) {
	for _, staying := range []network.Account{A, B} {
		r, vpc, zone := liveZone(t)
		r.Configure(fmt.Sprintf(`accounts: ["%s"]`, staying))
		r.Sweep()
		expectZones(r, vpc, zone)
		r.Order("disconnect", r.Expect(link.Blocked, vpc, "no longer managed"))
		expectZones(r, vpc)
	}
}

func TestARoleWithoutRoute53BlocksOnlyZoneLinks(t *testing.T) {
	for _, account := range []network.Account{A, B} {
		r, vpc, zone := askedZone(t)
		peer := r.VPC(B, 3, "peerage:allow", string(A))
		vpc.Tag("peerage:peer", peer.Ref())
		allow := denyRoute53(r, account)
		r.Sweep()
		r.ExpectJoined(vpc, peer)
		r.Expect(link.Blocked, vpc, "account "+string(account), "deploy it again")
		if status, _ := link.ParseStatus(statusOf(vpc)); status.Connected != 1 || len(status.Digest) != 8 {
			t.Errorf("the status is %q", statusOf(vpc))
		}
		expectZones(r, vpc)
		allow()
		r.Sweep()
		expectZones(r, vpc, zone)
	}
}

func TestAnOutageOfRoute53TakesNoRegionDown(t *testing.T) {
	r := rig.New(t)
	zone := r.VPC(B, 2).AddZone("db.internal", "peerage:allow", "o-ab12cd34ef")
	for i := range 10 {
		r.VPC(rig.Account(i), 10+i, "peerage:zones", zone.Ref())
	}
	r.Configure("organization: {id: o-ab12cd34ef}")
	r.Fail(sandbox.Fault{Action: "ListHostedZonesByVPC"})
	run, err := r.Try("{}")
	r.Must(err)
	if problems := strings.Join(run.Problems, "\n"); problems == "" || strings.Contains(problems, "region") {
		t.Errorf("the problems are %q", problems)
	}
}

func TestAFullZoneNamesItsQuota(t *testing.T) {
	full := func(t *testing.T, limit, vpcs int) (*rig.Rig, *sandbox.VPC, *sandbox.Zone) {
		r := rig.New(t)
		spec := sandbox.ZoneSpec{Account: B, Name: "db.internal", Tags: network.Tags{"peerage:allow": string(A)}}
		for i := range vpcs {
			spec.VPCs = append(spec.VPCs, network.ZoneVPC{Region: rig.East, ID: network.ID(fmt.Sprintf("vpc-%08x", i))})
		}
		zone := r.AddZone(spec)
		zone.Limit = limit
		return r, r.VPC(A, 1, "peerage:zones", dbZone), zone
	}
	t.Run("before any call", func(t *testing.T) {
		r, _, _ := full(t, 300, 299)
		r.VPC(A, 2, "peerage:zones", dbZone)
		r.ExpectPlanComesTrue()
		r.ExpectChanges(authorize, associate, deauthorize)
		r.Expect(link.Blocked, nil, "quota of 300 VPCs")
	})
	t.Run("unless it was raised", func(t *testing.T) {
		r, vpc, zone := full(t, 500, 300)
		r.Sweep()
		expectZones(r, vpc, zone)
	})
	t.Run("when AWS refuses", func(t *testing.T) {
		r, vpc, _ := full(t, 5, 5)
		r.Sweep()
		r.Expect(link.Blocked, vpc, "quota of VPCs for one hosted zone")
		expectZones(r, vpc)
	})
}

// crowd has many VPCs, each in an account of its own, that ask for one zone. Route 53's rates apply.
func crowd(t *testing.T, n int) (*rig.Rig, *sandbox.Zone) {
	r := rig.With(t, sandbox.Options{KeepLog: true, Throttle: true})
	r.Configure("organization: {id: o-ab12cd34ef}", "regions: [us-east-1]", "maxRemovals: 1000")
	zone := r.VPC(B, 0).AddZone("db.internal", "peerage:allow", "o-ab12cd34ef")
	r.TakeEvents()
	for i := range n {
		r.VPC(rig.Account(i), 1, "peerage:zones", dbZone)
	}
	return r, zone
}

func expectNoAnswer(r *rig.Rig, codes ...string) {
	r.T.Helper()
	for _, code := range codes {
		if n := countAnswers(r, code); n > 0 {
			r.T.Errorf("AWS answered %s %d times", code, n)
		}
	}
}

func TestASweepStaysInsideRoute53sRates(t *testing.T) {
	r, zone := crowd(t, 110) // more than a page
	r.Sweep()
	expectCounts(r, map[link.State]int{link.Connected: 110})
	zone.Untag("peerage:allow")
	r.Sweep()
	expectCounts(r, map[link.State]int{link.NeedsApproval: 110})
	expectNoAnswer(r, "Throttling", "ConcurrentModification", "PriorRequestNotComplete")
}

func TestASurveyOfManyZonesStaysInsideTheRates(t *testing.T) {
	r := rig.With(t, sandbox.Options{KeepLog: true, Throttle: true, Latency: 10 * time.Millisecond})
	home := r.VPC(B, 2)
	for i := range 60 {
		r.VPC(A, 10+i, "peerage:zones", home.AddZone(fmt.Sprintf("z%d.internal", i)).Ref())
	}
	r.Plan()
	expectNoAnswer(r, "Throttling")
}

func TestEventsSideBySideChangeAZoneOneAtATime(t *testing.T) {
	r, zone := crowd(t, 12)
	r.Throttle = false
	events := r.TakeEvents()
	r.Clock.Each(len(events), 0, func(i int) {
		if _, err := r.Hub.Run(t.Context(), events[i]); err != nil {
			t.Error(err)
		}
	})
	if len(zone.VPCs()) != 13 || len(zone.Authorized()) > 0 {
		t.Fatalf("the zone has %v, and authorizes %v\n%s", zone.VPCs(), zone.Authorized(), r.Status())
	}
	expectNoAnswer(r, "ConcurrentModification", "PriorRequestNotComplete")
}

func TestAQueueOfZonesHoldsUpNoPeeringAndNoRemoval(t *testing.T) {
	r, zone := crowd(t, 1)
	r.Sweep()
	leaving := r.VPCs()[1]
	leaving.Untag("peerage:zones")
	for i := range 5 {
		r.VPC(rig.Account(0), 10+i, "peerage:zones", dbZone)
	}
	a, b := r.VPC(A, 1), r.VPC(B, 3, "peerage:allow", string(A))
	a.Tag("peerage:peer", b.Ref())
	afterFirst(r, authorize, func() {
		if zone.Answers(leaving) || !strings.HasPrefix(statusOf(a), "connected") {
			t.Error("a new association came first")
		}
	})
	r.Sweep()
	expectCounts(r, map[link.State]int{link.Connected: 6, link.Removed: 1})
}
