package sandbox

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// maxBlocks is above AWS's highest quotas, of 50 blocks of each family in a VPC.
const maxBlocks = 200

func (l *loader) addVPC(f fileVPC) {
	id := l.newID(f.Resource.ID, network.KindVPC)
	s, block := l.scope(f.Account, f.Region, ""), l.block(f.CIDR)
	if l.failed() {
		return
	}
	v := l.AddVPC(VPCSpec{
		Account: s.Account, Region: s.Region, ID: id, CIDR: block.String(), Bare: f.Subnets != nil || block.Bits() > 26 || isIPv6(block),
		IPv6: l.flag(f.IPv6, false), Default: l.flag(f.Default, false),
	})
	v.dns.now = network.DNS{Hostnames: l.flag(f.Hostnames, true), Support: l.flag(f.DNSSupport, true)}
	l.tag(&v.Resource, f.Resource)
	build(l, f.Blocks, func(w word) { l.addBlock(v, w) })
	build(l, f.Tables, func(t fileTable) { l.addTable(v, t) })
	taken := rangeSet{}
	build(l, f.Subnets, func(s fileSubnet) { l.addSubnet(v, s, taken) })
	build(l, f.ACLs, func(a fileACL) { l.addACL(v, a) })
	build(l, f.Groups, func(g fileGroup) { l.addGroup(v, g) })
	build(l, f.Interfaces, func(i fileInterface) { l.addInterface(v, i) })
	build(l, f.NATs, func(nat fileNAT) { l.addNAT(v, nat) })
	build(l, f.Appliances, func(a fileForwarder) {
		if i := l.addInterface(v, fileInterface{Resource: a.Resource, Subnet: a.Subnet}); i != nil {
			i.forwards = true
		}
	})
}

func (l *loader) addBlock(v *VPC, w word) {
	p := l.cidr(w)
	if !isIPv6(p) {
		p = l.block(w)
	}
	switch {
	case len(v.blocks.now) >= maxBlocks:
		l.fail(w, "the VPC is over the limit of %d blocks; remove some", maxBlocks)
	case l.copied:
		v.blocks.now = append(v.blocks.now, block{Prefix: p})
	default:
		l.check(w, v.AddBlock(p.String()), "change or remove this block")
	}
}

func (l *loader) isMain(f fileTable) bool { return l.flag(f.Main, f.Resource.Name.text == "main") }

// addTable makes a table, but for the main one, which the VPC already has.
func (l *loader) addTable(v *VPC, f fileTable) {
	t, id := v.Main, l.newID(f.Resource.ID, network.KindTable)
	switch {
	case !l.isMain(f) && f.Resource.Name.text == "" && id == "":
		l.fail(f.Resource.Name, "a table has no name; give it a name or an id")
	case !l.isMain(f):
		t = v.newTable(id)
	case id != "":
		delete(l.resources, t.ID)
		l.add(t, v.Scope, network.KindTable, id)
	}
	if l.flag(f.Edge, false) {
		t.edge = network.ID(v.associationID("igw"))
	}
	l.tag(&t.Resource, f.Resource)
}

// addRoutes runs last, because a route may name a gateway, or a VPC that stands for the peering with it.
func (l *loader) addRoutes(v *VPC, tables []fileTable) {
	build(l, tables, func(f fileTable) {
		t := v.Main
		if !l.isMain(f) {
			t = one(l, &v.Tables, pick(f.Resource.ID.text != "", folded(f.Resource.ID), f.Resource.Name), "table of this VPC")
		}
		if l.failed() {
			return
		}
		routes := t.routes.now
		build(l, f.Routes, func(r fileRoute) {
			route := network.Route{
				Destination: l.destination(r.To), Target: l.targetNamed(v, r.Via),
				Blackhole: l.flag(r.Blackhole, false), Propagated: l.flag(r.Propagated, false),
			}
			routes = append(routes, Route{route, t.ID, ByOwner})
		})
		t.routes.now = lastOfEach(routes)
	})
}

func folded(w word) word {
	w.text = network.Fold(w.text)
	return w
}

// lastOfEach drops each static route that a later one to the same destination replaces.
func lastOfEach(routes []Route) []Route {
	seen := map[network.Destination]bool{}
	var kept []Route
	for _, r := range slices.Backward(routes) {
		if r.Propagated || !seen[r.Destination] {
			kept = append(kept, r)
		}
		seen[r.Destination] = seen[r.Destination] || !r.Propagated
	}
	slices.Reverse(kept)
	return kept
}

// targetNamed returns the target of a route in a VPC's table.
func (l *loader) targetNamed(v *VPC, via word) network.ID {
	id := network.ID(via.text)
	if id == local || resourceID.MatchString(via.text) && id.Kind() != network.KindVPC {
		return id
	}
	if g := first(l, &l.gateways, via.text); g != nil {
		return g.ID
	}
	if peer := first(l, &l.vpcs, via.text); peer != nil && v.PeeringWith(peer) != nil {
		return v.PeeringWith(peer).ID
	}
	if nat := first(l, &v.nats, via.text); nat != nil {
		return nat.ID
	}
	if appliance := first(l, &v.Interfaces, via.text); appliance != nil {
		return appliance.ID
	}
	// AWS also has targets that are ARNs, and kinds that Peerage does not know.
	if unusual := id.Kind() != "" && id.Kind() != network.KindVPC || id == unknownTarget; !l.copied || !unusual {
		l.fail(via, "%q is not a target; write the name of a gateway, a peered VPC, a NAT gateway or an appliance, or an id such as igw-0abc1234", via.text)
	}
	return id
}

// unknownTarget is what Peerage reads for a route whose kind of target it does not know.
const unknownTarget = "another target"

func (l *loader) addSubnet(v *VPC, f fileSubnet, taken rangeSet) {
	id, block := l.newID(f.Resource.ID, network.KindSubnet), l.block(f.CIDR)
	if fits := v.holds(block) && taken.add(block, false); !fits && !l.copied {
		l.fail(f.CIDR, "%s is outside the VPC or overlaps another subnet; pick a free range in %v", block, v.Blocks())
	}
	spec := SubnetSpec{ID: id, CIDR: block.String(), Zone: l.zone(v.Region, f.Zone), ZoneID: f.ZoneID.text}
	if f.Table.text != "" && f.Table.text != "main" {
		spec.Table = one(l, &v.Tables, f.Table, "table of this VPC")
	}
	s := v.AddSubnet(spec)
	if f.Blocks != nil || !l.flag(f.IPv6, true) {
		s.Blocks = append(s.Blocks[:1], each(f.Blocks, l.cidr)...)
	}
	l.tag(&s.Resource, f.Resource)
	if f.ACL == nil {
		return
	}
	entries := make([]ACLEntry, len(f.ACL))
	for i, w := range f.ACL {
		entries[i] = l.aclEntry(w, w.text, int32(10*(i+1)))
	}
	s.SetACL(entries...)
}

// zone reads a letter, or a whole name. That of a Local Zone is longer than its region's by more than a letter.
func (l *loader) zone(region network.Region, w word) string {
	if l.copied || strings.HasPrefix(w.text, string(region)+"-") {
		return w.text
	}
	w.text = strings.TrimPrefix(w.text, string(region))
	return l.match(w, zoneLetter, "a", "a zone's letter, such as b")
}

// addInterface returns nil after an error.
func (l *loader) addInterface(v *VPC, f fileInterface) *Interface {
	id := l.newID(f.Resource.ID, network.KindInterface)
	s := l.subnetOrFirst(v, f.Subnet)
	groups := each(f.Groups, func(w word) *Group { return l.groupOf(v, w) })
	if l.failed() {
		return nil
	}
	for l.addresses[s][host(s.Blocks[0], s.hosts)] {
		s.hosts++
	}
	if f.Addresses == nil && !s.Blocks[0].Contains(host(s.Blocks[0], s.hosts+1)) {
		l.fail(f.Subnet, "%s has no free address; make it larger", s.Blocks[0])
	}
	i := s.newInterface(id, groups)
	if f.Addresses != nil {
		s.hosts--
		i.Addresses = each(f.Addresses, func(w word) netip.Addr { return l.address(s, w) })
	}
	i.participant = l.owner(f.Owner)
	i.forwards = l.flag(f.Appliance, false)
	i.Instance = l.instance(f.Instance)
	i.Device = int32(l.number(f.Device, 32))
	l.tag(&i.Resource, f.Resource)
	return i
}

func (l *loader) subnetOrFirst(v *VPC, w word) *Subnet {
	if w.text == "" && len(v.Subnets) > 0 {
		return v.Subnets[0]
	}
	return l.subnetOf(v, w)
}

func (l *loader) address(s *Subnet, w word) netip.Addr {
	addr, err := netip.ParseAddr(strings.TrimSpace(w.text))
	inside := slices.ContainsFunc(s.Blocks, func(p netip.Prefix) bool { return p.Contains(addr) })
	if err != nil || !inside && !l.copied {
		l.fail(w, "%q is not an address of the subnet; write one in %v", w.text, s.Blocks)
	}
	if l.addresses[s] == nil {
		l.addresses[s] = map[netip.Addr]bool{}
	}
	l.addresses[s][addr] = true
	return addr
}

func (l *loader) instance(w word) network.ID {
	id := network.ID(network.Fold(w.text))
	if id != "" && (id.Kind() != network.KindInstance || !l.isID(string(id))) {
		l.fail(w, "%q is not valid; write an instance's id such as i-0abc1234", w.text)
	}
	return id
}

func (l *loader) addNAT(v *VPC, f fileNAT) {
	id := l.newID(f.Resource.ID, kindNAT)
	if i := l.interfaceOf(v, f); !l.failed() {
		l.tag(&i.newNAT(id).Resource, f.Resource)
	}
}

// interfaceOf returns a NAT gateway's interface. A snapshot does not say which of the VPC's that is.
func (l *loader) interfaceOf(v *VPC, f fileNAT) *Interface {
	unseenIn := func(s *Subnet) *Interface {
		return &Interface{Resource: l.unseenAt(v.At("")), Subnet: s, Addresses: []netip.Addr{netip.IPv4Unspecified()}}
	}
	switch {
	case f.Interface.text != "":
		return one(l, &v.Interfaces, f.Interface, "interface of this VPC")
	case l.flag(f.Regional, false):
		return unseenIn(v.unseenSubnet(""))
	case l.copied:
		return unseenIn(l.subnetOrFirst(v, f.Subnet))
	}
	return l.addInterface(v, fileInterface{Subnet: f.Subnet})
}
