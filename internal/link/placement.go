package link

import (
	"net/netip"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// Placement is an attachment's place in its network's route tables, as other attachments need to know it.
type Placement struct {
	// Segment is "network/segment".
	Segment   string     `json:"segment"`
	Associate network.ID `json:"associate"`
	// Propagate are the tables of its own gateway that are to reach the VPC, by whichever way. Abroad are those of other gateways.
	Propagate []network.ID `json:"propagate,omitempty"`
	Abroad    []network.ID `json:"abroad,omitempty"`
	// Through are the tables, on any gateway, that pass packets on to the VPC: those of firewalls, of egress VPCs, and for arrivals.
	Through []network.ID `json:"through,omitempty"`
	// Bypass are the tables whose packets are to be inspected, and still skip the firewall because it is not ready.
	Bypass []network.ID `json:"bypass,omitempty"`
	// Blocks are the ranges that the VPC offers. Confined are those of them that only some of the tables have.
	Blocks   []netip.Prefix `json:"blocks,omitempty"`
	Confined []Confined     `json:"confined,omitempty"`
	// Since is when it took these tables.
	Since time.Time `json:"since"`
	// Rules says that the VPC has rule tags, which may name other attachments.
	Rules bool `json:"rules,omitempty"`
	// Withholds says that some table lacks a range, so that a change to another attachment may give the link work.
	Withholds bool `json:"shields,omitempty"`
	// Forwards says that the VPC is its segment's egress VPC or firewall.
	Forwards bool `json:"forwards,omitempty"`
	// Indexed says that the link is listed in the gateway's indexes of ranges. The first release had none.
	Indexed bool `json:"indexed,omitempty"`
	// ReadsCIDRs is false if a release that ignored peerage:cidrs on transit made the placement.
	// IgnoredCIDRs is the digest of such a tag that was there at the upgrade, and has not changed since.
	ReadsCIDRs   bool   `json:"readsCidrs,omitempty"`
	IgnoredCIDRs string `json:"ignoredCidrs,omitempty"`
}

// Confined is a range that stays in the tables which had it, because another VPC has such a range in the others.
type Confined struct {
	Range  netip.Prefix `json:"range"`
	Tables []network.ID `json:"tables,omitempty"`
}

// Tables returns every table that has routes for the VPC's ranges.
func (p Placement) Tables() []network.ID { return slices.Concat(p.Propagate, p.Abroad, p.Through) }

// ReachedFrom reports whether the users of a table are to reach the VPC.
func (p Placement) ReachedFrom(table network.ID) bool {
	return slices.Contains(p.Propagate, table) || slices.Contains(p.Abroad, table)
}

// RangesIn returns the VPC's ranges that a table is to have.
func (p Placement) RangesIn(table network.ID) []netip.Prefix {
	if !p.ReachedFrom(table) && !slices.Contains(p.Through, table) {
		return nil
	}
	ranges := p.Blocks
	for _, c := range p.Confined {
		if !slices.Contains(c.Tables, table) {
			ranges = list.Except(ranges, []netip.Prefix{c.Range})
		}
	}
	return ranges
}

// SameTables reports whether two placements have the same association, and are reached from the same tables.
func (p Placement) SameTables(o Placement) bool {
	return p.Associate == o.Associate && slices.Equal(p.Propagate, o.Propagate) && slices.Equal(p.Abroad, o.Abroad)
}
