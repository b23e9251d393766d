package snapshot

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

// hidden stands for a value of which Peerage needs to know only that it is another.
const hidden = "(hidden)"

// neededTags are the tags, other than its own, that Peerage compares with those of each kind of resource.
// Each is written in the config, in the ledger or in one of Peerage's tags, so keeping it gives nothing more away.
type neededTags struct{ onVPCs, onSubnets, onConnections tagSet }

// tagSet has the values of each key.
type tagSet map[string]map[string]bool

func (s tagSet) add(key, value string) {
	if s[key] == nil {
		s[key] = map[string]bool{}
	}
	s[key][value] = true
}

func (s tagSet) addSelector(selector network.Selector) {
	for _, tag := range selector {
		s.add(tag.Key, tag.Value)
	}
}

func (s tagSet) addTags(tags network.Tags) {
	for key, value := range tags {
		s.add(key, value)
	}
}

func tagsNeededBy(s Source) neededTags {
	n := neededTags{tagSet{}, tagSet{}, tagSet{}}
	n.onConnections.addTags(s.Config.Tags)
	for _, p := range slices.Concat(s.Config.Peerings, s.Declared) {
		for _, side := range []config.Side{p.Requester, p.Accepter} {
			n.onVPCs.addSelector(side.VPC.Selector)
			n.addOptions(side.Options)
		}
	}
	for _, ref := range slices.Concat(s.Config.Meshes...) {
		n.onVPCs.addSelector(ref.Selector)
	}
	for _, entry := range s.Config.Zones {
		for _, ref := range entry.VPCs {
			n.onVPCs.addSelector(ref.Selector)
		}
	}
	for _, r := range s.Readings {
		for _, vpc := range r.vpcs {
			n.addWishes(intent.ParseVPC(s.Config, vpc.Scope, vpc.Tags))
		}
	}
	for _, record := range s.Records {
		for _, selector := range record.Memory.Selectors { // they tell whose change withdrew a link
			n.onVPCs.addSelector(selector)
		}
		for _, claim := range record.Claims {
			n.onConnections.addTags(claim.Tags)
		}
	}
	return n
}

func (n neededTags) addWishes(vpc intent.VPC) {
	for _, peer := range vpc.Peers {
		n.onVPCs.addSelector(peer.Ref.Selector)
	}
	for _, options := range vpc.Options {
		n.addOptions(options)
	}
}

func (n neededTags) addOptions(options config.Options) {
	n.onSubnets.addSelector(options.Subnets.Selector)
	n.onConnections.addTags(options.Tags)
	if options.Name != "" {
		n.onConnections.add("Name", options.Name)
	}
}

// keep returns Peerage's own tags, those in the set, and those with the keys that are shown to people.
func (s tagSet) keep(tags network.Tags, shown ...string) network.Tags {
	kept := network.Tags{}
	maps.Copy(kept, intent.Meant(tags))
	for key, value := range tags {
		_, meant := kept[key]
		switch {
		case meant:
		case s[key][value], slices.Contains(marks, key), slices.Contains(shown, key):
			kept[key] = value
		case s[key] != nil:
			kept[key] = hidden
		}
	}
	return kept
}

// marks are the keys that Peerage and its stack write.
var marks = []string{network.LinkTag, network.StatusTag, config.NetworkTag}

// noTags is for a resource that nothing selects.
var noTags tagSet
