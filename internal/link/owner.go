package link

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Owner is what links are listed under: a VPC, a gateway, an index of a gateway, an account's zones, or something watched.
type Owner string

// OwnerAt returns the owner for a VPC or gateway.
func OwnerAt(p network.Place) Owner { return Owner("AT#" + p.String()) }

// Watched returns the owner under which notices wait for an account or a VPC id.
func Watched(name string) Owner { return Owner("WATCH#" + name) }

// ZonesOf returns the owner that lists the links of an account's hosted zones.
func ZonesOf(account network.Account) Owner { return Owner("ZONES#" + account) }

// A gateway can have 5,000 links, and a new one need not read them all. So each is also listed in
// the gateway's indexes, which only say where to look: the link's record says what it has.

// rangeIndexes is few enough for one transaction to write an entry and a guard in each.
const rangeIndexes = 32

// RangeIndexes returns the owners that list every link of a gateway whose blocks may overlap these.
func RangeIndexes(gateway network.Place, blocks []netip.Prefix) []Owner {
	var owners []Owner
	for _, block := range blocks {
		owners = append(owners, indexOf(gateway, fmt.Sprint("ranges-", widestAround(block)%rangeIndexes)))
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// widestAround numbers the /16 or /44 that has a block. AWS allows a VPC no wider one, so blocks that overlap have the same number.
func widestAround(block netip.Prefix) uint64 {
	bytes := block.Addr().AsSlice()
	if block.Addr().Is4() {
		return uint64(binary.BigEndian.Uint16(bytes))
	}
	return binary.BigEndian.Uint64(bytes) >> (64 - 44)
}

// ShareIndex returns the owner that lists the links which share a gateway with an account.
func ShareIndex(gateway network.Place, account network.Account) Owner {
	return indexOf(gateway, "shares-"+string(account))
}

// SegmentIndex returns the owner that lists a gateway's VPCs in a segment that forwards. The name is "network/segment".
func SegmentIndex(gateway network.Place, segment string) Owner {
	return indexOf(gateway, "segment-"+segment)
}

func indexOf(gateway network.Place, name string) Owner {
	return Owner("INDEX#" + gateway.String() + "#" + name)
}
