package sandbox

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// shownIn reports whether AWS lists a resource to a scope now.
func (o *Org) shownIn(s network.Scope, r resource) bool {
	return !r.base().unseen && r.visible(&Call{Scope: s, Time: o.Clock.Now(), org: o})
}

func (p *Peering) isForgotten() bool {
	return !p.org.shownIn(p.Scope, p) && !p.org.shownIn(p.target.Scope, p)
}

func (p *Peering) entry() orgfile.Peering {
	f := orgfile.Peering{
		ID: p.ID, Requester: p.Requester.fileName(), Accepter: p.target.String(), Message: p.message, Billed: p.Billed,
		State:         pick(p.State() == network.PeeringActive, "", p.State()),
		RequesterSide: p.sideEntry(0, p.Requester, p.Scope),
		AccepterSide:  p.sideEntry(1, p.Accepter, p.target.Scope),
	}
	if p.Accepter != nil {
		f.Accepter = p.Accepter.fileName()
	}
	if p.Scope == p.target.Scope {
		f.AccepterSide.Tags = nil // they are the requester's too
	}
	f.AccepterSide.Unlisted = f.AccepterSide.Unlisted || !p.delivered
	if !p.State().Live() {
		f.Ended = p.changed
	}
	return f
}

func (p *Peering) sideEntry(number int, v *VPC, s network.Scope) orgfile.PeeringSide {
	dns := p.dns[number].now
	side := orgfile.PeeringSide{DNS: dns != nil && *dns, Tags: p.TagsIn(s), Unlisted: !p.org.shownIn(s, p)}
	if v != nil && v.unseen && !side.Unlisted {
		side.CIDRs = v.Blocks()
	}
	return side
}

func (g *Gateway) entry() orgfile.Gateway {
	f := orgfile.Gateway{
		Resource: g.tagged(), Account: g.Account, Region: g.Region, Unavailable: orgfile.Off(g.unavailable),
		AutoAccept: g.AutoAccept, GroupReferences: g.GroupReferences, VisibleTo: slices.Sorted(maps.Keys(g.borrowers)),
		Tables: each(g.Tables, func(t *GatewayTable) orgfile.Resource { return t.tagged() }),
	}
	if g.Default != nil {
		f.DefaultAssociation = g.Default.ID
	}
	if g.DefaultPropagation != nil {
		f.DefaultPropagation = g.DefaultPropagation.ID
	}
	for _, a := range g.attachments {
		switch {
		case !a.isListed() || a.Peering != nil:
		case a.VPC != nil:
			f.Attachments = append(f.Attachments, a.entry())
		default:
			f.VPNs = append(f.VPNs, orgfile.VPN{Spoke: a.spokeEntry(), Behind: a.Behind.ID, Owner: pick(a.Behind.Account == g.Account, "", a.Behind.Account)})
		}
	}
	for _, t := range g.Tables {
		f.Routes = append(f.Routes, t.routeEntries()...)
	}
	return f
}

// routeEntries also has the learned routes that a static one hides.
func (t *GatewayTable) routeEntries() []orgfile.GatewayRoute {
	var routes []network.Route
	for _, r := range t.static.now {
		if a := t.Gateway.attachment(r.Target); a == nil || a.ended() {
			r.Target = ""
		}
		r.Blackhole = r.Target == ""
		routes = append(routes, r.Route)
	}
	return each(append(routes, t.stillLearned(nil)...), func(r network.Route) orgfile.GatewayRoute {
		return orgfile.GatewayRoute{Table: t.ID, Route: orgfile.RouteOf(r)}
	})
}

func (a *Attachment) isListed() bool { return a != nil && a.org.shownIn(a.Scope, a) }

func (a *Attachment) entry() orgfile.Attachment {
	f := orgfile.Attachment{VPC: a.VPC.fileName(), Spoke: a.spokeEntry(), Subnets: ids(existing(a.Subnets())), Options: orgfile.OptionsOf(a.Options())}
	if a.Scope != a.Gateway.Scope {
		f.GatewayTags = a.TagsIn(a.Gateway.Scope)
	}
	return f
}

func (a *Attachment) spokeEntry() orgfile.Spoke {
	f := orgfile.Spoke{Resource: a.tagged(), Created: a.Created, Ended: a.endedAt}
	f.SetState(a.State())
	if now := a.association.now; now.table != nil {
		f.Associate = now.table.ID
		f.Association = pick(now.state == associated, "", now.state)
	}
	tables := map[string][]network.ID{}
	for _, p := range a.propagations {
		tables[p.state.now] = append(tables[p.state.now], p.table.ID)
	}
	f.Propagate = tables[enabled]
	f.Enabling = tables[enabling]
	f.Disabling = tables[disabling]
	return f
}

// gatewayPeerings returns those that AWS still lists to either side.
func (o *Org) gatewayPeerings() (peerings []*GatewayPeering) {
	seen := map[*GatewayPeering]bool{}
	for _, g := range o.gateways {
		for _, a := range g.attachments {
			if a.Peering != nil && a.isListed() && !seen[a.Peering] {
				seen[a.Peering] = true
				peerings = append(peerings, a.Peering)
			}
		}
	}
	return peerings
}

func (p *GatewayPeering) entry() orgfile.GatewayPeering {
	f := orgfile.GatewayPeering{
		Requester: p.Requester.Gateway.fileName(), Accepter: p.Requester.Behind.String(),
		RequesterSide: p.Requester.sideEntry(), AccepterSide: p.Accepter.sideEntry(),
	}
	if p.Accepter != nil {
		f.Accepter = p.Accepter.Gateway.fileName()
	}
	return f
}

func (a *Attachment) sideEntry() *orgfile.GatewaySide {
	if !a.isListed() {
		return nil
	}
	return &orgfile.GatewaySide{Spoke: a.spokeEntry(), Message: a.message, Behind: a.coreNetwork}
}

func (s *Share) entry() orgfile.Share {
	f := orgfile.Share{
		ARN: s.ARN, Name: s.Name, Tags: s.Tags(), AdmitsOutsiders: s.external, Deleted: s.status.now != types.ResourceShareStatusActive,
		Resources: each(s.resources, (*member).entry), Principals: each(s.principals, (*member).entry),
	}
	for _, m := range s.principals {
		for _, i := range m.guest().invitations {
			if i.principal == m {
				f.Invitations = append(f.Invitations, orgfile.Invitation{ARN: i.arn, Account: network.Account(m.key), Status: string(i.status.now)})
			}
		}
	}
	return f
}

func (m *member) entry() orgfile.Member {
	return orgfile.Member{ID: m.entity, Status: pick(m.status.now == network.Associated, "", m.status.now), Message: m.message, Invited: m.invited}
}
