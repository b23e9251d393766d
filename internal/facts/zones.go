package facts

import "github.com/peerage/peerage/internal/network"

// The topics that Route 53 answers. It is global, so their scopes have no region, but for VPCZones.
const (
	Zones              Topic = "hosted zones"
	Zone               Topic = "hosted zone"
	ZoneTags           Topic = "hosted zone's tags"
	ZoneAuthorizations Topic = "hosted zone's authorizations"
	ZoneLimit          Topic = "hosted zone's quota"
	VPCZones           Topic = "VPC's hosted zones"
)

// AskedIn returns the scope whose rate of calls the query spends, and whose outage it shares.
func (q Query) AskedIn() network.Scope {
	if q.Topic == VPCZones {
		return network.Global(q.Scope.Account)
	}
	return q.Scope
}

func (v *View) aboutZone(topic Topic, zone network.Place) *Answer {
	return v.ask(Query{Topic: topic, Scope: zone.Scope, ID: zone.ID})
}

// Zones returns an account's hosted zones, public ones too.
func (v *View) Zones(owner network.Account) ([]network.Zone, error) {
	a := v.ask(Query{Topic: Zones, Scope: network.Global(owner)})
	return a.Zones, a.Err
}

// Zone returns a zone with its VPCs, or nil if its account has no such zone.
func (v *View) Zone(zone network.Place) (*network.ZoneDetail, error) {
	a := v.aboutZone(Zone, zone)
	return a.Zone, a.Err
}

// ZoneTags returns a zone's tags.
func (v *View) ZoneTags(zone network.Place) (network.Tags, error) {
	a := v.aboutZone(ZoneTags, zone)
	return a.Tags, a.Err
}

// ZoneAuthorizations returns the VPCs whose owners may associate them with a zone.
func (v *View) ZoneAuthorizations(zone network.Place) ([]network.ZoneVPC, error) {
	a := v.aboutZone(ZoneAuthorizations, zone)
	return a.Authorized, a.Err
}

// ZoneLimit returns how many VPCs a zone may have.
func (v *View) ZoneLimit(zone network.Place) (int, error) {
	a := v.aboutZone(ZoneLimit, zone)
	return a.Limit, a.Err
}

// VPCZones returns the zones that a VPC is associated with, whoever owns them. The VPC has to exist.
func (v *View) VPCZones(vpc network.Place) ([]network.Zone, error) {
	a := v.ask(Query{Topic: VPCZones, Scope: vpc.Scope, ID: vpc.ID})
	return a.Zones, a.Err
}
