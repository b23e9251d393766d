package audit_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// tangle is a random network made by hand. Each VPC has an account of its own.
type tangle struct {
	*rig.Rig
	random   *rand.Rand
	vpcs     []*sandbox.VPC
	gateways []*sandbox.Gateway
	// doors are the attachments that static routes may lead to. Each has one subnet, so that the way on does not depend on the zone.
	doors map[*sandbox.Gateway][]*sandbox.Attachment
}

var tangleTables = []string{"prod", "dev", "out"}

func pick[T any](n *tangle, items []T) T { return items[n.random.IntN(len(items))] }

func (n *tangle) chance(percent int) bool { return n.random.IntN(100) < percent }

func (n *tangle) anyRange() string {
	vpc := 1 + n.random.IntN(len(n.vpcs))
	return pick(n, []string{"0.0.0.0/0", "10.0.0.0/8", "10.0.0.0/8", "10.0.0.0/14", fmt.Sprintf("10.%d.0.0/16", vpc), fmt.Sprintf("10.%d.0.0/24", vpc)})
}

func newTangle(t *testing.T, seed uint64) *tangle {
	n := &tangle{Rig: rig.With(t, sandbox.Options{}), random: rand.New(rand.NewPCG(seed, 1)), doors: map[*sandbox.Gateway][]*sandbox.Attachment{}}
	n.vpcs = []*sandbox.VPC{n.Egress(rig.Account(1), rig.East, 1, "out").VPC, n.Firewall(rig.Account(2), rig.East, 2, "out").VPC}
	for i := 3; i <= 7; i++ {
		n.vpcs = append(n.vpcs, n.VPCIn(rig.Account(i), pick(n, []network.Region{rig.East, rig.East, rig.West}), i))
	}
	n.gateways = []*sandbox.Gateway{n.Gateway(C, rig.East), n.Gateway(B, rig.West)}
	n.gateways[0].Peer(n.gateways[1])
	for i, g := range n.gateways {
		side := g.SideToward(n.gateways[1-i])
		place(side, pick(n, tangleTables))
		n.doors[g] = append(n.doors[g], side)
		n.populate(g)
	}
	for range n.random.IntN(5) {
		n.addPeering(pick(n, n.vpcs), pick(n, n.vpcs))
	}
	return n
}

func (n *tangle) populate(g *sandbox.Gateway) {
	for i, vpc := range n.vpcs {
		if vpc.Region != g.Region || n.chance(15) {
			continue
		}
		subnets := vpc.Subnets
		if i < 2 || n.chance(40) {
			subnets = subnets[:1]
		}
		a := g.Attach(vpc, subnets...)
		if len(subnets) == 1 {
			n.doors[g] = append(n.doors[g], a)
		}
		if n.chance(90) {
			place(a, pick(n, tangleTables), list.Where(tangleTables, func(string) bool { return n.chance(40) })...)
		}
		n.routeSome(vpc, g.ID)
	}
	for range n.random.IntN(6) {
		var via *sandbox.Attachment
		if n.chance(85) {
			via = pick(n, n.doors[g])
		}
		g.Table(pick(n, tangleTables)).AddRoute(n.anyRange(), via)
	}
}

func (n *tangle) routeSome(vpc *sandbox.VPC, target network.ID) {
	for _, table := range vpc.Tables {
		n.maybeRoute(table, n.anyRange(), target)
	}
}

func (n *tangle) maybeRoute(table *sandbox.Table, to string, target network.ID) {
	_, taken := table.Route(to)
	if !taken && !network.Covered(netip.MustParsePrefix(to), table.VPC.Blocks()) && n.chance(70) {
		table.AddRoute(to, target)
	}
}

func (n *tangle) addPeering(a, b *sandbox.VPC) {
	if a == b || a.PeeringWith(b) != nil {
		return
	}
	p := peer(n.Rig, a, b)
	for _, ends := range [][2]*sandbox.VPC{{a, b}, {b, a}} {
		if n.chance(30) {
			n.routeSome(ends[0], p.ID)
			continue
		}
		for _, table := range ends[0].Tables {
			n.maybeRoute(table, ends[1].Blocks()[0].String(), p.ID)
		}
	}
}

func (n *tangle) configure(rules ...string) {
	accounts := []string{string(B), string(C)}
	for _, vpc := range n.vpcs {
		accounts = append(accounts, string(vpc.Account))
	}
	n.Configure(fmt.Sprintf(`accounts: ["%s"]`, strings.Join(accounts, `", "`)), fmt.Sprintf("policy: [%s]", strings.Join(rules, ", ")))
}

func denyPair(a, b *sandbox.VPC) string {
	return fmt.Sprintf("{between: [%q, %q], effect: deny}", a.Account, b.Account)
}

func (n *tangle) eachPair(visit func(a, b *sandbox.VPC)) {
	for i, a := range n.vpcs {
		for _, b := range n.vpcs[i+1:] {
			visit(a, b)
		}
	}
}

func (n *tangle) denyAll() {
	var rules []string
	n.eachPair(func(a, b *sandbox.VPC) { rules = append(rules, denyPair(a, b)) })
	n.configure(rules...)
}

// probes has an address in each range that the routes can tell apart.
func (n *tangle) probes() []netip.Addr {
	probes := []netip.Addr{netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("10.0.0.4"), netip.MustParseAddr("10.99.0.4")}
	for i := range n.vpcs {
		probes = append(probes, netip.AddrFrom4([4]byte{10, byte(i + 1), 0, 4}), netip.AddrFrom4([4]byte{10, byte(i + 1), 16, 4}))
	}
	return probes
}

// enters asks the sandbox's judge whether any packet of one VPC gets into another. With onlyItsOwn, it must be for that VPC.
func (n *tangle) enters(from, to *sandbox.VPC, onlyItsOwn bool) bool {
	for _, source := range from.Subnets {
		for _, address := range n.probes() {
			verdict := sandbox.OneWay(source, to.Subnets[0], address)
			if !verdict.OK {
				continue
			}
			overPeering := verdict.Via[len(verdict.Via)-1].Kind() == network.KindPeering // which takes only its VPC's addresses
			if to.Blocks()[0].Contains(address) || (!onlyItsOwn && !overPeering) {
				return true
			}
		}
	}
	return false
}

func talk(a, b *sandbox.VPC) bool {
	for _, one := range a.Subnets {
		for _, other := range b.Subnets {
			if sandbox.Flows(one, other).OK || sandbox.Flows(other, one).OK {
				return true
			}
		}
	}
	return false
}

// checkDenied holds every certain finding to the packets, and if the report is complete, every packet to a finding.
func (n *tangle) checkDenied(report audit.Report) (open int) {
	n.eachPair(func(a, b *sandbox.VPC) {
		about := list.Where(ofKind(report, audit.DeniedPath), func(f audit.Finding) bool { return slices.Contains(f.VPCs, a.ID) && slices.Contains(f.VPCs, b.ID) })
		isCertain := slices.ContainsFunc(about, func(f audit.Finding) bool { return !strings.Contains(f.Text, "That depends on") })
		isOpen := n.enters(a, b, false) || n.enters(b, a, false)
		missed := isOpen && len(about) == 0 && len(report.Problems) == 0
		if missed || (isCertain && !isOpen) {
			n.T.Fatalf("between %s and %s, packets get through: %v. Found: %s\n%s", a.ID, b.ID, isOpen, show(about), n.Snapshot())
		}
		if isOpen {
			open++
		}
	})
	return open
}

// checkOneWay holds each sender of a finding to have a receiver there that it cannot talk with.
func (n *tangle) checkOneWay(report audit.Report) {
	for _, f := range ofKind(report, audit.OneWay) {
		for _, id := range f.From {
			from := sandbox.Find[*sandbox.VPC](n.Org, id)
			isDeaf := func(id network.ID) bool {
				to := sandbox.Find[*sandbox.VPC](n.Org, id)
				return to != from && n.enters(from, to, true) && !talk(from, to)
			}
			if !slices.ContainsFunc(f.To, isDeaf) {
				n.T.Fatalf("not true of %s: %s\n%s", id, show(f), n.Snapshot())
			}
		}
	}
}

// eachTangle runs a check on so many networks, which must give it enough to judge.
func eachTangle(t *testing.T, seeds int, check func(*tangle) (cases int)) {
	total := 0
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { total += check(newTangle(t, seed)) })
	}
	t.Logf("%d cases", total)
	if total <= seeds/10 {
		t.Errorf("the networks gave only %d cases", total)
	}
}

func TestDeniedPathsAreThoseThatPacketsTake(t *testing.T) {
	eachTangle(t, 120, func(n *tangle) int {
		n.denyAll()
		return n.checkDenied(examine(n.Rig))
	})
}

func TestOneWayIsTrueOfThePackets(t *testing.T) {
	eachTangle(t, 120, func(n *tangle) int {
		n.configure()
		report := examine(n.Rig)
		n.checkOneWay(report)
		return report.Count(audit.OneWay)
	})
}

func TestAFailedReadIsListedAndYieldsNoFinding(t *testing.T) {
	actions := []string{
		"", "DescribeVpcs", "DescribeSubnets", "DescribeRouteTables", "DescribeVpcPeeringConnections", "DescribeTransitGatewayVpcAttachments", "DescribeNatGateways",
		"DescribeNetworkInterfaces", "DescribeTransitGateways", "DescribeTransitGatewayAttachments", "SearchTransitGatewayRoutes",
	}
	eachTangle(t, 15, func(n *tangle) (cases int) {
		for _, action := range actions {
			account := pick(n, []network.Account{rig.Account(1), rig.Account(2), pick(n, n.vpcs).Account})
			if strings.Contains(action, "TransitGateway") && !strings.Contains(action, "Vpc") {
				account = pick(n, n.gateways).Account
			}
			mend := n.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Action: action, Account: account, Code: "UnauthorizedOperation"})
			n.configure()
			n.checkOneWay(examine(n.Rig))
			n.denyAll()
			report := examine(n.Rig)
			n.checkDenied(report)
			mend()
			cases += n.checkNothingAssumed(report)
		}
		return cases
	})
}

// checkNothingAssumed holds an incomplete report to the pairs that a complete one has.
func (n *tangle) checkNothingAssumed(incomplete audit.Report) (problems int) {
	if len(incomplete.Problems) == 0 {
		return 0
	}
	complete := ofKind(examine(n.Rig), audit.DeniedPath)
	for _, f := range ofKind(incomplete, audit.DeniedPath) {
		if !slices.ContainsFunc(complete, func(other audit.Finding) bool { return other.Cause == f.Cause }) {
			n.T.Fatalf("only a failed read gives %s\n%s", show(f), show(incomplete.Problems))
		}
	}
	return len(incomplete.Problems)
}

func TestAdviceOnADeniedPathStopsNothingThatIsAllowed(t *testing.T) {
	eachTangle(t, 100, func(n *tangle) (obeyed int) {
		one, other := n.vpcs[2], n.vpcs[3]
		n.configure(denyPair(one, other))
		var allowed [][2]*sandbox.VPC
		n.eachPair(func(a, b *sandbox.VPC) {
			if talk(a, b) && (a != one || b != other) {
				allowed = append(allowed, [2]*sandbox.VPC{a, b})
			}
		})
		for _, f := range ofKind(examine(n.Rig), audit.DeniedPath) {
			if !obey(n.Rig, f) {
				continue
			}
			obeyed++
			for _, pair := range allowed {
				if !talk(pair[0], pair[1]) {
					n.T.Fatalf("%s and %s are cut off by %s\n%s", pair[0].ID, pair[1].ID, show(f), n.Snapshot())
				}
			}
		}
		return obeyed
	})
}
