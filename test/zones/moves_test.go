package zones

import (
	"fmt"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/test/rig"
)

var zoneNames = []string{"db.internal", "db.internal", "internal", "eu.db.internal", "cache.local"}

// moves are what people do, each with its weight.
var moves = []struct {
	weight int
	play   func(*estate)
}{
	{8, (*estate).askForZone}, {4, (*estate).stopAsking}, {2, (*estate).swapZone}, {3, (*estate).mistype},
	{5, (*estate).changeAllow}, {2, (*estate).switchOffOrOn}, {2, (*estate).changeEnv}, {1, (*estate).changeDNS},
	{4, (*estate).changeEntries}, {3, (*estate).changeRules}, {2, (*estate).moveAccount},
	{6, (*estate).changeSegment}, {3, (*estate).changeSegmentConfig},
	{7, (*estate).giveOrder}, {2, (*estate).regret},
	{3, (*estate).associateByHand}, {3, (*estate).disassociateByHand}, {2, (*estate).authorizeByHand}, {1, (*estate).toggleFirstVPC},
	{1, (*estate).replaceVPC}, {1, (*estate).deleteZone}, {2, (*estate).addRandomZone}, {2, (*estate).changeRole},
}

func (e *estate) playRandomMove() {
	total := 0
	for _, m := range moves {
		total += m.weight
	}
	n := e.random.IntN(total)
	for _, m := range moves {
		if n -= m.weight; n < 0 {
			m.play(e)
			return
		}
	}
}

func (e *estate) someVPC() *vpc {
	return pick(e.random, list.Where(e.vpcs, func(v *vpc) bool { return v.Exists() }))
}

func (e *estate) someZone() *zone {
	return pick(e.random, list.Where(e.zones, func(z *zone) bool { return z.Exists() }))
}

// somePair mostly returns one that is asked for or associated.
func (e *estate) somePair() pair {
	inPlay := list.Where(e.pairs(), func(p pair) bool {
		s := e.stance(p)
		return s.gone == no && (p.associated() || s.wished(clean) != no)
	})
	if len(inPlay) == 0 || e.oneIn(6) {
		return pair{e.someVPC(), e.someZone()}
	}
	return pick(e.random, inPlay)
}

// someReference now and then has the wrong account.
func (e *estate) someReference(z *zone) reference {
	ref := pick(e.random, []reference{byName(z), byID(z)})
	if e.oneIn(12) {
		ref.account = pick(e.random, owners)
	}
	return ref
}

func (e *estate) somePrincipal() string {
	return pick(e.random, slices.Concat(list.Texts(owners), list.Texts(units)))
}

// toggled returns the items without one of them, or with another. It keeps them few.
func toggled[T comparable](e *estate, items []T, another T) []T {
	if len(items) > e.random.IntN(4) {
		return list.Except(items, []T{pick(e.random, items)})
	}
	return append(list.Except(items, []T{another}), another)
}

func (e *estate) retag(v *vpc, refs ...reference) {
	v.ask(refs...)
	e.did("%s asks for %v", v.Place, refs)
}

func (e *estate) askForZone() {
	v, ref := e.someVPC(), e.someReference(e.someZone())
	kept := list.Except(v.asks, []reference{ref})
	e.retag(v, append(kept[max(0, len(kept)-2):], ref)...)
}

func (e *estate) stopAsking() {
	v := e.somePair().vpc
	e.retag(v, list.Where(v.asks, func(reference) bool { return e.oneIn(3) })...)
}

// swapZone asks for a zone of the same name instead, which may be the same one.
func (e *estate) swapZone() {
	p := e.somePair()
	namesakes := list.Where(e.zones, func(z *zone) bool { return z.Name == p.zone.Name })
	others := list.Where(p.vpc.asks, func(r reference) bool { return r.name != p.zone.Name && r.id != p.zone.ID })
	ref := e.someReference(pick(e.random, namesakes))
	e.retag(p.vpc, append(list.Except(others, []reference{ref}), ref)...)
}

func (e *estate) mistype() {
	switch p := e.somePair(); {
	case p.vpc.segment != "" && e.oneIn(2):
		p.vpc.segmentMistyped = true
		p.vpc.Tag("peerage:transit", "core//"+p.vpc.segment)
		e.did("%s mistypes its segment", p.vpc.Place)
	case e.oneIn(2):
		p.vpc.asksMistyped = true
		p.vpc.Tag("peerage:zones", "2222/db//internal")
		e.did("%s mistypes its zones", p.vpc.Place)
	default:
		p.zone.mistyped = true
		p.zone.Tag("peerage:allow", "11111")
		e.did("%s mistypes whom it allows", p.zone.Place)
	}
}

func (e *estate) changeAllow() {
	p := e.somePair()
	p.zone.allow(toggled(e, p.zone.allows, pick(e.random, []string{string(p.vpc.Account), p.vpc.Ref(), e.somePrincipal()}))...)
	e.did("%s allows %v", p.zone.Place, p.zone.allows)
}

func (e *estate) switchOffOrOn() {
	const key = "peerage:enabled"
	if p, found := list.Find(e.pairs(), func(p pair) bool { s := e.stance(p); return s.disabled == yes && s.gone == no }); found {
		p.vpc.Untag(key)
		e.did("%s is switched on", p.vpc.Place)
		p.zone.Untag(key)
		e.did("%s is switched on", p.zone.Place)
		return
	}
	p := e.somePair()
	if e.oneIn(2) {
		p.vpc.Tag(key, "false")
		e.did("%s is switched off", p.vpc.Place)
		return
	}
	p.zone.Tag(key, "false")
	e.did("%s is switched off", p.zone.Place)
}

func (e *estate) changeEnv() {
	v, env := e.someVPC(), pick(e.random, []string{"prod", "dev"})
	v.Tag("Env", env)
	e.did("%s has Env=%s", v.Place, env)
}

func (e *estate) changeDNS() {
	v := e.someVPC()
	v.lacksDNS = !v.lacksDNS
	v.SetDNS(network.DNS{Support: true, Hostnames: !v.lacksDNS})
	e.did("%s lacks host names: %t", v.Place, v.lacksDNS)
}

func (e *estate) changeEntries() {
	another := entry{zone: e.someReference(e.someZone()), account: e.someVPC().Account}
	if e.oneIn(2) {
		another = entry{zone: another.zone, vpc: e.someVPC()}
	}
	e.design.entries = toggled(e, e.design.entries, another)
	e.deploy()
}

func (e *estate) changeRules() {
	e.design.rules = toggled(e, e.design.rules, rule{
		effect:  pick(e.random, []string{"deny", "deny", "approve", "approve", "allow"}),
		between: [2]string{e.somePrincipal(), e.somePrincipal()},
		kind:    pick(e.random, []string{"", "", "zone", "peering"}),
	})
	e.deploy()
}

func (e *estate) moveAccount() {
	account, to := pick(e.random, owners), pick(e.random, units)
	e.move(account, to)
	e.did("%s moves to %s", account, to)
}

func (e *estate) changeSegment() {
	v := e.someVPC()
	if e.gateway == nil || v.Region != rig.East {
		return
	}
	v.Subnets[0].Tag("peerage:attach", "true")
	v.join(pick(e.random, append([]string{""}, segments...)))
	e.did("%s asks for the segment %q", v.Place, v.segment)
}

// regret takes a wish away and puts it back. Peerage sees the first, and the event of the second is lost.
func (e *estate) regret() {
	v := e.somePair().vpc
	if v.asksMistyped || v.segmentMistyped {
		return
	}
	asks, segment := v.asks, v.segment
	v.join("")
	e.retag(v)
	e.scatterEvents()
	e.Clock.Advance(20 * time.Second)
	v.join(segment)
	e.retag(v, asks...)
	e.TakeEvents()
}

func (e *estate) changeSegmentConfig() {
	if e.gateway == nil {
		return
	}
	name := pick(e.random, segments)
	s := e.design.segments[name]
	if e.oneIn(3) {
		s.allow = toggled(e, s.allow, e.somePrincipal())
	} else {
		s.zones = toggled(e, s.zones, e.someReference(e.someZone()))
	}
	e.design.segments[name] = s
	e.deploy()
}

// giveOrder mostly gives one that would lift a pause or a rejection, if there is any.
func (e *estate) giveOrder() {
	p := e.somePair()
	action := pick(e.random, []string{"approve", "approve", "approve", "reject", "disconnect", "pause"})
	if paused, found := list.Find(e.pairs(), func(p pair) bool { return e.notes(p).paused != no }); found && !e.oneIn(3) {
		p, action = paused, "resume"
	}
	e.order(action, p)
}

// order leaves its effect in doubt until it has returned, and after that too if it failed or may have done less.
func (e *estate) order(action string, p pair) {
	n := e.notes(p)
	apply := func(change func(believed *truth, to truth)) {
		switch action {
		case "pause", "resume":
			change(&n.paused, is(action == "pause"))
		case "approve":
			change(&n.rejected, no)
			change(&n.approved, maybe)
			change(&n.standsIn, maybe)
		case "reject", "disconnect":
			change(&n.rejected, max(maybe, is(action == "reject")))
			change(&n.approved, no)
			change(&n.standsIn, no)
		}
	}
	apply(func(believed *truth, to truth) { *believed = either(*believed, to) })
	e.did("%s %s %s", action, p.key().ID(), p)
	if _, err := e.Try(fmt.Sprintf(`{"action": %q, "link": %q}`, action, p.key().ID())); err != nil {
		e.log("the order failed: %v", err)
		return
	}
	apply(func(believed *truth, to truth) { *believed = to })
	e.did("the order is taken")
}

// byHand makes a resource as an owner. It is the owner's for certain, unless Peerage claims one just like it or is about to.
// Neither resource has an id, so Peerage cannot tell the two apart then.
func (e *estate) byHand(p pair, resource link.ResourceType, owns *truth, create func()) {
	mayClaim := func() bool {
		record := e.record(p)
		claimed := slices.ContainsFunc(record.Claims, func(c link.Claim) bool { return c.Type == resource && c.Stage != link.Reserved })
		// AWS refuses a second association, so only a lost answer hides that race.
		raceIsHidden := e.rough || resource == link.ZoneAuthorization
		return claimed || raceIsHidden && record.Lease.Active(e.Clock.Now())
	}
	create()
	*owns = maybe
	e.did("an owner makes the %s of %s", resource, p)
	if mayClaim() {
		return
	}
	e.Clock.Advance(e.Stale + time.Millisecond)
	if !mayClaim() && *owns == maybe {
		*owns = no
	}
}

func (e *estate) associateByHand() {
	p := e.somePair()
	if !p.zone.Private || slices.ContainsFunc(e.zones, func(z *zone) bool { return z.Name == p.zone.Name && z.Answers(p.vpc.VPC) }) {
		return
	}
	e.byHand(p, link.ZoneAssociation, &e.notes(p).ownsAssociation, func() { e.Must(p.zone.Associate(p.vpc.VPC)) })
}

func (e *estate) disassociateByHand() {
	if p := e.somePair(); p.zone.Disassociate(p.vpc.VPC) == nil {
		e.notes(p).ownsAssociation = no
		e.did("an owner disassociates %s", p)
	}
}

func (e *estate) authorizeByHand() {
	if p := e.somePair(); p.zone.Private && p.vpc.Account != p.zone.Account && !p.authorized() {
		n := e.notes(p)
		n.authorizedByHand = true
		e.byHand(p, link.ZoneAuthorization, &n.ownsAuthorization, func() { p.zone.Authorize(network.InZone(p.vpc.Place)) })
	}
}

// toggleFirstVPC can leave one of Peerage's as the zone's last.
func (e *estate) toggleFirstVPC() {
	switch z := e.somePair().zone; {
	case !z.Private:
	case !z.Answers(z.first):
		e.Must(z.Associate(z.first))
		e.did("%s gets its first VPC back", z.Place)
	case z.Disassociate(z.first) == nil:
		e.did("%s loses its first VPC", z.Place)
	}
}

func (e *estate) replaceVPC() {
	v := e.somePair().vpc
	v.lastInTable = e.Clock.Now() // a run may still go by its attachment
	v.Delete()
	e.did("%s is deleted, and %s is made", v.Place, e.addRandomVPC().Place)
}

func (e *estate) addRandomVPC() *vpc {
	v := e.addVPC(pick(e.random, owners), pick(e.random, []network.Region{rig.East, rig.East, rig.West}))
	v.Tag("Env", pick(e.random, []string{"prod", "dev"}))
	return v
}

// deleteZone makes another, often of the same name.
func (e *estate) deleteZone() {
	z := e.somePair().zone
	z.Delete()
	e.did("%s is deleted", z.Place)
	e.addAllowingZone(z.Account, pick(e.random, []string{z.Name, pick(e.random, zoneNames)}))
}

func (e *estate) addRandomZone() {
	account, name := pick(e.random, owners), pick(e.random, zoneNames)
	if e.oneIn(5) {
		twin := e.someZone()
		e.did("the public zone %s is made, for %s", e.addPublicZone(twin.Account, twin.Name).Place, twin.Name)
		return
	}
	e.addAllowingZone(account, name)
}

func (e *estate) addAllowingZone(account network.Account, name string) {
	z := e.addZone(account, name)
	z.allow(list.Where(list.Texts(owners), func(string) bool { return !e.oneIn(4) })...)
	e.did("%s is made, for %s, and allows %v", z.Place, name, z.allows)
}

func (e *estate) changeRole() {
	account, found := list.Find(owners, func(a network.Account) bool { return e.shut[a] })
	if !found || e.oneIn(5) {
		account = pick(e.random, owners)
	}
	e.setShut(account, !e.shut[account])
	e.did("the role of %s denies Route 53: %t", account, e.shut[account])
}
