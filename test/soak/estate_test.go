package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/test/rig"
)

// The managed OU holds the gateway's owner and two OUs, between which the members move.
const (
	managedOU = "ou-ab12-00000000"
	redOU     = "ou-ab12-11111111"
	blueOU    = "ou-ab12-22222222"
)

// estate is the world of the second family of histories. It has more features than `world`, and no races:
// people act between runs, so each check knows what Peerage could see.
type estate struct {
	*sandbox.Org
	journal
	random *rand.Rand

	// members each have an account of their own. egress is in the gateway's account, and vendor is external.
	members        []*sandbox.VPC
	egress, vendor *sandbox.VPC
	gateway        *sandbox.Gateway
	bonds          []*bond

	settings settings
	machine  *runner.Machine
	steps    *steps.Env
	events   [][]byte
	// meddle sees each call of the current run once it is performed, and may lose its reply.
	meddle func(c *sandbox.Call) error
	// moved says that an account has changed its OU since the last sweep, so that other runs do not know of it yet.
	moved bool
	guard guard
}

// bond is a link that may come to exist in an estate, with what operators have done to it.
type bond struct {
	key  link.Key
	name string
	// vpc and peer are a peering's ends. Other kinds have no peer.
	vpc, peer *sandbox.VPC

	approved, disconnected, paused bool
	// handled is when its connection was last made by hand or released, or zero.
	handled time.Time
}

func (b *bond) String() string { return b.name }

func (b *bond) touches(v *sandbox.VPC) bool { return b.vpc == v || b.peer == v }

// other returns the far end of a peering.
func (b *bond) other(v *sandbox.VPC) *sandbox.VPC {
	if v == b.vpc {
		return b.peer
	}
	return b.vpc
}

func newEstate(seed uint64) *estate {
	e := &estate{random: rand.New(rand.NewPCG(seed, 4))}
	e.Org = sandbox.New(sandbox.Options{Seed: seed, Quirks: sandbox.QuirksFor(seed), AttachTime: 3 * time.Second, GatewayTime: time.Second})
	e.clock = e.Clock
	e.AddUnit(managedOU, "")
	e.AddUnit(redOU, managedOU)
	e.AddUnit(blueOU, managedOU)
	e.Account(gatewayOwner).Move(managedOU)
	e.gateway = e.AddGateway(sandbox.GatewaySpec{Account: gatewayOwner, Tables: []string{"prod", "dev", "out"}, AutoAccept: e.chance(0.5)})
	for i, account := range []network.Account{rig.A, rig.B, rig.C, "555555555555"} {
		unit := one[network.Unit](e.random, redOU, redOU, blueOU)
		e.Account(account).Move(unit)
		e.members = append(e.members, e.addVPC(name(i), account, fmt.Sprint("10.", i+1)))
		e.log("%s is %s, in %s", name(i), account, unit)
	}
	e.egress = e.addVPC("egress", gatewayOwner, "10.9")
	e.addVendor()
	e.listBonds()
	e.settings = e.firstSettings()
	e.wire()
	return e
}

func (e *estate) chance(p float64) bool { return e.random.Float64() < p }

func (e *estate) anyMember() *sandbox.VPC { return one(e.random, e.members...) }

// memberBut picks a member that is none of these.
func (e *estate) memberBut(these ...*sandbox.VPC) *sandbox.VPC {
	for {
		if v := e.anyMember(); !slices.Contains(these, v) {
			return v
		}
	}
}

func (e *estate) vpcs() []*sandbox.VPC {
	return append(slices.Clone(e.members), e.egress, e.vendor)
}

// addVPC adds a /16 with two subnets in one zone, each with a table. The first holds the attachment and a host.
func (e *estate) addVPC(name string, account network.Account, prefix string) *sandbox.VPC {
	id := network.ID(fmt.Sprintf("vpc-%08d", len(e.VPCs())+1))
	v := e.AddVPC(sandbox.VPCSpec{Account: account, ID: id, Name: name, CIDR: prefix + ".0.0/16", IPv6: e.chance(0.6), Bare: true})
	v.AddSubnet(sandbox.SubnetSpec{CIDR: prefix + ".0.0/24", Tags: network.Tags{"peerage:attach": "true"}}).AddInterface(v.AddGroup("host"))
	v.AddSubnet(sandbox.SubnetSpec{CIDR: prefix + ".16.0/24", Table: v.AddTable()})
	return v
}

// The vendor's two blocks.
const vendorBlock, vendorExtra = "192.168.0.0/16", "172.20.0.0/16"

func (e *estate) addVendor() {
	e.AddExternal(rig.Vendor)
	e.vendor = e.addVPC("vendor", rig.Vendor, "192.168")
	if err := e.vendor.AddBlock(vendorExtra); err != nil {
		panic(err)
	}
}

func nameOf(v *sandbox.VPC) string { return v.Tags()["Name"] }

func (e *estate) listBonds() {
	add := func(key link.Key, vpc, peer *sandbox.VPC, what string) {
		e.bonds = append(e.bonds, &bond{key: key, vpc: vpc, peer: peer, name: fmt.Sprint(key.Kind, " ", nameOf(vpc), what)})
	}
	add(link.Attach(e.egress.Place, e.gateway.Place), e.egress, nil, "")
	for i, v := range e.members {
		add(link.Attach(v.Place, e.gateway.Place), v, nil, "")
		add(link.Pair(e.egress.Place, v.Place), e.egress, v, "-"+nameOf(v))
		for _, peer := range append(slices.Clone(e.members[i+1:]), e.vendor) {
			add(link.Pair(v.Place, peer.Place), v, peer, "-"+nameOf(peer))
		}
		for _, with := range e.guests(v) {
			add(link.Key{Kind: link.Share, Ends: []network.Place{v.Place}, Subnet: v.Subnets[1].ID, With: with}, v, nil, " with "+with)
		}
	}
}

// guests are the principals that a member may share its second subnet with.
func (e *estate) guests(v *sandbox.VPC) []string {
	guests := []string{blueOU}
	for _, other := range e.members {
		if other != v {
			guests = append(guests, string(other.Account))
		}
	}
	return guests
}

// bondsWhere returns the bonds that pass a test, in a fixed order.
func (e *estate) bondsWhere(test func(*bond) bool) []*bond {
	return slices.DeleteFunc(slices.Clone(e.bonds), func(b *bond) bool { return !test(b) })
}

// anyBond picks a bond that passes a test, or returns nil.
func (e *estate) anyBond(test func(*bond) bool) *bond {
	if bonds := e.bondsWhere(test); len(bonds) > 0 {
		return one(e.random, bonds...)
	}
	return nil
}

// covers reports whether a principal is the account, or an OU above it.
func (e *estate) covers(principal string, account network.Account) bool {
	return principal == string(account) || slices.Contains(e.Account(account).Units(), network.Unit(principal))
}

func items(r *sandbox.Resource, key string) []string { return strings.Fields(r.Tags()[key]) }

func asksFor(v, peer *sandbox.VPC) bool {
	return slices.Contains(items(&v.Resource, "peerage:peer"), peer.Ref())
}

func (e *estate) consents(v, peer *sandbox.VPC) bool {
	allowed := slices.ContainsFunc(items(&v.Resource, "peerage:allow"), func(p string) bool { return e.covers(p, peer.Account) })
	return allowed || asksFor(v, peer)
}

func segmentOf(v *sandbox.VPC) string {
	return strings.TrimPrefix(v.Tags()["peerage:transit"], "core/")
}

func isDisabled(v *sandbox.VPC) bool { return v != nil && v.Tags()["peerage:enabled"] == "false" }

// asked reports whether a tag asks for the link, and no end is disabled.
func (e *estate) asked(b *bond) bool {
	switch {
	case isDisabled(b.vpc) || isDisabled(b.peer):
		return false
	case b.key.Kind == link.Transit:
		return segmentOf(b.vpc) != ""
	case b.key.Kind == link.Share:
		return slices.Contains(items(&b.vpc.Subnets[1].Resource, "peerage:share"), b.key.With)
	}
	return asksFor(b.vpc, b.peer) || asksFor(b.peer, b.vpc)
}

// agreed reports whether the link is asked for, and has the consent that it needs.
func (e *estate) agreed(b *bond) bool {
	switch {
	case !e.asked(b):
		return false
	case b.key.Kind == link.Transit:
		return slices.ContainsFunc(e.settings.allow[segmentOf(b.vpc)], func(p string) bool { return e.covers(p, b.vpc.Account) })
	case b.key.Kind == link.Share:
		return true
	case b.peer == e.vendor:
		return e.settings.vendorRanges != nil
	}
	return e.consents(b.vpc, b.peer) && e.consents(b.peer, b.vpc)
}

// connection is a link's active peering, available attachment or RAM share.
type connection struct {
	id     string
	keeper sandbox.Maker
	// handTo tells the sandbox of an adoption or a release. A share has none.
	handTo func(sandbox.Maker)
}

// connectionOf returns the zero connection if the link has none.
func (e *estate) connectionOf(b *bond) connection {
	switch b.key.Kind {
	case link.GatewayPeering, link.Zone: // an estate has one gateway, and no zone
	case link.Peering:
		if p := b.vpc.PeeringWith(b.peer); p != nil && p.State() == network.PeeringActive {
			return connection{string(p.ID), p.Keeper(), p.HandTo}
		}
	case link.Transit:
		if a := b.vpc.AttachmentTo(e.gateway); a != nil && a.State() != network.AttachmentDeleting {
			return connection{string(a.ID), a.Keeper(), a.HandTo}
		}
	case link.Share:
		for _, s := range e.Shares() {
			if s.Name == string(b.key.ID()) {
				return connection{id: s.ARN, keeper: s.MadeBy}
			}
		}
	}
	return connection{}
}

// ours reports whether the link has a connection that Peerage may remove now.
func (e *estate) ours(b *bond) bool {
	return e.connectionOf(b).keeper == sandbox.ByProduct && !b.paused
}
