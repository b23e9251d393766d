// Package gateways plans the peering between two Transit Gateways of a network, and the table that each side delivers into.
// The routes over it belong to the links of the VPCs that they lead to (see package transit).
package gateways

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that peers two gateways.
type Kind struct{}

// AskedBy returns nothing, because only the config asks for such a link.
func (Kind) AskedBy(world.World, world.End) ([]plan.Found, error) { return nil, nil }

// Declared returns a link for every two gateways of each network that has `peer`.
func (Kind) Declared(w world.World, only *network.VPC) []plan.Found {
	var found []plan.Found
	for _, n := range w.Config.Transit {
		if only != nil || !n.Peered() {
			continue
		}
		for i, a := range n.Gateways {
			for _, b := range n.Gateways[i+1:] {
				found = append(found, plan.Found{Key: link.GatewayPair(a, b)})
			}
		}
	}
	return found
}

// TouchedBy has the peerings of an account's gateways checked after any event about an attachment there.
func (k Kind) TouchedBy(w world.World, resource network.Place) plan.Touched {
	var touched plan.Touched
	for _, f := range k.Declared(w, nil) {
		inScope := slices.ContainsFunc(f.Key.Gateways, func(g network.Place) bool { return g.Scope == resource.Scope })
		if inScope && resource.ID.Kind() == network.KindAttachment {
			touched.Links = append(touched.Links, f.Key)
		}
	}
	return touched
}

// pair is one gateway peering.
type pair struct {
	*plan.Builder
	// network is the zero value if the config does not ask for the peering.
	network config.Network
	// sides are in the order of the link's gateways.
	sides [2]side
}

// Plan plans a gateway peering.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	first, second := b.Key.Gateways[0], b.Key.Gateways[1]
	p := pair{Builder: b, sides: [2]side{readSide(b.World, first, second), readSide(b.World, second, first)}}
	if slices.Contains(b.PeeredWith(first), second) {
		p.network = b.NetworkOf(first)
	}
	b.Lead(cmp.Or(b.NetworkOf(first).Name, b.NetworkOf(second).Name))
	if p.readErr() == nil {
		b.Memory.Connection = string(p.connection())
	}
	return b.CarryOut(b.Judge(p.request()), p)
}

func (p pair) readErr() error { return cmp.Or(p.sides[0].err, p.sides[1].err) }

// connection returns the id by which the link is known: the one that is being adopted, or else the requester's. It is empty if there is none.
func (p pair) connection() network.ID {
	for _, s := range p.sides {
		if s.exists() && s.current.ID == p.Record.Orders.Adopt {
			return s.current.ID
		}
	}
	for _, s := range p.sides {
		if s.exists() && p.Own.ClaimedID(s.resource()) == s.current.ID {
			return s.current.ID
		}
	}
	requester, _ := p.roles()
	if requester.current.State == network.AttachmentDeleting {
		return ""
	}
	return requester.current.ID
}

func (p pair) request() plan.Request {
	r := plan.Request{
		Parties:   [2]world.End{p.sides[0].owner, p.sides[1].owner},
		Declared:  policy.If(p.network.Name != ""),
		NoTraffic: p.readErr() == nil && !p.exists() && !p.awaited(),
	}
	if reach.Carries(p.sides[0].current.State) && reach.Carries(p.sides[1].current.State) {
		r.Carrier = p.connection()
	}
	peered := list.Where(p.Config.Transit, config.Network.Peered)
	for _, s := range p.sides {
		if err := p.CheckForSlips(s.owner.Place, peered); err != nil && r.Declared != policy.Yes {
			r.Declared = policy.Unknown
			r.Unsure = append(r.Unsure, err.Error())
		}
	}
	return r
}

// Retirers says how each part of a gateway peering is taken down.
func (p pair) Retirers() plan.Retirers {
	return plan.Retirers{link.PeeringAttachment: p.retirePeering, link.Association: p.RetireAssociation}
}

// Restrict does nothing, because the link has no part that can be withdrawn alone.
func (pair) Restrict() {}

// Build names the peering, and each side's association.
func (p pair) Build() (plan.Outcome, error) {
	var wanted [2]arrivals
	var errs [2]error
	for i, s := range p.sides {
		wanted[i], errs[i] = p.arrivalsOf(s)
	}
	if err := cmp.Or(p.readErr(), errs[0], errs[1]); err != nil {
		return plan.Outcome{}, err
	}
	available, err := p.connect()
	if err != nil {
		return plan.Outcome{}, err
	}
	inPlace := true
	for _, a := range wanted {
		inPlace = p.associate(a, available) && inPlace
	}
	if inPlace {
		p.Memory.Arrivals = [2]network.ID{wanted[0].table, wanted[1].table}
	}
	return plan.Outcome{}, nil
}
