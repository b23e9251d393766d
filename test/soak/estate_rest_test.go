package soak

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// rest lets the hub finish, and checks the network and what the ledger says of it.
func (e *estate) rest() {
	e.settle()
	if e.failure != "" {
		return
	}
	records := e.records()
	e.checkDenies(records)
	for _, b := range e.bonds {
		if !b.paused {
			r := recordOf(records, b.key)
			e.checkWish(b, r)
			e.checkState(b, r, records)
		}
	}
	e.checkStaticRoutes(recordOf(records, link.StaticRoutes(e.gateway.Place)))
}

// checkWish checks that a link is there if nothing stands in its way, and gone if it is not wanted.
func (e *estate) checkWish(b *bond, r *link.Record) {
	// A request that the vendor made by hand is a wish too.
	vendorMay := b.peer == e.vendor && (b.approved || e.settings.vendorRanges != nil)
	approved := b.approved && e.asked(b)
	if e.ours(b) && !e.agreed(b) && !approved && !vendorMay {
		e.fail("network differs from the wish: %s is not wanted", b)
	}
	up := r.State == link.Connected || r.State == link.Degraded
	if !up && e.agreed(b) && !b.disconnected && !e.mayBeRefused(b) {
		e.fail("network differs from the wish: %s is %q, and nothing stands in its way", b, r.State)
	}
}

// mayBeRefused reports whether a deny or approve rule may cover a path that the link would be part of.
func (e *estate) mayBeRefused(b *bond) bool {
	rules := e.settings.rules
	shares := e.bondsWhere(func(s *bond) bool { return s.key.Kind == link.Share && b.touches(s.vpc) && (e.asked(s) || s.paused) })
	if b.key.Kind != link.Peering || b.touches(e.egress) || len(shares) > 0 {
		return len(rules) > 0
	}
	return e.separates(rules, "deny", b.vpc.Account, b.peer.Account) || e.separates(rules, "approve", b.vpc.Account, b.peer.Account)
}

// checkState checks that a link's state is true of the packets.
func (e *estate) checkState(b *bond, r *link.Record, records []*link.Record) {
	switch r.State {
	case link.Connected:
		if lost := e.lostOver(b, records); lost != "" {
			e.fail("untrue state: %s is connected, but %s", b, lost)
		}
	case link.Degraded:
		if e.connectionOf(b).id == "" {
			e.fail("untrue state: %s is degraded, but has no connection", b)
		}
	case link.Denied, link.Removed:
		// A removed link is no longer looked at, so it says nothing of what an owner has made since.
		outdated := r.State == link.Removed && !b.handled.Before(r.Updated)
		if e.carries(b) && !e.names(r, b) && !outdated {
			e.fail("untrue state: %s is %s, but %s carries packets and is not named", b, r.State, e.connectionOf(b).id)
		}
	case link.Working, link.Removing:
		e.fail("untrue state: %s is %s at rest", b, r.State)
	case link.Waiting, link.NeedsApproval, link.Blocked: // these promise nothing about packets
	}
}

// lostOver says why a packet that a connected link should carry does not arrive, or returns "".
func (e *estate) lostOver(b *bond, records []*link.Record) string {
	switch {
	case e.connectionOf(b).id == "":
		return "it has no connection"
	case b.key.Kind == link.Share:
		return e.missingGuest(b)
	case b.peer == e.vendor: // the way back is the vendor's business
		if len(carriers(b.vpc, e.vendor)) == 0 {
			return "no packet reaches the vendor"
		}
		return ""
	case b.key.Kind == link.Peering:
		return lostBetween(b.vpc, b.peer, true)
	}
	for _, other := range e.bonds {
		neighbour := other != b && other.key.Kind == link.Transit && !other.paused && recordOf(records, other.key).State == link.Connected
		if neighbour && e.gatewayJoins(b.vpc, other.vpc) {
			ipv6 := e.settings.ipv6 && segmentOf(b.vpc) == "prod" && segmentOf(other.vpc) == "prod" && slices.Contains(e.settings.destinations, ipv6Range)
			if lost := lostBetween(b.vpc, other.vpc, ipv6 && b.handled.IsZero() && other.handled.IsZero()); lost != "" {
				return lost
			}
		}
	}
	return ""
}

func (e *estate) missingGuest(b *bond) string {
	for _, v := range e.members {
		if e.covers(b.key.With, v.Account) && !slices.Contains(b.vpc.Accounts(), v.Account) {
			return nameOf(v) + " cannot use the subnet"
		}
	}
	return ""
}

// gatewayJoins reports whether the config has the gateway carry packets both ways between two attached VPCs.
func (e *estate) gatewayJoins(v, w *sandbox.VPC) bool {
	overridden := slices.ContainsFunc(e.settings.routes, func(r staticRoute) bool {
		return r.destination == v.Blocks()[0].String() || r.destination == w.Blocks()[0].String()
	})
	meet := segmentOf(v) == segmentOf(w) || v == e.egress || w == e.egress
	return meet && !overridden && slices.Contains(e.settings.destinations, privateRange) && !e.divertedByHand(v, w) && !e.divertedByHand(w, v)
}

// divertedByHand reports whether an owner's route may take one VPC's packets for another away from the gateway.
func (e *estate) divertedByHand(from, to *sandbox.VPC) bool {
	return slices.ContainsFunc(from.Routes(), func(r sandbox.Route) bool {
		return r.MadeBy == sandbox.ByOwner && r.Target != e.gateway.ID && slices.ContainsFunc(to.Blocks(), r.Destination.Range.Overlaps)
	})
}

// lostBetween tries every subnet that its owner has picked, there and back. It returns why the first packet is lost, or "".
func lostBetween(v, w *sandbox.VPC, ipv6 bool) string {
	for _, src := range picked(v) {
		for _, dst := range picked(w) {
			verdict := sandbox.Flows(src, dst)
			if verdict.OK && ipv6 && offersIPv6(v) && offersIPv6(w) {
				verdict = sandbox.FlowsIPv6(src, dst)
			}
			if !verdict.OK {
				return "from " + nameOf(v) + " to " + nameOf(w) + ", " + verdict.Reason
			}
		}
	}
	return ""
}

func picked(v *sandbox.VPC) []*sandbox.Subnet {
	if id := v.Tags()["peerage:subnets"]; id != "" {
		return []*sandbox.Subnet{v.Subnet(id)}
	}
	if v.Tags()["peerage:cidrs"] != "" {
		return v.Subnets[:1]
	}
	return v.Subnets
}

func offersIPv6(v *sandbox.VPC) bool {
	return len(v.Subnets[0].Blocks) > 1 && v.Tags()["peerage:cidrs"] == ""
}

// checkStaticRoutes checks that the gateway has each route of the config if their link is connected.
func (e *estate) checkStaticRoutes(r *link.Record) {
	if r.State != link.Connected {
		return
	}
	for _, want := range e.settings.routes {
		var target network.ID
		if want.via != nil && want.via.AttachmentTo(e.gateway) != nil {
			target = want.via.AttachmentTo(e.gateway).ID
		}
		made := slices.ContainsFunc(e.gateway.Table(want.table).Routes(), func(got sandbox.Route) bool {
			return got.Destination.String() == want.destination && got.Target == target && got.Blackhole == (want.via == nil)
		})
		if !made {
			e.fail("untrue state: the static routes are connected, but %s lacks the one to %s", want.table, want.destination)
		}
	}
}

// finish takes back every wish and rule, and checks that nothing of Peerage's is left.
func (e *estate) finish() {
	e.log("everything is withdrawn")
	e.settings.rules = nil
	e.settings.routes = nil
	e.deploy()
	e.resumeAll()
	for _, v := range e.vpcs() {
		v.Untag("peerage:peer", "peerage:allow", "peerage:transit")
		v.Subnets[1].Untag("peerage:share")
	}
	e.settle()
	for _, b := range e.bondsWhere(func(b *bond) bool { return b.peer == e.vendor && e.ours(b) }) {
		e.disconnect(b)
	}
	e.rest()
	for _, v := range e.vpcs() {
		for _, r := range v.Routes() {
			// Of an adopted connection's routes, those that the link did not ask for stay.
			if r.MadeBy == sandbox.ByProduct && e.anyBond(func(b *bond) bool { return b.touches(v) && !b.handled.IsZero() }) == nil {
				e.fail("left behind: %s in %s", r, nameOf(v))
			}
		}
		if rules := rulesMade(v); len(rules) > 0 {
			e.fail("left behind: %s in %s", rules, nameOf(v))
		}
	}
}

// rulesMade returns the rules that Peerage has put in a VPC's group.
func rulesMade(v *sandbox.VPC) []sandbox.Rule {
	return slices.DeleteFunc(v.Groups[0].Rules(), func(r sandbox.Rule) bool { return r.MadeBy != sandbox.ByProduct })
}
