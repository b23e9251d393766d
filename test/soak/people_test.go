package soak

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
)

// tag returns where a topic of VPC i is written, and how it names item j.
func (w *world) tag(t topic, i int) (resource *sandbox.Resource, key string, item func(j int) string) {
	v := w.vpcs[i]
	account := func(j int) string { return string(w.vpcs[j].Account) }
	just := func(text string) func(int) string { return func(int) string { return text } }
	switch t { //nolint:exhaustive // the other topics are not tags of a VPC
	case asks:
		return &v.Resource, "peerage:peer", func(j int) string { return w.vpcs[j].Ref() }
	case allows:
		return &v.Resource, "peerage:allow", account
	case joins:
		return &v.Resource, "peerage:transit", func(j int) string { return "core/" + segmentNames[j] }
	case shares:
		return &v.Subnets[0].Resource, "peerage:share", account
	case admits:
		return &v.Groups[0].Resource, "peerage:ingress", func(j int) string {
			if w.said.now(fact{topic: byGroup, i: i}) == on {
				return w.vpcs[j].Groups[0].Ref()
			}
			return w.vpcs[j].Ref()
		}
	case narrow:
		return &v.Resource, "peerage:cidrs", just(block(i, 0, 17))
	case noDNS:
		return &v.Resource, "peerage:dns", just("off")
	case zoneB:
		return &v.Subnets[1].Resource, "peerage:attach", just("true")
	case disabled:
		return &v.Resource, "peerage:enabled", just("false")
	}
	return &v.Resource, "peerage:pear", just("x")
}

// write sets a tag of VPC i to these items, or with none removes it. A tag that is only on or off has the item 0.
func (w *world) write(t topic, i int, items ...int) {
	resource, key, item := w.tag(t, i)
	var texts []string
	for j := range 3 {
		if w.set(fact{t, i, j}, valueOf(slices.Contains(items, j))); slices.Contains(items, j) {
			texts = append(texts, item(j))
		}
	}
	text := strings.Join(texts, " ")
	if t == admits && text != "" {
		text = "tcp/5432 from " + text
	}
	if text == resource.Tags()[key] {
		return
	}
	if w.log("%s: %s=%s", name(i), key, text); text == "" {
		resource.Untag(key)
	} else {
		resource.Tag(key, text)
	}
	w.notice()
}

func valueOf(is bool) value {
	if is {
		return on
	}
	return off
}

// mistype spoils a tag, or makes one that is spoilt.
func (w *world) mistype(t topic, i int) {
	for j := range 3 {
		f, to := fact{t, i, j}, mistyped
		if w.view(surely, w.rested).is(f) && w.read[f] {
			to = mistypedOn
		}
		w.set(f, to)
	}
	resource, key, _ := w.tag(t, i)
	w.log("%s: %s is mistyped", name(i), key)
	resource.Tag(key, resource.Tags()[key]+" oops!")
	w.notice()
}

// noteRead notes, at rest, the tags on which a whole link rests. Peerage has read those.
func (w *world) noteRead() {
	w.read = map[fact]bool{}
	for f := range w.said {
		t := peering(f.i, f.j)
		switch f.topic { //nolint:exhaustive // the other topics need nothing more
		case joins:
			t = transit(f.i)
		case shares:
			t = tie{link.Share, f.i, f.j}
		}
		w.read[f] = f.topic == admits || f.topic == narrow || f.topic <= shares && t.j < len(w.vpcs) && (t.i != t.j || t.kind == link.Transit) && w.whole(t)
	}
}

// configure changes the config, and deploys it.
func (w *world) configure(f fact, is bool) {
	w.set(f, valueOf(is))
	w.log("config: %s for %s, %s: %t", [...]string{"segments' allow", "deny", "allow", "approve"}[f.topic-seated], name(f.i), name(f.j), is)
	w.deploy()
	w.notice()
}

// grow gives a VPC a second block, with a subnet and a table.
func (w *world) grow(i int) {
	if v := w.vpcs[i]; len(v.Subnets) == 2 && v.AddBlock(block(i, 1, 16)) == nil {
		w.log("%s: adds %s", name(i), block(i, 1, 16))
		w.set(fact{topic: grown, i: i}, on)
		v.AddSubnet(sandbox.SubnetSpec{CIDR: block(i, 1, 24), Table: v.AddTable()})
	}
}

func (w *world) request(i, j int) {
	p, err := w.vpcs[i].Request(w.vpcs[j])
	if err == nil {
		w.handMade[string(p.ID)] = w.Clock.Now()
	}
	w.log("%s: requests a peering with %s by hand %s", name(i), name(j), sandbox.Code(err))
	w.notice()
}

// hangUp deletes a connection as its requester.
func (w *world) hangUp(p *sandbox.Peering) {
	w.log("%s: deletes %s %s", name(slices.Index(w.vpcs, p.Requester)), p.ID, sandbox.Code(p.Delete(p.Requester)))
	w.notice()
}

// notice updates the facts that follow from the network and from other facts.
func (w *world) notice() {
	for _, t := range w.ties {
		if t.kind != link.Peering {
			continue
		}
		w.noticeRequest(t.i, t.j)
		w.noticeRequest(t.j, t.i)
		// An approval ends with its link, and a disconnect lasts only if something still asks. Peerage may miss a short gap.
		sure := w.view(surely, w.Clock.Now())
		lostConsent := w.approvedWithConsent[t] && !sure.consensual(t)
		if f := (fact{approved, t.i, t.j}); w.said.now(f) == on && (lostConsent || !sure.wanted(t)) {
			w.set(f, either)
		}
		if f := (fact{barred, t.i, t.j}); w.said.now(f) == on && !w.rejected[t] && !w.tagged(t, w.Clock.Now()) {
			w.set(f, either)
		}
	}
}

// tagged reports whether one of a peering's VPCs has asked for it all the time since then.
func (w *world) tagged(t tie, since time.Time) bool {
	always := func(f fact) bool { return !w.said.took(f, since, off, mistyped, mistypedOn) }
	return always(fact{asks, t.i, t.j}) || always(fact{asks, t.j, t.i})
}

func (w *world) noticeRequest(i, j int) {
	live := slices.DeleteFunc(w.vpcs[i].Peerings(), func(p *sandbox.Peering) bool { return p.Requester != w.vpcs[j] && p.Accepter != w.vpcs[j] })
	to := off
	for _, p := range live {
		switch {
		case p.Requester != w.vpcs[i] || p.MadeBy != sandbox.ByOwner || p.AcceptedBy == sandbox.ByOwner:
		case len(live) == 1 || p.AcceptedBy == sandbox.ByProduct:
			to = on
		default:
			to = either // only one of them can be accepted
		}
	}
	w.set(fact{requested, i, j}, to)
	if to == on && len(live) == 1 && !live[0].State().Requested() {
		to = off
	}
	w.set(fact{unanswered, i, j}, to)
}

// order gives an operator's order on a peering, and repeats it until the hub has taken or refused it.
func (w *world) order(action string, t tie) {
	a, b := w.vpcs[t.i], w.vpcs[t.j]
	input := fmt.Sprintf(`{"action": %q, "link": %q}`, action, link.Pair(a.Place, b.Place).ID())
	if strings.HasSuffix(action, "connect") {
		input = fmt.Sprintf(`{"action": %q, "requester": %q, "accepter": %q}`, action, a.Ref(), b.Ref())
	}
	effects, given := w.effects(action, t), w.Clock.Now()
	for topic, to := range effects {
		if f := (fact{topic, t.i, t.j}); w.said.now(f) != to {
			w.set(f, either)
		}
	}
	w.log("operator: %s %s", action, t)
	w.notice()
	w.ordering = true
	taken := false
	ctx := context.WithValue(context.Background(), resolvedKey{}, func() {
		if action == "disconnect" && !w.rejected[t] && !w.tagged(t, given.Add(-w.lag())) {
			effects[barred] = either
		}
		for topic, to := range effects {
			w.set(fact{topic, t.i, t.j}, to)
		}
		if action == "approve" {
			w.approvedWithConsent[t] = w.view(conceivably, time.Time{}).consensual(t)
		}
		w.rejected[t] = action == "reject" || w.rejected[t] && action != "connect" && action != "approve"
		taken, w.ordering = true, false
		w.notice()
	})
	w.Clock.Go(func() {
		for !taken {
			_, err := w.run(ctx, input)
			if e, ok := errors.AsType[*runner.Error](err); ok && e.Name == "BadInput" {
				w.log("operator: refused: %s", e.Message())
				taken, w.ordering = true, false
			}
		}
	})
}

func (w *world) lag() time.Duration { return max(w.Stale, 0) }

func (w *world) effects(action string, t tie) map[topic]value {
	switch action {
	case "connect":
		return map[topic]value{declared: on, barred: off}
	case "disconnect":
		return map[topic]value{declared: off, barred: on, approved: off}
	case "reject":
		return map[topic]value{barred: on, approved: off}
	case "approve":
		if w.view(surely, w.rested).is(fact{approved, t.i, t.j}) {
			return nil
		}
		return map[topic]value{approved: on, barred: off}
	}
	return map[topic]value{paused: valueOf(action == "pause")}
}

// withdraw takes back every tag, request, rule and order that could keep something in the ledger.
func (w *world) withdraw() {
	w.log("everything is withdrawn")
	for i := range w.vpcs {
		for _, t := range []topic{asks, allows, joins, shares, admits, narrow, noDNS, disabled, strayKey} {
			w.write(t, i)
		}
		w.vpcs[i].Untag("peerage:name")
	}
	for _, p := range w.Peerings() {
		if p.MadeBy == sandbox.ByOwner && p.State().Requested() {
			w.hangUp(p)
		}
	}
	// A deny rule keeps an owner's own peering listed.
	for _, p := range w.Peerings() {
		deny := about(denyRule, slices.Index(w.vpcs, p.Requester), slices.Index(w.vpcs, p.Accepter))
		if p.State().Live() && p.Keeper() == sandbox.ByOwner && w.said.now(deny) == on {
			w.configure(deny, false)
		}
	}
	for _, t := range w.ties {
		if t.kind != link.Peering {
			continue
		}
		if w.said.now(fact{paused, t.i, t.j}) != off {
			w.order("resume", t)
			w.Clock.Wait()
		}
		if w.view(possibly, w.Clock.Now().Add(1)).wanted(t) || w.said.now(fact{declared, t.i, t.j}) != off {
			w.order("disconnect", t)
			w.Clock.Wait()
		}
	}
}
