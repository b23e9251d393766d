package soak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// path is the way from an account in one VPC to an account in another, or in the same one if it is shared.
type path struct {
	from, to         *sandbox.VPC
	sender, receiver network.Account
}

func (p path) String() string {
	return fmt.Sprintf("%s in %s reaches %s in %s", p.sender, nameOf(p.from), p.receiver, nameOf(p.to))
}

// carriers returns what carries any packet from one VPC to another, IPv4 or IPv6, even if no reply comes back.
func carriers(from, to *sandbox.VPC) (via []network.ID) {
	for _, src := range from.Subnets {
		for _, dst := range to.Subnets {
			for family := range min(len(src.Blocks), len(dst.Blocks)) {
				via = append(via, sandbox.OneWay(src, dst, dst.Blocks[family].Addr().Next()).Via...)
			}
		}
	}
	slices.Sort(via)
	return slices.Compact(via)
}

// separates reports whether one of the rules with that effect stands between two accounts.
func (e *estate) separates(rules []rule, effect string, a, b network.Account) bool {
	return slices.ContainsFunc(rules, func(r rule) bool {
		forwards := e.covers(r.one, a) && e.covers(r.other, b)
		backwards := e.covers(r.one, b) && e.covers(r.other, a)
		return r.effect == effect && (forwards || backwards)
	})
}

// openPaths returns the paths that packets can take between accounts that a rule with that effect keeps apart.
func (e *estate) openPaths(rules []rule, effect string) (open []path) {
	if !slices.ContainsFunc(rules, func(r rule) bool { return r.effect == effect }) {
		return nil
	}
	vpcs := e.vpcs()
	accounts := map[*sandbox.VPC][]network.Account{}
	for _, v := range vpcs {
		accounts[v] = v.Accounts()
	}
	for _, from := range vpcs {
		for _, to := range vpcs {
			var covered []path
			for _, sender := range accounts[from] {
				for _, receiver := range accounts[to] {
					if e.separates(rules, effect, sender, receiver) {
						covered = append(covered, path{from, to, sender, receiver})
					}
				}
			}
			if len(covered) > 0 && (from == to || len(carriers(from, to)) > 0) {
				open = append(open, covered...)
			}
		}
	}
	return open
}

// guard is what a run is judged by.
type guard struct {
	// rules are those that have been in force during all of the run.
	rules []rule
	// denied and unapproved are the paths that deny and approve rules cover, and that were open when the run began.
	denied, unapproved []path
}

func (e *estate) startGuard() {
	rules := slices.Clone(e.settings.rules)
	e.guard = guard{rules: rules, denied: e.openPaths(rules, "deny"), unapproved: e.openPaths(rules, "approve")}
}

// excuseWhatIsOpen is for the removal of a route in a VPC that forwards, which cannot wait, and may uncover a wider route.
// The path still has to be closed at rest.
func (e *estate) excuseWhatIsOpen() {
	g := &e.guard
	g.denied = append(g.denied, e.openPaths(g.rules, "deny")...)
	g.unapproved = append(g.unapproved, e.openPaths(g.rules, "approve")...)
}

// checkNothingOpened fails if the run has opened a path that a rule covers. An approval of any link may cover a path, so one ends that check.
func (e *estate) checkNothingOpened() {
	g := &e.guard
	g.rules = slices.DeleteFunc(g.rules, func(r rule) bool { return !slices.Contains(e.settings.rules, r) })
	for _, p := range e.openPaths(g.rules, "deny") {
		if !slices.Contains(g.denied, p) {
			e.fail("denied path opened: %s, over %s", p, carriers(p.from, p.to))
		}
	}
	if slices.ContainsFunc(e.bonds, func(b *bond) bool { return b.approved }) {
		return
	}
	for _, p := range e.openPaths(g.rules, "approve") {
		replies := slices.Contains(g.unapproved, path{p.to, p.from, p.receiver, p.sender})
		if !slices.Contains(g.unapproved, p) && !replies {
			e.fail("unapproved path opened: %s, over %s", p, carriers(p.from, p.to))
		}
	}
}

// checkDenies checks, at rest, that each denied path is closed. If something foreign or paused keeps it open, a link that needs a person has to name that.
func (e *estate) checkDenies(records []*link.Record) {
	for _, p := range e.openPaths(e.settings.rules, "deny") {
		bonds := e.bondsOn(p)
		if !slices.ContainsFunc(bonds, func(b *bond) bool { return !e.ours(b) }) {
			e.fail("denied path left open: %s, over %s, and Peerage may remove all of that", p, bonds)
		}
		reported := slices.ContainsFunc(records, func(r *link.Record) bool {
			return r.State.NeedsPerson() && slices.ContainsFunc(bonds, func(b *bond) bool { return e.names(r, b) })
		})
		if !reported {
			e.fail("denied path left open: %s, over %s, and no link that needs a person names any of that", p, bonds)
		}
	}
}

// bondsOn returns the links that make up a path: those that its packets pass, and the shares that put its accounts in its VPCs.
func (e *estate) bondsOn(p path) []*bond {
	via := carriers(p.from, p.to)
	return e.bondsWhere(func(b *bond) bool {
		id := e.connectionOf(b).id
		if b.key.Kind != link.Share {
			return slices.Contains(via, network.ID(id))
		}
		admits := func(v *sandbox.VPC, guest network.Account) bool {
			return b.vpc == v && guest != v.Account && e.covers(b.key.With, guest)
		}
		return id != "" && (admits(p.from, p.sender) || admits(p.to, p.receiver))
	})
}

// names reports whether a record's reason has the id of a link's connection, or of the subnet that it shares.
func (e *estate) names(r *link.Record, b *bond) bool {
	if b.key.Kind == link.Share && strings.Contains(r.Reason, string(b.key.Subnet)) {
		return true
	}
	return strings.Contains(r.Reason, e.connectionOf(b).id)
}

// carries reports whether any packet passes the link's connection. A share carries as long as it exists.
func (e *estate) carries(b *bond) bool {
	id := network.ID(e.connectionOf(b).id)
	if id == "" || b.key.Kind == link.Share {
		return id != ""
	}
	return slices.ContainsFunc(e.vpcs(), func(other *sandbox.VPC) bool {
		return slices.Contains(carriers(b.vpc, other), id) || slices.Contains(carriers(other, b.vpc), id)
	})
}
