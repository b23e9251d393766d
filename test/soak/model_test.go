package soak

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
)

// fact is one thing that an owner or an operator has said. i and j are VPCs, unless its topic says otherwise.
type fact struct {
	topic topic
	i, j  int
}

type topic int

const (
	// Tags of VPC i, its subnets and its group.
	asks     topic = iota // peerage:peer names j
	allows                // peerage:allow names j's account
	joins                 // peerage:transit names segment j
	shares                // the first subnet's peerage:share names j's account
	admits                // the group's peerage:ingress names j, or j's group
	byGroup               // it names the group
	narrow                // peerage:cidrs offers half of the first block
	noDNS                 // peerage:dns is off
	zoneB                 // the second subnet has peerage:attach
	disabled              // peerage:enabled is false
	strayKey              // an unknown peerage: key

	// The network itself.
	grown      // i has a second block
	requested  // i has requested a peering with j by hand, and nobody but Peerage has accepted it
	unanswered // and nobody has yet

	// The config, and operators' orders. For a pair, i < j.
	seated // the segments' `allow` names i's account
	denyRule
	allowRule
	approveRule
	declared
	barred
	approved
	paused
)

func about(t topic, i, j int) fact { return fact{t, min(i, j), max(i, j)} }

type value int

const (
	off value = iota
	on
	// either is for what the contract leaves open, such as an order that is on its way.
	either
	// mistyped is a tag that cannot be read, and mistypedOn one that Peerage is known to have last read as on.
	mistyped
	mistypedOn
)

type change struct {
	at time.Time
	to value
}

// timeline holds every value that each fact has had.
type timeline map[fact][]change

func (t timeline) now(f fact) value {
	if changes := t[f]; len(changes) > 0 {
		return changes[len(changes)-1].to
	}
	return off
}

// took reports whether the fact had one of these values at some moment since a time.
func (t timeline) took(f fact, since time.Time, values ...value) bool {
	for _, c := range slices.Backward(t[f]) {
		if slices.Contains(values, c.to) {
			return true
		}
		if c.at.Before(since) {
			return false
		}
	}
	return slices.Contains(values, off)
}

// reading is how a view settles a fact that changed within it, or cannot be read.
type reading int

const (
	// surely goes against the link. A mistyped tag stands as it was, since it never removes anything.
	surely reading = iota
	// possibly goes for the link. A mistyped tag counts for nothing, since it never widens access.
	possibly
	// conceivably also gives a mistyped tag any value.
	conceivably
)

// view is the wish as someone may see it who read each fact at some moment since a time.
// Facts are read one by one, so each is settled by itself.
type view struct {
	*world
	since   time.Time
	reading reading
}

func (v view) is(f fact) bool {
	switch v.reading {
	case surely:
		return !v.said.took(f, v.since, off, either, mistyped)
	case possibly:
		return v.said.took(f, v.since, on, either)
	case conceivably:
	}
	stray := f.topic <= joins && v.said.took(fact{topic: strayKey, i: f.i}, v.since, on)
	return stray || v.said.took(f, v.since, on, either, mistyped, mistypedOn)
}

func (v view) not(f fact) bool {
	if v.reading == surely {
		return !v.said.took(f, v.since, on, either, mistyped)
	}
	return v.said.took(f, v.since, off, either, mistyped, mistypedOn)
}

// tie is a link in the model: VPCs i < j peered, i attached to the gateway, or i's first subnet shared with j's account.
type tie struct {
	kind link.Kind
	i, j int
}

func peering(i, j int) tie { return tie{link.Peering, min(i, j), max(i, j)} }
func transit(i int) tie    { return tie{link.Transit, i, i} }

// wanted is the contract's "who may connect", but for what only holds a link as it is.
func (v view) wanted(t tie) bool {
	i, j := t.i, t.j
	switch {
	case !v.not(fact{topic: disabled, i: i}) || v.contested(t, denyRule):
		return false
	case t.kind == link.Share:
		return v.is(fact{shares, i, j}) && v.not(about(denyRule, i, j))
	case t.kind == link.Transit:
		return v.is(fact{topic: seated, i: i}) && len(v.segments(i)) > 0
	case !v.not(fact{topic: disabled, i: j}) || !v.not(fact{denyRule, i, j}) || !v.not(fact{barred, i, j}):
		return false
	}
	return v.is(fact{declared, i, j}) || v.gets(i, j) || v.gets(j, i)
}

// gets reports whether i wishes to peer with j, and may.
func (v view) gets(i, j int) bool {
	wishes := v.is(fact{asks, i, j}) || v.is(fact{requested, i, j})
	return v.getsUnapproved(i, j) || wishes && v.is(about(approved, i, j))
}

// getsUnapproved is gets, with no approval standing in for j's consent.
func (v view) getsUnapproved(i, j int) bool {
	tag, hand := fact{asks, i, j}, fact{requested, i, j}
	consent := v.is(fact{asks, j, i}) || v.is(fact{allows, j, i})
	return (v.is(tag) || v.is(hand)) && consent || v.is(tag) && v.not(fact{unanswered, i, j}) && v.is(about(allowRule, i, j))
}

// consensual reports whether a peering needs no approval to stand in for a consent.
func (v view) consensual(t tie) bool {
	return v.is(fact{declared, t.i, t.j}) || v.getsUnapproved(t.i, t.j) || v.getsUnapproved(t.j, t.i)
}

// free reports whether Peerage may build the link: it is not paused, and waits for no approval.
func (v view) free(t tie) bool {
	if v.contested(t, approveRule) {
		return false
	}
	if t.kind == link.Peering {
		return v.not(fact{paused, t.i, t.j}) && (v.not(fact{approveRule, t.i, t.j}) || v.is(fact{approved, t.i, t.j}))
	}
	return t.kind == link.Transit || v.not(about(approveRule, t.i, t.j))
}

// The segments. Prod and dev each reach themselves and shared.
var segmentNames = []string{"prod", "dev", "shared"}

const sharedSegment = 2

func meet(a, b int) bool { return (a == b) != (a == sharedSegment || b == sharedSegment) }

func (v view) segments(i int) (found []int) {
	for segment := range segmentNames {
		if v.is(fact{joins, i, segment}) {
			found = append(found, segment)
		}
	}
	return found
}

// contested reports whether a deny or approve rule may cover a path that the link is part of, other than the one
// between its own two accounts. Any link on such a path may be the later one, so only the reading `surely` is affected.
func (v view) contested(t tie, rule topic) bool {
	if v.reading != surely {
		return false
	}
	for p := range v.vpcs {
		for q := range v.vpcs {
			own := t.kind != link.Transit && about(rule, p, q) == about(rule, t.i, t.j)
			if p != q && !own && !v.not(about(rule, p, q)) && v.mayJoin(t, p, q) {
				return true
			}
		}
	}
	return false
}

// mayJoin reports whether the link may be on a path from p's account to q's, by all that has ever been asked for.
func (w *world) mayJoin(t tie, p, q int) bool {
	ever := w.view(conceivably, time.Time{})
	in := func(account, vpc int) bool { return account == vpc || ever.is(fact{shares, vpc, account}) }
	if t.kind == link.Peering {
		return in(p, t.i) && in(q, t.j)
	}
	for k, other := range w.vpcs {
		attached := k != t.i && len(ever.segments(t.i)) > 0 && len(ever.segments(k)) > 0
		peered := slices.ContainsFunc(w.Peerings(), func(c *sandbox.Peering) bool {
			ends := []*sandbox.VPC{c.Requester, c.Accepter}
			return slices.Contains(ends, w.vpcs[t.i]) && slices.Contains(ends, other)
		})
		if t.kind == link.Transit && attached && in(p, t.i) && in(q, k) {
			return true
		}
		reached := k == t.i || attached || peered
		if t.kind == link.Share && reached && p == t.j && in(q, k) {
			return true
		}
	}
	return false
}

// joined reports whether packets are meant to go between two VPCs over this kind of link.
func (v view) joined(kind link.Kind, i, j int) bool {
	if kind == link.Peering {
		return v.wanted(peering(i, j))
	}
	return v.wanted(transit(i)) && v.wanted(transit(j)) && slices.ContainsFunc(v.segments(i), func(a int) bool {
		return slices.ContainsFunc(v.segments(j), func(b int) bool { return meet(a, b) })
	})
}

// wants reports whether a flow is meant to work over this kind of link.
func (v view) wants(f flow, kind link.Kind) bool {
	switch {
	case kind == link.Share:
		return v.wanted(tie{link.Share, f.from, f.to})
	case !v.joined(kind, f.from, f.to):
		return false
	case f.port:
		near := kind == link.Transit || v.vpcs[f.from].Region == v.vpcs[f.to].Region || v.not(fact{topic: byGroup, i: f.to})
		return near && v.is(fact{admits, f.to, f.from})
	}
	offered := f.dst != 2 || v.is(fact{topic: grown, i: f.to}) && v.not(fact{topic: narrow, i: f.to})
	if kind == link.Transit {
		return offered && (f.src != 1 || v.is(fact{topic: zoneB, i: f.from}))
	}
	// An approval covers only the ranges that were shown.
	return offered && (f.dst != 2 || v.not(about(approved, f.from, f.to)))
}

// legible reports whether no tag that could concern the link is mistyped now.
func (w *world) legible(t tie) bool {
	for f := range w.said {
		ours := f.i == t.i || f.i == t.j && t.kind == link.Peering
		if now := w.said.now(f); ours && (now >= mistyped || f.topic == strayKey && now == on) {
			return false
		}
	}
	return true
}
