package dispatch

import (
	"fmt"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
)

func account(n int) network.Account { return network.Account(fmt.Sprint(500000000000 + n)) }

// between returns the nth link between two accounts.
func between(one, other, n int) link.Key {
	vpc := func(owner int) network.Place {
		return network.Scope{Account: account(owner), Region: "us-east-1"}.At(network.ID(fmt.Sprintf("vpc-%04d%04d", owner, n)))
	}
	return link.Pair(vpc(one), vpc(other))
}

func expectJobs(t *testing.T, name string, jobs []steps.Job, want ...link.Key) {
	t.Helper()
	if !slices.EqualFunc(jobs, want, func(job steps.Job, key link.Key) bool { return job.Link.Same(key) }) {
		t.Errorf("%s has %v, and should have %v", name, jobs, want)
	}
}

func TestWhichWaveALinkRunsIn(t *testing.T) {
	busy, troubled, held, recounted, allowed := between(1, 2, 1), between(3, 4, 1), between(5, 6, 1), between(7, 8, 1), between(9, 10, 1)
	routes := link.StaticRoutes(web.At("tgw-0aaa1111"))
	w := wavesOf(
		[]candidate{
			{Key: routes, HasWork: true}, {Key: troubled, HasWork: true, Troubled: true}, {Key: busy, HasWork: true},
			{Key: held, Due: &survey.Due{Held: 3}}, {Key: recounted, Due: &survey.Due{Held: 2}}, {Key: allowed, Due: &survey.Due{Held: 3}},
		},
		planner.Sequel{Dependants: []link.Key{routes, troubled, busy, busy}},
		map[link.ID]steps.Brake{held.ID(): {Hold: 3}, recounted.ID(): {Hold: 3}, allowed.ID(): {Allow: true}},
		steps.Cause{},
	)
	expectJobs(t, "the first wave", w.first, busy, recounted, allowed)
	expectJobs(t, "the second wave", w.second, routes, busy)
	expectJobs(t, "the last wave", w.troubled, troubled)
}

func TestAccountsTakeTurns(t *testing.T) {
	keys := []link.Key{between(1, 2, 1), between(1, 2, 2), between(1, 3, 1), between(4, 5, 1), between(4, 5, 2)}
	var jobs []steps.Job
	for i := range keys {
		jobs = append(jobs, steps.Job{Link: &keys[i]})
	}
	expectJobs(t, "the wave", takingTurns(jobs), keys[0], keys[3], keys[1], keys[4], keys[2])
}

func TestALinkThatTwoPartsHaveFoundRunsOnce(t *testing.T) {
	due := &survey.Due{Cause: "config"}
	got := distinct([]candidate{{Key: pair, Due: due}, {Key: pair, HasWork: true, Troubled: true}})
	if len(got) != 1 || !got[0].HasWork || !got[0].Troubled || got[0].Due != due {
		t.Errorf("got %+v", got)
	}
}

func TestTurnsInATransitNetwork(t *testing.T) {
	gateway := web.At("tgw-0aaa1111")
	peering := between(1, 2, 1)
	firewall, leaver, doubted := link.Attach(web.At("vpc-0f000001"), gateway), link.Attach(web.At("vpc-0f000002"), gateway), link.Attach(web.At("vpc-0f000003"), gateway)
	successor, elsewhere, unreplaced := link.Attach(peering.Ends[0], gateway), link.Attach(web.At("vpc-0f000004"), gateway), between(3, 4, 1)
	w := wavesOf(
		[]candidate{
			{Key: peering, HasWork: true, Turn: plan.Turn{GivesWay: true}},
			{Key: unreplaced, HasWork: true, Turn: plan.Turn{GivesWay: true}},
			{Key: leaver, HasWork: true, Turn: plan.Turn{Leads: "core", GivesWay: true}},
			{Key: successor, HasWork: true, Turn: plan.Turn{Follows: "core"}},
			{Key: doubted, HasWork: true, Turn: plan.Turn{Follows: "core"}, Doubts: "a rule"},
			{Key: elsewhere, HasWork: true, Turn: plan.Turn{Follows: "edge"}},
			{Key: firewall, HasWork: true, Turn: plan.Turn{Leads: "core"}},
		},
		planner.Sequel{Successors: []link.Key{successor}}, nil, steps.Cause{},
	)
	expectJobs(t, "the first wave", w.first, unreplaced, doubted, elsewhere, firewall)
	expectJobs(t, "the followers", w.following, successor)
	expectJobs(t, "those that give way", w.giving, peering, leaver)
	expectJobs(t, "the last wave", w.last, successor)
}

func TestManyAttachmentsOfOneNetworkStartInBatches(t *testing.T) {
	var candidates []candidate
	for n := range maxFollowing + 1 {
		key := link.Attach(web.At(network.ID(fmt.Sprintf("vpc-%08d", n))), web.At("tgw-0aaa1111"))
		candidates = append(candidates, candidate{Key: key, HasWork: true, Turn: plan.Turn{Follows: "core"}})
	}
	for _, wave := range wavesOf(candidates, planner.Sequel{}, nil, steps.Cause{}).prompt() {
		if len(wave) > maxFollowing {
			t.Errorf("a wave has %d links", len(wave))
		}
	}
}
