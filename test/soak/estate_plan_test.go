package soak

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/peerage/peerage/test/rig"
)

func TestThePlansOfEstatesComeTrue(t *testing.T) {
	from, n := seedsToPlay(8, 500)
	var plans, races atomic.Int64
	try(t, n, func(i int) (*journal, string) {
		e := newEstate(uint64(from + i))
		e.open()
		for range episodes {
			plans.Add(1)
			if err := e.checkPlan(); errors.Is(err, rig.ErrTiming) {
				races.Add(1)
			} else if err != nil {
				e.fail("untrue plan: %v", err)
				break
			}
			for range 1 + e.random.IntN(3) {
				e.move()
			}
		}
		return &e.journal, fmt.Sprint("-seed ", from+i)
	})
	t.Logf("%d plans, of which %d noted a race that went the other way", plans.Load(), races.Load())
}

func (e *estate) checkPlan() error {
	e.vendorAnswers()
	e.Clock.Advance(61 * time.Minute)
	promise := rig.Promise{Org: e.Org, Env: e.steps, Run: e.sweep}
	return promise.Check(context.Background())
}
