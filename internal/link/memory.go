package link

import (
	"net/netip"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Memory is what the planner carries from one run to the next.
type Memory struct {
	// Connection is the peering, attachment or share in use, ours or not.
	Connection string `json:"connection,omitempty"`
	// Basis is the tag, rule or approval that allows the link.
	Basis string `json:"basis,omitempty"`
	// Wish is who asked and who consented when the link was last allowed. It stands in for a side that cannot be read.
	Wish Wish `json:"wish,omitzero"`
	// Managed says which of the two parties were managed then.
	Managed [2]bool `json:"managed,omitzero"`
	Shown   Shown   `json:"shown,omitzero"`
	// Baseline is an external peer's ranges when it was connected.
	Baseline  []netip.Prefix `json:"baseline,omitempty"`
	Placement *Placement     `json:"seat,omitempty"`
	Removal   *Removal       `json:"removal,omitempty"`
	Refusals  []Refusal      `json:"refusals,omitempty"`
	// Views say how the link shows in its VPCs' status tags.
	Views Views `json:"views,omitzero"`
}

// Wish is who asks for a link and who consents to it, by party.
type Wish struct {
	Declared bool    `json:"declared,omitempty"`
	Asks     [2]bool `json:"asks,omitzero"`
	Consents [2]bool `json:"consents,omitzero"`
	// Requested is a peering requested by hand.
	Requested [2]bool `json:"requested,omitzero"`
}

// Any reports whether anyone wants the link.
func (w Wish) Any() bool { return w.Declared || w.Asks != [2]bool{} || w.Requested != [2]bool{} }

// Placement is an attachment's place in its gateway's route tables, as other attachments need to know it.
type Placement struct {
	// Segment is "network/segment".
	Segment   string         `json:"segment"`
	Associate network.ID     `json:"associate"`
	Propagate []network.ID   `json:"propagate,omitempty"`
	Blocks    []netip.Prefix `json:"blocks,omitempty"`
	// Since is when it took these tables. Of two attachments that may not meet, the later is denied.
	Since time.Time `json:"since"`
	// Rules says that the VPC has rule tags, which may name other attachments.
	Rules bool `json:"rules,omitempty"`
}

// CauseConfig is the cause of a removal that no account's tags explain.
const CauseConfig = "config"

// Removal is the state of a link that is to be removed.
type Removal struct {
	Since time.Time `json:"since"`
	// Cause is CauseConfig, or the account whose tags changed.
	Cause string `json:"cause"`
	// Held, if not zero, says that the brake holds the removal. It is how many links from the same cause were due
	// at the last count, and so the number that `--allow-removals` needs. Passed says that the brake let it through.
	Held   int  `json:"held,omitempty"`
	Passed bool `json:"passed,omitempty"`
}

// Refusal is a change that AWS or the other owner turned down.
type Refusal struct {
	Resource
	// WishDigest stands for why the change was asked for. While it stays the same, a lasting refusal is not asked again.
	WishDigest string `json:"wish,omitempty"`
	Reason     string `json:"reason"`
	// Tries counts, within a run, the answers that AWS has not caught up or has moved on. Final ends the trying.
	Tries int  `json:"tries,omitempty"`
	Final bool `json:"final,omitempty"`
}
