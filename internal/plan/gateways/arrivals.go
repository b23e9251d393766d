package gateways

import (
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// arrivals is the table that one side of the peering is to deliver into.
type arrivals struct {
	gateway plan.Gateway
	// spoke is that side, as the gateway lists it. It is the zero value while there is none.
	spoke network.Spoke
	table network.ID
}

// arrivalsOf picks a side's table. That is the config's, unless someone else has chosen one.
func (p pair) arrivalsOf(s side) (arrivals, error) {
	g, err := plan.ReadGateway(p.World, s.owner)
	if err != nil {
		return arrivals{}, err
	}
	a := arrivals{gateway: g, spoke: g.Spoke(s.current.ID)}
	ourDoing := p.Own.Claimed(a.association(a.spoke.Table)) || a.spoke.Table == g.DefaultAssociation
	if a.spoke.Table != "" && (!ourDoing || !p.created()) {
		a.table = a.spoke.Table
		return a, nil
	}
	a.table, err = g.TableNamed(p.network.Arrivals)
	return a, err
}

func (a arrivals) association(table network.ID) link.Resource {
	return link.Resource{Type: link.Association, Of: a.gateway.Place, In: table}
}

// associate plans a side's association, and reports whether it is in place.
func (p pair) associate(a arrivals, available bool) bool {
	wanted, present := a.association(a.table), a.association(a.spoke.Table)
	change := func(op link.Op, r link.Resource, ready bool) link.Change {
		return link.Change{Op: op, Resource: r, Phase: link.PhaseSegment, Target: string(a.spoke.Attachment), Deferred: !ready}
	}
	lags := available && a.spoke.State != network.AttachmentAvailable
	switch {
	case a.spoke.Moving || lags:
		p.Want(wanted)
		p.Want(present)
		p.Busy("the association of the peering on %s is changing", a.gateway.ID)
	case present == wanted:
		p.Have(wanted, string(a.spoke.Attachment))
		return available
	case a.spoke.Table == "":
		if p.Add(change(link.Add, wanted, available)) {
			p.Replan()
		}
	default:
		p.Want(present) // or pruning would remove it a second time
		p.Change(change(link.Remove, present, available))
		p.Add(change(link.Add, wanted, false))
	}
	return false
}
