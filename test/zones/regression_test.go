package zones

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// Each of these is a fault that the soak has found. The model judges them too.

// inSegment returns a stage at rest whose VPC has the zone of its segment.
func inSegment(t *testing.T, grace time.Duration) stage {
	s := newStage(t)
	s.design.grace = grace
	s.play(listInSegment)
	s.play(join)
	s.rest()
	return s
}

func admit(principals ...string) func(stage) {
	return func(s stage) {
		s.design.segments["prod"] = segment{allow: principals, zones: s.design.segments["prod"].zones}
		s.deploy()
	}
}

func TestAVPCThatIsBackInItsSegmentKeepsItsZones(t *testing.T) {
	for name, changes := range map[string][2]func(stage){
		"by its tag":   {leave, join},
		"by the allow": {admit(string(rig.B)), admit(string(rig.A))},
	} {
		t.Run(name, func(t *testing.T) {
			s := inSegment(t, 10*time.Minute)
			s.play(changes[0])
			s.Sweep()
			s.Expect(link.Removing, s.asker.VPC)
			s.play(changes[1])
			s.ResetCalls()
			s.rest()
			if n := s.Count("", "DisassociateVPCFromHostedZone"); n > 0 {
				t.Errorf("the zone was removed %d times", n)
			}
		})
	}
}

func TestASegmentsZoneWaitsForAnAttachmentWhoseRunDied(t *testing.T) {
	s := inSegment(t, 0)
	s.play(leave)
	mend := s.After(func(c *sandbox.Call) error {
		if c.Action == "DeleteResourceShare" {
			return executionDies.strike(c)
		}
		return nil
	})
	_, _ = s.Try("{}") // it dies
	mend()
	s.play(join)
	s.Clock.Advance(interval)
	s.Sweep()
	if !s.zone.Answers(s.asker.VPC) {
		t.Errorf("the zone did not follow the attachment\n%s", s.Status())
	}
}

func TestAZoneThatATagAsksForDoesNotWaitForASegment(t *testing.T) {
	s := inSegment(t, 0)
	s.play(ask)
	s.asker.segmentMistyped = true
	s.asker.Tag("peerage:transit", "core//prod")
	s.Sweep()
	s.Must(s.zone.Disassociate(s.asker.VPC))
	s.rest()
	s.Expect(link.Connected, s.asker.VPC)
}

func TestThePlanSaysThatEitherOfTwoNamesakesMayWin(t *testing.T) {
	s := newStage(t)
	// Both wait for a third, so that the first survey admits neither.
	third := s.addZone(rig.A, "db.internal")
	third.allow(string(rig.A))
	s.asker.ask(byID(third))
	s.did("people act")
	s.rest()
	s.asker.ask(byID(s.zone), byID(s.twin))
	var notes string
	for _, l := range s.Plan().Links {
		notes += fmt.Sprint(l.Notes)
	}
	if !strings.Contains(notes, "may refuse that one instead") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestApproveTakesBackADisconnectThatIsStuck(t *testing.T) {
	s := newStage(t)
	s.play(ask)
	s.rest()
	s.Must(s.zone.Disassociate(s.zone.first))
	s.order("disconnect", pair{s.asker, s.zone})
	s.Expect(link.Blocked, s.asker.VPC, "peerage approve", "the last VPC")
	s.order("approve", pair{s.asker, s.zone})
	s.Expect(link.Connected, s.asker.VPC)
}

func TestAZoneThatIsMadeAgainIsAssociatedByItsEvents(t *testing.T) {
	s := newStage(t)
	s.play(ask)
	s.rest()
	s.zone.Delete()
	s.did("the zone is deleted")
	s.deliverAll()
	s.addZone(rig.B, "db.internal").allow(string(rig.A))
	s.did("the zone is made again")
	s.deliverAll()
	s.checkAssociations()
}

func TestGraceStartsAnewThoughTheZoneCannotBeRead(t *testing.T) {
	s := newStage(t)
	s.design.grace = 10 * time.Minute
	s.deploy()
	s.play(ask)
	s.rest()
	s.setShut(rig.B, true)
	s.play(stopAsking)
	s.Sweep()
	s.play(ask)
	s.rest()
	s.play(stopAsking)
	s.Sweep()
	s.Expect(link.Removing, s.asker.VPC, "stays untouched")
}

func TestGraceStartsAnewThoughTheLinkIsPaused(t *testing.T) {
	s := newStage(t)
	s.design.grace = 10 * time.Minute
	s.deploy()
	s.play(ask)
	s.rest()
	s.play(stopAsking)
	s.Sweep()
	s.order("pause", pair{s.asker, s.zone})
	s.play(ask)
	s.rest()
	s.play(stopAsking)
	s.order("resume", pair{s.asker, s.zone})
	s.Expect(link.Removing, s.asker.VPC, "stays untouched")
}
