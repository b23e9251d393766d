package sandbox

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Subnet is a simulated subnet.
type Subnet struct {
	Resource
	VPC    *VPC
	Zone   string
	ZoneID string         // such as use1-az3; AWS maps names to ids anew in each account, so it is empty unless given
	Blocks []netip.Prefix // IPv4 first

	table history[*Table] // nil for the main table, implicitly
	acl   *ACL
	hosts int
}

// SubnetSpec describes a new subnet. Only CIDR is needed; an IPv6 one makes it IPv6-only.
type SubnetSpec struct {
	ID     network.ID
	CIDR   string
	Zone   string // a letter, "a" by default, or a zone's whole name
	ZoneID string
	Table  *Table // nil: the main table, implicitly
	Tags   network.Tags
}

func (v *VPC) newSubnet(spec SubnetSpec) *Subnet {
	s := &Subnet{VPC: v, Zone: cmp.Or(spec.Zone, "a"), ZoneID: spec.ZoneID, Blocks: []netip.Prefix{netip.MustParsePrefix(spec.CIDR)}, acl: v.acls[0]}
	if len(s.Zone) == 1 {
		s.Zone = string(v.Region) + s.Zone
	}
	blocks := v.Blocks()
	if i := slices.IndexFunc(blocks, isIPv6); i >= 0 && !isIPv6(s.Blocks[0]) {
		addr := blocks[i].Addr().As16()
		addr[7] = byte(len(v.Subnets))
		s.Blocks = append(s.Blocks, netip.PrefixFrom(netip.AddrFrom16(addr), 64))
	}
	v.org.add(s, v.Scope, network.KindSubnet, spec.ID)
	v.Subnets = append(v.Subnets, s)
	return s
}

func isIPv6(p netip.Prefix) bool { return p.Addr().Is6() }

// AddSubnet makes a subnet. In a VPC with IPv6 it gets a /64 too.
func (v *VPC) AddSubnet(spec SubnetSpec) *Subnet {
	s := v.newSubnet(spec)
	s.tagAtCreation(spec.Tags)
	s.announce("CreateSubnet", func() (object, object) {
		return object{"vpcId": v.ID, "cidrBlock": spec.CIDR, "tagSpecificationSet": tagSpecification("subnet", spec.Tags)},
			object{"subnet": object{"subnetId": s.ID, "vpcId": v.ID}}
	})
	if spec.Table != nil {
		s.Use(spec.Table)
	}
	return s
}

// Table returns the table that the subnet uses.
func (s *Subnet) Table() *Table { return cmp.Or(s.table.now, s.VPC.Main) }

// Use associates the subnet with a table, or with none if t is nil.
func (s *Subnet) Use(t *Table) {
	s.table.set(s.org, t)
	if t == nil {
		s.announce("DisassociateRouteTable", func() (object, object) { return object{"associationId": s.associationID("rtbassoc")}, done })
		return
	}
	s.announce("AssociateRouteTable", func() (object, object) {
		return object{"routeTableId": t.ID, "subnetId": s.ID}, object{"associationId": s.associationID("rtbassoc")}
	})
}

func (r *Resource) associationID(prefix string) string {
	return prefix + string(r.ID[len(r.ID.Kind()):])
}

// Delete deletes the subnet, unless an attachment or an interface is in it.
func (s *Subnet) Delete() error {
	if slices.ContainsFunc(s.VPC.Attachments(), func(a *Attachment) bool { return slices.Contains(a.Subnets(), s) }) ||
		slices.ContainsFunc(existing(s.VPC.Interfaces), func(i *Interface) bool { return i.Subnet == s }) {
		return Error("DependencyViolation", "The subnet '%s' has dependencies and cannot be deleted.", s.ID)
	}
	s.remove()
	s.announce("DeleteSubnet", func() (object, object) { return object{"subnetId": s.ID}, done })
	return nil
}

func (s *Subnet) visible(c *Call) bool { return s.Scope == c.Scope || c.org.isShared(s.ID, c.Scope, c) }

// host returns the nth usable address of one of the subnet's blocks.
func host(p netip.Prefix, n int) netip.Addr {
	bytes := p.Addr().AsSlice()
	last := bytes[len(bytes)-4:]
	binary.BigEndian.PutUint32(last, binary.BigEndian.Uint32(last)+uint32(4+n))
	addr, _ := netip.AddrFromSlice(bytes)
	return addr
}

// Interface is a simulated network interface.
type Interface struct {
	Resource
	Subnet    *Subnet
	Addresses []netip.Addr // one in each of the subnet's blocks
	Groups    []*Group
	// Instance is the one that the interface is attached to, if any, and Device its index there.
	Instance network.ID
	Device   int32

	forwards    bool            // it is an appliance's
	participant network.Account // its owner, if that is not the VPC's
}

func (i *Interface) visible(c *Call) bool {
	return i.Scope == c.Scope || i.participant == c.Account && i.Region == c.Region
}

// AddInterface makes an interface at the subnet's next free address, starting at .4.
func (s *Subnet) AddInterface(groups ...*Group) *Interface { return s.newInterface("", groups) }

func (s *Subnet) newInterface(id network.ID, groups []*Group) *Interface {
	i := &Interface{Subnet: s, Groups: groups, Addresses: each(s.Blocks, func(p netip.Prefix) netip.Addr { return host(p, s.hosts) })}
	s.hosts++
	s.org.add(i, s.Scope, network.KindInterface, id)
	s.VPC.Interfaces = append(s.VPC.Interfaces, i)
	return i
}

const kindACL network.Kind = "acl"

// ACL is a simulated network ACL.
type ACL struct {
	Resource
	vpc     *VPC
	entries []ACLEntry // by number
}

// ACLEntry is a rule of a network ACL. Zero Ports mean all traffic, and a zero Range every IPv4 and IPv6 address.
type ACLEntry struct {
	Number        int32
	Egress, Allow bool
	Ports         network.Ports
	Range         netip.Prefix
}

var anywhere = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}

func (v *VPC) newACL(entries ...ACLEntry) *ACL {
	acl := &ACL{vpc: v}
	v.org.add(acl, v.Scope, kindACL, "")
	v.acls = append(v.acls, acl)
	acl.add(append(entries, ACLEntry{Number: 32767}, ACLEntry{Number: 32767, Egress: true}))
	return acl
}

func (a *ACL) add(entries []ACLEntry) {
	for _, e := range entries {
		e.Ports = cmp.Or(e.Ports, allPorts)
		for i, p := range pick(e.Range.IsValid(), []netip.Prefix{e.Range}, anywhere) {
			a.entries = append(a.entries, ACLEntry{e.Number + int32(i), e.Egress, e.Allow, e.Ports, p})
		}
	}
	slices.SortStableFunc(a.entries, func(x, y ACLEntry) int { return cmp.Compare(x.Number, y.Number) })
}

// AddACLEntry adds an entry to the subnet's ACL. A subnet on the VPC's default ACL,
// which allows everything at numbers 100 and 101, first gets a copy of its own.
func (s *Subnet) AddACLEntry(e ACLEntry) {
	if shared := s.VPC.acls[0]; s.acl == shared {
		s.acl = s.VPC.newACL()
		s.acl.entries = slices.Clone(shared.entries)
	}
	s.acl.add([]ACLEntry{e})
}

// SetACL gives the subnet a new ACL that denies whatever these entries do not allow.
func (s *Subnet) SetACL(entries ...ACLEntry) { s.acl = s.VPC.newACL(entries...) }

// ACL returns the subnet's network ACL.
func (s *Subnet) ACL() *ACL { return s.acl }

// PrefixList is a simulated managed prefix list. Every account of its region may use it, unless it is Unshared.
type PrefixList struct {
	Resource
	Unshared bool
	Entries  []netip.Prefix
	// MaxEntries is what the list counts for against a quota. It starts as the number of entries.
	MaxEntries int
}

// AddPrefixList makes a prefix list in the hub's account. The id may be empty.
func (o *Org) AddPrefixList(region network.Region, id network.ID, cidrs ...string) *PrefixList {
	l := &PrefixList{Entries: each(cidrs, netip.MustParsePrefix), MaxEntries: max(len(cidrs), 1)}
	o.add(l, network.Scope{Account: o.Hub, Region: region}, network.KindPrefixList, id)
	return l
}

func (l *PrefixList) visible(c *Call) bool {
	return l.Region == c.Region && (!l.Unshared || l.Account == c.Account)
}

// ranges returns what a range or a prefix list stands for.
func (o *Org) ranges(p netip.Prefix, list network.ID) []netip.Prefix {
	if l := Find[*PrefixList](o, list); l != nil {
		return l.Entries
	}
	return pick(p.IsValid(), []netip.Prefix{p}, nil)
}

// weight returns what a route or rule counts for against the quota of one address family.
func (o *Org) weight(p netip.Prefix, peer network.ID, ipv6 bool) int {
	if l := Find[*PrefixList](o, peer); l != nil {
		return pick(slices.ContainsFunc(l.Entries, isIPv6) == ipv6, l.MaxEntries, 0)
	}
	return pick(!p.IsValid() || isIPv6(p) == ipv6, 1, 0)
}
