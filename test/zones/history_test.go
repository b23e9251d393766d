package zones

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/sandbox"
)

var (
	long  = flag.Bool("long", false, "try many histories, and every crash point")
	seed  = flag.Uint64("seed", 0, "try only this seed, and print its journal")
	first = flag.Uint64("first", 1, "the first seed")
	seeds = flag.Uint64("seeds", 0, "how many seeds to try")
)

// eachSeed runs a subtest for so many seeds, or with -long, for so many more.
func eachSeed(t *testing.T, usually, atLength uint64, try func(*estate)) {
	from, count := *first, usually
	switch {
	case *seed != 0:
		from, count = *seed, 1
	case *seeds != 0:
		count = *seeds
	case *long:
		count = atLength
	}
	for n := from; n < from+count; n++ {
		t.Run(fmt.Sprint("seed ", n), func(t *testing.T) {
			t.Parallel()
			try(randomEstate(t, n))
		})
	}
}

func TestHistories(t *testing.T) {
	eachSeed(t, 20, 1000, func(e *estate) {
		for range 5 {
			e.playRound()
			e.rest()
		}
		e.withdrawAll()
		e.rest()
		e.checkNothingIsClaimed()
	})
}

func TestPlansComeTrue(t *testing.T) {
	eachSeed(t, 5, 200, func(e *estate) {
		e.StaleRate = 0
		e.rough = false
		for range 5 {
			for range 1 + e.random.IntN(4) {
				e.playRandomMove()
			}
			e.Clock.Advance(time.Hour)
			e.ExpectPlanComesTrue()
			e.checkAtRest()
		}
	})
}

func randomEstate(t *testing.T, n uint64) *estate {
	e := newEstate(t, sandbox.Options{Seed: n, Quirks: sandbox.QuirksFor(n)})
	e.rough = e.oneIn(2)
	e.Throttle = e.oneIn(3)
	e.PageSize = pick(e.random, []int{0, 0, 1, 2})
	if e.oneIn(2) {
		e.Stale = time.Second
		e.StaleRate = 0.3
	}
	e.design.grace = pick(e.random, []time.Duration{0, time.Minute, 10 * time.Minute})
	e.design.maxRemovals = pick(e.random, []int{1, 2, 100})
	for range 3 + e.random.IntN(2) {
		e.addRandomVPC()
	}
	for range 3 + e.random.IntN(2) {
		e.addAllowingZone(pick(e.random, owners), pick(e.random, zoneNames))
	}
	if e.oneIn(2) {
		e.addGateway()
		for _, name := range segments {
			e.design.segments[name] = segment{allow: list.Texts(units), zones: []reference{e.someReference(e.someZone())}}
		}
	}
	e.deploy()
	for range 3 {
		e.askForZone()
		e.changeSegment()
	}
	return e
}

// playRound has people act while runs are under way.
func (e *estate) playRound() {
	if e.rough {
		defer e.Before(e.trouble)()
		defer e.After(e.trouble)()
	}
	for range pick(e.random, []int{1, 1, 3, 6, 10}) {
		e.playRandomMove()
		e.scatterEvents()
		if e.oneIn(3) {
			e.log("a sweep starts")
			e.start("{}", 0)
		}
		pause := pick(e.random, []time.Duration{time.Second, 3 * time.Second, 10 * time.Second, time.Minute, 15 * time.Minute})
		e.Clock.Advance(time.Duration(e.random.Int64N(int64(pause))))
	}
	e.Clock.Wait()
}

// scatterEvents loses some events, and delivers the others at once, late or twice.
func (e *estate) scatterEvents() {
	for _, event := range e.TakeEvents() {
		for range pick(e.random, []int{0, 1, 1, 1, 2}) {
			e.start(string(event), pick(e.random, []time.Duration{0, 0, 0, 2 * time.Second, 5 * time.Minute}))
		}
	}
}

// trouble strikes writes to Route 53 far more often than other calls.
func (e *estate) trouble(c *sandbox.Call) error {
	odds := 200
	if c.Service == sandbox.ServiceRoute53 {
		odds = 60
		if c.Mutating {
			odds = 8
		}
	}
	switch {
	case processOf(c) == nil || !e.oneIn(odds):
		return nil
	case c.Service == sandbox.ServiceRoute53 && !c.Performed && e.oneIn(3):
		return sandbox.Error("Throttling", "Rate exceeded")
	}
	m := pick(e.random, mishaps)
	e.log("  at %s in %s (performed: %t), %s", c.Action, processOf(c).Step, c.Performed, m)
	return m.strike(c)
}

// withdrawAll takes back every wish, and all that could keep a link from going.
func (e *estate) withdrawAll() {
	for _, account := range owners {
		e.setShut(account, false)
	}
	for _, z := range e.zones {
		if z.Exists() && z.Private && !z.Answers(z.first) {
			e.Must(z.Associate(z.first))
		}
	}
	for _, v := range list.Where(e.vpcs, func(v *vpc) bool { return v.Exists() }) {
		v.join("")
		e.retag(v)
	}
	e.design.entries = nil
	e.deploy()
	for _, p := range list.Where(e.pairs(), func(p pair) bool { return e.notes(p).paused != no }) {
		e.order("resume", p)
	}
}

func (e *estate) checkNothingIsClaimed() {
	for _, record := range e.Records() {
		if record.Key.Zone.ID != "" && len(record.Claims) > 0 {
			e.fail("%s still claims %v\n%s", record.Key, record.Claims, e.Status())
		}
	}
}
