package guard

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// Routes judges changes to one gateway's static routes.
type Routes struct {
	guard   *guard
	gateway network.Place
}

// StaticRoutes returns the judge for a gateway.
func StaticRoutes(w world.World, record *link.Record) Routes {
	return Routes{guard: newGuard(w, record), gateway: record.Key.Gateway}
}

// Opens judges the paths that a change to the gateway would open. `first` is a change that is made before it.
func (r Routes) Opens(first, change func(*reach.Gateway), approved bool) Finding {
	g := r.guard
	if !Applies(g.World) {
		return Finding{}
	}
	find := func(n *reach.Network) []crossing {
		return g.crossings(g.rules.Wary(), g.pathsOver(n, network.Place{}, r.gateway))
	}
	n, shown := networkBefore(g.World, g.record.Key), reach.New(g.World)
	first(n.Gateway(r.gateway))
	first(shown.Gateway(r.gateway))
	opening := openedBy(func(n *reach.Network) { change(n.Gateway(r.gateway)) }, find, n, shown)
	finding := g.withOpening(Finding{RestsOn: n.Gateways()}, "it", opening, approved)
	if err := n.Err(); err != nil {
		finding.Unsure = cmp.Or(finding.Unsure, "its paths cannot be checked against the policy: "+err.Error())
	}
	return finding
}

// ServesOnlyDenied says which deny rule a route to a VPC breaks, if every attachment that uses the table is kept from
// that VPC. Such a route can go at no cost to anyone else. Otherwise it returns "", and the newcomer goes instead.
func (r Routes) ServesOnlyDenied(table network.ID, via network.Place) string {
	g := r.guard
	if !g.rules.Denies() {
		return ""
	}
	why := ""
	for _, source := range Network(g.World).Gateway(r.gateway).Attachments {
		if source.Resource == via || !slices.Contains(source.Tables, table) {
			continue
		}
		denied, rule := g.rules.For(link.Transit).Find(config.Deny, g.Party(source.Resource).Party, g.Party(via).Party)
		if denied != policy.Yes {
			return ""
		}
		why = cmp.Or(why, "it "+crossing{a: party{vpc: source.Resource}, b: party{vpc: via}, rule: rule}.describe("would join"))
	}
	return why
}
