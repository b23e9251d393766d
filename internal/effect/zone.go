package effect

import (
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

func (m *Model) zoneAssociation(c change) {
	at, vpc := c.key.Zone, c.key.VPC()
	m.store.Edit(facts.Query{Topic: facts.Zone, Scope: at.Scope, ID: at.ID}, func(a *facts.Answer) {
		if a.Zone != nil {
			a.Zone = &network.ZoneDetail{Zone: a.Zone.Zone, VPCs: withOrWithout(a.Zone.VPCs, vpc, c.Op)}
		}
	})
	zone, _ := m.store.View().Zone(at) // a plan that adds the association has read it
	m.store.Edit(facts.Query{Topic: facts.VPCZones, Scope: vpc.Scope, ID: vpc.ID}, func(a *facts.Answer) {
		a.Zones = list.Where(a.Zones, func(z network.Zone) bool { return z.Place != at })
		if c.Op == link.Add {
			a.Zones = append(a.Zones, zone.Zone)
		}
	})
}

func (m *Model) zoneAuthorization(c change) {
	m.store.Edit(facts.Query{Topic: facts.ZoneAuthorizations, Scope: c.Of.Scope, ID: c.Of.ID}, func(a *facts.Answer) {
		a.Authorized = withOrWithout(a.Authorized, c.key.VPC(), c.Op)
	})
}

func withOrWithout(vpcs []network.ZoneVPC, vpc network.Place, op link.Op) []network.ZoneVPC {
	changed := []network.ZoneVPC{network.InZone(vpc)}
	others := list.Except(vpcs, changed)
	if op == link.Add {
		return append(others, changed...)
	}
	return others
}
