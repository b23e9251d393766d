package cloud

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/evidence"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// zonesTried keeps an account's examination well within the 50 calls that Route 53 takes at once.
const zonesTried = 5

// ExamineZones tries the reads of Route 53 that an account's zone links need. It tries no write, because Route 53 has no dry run.
func (s *Session) ExamineZones(ctx context.Context, use evidence.ZoneUse) []evidence.Probe {
	var probes []evidence.Probe
	if len(use.Zones) > 0 {
		probes = s.tryZones(ctx, use.Zones)
	}
	if len(use.VPCs) > 0 {
		probes = append(probes, s.tryRoute53(ctx, "ListHostedZonesByVPC", facts.VPCZones, use.VPCs[0]))
	}
	return probes
}

func (s *Session) tryZones(ctx context.Context, named []network.ZoneRef) []evidence.Probe {
	listing := s.Read(ctx, facts.Query{Topic: facts.Zones, Scope: network.Global(s.key.account)})
	probes := []evidence.Probe{{Area: evidence.Zones, Action: "ListHostedZones", Refusal: refusal("ListHostedZones", listing.Err)}}
	zones := zonesToTry(named, listing)
	if len(zones) == 0 && listing.Err == nil {
		const none = "the account has none of the private zones that are named, to try the other reads on"
		return append(probes, evidence.Probe{Area: evidence.Zones, Action: "GetHostedZone", Skipped: none})
	}
	for _, zone := range zones {
		probes = append(probes,
			s.tryRoute53(ctx, "GetHostedZone", facts.Zone, zone),
			s.tryRoute53(ctx, "ListTagsForResource", facts.ZoneTags, zone),
			s.tryRoute53(ctx, "GetHostedZoneLimit", facts.ZoneLimit, zone),
			s.tryRoute53(ctx, "ListVPCAssociationAuthorizations", facts.ZoneAuthorizations, zone),
		)
	}
	return probes
}

// zonesToTry returns the first few private zones that are named. Without a listing, only those named by id are known.
func zonesToTry(named []network.ZoneRef, listing *facts.Answer) []network.Place {
	var zones []network.Place
	for _, ref := range named {
		zone, found := list.Find(listing.Zones, func(z network.Zone) bool { return z.Private && ref.Fits(z) })
		if listing.Err != nil {
			zone.Place = network.Global(ref.Account).At(ref.ID)
			found = ref.ID != ""
		}
		if found && len(zones) < zonesTried && !slices.Contains(zones, zone.Place) {
			zones = append(zones, zone.Place)
		}
	}
	return zones
}

func (s *Session) tryRoute53(ctx context.Context, action string, topic facts.Topic, on network.Place) evidence.Probe {
	answer := s.Read(ctx, facts.Query{Topic: topic, Scope: on.Scope, ID: on.ID})
	return evidence.Probe{Area: evidence.Zones, Action: action, Refusal: refusal(action, answer.Err)}
}
