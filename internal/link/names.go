package link

import (
	"maps"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// NamesOf returns the names of the ids in a link's key and in a text about it, from any of these sources.
func NamesOf(key Key, text string, sources ...network.Names) network.Names {
	text = strings.Join([]string{key.String(), string(key.VPC().ID), text}, " ")
	names := network.Names{}
	for _, source := range sources {
		names.Add(source.In(text))
	}
	return names
}

// Named is String with names beside the ids, as in "web in shop (111111111111/us-east-1/vpc-0abc1234)".
func (k Key) Named(names network.Names) string {
	var pairs []string
	for _, at := range k.Places() {
		own := names[string(at.ID)]
		if k.Subnet != "" {
			at = at.At(k.Subnet)
		}
		if k.Subnet != "" && own != "" {
			own = "a subnet of " + own
		}
		pairs = append(pairs, at.String(), named(at, own, names[string(at.Account)]))
	}
	if k.With != "" {
		pairs = append(pairs, k.With, names.Label(k.With))
	}
	return strings.NewReplacer(pairs...).Replace(k.String())
}

func named(at network.Place, own, account string) string {
	switch {
	case own != "" && account != "":
		return own + " in " + account + " (" + at.String() + ")"
	case own != "":
		return own + " (" + at.String() + ")"
	case account != "":
		return at.String() + " in " + account
	}
	return at.String()
}

// Legend gives those of the names that Named does not show, such as that of an OU in a reason. It is empty if there are none.
func (k Key) Legend(names network.Names) string {
	var labels []string
	for _, id := range slices.Sorted(maps.Keys(names)) {
		isPlace := slices.ContainsFunc(k.Places(), func(at network.Place) bool { return id == string(at.ID) || id == string(at.Account) })
		if !isPlace && id != k.With {
			labels = append(labels, id+" is "+names[id])
		}
	}
	return strings.Join(labels, ", ")
}
