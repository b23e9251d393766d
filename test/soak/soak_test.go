package soak

import (
	"flag"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"github.com/peerage/peerage/internal/clock"
)

var (
	long  = flag.Bool("long", false, "try every crash point, 12,000 histories, and the mutants")
	seeds = flag.Int("seeds", 0, "how many histories of each family to play (default: a few, or thousands with -long)")
	first = flag.Int("first", 1, "the first history's seed")
	seed  = flag.Int("seed", -1, "replay one history, and print its whole trace")
	point = flag.Int("point", -1, "replay one crash point of each phase that -run picks, and print its whole trace")
	most  = flag.Int("failures", 3, "stop a test after this many failures")
	only  = flag.String("only", "", "report only the failures whose first line matches this regular expression")
)

const shortTrace = 40

func replaying() bool { return *seed >= 0 || *point >= 0 }

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // worlds are small and short-lived
	m.Run()
}

// try plays n worlds on every core. Each comes with the flag that replays it.
func try(t *testing.T, n int, play func(i int) (j *journal, replay string)) {
	var failures atomic.Int64
	wanted := regexp.MustCompile("^.*(?:" + *only + ")")
	clock.Real{}.Each(n, runtime.GOMAXPROCS(0), func(i int) {
		if failures.Load() >= int64(*most) {
			return
		}
		switch j, replay := play(i); {
		case replaying() && j.failure != "":
			t.Error("\n" + j.report(math.MaxInt))
		case replaying():
			t.Log("\n" + j.report(math.MaxInt))
		case j.failure != "" && wanted.MatchString(j.failure):
			failures.Add(1)
			t.Errorf("\n%s\nreplay with: go test ./test/soak -run '%s' %s", j.report(shortTrace), t.Name(), replay)
		}
	})
}

// seedsToPlay returns the first seed and how many to play, given a family's two default sizes.
func seedsToPlay(quick, full int) (from, n int) {
	switch {
	case *seed >= 0:
		return *seed, 1
	case *seeds > 0:
		return *first, *seeds
	case *long:
		return *first, full
	}
	return *first, quick
}

func TestHistories(t *testing.T) {
	from, n := seedsToPlay(60, 10000)
	var calls, raced atomic.Int64
	try(t, n, func(i int) (*journal, string) {
		h := newHistory(uint64(from + i))
		h.play()
		calls.Add(int64(h.Count("", "")))
		raced.Add(int64(h.raced))
		return &h.journal, fmt.Sprint("-seed ", from+i)
	})
	t.Logf("seeds %d to %d: %d calls; %d foreign things were lost in a race that AWS leaves open", from, from+n-1, calls.Load(), raced.Load())
}

func TestEstateHistories(t *testing.T) {
	from, n := seedsToPlay(6, 2000)
	var calls atomic.Int64
	try(t, n, func(i int) (*journal, string) {
		e := newEstate(uint64(from + i))
		e.play()
		calls.Add(int64(e.Count("", "")))
		return &e.journal, fmt.Sprint("-seed ", from+i)
	})
	t.Logf("seeds %d to %d: %d calls", from, from+n-1, calls.Load())
}

func TestAnEstateReplaysExactly(t *testing.T) {
	a, b := newEstate(1), newEstate(1)
	a.play()
	b.play()
	if a.report(math.MaxInt) != b.report(math.MaxInt) || a.Snapshot() != b.Snapshot() {
		t.Errorf("one seed gave two histories:\n%s\n\n%s", a.report(math.MaxInt), b.report(math.MaxInt))
	}
}

func TestAHistoryReplaysExactly(t *testing.T) {
	for seed := range uint64(5) {
		a, b := newHistory(seed), newHistory(seed)
		a.play()
		b.play()
		if a.report(math.MaxInt) != b.report(math.MaxInt) || a.Count("", "") != b.Count("", "") || a.Snapshot() != b.Snapshot() {
			t.Errorf("seed %d gave two histories:\n%s\n\n%s", seed, a.report(math.MaxInt), b.report(math.MaxInt))
		}
	}
}

// quickPoints is how many crash points of each phase the quick slice tries, evenly spread.
const quickPoints = 6

func TestCrashAtEveryPoint(t *testing.T) {
	for _, s := range stories {
		for _, phase := range phases {
			t.Run(s.name+"/"+phase, func(t *testing.T) {
				w, calls := s.tell(phase, crash{})
				if w.failure != "" {
					t.Fatalf("with no crash:\n%s", w.report(shortTrace))
				}
				crashes := crashesOf(calls)
				points := pointsToTry(len(crashes))
				try(t, len(points), func(i int) (*journal, string) {
					w, _ := s.tell(phase, crashes[points[i]])
					return &w.journal, fmt.Sprint("-point ", points[i])
				})
				t.Logf("%d calls, %d of %d crash points", len(calls), len(points), len(crashes))
			})
		}
	}
}

func pointsToTry(all int) (points []int) {
	step := all/quickPoints | 1 // odd, so that every way to die gets its turn
	switch {
	case *point >= all:
		return nil
	case *point >= 0:
		return []int{*point}
	case *long:
		step = 1
	}
	for p := step / 2; p < all; p += step {
		points = append(points, p)
	}
	return points
}
