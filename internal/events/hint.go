// Package events says which EventBridge events concern Peerage, and where each one points.
package events

import (
	"net/netip"

	"github.com/peerage/peerage/internal/network"
)

// Hint is all that Peerage takes from an event: where to look.
type Hint struct {
	// Scope comes from the envelope, which a sender cannot forge. For a call to Route 53 it has no region.
	Scope network.Scope
	// Resources are the EC2 and hosted zone ids that the event mentions, sorted. Some may be in other scopes, or gone.
	Resources []network.ID
	// Ranges are those that an API call mentions, sorted.
	Ranges []netip.Prefix `json:",omitempty"`
	// What is "tag change" or the name of the API call.
	What string
	// By is the caller's ARN, where the event has one.
	By string
	// Tags are the resource's tags after a tag change, and otherwise nil. They serve only to spot a stale read.
	Tags network.Tags
}
