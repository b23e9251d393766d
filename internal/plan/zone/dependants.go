package zone

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Followers returns none, because no route leads through a zone.
func (Kind) Followers(world.World, []plan.Plan) []link.Key { return nil }

// Dependants returns the zones of the segments that an attachment enters or leaves, and the zones that may be waiting for a name which another gives up.
func (Kind) Dependants(w world.World, running, planned []plan.Plan) []link.Key {
	var keys []link.Key
	followsSegments := anySegmentHasZones(w.Config)
	for i := range running {
		switch p := &running[i]; {
		case p.Key.Gateway.ID != "" && followsSegments:
			keys = append(keys, linksOfSegments(w, p.Key.VPC(), segmentsAtStake(w.RecordOf(p.Key), p, w.Now)...)...)
		case slices.ContainsFunc(p.Changes, disassociates):
			keys = append(keys, blockedBeside(p, planned, w.EntriesOf(link.OwnerAt(p.Key.VPC())))...)
		}
	}
	return keys
}

// segmentsAtStake returns the segment that an attachment is in and the one that its plan has, unless it just stays where it is.
func segmentsAtStake(record *link.Record, p *plan.Plan, now time.Time) []string {
	var names []string
	for _, placement := range []*link.Placement{record.Memory.Placement, p.Memory.Placement} {
		if placement != nil {
			names = append(names, placement.Segment)
		}
	}
	stays := len(names) == 2 && names[0] == names[1]
	wasAtRest := record.StateAt(now) == link.Connected && !record.Lease.Abandoned(now)
	if stays && wasAtRest && p.State == link.Connected {
		return nil
	}
	return slices.Compact(names)
}

func disassociates(c link.Change) bool { return c.Type == link.ZoneAssociation && c.Op == link.Remove }

// blockedBeside returns the other zone links of a link's VPC that are blocked, whether or not the ledger has them yet.
func blockedBeside(p *plan.Plan, planned []plan.Plan, entries []link.Entry) []link.Key {
	var keys []link.Key
	add := func(key link.Key, state link.State) {
		if key.Zone.ID != "" && key.Zone != p.Key.Zone && key.VPC() == p.Key.VPC() && state == link.Blocked {
			keys = append(keys, key)
		}
	}
	for _, e := range entries {
		add(e.Key, e.State)
	}
	for i := range planned {
		add(planned[i].Key, planned[i].State)
	}
	return keys
}
