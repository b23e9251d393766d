package dispatch

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
)

// maxFollowing is how many attachments of a network with peered gateways or forwarders start in one wave, which has about 48 at work.
// Each of their plans reads every table of every gateway. With many more, EC2 throttles those reads until hardly a plan is finished.
const maxFollowing = 3 * pageSize

// waves are jobs in the order in which they run. Each wave starts when the one before has ended, and most are empty.
type waves struct {
	// notices are those that links must find in the ledger.
	notices []steps.Job
	first   []steps.Job
	// following make routes through a link of the first wave, such as a firewall's or a gateway peering.
	following []steps.Job
	// second rests on those two.
	second []steps.Job
	// giving give way to what has been built by then, and last takes up what they leave.
	giving, last []steps.Job
	// queued run one after another, which can take long. No other link rests on them.
	queued []steps.Job
	// troubled will probably have to wait for AWS, so all else comes before them.
	troubled []steps.Job
}

// prompt returns the waves before the slow ones.
func (w waves) prompt() [][]steps.Job {
	middle := [][]steps.Job{w.following, w.second}
	if len(w.following) > maxFollowing {
		middle = slices.Concat(slices.Collect(slices.Chunk(w.following, maxFollowing)), slices.Collect(slices.Chunk(w.second, maxFollowing)))
	}
	return slices.Concat([][]steps.Job{w.notices, w.first}, middle, [][]steps.Job{w.giving, w.last})
}

// slow returns the waves that may take long. Only their own VPCs' status tags wait for them.
func (w waves) slow() [][]steps.Job { return [][]steps.Job{w.queued, w.troubled} }

func wavesOf(candidates []candidate, sequel planner.Sequel, brakes map[link.ID]steps.Brake, cause steps.Cause) waves {
	var w waves
	company := companyOf(candidates)
	for _, c := range candidates {
		job := steps.Job{Link: &c.Key, Views: c.Views, Doubts: c.Doubts, Brake: brakes[c.Key.ID()], Cause: cause}
		recounted := job.Hold > 0 && job.Hold != c.Due.Held
		switch {
		case !c.HasWork && !job.Allow && !recounted:
		case c.Troubled:
			w.troubled = append(w.troubled, job)
		case c.Key.IsStrayTag():
			w.notices = append(w.notices, job)
		case c.Key.Queue() != "" && !c.Leaving:
			w.queued = append(w.queued, job)
		case c.Key.Form == link.FormStaticRoutes: // they point at attachments
			w.second = append(w.second, job)
		case company.givesWayLate(c):
			w.giving = append(w.giving, job)
		case company.mustWait(c.Turn.Follows) && c.Doubts == "": // with doubts it takes something away, which never waits
			w.following = append(w.following, job)
		default:
			w.first = append(w.first, job)
		}
	}
	w.addSequel(sequel, cause)
	w.first = takingTurns(w.first)
	w.following = takingTurns(w.following)
	w.troubled = takingTurns(w.troubled)
	return w
}

// addSequel adds the links that run because of others. One that is due to run later anyway is left to that run.
func (w *waves) addSequel(sequel planner.Sequel, cause steps.Cause) {
	isQueued := func(key link.Key) bool { return key.Queue() != "" }
	w.queued = append(w.queued, jobsFor(list.Where(sequel.Keys(), isQueued), cause, w.queued, w.troubled)...)
	if len(w.giving) == 0 {
		sequel.Dependants = slices.Concat(sequel.Dependants, sequel.Successors)
		sequel.Successors = nil
	}
	w.following = append(w.following, jobsFor(sequel.Followers, cause, w.following, w.giving, w.troubled)...)
	w.second = append(w.second, jobsFor(sequel.Dependants, cause, w.second, w.giving, w.queued, w.troubled)...)
	w.last = jobsFor(sequel.Successors, cause, w.queued, w.troubled)
}

// jobsFor returns one job for each link that none of these waves has.
func jobsFor(keys []link.Key, cause steps.Cause, except ...[]steps.Job) []steps.Job {
	taken := map[link.ID]bool{}
	for _, job := range slices.Concat(except...) {
		taken[job.Link.ID()] = true
	}
	var jobs []steps.Job
	for _, key := range keys {
		if id := key.ID(); !taken[id] {
			jobs = append(jobs, steps.Job{Link: &key, Cause: cause})
			taken[id] = true
		}
	}
	return jobs
}

// company is what the links that have work, and do not give way, mean for the others' turns.
type company struct {
	// leading are the networks in which such a link leads, and building has such links by VPC.
	leading map[string]bool
	// following counts such links by the network that they follow in.
	following map[string]int
	building  map[network.Place][]link.Key
}

func companyOf(candidates []candidate) company {
	all := company{leading: map[string]bool{}, following: map[string]int{}, building: map[network.Place][]link.Key{}}
	for _, c := range candidates {
		if !c.HasWork || c.Troubled || c.Turn.GivesWay {
			continue
		}
		if c.Turn.Leads != "" {
			all.leading[c.Turn.Leads] = true
		}
		if c.Turn.Follows != "" {
			all.following[c.Turn.Follows]++
		}
		for _, vpc := range c.Key.Ends {
			all.building[vpc] = append(all.building[vpc], c.Key)
		}
	}
	return all
}

// mustWait reports whether the links that follow in a network cannot all start at once.
func (all company) mustWait(transitNetwork string) bool {
	return all.leading[transitNetwork] || all.following[transitNetwork] > maxFollowing
}

// givesWayLate reports whether a link that gives way has anything to wait for.
func (all company) givesWayLate(c candidate) bool {
	succeeded := slices.ContainsFunc(c.Key.Ends, func(vpc network.Place) bool {
		return slices.ContainsFunc(all.building[vpc], func(other link.Key) bool { return plan.MaySucceed(c.Key, other) })
	})
	return c.Turn.GivesWay && (succeeded || c.Turn.Lingers || c.Turn.Leads != "")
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
