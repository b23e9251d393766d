package snapshot

import (
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// zones returns the hosted zones that something names, and those other zones of the linked VPCs that bear on them.
func (c *copier) zones() (all []orgfile.Zone) {
	shown := map[network.ID]shownZone{}
	for _, r := range c.Zones {
		for id, z := range r.own {
			shown[id] = *z
		}
	}
	c.addZonesOfVPCs(shown)
	for _, z := range inOrder(shown) {
		f := orgfile.ZoneOf(z.Zone)
		f.Tags = noTags.keep(z.tags)
		f.VPCs = c.zoneVPCs(z.vpcs)
		f.Authorized = c.zoneVPCs(z.authorized)
		f.SetQuota(z.quota)
		all = append(all, f)
	}
	return all
}

// addZonesOfVPCs adds what only the VPCs' accounts have shown. Where a zone's owner has answered, the planner goes by that answer.
func (c *copier) addZonesOfVPCs(shown map[network.ID]shownZone) {
	named := zoneNames{}
	for _, z := range shown {
		named.add(z.Zone)
	}
	var gone []network.ID
	for _, r := range c.Zones {
		gone = append(gone, r.gone...)
	}
	for _, r := range c.Zones {
		for _, vpc := range r.sortedVPCs() {
			for _, listed := range r.zonesOf[vpc] {
				needed := slices.Contains(r.vpcs[vpc], listed.Place) || named.bearsOn(listed)
				z := shown[listed.ID]
				if !needed || z.detailed || slices.Contains(gone, listed.ID) {
					continue
				}
				z.Zone = listed
				z.vpcs = append(z.vpcs, network.InZone(vpc))
				shown[listed.ID] = z
			}
		}
	}
}

// zoneNames has one private zone of each name.
type zoneNames map[string]network.Zone

func (n zoneNames) add(z network.Zone) {
	if z.Private {
		n[z.Name] = z
	}
}

// bearsOn reports whether a zone is the namesake, a parent or a child of one of these.
func (n zoneNames) bearsOn(other network.Zone) bool {
	for _, z := range n {
		if z.Name == other.Name || z.IsBelow(other) || other.IsBelow(z) {
			return true
		}
	}
	return false
}

func (c *copier) zoneVPCs(vpcs []network.ZoneVPC) (names []string) {
	for _, vpc := range vpcs {
		listed, has := c.listed[vpc.ID]
		names = append(names, orgfile.ZoneVPCText(vpc, has && listed.Region == vpc.Region))
	}
	return names
}
