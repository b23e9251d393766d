package snapshot

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/zone"
	"github.com/peerage/peerage/internal/world"
)

// ZonesWanted is what Route 53 is to be asked in one account.
type ZonesWanted struct {
	Account network.Account
	// names and ids are those by which a tag, the config or a link names one of the account's zones.
	names map[string]bool
	ids   map[network.ID]bool
	// linked has the VPCs that have a link with each of the account's zones.
	linked map[network.ID][]network.Place
	// vpcs has the zones, of any account, that each of the account's VPCs has a link with.
	vpcs map[network.Place][]network.Place
}

func (z ZonesWanted) sortedVPCs() []network.Place {
	return slices.SortedFunc(maps.Keys(z.vpcs), network.Place.Compare)
}

// zoneSearch collects what is wanted, account by account.
type zoneSearch struct {
	world.World
	wanted map[network.Account]ZonesWanted
}

// WantedZones returns the accounts that a wish for a zone or a zone link names, in order. The source needs its Readings.
func (s Source) WantedZones(w world.World) []ZonesWanted {
	search := zoneSearch{World: w, wanted: map[network.Account]ZonesWanted{}}
	for _, ref := range w.Config.AllZones() {
		search.addRef(ref)
	}
	search.addLinks(plan.KeysOf(zone.Kind{}.Declared(w, nil))...)
	for _, record := range s.Records {
		search.addLinks(record.Key)
	}
	for _, r := range s.Readings {
		for _, vpc := range r.vpcs {
			search.addWishes(w.End(vpc.Place))
		}
	}
	return inOrder(search.wanted)
}

// addWishes adds what a VPC asks for. The planner looks at a disabled VPC's tags only for the links that it has.
func (s zoneSearch) addWishes(vpc world.End) {
	if !vpc.Tags.Disabled {
		found, _ := zone.Kind{}.AskedBy(s.World, vpc) // it returns no error
		s.addLinks(plan.KeysOf(found)...)
	} else if s.wanted[vpc.Account].vpcs[vpc.Place] == nil {
		return
	}
	for _, tag := range vpc.Tags.Zones {
		s.addRef(tag.Ref)
	}
}

func (s zoneSearch) addRef(ref network.ZoneRef) {
	switch {
	case !s.Manages(network.Global(ref.Account)):
	case ref.ID != "":
		s.in(ref.Account).ids[ref.ID] = true
	default:
		s.in(ref.Account).names[ref.Name] = true
	}
}

// addLinks passes over notices, and links of other kinds.
func (s zoneSearch) addLinks(keys ...link.Key) {
	for _, key := range keys {
		if key.Zone.ID == "" {
			continue
		}
		s.addRef(network.ZoneRef{Account: key.Zone.Account, ID: key.Zone.ID})
		if vpc, exists := s.ManagedVPC(key.VPC()); exists {
			s.addLink(vpc.Place, key.Zone)
		}
	}
}

func (s zoneSearch) addLink(vpc, zone network.Place) {
	vpcs := s.in(vpc.Account).vpcs
	if slices.Contains(vpcs[vpc], zone) {
		return
	}
	vpcs[vpc] = append(vpcs[vpc], zone)
	if owner, managed := s.wanted[zone.Account]; managed {
		owner.linked[zone.ID] = append(owner.linked[zone.ID], vpc)
	}
}

func (s zoneSearch) in(account network.Account) ZonesWanted {
	if _, started := s.wanted[account]; !started {
		s.wanted[account] = ZonesWanted{
			Account: account, names: map[string]bool{}, ids: map[network.ID]bool{},
			linked: map[network.ID][]network.Place{}, vpcs: map[network.Place][]network.Place{},
		}
	}
	return s.wanted[account]
}
