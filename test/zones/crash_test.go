package zones

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// stage has a VPC in one account, and two zones of one name in others, both of which allow it.
type stage struct {
	*estate
	asker      *vpc
	zone, twin *zone
}

// story is a change whose run meets a crash. Each regret is something that people may do between that and the next sweep.
type story struct {
	name          string
	setUp, change func(stage)
	regrets       []func(stage)
}

func nothing(stage)        {}
func ask(s stage)          { s.asker.ask(byName(s.zone)) }
func askForTwin(s stage)   { s.asker.ask(byID(s.twin)) }
func stopAsking(s stage)   { s.asker.ask() }
func stopAllowing(s stage) { s.zone.allow(); s.twin.allow() }
func join(s stage)         { s.asker.join("prod") }
func leave(s stage)        { s.asker.join("") }

func listInSegment(s stage) {
	s.addGateway()
	s.asker.Subnets[0].Tag("peerage:attach", "true")
	s.design.segments["prod"] = segment{allow: []string{string(rig.A)}, zones: []reference{byName(s.zone)}}
	s.deploy()
}

func unlist(s stage) {
	s.design.segments["prod"] = segment{allow: []string{string(rig.A)}}
	s.deploy()
}

var stories = []story{
	{"associate", nothing, ask, []func(stage){nothing, stopAsking, stopAllowing}},
	{"remove", ask, stopAsking, []func(stage){nothing, ask, stopAllowing}},
	{"swap", ask, askForTwin, []func(stage){nothing, ask, stopAsking, stopAllowing}},
	{"join", listInSegment, join, []func(stage){nothing, leave, unlist}},
	{"leave", func(s stage) { listInSegment(s); join(s) }, leave, []func(stage){nothing, join}},
}

// crash is a mishap at one of a sweep's AWS and ledger calls, which count from 1. With 0, nothing goes wrong.
type crash struct {
	call      int
	performed bool
	mishap    mishap
	regret    int
}

// crashes lists one before and one after each call. A write gets every mishap with every regret.
// A read changes nothing, so neighbouring reads take those in turn.
func (st story) crashes(calls []*sandbox.Call) (all []crash) {
	ways := len(mishaps) * len(st.regrets)
	for i, call := range calls {
		for side, performed := range []bool{false, true} {
			for way := range ways {
				if call.Mutating || way == (i+side*ways/2)%ways {
					all = append(all, crash{call: i + 1, performed: performed, mishap: mishaps[way%len(mishaps)], regret: way / len(mishaps)})
				}
			}
		}
	}
	return all
}

func newStage(t *testing.T) stage {
	s := stage{estate: newEstate(t, sandbox.Options{Seed: 1})}
	s.asker = s.addVPC(rig.A, rig.East)
	s.zone = s.addZone(rig.B, "db.internal")
	s.twin = s.addZone(rig.C, "db.internal")
	s.zone.allow(string(rig.A))
	s.twin.allow(string(rig.A))
	s.deploy()
	return s
}

func (s stage) play(change func(stage)) {
	change(s)
	s.did("people act")
}

// tell plays the story with one crash, and returns the calls of the sweep that met it.
func (st story) tell(t *testing.T, at crash) []*sandbox.Call {
	s := newStage(t)
	s.play(st.setUp)
	s.Sweep()
	s.Clock.Advance(interval)
	s.catchUp(s.Clock.Now())
	s.play(st.change)
	calls := s.sweepUntil(at, func() { s.play(st.regrets[at.regret]) })
	s.rest()
	if len(s.Trespasses) > 0 {
		t.Error(s.Trespasses)
	}
	return calls
}

// sweepUntil runs a sweep that meets the crash, and calls `then` at once, before any retry.
func (e *estate) sweepUntil(at crash, then func()) (calls []*sandbox.Call) {
	struck, ended := false, false
	strike := func(c *sandbox.Call, performed bool) error {
		if at.call == 0 || len(calls) < at.call || c != calls[at.call-1] || performed != at.performed {
			return nil
		}
		struck = true
		e.log("  at %s in %s (performed: %t), %s", c.Action, processOf(c).Step, performed, at.mishap)
		return at.mishap.strike(c)
	}
	defer e.Before(func(c *sandbox.Call) error {
		if processOf(c) != nil {
			calls = append(calls, c)
		}
		return strike(c, false)
	})()
	defer e.After(func(c *sandbox.Call) error { return strike(c, true) })()

	e.Clock.Go(func() {
		_, _ = e.Try("{}") // the checks judge what it did
		ended = true
	})
	for !struck && !ended {
		e.Clock.Advance(50 * time.Millisecond)
	}
	if at.call > 0 && !struck {
		e.fail("the sweep made only %d calls", len(calls))
	}
	then()
	e.Clock.Wait()
	return calls
}

// quickStride is a prime, so that the quick slice takes every mishap and regret.
const quickStride = 61

func TestCrashAtEveryCall(t *testing.T) {
	for _, st := range stories {
		t.Run(st.name, func(t *testing.T) {
			t.Parallel()
			calls := st.tell(t, crash{})
			crashes := st.crashes(calls)
			for i, at := range crashes {
				if *long || i%quickStride == 0 {
					t.Run(fmt.Sprint("point ", i), func(t *testing.T) { st.tell(t, at) })
				}
			}
			t.Logf("%d calls, %d crash points", len(calls), len(crashes))
		})
	}
}
