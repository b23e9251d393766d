package dispatch

import (
	"cmp"
	"context"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/survey"
)

// waves are jobs in the order in which they run. Each wave starts when the one before has ended.
type waves struct {
	// notices are those that links must find in the ledger.
	notices []steps.Job
	first   []steps.Job
	// second rests on the first.
	second []steps.Job
	// troubled will probably have to wait for AWS, so all else comes before them, the status tags too.
	troubled []steps.Job
}

// start applies the brake to the work, and schedules it. It returns how many removals are held.
func (r *run) start(ctx context.Context, found work, allowRemovals int) (held int, err error) {
	r.ReportAll(found.Problems...)
	candidates := distinct(found.Candidates)
	removals := map[link.ID]survey.Due{}
	for _, c := range candidates {
		if c.Due != nil {
			removals[c.Key.ID()] = *c.Due
		}
	}
	brakes, err := survey.Brakes(ctx, r.Invocation, removals, allowRemovals)
	if err != nil {
		return 0, err
	}
	for _, brake := range brakes {
		if brake.Hold > 0 {
			held++
		}
	}
	w := wavesOf(candidates, found.Dependants, brakes, r.Cause)
	statuses := distinctStatuses(found.Statuses)
	if len(w.troubled) == 0 {
		return held, r.schedule(ctx, statuses, w.notices, w.first, w.second)
	}
	early, late := splitStatuses(statuses, w.troubled)
	earlyWave, err := r.storeStatuses(ctx, early)
	if err != nil {
		return 0, err
	}
	return held, r.schedule(ctx, late, w.notices, w.first, w.second, earlyWave, w.troubled)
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

func wavesOf(candidates []candidate, dependants []link.Key, brakes map[link.ID]steps.Brake, cause steps.Cause) waves {
	var w waves
	runsLate := map[link.ID]bool{}
	for _, c := range candidates {
		id := c.Key.ID()
		job := steps.Job{Link: &c.Key, Views: c.Views, Doubts: c.Doubts, Brake: brakes[id], Cause: cause}
		recounted := job.Hold > 0 && job.Hold != c.Due.Held
		switch {
		case !c.HasWork && !job.Allow && !recounted:
		case c.Troubled:
			w.troubled = append(w.troubled, job)
			runsLate[id] = true
		case c.Key.IsStrayTag():
			w.notices = append(w.notices, job)
		case c.Key.Form == link.FormStaticRoutes: // they point at attachments
			w.second = append(w.second, job)
			runsLate[id] = true
		default:
			w.first = append(w.first, job)
		}
	}
	for _, key := range dependants {
		if id := key.ID(); !runsLate[id] {
			w.second = append(w.second, steps.Job{Link: &key, Cause: cause})
			runsLate[id] = true
		}
	}
	w.first = takingTurns(w.first)
	w.troubled = takingTurns(w.troubled)
	return w
}

// takingTurns orders jobs so that every account's first link comes before any account's second.
// Only so many links run at once, and one account that is slow must not fill all of the places.
func takingTurns(jobs []steps.Job) []steps.Job {
	taken := map[network.Account]int{}
	var rounds [][]steps.Job
	for _, job := range jobs {
		accounts := job.Link.Accounts()
		round := 0
		for _, account := range accounts {
			round = max(round, taken[account])
		}
		for _, account := range accounts {
			taken[account]++
		}
		if round >= len(rounds) {
			rounds = append(rounds, make([][]steps.Job, round+1-len(rounds))...)
		}
		rounds[round] = append(rounds[round], job)
	}
	return slices.Concat(rounds...)
}
