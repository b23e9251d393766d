package handover

import (
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/plan/zone"
	"github.com/peerage/peerage/internal/world"
)

// FindInZone lists a zone's associations with managed VPCs. It leaves out a VPC of the zone's own
// account that nothing asks for, because that is usually the one which the zone was made with.
func FindInZone(w world.World, ref network.ZoneRef) ([]Target, error) {
	found, err := zone.Find(w, ref)
	if err != nil {
		return nil, err
	}
	detail, err := w.Facts.Zone(found.Place)
	if detail == nil {
		return nil, err
	}
	var targets []Target
	for _, associated := range detail.VPCs {
		vpcs, _ := w.Find(network.Ref{ID: associated.ID}, network.Place{}) // failed reads are reported from the store
		for _, vpc := range vpcs {
			t := Target{ID: found.ID, Link: link.InZone(vpc, found.Place)}
			if vpc.Account != found.Account || isAskedFor(w, t) {
				targets = append(targets, t)
			}
		}
	}
	return targets, nil
}

// ZonesInPlace lists the associations that the ledger's links use. Peerage looks for zones in no account that nothing names.
func ZonesInPlace(records []*link.Record) []Target {
	var targets []Target
	for _, record := range records {
		if record.Key.Zone.ID != "" && record.Memory.Connection != "" {
			targets = append(targets, Target{ID: record.Key.Zone.ID, Link: record.Key})
		}
	}
	return targets
}

func isAskedFor(w world.World, t Target) bool {
	return planner.TryAdoption(w, t.Link, t.ID).Refusal == ""
}

func proposeZone(w world.World, p *Proposal) error {
	if isAskedFor(w, p.Target) {
		p.Notes = append(p.Notes, "a tag or the config asks for it already")
		return nil
	}
	vpc, at := p.Link.VPC(), p.Link.Zone
	p.zoneEntry = &config.ZoneEntry{
		Zone: network.ZoneRef{Account: at.Account, ID: at.ID},
		VPCs: []network.Ref{{Account: vpc.Account, Region: vpc.Region, ID: vpc.ID}},
	}
	return nil
}

// zones writes one entry for each zone, with each proposal's remarks above its VPC.
func (p *page) zones(proposals []Proposal) {
	var written []network.ZoneRef
	for _, first := range proposals {
		if first.zoneEntry == nil || slices.Contains(written, first.zoneEntry.Zone) {
			continue
		}
		if len(written) == 0 {
			p.linef("zones:")
		}
		written = append(written, first.zoneEntry.Zone)
		p.linef("  - zone: %s\n    vpcs:", first.zoneEntry.Zone)
		for _, of := range proposals {
			if of.zoneEntry != nil && of.zoneEntry.Zone == first.zoneEntry.Zone {
				p.remarks("      ", of)
				p.linef("      - %s", of.Link.VPC())
			}
		}
	}
}
