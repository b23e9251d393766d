package zone

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

func (l zoneLink) association() link.Resource {
	return link.Resource{Type: link.ZoneAssociation, Of: l.vpc.Place, In: l.zone.ID}
}

func (l zoneLink) authorization() link.Resource {
	return link.Resource{Type: link.ZoneAuthorization, Of: l.zone.Place}
}

// Build names the association. It never names an authorization that has done its work, so pruning deletes that.
func (l zoneLink) Build() (plan.Outcome, error) {
	l.rememberSegment()
	if err := cmp.Or(whyUnreachable(l.vpc), whyUnreachable(l.owner), l.vpc.CheckTags(), l.checkZoneTags(), l.owner.CheckTags()); err != nil {
		return plan.Outcome{}, err
	}
	for _, problem := range l.owner.Tags.Problems {
		l.Note(l.association(), world.BadTag(l.zone.Place, problem).Error())
	}
	l.checkDNS()
	if !l.associated {
		return plan.Outcome{}, l.associate()
	}
	l.Have(l.association(), string(l.zone.ID))
	return plan.Outcome{}, nil
}

func (l zoneLink) rememberSegment() {
	switch {
	case l.declaration.Is == policy.Unknown:
	case l.declaration.seat != nil:
		l.Memory.Segment = l.declaration.seat.segment
	default:
		l.Memory.Segment = ""
	}
}

// checkZoneTags returns the VPC's first bad peerage:zones tag. That may have been meant for a zone which would clash with this one.
func (l zoneLink) checkZoneTags() error {
	if problem, found := list.Find(l.vpc.Tags.Problems, func(p intent.Problem) bool { return p.Name == intent.NameZones }); found {
		return world.BadTag(l.vpc.Place, problem)
	}
	return nil
}

// checkDNS is needed because Route 53 associates a VPC that cannot use the zone, and says nothing.
func (l zoneLink) checkDNS() {
	attributes, err := l.Facts.DNS(l.vpc.Place)
	switch {
	case err != nil:
		l.DoWithout(err)
	case !attributes.Hostnames || !attributes.Support:
		const command = "aws ec2 modify-vpc-attribute --region %s --vpc-id %s --enable-dns-%s"
		l.Problem("%s gets no answer from the zone until it has both enableDnsSupport and enableDnsHostnames. Its owner can run: %s, and then: %s",
			l.vpc.Place, fmt.Sprintf(command, l.vpc.Region, l.vpc.ID, "support"), fmt.Sprintf(command, l.vpc.Region, l.vpc.ID, "hostnames"))
	}
}

func (l zoneLink) associate() error {
	change := link.Change{Op: link.Add, Resource: l.association(), Phase: link.PhaseAccept, Target: string(l.zone.ID), Because: l.because()}
	if err := cmp.Or(l.checkAttached(), l.checkRepairs(change)); err != nil {
		return err
	}
	others, err := l.Facts.VPCZones(l.vpc.Place)
	if err := cmp.Or(err, l.checkName(others), l.checkRoom(), l.authorize()); err != nil {
		return err
	}
	for _, other := range others {
		if note := overlapNote(l.zone, other); note != "" {
			l.Note(change.Resource, note)
		}
	}
	l.Replan() // the link is connected once a read shows that
	return l.AddEssential(change)
}

func (l zoneLink) because() string {
	if seat := l.declaration.seat; seat != nil {
		return "`zones` of segment " + seat.segment + " in the config"
	}
	return ""
}

// checkAttached has a segment's zone wait until the VPC can reach what the zone's records point at.
func (l zoneLink) checkAttached() error {
	seat := l.declaration.seat
	if seat == nil || l.ownersAgree() {
		return nil
	}
	reason := fmt.Sprintf("the zones of segment %s wait until link %s is connected", seat.segment, seat.Key.ID())
	switch {
	case !seat.wasConnected() || seat.Lease.Abandoned(l.Now):
		return plan.FreezeAs(link.Waiting, reason)
	case seat.Lease.Active(l.Now):
		return plan.FreezeAs(link.Working, reason)
	}
	return nil
}

// ownersAgree reports whether the VPC's own tag would get it the zone, with no word from the config's `zones`.
func (l zoneLink) ownersAgree() bool {
	byRule, _ := l.RulesOfPolicy().Find(config.Allow, l.vpc.Party, l.owner.Party)
	return l.asking.Asks == policy.Yes && max(l.allowing.Allows, byRule) == policy.Yes
}

func (l zoneLink) checkRepairs(change link.Change) error {
	if !l.Own.IsRepair(change) || !l.Own.OutOfRepairs(change.Resource) {
		return nil
	}
	return fmt.Errorf("%s was disassociated from %s again after %d repairs within an hour, so that is taken to be another tool's doing. "+
		"Terraform's aws_route53_zone removes every VPC that it does not list: give it lifecycle { ignore_changes = [vpc] }. "+
		"Peerage tries again when the hour is over", l.vpc.Place, l.zone.Label(), l.Own.Repairs(change.Resource))
}

// checkName returns an error if the VPC has another zone of this one's name.
func (l zoneLink) checkName(others []network.Zone) error {
	rival, found := list.Find(others, func(z network.Zone) bool { return z.Name == l.zone.Name && z.ID != l.zone.ID })
	if !found {
		return nil
	}
	fix := "Disassociate that one, or stop asking for this one"
	theirs := l.RecordOf(link.InZone(l.vpc.Place, rival.Place))
	l.LoseTo(theirs.Key)
	if theirs.Memory.Removal != nil && len(theirs.Claims) > 0 {
		fix = fmt.Sprintf("Link %s is removing that one, and this one then takes its place", theirs.Key.ID())
	}
	return fmt.Errorf("%s has the zone %s already, and a VPC can have only one zone of a name. %s", l.vpc.Place, describe(rival), fix)
}

// checkRoom reads the zone's own quota only once it has reached the usual one.
func (l zoneLink) checkRoom() error {
	if len(l.detail.VPCs) < network.UsualZoneQuota {
		return nil
	}
	limit, err := l.Facts.ZoneLimit(l.zone.Place)
	if err != nil || len(l.detail.VPCs) < limit {
		return err
	}
	return fmt.Errorf("%s has reached Route 53's quota of %d VPCs for one hosted zone, which counts deleted ones too. "+
		"Disassociate some, ask AWS to raise it, or use a Route 53 Profile", l.zone.Label(), limit)
}

// authorize plans an authorization together with its deletion, so that it goes even if the association is refused.
// One that the zone's owner has made is used, and left alone.
func (l zoneLink) authorize() error {
	if l.vpc.Account == l.zone.Account {
		return nil
	}
	authorized, err := l.Facts.ZoneAuthorizations(l.zone.Place)
	if err != nil {
		return err
	}
	exists := slices.Contains(authorized, network.InZone(l.vpc.Place))
	if !exists {
		l.Change(link.Change{Op: link.Add, Resource: l.authorization(), Phase: link.PhaseRequest, Peer: l.vpc.Place, Because: l.because()})
	}
	if !exists || l.Own.Claimed(l.authorization()) {
		l.Want(l.authorization())
		l.deleteAuthorization(l.authorization())
	}
	return nil
}

// overlapNote says which of a VPC's answers change, if the new zone is a parent or a child of one that it has.
func overlapNote(added, had network.Zone) string {
	switch {
	case added.IsBelow(had):
		return fmt.Sprintf("%s is a child of %s, which the VPC has. The longer name wins, so the VPC stops getting that zone's records for %s and below",
			network.AsWord(added.Name), describe(had), network.AsWord(added.Name))
	case had.IsBelow(added):
		return fmt.Sprintf("%s is a parent of %s, which the VPC has and which keeps its names. Any other name below %s that has no record in the new zone stops resolving",
			network.AsWord(added.Name), describe(had), network.AsWord(added.Name))
	}
	return ""
}

func describe(zone network.Zone) string {
	if zone.Service != "" {
		return zone.Label() + " of " + network.AsWord(zone.Service)
	}
	return zone.Label()
}
