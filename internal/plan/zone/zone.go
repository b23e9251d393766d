// Package zone plans the association of one VPC with one private hosted zone.
//
// Across accounts that takes three calls: the zone's owner authorizes the VPC, the VPC's owner associates it, and the
// zone's owner deletes the authorization. Neither thing has an id or tags, so only the claims say that they are ours.
package zone

import (
	"errors"
	"fmt"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that has a hosted zone answer a VPC.
type Kind struct{}

// zoneLink is one such link.
type zoneLink struct {
	*plan.Builder
	reading
	// seats are the VPC's attachments, if a segment may have a say.
	seats []seat
	// asking is what the VPC's tags say of the zone, allowing what the zone's say of the VPC, and declaration what the config says.
	asking      world.Stance
	allowing    world.Stance
	declaration declaration
}

// reading is what AWS shows of a link's VPC and zone.
type reading struct {
	vpc world.End
	// owner is the zone as a party, with its tags.
	owner world.End
	// zone lacks its name if neither account shows it.
	zone network.Zone
	// detail is nil unless the zone's own account has shown it.
	detail *network.ZoneDetail
	// associated says that the zone answers the VPC, unless associatedErr says why that is not known.
	associated    bool
	associatedErr error
}

// Plan plans an association.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	l := zoneLink{Builder: b, reading: read(b.World, b.Key)}
	l.seats = l.readSeats()
	l.asking = l.readAsking()
	l.allowing = b.Allowing(l.owner, l.vpc.Party, b.Record.Memory.BadTags)
	l.declaration = l.readDeclaration()
	switch {
	case l.associated:
		b.Memory.Connection = string(l.zone.ID)
	case l.associatedErr == nil:
		b.Memory.Connection = ""
	}
	outcome := b.CarryOut(b.Judge(l.request()), l)
	l.waitWithAttachment()
	return outcome
}

// read goes by the zone's account, where one call shows every VPC. If that does not show the zone, it asks the VPC's account.
func read(w world.World, key link.Key) reading {
	r := reading{vpc: w.LinkEnd(key.VPC()), zone: network.Zone{Place: key.Zone}}
	r.owner, r.detail = readZone(w, key.Zone)
	switch {
	case r.detail != nil:
		r.zone = r.detail.Zone
		r.associated = r.detail.Has(key.VPC())
	case errors.Is(r.owner.Err, facts.ErrUnread):
		r.associatedErr = r.owner.Err
	case r.vpc.Reachable():
		r.readFromVPC(w)
	case r.owner.Gone == "":
		r.associatedErr = whyUnreachable(r.owner)
	}
	return r
}

func readZone(w world.World, at network.Place) (owner world.End, detail *network.ZoneDetail) {
	owner = w.Party(at)
	if !owner.Reachable() {
		return owner, nil
	}
	detail, err := w.Facts.Zone(at)
	tags, tagsErr := w.Facts.ZoneTags(at)
	switch {
	case err != nil:
		owner.Err = err
	case detail == nil:
		owner.Gone = fmt.Sprintf("the hosted zone %s does not exist", at)
	case tagsErr != nil:
		owner.Err = tagsErr
	default:
		owner.Tags = intent.ParseZone(w.Config, at.Account, tags)
	}
	return owner, detail
}

func (r *reading) readFromVPC(w world.World) {
	zones, err := w.Facts.VPCZones(r.vpc.Place)
	listed, found := list.Find(zones, func(z network.Zone) bool { return z.Place == r.zone.Place })
	r.associatedErr = err
	if !found {
		return
	}
	r.zone = listed
	r.associated = true
	if r.owner.Gone != "" && w.Manages(r.owner.Scope) { // what is gone goes with no grace, so both accounts have to agree on that
		r.owner.Gone = ""
		r.owner.Err = fmt.Errorf("account %s does not show the hosted zone %s, although %s still lists it", r.zone.Account, r.zone.ID, r.vpc.Place)
	}
}

// whyUnreachable returns nil for a side that can be entered and read, or that is gone.
func whyUnreachable(side world.End) error {
	if side.Err == nil && !side.Managed {
		return fmt.Errorf("%s is not managed. Add it to the config", side.Scope)
	}
	return side.Err
}
