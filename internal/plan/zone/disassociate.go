package zone

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/plan"
)

// Restrict deletes an authorization of ours. While it stands, the VPC's owner could associate with no further consent.
func (l zoneLink) Restrict() {
	if l.Own.Claimed(l.authorization()) && l.Manages(l.zone.Scope) {
		l.deleteAuthorization(l.authorization())
	}
	// A call that never took effect must not make ours what an owner associates later.
	claim, _ := l.Own.Claim(l.association())
	if claim.Stage == link.Pending && !l.associated && l.associatedErr == nil && !l.Own.Young(claim.Resource) {
		l.Drop(claim)
	}
}

// Retirers says how the link is taken down.
func (l zoneLink) Retirers() plan.Retirers {
	return plan.Retirers{
		link.ZoneAssociation:   l.retireAssociation,
		link.ZoneAuthorization: l.retireAuthorization,
	}
}

func (l zoneLink) retireAuthorization(c link.Claim) error {
	l.deleteAuthorization(c.Resource)
	return nil
}

// deleteAuthorization needs no read, because the call takes one that is gone for deleted.
func (l zoneLink) deleteAuthorization(authorization link.Resource) {
	l.Change(link.Change{
		Op: link.Remove, Resource: authorization, Phase: link.PhaseDisconnect, Peer: l.vpc.Place,
		Because: "an authorization is needed only for the moment of associating",
	})
}

// retireAssociation has the call made by the account that has shown the association. Only the zone's can remove a deleted VPC.
func (l zoneLink) retireAssociation(c link.Claim) error {
	switch {
	case l.associatedErr != nil:
		return l.associatedErr
	case !l.associated && l.owner.Gone != "":
		l.Drop(c)
	case !l.associated:
		l.DropOnceSettled(c)
	case l.detail != nil && len(l.detail.VPCs) == 1:
		return fmt.Errorf("%s is the last VPC of %s, and Route 53 does not let that one go. Have the zone's owner associate another VPC or delete the zone, "+
			"or give the association up with: peerage release %s", l.vpc.Place, l.zone.Label(), l.ID)
	default:
		change := link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: c.Target}
		if l.detail != nil {
			change.By = l.zone.Scope
		}
		l.Change(change)
	}
	return nil
}
