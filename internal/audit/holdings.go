package audit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// mark is something in AWS that has Peerage's tag.
type mark struct {
	// at has the scope that sees the tag. Its id is an ARN for a share.
	at   network.Place
	what string
	link link.ID
	vpcs []network.Place
}

type tableRoute struct {
	table network.ID
	to    network.Destination
}

// holdings is what the ledger knows.
type holdings struct {
	// owners has the link of each claimed connection and share, by id or ARN.
	owners map[string]link.ID
	routes map[tableRoute]bool
	// working are the links that stand for their connection, whether or not they own it.
	working map[link.ID]bool
	// tagged has the id of everything that has our tag, and orphans are those of them that the ledger does not know.
	tagged  map[network.ID]bool
	orphans []mark
}

func holdingsOf(w world.World, records []*link.Record, marks []mark) holdings {
	h := holdings{owners: map[string]link.ID{}, routes: map[tableRoute]bool{}, working: map[link.ID]bool{}, tagged: map[network.ID]bool{}}
	for _, r := range records {
		h.add(r)
	}
	for _, m := range marks {
		if !h.tagged[m.at.ID] && h.owners[string(m.at.ID)] == "" && !mayOwn(w, m) {
			h.orphans = append(h.orphans, m)
		}
		h.tagged[m.at.ID] = true
	}
	return h
}

func (h holdings) add(r *link.Record) {
	id := r.Key.ID()
	h.working[id] = r.State == link.Connected || r.State == link.Degraded
	for _, c := range r.Claims {
		switch {
		case c.Stage == link.Reserved || c.Stage == link.Expected:
		case c.Type == link.Route:
			h.routes[tableRoute{c.In, c.Destination}] = true
		case c.Type.Info().IsConnection || c.Type == link.RAMShare:
			h.owners[c.Target] = id
		}
	}
	delete(h.owners, "") // that of a claim whose call has not been answered
}

// mayOwn reads the record that a tag names. A listing leaves out one that is damaged, and is older than what AWS has shown since.
func mayOwn(w world.World, m mark) bool {
	record, err := w.Facts.Record(m.link)
	if record == nil {
		return err != nil
	}
	return slices.ContainsFunc(record.Claims, func(c link.Claim) bool {
		// The two sides of a gateway peering have two ids, and the claim has one.
		otherSide := c.Type == link.PeeringAttachment
		return c.Target == string(m.at.ID) || c.Stage == link.Pending || otherSide
	})
}

// readMarks lists what has our tag. Each side of a connection has its own tags, so one may be listed twice.
func readMarks(w world.World, e estate) []mark {
	var marks []mark
	add := func(at network.Place, what, tag string, vpcs ...network.Place) {
		if tag != "" {
			marks = append(marks, mark{at: at, what: what, link: link.ID(tag), vpcs: vpcs})
		}
	}
	ownsGateway := map[network.Scope]bool{}
	for _, g := range e.gateways {
		ownsGateway[g.Scope] = true
	}
	for _, a := range e.attachments {
		add(a.vpc.At(a.ID), "Attachment", a.Tags[network.LinkTag], a.vpc)
	}
	for _, scope := range e.scopes {
		vpcs, _ := w.Facts.VPCs(scope.At(""))
		if len(vpcs) > 0 {
			for _, p := range activePeerings(w, scope) {
				add(scope.At(p.ID), "Peering", p.Tags[network.LinkTag], p.Requester.Place, p.Accepter.Place)
			}
		}
		if ownsGateway[scope] {
			for _, p := range gatewayPeeringsIn(w, scope) {
				add(scope.At(p.ID), "Gateway peering", p.Tags[network.LinkTag])
			}
		}
		if ownsGateway[scope] || slices.ContainsFunc(vpcs, func(v network.VPC) bool { return !v.Default }) {
			shares, _ := w.Facts.AllShares(scope)
			for _, s := range shares {
				add(scope.At(network.ID(s.ARN)), "RAM share", s.Link)
			}
		}
	}
	return marks
}

func gatewayPeeringsIn(w world.World, scope network.Scope) []network.GatewayPeering {
	all, _ := w.Facts.GatewayPeerings(scope)
	return list.Where(all, func(p network.GatewayPeering) bool { return reach.Carries(p.State) })
}
