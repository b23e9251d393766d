// Package atlas surveys the network, and draws it as HTML, DOT or Mermaid. It makes no AWS call.
package atlas

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Map is all that a drawing shows. Nodes are in the order of account, region and name.
type Map struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Notices are the links that have no second end and need a look.
	Notices []LinkNotice `json:"notices,omitempty"`
	// Findings are the audit's, worst first.
	Findings []Finding `json:"findings,omitempty"`
	Segments []Segment `json:"segments,omitempty"`
	Reach    Reach     `json:"reach"`
	// Names are those of accounts and OUs. A VPC's, a gateway's or a zone's is in its node.
	Names network.Names `json:"names,omitempty"`
	// Notes say what else limits the findings and the matrices, such as a gateway that is not managed.
	Notes []string `json:"notes,omitempty"`
	// Problems are the reads that failed. What they would have shown is missing.
	Problems []string `json:"problems,omitempty"`
}

// Kind is what a node stands for.
type Kind string

// The kinds of node.
const (
	VPC     Kind = "vpc"
	Gateway Kind = "gateway"
	// Principal is an account, OU or organization that a subnet is shared with.
	Principal Kind = "principal"
	// Zone is a private hosted zone. It has an account and no region.
	Zone Kind = "zone"
	// Other is a VPN, a Direct Connect gateway or anything else that is attached to a gateway.
	Other Kind = "other"
)

// Node is something that connections join.
type Node struct {
	ID      string          `json:"id"`
	Kind    Kind            `json:"kind"`
	Account network.Account `json:"account,omitempty"`
	Region  network.Region  `json:"region,omitempty"`
	Name    string          `json:"name,omitempty"`
	Blocks  []netip.Prefix  `json:"blocks,omitempty"`
	// Unit is the OU that its account is directly in, or the organization if that is in none.
	Unit network.Unit `json:"unit,omitempty"`
	// Segment is the one that a VPC is attached in.
	Segment string `json:"segment,omitempty"`
	// Tables are the route tables of a VPC or a gateway.
	Tables []network.ID `json:"tables,omitempty"`
	// External says that Peerage does not enter its account and region.
	External bool   `json:"external,omitempty"`
	Flaws    []Flaw `json:"flaws,omitempty"`
}

// Unmanaged is the state of a connection that no link stands for.
const Unmanaged link.State = "unmanaged"

// Edge is a link, or a connection that Peerage does not manage. From and To are ids of nodes.
type Edge struct {
	Kind   link.Kind  `json:"kind"`
	From   string     `json:"from"`
	To     string     `json:"to"`
	State  link.State `json:"state"`
	Reason string     `json:"reason,omitempty"`
	Link   link.ID    `json:"link,omitempty"`
	// Connection is the peering, the attachment, or the subnet that is shared.
	Connection network.ID `json:"connection,omitempty"`
	// Segment is set on the attachment that puts a VPC in it.
	Segment string `json:"segment,omitempty"`
	// NamesOnly says that it ends at a hosted zone. It is no path, whatever its state.
	NamesOnly bool   `json:"namesOnly,omitempty"`
	Flaws     []Flaw `json:"flaws,omitempty"`
}

// ID is the edge's link, or else its connection.
func (e Edge) ID() string { return cmp.Or(string(e.Link), string(e.Connection)) }

// LinkNotice is a link with no second end: a bad tag, an unknown peer, or a gateway's static routes.
type LinkNotice struct {
	Link   link.ID    `json:"link"`
	State  link.State `json:"state"`
	Reason string     `json:"reason"`
	// Node is empty for a notice about the config.
	Node string `json:"node,omitempty"`
	// NamesOnly says that it is about a hosted zone.
	NamesOnly bool `json:"namesOnly,omitempty"`
}

// FlawKind is a way in which something is amiss: the kind of a finding, or Notice.
type FlawKind string

// Notice marks the node of a LinkNotice.
const Notice FlawKind = "notice"

// Flaw is something to mark on a node or an edge.
type Flaw struct {
	Kind FlawKind `json:"kind"`
	Text string   `json:"text"`
}

// Title is the node's name, or else its id.
func (n Node) Title() string { return cmp.Or(n.Name, n.ID) }

// Detail is the line under the title.
func (n Node) Detail() string {
	switch {
	case n.Kind == Gateway:
		return "Transit Gateway"
	case n.Kind == Principal:
		return "shared subnets"
	case n.Kind == Zone:
		return "hosted zone (names only, no path)"
	case len(n.Blocks) == 0 && n.Kind == VPC:
		return "ranges not visible"
	case len(n.Blocks) == 0:
		return "attachment"
	case len(n.Blocks) > 1:
		return n.Blocks[0].String() + " …"
	}
	return n.Blocks[0].String()
}

// kinds returns each kind of flaw once.
func kinds(flaws []Flaw) (all []string) {
	for _, f := range flaws {
		all = append(all, string(f.Kind))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// label says in words how an edge stands.
func (e Edge) label() string {
	words := []string{string(e.State)}
	if e.Kind == link.Share {
		words[0] = "shares " + string(e.Connection) + ": " + words[0]
	}
	if e.NamesOnly {
		words[0] = "names only: " + words[0]
	}
	if e.Segment != "" {
		words[0] = strings.Map(printable, e.Segment) + ": " + words[0]
	}
	return strings.Join(append(words, kinds(e.Flaws)...), ", ")
}
