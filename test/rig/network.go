package rig

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// North is a third region, for a config that lists it.
const North network.Region = "eu-north-1"

// Tables are those of every gateway that Gateway makes.
var Tables = []string{"prod", "dev", "shared", "out", "firewall", "peering"}

// Gateway adds a gateway with the usual Tables.
func (r *Rig) Gateway(account network.Account, region network.Region) *sandbox.Gateway {
	return r.AddGateway(sandbox.GatewaySpec{Account: account, Region: region, Tables: Tables})
}

// Spoke adds 10.n.0.0/16, tagged to join a segment of the network "core" in every zone.
func (r *Rig) Spoke(account network.Account, region network.Region, n int, segment string) *sandbox.VPC {
	vpc := r.VPCIn(account, region, n, "peerage:transit", "core/"+segment)
	for _, subnet := range vpc.Subnets {
		subnet.Tag("peerage:attach", "true")
	}
	return vpc
}

// Forwarder is an egress VPC or a firewall. Its attachment is in the subnet Door, which sends everything to Box in the subnet Inside.
type Forwarder struct {
	*sandbox.VPC
	Door, Inside *sandbox.Subnet
	Box          network.ID
}

func (r *Rig) forwarder(account network.Account, region network.Region, n int, segment string) Forwarder {
	vpc := r.AddVPC(sandbox.VPCSpec{Account: account, Region: region, CIDR: fmt.Sprintf("10.%d.0.0/16", n), Bare: true})
	f := Forwarder{VPC: vpc}
	f.Door = vpc.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.%d.0.0/24", n), Zone: "a", Table: vpc.AddTable()})
	f.Inside = vpc.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.%d.1.0/24", n), Zone: "a", Table: vpc.AddTable()})
	f.Door.Tag("peerage:attach", "true")
	vpc.Tag("peerage:transit", "core/"+segment)
	return f
}

// Firewall adds 10.n.0.0/16 with an appliance, tagged to join a segment.
func (r *Rig) Firewall(account network.Account, region network.Region, n int, segment string) Forwarder {
	f := r.forwarder(account, region, n, segment)
	f.Box = f.Inside.AddAppliance().ID
	f.Door.Table().AddRoute("0.0.0.0/0", f.Box)
	return f
}

// Egress adds 10.n.0.0/16 with a NAT gateway in a public subnet, tagged to join a segment.
func (r *Rig) Egress(account network.Account, region network.Region, n int, segment string) Forwarder {
	f := r.forwarder(account, region, n, segment)
	f.Box = f.Inside.AddNAT().ID
	f.Door.Table().AddRoute("0.0.0.0/0", f.Box)
	f.Inside.Table().AddRoute("0.0.0.0/0", "igw-0abc1234")
	return f
}

// Boxes returns the NAT gateways and appliances that a packet has passed, in order.
func Boxes(v sandbox.Verdict) []network.ID {
	return list.Where(v.Via, func(id network.ID) bool { return id.Kind() == network.KindInterface || id.Kind() == "nat" })
}

// Send follows a packet from one VPC to the first subnet of another, and not back.
func Send(from, to *sandbox.VPC) sandbox.Verdict {
	dst := to.Subnets[0]
	return sandbox.OneWay(from.Subnets[0], dst, dst.Blocks[0].Addr().Next())
}

// ExpectWay checks that packets go between two VPCs by just these boxes, and come back by the same.
func (r *Rig) ExpectWay(a, b *sandbox.VPC, boxes ...network.ID) {
	r.T.Helper()
	there, back := Send(a, b), Send(b, a)
	returning := Boxes(back)
	slices.Reverse(returning)
	if !there.OK || !back.OK || !slices.Equal(Boxes(there), boxes) || !slices.Equal(returning, boxes) {
		r.T.Fatalf("%s and %s should meet through %v.\nThere: %s\nBack: %s\n%s", a.ID, b.ID, boxes, there, back, r.Status())
	}
}

// ExpectApart checks that no packet gets from either VPC to the other.
func (r *Rig) ExpectApart(a, b *sandbox.VPC) {
	r.T.Helper()
	for _, verdict := range []sandbox.Verdict{Send(a, b), Send(b, a)} {
		if verdict.OK {
			r.T.Fatalf("between %s and %s, a packet %s\n%s", a.ID, b.ID, verdict, r.Status())
		}
	}
}
