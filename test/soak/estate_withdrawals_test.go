package soak

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// withdrawal is one way in which an owner or an operator takes access back from a live link.
type withdrawal struct {
	// owner is the VPC whose account has to be readable. other is the far side, or for want of one any other member.
	owner, other *sandbox.VPC
	// needsOther says that what has to go is in the other side's account.
	needsOther bool
	// narrows says that the link stays, so that neither its grace period nor the brake matters.
	narrows bool
	// graced says that it has a grace period of its own, and removals how many links it takes down at most.
	graced   bool
	removals int

	do, undo func()
	// left says what is still there that should be gone, or returns "".
	left func() string
}

// withdrawDespite breaks something, makes a clean withdrawal, and checks that one sweep carries it out.
func (e *estate) withdrawDespite() {
	b := e.anyBond(func(b *bond) bool {
		return e.ours(b) && e.agreed(b) && e.carries(b) && b.handled.IsZero() && !b.approved && b.vpc != e.egress
	})
	if b == nil {
		return
	}
	w := e.anyWithdrawal(b)
	if w.do == nil || e.failure != "" {
		return
	}
	obstacle := one(e.random, e.obstaclesTo(w)...)
	mend := obstacle.place()
	if e.chance(0.5) {
		_, _ = e.sweep(plainSweep) // so that the hub has met the obstacle before
	}
	w.do()
	input := plainSweep
	if w.removals > e.settings.maxRemovals {
		input = forcedSweep
	}
	if w.graced {
		e.sweepThroughGrace(input)
	} else {
		_, _ = e.sweep(input) // the check judges what it did
	}
	if left := w.left(); left != "" {
		e.fail("withdrawal waits: behind %s, in %s, %s", obstacle.name, b, left)
	}
	mend()
	if w.undo != nil && e.chance(0.7) {
		w.undo()
	}
}

// obstacle is something broken that is no reason for a withdrawal to wait.
type obstacle struct {
	name  string
	place func() (mend func())
}

func (e *estate) obstaclesTo(w withdrawal) []obstacle {
	tag := func(name string, v *sandbox.VPC, key, value string) obstacle {
		return obstacle{name, func() func() { return e.tagForNow(v, key, value) }}
	}
	outage := func(of string, fault sandbox.Fault) obstacle {
		return obstacle{"an unreadable " + of, func() func() { return e.breakCalls("the "+of, fault) }}
	}
	organization := "organization that alone lists the accounts"
	if e.settings.listed != nil {
		organization = "organization"
	}
	third := e.memberBut(w.owner, w.other)
	obstacles := []obstacle{
		{"nothing", func() func() { return func() {} }},
		tag("a typo of the owner's", w.owner, "peerage:dns", "oops"),
		tag("another cause for the brake", third, "peerage:enabled", "false"),
		outage(organization, sandbox.Fault{Service: sandbox.ServiceOrganizations}),
		outage("third account", sandbox.Fault{Account: third.Account}),
	}
	if w.narrows { // otherwise the unknown key may be the one that was removed, misspelt
		obstacles = append(obstacles, tag("a typo of the owner's", w.owner, "peerage:pear", "x"))
	}
	if w.other == e.vendor {
		return obstacles
	}
	obstacles = append(obstacles,
		tag("a typo on the other side", w.other, "peerage:pear", "x"),
		tag("a typo on the other side", w.other, one(e.random, "peerage:peer", "peerage:allow", "peerage:cidrs"), "oops!"),
	)
	if !w.needsOther {
		obstacles = append(obstacles, outage("other account", sandbox.Fault{Account: w.other.Account}))
	}
	if w.narrows {
		obstacles = append(obstacles,
			tag("a grace period", w.other, one(e.random, "peerage:peer", "peerage:allow"), ""),
			tag("the brake", w.other, "peerage:enabled", "false"),
		)
	}
	return obstacles
}

// tagForNow sets a VPC's tag, and returns what puts the old value back.
func (e *estate) tagForNow(v *sandbox.VPC, key, value string) (undo func()) {
	was := v.Tags()[key]
	e.tag(v, key, value)
	return func() { e.tag(v, key, was) }
}

func (e *estate) breakCalls(of string, fault sandbox.Fault) (mend func()) {
	e.log("%s cannot be read", of)
	fault.Code = "AccessDenied"
	remove := e.Fail(fault)
	return func() {
		e.log("%s can be read again", of)
		remove()
	}
}

// anyWithdrawal picks one that fits the link. It may first need a run of its own to set the scene. If it finds none, `do` is nil.
func (e *estate) anyWithdrawal(b *bond) withdrawal {
	w := withdrawal{owner: b.vpc, other: b.peer, removals: len(e.bonds)}
	w.left = func() string {
		if e.carries(b) {
			return e.connectionOf(b).id + " still carries packets"
		}
		return ""
	}
	var ways []func(*bond, withdrawal) withdrawal
	switch {
	case b.key.Kind == link.Share:
		w.other = e.memberBut(b.vpc)
		ways = append(ways, e.unshare, e.disable)
	case b.key.Kind == link.Transit:
		w.other = e.memberBut(b.vpc)
		ways = append(ways, e.unseat, e.unseat, e.disable, e.cutOff, e.narrowRule, e.narrowRule, e.narrowSubnets)
	case b.peer == e.vendor:
		ways = append(ways, e.narrowVendor, e.narrowVendor, e.deny, e.cutOff)
	default:
		w.owner = one(e.random, b.vpc, b.peer)
		w.other = b.other(w.owner)
		ways = append(ways, e.dropConsent, e.dropConsent, e.deny, e.disable, e.cutOff, e.narrowRule, e.narrowRule, e.narrowSubnets, e.narrowRanges)
	}
	return one(e.random, ways...)(b, w)
}

// byTag makes a withdrawal the change of one of the owner's VPC tags.
func (e *estate) byTag(w withdrawal, key, value string) withdrawal {
	was := w.owner.Tags()[key]
	w.do = func() { e.tag(w.owner, key, value) }
	w.undo = func() { e.tag(w.owner, key, was) }
	return w
}

// linksOf counts the links that a change to a VPC's tags can take down.
func (e *estate) linksOf(v *sandbox.VPC) int {
	return len(e.bondsWhere(func(b *bond) bool { return b.touches(v) && e.connectionOf(b).id != "" }))
}

func (e *estate) disable(_ *bond, w withdrawal) withdrawal {
	w.removals = e.linksOf(w.owner)
	return e.byTag(w, "peerage:enabled", "false")
}

func (e *estate) dropConsent(_ *bond, w withdrawal) withdrawal {
	if asksFor(w.owner, w.other) {
		w.owner, w.other = w.other, w.owner
	}
	if asksFor(w.owner, w.other) {
		return withdrawal{}
	}
	w.graced = true
	w.removals = e.linksOf(w.owner)
	return e.byTag(w, "peerage:allow", "")
}

func (e *estate) unshare(_ *bond, w withdrawal) withdrawal {
	w.graced = true
	w.removals = 1
	w.do = func() { e.tag(w.owner, "peerage:share", "") }
	return w
}

// unseat takes the VPC's account off the `allow` of prod.
func (e *estate) unseat(b *bond, w withdrawal) withdrawal {
	if segmentOf(b.vpc) != "prod" {
		return withdrawal{}
	}
	seat := func(accounts []string) {
		e.settings.allow["prod"] = accounts
		e.configure("prod allows %s", accounts)
	}
	was := e.settings.allow["prod"]
	w.graced = true
	w.removals = 1
	w.do = func() {
		seat(slices.DeleteFunc(slices.Clone(was), func(a string) bool { return a == string(b.vpc.Account) }))
	}
	w.undo = func() { seat(was) }
	return w
}

func (e *estate) deny(b *bond, w withdrawal) withdrawal {
	was := e.settings.rules
	w.do = func() { e.addRule(rule{"deny", string(b.vpc.Account), string(b.peer.Account)}) }
	w.undo = func() {
		e.settings.rules = was
		e.configure("rules: %v", was)
	}
	return w
}

func (e *estate) cutOff(b *bond, w withdrawal) withdrawal {
	w.removals = 0
	w.do = func() { e.disconnect(b) }
	return w
}

func narrowing(w withdrawal) withdrawal {
	w.narrows = true
	w.removals = 0
	return w
}

// narrowRule first lets the other side in on every port. It then drops that source, or keeps only port 443.
func (e *estate) narrowRule(_ *bond, w withdrawal) withdrawal {
	e.tag(w.owner, "peerage:ingress", "all from "+w.other.Ref())
	e.rest()
	paused := e.anyBond(func(b *bond) bool { return b.paused && b.touches(w.owner) })
	if len(rulesMade(w.owner)) == 0 || paused != nil {
		return withdrawal{}
	}
	client, server := w.other.Interfaces[0], w.owner.Interfaces[0]
	worked := sandbox.Reaches(client, server, 443).OK
	narrower := one(e.random, "443 from "+w.other.Ref(), "")
	w.do = func() { e.tag(w.owner, "peerage:ingress", narrower) }
	w.left = func() string {
		for _, r := range rulesMade(w.owner) {
			if r.Protocol == network.AllProtocols {
				return "the rule " + r.String() + " is still there"
			}
		}
		stillLinked := e.anyBond(func(b *bond) bool { return b.touches(w.owner) && b.touches(w.other) && !e.agreed(b) }) == nil && !isDisabled(w.other)
		if narrower != "" && worked && stillLinked && sandbox.Flows(client.Subnet, server.Subnet).OK && !sandbox.Reaches(client, server, 443).OK {
			return "the wider rule went, and the narrower one was not added"
		}
		return ""
	}
	return narrowing(w)
}

// narrowSubnets has the owner pick only its first subnet, so that the second one's table loses the link's routes.
func (e *estate) narrowSubnets(b *bond, w withdrawal) withdrawal {
	target := network.ID(e.connectionOf(b).id)
	if b.key.Kind == link.Transit {
		target = e.gateway.ID
	}
	w.left = func() string { return routeLeft(w.owner.Subnets[1].Table().Routes(), target, nil) }
	return narrowing(e.byTag(w, "peerage:subnets", string(w.owner.Subnets[0].ID)))
}

// narrowRanges has the owner offer only its first subnet's range, so that its peer loses the routes to the second.
func (e *estate) narrowRanges(b *bond, w withdrawal) withdrawal {
	target := network.ID(e.connectionOf(b).id)
	w.needsOther = true
	w.left = func() string { return routeLeft(w.other.Routes(), target, w.owner.Subnets[1].Blocks) }
	return narrowing(e.byTag(w, "peerage:cidrs", w.owner.Subnets[0].Blocks[0].String()))
}

// narrowVendor takes the vendor's second block out of its rule.
func (e *estate) narrowVendor(b *bond, w withdrawal) withdrawal {
	allow := func(ranges ...string) {
		e.settings.vendorRanges = ranges
		e.configure("the vendor may offer %s", ranges)
	}
	target := network.ID(e.connectionOf(b).id)
	w.do = func() { allow(vendorBlock) }
	w.undo = func() { allow(vendorBlock, vendorExtra) }
	w.left = func() string {
		return routeLeft(b.vpc.Routes(), target, []netip.Prefix{netip.MustParsePrefix(vendorExtra)})
	}
	return narrowing(w)
}

// routeLeft names a route of Peerage's to the target that overlaps one of the ranges, or with none any such route. It returns "" if there is none.
func routeLeft(routes []sandbox.Route, target network.ID, ranges []netip.Prefix) string {
	for _, r := range routes {
		concerned := ranges == nil || slices.ContainsFunc(ranges, r.Destination.Range.Overlaps)
		if r.MadeBy == sandbox.ByProduct && r.Target == target && concerned {
			return "the route " + r.String() + " is still in " + string(r.Table)
		}
	}
	return ""
}
