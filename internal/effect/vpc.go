package effect

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func (m *Model) route(c change) {
	m.edit(facts.Tables, c.Of.Scope, func(a *facts.Answer) {
		each(a.Tables, func(t *network.Table) bool { return t.ID == c.In }, func(t *network.Table) {
			t.Routes = slices.DeleteFunc(slices.Clone(t.Routes), func(r network.Route) bool { return r.Destination == c.Destination && !r.Propagated })
			if c.Op != link.Remove || c.Heir != "" {
				t.Routes = append(t.Routes, network.Route{Destination: c.Destination, Target: network.ID(cmp.Or(c.Heir, c.Target))})
			}
		})
	})
}

// setBlackholes says whether the routes of a VPC to one target drop their packets, as they do while it has no connection to that.
func (m *Model) setBlackholes(vpc network.Place, target network.ID, drops bool) {
	m.edit(facts.Tables, vpc.Scope, func(a *facts.Answer) {
		each(a.Tables, func(t *network.Table) bool { return t.VPC == vpc.ID }, func(t *network.Table) {
			t.Routes = slices.Clone(t.Routes)
			each(t.Routes, func(r *network.Route) bool { return r.Target == target }, func(r *network.Route) { r.Blackhole = drops })
		})
	})
}

func (m *Model) rule(c change) {
	m.edit(facts.Groups, c.Of.Scope, func(a *facts.Answer) {
		each(a.Groups, func(g *network.Group) bool { return g.ID == c.In }, func(g *network.Group) {
			g.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(r network.GroupRule) bool { return r.Rule == c.Rule })
			if c.Op == link.Add {
				g.Rules = append(g.Rules, network.GroupRule{Rule: c.Rule, Description: network.RuleMark})
			}
		})
	})
}
