package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Takeover is what adopting a connection or an attachment would come to.
type Takeover struct {
	// Refusal says why it cannot be adopted as things are. Changes are those that stand in the way, if any do.
	Refusal string
	Changes []link.Change
	// Claims are the link's once it is adopted, and Remark is its reason then.
	Claims link.Claims
	Remark string
}

// Adoption plans taking over a link's connection or attachment, without an order to.
func Adoption(w World, key link.Key, id network.ID) Takeover {
	record := *w.recordOf(key)
	if record.Orders.Paused {
		return Takeover{Refusal: fmt.Sprintf("its link is paused. First run: peerage resume %s", key.ID())}
	}
	record.Orders.Adopt = id
	return supposing(w, &record).takeover()
}

// supposing plans a link as if this were its record, leaving out the orders to pause and to release.
func supposing(w World, record *link.Record) *planner {
	p := newPlanner(w, record)
	p.byKind()
	return p
}

// adopting reports whether an operator asked to take over the connection in use.
func (p *planner) adopting() bool {
	return p.record.Orders.Adopt != "" && string(p.record.Orders.Adopt) == p.out.Memory.Connection
}

// takeover judges the plan of an adoption. It also plans the run after it, because Peerage
// corrects things on its own connections that it leaves alone on others, such as a DNS option.
func (p *planner) takeover() Takeover {
	id := p.record.Orders.Adopt
	after := link.Record{Key: p.key, State: p.out.State, Memory: p.out.Memory, Orders: p.out.Orders, Claims: slices.Clone(p.record.Claims)}
	after.Orders.Adopt = ""
	for _, c := range p.out.Keep {
		after.Claims.Put(c)
	}
	t := Takeover{Changes: p.out.Changes, Claims: after.Claims, Remark: p.out.Reason}
	built := slices.Contains([]link.State{link.Connected, link.Degraded}, p.out.State) && !p.out.Again
	if len(t.Changes) == 0 && built {
		t.Changes = supposing(p.World, &after).out.Changes
	}
	link.SortChanges(t.Changes)
	switch {
	case p.out.State == link.Removed || p.out.State == link.Removing:
		t.Refusal, t.Changes = fmt.Sprintf("no tag and no entry of the config asks for it. `peerage adopt %s` prints what to add", id), nil
	case len(t.Changes) > 0:
		t.Refusal = "the plan would " + link.JoinReasons(texts(t.Changes)...)
	case !built:
		t.Refusal = fmt.Sprintf("its link is %s: %s", p.out.State, cmp.Or(p.out.Reason, "AWS has not finished"))
	case !p.adopting() || !after.Claims.OwnsConnection(id):
		t.Refusal = "it is not the active connection of its link"
	}
	return t
}

func texts(changes []link.Change) []string {
	all := make([]string, len(changes))
	for i, c := range changes {
		all[i] = c.String()
	}
	return all
}

// adopted ends an adoption. It is all or nothing, and its run changes no network either way.
func (p *planner) adopted() {
	id := p.record.Orders.Adopt
	if id == "" {
		return
	}
	p.out.Orders.Adopt = ""
	if p.record.Orders.Release || p.record.Orders.Paused {
		return
	}
	if why := p.takeover().Refusal; why != "" {
		orders := p.record.Orders
		orders.Adopt = ""
		p.out = Plan{ID: p.out.ID, Key: p.key, Memory: p.record.Memory, Orders: orders}
		p.out.State, p.out.Reason, p.doubts = link.Waiting, fmt.Sprintf("%s was not adopted, and nothing was changed: %s", id, why), nil
	}
}

// release gives up every claim and changes nothing. If the link is still asked
// for, it goes on as one that was found: at once if that takes no change, or else in its next run.
func (p *planner) release() {
	for _, c := range p.record.Claims {
		p.out.Drop = append(p.out.Drop, c.Resource)
	}
	orders := &p.out.Orders
	orders.Release, orders.Disconnect, orders.Paused, orders.Adopt = false, false, false, ""
	p.out.Memory = link.Memory{}
	p.out.State, p.out.Reason = link.Removed, "released: what exists is no longer Peerage's"
	switch found := supposing(p.World, &link.Record{Key: p.key, State: link.Removed, Orders: *orders}).out; {
	case len(found.Changes) > 0:
		p.out.State, p.out.Reason = link.Waiting, "released, but still asked for, so the next sweep will "+link.JoinReasons(texts(found.Changes)...)
	case found.State != link.Removed:
		p.out.State, p.out.Reason, p.out.Memory = found.State, found.Reason, found.Memory
	}
}
