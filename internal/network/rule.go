package network

import (
	"fmt"
	"net/netip"
	"slices"
)

// Group is a security group as its owner sees it.
type Group struct {
	ID    ID          `json:"id"`
	VPC   ID          `json:"vpc"`
	Tags  Tags        `json:"tags,omitempty"`
	Rules []GroupRule `json:"rules"`
	// Participant is set if the group is that account's, which has a shared subnet of the VPC.
	Participant Account `json:"participant,omitempty"`
}

// Has reports whether the group has a rule, whoever made it.
func (g Group) Has(rule Rule) bool {
	return slices.ContainsFunc(g.Rules, func(r GroupRule) bool { return r.Rule == rule })
}

// HasMarked reports whether the group has a rule that is still as Peerage makes it, with RuleMark as its description.
func (g Group) HasMarked(rule Rule) bool {
	return slices.Contains(g.Rules, GroupRule{Rule: rule, Description: RuleMark})
}

// GroupRule is a rule that exists.
type GroupRule struct {
	Rule
	Description string `json:"description,omitempty"`
}

// Ports is a protocol and its port range. Protocol is "tcp", "udp", "icmp",
// "icmpv6", a number, or "-1" for all. From and To are -1 where they mean "any".
type Ports struct {
	Protocol string `json:"protocol"`
	From     int32  `json:"from"`
	To       int32  `json:"to"`
}

// AllProtocols is the Protocol of a rule that admits everything.
const AllProtocols = "-1"

func (p Ports) String() string {
	switch {
	case p.Protocol == AllProtocols:
		return "all"
	case p.From == -1:
		return p.Protocol
	case p.From == p.To:
		return fmt.Sprintf("%s/%d", p.Protocol, p.From)
	}
	return fmt.Sprintf("%s/%d-%d", p.Protocol, p.From, p.To)
}

// Overlaps reports whether some packet fits both.
func (p Ports) Overlaps(o Ports) bool {
	if p.Protocol == AllProtocols || o.Protocol == AllProtocols {
		return true
	}
	return p.Protocol == o.Protocol && (p.From == -1 || o.From == -1 || p.From <= o.To && o.From <= p.To)
}

// Common returns the ports that are in both, if there are any.
func (p Ports) Common(o Ports) (common Ports, overlap bool) {
	switch {
	case !p.Overlaps(o):
		return Ports{}, false
	case o.Protocol == AllProtocols || (o.From == -1 && p.Protocol != AllProtocols):
		return p, true
	case p.Protocol == AllProtocols || p.From == -1:
		return o, true
	}
	return Ports{Protocol: p.Protocol, From: max(p.From, o.From), To: min(p.To, o.To)}, true
}

// Rule is the identity of a security group rule: one direction, one port range, one peer.
type Rule struct {
	Egress bool `json:"egress,omitempty"`
	Ports
	// The peer is a Range, or else Peer names a security group or prefix list.
	Range netip.Prefix `json:"range,omitzero"`
	Peer  ID           `json:"peer,omitempty"`
}

// MayOverlap reports whether some packet may fit both rules. A group's members may be in any range.
func (r Rule) MayOverlap(o Rule) bool {
	if r.Egress != o.Egress || !r.Overlaps(o.Ports) {
		return false
	}
	switch {
	case r.Peer != "" && o.Peer != "":
		return r.Peer == o.Peer
	case r.Peer != "" || o.Peer != "":
		return true
	}
	return r.Range.Overlaps(o.Range)
}

func (r Rule) String() string {
	word, peer := " from ", string(r.Peer)
	if r.Egress {
		word = " to "
	}
	if r.Range.IsValid() {
		peer = r.Range.String()
	}
	return r.Ports.String() + word + peer
}
