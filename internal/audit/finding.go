// Package audit judges the network as it is, whoever made it. It makes no AWS call.
package audit

import "github.com/peerage/peerage/internal/network"

// Kind is a way in which the network is amiss.
type Kind string

// The kinds of finding.
const (
	// DeniedPath is a way between two parties that a deny rule keeps apart.
	DeniedPath Kind = "denied-path"
	// Isolation is two segments that should not meet, joined through a VPC.
	Isolation Kind = "isolation"
	// Bypass is a way round an inspection.
	Bypass    Kind = "bypass"
	OneWay    Kind = "one-way"
	Blackhole Kind = "blackhole"
	// Orphan has Peerage's tag, and the ledger does not know it.
	Orphan    Kind = "orphan"
	Unmanaged Kind = "unmanaged"
)

// Kinds lists the kinds, worst first.
var Kinds = []Kind{DeniedPath, Isolation, Bypass, OneWay, Blackhole, Orphan, Unmanaged}

// Finding is one thing that is amiss.
type Finding struct {
	Kind Kind         `json:"kind"`
	VPCs []network.ID `json:"vpcs"`
	// Resources are the connections, attachments, tables and subnets that make it so.
	Resources []network.ID `json:"resources"`
	Text      string       `json:"text"`
	// Cause is a headline, and is the same for findings that have one cause.
	Cause string `json:"cause"`
	// Fix is the next step, in words. Command, if set, is one line for a shell that takes that step.
	Fix     string `json:"fix"`
	Command string `json:"command,omitempty"`
}

// Report is an audit's outcome. Its findings are in the order of Kinds.
type Report struct {
	Findings []Finding `json:"findings"`
	// Names are those of the ids that the findings have.
	Names network.Names `json:"names,omitempty"`
	// Problems are the reads that failed. What they would have shown is missing.
	Problems []string `json:"problems,omitempty"`
}
