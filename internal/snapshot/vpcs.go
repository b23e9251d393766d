package snapshot

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// vpcs leaves out whatever is in a VPC that was not listed, such as one that was made during the reading.
func (c *copier) vpcs() (all []orgfile.VPC) {
	for _, r := range c.Readings {
		tables := groupBy(r.tables, func(t network.Table) network.ID { return t.VPC })
		subnets := groupBy(r.subnets, func(s network.Subnet) network.ID { return s.VPC })
		acls := groupBy(r.acls, func(a network.ACL) network.ID { return a.VPC })
		groups := groupBy(r.groups, func(g network.Group) network.ID { return g.VPC })
		interfaces := groupBy(r.interfaces, func(i network.Interface) network.ID { return i.VPC })
		for _, vpc := range r.vpcs {
			f := c.vpc(vpc, r.dns[vpc.ID])
			f.Tables = tablesOf(vpc, tables[vpc.ID])
			f.Subnets = c.subnetsOf(vpc, subnets[vpc.ID], tables[vpc.ID])
			f.ACLs = aclsOf(acls[vpc.ID], subnets[vpc.ID])
			f.Groups = groupsOf(groups[vpc.ID])
			f.Interfaces = interfacesOf(vpc, interfaces[vpc.ID])
			f.NATs = natsOf(r.natsOf[vpc.ID])
			all = append(all, f)
		}
	}
	return all
}

func (c *copier) vpc(vpc network.VPC, dns network.DNS) orgfile.VPC {
	f := orgfile.VPC{
		Resource: orgfile.Tagged(vpc.ID, c.needed.onVPCs.keep(vpc.Tags, "Name")), Account: vpc.Account, Region: vpc.Region, Default: vpc.Default,
		NoHostnames:  orgfile.Off(!dns.Hostnames),
		NoDNSSupport: orgfile.Off(dns.Hostnames && !dns.Support), // without host names, it is not read
	}
	f.CIDR, f.Blocks = orgfile.FirstAndRest(vpc.Blocks)
	return f
}

func tablesOf(vpc network.VPC, tables []network.Table) (all []orgfile.Table) {
	hasMain := false
	for _, t := range tables {
		// While the main table is being replaced, AWS may show two.
		f := orgfile.Table{Resource: orgfile.Resource{ID: t.ID}, Main: t.Main && !hasMain, Edge: t.Edge}
		hasMain = hasMain || t.Main
		for _, route := range t.Routes {
			implied := route.Target == network.Local && slices.Contains(vpc.Blocks, route.Destination.Range)
			if !implied && route.Destination != (network.Destination{}) {
				f.Routes = append(f.Routes, orgfile.RouteOf(route))
			}
		}
		all = append(all, f)
	}
	return all
}

func (c *copier) subnetsOf(vpc network.VPC, subnets []network.Subnet, tables []network.Table) (all []orgfile.Subnet) {
	tableOf := map[network.ID]network.ID{}
	for _, t := range slices.Backward(tables) {
		for _, subnet := range t.Subnets {
			tableOf[subnet] = t.ID
		}
	}
	for _, s := range subnets {
		if len(s.Blocks) == 0 { // it is IPv6-only, and AWS is still associating its block
			continue
		}
		f := orgfile.Subnet{Resource: orgfile.Tagged(s.ID, c.needed.onSubnets.keep(s.Tags)), Zone: s.Zone, ZoneID: s.ZoneID, Table: tableOf[s.ID]}
		f.SetBlocks(s.Blocks, vpc.Blocks)
		all = append(all, f)
	}
	return all
}

// aclsOf returns the ACLs that the subnets use.
func aclsOf(acls []network.ACL, subnets []network.Subnet) (all []orgfile.ACL) {
	for _, acl := range acls {
		if len(acl.Subnets) == 0 || len(subnets) == 0 {
			continue
		}
		f := orgfile.ACL{ID: acl.ID, Subnets: slices.Sorted(slices.Values(acl.Subnets))}
		for _, entry := range acl.Entries {
			if entry.Range.IsValid() {
				f.Entries = append(f.Entries, orgfile.EntryText(entry))
			}
		}
		all = append(all, f)
	}
	slices.SortFunc(all, func(a, b orgfile.ACL) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// groupsOf leaves out every description but the one by which Peerage knows its rules.
func groupsOf(groups []network.Group) (all []orgfile.Group) {
	for _, g := range groups {
		f := orgfile.Group{Resource: orgfile.Tagged(g.ID, noTags.keep(g.Tags)), Owner: g.Participant, NoDefaultRules: true}
		for _, rule := range g.Rules {
			if rule.Description != network.RuleMark {
				rule.Description = ""
			}
			if rule.Range.IsValid() || rule.Peer != "" {
				f.Rules = append(f.Rules, orgfile.RuleText(rule))
			}
		}
		all = append(all, f)
	}
	return all
}

func interfacesOf(vpc network.VPC, interfaces []network.Interface) (all []orgfile.Interface) {
	for _, i := range interfaces {
		f := orgfile.Interface{
			Resource: orgfile.Resource{ID: i.ID}, Subnet: i.Subnet, Addresses: i.Addresses, Groups: i.Groups,
			Instance: i.Instance, Device: i.Device,
		}
		if i.Owner != vpc.Account {
			f.Owner = i.Owner
		}
		all = append(all, f)
	}
	slices.SortFunc(all, func(a, b orgfile.Interface) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func natsOf(nats []network.NATGateway) (all []orgfile.NAT) {
	for _, nat := range nats {
		all = append(all, orgfile.NAT{Resource: orgfile.Resource{ID: nat.ID}, Subnet: nat.Subnet, Regional: nat.Subnet == ""})
	}
	slices.SortFunc(all, func(a, b orgfile.NAT) int { return cmp.Compare(a.ID, b.ID) })
	return all
}
