package plan

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
)

// Refusal returns why a resource was refused for good under this wish, or "" if it was not.
func (b *Builder) Refusal(r link.Resource, wishDigest string) string {
	refusal, _ := list.Find(b.Memory.Refusals, func(refusal link.Refusal) bool {
		return refusal.Resource == r && refusal.WishDigest == wishDigest
	})
	return refusal.Reason
}

// RememberTurnedDown records that the claimed connection was rejected or has failed, because AWS soon
// stops listing it. Each connection counts once, against the wish of the moment when that was first seen.
// Otherwise a changed wish would be refused too, for as long as AWS lists the old connection.
func (b *Builder) RememberTurnedDown(connection link.Resource, wishDigest, why string) {
	// A second entry, with the connection's id and no reason, marks it as counted.
	counted := link.Refusal{Resource: link.Resource{Type: connection.Type, In: b.Own.ClaimedID(connection)}}
	if !slices.Contains(b.Memory.Refusals, counted) {
		b.Memory.Refusals = []link.Refusal{{Resource: connection, WishDigest: wishDigest, Reason: why}, counted}
	}
}
