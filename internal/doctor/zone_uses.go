package doctor

import (
	"slices"
	"strconv"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/evidence"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// ZoneUses has the accounts that are named for hosted zones. Route 53 is called in no other.
type ZoneUses map[network.Account]evidence.ZoneUse

// FindZoneUses goes by the config, the ledger's records, and the tags of VPCs that were just read.
func FindZoneUses(c *config.Config, records []*link.Record, vpcs []network.VPC) ZoneUses {
	uses := ZoneUses{}
	linked := map[network.Place]bool{}
	for _, record := range zoneLinks(records) {
		uses.addZones(zonesOfLink(record.Key))
		linked[record.Key.VPC()] = true
	}
	uses.addZones(c.AllZones())
	// Route 53 denies a question about a VPC that is gone, so a link's VPC counts only if it was read.
	for _, vpc := range vpcs {
		tags := intent.ParseVPC(c, vpc.Scope, vpc.Tags)
		uses.addZones(zonesOfTags(tags))
		if linked[vpc.Place] || len(tags.Zones) > 0 || isGivenZones(c, vpc, tags) {
			uses.addVPC(vpc.Place)
		}
	}
	return uses
}

func (u ZoneUses) addZones(refs []network.ZoneRef) {
	for _, ref := range refs {
		use := u[ref.Account]
		if !slices.Contains(use.Zones, ref) {
			use.Zones = append(use.Zones, ref)
		}
		u[ref.Account] = use
	}
}

func (u ZoneUses) addVPC(vpc network.Place) {
	use := u[vpc.Account]
	use.VPCs = append(use.VPCs, vpc)
	u[vpc.Account] = use
}

// zoneLinks returns the zone links that are not over, the blocked ones first.
func zoneLinks(records []*link.Record) []*link.Record {
	var blocked, others []*link.Record
	for _, record := range records {
		over := record.State == link.Removed && len(record.Claims) == 0
		switch {
		case record.Key.Kind != link.Zone || record.Key.Form == link.FormBadTag || over:
		case record.State == link.Blocked:
			blocked = append(blocked, record)
		default:
			others = append(others, record)
		}
	}
	return append(blocked, others...)
}

// zonesOfLink returns a link's zone, or the one that a notice is about. A notice's wording is part of its id, and so never changes.
func zonesOfLink(key link.Key) []network.ZoneRef {
	if key.Zone.ID != "" {
		return []network.ZoneRef{{Account: key.Zone.Account, ID: key.Zone.ID}}
	}
	_, quoted, _ := strings.Cut(key.Notice, "zone ")
	text, _ := strconv.Unquote(quoted) // a notice about a VPC leaves it empty, which is no reference
	ref, err := network.ParseZoneRef(text)
	if err != nil {
		return nil
	}
	return []network.ZoneRef{ref}
}

func zonesOfTags(tags intent.VPC) []network.ZoneRef {
	var refs []network.ZoneRef
	for _, tag := range tags.Zones {
		refs = append(refs, tag.Ref)
	}
	return refs
}

// isGivenZones reports whether the config has zones for a VPC, or for a segment that it asks for.
func isGivenZones(c *config.Config, vpc network.VPC, tags intent.VPC) bool {
	for _, entry := range c.Zones {
		if _, named := list.Find(entry.VPCs, func(ref network.Ref) bool { return ref.Fits(vpc) }); named {
			return true
		}
	}
	for _, tag := range tags.Transits {
		if segment, _ := c.SegmentNamed(tag.SegmentName()); len(segment.Zones) > 0 {
			return true
		}
	}
	return false
}
