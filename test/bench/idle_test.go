package bench

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

// idleSweep is what one sweep takes when it has nothing to do.
type idleSweep struct {
	simulated, real time.Duration
	calls           int
	// events are the calls that CloudTrail records. It has an AssumeRole in both accounts.
	events  int
	dollars float64
}

// sweepIdle runs a sweep on a hub that has no session.
func sweepIdle(t *testing.T, r *rig.Rig, regions []network.Region, start func()) idleSweep {
	deploy(r, regions)
	began, wall := r.Clock.Now(), time.Now()
	start()
	s := idleSweep{simulated: r.Clock.Now().Sub(began), real: time.Since(wall), calls: calls(r)}
	s.events = s.calls + r.Count(sandbox.ServiceSTS, "") + r.Count(sandbox.ServiceOrganizations, "")
	s.dollars = dollars(r) + s.real.Seconds()*perGBSecond
	if r.Writes() > 0 || r.Hub.Machine.Stats().Functions[statemachine.LinkFunction].Invocations > 0 {
		t.Fatal("an idle sweep wrote or started something")
	}
	return s
}

func measureIdleSweeps(t *testing.T, name string, r *rig.Rig, regions []network.Region) {
	whole := sweepIdle(t, r, regions, func() { r.Sweep() })
	expectWithinLimits(t, name+", idle", r.Hub.Machine.Stats())
	quick := sweepIdle(t, r, regions, func() { r.ScheduledSweep() })
	for _, s := range []struct {
		idleSweep
		name string
	}{{whole, name + ": idle sweep of everything"}, {quick, name + ": idle quick sweep"}} {
		atMost(t, s.name, s.simulated.Seconds(), 600, " s")
		show(s.name+": calls and real time", fmt.Sprintf("%d, %.2f s", s.calls, s.real.Seconds()), "")
	}
	showMonth(name, whole, quick)
	if *full {
		// By default Go lets the heap grow to twice what is live.
		atMost(t, name+": twice the peak live heap of one invocation", int(2*peakOfSweep(t, r)), 512, " MiB")
	}
}

// peakOfSweep returns the most live heap, in MiB, of one invocation of the sweep function. Parts run side by side in the
// simulator's one process, so it notes a sweep's invocations, and repeats alone the first two, one from the middle and the last.
func peakOfSweep(t *testing.T, r *rig.Rig) (peak float64) {
	function := r.Hub.Machine.Functions[statemachine.SweepFunction]
	var payloads [][]byte
	r.Hub.Machine.Functions[statemachine.SweepFunction] = func(ctx context.Context, payload []byte) ([]byte, error) {
		payloads = append(payloads, payload)
		return function(ctx, payload)
	}
	r.Sweep()
	last := len(payloads) - 1
	for _, i := range slices.Compact([]int{0, min(1, last), max(min(1, last), last/2), last}) {
		peak = max(peak, heapAddedBy(func() {
			if _, err := function(t.Context(), payloads[i]); err != nil {
				t.Fatal(err)
			}
		}))
	}
	return peak
}

func liveHeap() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / (1 << 20)
}

// heapAddedBy returns the most live heap, in MiB, that some work adds to the sandbox's own.
func heapAddedBy(work func()) float64 {
	const mebibytesPerLook = 16
	runtime.GC()
	base := liveHeap()
	defer debug.SetGCPercent(debug.SetGCPercent(min(10, 1+int(100*mebibytesPerLook/base))))
	done, most := make(chan struct{}), make(chan float64, 1)
	go func() {
		for highest := base; ; highest = max(highest, liveHeap()) {
			select {
			case <-done:
				most <- highest
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	work()
	close(done)
	return <-most - base
}
