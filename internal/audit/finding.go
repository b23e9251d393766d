// Package audit judges the network as it is, whoever made it. It makes no AWS call.
//
// It lists what the managed scopes have (estate.go), and sorts all the packets that leave a VPC by the way that they
// take (ways.go). Each kind of finding is then a question about those ways, asked of sets of VPCs and not of pairs.
// Nothing is inferred from a read that failed (doubt.go).
package audit

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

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
	// From and To, for a finding about packets, are the VPCs on its two sides. Not each of one need reach each of the other.
	From []network.ID `json:"from,omitempty"`
	To   []network.ID `json:"to,omitempty"`
	// Resources are the connections, attachments, tables and subnets that make it so.
	Resources []network.ID `json:"resources"`
	Text      string       `json:"text"`
	// Pairs, for a finding about packets, is how many pairs it stands for. Text tells of the first.
	Pairs int `json:"pairs,omitempty"`
	// Merged, if not zero, is how many findings of the same cause this one stands for.
	Merged int `json:"merged,omitempty"`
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
	// Notes say what else limits the audit, such as a gateway that is not managed.
	Notes    []string `json:"notes,omitempty"`
	Examined Examined `json:"examined"`
}

// Examined says what an audit has looked at.
type Examined struct {
	// Accounts are those that were read in some region, and Unread those of which something could not be read.
	Accounts    int               `json:"accounts"`
	Unread      []network.Account `json:"unread,omitempty"`
	Regions     int               `json:"regions"`
	VPCs        int               `json:"vpcs"`
	Peerings    int               `json:"peerings"`
	Gateways    int               `json:"gateways"`
	Attachments int               `json:"attachments"`
	DenyRules   int               `json:"denyRules"`
}

// Count returns how many findings are of a kind.
func (r Report) Count(kind Kind) int {
	return Total(list.Where(r.Findings, func(f Finding) bool { return f.Kind == kind }))
}

// Total counts findings, with all those that were merged.
func Total(findings []Finding) int {
	total := 0
	for _, f := range findings {
		total += max(1, f.Merged)
	}
	return total
}

// WithFlags returns the report with global flags in each peerage command, so that the command looks at the same network.
func (r Report) WithFlags(flags string) Report {
	r.Findings = slices.Clone(r.Findings)
	for i, f := range r.Findings {
		if rest, ours := strings.CutPrefix(f.Command, "peerage "); ours && flags != "" {
			r.Findings[i].Command = "peerage " + flags + " " + rest
		}
	}
	return r
}
