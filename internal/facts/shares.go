package facts

import "github.com/peerage/peerage/internal/network"

// AllShares returns the live shares in a scope that carry any link's tag.
func (v *View) AllShares(s network.Scope) ([]network.Share, error) {
	a := v.ask(Query{Topic: Shares, Scope: s})
	return a.Shares, a.Err
}
