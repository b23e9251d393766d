package sandbox

import (
	"regexp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

var (
	// domainName has backslashes because Route 53 writes an unusual character as an octal escape.
	domainName = regexp.MustCompile(`^(\.|([0-9a-z_\\-]{1,63}\.)*[0-9a-z_\\-]{1,63}\.?)$`)
	// regionAndVPC is how Route 53 names a VPC. An account may stand before it, as elsewhere in the file.
	regionAndVPC = regexp.MustCompile(`^(?:\d{12}/)?([a-z0-9-]*)/(vpc-\w+)$`)
)

// zoneIndex has what the zones so far have taken, so that loading takes time in proportion to the file.
type zoneIndex struct {
	ids   map[network.ID]bool
	names map[nameInVPC]bool
}

type nameInVPC struct {
	name string
	vpc  network.ZoneVPC
}

func (l *loader) addZones(entries []fileZone) {
	taken := zoneIndex{ids: map[network.ID]bool{}, names: map[nameInVPC]bool{}}
	build(l, entries, func(f fileZone) { l.addZone(f, taken) })
}

func (l *loader) addZone(f fileZone, taken zoneIndex) {
	spec := ZoneSpec{
		Name: l.zoneName(f.Name), ID: l.zoneID(f.ID), Account: l.zoneOwner(f), Service: f.Service.text,
		Tags: l.tags(f.Tags), VPCs: l.zoneVPCs(f.VPCs),
	}
	if taken.ids[spec.ID] {
		l.fail(f.ID, "%s is used twice; give each zone its own id", spec.ID)
	}
	public := l.flag(f.Public, false)
	authorized := l.zoneVPCs(f.Authorized)
	quota := l.zoneQuota(f.Quota)
	if !l.copied {
		l.checkZone(f, public, quota)
		l.checkRivals(f, spec, taken)
	}
	if l.failed() {
		return
	}
	z := l.AddZone(spec)
	z.Private = !public // a snapshot lacks the VPCs of a zone that could not be read
	z.Limit = quota
	z.authorized.now = each(authorized, func(vpc network.ZoneVPC) zoneVPC { return zoneVPC{vpc, ByOwner} })
	taken.ids[z.ID] = true
}

func (l *loader) zoneName(w word) string {
	if l.copied && w.text != "" {
		return w.text
	}
	return l.match(w, domainName, "", "a domain name such as db.internal")
}

// zoneID returns no id for a missing one.
func (l *loader) zoneID(w word) network.ID {
	if id := network.ID(w.text); id == "" || (l.copied && id.Kind() == network.KindZone) {
		return id
	}
	id, err := network.ParseZoneID(w.text)
	if err != nil {
		l.fail(w, "%q is not valid; write a hosted zone's id such as Z0ABC, or leave the id out", w.text)
	}
	return id
}

// zoneOwner returns no account for a service's zone.
func (l *loader) zoneOwner(f fileZone) network.Account {
	if f.Service.text != "" {
		if f.Account.text != "" {
			l.fail(f.Account, "a zone belongs to an account or to a service; remove one of the two keys")
		}
		return ""
	}
	account := l.account(f.Account, "")
	if l.copied { // a snapshot lists all of its organization's accounts
		l.outsider(account)
	} else {
		l.noteAccount(account)
	}
	return account
}

func (l *loader) zoneQuota(w word) int {
	if w.text == "" {
		return l.Quotas.ZoneVPCs
	}
	quota := l.number(w, 32)
	if quota < 1 {
		l.fail(w, "%q is not valid; write how many VPCs the zone may have, such as 500", w.text)
		return l.Quotas.ZoneVPCs
	}
	return int(quota)
}

func (l *loader) zoneVPCs(words []word) (vpcs []network.ZoneVPC) {
	seen := map[network.ZoneVPC]bool{}
	for _, w := range words {
		vpc := l.zoneVPC(w)
		if seen[vpc] {
			l.fail(w, "%q is listed twice; remove one", w.text)
		}
		seen[vpc] = true
		vpcs = append(vpcs, vpc)
	}
	return vpcs
}

// zoneVPC reads the name or id of a VPC of the file, or the region and id of one that is deleted or unseen.
func (l *loader) zoneVPC(w word) network.ZoneVPC {
	if len(allNamed(l, &l.vpcs, w.text)) == 0 {
		return l.zoneVPCElsewhere(w)
	}
	return network.InZone(one(l, &l.vpcs, w, "VPC").Place)
}

func (l *loader) zoneVPCElsewhere(w word) network.ZoneVPC {
	m := regionAndVPC.FindStringSubmatch(strings.ToLower(w.text))
	if m == nil {
		l.fail(w, "%q names no VPC; write the name or id of one under vpcs, or REGION/ID for one that is deleted or is not in the file", w.text)
		return network.ZoneVPC{}
	}
	vpc := network.ZoneVPC{Region: network.Region(m[1]), ID: network.ID(m[2])}
	switch known := Find[*VPC](l.Org, vpc.ID); {
	case l.copied:
	case !regionName.MatchString(m[1]) || !l.isID(m[2]):
		l.fail(w, "%q is not valid; write a region and a VPC's id, such as eu-west-1/vpc-0abc1234", w.text)
	case known != nil && known.Region != vpc.Region:
		l.fail(w, "%s is in %s; correct the region", vpc.ID, known.Region)
	}
	return vpc
}

// checkZone refuses what Route 53 would.
func (l *loader) checkZone(f fileZone, public bool, quota int) {
	named := slices.Concat(f.VPCs, f.Authorized)
	switch {
	case public && len(named) > 0:
		l.fail(named[0], "a public zone takes no VPC; remove its vpcs and authorized, or remove public")
	case !public && len(f.VPCs) == 0:
		l.fail(f.Name, "a private zone has at least one VPC; list it under the zone's vpcs, or write public: true")
	case len(f.VPCs) > quota:
		l.fail(f.VPCs[quota], "the zone is over its quota of %d VPCs; remove some, or write a higher quota", quota)
	}
}

// checkRivals refuses a second zone of one name on a VPC, and notes the name as taken.
func (l *loader) checkRivals(f fileZone, spec ZoneSpec, taken zoneIndex) {
	name := network.ZoneName(spec.Name)
	for i, vpc := range spec.VPCs {
		if taken.names[nameInVPC{name, vpc}] {
			l.fail(f.VPCs[i], "%q has another zone named %s, and a VPC can have only one zone of a name; take it off one of them", f.VPCs[i].text, name)
		}
		taken.names[nameInVPC{name, vpc}] = true
	}
}
