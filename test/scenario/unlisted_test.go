package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// lateListing is a link whose reads of one kind are behind.
type lateListing struct {
	name string
	// reads starts the names of the calls that are behind, and create is the call that makes what they list.
	reads, create string
	// prepare makes everything but the tag that asks for the link, and returns the resource that is to have it.
	prepare func(*testing.T) (r *rig.Rig, asker *sandbox.Resource, key, value string)
}

func unsharedSubnet(t *testing.T) (*rig.Rig, *sandbox.Resource, string, string) {
	r := rig.New(t)
	return r, &r.VPC(A, 1).Subnets[0].Resource, "peerage:share", string(B)
}

func unattachedSpoke(t *testing.T) (*rig.Rig, *sandbox.Resource, string, string) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	return r, &attachable(r.VPC(A, 1)).Resource, "peerage:transit", "core/prod"
}

func unattachedOutsider(t *testing.T) (*rig.Rig, *sandbox.Resource, string, string) {
	r, asker, key, value := unattachedSpoke(t)
	r.Account(A).Leave()
	return r, asker, key, value
}

func unpeeredPair(t *testing.T) (*rig.Rig, *sandbox.Resource, string, string) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2, "peerage:allow", string(A))
	b.AddGroup("db").Tag("peerage:ingress", "5432 from "+string(a.ID))
	return r, &a.Resource, "peerage:peer", b.Ref()
}

var lateListings = []lateListing{
	{"a subnet's share", "GetResourceShare", "CreateResourceShare", unsharedSubnet},
	{"a share's parts", "GetResourceShareAssociations", "CreateResourceShare", unsharedSubnet},
	{"a gateway's share", "GetResourceShare", "CreateResourceShare", unattachedSpoke},
	{"a share with an outsider", "GetResourceShare", "CreateResourceShare", unattachedOutsider},
	{"a peering", "DescribeVpcPeeringConnections", "CreateVpcPeeringConnection", unpeeredPair},
	{"an attachment", "DescribeTransitGatewayVpcAttachments", "CreateTransitGatewayVpcAttachment", unattachedSpoke},
	{"routes", "DescribeRouteTables", "CreateRoute", unpeeredPair},
	{"a rule", "DescribeSecurityGroups", "AuthorizeSecurityGroupIngress", unpeeredPair},
}

// lagging is a lateListing under way, with the tag just set.
type lagging struct {
	*rig.Rig
	lateListing
	before        string
	ask, withdraw func()
}

func (l lateListing) start(t *testing.T, lag time.Duration) lagging {
	r, asker, key, value := l.prepare(t)
	r.Clock.Advance(time.Hour)
	r.MaxLag = link.AppearTime
	r.Before(func(c *sandbox.Call) error {
		if strings.HasPrefix(c.Action, l.reads) {
			c.Stale = lag
		}
		return nil
	})
	s := lagging{Rig: r, lateListing: l, before: r.Snapshot(), ask: func() { asker.Tag(key, value) }, withdraw: func() { asker.Untag(key) }}
	s.ask()
	return s
}

func forEachLag(t *testing.T, test func(lagging)) {
	for _, l := range lateListings {
		for _, lag := range []time.Duration{10 * time.Second, 30 * time.Second, 2 * time.Minute, 4 * time.Minute} {
			t.Run(fmt.Sprint(l.name, " ", lag), func(t *testing.T) { test(l.start(t, lag)) })
		}
	}
}

// sweepUntil sweeps every 20 seconds until the link has a state, and never needs a person on the way.
func (s lagging) sweepUntil(state link.State) {
	s.T.Helper()
	for range 100 {
		s.Sweep()
		got := s.Records()[0].State
		if got == state {
			return
		}
		if !slices.Contains([]link.State{link.Waiting, link.Removing}, got) {
			s.T.Fatalf("on the way to %s:\n%s", state, s.Status())
		}
		s.Clock.Advance(20 * time.Second)
	}
	s.T.Fatalf("it never became %s:\n%s", state, s.Status())
}

func (s lagging) expectNothingLeft() {
	s.T.Helper()
	s.withdraw()
	s.sweepUntil(link.Removed)
	s.Clock.Advance(10 * time.Minute)
	s.ExpectNetwork(s.before)
}

// expectNoSecond fails as soon as there are two shares, peerings or attachments.
func (s lagging) expectNoSecond() {
	s.After(func(*sandbox.Call) error {
		if len(s.Shares()) > 1 || len(s.Peerings()) > 1 || len(s.VPCs()[0].Attachments()) > 1 {
			s.T.Fatalf("something was made twice: %q", s.Changes())
		}
		return nil
	})
}

// dieAt ends the first run at the call that makes the resource: just before it, or once it has taken effect.
func (s lagging) dieAt(after bool) {
	s.T.Helper()
	stop := s.Fail(sandbox.Fault{Action: s.create, Status: 503, After: after})
	_, err := s.Try("{}")
	s.Must(err)
	stop()
}

func TestALateListingMakesNothingTwiceAndLeavesNothingBehind(t *testing.T) {
	forEachLag(t, func(s lagging) {
		s.expectNoSecond()
		s.sweepUntil(link.Connected)
		s.Sweep() // routes and rules are not read again in the run that makes them
		s.sweepUntil(link.Connected)
		s.expectNothingLeft()
	})
}

func TestWhatIsWithdrawnBeforeItIsListedStillGoes(t *testing.T) {
	forEachLag(t, func(s lagging) {
		stop := s.After(func(c *sandbox.Call) error {
			if c.Action == s.create && c.Performed {
				s.withdraw()
			}
			return nil
		})
		s.Sweep()
		stop()
		s.expectNothingLeft()
	})
}

func TestALostAnswerAndALateListingMakeNothingTwice(t *testing.T) {
	forEachLag(t, func(s lagging) {
		s.expectNoSecond()
		s.dieAt(true)
		s.sweepUntil(link.Connected)
		s.expectNothingLeft()
	})
}

func TestWhatIsWithdrawnAfterALostAnswerStillGoes(t *testing.T) {
	forEachLag(t, func(s lagging) {
		s.dieAt(true)
		s.expectNothingLeft()
	})
}

func TestACallThatWasNeverMadeStallsNoLink(t *testing.T) {
	for _, l := range lateListings {
		t.Run(l.name, func(t *testing.T) {
			s := l.start(t, 0)
			s.dieAt(false)
			s.Sweep()
			s.Expect(link.Connected, nil)
		})
	}
}

func TestARunPollsOnlyBrieflyForAShare(t *testing.T) {
	s := lateListings[0].start(t, 4*time.Minute)
	started := s.Clock.Now()
	s.Sweep()
	s.Expect(link.Waiting, nil, "waiting for AWS to list the new share")
	s.withdraw()
	s.Sweep()
	s.Expect(link.Removing, nil, "waiting for AWS to list the new share")
	if took := s.Clock.Now().Sub(started); took > 90*time.Second {
		t.Errorf("the two runs took %s of simulated time", took)
	}
}

func TestWhatAWSListsAsEndedNeedsNoWait(t *testing.T) {
	deleteShare := func(r *rig.Rig) { r.Must(onlyShare(r).Delete()) }
	deletePeering := func(r *rig.Rig) { r.Must(r.VPCs()[0].Peerings()[0].Delete(r.VPCs()[0])) }
	takeGroup := func(r *rig.Rig) { r.VPCs()[1].Group("db").Delete() }
	for _, c := range []struct {
		lateListing
		end      func(*rig.Rig)
		repaired bool
	}{{lateListings[0], deleteShare, true}, {lateListings[4], deletePeering, true}, {lateListings[7], takeGroup, false}} {
		t.Run(c.name, func(t *testing.T) {
			s := c.start(t, 0)
			s.Sweep()
			if c.repaired {
				c.end(s.Rig)
				s.Sweep()
				s.Expect(link.Connected, nil)
			}
			c.end(s.Rig)
			s.withdraw()
			s.Sweep()
			s.Expect(link.Removed, nil)
		})
	}
}

func TestARemovalWhoseAnswerIsLostNeedsNoWait(t *testing.T) {
	s := lateListings[6].start(t, 0)
	s.Sweep()
	s.withdraw()
	s.Fail(sandbox.Fault{Action: "DeleteRoute", Status: 503, After: true, Times: 1})
	s.Sweep()
	s.Expect(link.Removed, nil)
}

func TestALinkThatStaysWaitsForARouteThatItNoLongerWants(t *testing.T) {
	s := lateListings[6].start(t, 4*time.Minute)
	a, b := s.VPCs()[0], s.VPCs()[1]
	s.Sweep()
	s.Clock.Advance(2 * time.Minute)
	a.Tag("peerage:cidrs", "10.1.0.0/17")
	s.sweepUntil(link.Connected)
	for _, route := range b.Routes() {
		if route.Destination.String() == "10.1.0.0/16" {
			t.Errorf("the link is connected, and %s is left", route)
		}
	}
}

func TestARouteThatWasJustReplacedIsNotTakenForAnothers(t *testing.T) {
	s := lateListings[6].start(t, 2*time.Minute)
	a := s.VPCs()[0]
	s.Sweep()
	s.Clock.Advance(time.Hour)
	s.Must(a.Peerings()[0].Delete(a))
	s.Sweep()
	s.Clock.Advance(30 * time.Second)
	s.Sweep()
	s.Expect(link.Waiting, a, "waiting for AWS to list the new route")
	s.expectNothingLeft()
}

// The listing still shows the link's last share when the answer about its next one is lost.
func TestAnEarlierShareIsNotTakenForTheOneWhoseAnswerWasLost(t *testing.T) {
	s := lateListings[0].start(t, 2*time.Minute)
	s.sweepUntil(link.Connected)
	s.withdraw()
	s.sweepUntil(link.Removed)
	s.ask()
	s.dieAt(true)
	s.Sweep()
	s.Clock.Advance(10 * time.Minute)
	s.Sweep()
	s.expectNothingLeft()
}
