package sandbox

import (
	"net/netip"

	"github.com/peerage/peerage/internal/network"
)

// unseenAt returns a resource that others can refer to, and that no call lists.
func (o *Org) unseenAt(at network.Place) Resource {
	r := Resource{Place: at, org: o, unseen: true}
	r.exists.now = true
	return r
}

// unseenVPC returns the VPC at a place, and if there is none, makes one of which nothing else is known.
func (o *Org) unseenVPC(at network.Place) *VPC {
	if v := Find[*VPC](o, at.ID); v != nil && v.Place == at {
		return v
	}
	o.outsider(at.Account)
	v := &VPC{Resource: o.unseenAt(at)}
	v.dns.now = network.DNS{Hostnames: true, Support: true}
	if o.resources[at.ID] == nil {
		o.resources[at.ID] = v
	}
	return v
}

func (v *VPC) unseenSubnet(id network.ID) *Subnet {
	return &Subnet{Resource: v.org.unseenAt(v.At(id)), VPC: v, Blocks: []netip.Prefix{anywhere[0]}}
}

// outsider returns an account. Unlike with Account, one that is new stays outside the organization.
func (o *Org) outsider(id network.Account) *Account {
	if a := o.accounts[id]; a != nil {
		return a
	}
	return o.AddExternal(id)
}
