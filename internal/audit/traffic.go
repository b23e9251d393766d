package audit

import (
	"net/netip"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// traffic is every way that an estate's packets take. Senders and receivers are VPCs, VPNs and the like, and gateways that are not managed.
type traffic struct {
	world.World
	network *reach.Network
	roll    *reach.Roll
	ways    []*way
	// unseen are the senders that are not managed. Each is taken to route everything to its connection.
	unseen bitset.BitSet
	// doubtful are the VPCs some of whose packets could not be followed to their end.
	doubtful bitset.BitSet
	// foreign are the gateways that packets get to, and that are not managed. One whose owner is unknown has no account.
	foreign map[network.Place]bool

	byCourse map[string]*way
	byTable  map[network.ID]*deliveries
}

// follow follows the packets of the estate's VPCs, and of whatever else is connected to its VPCs and gateways.
func follow(w world.World, e estate) *traffic {
	t := &traffic{
		World: w, network: networkOf(w), roll: &reach.Roll{},
		foreign: map[network.Place]bool{}, byCourse: map[string]*way{}, byTable: map[network.ID]*deliveries{},
	}
	for _, vpc := range e.connected {
		t.fromVPC(vpc)
	}
	for _, p := range e.peerings {
		t.fromUnseenPeer(p.ID, p.Requester, p.Accepter)
		t.fromUnseenPeer(p.ID, p.Accepter, p.Requester)
	}
	for _, g := range e.gateways {
		t.fromUnseenAttachments(t.network.Gateway(g.Place))
	}
	return t
}

func (t *traffic) at(number uint) network.Place { return t.roll.All()[number] }

// fromVPC follows the routes that lead straight out of a VPC. Those to its own NAT gateways and appliances
// add nothing, because each of these is in a subnet, whose table is followed too.
func (t *traffic) fromVPC(vpc network.Place) {
	from := t.roll.Number(vpc)
	tables, _ := t.Facts.Tables(vpc)
	subnets, _ := t.Facts.Subnets(vpc)
	if vpcErr(t.World, vpc) != nil {
		t.doubtful.Set(from)
	}
	for _, table := range tables {
		users := usersOf(table, tables, subnets)
		if len(users) == 0 {
			continue
		}
		if listsErr(t.World, vpc.Scope, table.Routes) != nil {
			t.doubtful.Set(from)
			continue
		}
		for _, share := range t.network.Split(vpc.Scope, table.Routes, reach.Everywhere) {
			target := share.Route.Target
			switch {
			case share.Route.Blackhole:
			case target.Kind() == network.KindPeering:
				t.overPeering(from, t.network.FromTable(vpc, table.ID, share.To))
			case target.Kind() == network.KindGateway && t.isAttachedNear(vpc, target, users):
				t.toGateway(from, vpc.At(table.ID), share)
			}
		}
	}
}

// usersOf returns the subnets that use a table.
func usersOf(table network.Table, all []network.Table, subnets []network.Subnet) []network.Subnet {
	return list.Where(subnets, func(s network.Subnet) bool {
		its, _ := network.TableOf(s.ID, all)
		return its.ID == table.ID
	})
}

// isAttachedNear reports whether a VPC is attached to a gateway in the zone of any of these subnets. From other zones, packets are dropped.
func (t *traffic) isAttachedNear(vpc network.Place, gateway network.ID, users []network.Subnet) bool {
	attachments, _ := t.Facts.Attachments(vpc)
	attached, _ := list.Find(attachments, func(a network.Attachment) bool { return a.Gateway == gateway && reach.Carries(a.State) })
	subnets, _ := t.Facts.Subnets(vpc)
	return slices.ContainsFunc(subnets, func(door network.Subnet) bool {
		sameZone := func(user network.Subnet) bool { return user.Zone == door.Zone }
		return slices.Contains(attached.Subnets, door.ID) && slices.ContainsFunc(users, sameZone)
	})
}

func (t *traffic) overPeering(from uint, paths []reach.Path) {
	for _, p := range paths {
		if hop := p.Last(); hop.Enters.ID != "" {
			way, to := t.enter(courseOf(p.Hops), hop, p.To)
			way.add(from, only(to))
		}
	}
}

func (t *traffic) toGateway(from uint, table network.Place, share reach.Share) {
	id := share.Route.Target
	at, managed := t.network.Locate(id, table.Scope)
	if managed {
		g := t.network.Gateway(at)
		if gatewayErr(t.World, at) != nil {
			t.doubtful.Set(from)
		}
		t.fromAttachment(from, g, g.AttachmentOf(t.at(from)), share.To)
		return
	}
	t.doubtful.Set(from)
	if at.ID == "" {
		t.foreign[network.Scope{Region: table.Region}.At(id)] = true
		return
	}
	t.foreign[at] = true
	way, to := t.enter(course{gateways: []network.Place{at}, passing: true}, reach.Hop{Table: table, Route: share.Route, Enters: at}, share.To)
	way.add(from, only(to))
}

func (t *traffic) fromAttachment(from uint, g *reach.Gateway, in *reach.Attachment, ranges []netip.Prefix) {
	if in == nil {
		return
	}
	for _, table := range in.Tables {
		delivered := t.deliveriesOf(g, table)
		if delivered.incomplete {
			t.doubtful.Set(from)
		}
		for _, r := range ranges {
			for way, receivers := range delivered.within(r) {
				way.add(from, receivers)
			}
		}
	}
}

func (t *traffic) fromUnseenPeer(peering network.ID, far, near network.PeeringSide) {
	if t.isExternal(far.Place) {
		from := t.roll.Number(far.Place)
		t.unseen.Set(from)
		way, to := t.enter(course{peering: peering}, reach.Hop{Route: network.Route{Target: peering}, Enters: near.Place}, near.Blocks)
		way.add(from, only(to))
	}
}

func (t *traffic) fromUnseenAttachments(g *reach.Gateway) {
	for _, a := range g.Attachments {
		if t.isUnseen(a.Resource) {
			from := t.roll.Number(a.Resource)
			t.unseen.Set(from)
			t.fromAttachment(from, g, a, reach.Everywhere)
		}
	}
}

// isExternal reports whether a place is known not to be managed, as against one that cannot be read just now.
func (t *traffic) isExternal(at network.Place) bool {
	party := t.Party(at)
	return !party.Managed && party.Err == nil && party.Gone == ""
}

// isUnseen reports whether Peerage never reads the routes of what is behind an attachment.
func (t *traffic) isUnseen(behind network.Place) bool {
	if isGateway(behind) {
		return t.isForeign(behind)
	}
	return !isVPC(behind) || t.isExternal(behind)
}

// isForeign is isExternal for the gateway behind a peering attachment, which names its account but not its region.
func (t *traffic) isForeign(gateway network.Place) bool {
	owner := t.Account(gateway.Account)
	if !owner.Reachable() {
		return owner.Err == nil && owner.Gone == ""
	}
	return !slices.ContainsFunc(t.ScopesOf(gateway.Account), func(scope network.Scope) bool {
		gateways, err := t.Facts.Gateways(scope)
		return err != nil || slices.ContainsFunc(gateways, func(g network.Gateway) bool { return g.ID == gateway.ID })
	})
}

// enter notes that packets for some addresses get into a place, and returns their way and the place's number.
func (t *traffic) enter(c course, last reach.Hop, to []netip.Prefix) (*way, uint) {
	key := c.key()
	w := t.byCourse[key]
	if w == nil {
		w = &way{course: c, entries: map[uint]*entry{}}
		t.byCourse[key] = w
		t.ways = append(t.ways, w)
	}
	receiver := t.roll.Number(last.Enters)
	if w.entries[receiver] == nil {
		w.entries[receiver] = &entry{hop: last}
	}
	w.entries[receiver].to = append(w.entries[receiver].to, to...)
	return w, receiver
}
