package sandbox

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// packet is on its way to an address in the subnet dst, or if that is nil, on the internet.
type packet struct {
	dst *Subnet
	to  netip.Addr
	// at is the subnet whose table routes the packet next.
	at *Subnet
	// source is the VPC that holds the packet's source address: the sender's, or that of the last NAT gateway.
	source *VPC

	visited []*Subnet
	nats    []*NAT
	via     []network.ID
	// left says that the packet has gone out through an internet gateway.
	left bool
	// route says in words how the packet has come so far.
	route string
}

// follow moves the packet from subnet to subnet until it arrives or is dropped.
func (p *packet) follow() Verdict {
	switch {
	case !p.at.Exists():
		return stopped("%s is deleted", p.at.ID)
	case p.dst != nil && !p.dst.Exists():
		return stopped("%s is deleted", p.dst.ID)
	case p.arrived():
		return Verdict{OK: true, Reason: "flows inside " + string(p.at.VPC.ID)}
	}
	for !p.arrived() {
		if slices.Contains(p.visited, p.at) {
			return stopped("%s goes round in a loop through %s", p.to, p.at.Table().ID)
		}
		p.visited = append(p.visited, p.at)
		if hop := p.hop(); !hop.OK {
			return hop
		}
	}
	return Verdict{OK: true, Reason: "flows" + p.route, Via: p.via}
}

func (p *packet) arrived() bool {
	if p.dst == nil {
		return p.left
	}
	return p.at.VPC == p.dst.VPC
}

// move puts the packet in its next subnet. The words and the ids say how it got there.
func (p *packet) move(next *Subnet, words string, via ...network.ID) Verdict {
	p.at = next
	p.route += pick(p.route == "", " ", ", then ") + words
	p.via = append(p.via, via...)
	return Verdict{OK: true}
}

// hop routes the packet by the table of the subnet that it is in.
func (p *packet) hop() Verdict {
	t := p.at.Table()
	if t.VPC.holds(netip.PrefixFrom(p.to, p.to.BitLen())) {
		return stopped("%s keeps %s local", t.ID, p.to)
	}
	r, found := t.org.bestRoute(t.routes.now, p.to)
	if !found {
		return stopped("%s has no route to %s", t.ID, p.to)
	}
	if r.Target.Kind() == "igw" && p.dst == nil {
		p.left = true
		return p.move(p.at, "out through "+string(r.Target))
	}
	switch target := t.org.resources[r.Target].(type) {
	case *Peering:
		return p.crossPeering(target)
	case *Gateway:
		return p.crossGateway(target)
	case *NAT:
		if target.Subnet.VPC == t.VPC && p.to.Is4() {
			p.source = t.VPC
			p.nats = append(p.nats, target)
			return p.move(target.Subnet, "through "+string(target.ID), target.ID)
		}
	case *Interface:
		if target.Subnet.VPC == t.VPC && target.forwards {
			return p.move(target.Subnet, "through "+string(target.ID), target.ID)
		}
	}
	return p.astray(t.ID, r.Target)
}

func (p *packet) astray(table, target network.ID) Verdict {
	goal := "the internet"
	if p.dst != nil {
		goal = string(p.dst.VPC.ID)
	}
	return stopped("%s sends %s to %s, which does not lead to %s", table, p.to, target, goal)
}

// crossPeering ends the packet's way, since a peering carries only what goes from one of its VPCs to the other.
func (p *packet) crossPeering(pcx *Peering) Verdict {
	t := p.at.Table()
	switch {
	case pcx.State() != network.PeeringActive:
		return stopped("%s sends %s to %s, which is %s", t.ID, p.to, pcx.ID, pcx.State())
	case p.dst == nil || pcx.other(t.VPC) != p.dst.VPC || pcx.other(p.dst.VPC) != t.VPC:
		return p.astray(t.ID, pcx.ID)
	case p.source != t.VPC:
		return stopped("%s drops what comes from %s, outside its two VPCs", pcx.ID, p.source.ID)
	}
	return p.move(p.dst, "over "+string(pcx.ID), pcx.ID)
}

func (p *packet) crossGateway(g *Gateway) Verdict {
	in := p.at.VPC.AttachmentTo(g)
	switch {
	case !in.carries(nil):
		return stopped("%s has no available attachment to %s", p.at.VPC.ID, g.ID)
	case in.subnetIn(p.at.Zone) == nil:
		return stopped("%s has no subnet in %s", in.ID, p.at.Zone)
	}
	return p.inGateway(in, nil)
}

// inGateway routes the packet by the table of the attachment that it comes in by. `passed` are the attachments since its last VPC.
func (p *packet) inGateway(in *Attachment, passed []network.ID) Verdict {
	g := in.Gateway
	switch {
	case !in.carries(nil):
		return stopped("%s is %s", in.ID, in.State())
	case in.Table() == nil:
		return stopped("%s is associated with no table", in.ID)
	case slices.Contains(passed, in.ID):
		return stopped("%s goes round in a loop through %s", p.to, in.Table().ID)
	}
	r, found := g.org.bestRoute(in.Table().Routes(), p.to)
	switch {
	case !found:
		return stopped("%s has no route to %s", in.Table().ID, p.to)
	case r.Blackhole:
		return stopped("%s has a blackhole for %s", r.Table, r.Destination)
	}
	out := Find[*Attachment](g.org, r.Target)
	passed = append(passed, in.ID, out.ID)
	switch {
	case out.Peering != nil:
		return p.inGateway(out.Peering.other(out), passed)
	case out.VPC == nil:
		return p.astray(r.Table, out.Behind.ID)
	}
	// The packet stays in its zone if the attachment has a subnet there.
	arrival := out.subnetIn(p.at.Zone)
	if arrival == nil {
		arrival = out.config.now.subnets[0]
	}
	return p.move(arrival, "over "+string(g.ID), passed...)
}

func (a *Attachment) subnetIn(zone string) *Subnet {
	for _, s := range a.config.now.subnets {
		if s.Zone == zone {
			return s
		}
	}
	return nil
}
