package dispatch

import (
	"cmp"
	"context"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
)

// start applies the brake to the work, and schedules it. It returns how many removals are held.
func (r *run) start(ctx context.Context, found work, allowRemovals int) (held int, err error) {
	r.ReportAll(found.Problems...)
	candidates := distinct(found.Candidates)
	brakes, err := survey.Brakes(ctx, r.Invocation, dueAmong(candidates), survey.RemovedLately(r.Env), allowRemovals)
	if err != nil {
		return 0, err
	}
	for _, brake := range brakes {
		if brake.Hold > 0 {
			held++
		}
	}
	w := wavesOf(candidates, found.Sequel, brakes, r.Cause)
	statuses := distinctStatuses(found.Statuses)
	inOrder, slow := w.prompt(), w.slow()
	for i, wave := range slow {
		if len(wave) == 0 {
			continue
		}
		early, late := splitStatuses(statuses, slices.Concat(slow[i:]...))
		earlyWave, err := r.storeStatuses(ctx, early)
		if err != nil {
			return 0, err
		}
		inOrder = append(inOrder, earlyWave, wave)
		statuses = late
	}
	return held, r.schedule(ctx, statuses, inOrder...)
}

func dueAmong(candidates []candidate) map[link.ID]survey.Due {
	removals := map[link.ID]survey.Due{}
	for _, c := range candidates {
		if c.Due != nil {
			removals[c.Key.ID()] = *c.Due
		}
	}
	return removals
}

// Waves returns the links that a sweep would run after this survey, wave by wave, and starts none.
func Waves(ctx context.Context, inv *steps.Invocation, s *survey.Survey, removed survey.Removed, allowRemovals int) ([][]steps.Job, error) {
	found, _, err := (&run{Invocation: inv}).linksToRun(ctx, s)
	if err != nil {
		return nil, err
	}
	brakes, err := survey.Brakes(ctx, inv, dueAmong(found.Candidates), removed, allowRemovals)
	w := wavesOf(found.Candidates, found.Sequel, brakes, steps.Cause{})
	return append(w.prompt(), w.slow()...), err
}

// distinct returns one candidate for each link. If two surveys differ on a link, it has work.
func distinct(candidates []candidate) []candidate {
	var kept []candidate
	position := map[link.ID]int{}
	for _, c := range candidates {
		id := c.Key.ID()
		i, seen := position[id]
		if !seen {
			position[id] = len(kept)
			kept = append(kept, c)
			continue
		}
		kept[i].HasWork = kept[i].HasWork || c.HasWork
		kept[i].Troubled = kept[i].Troubled || c.Troubled
		kept[i].Due = cmp.Or(kept[i].Due, c.Due)
	}
	return kept
}

// distinctStatuses returns one job for each VPC. That of the survey which examined the VPC wins, because it has a digest.
func distinctStatuses(jobs []steps.StatusJob) []steps.StatusJob {
	jobs = slices.Clone(jobs)
	slices.SortStableFunc(jobs, func(a, b steps.StatusJob) int { return cmp.Or(a.VPC.Compare(b.VPC), cmp.Compare(b.Digest, a.Digest)) })
	return slices.CompactFunc(jobs, func(a, b steps.StatusJob) bool { return a.VPC == b.VPC })
}

// splitStatuses returns the status tags that need not wait for these links, and those that must.
func splitStatuses(statuses []steps.StatusJob, jobs []steps.Job) (early, late []steps.StatusJob) {
	var keys []link.Key
	for _, job := range jobs {
		keys = append(keys, *job.Link)
	}
	waits := endsOf(keys)
	for _, status := range statuses {
		if waits[status.VPC] {
			late = append(late, status)
		} else {
			early = append(early, status)
		}
	}
	return early, late
}
