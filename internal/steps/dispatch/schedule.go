package dispatch

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// pageSize keeps an execution's document far below 256 KiB, and its history far below 25,000 events.
const pageSize = 100

// maxCarried is about how many jobs the document holds over all of its waves.
const maxCarried = 2 * pageSize

// page is work that is stored in the ledger, for a child execution to do.
type page struct {
	Jobs     []steps.Job       `json:"jobs,omitempty"`
	Statuses []steps.StatusJob `json:"statuses,omitempty"`
	// InTurn has the jobs run one after another.
	InTurn bool `json:"inTurn,omitempty"`
}

// outcome is what went wrong in a page's execution. Its parent sees only whether the execution itself failed.
type outcome struct {
	Failed   int      `json:"failed"`
	Problems []string `json:"problems"`
}

func outcomeName(page string) string { return page + "-outcome" }

// schedule sets the waves of jobs, one after the other, and the status tags to write after the last.
func (r *run) schedule(ctx context.Context, statuses []steps.StatusJob, waves ...[]steps.Job) error {
	r.Input = nil
	r.Hint = nil
	if len(statuses) > pageSize {
		lastWave, err := r.storeStatuses(ctx, statuses)
		if err != nil {
			return err
		}
		waves = append(waves, lastWave)
		statuses = nil
	}
	r.Statuses = statuses
	for _, wave := range waves {
		r.Started += len(list.Where(wave, func(job steps.Job) bool { return job.Link != nil }))
		if err := r.addWave(ctx, wave); err != nil {
			return err
		}
	}
	switch {
	case len(r.Waves) > 0:
		r.startNextWave()
	case len(r.Statuses) > 0:
		r.Next = statemachine.StateReport
	}
	return nil
}

// storeStatuses returns the wave that writes these status tags.
func (r *run) storeStatuses(ctx context.Context, statuses []steps.StatusJob) ([]steps.Job, error) {
	return storePages(ctx, r, statuses, func(chunk []steps.StatusJob) page { return page{Statuses: chunk} })
}

// addWave adds jobs as the last wave. Too many for one execution go into pages, and too many pages into further pages.
func (r *run) addWave(ctx context.Context, jobs []steps.Job) error {
	jobs, err := r.withQueuesFolded(ctx, jobs)
	if err != nil {
		return err
	}
	room := max(1, min(pageSize, maxCarried-len(slices.Concat(r.Waves...))))
	for len(jobs) > room {
		jobs, err = storePages(ctx, r, jobs, func(chunk []steps.Job) page { return page{Jobs: chunk} })
		if err != nil {
			return err
		}
	}
	if len(jobs) > 0 {
		r.Waves = append(r.Waves, jobs)
	}
	return nil
}

// storePages stores the items in pages, and returns a job for each page.
func storePages[Item any](ctx context.Context, r *run, items []Item, pageOf func([]Item) page) ([]steps.Job, error) {
	var jobs []steps.Job
	for chunk := range slices.Chunk(items, pageSize) {
		name := r.newShelfName()
		if err := shelve(ctx, r, name, pageOf(chunk)); err != nil {
			return nil, err
		}
		jobs = append(jobs, steps.Job{Page: name})
	}
	return jobs, nil
}

// runPage schedules the work of a stored page.
func (r *run) runPage(ctx context.Context, name string) error {
	p, found, err := unshelve[page](ctx, r, name)
	if err != nil {
		return err
	}
	if !found {
		return steps.BadInputf("there is no page of work named %q. To sweep, start with {}", name)
	}
	r.Page = name
	if p.InTurn {
		return r.schedule(ctx, nil, slices.Collect(slices.Chunk(p.Jobs, 1))...)
	}
	return r.schedule(ctx, p.Statuses, p.Jobs)
}

func (r *run) startNextWave() {
	r.Jobs = r.Waves[0]
	r.Waves = r.Waves[1:]
	r.Next = statemachine.StateRunLinks
}

// report is the Report state. It follows each wave, and after the last it writes the status tags.
func (r *run) report(ctx context.Context, wave []steps.Job) error {
	for _, result := range r.Results {
		if result.Failed {
			r.Failed++
		}
	}
	r.Results = nil
	if err := r.addOutcomes(ctx, wave); err != nil {
		return err
	}
	switch {
	case len(r.Waves) > 0:
		r.startNextWave()
		return nil
	case len(r.Parts) > 0:
		r.Next = statemachine.StateSweep
		return nil
	}
	statuses := r.Statuses
	r.Statuses = nil
	if err := r.writeStatuses(ctx, statuses); err != nil {
		return err
	}
	if r.Page == "" || r.Failed+len(r.Problems) == 0 {
		return nil
	}
	return shelve(ctx, r, outcomeName(r.Page), outcome{Failed: r.Failed, Problems: r.Problems})
}

// addOutcomes takes over the failures and problems of a wave's pages.
func (r *run) addOutcomes(ctx context.Context, wave []steps.Job) error {
	for _, job := range wave {
		if job.Page == "" {
			continue
		}
		of, _, err := unshelve[outcome](ctx, r, outcomeName(job.Page))
		if err != nil {
			return err
		}
		r.Failed += of.Failed
		r.ReportAll(of.Problems...)
	}
	return nil
}
