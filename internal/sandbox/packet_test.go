package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/network"
)

// spokes returns two VPCs that learn nothing of each other, and send everything to a third that knows both.
// The third is attached in its first subnet. Its second has a table of its own, which leads back to the gateway.
func spokes() (g *Gateway, a, b, central *VPC) {
	o, a, b := pair(Options{})
	g = o.AddGateway(GatewaySpec{Tables: []string{"spokes", "central"}})
	central = o.AddVPC(VPCSpec{Account: o.Hub, CIDR: "10.9.0.0/16", Bare: true})
	central.AddSubnet(SubnetSpec{CIDR: "10.9.0.0/24"})
	central.AddSubnet(SubnetSpec{CIDR: "10.9.1.0/24", Table: central.AddTable()}).Table().AddRoute("10.0.0.0/8", g.ID)
	g.Attach(central).Associate(g.Table("central"))
	g.Table("spokes").AddRoute("0.0.0.0/0", central.AttachmentTo(g))
	for _, v := range []*VPC{a, b} {
		g.Attach(v).Associate(g.Table("spokes"))
		v.AttachmentTo(g).Propagate(g.Table("central"), true)
		v.Main.AddRoute("0.0.0.0/0", g.ID)
	}
	return g, a, b, central
}

func TestAVPCThatForwardsJoinsTwoSpokes(t *testing.T) {
	for name, target := range map[string]func(*Gateway, *Subnet) network.ID{
		"straight back": func(g *Gateway, _ *Subnet) network.ID { return g.ID },
		"NAT gateway":   func(_ *Gateway, s *Subnet) network.ID { return s.AddNAT().ID },
		"appliance":     func(_ *Gateway, s *Subnet) network.ID { return s.AddAppliance().ID },
	} {
		t.Run(name, func(t *testing.T) {
			g, a, b, central := spokes()
			want(t, Flows(a.Subnets[0], b.Subnets[0]).Reason, idOf(central.Main)+" has no route to 10.2.0.4")
			central.Main.AddRoute("0.0.0.0/0", target(g, central.Subnets[1]))
			verdict := Flows(a.Subnets[0], b.Subnets[0])
			want(t, verdict.OK, true)
			want(t, strings.Contains(fmt.Sprint(verdict.Via), idOf(central.AttachmentTo(g))), true)
			g.Table("spokes").AddRoute("10.0.0.0/8", nil)
			want(t, Flows(a.Subnets[0], b.Subnets[0]).OK, false)
		})
	}
}

func TestAPlainInterfaceForwardsNothing(t *testing.T) {
	_, a, b, central := spokes()
	central.Main.AddRoute("0.0.0.0/0", central.Subnets[1].AddInterface().ID)
	want(t, Flows(a.Subnets[0], b.Subnets[0]).OK, false)
}

func TestALoopEnds(t *testing.T) {
	g, a, b, central := spokes()
	central.Main.AddRoute("0.0.0.0/0", g.ID)
	g.Table("central").AddRoute("10.2.0.0/16", central.AttachmentTo(g))
	want(t, Flows(a.Subnets[0], b.Subnets[0]).Reason, "10.2.0.4 goes round in a loop through "+idOf(central.Main))
}

func TestOnlyNATLetsAPacketGoOnOverAPeering(t *testing.T) {
	g, a, b, central := spokes()
	b.AttachmentTo(g).Delete()
	pcx, inner := must(central.Peer(b)), central.Subnets[1]
	inner.Table().AddRoute("10.2.0.0/16", pcx.ID)
	b.Main.AddRoute("10.0.0.0/8", pcx.ID)
	central.Main.AddRoute("0.0.0.0/0", inner.AddAppliance().ID)
	want(t, Flows(a.Subnets[0], b.Subnets[0]).Reason, fmt.Sprintf("%s drops what comes from %s, outside its two VPCs", pcx.ID, a.ID))
	central.Main.AddRoute("0.0.0.0/0", inner.AddNAT().ID)
	want(t, Flows(a.Subnets[0], b.Subnets[0]).OK, true)
	want(t, Flows(b.Subnets[0], a.Subnets[0]).OK, false)

	group := b.AddGroup("db")
	client, server := a.Subnets[0].AddInterface(a.AddGroup("app")), b.Subnets[0].AddInterface(group)
	group.AddRule("tcp/5432 from 10.1.0.0/16")
	want(t, Reaches(client, server, 5432).OK, false)
	group.AddRule("tcp/5432 from 10.9.0.0/16")
	want(t, Reaches(client, server, 5432).OK, true)
}

func TestParticipantsAreInASharedVPC(t *testing.T) {
	o, a, _ := pair(Options{})
	must(a.Subnets[1].Share(string(bob)))
	o.Clock.Advance(time.Minute)
	want(t, fmt.Sprint(a.Accounts()), fmt.Sprint([]network.Account{alice, bob}))
	want(t, fmt.Sprint(a.Subnets[0].Accounts()), fmt.Sprint([]network.Account{alice}))
}

func TestAnAttachmentShowsWhenItWasMade(t *testing.T) {
	o, a, _ := pair(Options{})
	made := o.Clock.Now()
	o.AddGateway(GatewaySpec{}).Attach(a)
	o.Clock.Advance(time.Hour)
	listed := must(enter(a).DescribeTransitGatewayAttachments(ctx, &ec2.DescribeTransitGatewayAttachmentsInput{}))
	want(t, *listed.TransitGatewayAttachments[0].CreationTime, made)
}
