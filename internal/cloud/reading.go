package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

const (
	// readers is how many reads run at once. Each region has its share of them, so a slow one cannot take another's.
	readers = 64
	// minShare is the least that a region gets.
	minShare = 8
	// Route 53 lets an account make 50 calls at once and then 10 a second, for all its tools together. A batch takes a part of that.
	globalBurst = 10
	globalPace  = 200 * time.Millisecond
)

// Batch is reads that are made side by side.
type Batch struct {
	// Session names the role session in each account.
	Session string
	Queries []facts.Query
	// Entrants is how many accounts are entered at once. Zero means as many as there are readers.
	Entrants int
	// Outages, if set, fails at once the reads of what has stopped answering.
	Outages *Outages
}

// entry is what came of entering an account.
type entry struct {
	session *Session
	err     error
}

// Read answers a batch's queries, in their order. A failure is in its answer.
func (c *Cloud) Read(ctx context.Context, b Batch) []*facts.Answer {
	entries := c.enterAll(ctx, b)
	answers := make([]*facts.Answer, len(b.Queries))
	answer := func(position int) {
		q := b.Queries[position]
		answers[position] = c.readOne(ctx, entries[q.Scope.Account], q, b.Outages)
	}
	lanes := lanesOf(b.Queries, c.Clock.Now())
	c.Clock.Each(len(lanes), 0, func(n int) {
		lane := lanes[n]
		if b.Queries[lane[0]].AskedIn().IsGlobal() {
			c.pace(ctx, lane, answer)
			return
		}
		share := max(minShare, readers*len(lane)/len(b.Queries))
		c.Clock.Each(len(lane), share, func(i int) { answer(lane[i]) })
	})
	return answers
}

// pace answers one account's queries of Route 53, one at a time.
func (c *Cloud) pace(ctx context.Context, lane []int, answer func(position int)) {
	started := c.Clock.Now()
	for i, position := range lane {
		due := started.Add(time.Duration(i-globalBurst) * globalPace)
		if wait := due.Sub(c.Clock.Now()); wait > 0 {
			_ = c.Clock.Sleep(ctx, wait) // if time has run out, the read says so
		}
		answer(position)
	}
}

func (c *Cloud) enterAll(ctx context.Context, b Batch) map[network.Account]*entry {
	entries := map[network.Account]*entry{}
	for _, q := range b.Queries {
		entries[q.Scope.Account] = &entry{}
	}
	accounts := slices.Sorted(maps.Keys(entries))
	c.Clock.Each(len(accounts), cmp.Or(b.Entrants, readers), func(i int) {
		e := entries[accounts[i]]
		e.session, e.err = c.Enter(ctx, accounts[i], b.Session)
		c.logFailure(ctx, "account not entered", e.err)
	})
	return entries
}

func (c *Cloud) readOne(ctx context.Context, entered *entry, q facts.Query, outages *Outages) *facts.Answer {
	if err := cmp.Or(entered.err, outages.failure(q.AskedIn())); err != nil {
		return &facts.Answer{Err: err}
	}
	answer := entered.session.answer(ctx, q)
	c.logFailure(ctx, "not read", answer.Err)
	if ctx.Err() == nil { // a read that ran out of the step's time says nothing about AWS
		outages.note(q.AskedIn(), answer.Err)
	}
	if outages != nil && timedOut(answer.Err) {
		// The reads that began with this one are about to time out too. If so, the region is down, and no other should begin.
		_ = c.Clock.Sleep(ctx, time.Second)
	}
	return answer
}

// lanesOf returns the positions of the queries, region by region, and for Route 53 account by account. A long lane has its accounts in an order that
// differs from time to time. So neighbours do not fail in a row, and if time runs out, the same ones are not always left unread.
func lanesOf(queries []facts.Query, now time.Time) [][]int {
	byRegion := map[network.Region][]int{}
	byAccount := map[network.Account][]int{}
	for i, q := range queries {
		if in := q.AskedIn(); in.IsGlobal() {
			byAccount[in.Account] = append(byAccount[in.Account], i)
		} else {
			byRegion[in.Region] = append(byRegion[in.Region], i)
		}
	}
	var lanes [][]int
	for _, account := range slices.Sorted(maps.Keys(byAccount)) {
		lanes = append(lanes, byAccount[account])
	}
	for _, region := range slices.Sorted(maps.Keys(byRegion)) {
		lane := byRegion[region]
		if len(lane) > minShare {
			turns := map[int]uint32{}
			for _, i := range lane {
				turns[i] = turnOf(queries[i].Scope.Account, now)
			}
			slices.SortStableFunc(lane, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

func turnOf(account network.Account, now time.Time) uint32 {
	sum := sha256.Sum256(fmt.Append(nil, account, now.Unix()))
	return binary.BigEndian.Uint32(sum[:])
}
