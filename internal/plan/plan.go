// Package plan turns wishes, what AWS shows and what the ledger holds into a
// list of changes. It makes no AWS call. The plan command, the sweep and the
// workflow's steps all use it.
//
// Every kind of link is planned in the same three moves:
//
//  1. admit: who asks, who consents, what policy says (admit.go). A link that is
//     not admitted is either left exactly as it is or withdrawn (withdraw.go).
//  2. build: name each thing that should exist, and add those that do not
//     (peering.go, transit.go, share.go, with routes.go and rules.go).
//  3. prune: remove each claimed thing that was not named (prune.go).
//
// Any error in the second move discards its changes and skips the third, which
// is why a bad tag or a failed read never removes anything.
package plan

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/peerage/peerage/internal/link"
)

// Plan is what one link needs.
type Plan struct {
	ID  link.ID  `json:"id"`
	Key link.Key `json:"link"`
	// State and Reason are the link's once the changes are made.
	State   link.State    `json:"state"`
	Reason  string        `json:"reason,omitempty"`
	Basis   string        `json:"basis,omitempty"`
	Changes []link.Change `json:"changes,omitempty"`
	// Notes say what is left alone, and what a change does besides the obvious.
	Notes []Note `json:"notes,omitempty"`

	// Keep and Drop correct the claims. They need no AWS call.
	Keep   []link.Claim    `json:"-"`
	Drop   []link.Resource `json:"-"`
	Memory link.Memory     `json:"-"`
	Orders link.Orders     `json:"-"`
	// Activating says that the peering must become active before anything past Accept is done.
	Activating bool `json:"-"`
	// Again says that the link is to be planned again once the changes are made.
	Again bool `json:"-"`
	// Doubts is a digest of what the plan takes to be gone. A second read must agree before it is acted on.
	Doubts string `json:"-"`
	// Observed says that the changes are only reported, because the mode is observe.
	Observed bool `json:"observed,omitempty"`
	// Due says that a live link is about to be removed, which counts against maxRemovals.
	Due bool `json:"-"`
}

// Note is a remark on a plan.
type Note struct {
	About     string `json:"about"`
	Text      string `json:"text"`
	LeftAlone bool   `json:"leftAlone,omitempty"`
}

// Link plans one link.
func Link(w World, key link.Key) Plan {
	p := newPlanner(w, w.recordOf(key))
	switch {
	case p.record.Orders.Release:
		p.release()
	case p.record.Orders.Paused:
		p.out.State, p.out.Reason = p.record.State, "paused, and left exactly as it is. Resume with: peerage resume "+string(p.out.ID)
	default:
		p.byKind()
	}
	return p.finish()
}

func (p *planner) byKind() {
	switch {
	case p.key.Notice != "":
		p.notice()
	case p.key.Kind == link.Peering:
		p.peering()
	case p.key.Kind == link.Share:
		p.share()
	case p.key.Form == link.FormStaticRoutes:
		p.staticRoutes()
	default:
		p.transit()
	}
}

// Differs reports whether a run would change AWS or the record, which may be nil.
func (p *Plan) Differs(r *link.Record) bool {
	if r == nil {
		return p.State != link.Removed
	}
	return len(p.Changes) > 0 && !p.Observed || len(p.Keep)+len(p.Drop) > 0 || p.Again || p.State != r.State || p.Reason != r.Reason ||
		!reflect.DeepEqual(p.Memory, r.Memory) || !reflect.DeepEqual(p.Orders, r.Orders)
}

// Hold stops a removal that is due, with `count` links from its cause still standing.
func (p *Plan) Hold(count int) {
	removal := *p.Memory.Removal
	removal.Held = count
	p.Memory.Removal = &removal
	p.Changes, p.Keep, p.Drop, p.Again = nil, nil, nil, false
	cause := "the tags of account " + removal.Cause
	if removal.Cause == byConfig {
		cause = "the config"
	}
	p.State = link.Blocked
	p.Reason = fmt.Sprintf("removal held: more than maxRemovals links fell due together from a change to %s. "+
		"Undo the change, or let those still standing go with: peerage sync --allow-removals %d", cause, count)
}

// Held reports whether the removal brake holds the link.
func (p *Plan) Held() bool { return p.Due && p.Memory.Removal.Held > 0 }

// observe turns a plan into a report, for `mode: observe`.
func (p *Plan) observe() {
	if len(p.Changes) == 0 {
		return
	}
	if !p.State.NeedsPerson() {
		p.State = link.Waiting
	}
	p.Reason = link.JoinReasons(fmt.Sprintf("mode is observe, so %d changes are not made; `peerage plan` lists them", len(p.Changes)), p.Reason)
	p.Observed, p.Activating, p.Again, p.Due = true, false, false, false
}

func list[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}
