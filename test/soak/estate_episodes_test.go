package soak

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/dispatch"
)

const episodes = 8

// play runs some episodes, each from rest to rest, and then takes everything down.
func (e *estate) play() {
	e.open()
	e.rest()
	for n := 0; n < episodes && e.failure == ""; n++ {
		one(e.random,
			e.bustle, e.bustle, e.bustle, e.bustle,
			e.withdrawDespite, e.withdrawDespite, e.withdrawDespite, e.withdrawDespite,
			e.tripBrake, e.moveAmongBystanders, e.operate, e.handOver, e.takeTraffic, e.leave,
		)()
		e.rest()
	}
	if e.failure == "" {
		e.finish()
	}
	if e.failure != "" {
		for _, r := range e.records() {
			e.failure += fmt.Sprintf("\n%s is %s: %s", e.nameOfLink(r.Key.ID()), r.State, r.Reason)
		}
	}
}

// bustle makes a few moves. The hub then hears of them by events, or by a sweep that loses replies or meets a new config.
func (e *estate) bustle() {
	for range 1 + e.random.IntN(3) {
		e.move()
	}
	if !e.moved && e.chance(0.2) {
		e.log("Organizations is throttled")
		defer e.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "TooManyRequestsException"})()
	}
	switch how := e.random.IntN(3); {
	case how == 0 && !e.moved:
		e.deliver()
		return
	case how == 1:
		e.meddle = e.loseReplies
	default:
		e.meddle = e.changeConfigAfter(1 + e.random.IntN(4))
	}
	_, _ = e.sweep(plainSweep) // the checks judge what it did
	e.meddle = nil
}

func (e *estate) loseReplies(c *sandbox.Call) error {
	if changesPaths(c) && e.chance(0.15) {
		e.log("  the reply is lost")
		return one(e.random, sandbox.Error("InternalError", "a simulated fault"), sandbox.BareStatus(503))
	}
	return nil
}

func (e *estate) changeConfigAfter(changes int) func(*sandbox.Call) error {
	return func(c *sandbox.Call) error {
		if !changesPaths(c) {
			return nil
		}
		if changes--; changes == 0 {
			e.changeConfig()
		}
		return nil
	}
}

// tripBrake makes one change that may take many links down, and checks that sweeps take at most maxRemovals of them.
func (e *estate) tripBrake() {
	working := e.bondsWhere(e.routed)
	v, destinations := e.anyMember(), e.settings.destinations
	one(e.random,
		func() { e.tag(v, "peerage:enabled", "false") },
		func() { e.moveAccount(v) },
		func() { e.addRule(e.anyRule("deny")) },
		func() {
			e.settings.destinations = nil
			e.configure("no destinations")
		},
	)()
	e.sweepThroughGrace(plainSweep)
	lost := slices.DeleteFunc(working, e.routed)
	if len(lost) > e.settings.maxRemovals {
		e.fail("brake passed: one change took down %s, and maxRemovals is %d", lost, e.settings.maxRemovals)
	}
	e.tag(v, "peerage:enabled", "")
	e.settings.destinations = destinations
	e.deploy()
}

// routed reports whether a link has a connection of Peerage's and, if that is an attachment, a route to the gateway.
func (e *estate) routed(b *bond) bool {
	toGateway := slices.ContainsFunc(b.vpc.Routes(), func(r sandbox.Route) bool { return r.Target == e.gateway.ID })
	return e.ours(b) && (b.key.Kind != link.Transit || toGateway)
}

func (e *estate) addRule(r rule) {
	e.settings.rules = append(slices.Clone(e.settings.rules), r)
	e.configure("rules: %v", e.settings.rules)
}

// sweepThroughGrace sweeps once, and if there is a grace period, once more when it is over.
func (e *estate) sweepThroughGrace(input string) {
	_, _ = e.sweep(input) // the checks judge what it did
	if e.settings.grace > 0 {
		e.Clock.Advance(e.settings.grace)
		_, _ = e.sweep(input)
	}
}

// moveAmongBystanders moves an account across a deny rule, and checks that only its VPC's links go, and shares that include it.
func (e *estate) moveAmongBystanders() {
	if apart := (rule{"deny", redOU, blueOU}); !slices.Contains(e.settings.rules, apart) {
		e.addRule(apart)
		e.rest()
	}
	mover := e.anyMember()
	bystander := func(b *bond) bool { return e.ours(b) && !b.touches(mover) && !e.covers(b.key.With, mover.Account) }
	before := e.bondsWhere(bystander)
	e.moveAccount(mover)
	before = slices.DeleteFunc(before, func(b *bond) bool { return !bystander(b) })
	e.settle()
	for _, b := range before {
		if !e.ours(b) {
			e.fail("bystander cut: %s went because %s moved", b, nameOf(mover))
		}
	}
}

// operate approves a link that waits for it, pauses one, or resumes all.
func (e *estate) operate() {
	records := e.records()
	waiting := e.anyBond(func(b *bond) bool { return !b.paused && recordOf(records, b.key).State == link.NeedsApproval })
	live := e.anyBond(e.ours)
	switch {
	case waiting != nil && e.chance(0.6):
		waiting.approved = true
		e.order("approve", waiting)
	case live != nil && e.chance(0.7):
		live.paused = e.order("pause", live)
	default:
		e.resumeAll()
	}
}

// handOver releases a connected link or adopts one, and checks that this changes no network.
// From then on the other checks hold Peerage to the new ownership.
func (e *estate) handOver() {
	records := e.records()
	b := e.anyBond(func(b *bond) bool {
		r := recordOf(records, b.key)
		hasRules := slices.ContainsFunc(r.Claims, func(c link.Claim) bool { return c.Type == link.Rule })
		return r.State == link.Connected && b.key.Kind != link.Share && !b.paused && !hasRules && !b.touches(e.vendor)
	})
	if b == nil {
		return
	}
	before, c := withoutLinkTags(e.Snapshot()), e.connectionOf(b)
	if e.ours(b) && e.order("release", b) {
		b.handled = e.Clock.Now()
		c.handTo(sandbox.ByOwner)
	}
	if e.chance(0.5) {
		e.adopt(b, c)
	}
	if after := withoutLinkTags(e.Snapshot()); after != before {
		e.fail("unwanted change: the handover of %s changed the network from\n%s\nto\n%s", b, before, after)
	}
}

var linkTagLine = regexp.MustCompile(`(?m)^.* tag .* "` + network.LinkTag + `"=.*\n`)

// withoutLinkTags takes out of a snapshot the tags that a release removes.
func withoutLinkTags(snapshot string) string { return linkTagLine.ReplaceAllString(snapshot, "") }

func (e *estate) adopt(b *bond, c connection) {
	args, err := json.Marshal(dispatch.AdoptArgs{Targets: []handover.Target{{ID: network.ID(c.id), Link: b.key}}})
	if err != nil {
		panic(err)
	}
	_, err = e.run(fmt.Sprintf(`{"action": "adopt", "args": %s}`, args))
	adopted := slices.ContainsFunc(recordOf(e.records(), b.key).Claims, func(claim link.Claim) bool {
		return (claim.Type == link.Connection || claim.Type == link.Attachment) && claim.Target == c.id
	})
	e.log("operator: adopt %s: %t %s", b, adopted, sandbox.Code(err))
	if adopted {
		c.handTo(sandbox.ByProduct)
	}
}

// takeTraffic has a VPC's peer add a block from the middle of a third VPC, and checks that the third keeps its packets.
func (e *estate) takeTraffic() {
	b := e.anyBond(func(b *bond) bool {
		return b.key.Kind == link.Peering && b.peer != e.vendor && b.vpc != e.egress && e.ours(b)
	})
	if b == nil {
		return
	}
	v := one(e.random, b.vpc, b.peer)
	taker, third := b.other(v), e.memberBut(b.vpc, b.peer)
	block := third.Subnets[0].Blocks[0].String()
	// AWS itself would propagate an attached VPC's new block.
	if taker.AttachmentTo(e.gateway) != nil || !sandbox.Flows(v.Subnets[0], third.Subnets[0]).OK || taker.AddBlock(block) != nil {
		return
	}
	e.log("%s: adds %s", nameOf(taker), block)
	e.settle()
	if verdict := sandbox.Flows(v.Subnets[0], third.Subnets[0]); !verdict.OK {
		e.fail("traffic taken: %s no longer reaches %s: %s", nameOf(v), nameOf(third), verdict)
	}
	e.log("%s: drops %s %s", nameOf(taker), block, sandbox.Code(taker.DropBlock(block)))
}

// leave takes an account out of the managed OU for a while, and checks that Peerage remembers what it made there.
func (e *estate) leave() {
	if e.settings.listed != nil {
		return
	}
	v := e.anyMember()
	account := e.Account(v.Account)
	home := account.Units()[0]
	links := e.bondsWhere(func(b *bond) bool { return b.touches(v) && e.ours(b) })
	e.log("%s: leaves the managed OU", nameOf(v))
	account.Move("")
	e.settle()
	records := e.records()
	for _, b := range links {
		if r := recordOf(records, b.key); e.ours(b) && (len(r.Claims) == 0 || !r.State.NeedsPerson()) {
			e.fail("ledger differs from the network: %s still has its connection, but is %q with %d claims", b, r.State, len(r.Claims))
		}
	}
	e.log("%s: returns to %s", nameOf(v), home)
	account.Move(home)
}
