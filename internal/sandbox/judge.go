package sandbox

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Verdict says whether packets get through, and in one line how or why not.
type Verdict struct {
	OK     bool
	Reason string
	// Via lists the peerings, attachments, NAT gateways and appliances that a packet which arrived has passed, in order.
	Via []network.ID
}

func (v Verdict) String() string { return v.Reason }

func stopped(format string, args ...any) Verdict {
	return Verdict{Reason: fmt.Sprintf(format, args...)}
}

// Flows follows an IPv4 packet from one subnet to another and back, through route tables, peerings, gateways
// and VPCs that forward: by a NAT gateway, an appliance, or a route straight back to a gateway.
// It reads the simulated network alone, and shares no code with the product's planner.
func Flows(src, dst *Subnet) Verdict { return flows(src, dst, false) }

// FlowsIPv6 is Flows for IPv6.
func FlowsIPv6(src, dst *Subnet) Verdict { return flows(src, dst, true) }

func flows(src, dst *Subnet, ipv6 bool) Verdict {
	family := func(p netip.Prefix) bool { return isIPv6(p) == ipv6 }
	i, j := slices.IndexFunc(src.Blocks, family), slices.IndexFunc(dst.Blocks, family)
	if i < 0 || j < 0 {
		return stopped("%s has no IPv%d block", pick(i < 0, src, dst).ID, pick(ipv6, 6, 4))
	}
	verdict, _ := roundTrip(src, dst, host(src.Blocks[i], 0), host(dst.Blocks[j], 0))
	return verdict
}

// roundTrip also returns the NAT gateway whose address the destination sees as the source, or nil.
func roundTrip(src, dst *Subnet, from, to netip.Addr) (Verdict, *NAT) {
	request := &packet{at: src, source: src.VPC, dst: dst, to: to}
	there := request.follow()
	if !there.OK {
		return there, nil
	}
	// The reply goes to each NAT gateway that the request passed, the last one first.
	var last *NAT
	replier := dst
	for _, nat := range slices.Backward(request.nats) {
		if back := OneWay(replier, nat.Subnet, nat.Address()); !back.OK {
			return stopped("the reply is lost: %s", back), nil
		}
		last = cmp.Or(last, nat)
		replier = nat.Subnet
	}
	if back := OneWay(replier, src, from); !back.OK {
		return stopped("the reply is lost: %s", back), nil
	}
	return there, last
}

// FlowsOut follows a packet from a subnet to the internet, and the reply from the NAT gateway that it left by.
func FlowsOut(src *Subnet) Verdict {
	request := &packet{at: src, source: src.VPC, to: netip.MustParseAddr("203.0.113.7")}
	out := request.follow()
	if !out.OK || len(request.nats) == 0 {
		return out
	}
	if back := OneWay(request.nats[0].Subnet, src, host(src.Blocks[0], 0)); !back.OK {
		return stopped("the reply is lost: %s", back)
	}
	return out
}

// OneWay follows a packet from a subnet to an address in another, and not back.
func OneWay(src, dst *Subnet, to netip.Addr) Verdict {
	p := &packet{at: src, source: src.VPC, dst: dst, to: to}
	return p.follow()
}

// bestRoute picks the longest prefix; then a range beats a prefix list, and static beats propagated.
func (o *Org) bestRoute(routes []Route, to netip.Addr) (best Route, found bool) {
	top := -1
	for _, r := range routes {
		for _, p := range o.ranges(r.Destination.Range, r.Destination.List) {
			if rank := 3*p.Bits() + pick(r.Propagated, 0, pick(r.Destination.List == "", 2, 1)); p.Contains(to) && rank > top {
				best, top = r, rank
			}
		}
	}
	return best, top >= 0
}

const ephemeralPort = 49152

// Reaches reports whether one interface can open a TCP connection to another, at their
// first addresses: as Flows, and through the two ends' network ACLs and security groups too.
func Reaches(src, dst *Interface, port int32) Verdict {
	from, to := src.Addresses[0], dst.Addresses[0]
	path, nat := roundTrip(src.Subnet, dst.Subnet, from, to)
	if !path.OK {
		return path
	}
	sender := src // as the destination sees it
	if nat != nil {
		sender = nat.Interface
		from = nat.Address()
	}
	for _, hop := range []struct {
		acl    *ACL
		egress bool
		peer   netip.Addr
		port   int32
	}{{src.Subnet.acl, true, to, port}, {dst.Subnet.acl, false, from, port}, {dst.Subnet.acl, true, from, ephemeralPort}, {src.Subnet.acl, false, to, ephemeralPort}} {
		if src.Subnet != dst.Subnet && !hop.acl.allows(hop.egress, hop.peer, hop.port) {
			return stopped("%s denies tcp/%d %s %s", hop.acl.ID, hop.port, pick(hop.egress, "to", "from"), hop.peer)
		}
	}
	switch {
	case !src.admits(dst, true, port):
		return stopped("no security group of %s allows tcp/%d to %s", src.ID, port, to)
	case !dst.admits(sender, false, port):
		return stopped("no security group of %s allows tcp/%d from %s", dst.ID, port, from)
	}
	return path
}

func hasPort(p network.Ports, port int32) bool {
	return p.Protocol == network.AllProtocols || p.Protocol == "tcp" && p.From <= port && port <= p.To
}

func (a *ACL) allows(egress bool, peer netip.Addr, port int32) bool {
	i := slices.IndexFunc(a.entries, func(e ACLEntry) bool { return e.Egress == egress && e.Range.Contains(peer) && hasPort(e.Ports, port) })
	return i >= 0 && a.entries[i].Allow
}

func (i *Interface) admits(peer *Interface, egress bool, port int32) bool {
	for _, g := range existing(i.Groups) {
		for _, r := range g.rules.now {
			if r.Egress != egress || !hasPort(r.Ports, port) {
				continue
			}
			inRange := slices.ContainsFunc(i.org.ranges(r.Range, r.Peer), func(p netip.Prefix) bool { return p.Contains(peer.Addresses[0]) })
			inGroup := slices.ContainsFunc(peer.Groups, func(g *Group) bool { return g.ID == r.Peer && g.Exists() })
			if inRange || inGroup && g.VPC.mayName(peer.Subnet.VPC, egress) {
				return true
			}
		}
	}
	return false
}
