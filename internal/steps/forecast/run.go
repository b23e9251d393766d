package forecast

import (
	"context"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

const (
	// maxRounds bounds a wave, and maxIdle its rounds in a row that change nothing.
	maxRounds = 60
	maxIdle   = 2
	// roundTime is how long a round is taken to last. One that changes nothing waits for idleTime, after which no claim is recent.
	roundTime = time.Second
	idleTime  = 20 * time.Second
)

// execution stands for one link's (see package reconcile).
type execution struct {
	job  steps.Job
	link *Link
	// record is the execution's own copy.
	record *link.Record
	plan   plan.Plan
}

// runWave runs a wave's links, and reports whether the network has changed. Those that are queued run one by one.
// They take no time here, or a long queue would end grace periods that outlast the real one.
func (f *forecaster) runWave(ctx context.Context, wave []steps.Job) (busy bool, err error) {
	isQueued := func(job steps.Job) bool { return job.Queue() != "" }
	started := f.inv.At
	for _, job := range list.Where(wave, isQueued) {
		changed, err := f.runSideBySide(ctx, []steps.Job{job})
		if err != nil {
			return false, err
		}
		busy = busy || changed
		f.inv.At = started
	}
	changed, err := f.runSideBySide(ctx, slices.DeleteFunc(slices.Clone(wave), isQueued))
	return busy || changed, err
}

// runSideBySide runs links in rounds. Each plans and reserves, and then each makes its changes.
func (f *forecaster) runSideBySide(ctx context.Context, wave []steps.Job) (busy bool, err error) {
	var running []*execution
	for _, job := range inOrderOfPlanning(wave) {
		running = append(running, &execution{job: job, link: f.link(*job.Link)})
	}
	for round, idle := 1, 0; len(running) > 0; round++ {
		for _, e := range running {
			if e.plan, err = f.plan(ctx, e.job); err != nil {
				return false, err
			}
			f.commit(e)
		}
		last := round == maxRounds || idle == maxIdle
		var changed bool
		running, changed = f.changeAll(running, last)
		busy = busy || changed
		idle++
		pause := idleTime
		if changed {
			idle = 0
			pause = roundTime
		}
		f.inv.At = f.inv.At.Add(pause)
	}
	return busy, nil
}

// changeAll is the second half of a round. It returns the executions that go on.
func (f *forecaster) changeAll(running []*execution, lastRound bool) (going []*execution, changed bool) {
	for _, e := range running {
		made, more := doable(e.plan)
		f.make(e.record, made)
		changed = changed || len(made) > 0
		f.tookAway = f.tookAway || (!e.link.isNew && slices.ContainsFunc(made, takesAway))
		e.link.addPass(f.stage, e.plan, made)
		if rival := f.links[e.plan.Rival]; rival != nil && rival.connects() {
			e.link.remarks = append(e.link.remarks, plan.Note{About: "link", Text: rivalry})
		}
		if more && !lastRound {
			going = append(going, e)
		} else {
			endRun(e.record, e.plan.Outcome)
			e.link.endRun(f.stage, e.plan)
			mark(e.plan.Key, f.stirred)
		}
		f.inv.Store.ReplaceRecord(e.record)
		e.plan = plan.Plan{}
	}
	return going, changed
}

func takesAway(c link.Change) bool { return c.EndsClaim() || c.Op == link.Replace }

// inOrderOfPlanning puts last the links that take something to be gone, because each of those reads a second time before it acts.
func inOrderOfPlanning(wave []steps.Job) []steps.Job {
	sure := list.Where(wave, func(job steps.Job) bool { return job.Doubts == "" })
	return append(sure, list.Where(wave, func(job steps.Job) bool { return job.Doubts != "" })...)
}

// plan plans the link, and holds a removal that the brake would.
func (f *forecaster) plan(ctx context.Context, job steps.Job) (plan.Plan, error) {
	p, err := steps.Decide(ctx, f.inv.Loader, func(w world.World) plan.Plan {
		return planner.Link(w, *job.Link, plan.Options{AllowRemovals: job.Allow})
	})
	switch {
	case err != nil || !p.Due:
		return p, err
	case job.Hold > 0:
		p.Hold(job.Hold)
		return p, nil
	case p.Held():
		return p, nil
	}
	cause := p.Memory.Removal.BrakeKey()
	removed, err := f.removed(ctx, cause)
	if removed >= f.inv.Config.MaxRemovals {
		p.Hold(1)
		return p, err
	}
	p.Memory.Removal.Passed = true
	f.passed[cause]++
	return p, err
}

func (f *forecaster) commit(e *execution) {
	p := e.plan
	if e.record == nil {
		e.record = f.recordOf(p.Key)
		e.record.Lease = link.Lease{Execution: "forecast"}
	}
	// A run plans once more before it removes anything. That plan can differ if this one has given up the link's place in the tables.
	if leavesTables := e.record.Memory.Placement != nil && p.Memory.Placement == nil; leavesTables && p.ChangesAWS() {
		e.plan.Changes = nil
		e.plan.Replan = true
	}
	e.record.Memory = p.Memory
	e.record.Orders = p.Orders
	if p.Observed {
		p.Changes = nil
	}
	p.Reserve(&e.record.Claims)
	f.inv.Store.ReplaceRecord(e.record)
}

// doable returns the changes that are made before the link is planned again, and whether it is. A link's run plans before each phase that removes.
func doable(p plan.Plan) (changes []link.Change, more bool) {
	if p.Observed {
		return nil, false
	}
	deferred := list.Where(p.Changes, func(c link.Change) bool { return c.Deferred })
	ready := slices.DeleteFunc(slices.Clone(p.Changes), func(c link.Change) bool {
		waits := c.Op == link.Remove && c.WaitsForReplacement(deferred)
		return c.Deferred || waits
	})
	// The changes are in the order of their phases.
	if next := slices.IndexFunc(ready, func(c link.Change) bool { return c.Phase.Removes() && c.Phase != ready[0].Phase }); next >= 0 {
		return ready[:next], true
	}
	return ready, p.Replan
}

func (f *forecaster) make(record *link.Record, changes []link.Change) {
	for _, c := range changes {
		if c.NeedsConnection() {
			c.Target = record.Memory.Connection
		}
		c.Target = f.model.Apply(record.Key, c)
		confirm(record, c, f.inv.At)
		f.lastJoined = nil
	}
}

func endRun(record *link.Record, outcome plan.Outcome) {
	record.State = outcome.State
	record.Reason = outcome.Reason
	record.Lease = link.Lease{}
	record.Claims.DropMarks()
}

// confirm brings the claims up to date with a change that has been made.
func confirm(record *link.Record, made link.Change, now time.Time) {
	claim, claimed := record.Claims.Find(made.Resource)
	switch {
	case made.EndsClaim():
		record.Claims.Drop(made.Ends)
	case made.MakesOurs():
		claim = link.Claim{Resource: made.Resource, Stage: link.Pending, Origin: made.Origin, Repairs: claim.Repairs}
		record.Claims.Put(claim.AsMade(made, now))
	case claimed && made.Op == link.Modify:
		record.Claims.Put(claim.AsMade(made, now))
	}
	if made.Type == link.Connection && made.MakesOurs() {
		record.Memory.Connection = made.Target
	}
}

// recordOf returns a copy of a link's record, which may be edited.
func (f *forecaster) recordOf(key link.Key) *link.Record {
	record := *world.World{Facts: f.inv.Store.View()}.RecordOf(key)
	record.Claims = slices.Clone(record.Claims)
	return &record
}
