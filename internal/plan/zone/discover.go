package zone

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// AskedBy returns the zones that a VPC's tags ask for, and those of its segments.
// It returns no error, so that an account which shuts Route 53 holds up no other kind of link.
func (Kind) AskedBy(w world.World, vpc world.End) ([]plan.Found, error) {
	var found []plan.Found
	for _, tag := range vpc.Tags.Zones {
		zone, err := Find(w, tag.Ref)
		if err != nil {
			key := link.UnmetTag(link.Zone, vpc.Place, fmt.Sprintf("zone %q", tag.Ref))
			found = append(found, unmet(key, tag.Ref, fmt.Sprintf("%s on %s", tag.Shown(), vpc.Place), err))
			continue
		}
		found = append(found, plan.Found{Key: link.InZone(vpc.Place, zone.Place)})
	}
	for _, key := range linksOfSegments(w, vpc.Place, segmentsOf(w, vpc)...) {
		found = append(found, plan.Found{Key: key})
	}
	return found, nil
}

// unmet returns the notice for a zone that cannot be used. It is looked at again after each event from the zone's account.
func unmet(key link.Key, ref network.ZoneRef, where string, err error) plan.Found {
	key.Watch = string(ref.Account)
	state := link.Blocked
	if isMissing(err) {
		state = link.Waiting
	}
	return plan.Notice(key, state, fmt.Sprintf("%s names %q: %v", where, ref, err))
}

func unmetDeclaration(ref network.ZoneRef, err error) plan.Found {
	return unmet(link.UnmetDeclaration(link.Zone, fmt.Sprintf("zone %q", ref)), ref, "`zones` in the config", err)
}

// Declared returns the links of the config's `zones`, and a notice for each zone of a segment that cannot be used.
func (Kind) Declared(w world.World, only *network.VPC) []plan.Found {
	var found []plan.Found
	for _, entry := range w.Config.Zones {
		found = append(found, forEntry(w, entry, only)...)
	}
	if only != nil {
		return found
	}
	for _, ref := range w.Config.SegmentZones() {
		if _, err := Find(w, ref); err != nil {
			found = append(found, unmetDeclaration(ref, err))
		}
	}
	return found
}

func forEntry(w world.World, entry config.ZoneEntry, only *network.VPC) []plan.Found {
	vpcs, found := vpcsOf(w, entry, only)
	if only != nil && len(vpcs) == 0 {
		return nil
	}
	zone, err := Find(w, entry.Zone)
	if err != nil {
		return append(found, unmetDeclaration(entry.Zone, err))
	}
	for _, vpc := range vpcs {
		found = append(found, plan.Found{Key: link.InZone(vpc, zone.Place)})
	}
	return found
}

// vpcsOf returns an entry's VPCs, and a notice for each reference that finds none.
func vpcsOf(w world.World, entry config.ZoneEntry, only *network.VPC) (vpcs []network.Place, notices []plan.Found) {
	if only != nil {
		if slices.ContainsFunc(entry.VPCs, func(ref network.Ref) bool { return ref.Fits(*only) }) {
			vpcs = append(vpcs, only.Place)
		}
		return vpcs, nil
	}
	for _, ref := range entry.VPCs {
		matches, err := w.Find(ref, network.Place{})
		vpcs = append(vpcs, matches...)
		key := link.UnmetDeclaration(link.Zone, fmt.Sprintf("zone member %q", ref))
		key.Watch = string(ref.Account)
		switch {
		case err != nil:
			notices = append(notices, plan.Notice(key, link.Blocked, fmt.Sprintf("`zones` in the config names %q: %v", ref, err)))
		case len(matches) == 0:
			notices = append(notices, plan.Notice(key, link.Waiting, fmt.Sprintf("`zones` in the config names %q, which is no managed VPC yet%s", ref, ref.Selector.Hint())))
		}
	}
	return vpcs, notices
}

// TouchedBy is for an event of Route 53, which names a zone of the caller's account, a VPC of that account, or nothing.
// It goes by the ledger and the config, so that an event about any other zone costs no call.
func (Kind) TouchedBy(w world.World, resource network.Place) plan.Touched {
	if !resource.IsGlobal() {
		return plan.Touched{}
	}
	var keys []link.Key
	if resource.ID.Kind() == network.KindVPC {
		for _, scope := range w.ScopesOf(resource.Account) {
			keys = append(keys, linksUnder(w, link.OwnerAt(scope.At(resource.ID)))...)
		}
		return plan.Touched{Links: keys}
	}
	keys = linksUnder(w, link.ZonesOf(resource.Account))
	for _, entry := range w.Config.Zones {
		if entry.Zone.Account == resource.Account {
			keys = append(keys, plan.KeysOf(forEntry(w, entry, nil))...)
		}
	}
	keys = list.Where(keys, func(key link.Key) bool { return resource.ID == "" || key.Zone == resource })
	return plan.Touched{Links: keys, VPCs: vpcsOfDeletedZones(w, keys)}
}

// vpcsOfDeletedZones returns those whose wishes may now name another zone, or be free to have one of that name.
func vpcsOfDeletedZones(w world.World, keys []link.Key) []network.Place {
	var vpcs []network.Place
	for _, key := range keys {
		if owner, _ := readZone(w, key.Zone); owner.Gone != "" {
			vpcs = append(vpcs, key.VPC())
		}
	}
	return vpcs
}

// linksUnder returns the zone links that the ledger lists under an owner.
func linksUnder(w world.World, owner link.Owner) []link.Key {
	var keys []link.Key
	for _, e := range w.EntriesOf(owner) {
		if e.Key.Zone.ID != "" {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// Exists reports whether a link's VPC is associated with its zone, whoever did that.
func (Kind) Exists(w world.World, key link.Key) (connection network.Place, exists bool) {
	return key.Zone, read(w, key).associated
}
