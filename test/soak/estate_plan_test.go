package soak

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	known "github.com/peerage/peerage/internal/world" // this package has a world of its own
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
	if err := e.checkSurveyAgainstRuns(); err != nil {
		return err
	}
	promise := rig.Promise{Org: e.Org, Env: e.steps, Run: e.sweep}
	return promise.Check(context.Background())
}

// checkSurveyAgainstRuns plans each attachment as a survey does, by the outline of the network, and as its own run does.
func (e *estate) checkSurveyAgainstRuns() error {
	ctx := context.Background()
	survey := &steps.Loader{Env: e.steps, Store: &facts.Store{Wide: true}, Session: cloud.Shared, At: e.Clock.Now()}
	for _, b := range e.bondsWhere(func(b *bond) bool { return b.key.Kind == link.Transit }) {
		describe := func(w known.World) string {
			p := planner.Link(w, b.key, plan.Options{})
			return fmt.Sprint(p.Outcome, p.Changes)
		}
		own := &steps.Loader{Env: e.steps, Store: &facts.Store{}, Session: cloud.Shared, At: survey.At}
		surveyed, surveyErr := steps.Decide(ctx, survey, describe)
		run, runErr := steps.Decide(ctx, own, describe)
		if surveyed != run || surveyErr != nil || runErr != nil {
			return errors.Join(surveyErr, runErr, fmt.Errorf("for %s, a survey has %s and a run has %s", b, surveyed, run))
		}
	}
	return nil
}
