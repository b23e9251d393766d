package dispatch

import (
	"context"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
)

// Route 53 takes about ten calls a second from an account, and a zone link's run makes about as many in the zone's account.
// So the links of one queue (see link.Key.Queue) run one after another, in a child execution of their own.

// withQueuesFolded returns a wave in which one job stands for each queue that has several.
func (r *run) withQueuesFolded(ctx context.Context, wave []steps.Job) ([]steps.Job, error) {
	var folded []steps.Job
	queues := map[network.Account][]steps.Job{}
	for _, job := range wave {
		if queue := job.Queue(); queue != "" {
			queues[queue] = append(queues[queue], job)
		} else {
			folded = append(folded, job)
		}
	}
	for _, account := range slices.Sorted(maps.Keys(queues)) {
		jobs := queues[account]
		for len(jobs) > 1 {
			var err error
			jobs, err = storePages(ctx, r, jobs, func(chunk []steps.Job) page { return page{Jobs: chunk, InTurn: true} })
			if err != nil {
				return nil, err
			}
		}
		folded = append(folded, jobs...)
	}
	return folded, nil
}
