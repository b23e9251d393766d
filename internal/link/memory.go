package link

import (
	"net/netip"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Memory is what the planner carries from one run to the next.
type Memory struct {
	// Connection is the peering, attachment, share or hosted zone in use, ours or not.
	Connection string `json:"connection,omitempty"`
	// Basis is the tag, rule or approval that allows the link.
	Basis string `json:"basis,omitempty"`
	// Wish is who asked and who consented when the link was last allowed. It stands in for a side that cannot be read.
	Wish Wish `json:"wish,omitzero"`
	// Allows says which parties had a tag that consents without asking. A release that drops it only learns it again.
	Allows [2]bool `json:"allows,omitzero"`
	// Managed says which of the two parties were managed then.
	Managed [2]bool `json:"managed,omitzero"`
	// Units are digests of where in the organization the parties were then, and Selectors those by which they were found.
	Units     [2]string           `json:"units,omitzero"`
	Selectors [2]network.Selector `json:"selectors,omitzero"`
	// BadTags are digests of the bad tags that the parties had then, and Sources say where their options were.
	BadTags []string   `json:"badTags,omitempty"`
	Sources [2]Sources `json:"sources,omitzero"`
	// JudgedByPackets is false for a link that no release which follows packets over several hops has yet found in order.
	JudgedByPackets bool  `json:"judgedByPackets,omitempty"`
	Shown           Shown `json:"shown,omitzero"`
	// Routed are the ranges that a peering was last allowed to route.
	Routed []netip.Prefix `json:"routed,omitempty"`
	// RouteRemoved and RuleRemoved are when a call to remove one was last made. A read may still show it for a while.
	RouteRemoved time.Time `json:"routeRemoved,omitzero"`
	RuleRemoved  time.Time `json:"ruleRemoved,omitzero"`
	// LostGroups are the security groups that rule tags name, and that do not exist.
	LostGroups []network.Place `json:"lostGroups,omitempty"`
	// BeforePause is a paused link's own state, while it shows as blocked because a deny rule covers it.
	BeforePause State `json:"beforePause,omitempty"`
	// Baseline is an external peer's ranges when it was connected.
	Baseline  []netip.Prefix `json:"baseline,omitempty"`
	Placement *Placement     `json:"seat,omitempty"`
	Removal   *Removal       `json:"removal,omitempty"`
	Refusals  []Refusal      `json:"refusals,omitempty"`
	// Arrivals are the tables that a gateway peering delivers into, in the order of its gateways. They are empty until it has both.
	Arrivals [2]network.ID `json:"arrivals,omitzero"`
	// Segment is the "network/segment" whose `zones` asked for the link when it was last allowed.
	Segment string `json:"segment,omitempty"`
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

// Sources say where a VPC's `subnets` and `cidrs` options are written: "nowhere", "tag", "tag:" and a label, or "entry". They are empty if that is not known.
type Sources struct {
	Subnets string `json:"subnets"`
	CIDRs   string `json:"cidrs"`
}

// Refusal is a change that AWS or the other owner turned down.
type Refusal struct {
	Resource
	// WishDigest stands for why the change was asked for. While it stays the same, a lasting refusal is not asked again.
	WishDigest string `json:"wish,omitempty"`
	Reason     string `json:"reason"`
	// Cause is the same for every change that one account refuses with one error code.
	Cause string `json:"cause,omitempty"`
	// Tries counts, within a run, the answers that AWS has not caught up or has moved on. Final ends the trying.
	Tries int  `json:"tries,omitempty"`
	Final bool `json:"final,omitempty"`
}
