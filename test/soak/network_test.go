package soak

import (
	"net/netip"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

func (w *world) differs(format string, args ...any) {
	w.fail("network differs from the wish: "+format, args...)
}

// checkNetwork checks, at rest, that all that is wanted works, and that Peerage has left nothing that is not.
func (w *world) checkNetwork(things map[link.Resource]thing) {
	for _, key := range sorted(things) {
		if ties := things[key].ties; !slices.ContainsFunc(ties, func(t tie) bool { return w.explains(t, key) }) {
			w.differs("%s %s of %s is not wanted", key, key.In, ties)
		}
	}
	for f := range w.flows {
		w.checkFlow(f)
	}
	for _, t := range w.ties {
		switch {
		case !w.whole(t):
		case t.kind == link.Peering:
			w.checkSide(t.i, t.j)
			w.checkSide(t.j, t.i)
		case t.kind == link.Transit:
			w.checkSeat(t.i)
		}
	}
}

// explains reports whether a link accounts for a thing.
func (w *world) explains(t tie, key link.Resource) bool {
	i := slices.IndexFunc(w.vpcs, func(v *sandbox.VPC) bool { return v.Place == key.Of })
	switch {
	case !w.whole(t):
		return !w.absent(t)
	case key.Type == link.Rule:
		j, maybe := w.holder(key.Rule), w.view(conceivably, w.rested)
		joined := maybe.joined(t.kind, i, j) || t.kind == link.Transit && !w.settled(transit(j))
		return joined && maybe.is(fact{admits, i, j}) && maybe.is(fact{topic: byGroup, i: i}) == (key.Rule.Peer != "")
	case key.Type == link.Route && t.kind == link.Peering:
		j := t.i + t.j - i
		return slices.Contains(w.offer(j), key.Destination.Range) || w.crowded(sandbox.Find[*sandbox.Table](w.Org, key.In)) || w.onceApproved(t)
	}
	return true
}

func (w *world) onceApproved(t tie) bool {
	return w.said.took(fact{approved, t.i, t.j}, time.Time{}, on, either)
}

func (w *world) offer(i int) []netip.Prefix {
	if w.said.now(fact{topic: narrow, i: i}) == on {
		return []netip.Prefix{netip.MustParsePrefix(block(i, 0, 17))}
	}
	return w.vpcs[i].Blocks()
}

// crowded reports whether a table has an owner's route that may be in the way.
func (w *world) crowded(t *sandbox.Table) bool {
	return slices.ContainsFunc(t.Routes(), func(r sandbox.Route) bool {
		return r.MadeBy == sandbox.ByOwner && r.Target != w.gateway.ID && (r.Blackhole || r.Target.Kind() != network.KindPeering)
	})
}

func (w *world) checkFlow(f flow) {
	sure, pair := w.view(surely, w.rested), peering(f.from, f.to)
	over := w.carrier(f)
	if over != "" && sure.is(about(denyRule, f.from, f.to)) && !w.byHand(f) && (over != link.Peering || w.absent(pair)) {
		w.differs("%s goes over %s, round a deny rule", f, over)
	}
	switch {
	case f.shared:
		if over == "" && w.whole(tie{link.Share, f.from, f.to}) {
			w.differs("%s is not shared", f)
		}
	case w.works(f) || w.crowded(w.vpcs[f.from].Subnets[f.src].Table()):
	case w.whole(pair) && sure.wants(f, link.Peering) && (f.dst != 2 || !w.onceApproved(pair)):
		w.differs("%s should go over the peering", f)
	case w.settled(pair) && w.whole(transit(f.from)) && w.whole(transit(f.to)) && sure.wants(f, link.Transit):
		w.differs("%s should go over the gateway", f)
	}
}

// checkSide checks VPC i's side of its peering with j.
func (w *world) checkSide(i, j int) {
	v := w.vpcs[i]
	p := v.PeeringWith(w.vpcs[j])
	if p == nil || p.State() != network.PeeringActive {
		w.differs("%s has no active connection", peering(i, j))
		return
	}
	if p.DNS(v) == (w.said.now(fact{topic: noDNS, i: i}) == on) {
		w.differs("the DNS option of %s on %s is %t", name(i), peering(i, j), p.DNS(v))
	}
	if got := p.TagsIn(v.Scope)["Name"]; got != v.Tags()["peerage:name"] {
		w.differs("%s sees %s under the name %q", name(i), peering(i, j), got)
	}
	for _, table := range v.Tables {
		for _, to := range w.offer(j) {
			if route, _ := table.Route(to.String()); route.Target != p.ID && !w.crowded(table) && !w.onceApproved(peering(i, j)) {
				w.differs("%s of %s has no route to %s over %s", table.ID, name(i), to, p.ID)
			}
		}
	}
}

func (w *world) checkSeat(i int) {
	v, sure := w.vpcs[i], w.view(surely, w.rested)
	a, segment := v.AttachmentTo(w.gateway), sure.segments(i)[0]
	if a == nil || a.State() != network.AttachmentAvailable || a.Table() != w.gateway.Table(segmentNames[segment]) {
		w.differs("%s is not attached to %s", name(i), segmentNames[segment])
		return
	}
	for _, table := range w.gateway.Tables {
		other := slices.Index(segmentNames, table.Tags()["Name"])
		reached, narrowed := other >= 0 && meet(segment, other), sure.is(fact{topic: narrow, i: i})
		propagates := slices.Contains(a.Propagations(), table)
		static := list.Where(table.Routes(), func(r sandbox.Route) bool { return r.Target == a.ID && !r.Propagated })
		if propagates != (reached && !narrowed) || len(static) > 1 || (len(static) == 1) != (reached && narrowed) {
			w.differs("%s propagates to %s: %t, and has the static routes %v there", name(i), table.Tags()["Name"], propagates, static)
		}
	}
	if slices.Contains(a.Subnets(), v.Subnets[1]) != sure.is(fact{topic: zoneB, i: i}) {
		w.differs("the attachment of %s has %d subnets", name(i), len(a.Subnets()))
	}
	for _, table := range v.Tables {
		if route, _ := table.Route("10.0.0.0/8"); route.Target != w.gateway.ID && !w.crowded(table) {
			w.differs("%s of %s has no route to the gateway", table.ID, name(i))
		}
	}
}
