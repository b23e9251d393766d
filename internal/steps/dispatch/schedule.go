package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// pageSize keeps an execution's document far below 256 KiB, and its history far below 25,000 events.
const pageSize = 100

// page is work that is stored in the ledger, for a child execution to do.
type page struct {
	Jobs     []steps.Job       `json:"jobs,omitempty"`
	Statuses []steps.StatusJob `json:"statuses,omitempty"`
}

// schedule sets the waves of jobs, one after the other, and the status tags to write after the last.
func (r *run) schedule(ctx context.Context, statuses []steps.StatusJob, waves ...[]steps.Job) error {
	r.Input = nil
	r.Hint = nil
	for _, wave := range waves {
		r.Started += len(wave)
	}
	if len(statuses) > pageSize {
		lastWave, err := storePages(ctx, r, statuses, func(chunk []steps.StatusJob) page { return page{Statuses: chunk} })
		if err != nil {
			return err
		}
		waves = append(waves, lastWave)
		statuses = nil
	}
	r.Statuses = statuses
	for _, wave := range waves {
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

// addWave adds jobs as the last wave. Too many for one execution go into pages, and too many pages into further pages.
func (r *run) addWave(ctx context.Context, jobs []steps.Job) (err error) {
	for len(jobs) > pageSize {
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
		data, err := json.Marshal(pageOf(chunk))
		if err != nil {
			return nil, err
		}
		r.pages++
		name := fmt.Sprintf("%s-%d", r.ShelfName(), r.pages)
		if err := r.Ledger.Shelve(ctx, name, data); err != nil {
			return nil, err
		}
		jobs = append(jobs, steps.Job{Page: name})
	}
	return jobs, nil
}

// runPage schedules the work of a stored page.
func (r *run) runPage(ctx context.Context, name string) error {
	data, err := r.Ledger.Unshelve(ctx, name)
	if err != nil {
		return err
	}
	var p page
	if json.Unmarshal(data, &p) != nil {
		return steps.BadInputf("there is no page of work named %q. To sweep, start with {}", name)
	}
	return r.schedule(ctx, p.Statuses, p.Jobs)
}

func (r *run) startNextWave() {
	r.Jobs = r.Waves[0]
	r.Waves = r.Waves[1:]
	r.Next = statemachine.StateRunLinks
}

// report is the Report state. It follows each wave, and after the last it writes the status tags.
func (r *run) report(ctx context.Context) error {
	for _, result := range r.Results {
		if result.Failed {
			r.Failed++
		}
	}
	r.Results = nil
	if len(r.Waves) > 0 {
		r.startNextWave()
		return nil
	}
	statuses := r.Statuses
	r.Statuses = nil
	return r.writeStatuses(ctx, statuses)
}
