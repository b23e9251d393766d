package soak

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// tag sets a tag of a VPC, or of its subnet or group. The empty value removes it.
func (e *estate) tag(v *sandbox.VPC, key, value string) {
	r := &v.Resource
	switch key {
	case "peerage:share":
		r = &v.Subnets[1].Resource
	case "peerage:ingress":
		r = &v.Groups[0].Resource
	}
	if r.Tags()[key] == value {
		return
	}
	e.log("%s: %s=%s", nameOf(v), key, value)
	if value == "" {
		r.Untag(key)
	} else {
		r.Tag(key, value)
	}
}

// open makes the first wishes, and often a way between prod and dev through the egress VPC.
func (e *estate) open() {
	if e.chance(0.5) {
		e.changeRules()
	}
	for _, v := range e.members {
		e.ask(v)
		e.allow(v)
		e.join(v)
	}
	if e.chance(0.7) {
		e.buildEgress()
	}
}

// buildEgress has the egress VPC forward in one of three ways, and routes both segments to it.
// Peerage routes the destinations back to the gateway in the table of the second subnet.
func (e *estate) buildEgress() {
	v, inner := e.egress, e.egress.Subnets[1]
	way := one(e.random, "a route straight back", "a NAT gateway", "an appliance")
	e.log("egress: forwards by %s", way)
	switch way {
	case "a NAT gateway":
		v.Main.AddRoute("0.0.0.0/0", inner.AddNAT().ID)
		e.tag(v, "peerage:subnets", string(inner.ID))
	case "an appliance":
		v.Main.AddRoute("0.0.0.0/0", inner.AddAppliance().ID)
		e.tag(v, "peerage:subnets", string(inner.ID))
	}
	e.tag(v, "peerage:transit", "core/out")
	e.settings.routes = []staticRoute{{"prod", "0.0.0.0/0", v}, {"dev", "0.0.0.0/0", v}}
	e.configure("static routes: %s", e.settings.routesText())
}

// move is one thing that an owner or an operator does.
func (e *estate) move() {
	v := e.anyMember()
	one(e.random,
		func() { e.ask(v) },
		func() { e.allow(v) },
		func() { e.join(v) },
		func() { e.join(v) },
		func() { e.tag(v, "peerage:share", one(e.random, append(e.guests(v), "")...)) },
		func() { e.tag(v, "peerage:share", one(e.random, append(e.guests(v), "")...)) },
		func() { e.moveAccount(v) },
		func() { e.vendorRequests(v) },
		func() { e.tag(e.egress, "peerage:peer", one(e.random, v.Ref(), v.Ref(), "")) }, // so that it forwards over a peering
		e.connectByHand,
		e.changeConfig,
		e.changeConfig,
		e.changeConfig,
	)()
}

func (e *estate) ask(v *sandbox.VPC) {
	var peers []string
	for _, peer := range append(slices.Clone(e.members), e.vendor) {
		if peer != v && e.chance(0.25) {
			peers = append(peers, peer.Ref())
		}
	}
	e.tag(v, "peerage:peer", strings.Join(peers, " "))
}

func (e *estate) allow(v *sandbox.VPC) {
	e.tag(v, "peerage:allow", one(e.random, managedOU, managedOU, managedOU+" "+string(rig.Vendor), redOU, blueOU, ""))
}

func (e *estate) join(v *sandbox.VPC) {
	e.tag(v, "peerage:transit", one(e.random, "core/prod", "core/prod", "core/dev", "core/dev", ""))
}

func (e *estate) moveAccount(v *sandbox.VPC) {
	to := network.Unit(redOU)
	if e.covers(redOU, v.Account) {
		to = blueOU
	}
	e.log("%s: moves to %s", nameOf(v), to)
	e.Account(v.Account).Move(to)
	e.moved = true
}

func (e *estate) changeConfig() {
	one(e.random, e.changeRules, e.changeRules, e.changeRules, e.changeStaticRoutes, e.changeStaticRoutes, e.changeVendorRule)()
}

// changeRules adds a deny or approve rule, or drops one.
func (e *estate) changeRules() {
	rules := slices.Clone(e.settings.rules)
	if len(rules) > 0 && e.chance(0.5) {
		rules = rules[1:]
	} else {
		rules = append(rules, e.anyRule(one(e.random, "deny", "deny", "deny", "approve")))
	}
	e.settings.rules = rules
	e.configure("rules: %v", rules)
}

func (e *estate) anyRule(effect string) rule {
	v := e.anyMember()
	accounts := rule{effect, string(v.Account), string(e.memberBut(v).Account)}
	return one(e.random, accounts, accounts, rule{effect, redOU, blueOU}, rule{effect, redOU, blueOU}, rule{effect, string(rig.Vendor), blueOU})
}

// changeStaticRoutes sets one static route, or drops one.
func (e *estate) changeStaticRoutes() {
	routes := slices.Clone(e.settings.routes)
	if len(routes) > 0 && e.chance(0.3) {
		routes = routes[:len(routes)-1]
	} else {
		v := e.anyMember()
		table := one(e.random, "prod", "dev")
		route := one(e.random,
			staticRoute{table, one(e.random, "0.0.0.0/0", "::/0"), e.egress},
			staticRoute{table, privateRange, nil},
			staticRoute{table, one(e.random, v.Blocks()...).String(), v},
		)
		routes = slices.DeleteFunc(routes, func(r staticRoute) bool { return r.table == table && r.destination == route.destination })
		routes = append(routes, route)
	}
	e.settings.routes = routes
	e.configure("static routes: %s", e.settings.routesText())
}

func (e *estate) changeVendorRule() {
	e.settings.vendorRanges = one(e.random, nil, []string{vendorBlock, vendorExtra})
	e.configure("the vendor may offer %s", e.settings.vendorRanges)
}

func (e *estate) vendorRequests(v *sandbox.VPC) {
	if e.vendor.PeeringWith(v) == nil {
		_, err := e.vendor.Request(v)
		e.log("vendor: requests a peering with %s %s", nameOf(v), sandbox.Code(err))
	}
}

// vendorAnswers accepts each request to the vendor, and routes back over each of its peerings.
func (e *estate) vendorAnswers() {
	for _, v := range e.members {
		p := e.vendor.PeeringWith(v)
		if p == nil {
			continue
		}
		if p.Accepter == e.vendor && p.State() == network.PeeringPending {
			e.log("vendor: accepts %s from %s %s", p.ID, nameOf(v), sandbox.Code(p.Accept()))
			e.Clock.Advance(e.ActiveTime)
		}
		e.vendor.Main.AddRoute(v.Blocks()[0].String(), p.ID)
	}
}

// connectByHand peers two members, or attaches one to prod, without Peerage.
func (e *estate) connectByHand() {
	b := e.anyBond(func(b *bond) bool {
		free := b.key.Kind == link.Transit && b.vpc.AttachmentTo(e.gateway) == nil || b.key.Kind == link.Peering && b.vpc.PeeringWith(b.peer) == nil
		return free && !b.touches(e.vendor) && !b.touches(e.egress)
	})
	if b == nil {
		return
	}
	e.log("%s is made by hand", b)
	b.handled = e.Clock.Now()
	if b.key.Kind == link.Transit {
		a := e.gateway.Attach(b.vpc)
		a.Associate(e.gateway.Table("prod"))
		a.Propagate(e.gateway.Table("prod"), true)
		b.vpc.Main.AddRoute(privateRange, e.gateway.ID)
		return
	}
	if p, err := b.vpc.Peer(b.peer); err == nil {
		e.Clock.Advance(e.ActiveTime)
		p.RouteAll()
	}
}

func (e *estate) disconnect(b *bond) {
	if e.order("disconnect", b) {
		b.disconnected = true
	}
}

func (e *estate) resumeAll() {
	for _, b := range e.bondsWhere(func(b *bond) bool { return b.paused }) {
		b.paused = !e.order("resume", b)
	}
}
