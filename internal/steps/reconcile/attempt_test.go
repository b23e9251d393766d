package reconcile

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/smithy-go"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

func claimOn(r link.Resource, stage link.Stage) link.Claims {
	return link.Claims{{Resource: r, Stage: stage}}
}

func failing(class cloud.Class) error { return &cloud.Error{Class: class, Message: "no"} }

// callOnce announces a change, has its call return pcx-1 or the error, and confirms it.
func callOnce(r *link.Record, c link.Change, err error) confirmation {
	a := &attempt{Change: c, called: true, result: "pcx-1", err: err}
	a.announce(&r.Claims, now.Add(-time.Minute))
	return confirmAll(r, []*attempt{a}, now)
}

func TestReserve(t *testing.T) {
	for name, tc := range map[string]struct {
		before link.Claims
		plan   plan.Plan
		want   link.Claims
	}{
		"what will be made is reserved":      {nil, plan.Plan{Changes: changes{addNarrow}}, claimOn(narrow, link.Reserved)},
		"a repair keeps its claim":           {claimOn(narrow, link.Made), plan.Plan{Changes: changes{addNarrow}}, claimOn(narrow, link.Made)},
		"an unused reservation goes":         {claimOn(narrow, link.Reserved), plan.Plan{}, nil},
		"a dropped claim goes":               {claimOn(wide, link.Made), plan.Plan{Drop: []link.Resource{wide}}, nil},
		"a corrected claim replaces the old": {claimOn(wide, link.Pending), plan.Plan{Keep: claimOn(wide, link.Made)}, claimOn(wide, link.Made)},
		"others are told that a rule goes":   {claimOn(rule, link.Made), plan.Plan{Changes: changes{removeRule}}, claimOn(rule, link.Deleting)},
		"a route needs no such warning":      {claimOn(wide, link.Made), plan.Plan{Changes: changes{removeWide}}, claimOn(wide, link.Made)},
		"accepting alone claims nothing":     {nil, plan.Plan{Changes: changes{accept}}, nil},
	} {
		tc.plan.Reserve(&tc.before)
		check(t, name, tc.before, tc.want)
	}
}

func TestClaimsFollowWhatACallDid(t *testing.T) {
	claimed := func(r link.Resource, stage link.Stage) link.Claims {
		return link.Claims{{Resource: r, Stage: stage, Target: "pcx-1", At: now}}
	}
	repair := addNarrow
	repair.Repair = true
	repaired := claimed(narrow, link.Made)
	repaired[0].Repairs = []time.Time{now}
	beingRemoved := claimed(wide, link.Deleting)
	beingRemoved[0].Listed = true
	retag := link.Change{Op: link.Add, Resource: link.Resource{Type: link.Tags}, Target: "pcx-1", Tags: network.Tags{"new": "1"}, Untag: network.Tags{"old": "1"}}
	tagged := func(stage link.Stage, tags network.Tags) link.Claims {
		return link.Claims{{Resource: retag.Resource, Stage: stage, Target: "pcx-1", At: now, Tags: tags}}
	}
	disconnect := link.Change{Op: link.Remove, Resource: connection, Phase: link.PhaseDisconnect, Target: "pcx-1"}
	for name, tc := range map[string]struct {
		before link.Claims
		change link.Change
		err    error
		want   link.Claims
	}{
		"made, with the id that AWS gave":  {nil, request, nil, claimed(connection, link.Made)},
		"a repair is counted":              {claimOn(narrow, link.Made), repair, nil, repaired},
		"refused":                          {nil, addNarrow, failing(cloud.Refused), nil},
		"stale":                            {claimOn(narrow, link.Reserved), addNarrow, failing(cloud.Stale), claimOn(narrow, link.Reserved)},
		"throttled":                        {claimOn(narrow, link.Reserved), addNarrow, failing(cloud.Throttled), claimOn(narrow, link.Reserved)},
		"uncertain, so it may be ours":     {nil, addNarrow, failing(cloud.Uncertain), claimed(narrow, link.Pending)},
		"retagged":                         {nil, retag, nil, tagged(link.Made, retag.Tags)},
		"uncertain, so either tag is ours": {nil, retag, failing(cloud.Uncertain), tagged(link.Pending, network.Tags{"old": "1", "new": "1"})},
		"removed":                          {claimed(wide, link.Made), removeWide, nil, nil},
		"a refused removal":                {claimed(wide, link.Made), removeWide, failing(cloud.Refused), claimed(wide, link.Made)},
		"an uncertain removal":             {claimed(wide, link.Made), removeWide, failing(cloud.Uncertain), beingRemoved},
		"tags go with a connection, and routes stay": {
			slices.Concat(claimed(connection, link.Made), tagged(link.Made, nil), claimed(wide, link.Made)), disconnect, nil, claimed(wide, link.Made),
		},
	} {
		r := link.Record{Claims: tc.before}
		result := callOnce(&r, tc.change, tc.err)
		check(t, name, r.Claims, tc.want)
		check(t, name+": in the history", len(result.made) == 1, tc.err == nil)
	}
}

func TestConfirmingAPhaseThatStoppedHalfway(t *testing.T) {
	r := link.Record{Lease: link.Lease{Refused: []link.Refusal{{Resource: connection}}}}
	attempts := []*attempt{{Change: request, index: 3, called: true, result: "pcx-1"}, {Change: addNarrow, index: 4}}
	for _, a := range attempts {
		a.announce(&r.Claims, now)
	}
	confirmAll(&r, attempts, now)
	check(t, "what was not called is not claimed", r.Claims, link.Claims{{Resource: connection, Stage: link.Made, Target: "pcx-1", At: now}})
	check(t, "a retry goes on after what was made", r.Lease, link.Lease{Done: 4})
	check(t, "later phases know the connection", r.Memory.Connection, "pcx-1")
}

func TestWhatARefusalLeadsTo(t *testing.T) {
	type result struct{ Final, Skipped, Replan, Blocked, Remembered bool }
	wished := request
	wished.WishDigest = "wish"
	optional := link.Change{Op: link.Add, Resource: link.Resource{Type: link.DNS}, Phase: link.PhaseDNS, Optional: true, WishDigest: "wish"}
	for name, tc := range map[string]struct {
		change link.Change
		class  cloud.Class
		times  int
		want   result
	}{
		"a refused route is passed over":     {addNarrow, cloud.Refused, 1, result{Final: true, Skipped: true}},
		"a stale route is planned again":     {addNarrow, cloud.Stale, maxTries - 1, result{Skipped: true, Replan: true}},
		"but not for ever":                   {addNarrow, cloud.Stale, maxTries, result{Final: true, Skipped: true}},
		"a refused request blocks this run":  {wished, cloud.Refused, 1, result{Final: true, Blocked: true}},
		"a stale request blocks nothing yet": {wished, cloud.Stale, 1, result{Replan: true}},
		"a lasting refusal is remembered":    {wished, cloud.Lasting, 1, result{Final: true, Replan: true, Remembered: true}},
		"so is an option that stays stale":   {optional, cloud.Stale, maxTries, result{Final: true, Skipped: true, Replan: true, Remembered: true}},
		"throttling is no refusal":           {wished, cloud.Throttled, maxTries, result{}},
		"nor is a call with no answer":       {addNarrow, cloud.Uncertain, maxTries, result{}},
	} {
		var r link.Record
		var last confirmation
		for range tc.times {
			last = callOnce(&r, tc.change, failing(tc.class))
		}
		final := len(r.Lease.Refused) == 1 && r.Lease.Refused[0].Final
		check(t, name, result{final, r.Lease.Done > 0, last.replan, last.blocked, len(r.Memory.Refusals) > 0}, tc.want)
	}
}

func TestAShareKeepsItsTokenUntilAWSAnswers(t *testing.T) {
	create := link.Change{Op: link.Add, Resource: link.Resource{Type: link.RAMShare}, Phase: link.PhaseRequest}
	mismatch := &smithy.GenericAPIError{Code: "IdempotentParameterMismatchException"}
	var r link.Record
	for _, step := range []struct {
		name, offered, used string
		after               time.Duration
		err                 error
	}{
		{"the first call", "a", "a", 0, failing(cloud.Uncertain)},
		{"a later plan's call", "b", "a", time.Minute, failing(cloud.Throttled)},
		{"a call with other tags, while the share may yet be listed", "c", "a", 2 * time.Minute, mismatch},
		{"the same, when it should have been", "d", "a", time.Hour, mismatch},
		{"the call after that", "e", "e", time.Hour, nil},
		{"a repair", "f", "f", 2 * time.Hour, nil},
	} {
		a := &attempt{Change: create, token: step.offered, called: true, result: "arn", err: step.err}
		a.announce(&r.Claims, now.Add(step.after))
		confirmAll(&r, []*attempt{a}, now.Add(step.after))
		check(t, step.name, a.token, step.used)
	}
}

func TestReleasingTheLeaseEndsItsMarks(t *testing.T) {
	r := link.Record{
		Claims: slices.Concat(claimOn(narrow, link.Reserved), claimOn(rule, link.Deleting), claimOn(wide, link.Pending)),
		Lease:  link.Lease{Execution: "run", Until: now, Epoch: 7, Wanted: 5, Served: 2, Done: 3, Refused: []link.Refusal{{}}},
	}
	releaseLease(&r, 4)
	check(t, "claims", r.Claims, slices.Concat(claimOn(rule, link.Made), claimOn(wide, link.Pending)))
	check(t, "lease", r.Lease, link.Lease{Epoch: 7, Wanted: 5, Served: 4})
	releaseLease(&r, 0)
	check(t, "served, after a run that failed before it planned", r.Lease.Served, 4)
}
