package cloud

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

// readers is how many reads run at once.
const readers = 64

// Read answers queries side by side, entering each account once under the session name. A failure is in its answer.
func (c *Cloud) Read(ctx context.Context, name string, queries []facts.Query) []*facts.Answer {
	var accounts []network.Account
	for _, q := range queries {
		accounts = append(accounts, q.Scope.Account)
	}
	slices.Sort(accounts)
	accounts = slices.Compact(accounts)
	sessions, failures := make([]*Session, len(accounts)), make([]error, len(accounts))
	c.Clock.Each(len(accounts), readers, func(i int) { sessions[i], failures[i] = c.Enter(ctx, accounts[i], name) })

	answers := make([]*facts.Answer, len(queries))
	c.Clock.Each(len(queries), readers, func(i int) {
		n, _ := slices.BinarySearch(accounts, queries[i].Scope.Account)
		answers[i] = &facts.Answer{Err: failures[n]}
		if failures[n] == nil {
			answers[i] = sessions[n].answer(ctx, queries[i])
		}
	})
	return answers
}
