package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// nobody owns a gateway that only an attachment names: one that is deleted, or no longer shared.
const nobody network.Account = "000000000000"

func (c *copier) gateways() (all []orgfile.Gateway) {
	attached := map[network.ID][]ownedAttachment{}
	for _, r := range c.Readings {
		for _, a := range r.attachments {
			attached[a.Gateway] = append(attached[a.Gateway], ownedAttachment{a, r.Scope})
		}
	}
	borrowers := c.borrowers()
	for _, g := range inOrder(c.knownGateways()) {
		f := orgfile.Gateway{
			Resource: orgfile.Tagged(g.ID, noTags.keep(g.Tags, "Name")), Account: g.Account, Region: g.Region,
			Unavailable: orgfile.Off(!g.Available), AutoAccept: g.AutoAccept, GroupReferences: g.GroupReferences,
			DefaultAssociation: g.DefaultAssociation, DefaultPropagation: g.DefaultPropagation, VisibleTo: borrowers[g.ID],
		}
		var tables []network.GatewayTable
		var spokes []network.Spoke
		if owner := c.readings[g.Scope]; owner != nil {
			tables, spokes = owner.gatewayTables[g.ID], owner.spokes[g.ID]
		}
		f.Tables = gatewayTables(g, tables, spokes)
		f.Routes = gatewayRoutes(tables)
		c.addAttachments(&f, attached[g.ID], spokes, tables)
		all = append(all, f)
	}
	return all
}

// knownGateways has each gateway as its owner sees it, or else as well as anything shows it.
func (c *copier) knownGateways() map[network.ID]network.Gateway {
	known := map[network.ID]network.Gateway{}
	for _, r := range c.Readings {
		for _, a := range r.attachments {
			known[a.Gateway] = network.Gateway{Place: network.Scope{Account: nobody, Region: r.Region}.At(a.Gateway), Available: true}
		}
	}
	for _, at := range NamedGateways(c.Config, c.Records) {
		if owner := c.readings[at.Scope]; owner != nil && owner.failed(facts.Gateways) {
			known[at.ID] = network.Gateway{Place: at, Available: true}
		}
	}
	owned := map[network.ID]network.Gateway{}
	for _, r := range c.Readings {
		for _, g := range r.gateways {
			if g.Scope == r.Scope {
				owned[g.ID] = g
			}
			g.Tags = nil // they are not the owner's
			known[g.ID] = g
		}
	}
	maps.Copy(known, owned)
	return known
}

// borrowers returns, for each gateway, the other accounts that see it without a share of Peerage's.
func (c *copier) borrowers() map[network.ID][]network.Account {
	type loan struct{ gateway, account string }
	shared := map[loan]bool{}
	for _, r := range c.Readings {
		for _, share := range r.shares {
			for _, resource := range associated(share.Resources) {
				for _, principal := range associated(share.Principals) {
					shared[loan{resource, principal}] = true
				}
			}
		}
	}
	borrowers := map[network.ID][]network.Account{}
	for _, r := range c.Readings {
		for _, g := range r.gateways {
			if g.Scope != r.Scope && !shared[loan{g.ARN(), string(r.Account)}] {
				borrowers[g.ID] = append(borrowers[g.ID], r.Account)
			}
		}
	}
	return borrowers
}

func associated(members []network.Association) (entities []string) {
	for _, m := range members {
		if m.Status == network.Associated {
			entities = append(entities, m.Entity)
		}
	}
	return entities
}

// gatewayTables also has the tables that are only referred to, for the file must name none that it lacks.
func gatewayTables(g network.Gateway, tables []network.GatewayTable, spokes []network.Spoke) []orgfile.Resource {
	all := map[network.ID]orgfile.Resource{g.DefaultAssociation: {ID: g.DefaultAssociation}, g.DefaultPropagation: {ID: g.DefaultPropagation}}
	for _, spoke := range spokes {
		all[spoke.Table] = orgfile.Resource{ID: spoke.Table}
	}
	for _, t := range tables {
		all[t.ID] = orgfile.Resource{ID: t.ID, Name: t.Name}
	}
	delete(all, "")
	return inOrder(all)
}

// gatewayRoutes puts each table's static routes first, as the sandbox will list them.
func gatewayRoutes(tables []network.GatewayTable) (all []orgfile.GatewayRoute) {
	for _, t := range tables {
		var static, propagated []orgfile.GatewayRoute
		for _, route := range t.Routes {
			f := orgfile.GatewayRoute{Table: t.ID, Route: orgfile.RouteOf(route)}
			if route.Blackhole || route.Target == "" {
				f.Route = orgfile.Route{To: route.Destination, Blackhole: true}
			}
			switch {
			case route.Destination == (network.Destination{}):
			case f.Propagated:
				propagated = append(propagated, f)
			default:
				static = append(static, f)
			}
		}
		all = slices.Concat(all, static, propagated)
	}
	return all
}

// attachmentOf names an attachment. The two sides of a gateway peering may have one id.
type attachmentOf struct{ gateway, attachment network.ID }

// placementsIn returns each attachment's state, age and tables, as far as its gateway's owner shows them.
func placementsIn(readings []*Reading) map[attachmentOf]*orgfile.Spoke {
	all := map[attachmentOf]*orgfile.Spoke{}
	of := func(gateway, attachment network.ID) *orgfile.Spoke {
		key := attachmentOf{gateway, attachment}
		all[key] = cmp.Or(all[key], &orgfile.Spoke{Resource: orgfile.Resource{ID: attachment}})
		return all[key]
	}
	for _, r := range readings {
		for gateway, spokes := range r.spokes {
			for _, spoke := range spokes {
				setAssociation(of(gateway, spoke.Attachment), spoke)
			}
		}
		for gateway, tables := range r.gatewayTables {
			for _, t := range tables {
				addPropagations(t, func(attachment network.ID) *orgfile.Spoke { return of(gateway, attachment) })
			}
		}
	}
	return all
}

func setAssociation(f *orgfile.Spoke, spoke network.Spoke) {
	f.SetState(spoke.State)
	f.Created = spoke.Created.UTC()
	f.Associate = spoke.Table
	if spoke.Moving { // Peerage does not read in which direction
		f.Association = "associating"
	}
}

func addPropagations(t network.GatewayTable, spokeOf func(network.ID) *orgfile.Spoke) {
	changing := map[network.ID]bool{}
	for _, id := range t.Changing {
		changing[id] = true
	}
	for _, id := range t.Propagations {
		f := spokeOf(id)
		if changing[id] {
			f.Enabling = append(f.Enabling, t.ID)
		} else {
			f.Propagate = append(f.Propagate, t.ID)
		}
		delete(changing, id)
	}
	for id := range changing {
		f := spokeOf(id)
		f.Disabling = append(f.Disabling, t.ID)
	}
}
