package intent

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// Stray is a VPC's key, or a near miss of one, on a subnet or a security group.
// CDK, Terraform's default_tags and most VPC modules copy a VPC's tags there.
type Stray struct {
	// Source is the key as it is written on a VPC.
	Source
	// Narrows says that on the VPC, the tag would have taken access away.
	Narrows bool
}

// Strays returns the VPC keys among the tags of a subnet or group, in the order of the keys as they were typed.
func Strays(tags network.Tags) []Stray {
	if !TakesPart(tags) {
		return nil
	}
	var strays []Stray
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if source, isVPCKey := asVPCKey(key); isVPCKey {
			strays = append(strays, Stray{Source: source, Narrows: narrows(source.Name, tags[key])})
		}
	}
	return strays
}

// IsCopyOf reports whether a VPC with these tags has the key itself, with whatever value.
func (s Stray) IsCopyOf(vpc network.Tags) bool {
	for key := range vpc {
		if source, isVPCKey := asVPCKey(key); isVPCKey && source == s.Source {
			return true
		}
	}
	return false
}

// asVPCKey returns the VPC key that a key is, or nearly is.
func asVPCKey(key string) (source Source, isVPCKey bool) {
	meant, found := resembles(key)
	if !found || !slices.Contains(onVPC.names, meant.name) {
		return Source{}, false
	}
	return Source{Key: meant.key(), Name: meant.name, Label: printable(network.Fold(meant.label))}, true
}

// narrows reports whether a VPC's tag takes access away. A peerage:enabled that cannot be understood may have been meant to.
func narrows(name Name, value string) bool {
	if name != NameEnabled {
		return name == NameSubnets || name == NameCIDRs
	}
	enabled, err := config.ParseBool(value)
	return network.Trim(value) != "" && (err != nil || !enabled)
}

// withoutStrays returns the tags of a subnet or group that are not VPC keys.
func withoutStrays(tags network.Tags) network.Tags {
	rest := maps.Clone(tags)
	maps.DeleteFunc(rest, func(key, _ string) bool {
		_, isVPCKey := asVPCKey(key)
		return isVPCKey
	})
	return rest
}
