package plan

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// Permit says which ranges a link may route. A public range always needs approval.
type Permit struct {
	// Approved are the ranges that an operator saw and approved.
	Approved []netip.Prefix
	// Bounded says that a private range needs approval too, unless it is within Bounds.
	Bounded bool
	Bounds  []netip.Prefix
}

// Split returns the parts of the ranges that may be routed, and the ranges that wait for approval, in whole or in part.
func (p Permit) Split(ranges []netip.Prefix) (permitted, unapproved []netip.Prefix) {
	candidates := ranges
	if p.Bounded {
		candidates = clip(ranges, slices.Concat(p.Approved, p.Bounds))
	}
	for _, r := range candidates {
		if network.IsPublic(r) {
			permitted = append(permitted, clip([]netip.Prefix{r}, p.Approved)...)
		} else {
			permitted = append(permitted, r)
		}
	}
	return permitted, list.Except(ranges, permitted)
}

// clip returns the parts of the ranges that lie within the limit.
func clip(ranges, limit []netip.Prefix) []netip.Prefix {
	var kept []netip.Prefix
	for _, r := range ranges {
		if network.Covered(r, limit) {
			kept = append(kept, r)
			continue
		}
		for _, part := range limit {
			if network.Inside(part, r) {
				kept = append(kept, part)
			}
		}
	}
	return network.Sorted(kept)
}
