package sandbox

import (
	"regexp"

	"github.com/peerage/peerage/internal/network"
)

// directory finds the resources of one growing list by name or id, so that loading takes time in proportion to the file.
type directory struct {
	indexed int
	byName  map[string][]resource
}

// allNamed returns the resources of a list that have that name or id. Each has its name by the time that the list is next searched.
func allNamed[T resource](l *loader, list *[]T, name string) []resource {
	d := l.directories[list]
	if d == nil {
		d = &directory{byName: map[string][]resource{}}
		l.directories[list] = d
	}
	for _, r := range (*list)[d.indexed:] {
		b := r.base()
		d.byName[string(b.ID)] = append(d.byName[string(b.ID)], r)
		if name := b.tagsAt(b.Scope, nil)["Name"]; name != "" {
			d.byName[name] = append(d.byName[name], r)
		}
	}
	d.indexed = len(*list)
	// An id wins over a name, because an owner may name one resource by the id of another.
	if found := d.byName[name]; len(found) > 1 {
		for _, r := range found {
			if idOf(r) == name {
				return []resource{r}
			}
		}
	}
	return d.byName[name]
}

// first returns the first resource of a list that has that name or id, or nil.
func first[T resource](l *loader, list *[]T, name string) (none T) {
	if found := allNamed(l, list, name); len(found) > 0 {
		return found[0].(T)
	}
	return none
}

// one returns the one resource of a list that has that name or id, or nil after an error.
func one[T resource](l *loader, list *[]T, w word, what string) T {
	if n := len(allNamed(l, list, w.text)); n != 1 {
		l.fail(w, "%q names %s %s; write the name or id of exactly one", w.text, pick(n == 0, "no", "more than one"), what)
	}
	return first(l, list, w.text)
}

// isUnread reports whether a word is the id of something that a snapshot refers to and lacks, because it could not be read or has gone.
func isUnread[T resource](l *loader, list *[]T, w word, kind network.Kind) bool {
	return l.copied && network.ID(w.text).Kind() == kind && len(allNamed(l, list, w.text)) == 0
}

func (l *loader) subnetOf(v *VPC, w word) *Subnet {
	if isUnread(l, &v.Subnets, w, network.KindSubnet) {
		return v.unseenSubnet(network.ID(w.text))
	}
	return one(l, &v.Subnets, w, "subnet of this VPC")
}

func (l *loader) groupOf(v *VPC, w word) *Group {
	if isUnread(l, &v.Groups, w, network.KindGroup) {
		return &Group{Resource: l.unseenAt(v.At(network.ID(w.text))), VPC: v}
	}
	return one(l, &v.Groups, w, "group of this VPC")
}

// fullName is ACCOUNT/REGION/ID. AWS leaves out the parts that it does not know, and repeats any id that a failed request named.
var fullName = regexp.MustCompile(`(?s)^(\d*)/([a-z0-9-]*)/(.*)$`)

// elsewhere reads the full name of a resource that is not in a list.
func elsewhere[T resource](l *loader, list *[]T, w word) (network.Place, bool) {
	m := fullName.FindStringSubmatch(w.text)
	if m == nil || len(allNamed(l, list, w.text)) > 0 {
		return network.Place{}, false
	}
	return network.Scope{Account: network.Account(m[1]), Region: network.Region(m[2])}.At(network.ID(m[3])), true
}

// anyVPC returns a VPC of the file, or one that is only named in full. After an error it returns nil.
func (l *loader) anyVPC(w word) *VPC {
	if at, ok := elsewhere(l, &l.vpcs, w); ok {
		return l.unseenVPC(at)
	}
	return one(l, &l.vpcs, w, "VPC")
}

// anyGateway is anyVPC for a gateway.
func (l *loader) anyGateway(w word) *Gateway {
	at, ok := elsewhere(l, &l.gateways, w)
	if !ok {
		return one(l, &l.gateways, w, "gateway")
	}
	if g := Find[*Gateway](l.Org, at.ID); g != nil && g.Place == at {
		return g
	}
	return &Gateway{Resource: l.unseenAt(at)}
}
