package atlas

import (
	"github.com/peerage/peerage/internal/network"
)

// maxGroups is how many rows a matrix has. Past that, the smallest groups share the last row.
const maxGroups = 40

// Reach says which groups of VPCs reach which, by routes. It covers the managed VPCs.
type Reach struct {
	Segments Matrix `json:"segments"`
	Units    Matrix `json:"units"`
}

// Matrix has a cell for each two groups, by rows.
type Matrix struct {
	Groups []Group `json:"groups"`
	Cells  []Cell  `json:"cells"`
}

// Group is a row and a column of a matrix.
type Group struct {
	// ID is a segment's name or an OU's id. It is empty for the VPCs that have none, and Rest for those of the groups past maxGroups.
	ID   string `json:"id"`
	VPCs int    `json:"vpcs"`
}

// Rest is the id of the group that stands for all that have no row.
const Rest = "*"

// Extent is how many of a cell's pairs of VPCs have a way there and back.
type Extent string

// The extents. A group of one VPC has no pair with itself.
const (
	All    Extent = "all"
	Some   Extent = "some"
	None   Extent = "none"
	NoPair Extent = "no-pair"
)

// Cell is about the packets from the VPCs of one group to those of another.
type Cell struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Extent Extent `json:"extent"`
	// Pairs is how many pairs of VPCs there are. Joined have a way there and back, and OneWay only a way there.
	Pairs  uint `json:"pairs"`
	Joined uint `json:"joined"`
	OneWay uint `json:"oneWay,omitempty"`
	// Findings are the positions in Map.Findings of the denied paths, broken isolations and bypasses that these packets take.
	Findings []int `json:"findings,omitempty"`
	// Unintended is a pair whose packets arrive, although the config keeps their segments apart and no link joins them.
	Unintended *Pair `json:"unintended,omitempty"`
	// Reaching is a pair whose packets arrive, and Apart one that has no way there and back.
	Reaching *Pair `json:"reaching,omitempty"`
	Apart    *Pair `json:"apart,omitempty"`
}

// Pair is a sender and a receiver.
type Pair [2]network.ID
