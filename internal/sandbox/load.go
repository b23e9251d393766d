package sandbox

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

// Loaded is what a sandbox file describes.
type Loaded struct {
	Org *Org

	file    file
	managed map[network.Account]bool
	regions map[network.Region]word
}

// Parse builds an organization from a sandbox file. A fault in it is a *strictyaml.Error.
// The file's config is not checked until Config is called, because the caller may have another.
func Parse(data []byte) (*Loaded, error) {
	root, err := strictyaml.Parse(data, fileFormat)
	if err != nil {
		return nil, err
	}
	if !root.IsMapping() {
		root.Fail("the file must be one YAML mapping: write one such as vpcs: [{name: app, account: 111111111111, cidr: 10.1.0.0/16}]")
	}
	f := readFile(root)
	if err := root.Err(); err != nil {
		return nil, err
	}
	l := &loader{root: root, managed: map[network.Account]bool{}, regions: map[network.Region]word{}}
	l.addFile(f)
	if err := root.Err(); err != nil {
		return nil, err
	}
	return &Loaded{Org: l.Org, file: f, managed: l.managed, regions: l.regions}, nil
}

func (l *loader) addFile(f file) {
	usual := Options{}.withDefaults()
	l.Org = New(Options{
		Hub: l.account(f.Hub.Account, usual.Hub), Region: l.region(f.Hub.Region, usual.Region),
		ID: network.Unit(l.match(f.Organization, orgID, string(usual.ID), "an organization id such as "+string(usual.ID))),
	})
	l.regions[l.Region] = f.Hub.Region
	l.addOrganization(f)
	for _, list := range f.PrefixLists {
		id := l.newID(list.ID, network.KindPrefixList)
		l.AddPrefixList(l.region(list.Region, l.Region), id, each(list.CIDRs, func(w word) string { return l.cidr(w).String() })...)
	}
	build(l, f.VPCs, l.addVPC)
	build(l, f.Peerings, l.addPeering)
	build(l, f.Gateways, l.addGateway)
	build(l, f.GatewayPeerings, l.addGatewayPeering)
	for i := 0; i < len(f.Gateways) && !l.failed(); i++ {
		build(l, f.Gateways[i].Routes, func(r fileGatewayRoute) { l.addGatewayRoute(l.gateways[i], r) })
	}
	for i := 0; i < len(f.VPCs) && !l.failed(); i++ {
		l.addRoutes(l.vpcs[i], f.VPCs[i].Tables)
	}
	for _, a := range f.Accounts {
		if l.flag(a.Closed, false) {
			l.Account(l.account(a.ID, "")).Close()
		}
	}
}

// build adds entries until one fails.
func build[T any](l *loader, entries []T, add func(T)) {
	for i := 0; i < len(entries) && !l.failed(); i++ {
		add(entries[i])
	}
}

func (l *loader) knownUnit(w word) network.Unit {
	id := network.Unit(strings.ToLower(w.text))
	if id != "" && l.units[id] == nil {
		l.fail(w, "%q is not a unit; list it under units, before those beneath it", w.text)
		return ""
	}
	return id
}

func (l *loader) addOrganization(f file) {
	for _, u := range f.Units {
		id := network.Unit(l.match(u.ID, unitID, "", "an OU id such as ou-ab12-11111111"))
		if l.units[id] != nil {
			l.fail(u.ID, "%s is listed twice; remove one", id)
		}
		l.AddUnit(id, l.knownUnit(u.Parent))
		l.NameUnit(id, u.Name.text)
	}
	for _, entry := range f.Accounts {
		a := l.Account(l.account(entry.ID, "")).Move(l.knownUnit(entry.Unit))
		a.Name = entry.Name.text
		if _, twice := l.managed[a.ID]; twice {
			l.fail(entry.ID, "%s is listed twice; remove one", a.ID)
		}
		if l.managed[a.ID] = !l.flag(entry.External, false); !l.managed[a.ID] {
			l.AddExternal(a.ID)
		}
		if entry.Role.text != "" {
			a.Roles = map[string]Role{entry.Role.text: {}}
		}
	}
}

func (l *loader) addVPC(f fileVPC) {
	id := l.newID(f.Resource.ID, network.KindVPC)
	s, block := l.scope(f.Account, f.Region, ""), l.block(f.CIDR)
	if l.failed() {
		return
	}
	v := l.AddVPC(VPCSpec{
		Account: s.Account, Region: s.Region, ID: id, CIDR: block.String(), Bare: f.Subnets != nil || block.Bits() > 26,
		IPv6: l.flag(f.IPv6, false), Default: l.flag(f.Default, false), NoHostnames: !l.flag(f.Hostnames, true),
	})
	l.tag(&v.Resource, f.Resource)
	build(l, f.Blocks, func(w word) { l.check(w, v.AddBlock(l.block(w).String()), "change or remove this block") })
	build(l, f.Tables, func(t fileTable) { l.addTable(v, t) })
	build(l, f.Subnets, func(s fileSubnet) { l.addSubnet(v, s) })
	build(l, f.Groups, func(g fileGroup) { l.addGroup(v, g) })
	build(l, f.Interfaces, func(i fileInterface) { l.addInterface(v, i) })
	build(l, f.NATs, func(nat fileForwarder) { l.addNAT(v, nat) })
	build(l, f.Appliances, func(a fileForwarder) {
		if i := l.addInterface(v, fileInterface{Resource: a.Resource, Subnet: a.Subnet}); i != nil {
			i.forwards = true
		}
	})
}

func (l *loader) addNAT(v *VPC, f fileForwarder) {
	id := l.newID(f.Resource.ID, kindNAT)
	if i := l.addInterface(v, fileInterface{Subnet: f.Subnet}); i != nil {
		l.tag(&i.newNAT(id).Resource, f.Resource)
	}
}

// addTable makes a table, but for the one named main, which the VPC already has.
func (l *loader) addTable(v *VPC, f fileTable) {
	t, id := v.Main, l.newID(f.Resource.ID, network.KindTable)
	switch {
	case f.Resource.Name.text == "" && id == "":
		l.fail(f.Resource.Name, "a table has no name; give it a name or an id")
	case f.Resource.Name.text != "main":
		t = v.newTable(id)
		t.edge = pick(l.flag(f.Edge, false), network.ID(v.associationID("igw")), "")
	case id != "":
		delete(l.resources, t.ID)
		l.add(t, v.Scope, network.KindTable, id)
	}
	l.tag(&t.Resource, f.Resource)
}

// addRoutes runs last, because a route may name a gateway, or a VPC that stands for the peering with it.
func (l *loader) addRoutes(v *VPC, tables []fileTable) {
	for _, f := range tables {
		name := f.Resource.Name
		if name.node.Empty() {
			name = f.Resource.ID
		}
		t := one(l, v.Tables, name, "table of this VPC")
		build(l, f.Routes, func(r fileRoute) {
			to := r.To.text
			if Find[*PrefixList](l.Org, network.ID(to)) == nil {
				to = l.cidr(r.To).String()
			}
			t.AddRoute(to, l.targetNamed(v, r.Via))
		})
	}
}

// targetNamed returns the target of a route in a VPC's table.
func (l *loader) targetNamed(v *VPC, via word) network.ID {
	if g := named(l.gateways, via.text); g != nil {
		return g.ID
	}
	if peer := l.VPCNamed(via.text); peer != nil && v.PeeringWith(peer) != nil {
		return v.PeeringWith(peer).ID
	}
	if nat := named(v.nats, via.text); nat != nil {
		return nat.ID
	}
	if appliance := named(v.Interfaces, via.text); appliance != nil {
		return appliance.ID
	}
	if !resourceID.MatchString(via.text) || network.ID(via.text).Kind() == network.KindVPC {
		l.fail(via, "%q is not a target; write the name of a gateway, a peered VPC, a NAT gateway or an appliance, or an id such as igw-0abc1234", via.text)
	}
	return network.ID(via.text)
}

func (l *loader) addSubnet(v *VPC, f fileSubnet) {
	id, block := l.newID(f.Resource.ID, network.KindSubnet), l.block(f.CIDR)
	if !v.holds(block) || slices.ContainsFunc(v.Subnets, func(s *Subnet) bool { return s.Blocks[0].Overlaps(block) }) {
		l.fail(f.CIDR, "%s is outside the VPC or overlaps another subnet; pick a free range in %v", block, v.Blocks())
	}
	f.Zone.text = strings.TrimPrefix(f.Zone.text, string(v.Region))
	spec := SubnetSpec{ID: id, CIDR: block.String(), Zone: l.match(f.Zone, zoneLetter, "a", "a zone's letter, such as b")}
	if f.Table.text != "" && f.Table.text != "main" {
		spec.Table = one(l, v.Tables, f.Table, "table of this VPC")
	}
	s := v.AddSubnet(spec)
	l.tag(&s.Resource, f.Resource)
	if f.ACL == nil {
		return
	}
	entries := make([]ACLEntry, len(f.ACL))
	for i, w := range f.ACL {
		action, rest, _ := strings.Cut(strings.ToLower(w.text), " ")
		r, err := parseRule(rest)
		if err != nil || r.Peer != "" || action != "allow" && action != "deny" {
			l.fail(w, "%q is not an ACL entry; write one like \"deny tcp/5432 from 10.1.0.0/16\" or \"allow all to 0.0.0.0/0\"", w.text)
		}
		entries[i] = ACLEntry{Number: int32(10 * (i + 1)), Egress: r.Egress, Allow: action == "allow", Ports: r.Ports, Range: r.Range}
	}
	s.SetACL(entries...)
}

func (l *loader) addGroup(v *VPC, f fileGroup) {
	g := v.newGroup(l.newID(f.Resource.ID, network.KindGroup), "")
	l.tag(&g.Resource, f.Resource)
	for _, w := range f.Rules {
		_, err := parseRule(w.text)
		if err != nil {
			l.fail(w, "%v", err)
			return
		}
		g.AddRule(w.text)
	}
}

// addInterface returns nil after an error.
func (l *loader) addInterface(v *VPC, f fileInterface) *Interface {
	id, s := l.newID(f.Resource.ID, network.KindInterface), named(v.Subnets, f.Subnet.text)
	if f.Subnet.text == "" && len(v.Subnets) > 0 {
		s = v.Subnets[0]
	} else {
		one(l, v.Subnets, f.Subnet, "subnet of this VPC")
	}
	groups := each(f.Groups, func(w word) *Group { return one(l, v.Groups, w, "group of this VPC") })
	if l.failed() {
		return nil
	}
	if !slices.ContainsFunc(s.Blocks, func(p netip.Prefix) bool { return p.Contains(host(p, s.hosts+1)) && !isIPv6(p) }) {
		l.fail(f.Subnet, "%s has no free address; make it larger", s.Blocks[0])
	}
	i := s.newInterface(id, groups)
	l.tag(&i.Resource, f.Resource)
	return i
}

func (l *loader) addPeering(f filePeering) {
	a, b := one(l, l.vpcs, f.Requester, "VPC"), one(l, l.vpcs, f.Accepter, "VPC")
	if l.failed() {
		return
	}
	if overlap(a.Blocks(), b.Blocks()) {
		l.fail(f.Accepter, "%v and %v overlap, so these VPCs cannot be peered; change a cidr", a.Blocks(), b.Blocks())
	}
	p, err := pick(l.flag(f.Pending, false), a.Request, a.Peer)(b)
	l.check(f.Accepter, err, "change or remove this peering")
	if l.failed() {
		return
	}
	if l.flag(f.Routes, false) {
		p.RouteAll()
	}
	if l.flag(f.DNS, false) {
		p.SetDNS(a, true)
		p.SetDNS(b, true)
	}
}
