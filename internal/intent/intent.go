// Package intent turns tags and workflow input into typed wishes. It makes no AWS call.
package intent

import (
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// Name is the word after "peerage:" in a tag key.
type Name string

// The tag names.
const (
	NamePeer    Name = "peer"
	NameAllow   Name = "allow"
	NameSubnets Name = "subnets"
	NameCIDRs   Name = "cidrs"
	NameDNS     Name = "dns"
	NameName    Name = "name"
	NameEnabled Name = "enabled"
	NameTransit Name = "transit"
	NameZones   Name = "zones"
	NameAttach  Name = "attach"
	NameShare   Name = "share"
	NameIngress Name = "ingress"
	NameEgress  Name = "egress"
	// NameUnknown is any other key. It could have been meant as any of them.
	NameUnknown Name = ""
)

// Source is the tag that something was read from.
type Source struct {
	Key   string // in lower case, such as peerage:peer:db
	Name  Name
	Label string // in lower case; empty for a plain key
}

// Shown returns the key as a sentence has it. A label can be any text.
func (s Source) Shown() string { return network.AsWord(s.Key) }

// Problem is an invalid tag. Nothing else is taken from that tag.
type Problem struct {
	Source
	// Orphan marks an option whose label names nobody.
	Orphan bool
	// Value is the tag's, if the problem was found in reading it. Unlike the Message, it does not change with the config.
	Value string
	// Message names the key, the bad value and the forms that work, but not the resource.
	Message string
}

// VPC is what a VPC's tags say. Every list is in the order of the tags' keys.
type VPC struct {
	Disabled bool
	Peers    []Peer
	Allows   []Allow
	Transits []Transit
	Zones    []Zone
	// Options are by label; the plain options are under "".
	Options  map[string]config.Options
	Problems []Problem
}

// Peer is an item of peerage:peer. A selector here always has its account.
type Peer struct {
	Source
	Ref network.Ref
}

// Allow is an item of peerage:allow.
type Allow struct {
	Source
	Principal network.Principal
}

// Transit is an item of peerage:transit, checked against the config.
type Transit struct {
	Source
	Network, Segment string
}

// SegmentName returns "network/segment".
func (t Transit) SegmentName() string { return t.Network + "/" + t.Segment }

// Zone is an item of peerage:zones. It always has its account.
type Zone struct {
	Source
	Ref network.ZoneRef
}

// Subnet is what a subnet's tags say.
type Subnet struct {
	Attach   bool
	Shares   []Allow // accounts and units
	Problems []Problem
}

// Group is what a security group's tags say.
type Group struct {
	Rules    []Rule
	Problems []Problem
}

// Rule is one direction, port range and peer. The peer is a security group or a VPC, by id.
type Rule struct {
	Source
	Egress bool
	Ports  network.Ports
	Peer   network.Ref
}
