package sandbox

import (
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// File returns the file as it would be now, without a ledger. It has all that owners and Peerage have made, whether Peerage can read it or not.
func (l *Loaded) File() orgfile.File {
	o := l.Org
	f := l.unchanging
	f.Time = o.Clock.Now()
	f.Config = l.config.AsWritten()
	f.VPCs = each(o.VPCs(), (*VPC).entry)
	f.Peerings = each(without(o.peerings, (*Peering).isForgotten), (*Peering).entry)
	f.Gateways = each(o.gateways, (*Gateway).entry)
	f.GatewayPeerings = each(o.gatewayPeerings(), (*GatewayPeering).entry)
	f.Shares = each(o.sharing.all, (*Share).entry)
	f.Zones = each(o.Zones(), (*Zone).entry)
	return f
}

func (r *Resource) tagged() orgfile.Resource { return orgfile.Tagged(r.ID, r.Tags()) }

// fileName returns the id of what the file has, and the full name of anything else.
func (r *Resource) fileName() string { return pick(r.unseen || !r.Exists(), r.String(), string(r.ID)) }

func ids[T resource](list []T) []network.ID {
	return each(list, func(r T) network.ID { return r.base().ID })
}

func (v *VPC) entry() orgfile.VPC {
	f := orgfile.VPC{
		Resource: v.tagged(), Account: v.Account, Region: v.Region, Default: v.Default,
		NoHostnames: orgfile.Off(!v.dns.now.Hostnames), NoDNSSupport: orgfile.Off(!v.dns.now.Support),
		Tables:     each(existing(v.Tables), (*Table).entry),
		Subnets:    each(existing(v.Subnets), (*Subnet).entry),
		ACLs:       without(each(v.acls, (*ACL).entry), func(a orgfile.ACL) bool { return len(a.Subnets) == 0 }),
		Groups:     each(existing(v.Groups), (*Group).entry),
		Interfaces: each(existing(v.Interfaces), (*Interface).entry),
		NATs:       each(existing(v.nats), (*NAT).entry),
	}
	f.CIDR, f.Blocks = orgfile.FirstAndRest(v.Blocks())
	return f
}

func (t *Table) entry() orgfile.Table {
	return orgfile.Table{
		Resource: t.tagged(), Main: t == t.VPC.Main, Edge: t.Edge(),
		Routes: each(t.Routes(), func(r Route) orgfile.Route { return orgfile.RouteOf(r.Route) }),
	}
}

func (s *Subnet) entry() orgfile.Subnet {
	f := orgfile.Subnet{Resource: s.tagged(), Zone: s.Zone, ZoneID: s.ZoneID}
	f.SetBlocks(s.Blocks, s.VPC.Blocks())
	if t := s.table.now; t != nil {
		f.Table = t.ID
	}
	return f
}

func (a *ACL) entry() orgfile.ACL {
	return orgfile.ACL{
		ID: a.ID, Subnets: ids(without(existing(a.vpc.Subnets), func(s *Subnet) bool { return s.acl != a })),
		Entries: each(a.entries, func(e ACLEntry) string {
			return orgfile.EntryText(network.ACLEntry{Number: e.Number, Egress: e.Egress, Allow: e.Allow, Ports: e.Ports, Range: e.Range})
		}),
	}
}

func (g *Group) entry() orgfile.Group {
	return orgfile.Group{
		Resource: g.tagged(), Owner: g.participant, NoDefaultRules: true,
		Rules: each(g.rules.now, func(r Rule) string { return orgfile.RuleText(r.GroupRule) }),
	}
}

func (i *Interface) entry() orgfile.Interface {
	return orgfile.Interface{
		Resource: i.tagged(), Owner: i.participant, Subnet: i.Subnet.ID, Addresses: i.Addresses, Groups: ids(i.Groups),
		Instance: i.Instance, Device: i.Device, Appliance: i.forwards,
	}
}

func (n *NAT) entry() orgfile.NAT {
	return orgfile.NAT{Resource: n.tagged(), Subnet: n.Subnet.ID, Regional: n.Subnet.ID == "", Interface: n.Interface.ID}
}
