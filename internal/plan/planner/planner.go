// Package planner is the way in to planning: it finds the links that are asked for, and plans each with
// the package of its kind. `peerage plan`, the sweep and a link's own run all come through here.
package planner

import (
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/gateways"
	"github.com/peerage/peerage/internal/plan/peering"
	"github.com/peerage/peerage/internal/plan/share"
	"github.com/peerage/peerage/internal/plan/transit"
	"github.com/peerage/peerage/internal/plan/zone"
	"github.com/peerage/peerage/internal/world"
)

// kinds has the planner of each kind in link.Kinds.
var kinds = map[link.Kind]plan.Kind{
	link.Peering:        peering.Kind{},
	link.Transit:        transit.Kind{},
	link.Share:          share.Kind{},
	link.GatewayPeering: gateways.Kind{},
	link.Zone:           zone.Kind{},
}

// Link plans one link.
func Link(w world.World, key link.Key, options plan.Options) plan.Plan {
	record := w.RecordOf(key)
	p := followingOrders(w, record, options)
	p.Basis = p.Memory.Basis
	p.Memory.Views = viewsOf(w, record, p)
	if p.Lacks {
		p.Memory.Views[0].Lacks = true
		p.Memory.Views[1].Lacks = true
	}
	return underMode(w, record, p)
}

// followingOrders plans a link as its operators' orders say. An order to adopt is used up by the first plan that sees it.
func followingOrders(w world.World, record *link.Record, options plan.Options) plan.Plan {
	if err := record.Unsupported(); err != nil {
		return plan.Unchanged(record, plan.Outcome{State: link.Blocked, Reason: err.Error()})
	}
	var p plan.Plan
	switch {
	case record.Orders.Release:
		p = release(w, record)
	case record.Orders.Paused:
		p = paused(w, record)
	case record.Orders.Adopt != "":
		p = adopt(w, record)
	default:
		p = byKind(w, record, options)
	}
	p.Orders.Adopt = ""
	return p
}

// byKind plans a link as if this were its record, and as if it were neither paused nor to be released.
func byKind(w world.World, record *link.Record, options plan.Options) plan.Plan {
	if record.Key.IsNotice() {
		return plan.Unchanged(record, noticeOutcome(w, record))
	}
	b := plan.NewBuilder(w, record, options)
	return b.Finish(kinds[record.Key.Kind].Plan(b))
}

// Activation says how far the connection that a link's run has accepted has come.
func Activation(w world.World, record *link.Record) (plan.Activation, error) {
	if kind, polled := kinds[record.Key.Kind].(plan.Activator); polled {
		return kind.Activation(w, record)
	}
	return plan.Activation{Active: true}, nil
}
