package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Zone is a simulated hosted zone. It has no records.
type Zone struct {
	network.Zone
	// Limit is its quota of VPCs.
	Limit int

	org        *Org
	exists     history[bool]
	tags       history[network.Tags]
	vpcs       history[[]zoneVPC]
	authorized history[[]zoneVPC]
	// busyUntil is when the zone takes its next change.
	busyUntil time.Time
}

// zoneVPC is an association or an authorization.
type zoneVPC struct {
	network.ZoneVPC
	madeBy Maker
}

func (v zoneVPC) String() string { return string(v.Region) + "/" + string(v.ID) }

// ZoneSpec describes a new zone. One with no VPCs is public.
type ZoneSpec struct {
	Account network.Account
	// Service, if set, is the AWS service that owns the zone in the place of an account.
	Service string
	ID      network.ID
	Name    string
	Tags    network.Tags
	VPCs    []network.ZoneVPC
}

// AddZone makes a hosted zone.
func (o *Org) AddZone(spec ZoneSpec) *Zone {
	o.serial++
	if spec.ID == "" {
		spec.ID = network.ID(fmt.Sprintf("Z0%016X", scramble(o.serial+o.Seed<<32)))
	}
	z := &Zone{org: o, Limit: o.Quotas.ZoneVPCs}
	if spec.Service == "" {
		o.Account(spec.Account)
	}
	z.Zone = network.Zone{Place: network.Global(spec.Account).At(spec.ID), Name: network.ZoneName(spec.Name), Private: len(spec.VPCs) > 0, Service: spec.Service}
	z.exists.set(o, true)
	z.tags.now = maps.Clone(spec.Tags)
	z.vpcs.now = each(spec.VPCs, func(vpc network.ZoneVPC) zoneVPC { return zoneVPC{vpc, ByOwner} })
	o.zones = append(o.zones, z)
	z.announce("CreateHostedZone", z.Account, object{"name": spec.Name}, object{"hostedZone": object{"id": "/hostedzone/" + z.ID}})
	return z
}

// AddZone makes a private zone in the VPC's account, with the VPC as its first. The tags are given as key, value, key, value.
func (v *VPC) AddZone(name string, tags ...string) *Zone {
	spec := ZoneSpec{Account: v.Account, Name: name, Tags: network.Tags{}, VPCs: []network.ZoneVPC{network.InZone(v.Place)}}
	for pair := range slices.Chunk(tags, 2) {
		spec.Tags[pair[0]] = pair[1]
	}
	return v.org.AddZone(spec)
}

// Zones returns every zone that exists, oldest first.
func (o *Org) Zones() []*Zone { return without(o.zones, func(z *Zone) bool { return !z.Exists() }) }

// Zones returns those that answer the VPC.
func (v *VPC) Zones() []*Zone {
	return without(v.org.Zones(), func(z *Zone) bool { return !z.Answers(v) })
}

// Exists reports whether the zone has not been deleted.
func (z *Zone) Exists() bool { return z.exists.now }

// Ref returns account/id, as a tag or the config would name the zone.
func (z *Zone) Ref() string { return z.String() }

// Tags returns the zone's tags, for reading.
func (z *Zone) Tags() network.Tags { return z.tags.now }

// VPCs returns those that are associated, deleted ones too.
func (z *Zone) VPCs() []network.ZoneVPC { return plain(z.vpcs.now) }

// Authorized returns the VPCs whose owners may associate them.
func (z *Zone) Authorized() []network.ZoneVPC { return plain(z.authorized.now) }

func plain(vpcs []zoneVPC) []network.ZoneVPC {
	return each(vpcs, func(v zoneVPC) network.ZoneVPC { return v.ZoneVPC })
}

// Answers reports whether the VPC is associated with the zone.
func (z *Zone) Answers(v *VPC) bool { return z.AssociatedBy(v) != "" }

// AssociatedBy returns who associated a VPC, or "".
func (z *Zone) AssociatedBy(v *VPC) Maker {
	if !z.Exists() {
		return ""
	}
	return makerOf(z.vpcs.now, network.InZone(v.Place))
}

func makerOf(vpcs []zoneVPC, vpc network.ZoneVPC) Maker {
	if i := slices.IndexFunc(vpcs, func(v zoneVPC) bool { return v.ZoneVPC == vpc }); i >= 0 {
		return vpcs[i].madeBy
	}
	return ""
}

// Tag sets a tag.
func (z *Zone) Tag(key, value string) *Zone {
	return z.retag(object{"addTags": []object{{"key": key, "value": value}}}, func(tags network.Tags) { tags[key] = value })
}

// Untag deletes a tag.
func (z *Zone) Untag(key string) *Zone {
	return z.retag(object{"removeTagKeys": []string{key}}, func(tags network.Tags) { delete(tags, key) })
}

func (z *Zone) retag(request object, edit func(network.Tags)) *Zone {
	tags := network.Tags{}
	maps.Copy(tags, z.tags.now)
	edit(tags)
	z.tags.set(z.org, tags)
	request["resourceType"] = "hostedzone"
	request["resourceId"] = z.ID
	z.announce("ChangeTagsForResource", z.Account, request, nil)
	return z
}

// Associate associates a VPC by hand, as both owners would.
func (z *Zone) Associate(v *VPC) error {
	err := z.associate(network.InZone(v.Place), ByOwner)
	if err == nil {
		z.announce("AssociateVPCWithHostedZone", v.Account, z.requestFor(v), nil)
	}
	return err
}

// Disassociate disassociates a VPC by hand, as the zone's owner.
func (z *Zone) Disassociate(v *VPC) error {
	err := z.disassociate(network.InZone(v.Place))
	if err == nil {
		z.announce("DisassociateVPCFromHostedZone", z.Account, z.requestFor(v), nil)
	}
	return err
}

// Authorize authorizes a VPC by hand.
func (z *Zone) Authorize(vpc network.ZoneVPC) { z.authorize(vpc, ByOwner) }

// Delete deletes the zone.
func (z *Zone) Delete() {
	z.exists.set(z.org, false)
	z.announce("DeleteHostedZone", z.Account, object{"id": z.ID}, nil)
}

func (z *Zone) authorize(vpc network.ZoneVPC, by Maker) {
	if makerOf(z.authorized.now, vpc) == "" {
		z.authorized.set(z.org, with(z.authorized.now, zoneVPC{vpc, by}))
	}
}

func (z *Zone) associate(vpc network.ZoneVPC, by Maker) error {
	for _, other := range z.org.Zones() {
		if other.Name == z.Name && makerOf(other.vpcs.now, vpc) != "" {
			return Error("ConflictingDomainExists", "The VPC %s is already associated with the hosted zone %s for %s.", vpc.ID, other.ID, z.Name)
		}
	}
	switch {
	case !z.Private:
		return Error("PublicZoneVPCAssociation", "%s is a public hosted zone.", z.ID)
	case len(z.vpcs.now) >= z.Limit:
		return Error("LimitsExceeded", "%s has the maximum number of VPCs.", z.ID)
	}
	z.vpcs.set(z.org, with(z.vpcs.now, zoneVPC{vpc, by}))
	return nil
}

func (z *Zone) disassociate(vpc network.ZoneVPC) error {
	switch {
	case makerOf(z.vpcs.now, vpc) == "":
		return Error("VPCAssociationNotFound", "%s is not associated with %s.", vpc.ID, z.ID)
	case len(z.vpcs.now) == 1:
		return Error("LastVPCAssociation", "%s is the last VPC of %s.", vpc.ID, z.ID)
	}
	z.vpcs.set(z.org, without(z.vpcs.now, func(v zoneVPC) bool { return v.ZoneVPC == vpc }))
	return nil
}

func (z *Zone) requestFor(v *VPC) object {
	return object{"hostedZoneId": z.ID, "vPC": object{"vPCId": v.ID, "vPCRegion": v.Region}}
}

// announce publishes an owner's call, in the one region where Route 53's are recorded.
func (z *Zone) announce(action string, caller network.Account, request, response object) {
	if z.org.onEvent != nil {
		in := network.Scope{Account: caller, Region: z.org.Region.Global()}
		z.org.trail(&Call{Service: ServiceRoute53, Action: action, Scope: in, Role: ownerRole, Session: ownerSession}, in, request, response)
	}
}

func (s *snapshot) zone(z *Zone) {
	*s = append(*s, fmt.Sprintf("%s %s in %s", z.ID, z.Name, z.Account))
	for key, value := range z.tags.now {
		*s = append(*s, fmt.Sprintf("%s tag %q=%q", z.ID, key, value))
	}
	addAll(s, z.ID, "answers", z.vpcs.now)
	addAll(s, z.ID, "authorizes", z.authorized.now)
}

func bareZoneID(id string) network.ID { return network.ID(strings.TrimPrefix(id, "/hostedzone/")) }
