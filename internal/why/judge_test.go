package why_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/why"
)

const threeAccounts = `{version: 1, hub: {account: "123456789012", region: us-east-1}, regions: [us-east-1, eu-west-1],
  accounts: ["123456789012", "111111111111", "222222222222"]}`

// maze builds a network that mostly works, with faults of every kind.
type maze struct {
	*rand.Rand
	org     *sandbox.Org
	vpcs    []*sandbox.VPC
	gateway *sandbox.Gateway
	// rangesOnly keeps groups out of the rules. The judge lets a rule name a group over any way, and `why` does not through a forwarder.
	rangesOnly bool
}

func (m *maze) chance(percent int) bool { return m.IntN(100) < percent }

func one[T any](m *maze, items ...T) T { return items[m.IntN(len(items))] }

func newMaze(t *testing.T, seed uint64) *maze {
	m := &maze{Rand: rand.New(rand.NewPCG(seed, 7)), org: sandbox.New(sandbox.Options{Seed: seed, PageSize: 5})}
	m.org.Account("111111111111")
	m.org.Account("222222222222")
	m.gateway = m.org.AddGateway(sandbox.GatewaySpec{Tables: []string{"a", "b"}, GroupReferences: m.chance(60)})
	for i := range 4 {
		v := m.org.AddVPC(sandbox.VPCSpec{
			Account: one[network.Account](m, "111111111111", "222222222222"), Region: one[network.Region](m, "us-east-1", "us-east-1", "us-east-1", "eu-west-1"),
			CIDR: fmt.Sprintf("10.%d.0.0/16", one(m, i, i, i, i, 0)), IPv6: true,
		})
		for _, s := range v.Subnets {
			s.AddInterface(v.AddGroup(""))
		}
		m.vpcs = append(m.vpcs, v)
	}
	if seed%2 == 0 {
		m.peer()
	} else {
		m.attach(t)
	}
	for _, v := range m.vpcs {
		m.misroute(v)
	}
	return m
}

func (m *maze) peer() {
	for i, a := range m.vpcs {
		for _, b := range m.vpcs[:i] {
			p, err := a.Request(b)
			if err != nil || m.chance(10) || p.Accept() != nil {
				continue // overlapping, or left pending
			}
			m.org.Clock.Advance(time.Minute)
			if p.RouteAll(); m.chance(10) {
				_ = p.Delete(a) // either outcome makes a network to judge
			}
		}
	}
	m.org.Clock.Advance(time.Minute)
}

func (m *maze) attach(t *testing.T) {
	_, err := m.gateway.Share("111111111111", "222222222222")
	check(t, err)
	for _, v := range m.vpcs {
		if v.Region != m.gateway.Region {
			continue
		}
		// The attachment has subnets of its own, whose ACLs stay open: the judge does not apply those.
		var doors []*sandbox.Subnet
		for i, zone := range []string{"a", "b", "c"}[:one(m, 2, 3, 3)] {
			doors = append(doors, v.AddSubnet(sandbox.SubnetSpec{CIDR: strings.Replace(v.Blocks()[0].String(), "0.0/16", fmt.Sprintf("%d.0/24", 200+i), 1), Zone: zone}))
		}
		a := m.gateway.Attach(v, doors...)
		m.org.Clock.Advance(5 * time.Minute)
		a.SetOptions(network.AttachmentOptions{IPv6: true, SecurityGroups: m.chance(85)})
		if m.chance(90) {
			a.Associate(one(m, m.gateway.Tables...))
		}
		for _, table := range m.gateway.Tables {
			a.Propagate(table, m.chance(85))
			if m.chance(15) {
				table.AddRoute(m.someRange(), one(m, a, nil))
			}
		}
		for _, table := range v.Tables {
			table.AddRoute(one(m, "10.0.0.0/8", string(m.org.AddPrefixList(v.Region, "", "10.0.0.0/14").ID)), m.gateway.ID)
			table.AddRoute("::/0", m.gateway.ID)
		}
	}
	m.org.Clock.Advance(5 * time.Minute)
}

func (m *maze) someRange() string {
	v := one(m, m.vpcs...)
	return one(m, v.Blocks()[0], one(m, v.Subnets...).Blocks[0], netip.MustParsePrefix("10.0.0.0/8")).String()
}

func (m *maze) misroute(v *sandbox.VPC) {
	targets := []network.ID{"nat-0a000001", "vgw-0a000001"}
	for _, p := range v.Peerings() {
		targets = append(targets, p.ID)
	}
	for _, table := range v.Tables {
		to := network.To(netip.MustParsePrefix(m.someRange()))
		if network.Inside(to.Range, v.Blocks()[0]) {
			continue // AWS refuses these
		}
		switch m.IntN(6) {
		case 0:
			table.DeleteRoute(to.String())
		case 1:
			table.Put(network.Route{Destination: to, Target: one(m, targets...)})
		case 2:
			table.Put(network.Route{Destination: to, Target: "vgw-0a000001", Propagated: true})
		case 3:
			table.AddRoute(string(m.org.AddPrefixList(v.Region, "", to.String()).ID), one(m, targets...))
		}
	}
}

func (m *maze) filter() {
	for _, v := range m.vpcs {
		for _, nic := range v.Interfaces {
			group := nic.Groups[0]
			peer := func() string {
				other := string(one(m, one(m, m.vpcs...).Groups...).ID)
				if m.rangesOnly {
					other = m.someRange()
				}
				return one(m, m.someRange(), m.someRange(), string(m.org.AddPrefixList(v.Region, "", m.someRange()).ID), other, other, other)
			}
			restricted := m.chance(25) && group.DeleteRule("all to 0.0.0.0/0")
			for range 8 {
				group.AddRule(one(m, "tcp/5432", "tcp/5000-6000", "all", "udp/5432", "tcp/443") + " from " + peer())
				if restricted {
					group.AddRule(one(m, "tcp/5432", "all") + " to " + peer())
				}
			}
			for number := range m.IntN(3) {
				nic.Subnet.AddACLEntry(sandbox.ACLEntry{
					Number: int32(90 + 20*m.IntN(2) + number), Egress: m.chance(50), Allow: m.chance(30), Range: netip.MustParsePrefix(m.someRange()),
					Ports: one(m, network.Ports{}, network.Ports{Protocol: "tcp", From: 5432, To: 5432}, network.Ports{Protocol: "tcp", From: 32768, To: 65535}, network.Ports{Protocol: "udp", To: 65535}),
				})
			}
		}
	}
}

func TestAgreesWithTheSandboxOnRandomNetworks(t *testing.T) {
	c, err := config.Parse([]byte(threeAccounts))
	check(t, err)
	seen := map[string]int{}
	for seed := range uint64(20) {
		m := newMaze(t, seed)
		w := newWorld(t, m.org, c)
		compare := func(src, dst, port string, judge sandbox.Verdict) {
			a, err := w.ask(src, dst, port)
			if err != nil || (a.Verdict == why.Flows) != judge.OK || a.Cause != nil && a.Cause.Fix == "" {
				t.Fatalf("seed %d, %s to %s: the judge says %q; got %v %s", seed, src, dst, judge, err, show(a))
			}
			if a.Cause == nil {
				seen["flows"]++
			} else {
				seen[string(a.Cause.Resource.Kind())]++
			}
		}
		for range 15 {
			src, dst := one(m, one(m, m.vpcs...).Subnets[:3]...), one(m, one(m, m.vpcs...).Subnets[:3]...)
			compare(string(src.ID), dst.Ref(), "", sandbox.Flows(src, dst))
		}
		for _, v := range m.vpcs {
			for _, g := range v.Groups {
				g.AddRule("all from ::/0")
			}
		}
		for range 5 {
			src, dst := one(m, one(m, m.vpcs...).Interfaces...), one(m, one(m, m.vpcs...).Interfaces...)
			compare(src.Addresses[1].String(), string(dst.ID), "443", sandbox.FlowsIPv6(src.Subnet, dst.Subnet))
		}
		m.filter()
		for range 40 {
			src, dst := one(m, one(m, m.vpcs...).Interfaces...), one(m, one(m, m.vpcs...).Interfaces...)
			compare(string(src.ID), fmt.Sprintf("%s/%s", dst.Subnet.VPC.ID, dst.Addresses[0]), "5432", sandbox.Reaches(src, dst, 5432))
		}
	}
	for _, outcome := range []string{"flows", "sg", "acl", "rtb", "tgw", "tgw-attach", "tgw-rtb"} {
		if seen[outcome] < 5 {
			t.Errorf("the networks hardly ever end in %s: %v", outcome, seen)
		}
	}
	t.Log(seen)
}

// addForwarder attaches a VPC that both gateway tables fall back on, and which treats packets in a random way in each zone.
func (m *maze) addForwarder() {
	v := m.org.AddVPC(sandbox.VPCSpec{Account: one[network.Account](m, "111111111111", "222222222222"), CIDR: "10.9.0.0/16", Bare: true})
	var doors, inner []*sandbox.Subnet
	for i, zone := range []string{"a", "b", "c"}[:one(m, 1, 2, 3, 3)] {
		doors = append(doors, v.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.9.%d.0/24", i), Zone: zone, Table: v.AddTable()}))
		inner = append(inner, v.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.9.1%d.0/24", i), Zone: one(m, zone, zone, zone, "c"), Table: v.AddTable()}))
	}
	a := m.gateway.Attach(v, doors...)
	m.org.Clock.Advance(5 * time.Minute)
	onwards := m.gateway.AddTable("onwards")
	a.Associate(onwards)
	for _, spoke := range m.gateway.Attachments() {
		spoke.Propagate(onwards, m.chance(90))
		for _, table := range m.gateway.Tables[:2] {
			spoke.Propagate(table, spoke == a || m.chance(15))
		}
	}
	for _, table := range m.gateway.Tables {
		table.AddRoute("0.0.0.0/0", a)
	}
	usual := m.IntN(3)
	for i, door := range doors {
		box := inner[i]
		targets := []network.ID{m.gateway.ID, box.AddNAT().ID, box.AddAppliance().ID, box.AddInterface().ID, "igw-0a000001"}
		door.Table().AddRoute("0.0.0.0/0", targets[one(m, usual, usual, usual, usual, m.IntN(len(targets)))])
		box.Table().AddRoute("0.0.0.0/0", "igw-0a000001")
		if m.chance(85) {
			box.Table().AddRoute("10.0.0.0/8", m.gateway.ID)
		}
	}
}

// attachedPairs returns every two VPCs in the gateway's region, both ways round.
func (m *maze) attachedPairs() (pairs [][2]*sandbox.VPC) {
	for _, a := range m.vpcs {
		for _, b := range m.vpcs {
			if a != b && a.Region == m.gateway.Region && b.Region == m.gateway.Region {
				pairs = append(pairs, [2]*sandbox.VPC{a, b})
			}
		}
	}
	return pairs
}

// outcome names a verdict, and for an unknown one, what it rests on.
func outcome(a why.Answer) string {
	if a.Verdict != why.Unknown {
		return string(a.Verdict)
	}
	for _, assumption := range []string{"this NAT gateway", "this appliance", "it arrives in a zone"} {
		if strings.Contains(a.Cause.Text, "assumes that "+assumption) {
			return assumption
		}
	}
	return "unseen"
}

// Where `why` has to assume, it says unknown, whatever the judge says. Everywhere else the two agree.
func TestAgreesWithTheSandboxThroughVPCsThatForward(t *testing.T) {
	c, err := config.Parse([]byte(threeAccounts))
	check(t, err)
	seen := map[string]int{}
	for i := range uint64(30) {
		seed := 2*i + 1 // an odd seed makes a maze with a gateway
		m := newMaze(t, seed)
		m.addForwarder()
		w := newWorld(t, m.org, c)
		compare := func(src, dst, port string, judge sandbox.Verdict) {
			a, err := w.ask(src, dst, port)
			check(t, err)
			got := outcome(a)
			wrong := map[bool][]string{true: {"stopped", "unseen"}, false: {"flows"}}[judge.OK]
			if slices.Contains(wrong, got) || a.Cause != nil && a.Cause.Fix == "" {
				t.Fatalf("seed %d, %s to %s: the judge says %q; got %s", seed, src, dst, judge, show(a))
			}
			if len(judge.Via) > 2 {
				seen["forwarded, "+got]++
			} else {
				seen[got]++
			}
		}
		for _, pair := range m.attachedPairs() {
			for range 3 {
				src, dst := one(m, pair[0].Subnets[:3]...), one(m, pair[1].Subnets[:3]...)
				compare(string(src.ID), dst.Ref(), "", sandbox.Flows(src, dst))
			}
		}
		m.rangesOnly = true
		m.filter()
		for _, v := range m.vpcs {
			one(m, v.Interfaces...).Groups[0].AddRule("all from 10.9.0.0/16") // which only a NAT gateway gets through
		}
		for _, pair := range m.attachedPairs() {
			for range 3 {
				src, dst := one(m, pair[0].Interfaces...), one(m, pair[1].Interfaces...)
				compare(string(src.ID), string(dst.ID), "5432", sandbox.Reaches(src, dst, 5432))
			}
		}
	}
	for _, outcome := range []string{"stopped", "forwarded, flows", "forwarded, this NAT gateway", "forwarded, this appliance", "it arrives in a zone"} {
		if seen[outcome] < 5 {
			t.Errorf("the networks hardly ever end in %q: %v", outcome, seen)
		}
	}
	t.Log(seen)
}
