package config

import (
	"fmt"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

var zoneKeys = []string{"zone", "vpcs"}

// ZoneEntry has a private hosted zone associated with every VPC that one of the references names.
type ZoneEntry struct {
	Zone network.ZoneRef
	VPCs []network.Ref
}

func (c *Config) readZoneEntry(n strictyaml.Node) ZoneEntry {
	o := n.Object(zoneKeys)
	entry := ZoneEntry{Zone: strictyaml.Value(o.Need("zone"), c.zone)}
	entry.VPCs = values(o.Need("vpcs").Filled(), func(text string) (network.Ref, error) {
		ref, err := c.vpc("")(text)
		if err == nil && ref.Account != "" && c.external(ref.Account) {
			err = fmt.Errorf("the VPC's account, %s, is not managed, and only its owner can associate it with a zone: add it to accounts", ref.Account)
		}
		return ref, err
	})
	return entry
}

// zone reads a reference to a hosted zone in a managed account.
func (c *Config) zone(text string) (network.ZoneRef, error) {
	ref, err := network.ParseZoneRef(text)
	switch {
	case err != nil:
		return ref, err
	case ref.Account == "":
		return ref, fmt.Errorf("the zone %s has no account: write ACCOUNT/ before it", network.Quote(text))
	case c.external(ref.Account):
		return ref, fmt.Errorf("the zone's account, %s, is not managed: add it to accounts, even if it is the hub", ref.Account)
	}
	return ref, nil
}

// SegmentZones returns the zones of every segment.
func (c *Config) SegmentZones() []network.ZoneRef {
	var refs []network.ZoneRef
	for _, n := range c.Transit {
		for _, segment := range n.Segments {
			refs = append(refs, segment.Zones...)
		}
	}
	return refs
}

// AllZones returns every zone that the config names.
func (c *Config) AllZones() []network.ZoneRef {
	var refs []network.ZoneRef
	for _, entry := range c.Zones {
		refs = append(refs, entry.Zone)
	}
	return append(refs, c.SegmentZones()...)
}
