package facts

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// AllShares returns the live shares in a scope that carry any link's tag.
func (v *View) AllShares(s network.Scope) ([]network.Share, error) {
	a := v.ask(Query{Topic: Shares, Scope: s})
	return list.Where(a.Shares, func(share network.Share) bool { return !share.Ended }), a.Err
}

// ShareEnded reports whether RAM lists a link's share as deleted. It uses the same read as Shares, which reports a failure.
func (v *View) ShareEnded(s network.Scope, id link.ID, arn string) bool {
	listed := v.narrowed(Query{Topic: Shares, Scope: s, Name: string(id)}).Shares
	return slices.ContainsFunc(listed, func(share network.Share) bool { return share.Ended && share.ARN == arn })
}
