package facts

import "github.com/peerage/peerage/internal/network"

// SharesAndEnded is AllShares, together with every share that RAM lists as deleted.
func (v *View) SharesAndEnded(s network.Scope) ([]network.Share, error) {
	a := v.ask(Query{Topic: Shares, Scope: s})
	return a.Shares, a.Err
}
