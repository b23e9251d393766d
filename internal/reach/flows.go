package reach

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/network"
)

// Flows say who reaches whom in a whole network.
type Flows struct {
	// Sends has, for each VPC, those in which its packets arrive, whether or not an answer can come back.
	Sends Relation
	// Joined has the VPCs between which some two subnets have a way there and a way back. It is symmetric.
	Joined Relation
}

// Flows follows the packets of all these VPCs. It follows each gateway table once, however many VPCs share it.
// Two Flows can be compared if they were made with the same roll.
func (n *Network) Flows(roll *Roll, vpcs []network.Place) Flows {
	t := &tracer{Network: n, inVPC: map[network.Place][]uint{}, byTable: map[network.ID]arrivals{}, byRange: map[tableRoute]audience{}}
	for _, at := range vpcs {
		if n.hasConnections(at) {
			t.groupsIn(at)
		}
	}
	for i := 0; i < len(t.groups); i++ { // following one group can find more
		t.audiences = append(t.audiences, t.audienceOf(t.groups[i]))
	}
	return t.flows(roll)
}

// tracer works on groups of hosts, which it numbers as it finds them.
type tracer struct {
	*Network
	groups    []hosts
	audiences []audience
	inVPC     map[network.Place][]uint
	// byTable has what a gateway table delivers, and byRange who gets one range of that.
	byTable map[network.ID]arrivals
	byRange map[tableRoute]audience
}

// audience is the groups that some packets get to, by the VPC whose address they then have. The zero place stands for their own.
type audience map[network.Place]*bitset.BitSet

func (a audience) by(translator network.Place) *bitset.BitSet {
	if a[translator] == nil {
		a[translator] = &bitset.BitSet{}
	}
	return a[translator]
}

func (a audience) direct() *bitset.BitSet { return a.by(network.Place{}) }

func (t *tracer) groupsIn(at network.Place) []uint {
	if _, known := t.inVPC[at]; !known {
		t.inVPC[at] = nil
		for _, group := range t.hostsIn(at) {
			t.inVPC[at] = append(t.inVPC[at], uint(len(t.groups)))
			t.groups = append(t.groups, group)
		}
	}
	return t.inVPC[at]
}

func (t *tracer) audienceOf(from hosts) audience {
	found := audience{}
	if from.unseen {
		for _, at := range t.Gateways() {
			t.addBeyond(found, t.Gateway(at), from.vpc, Everywhere, network.Place{})
		}
	}
	t.addArrivals(found, arrivalsOf(from.exits, from.vpc))
	for _, exit := range from.exits {
		if exit.Fate != atGateway {
			continue
		}
		if at, managed := t.Locate(exit.Last().Route.Target, from.vpc.Scope); managed {
			t.addBeyond(found, t.Gateway(at), from.vpc, exit.To, exit.translatedIn(from.vpc))
		}
	}
	return found
}

func (t *tracer) addArrivals(to audience, all arrivals) {
	for _, a := range all {
		if a.translator.ID != "" {
			t.groupsIn(a.translator) // the answers go there
		}
		for _, i := range t.groupsIn(a.vpc) {
			if slices.ContainsFunc(t.groups[i].ranges, a.to.Overlaps) {
				to.by(a.translator).Set(i)
			}
		}
	}
}

// addBeyond adds who gets the packets that a VPC sends to a gateway.
func (t *tracer) addBeyond(to audience, g *Gateway, from network.Place, ranges []netip.Prefix, translator network.Place) {
	attachment := g.AttachmentOf(from)
	if attachment == nil {
		return
	}
	for _, table := range attachment.Tables {
		for _, r := range ranges {
			for later, groups := range t.audienceOfRange(g, table, r) {
				to.by(cmp.Or(later, translator)).InPlaceUnion(groups)
			}
		}
	}
}

func (t *tracer) audienceOfRange(g *Gateway, table network.ID, r netip.Prefix) audience {
	key := tableRoute{table, r}
	if known := t.byRange[key]; known != nil {
		return known
	}
	if _, followed := t.byTable[table]; !followed {
		t.byTable[table] = arrivalsOf(t.FromGatewayTable(g, table, Everywhere), network.Place{})
	}
	found := audience{}
	t.addArrivals(found, t.byTable[table].within(r))
	t.byRange[key] = found
	return found
}

// flows turns what the groups reach into what their VPCs do.
func (t *tracer) flows(roll *Roll) Flows {
	numbers := make([]uint, len(t.groups))
	direct := make([]*bitset.BitSet, len(t.groups))
	for i, group := range t.groups {
		numbers[i] = roll.Number(group.vpc)
		direct[i] = t.audiences[i].direct()
	}
	f := Flows{Sends: NewRelation(roll), Joined: NewRelation(roll)}
	for i, reached := range t.audiences {
		from := uint(i)
		for translator, groups := range reached {
			answered := []uint{from}
			if translator.ID != "" {
				answered = t.inVPC[translator]
			}
			for to := range groups.EachSet() {
				if numbers[from] == numbers[to] {
					continue
				}
				f.Sends.add(numbers[from], numbers[to])
				if hasAny(direct[to], answered) || t.isUnseenPeer(to, from) {
					f.Joined.add(numbers[from], numbers[to])
					f.Joined.add(numbers[to], numbers[from])
				}
			}
		}
	}
	return f
}

func hasAny(set *bitset.BitSet, members []uint) bool { return slices.ContainsFunc(members, set.Test) }

// isUnseenPeer reports whether a VPC that cannot be read has a peering with the sender's, by which it may answer.
func (t *tracer) isUnseenPeer(receiver, sender uint) bool {
	if !t.groups[receiver].unseen {
		return false
	}
	return slices.ContainsFunc(t.groups[sender].exits, func(p Path) bool { return p.Destination() == t.groups[receiver].vpc })
}

// Between returns the paths from one VPC's subnets that end in another. It costs as much as following that VPC alone.
func (n *Network) Between(from, to network.Place) []Path {
	ranges := Everywhere
	if far, found := n.world.ManagedVPC(to); found {
		ranges = far.Blocks
	}
	var paths []Path
	for _, table := range n.vpc(from).tablesInUse() {
		for _, p := range n.FromTable(from, table, ranges) {
			if p.delivers() && p.Destination() == to {
				paths = append(paths, p)
			}
		}
	}
	return paths
}
