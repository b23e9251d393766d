package config

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

// The checks here refuse a network whose tables could not do all that its keys promise.

func checkPeering(n Network, peer strictyaml.Node) {
	if n.Arrivals == "" {
		return
	}
	if id, found := list.Find(n.Tables(), IsTableID); found && n.Peered() {
		peer.Fail("%s is on one gateway only, and peered gateways need the same tables: name it by its Name tag", id)
	}
	for _, s := range n.Segments {
		if s.Associate == n.Arrivals {
			peer.Fail("table %s is segment %s's, and the table for arrivals reaches every VPC: name one of its own, as in peer: {table: arrivals}", network.Quote(n.Arrivals), s.Name)
		}
	}
}

// checkForwarders checks a segment's `egress` and `inspect`. tableID is the network's idAmongNames.
func checkForwarders(n Network, s Segment, keys strictyaml.Object, tableID string) {
	checkNamed(n, s, s.Egress, keys.Get("egress"))
	checkNamed(n, s, s.Inspect, keys.Get("inspect"))
	for _, other := range n.Segments {
		if other.Name == s.Name || other.Associate != s.Associate {
			continue
		}
		for _, key := range []struct{ name, ours, theirs string }{{"egress", s.Egress, other.Egress}, {"inspect", s.Inspect, other.Inspect}} {
			if key.ours != "" && key.ours != key.theirs {
				keys.Get(key.name).Fail("segment %s uses table %s too, so it needs the same %s: add that, or give it a table of its own", other.Name, network.Quote(s.Associate), key.name)
			}
		}
	}
	appliance := keys.Get("options").Object(optionKeys).Get("appliance")
	if n.IsFirewall(s.Name) && !appliance.Empty() && !s.Options.Appliance {
		appliance.Fail("segment %s inspects others, and without appliance mode replies would miss the firewall: take this key out", s.Name)
	}
	if n.IsFirewall(s.Name) && s.Inspect != "" && loopFrom(n, s.Name, s.Inspect) == nil {
		keys.Get("inspect").Fail("segment %s inspects others, so its own traffic cannot be told from theirs: take this key out", s.Name)
	}
	checkEgressBesideInspection(n, s, keys.Get("egress"))
	if s.Inspect != "" && tableID != "" {
		keys.Get("inspect").Fail("%s may be a table that the network also names by its Name tag, and could then skip the firewall: name all tables in one way", tableID)
	}
}

// idAmongNames returns the id of a table, if the network names some by their ids and others by their Name tags.
func idAmongNames(n Network) string {
	tables := n.Tables()
	if ids := list.Where(tables, IsTableID); len(ids) > 0 && len(ids) < len(tables) {
		return ids[0]
	}
	return ""
}

// checkNamed checks the segment that a key of another names.
func checkNamed(n Network, from Segment, name string, key strictyaml.Node) {
	if name == "" {
		return
	}
	named, found := n.Segment(name)
	sharer, shared := list.Find(n.Segments, func(s Segment) bool { return s.Name != name && s.Associate == named.Associate })
	loop := loopFrom(n, from.Name, name)
	switch {
	case !found:
		key.Fail("network %s has no segment %s: write one of %s, or add it", n.Name, network.Quote(name), list.Text(segmentsBut(n, from.Name)))
	case name == from.Name:
		key.Fail("segment %s names itself: name the segment of the VPC that is to forward its traffic", name)
	case loop != nil:
		key.Fail("segments %s -> %s form a loop, so no packet would get out: take one of these keys out", from.Name, strings.Join(loop, " -> "))
	case shared:
		key.Fail("segment %s shares table %s with segment %s, which would reach every VPC that it serves: give it a table of its own", name, network.Quote(named.Associate), sharer.Name)
	}
}

func segmentsBut(n Network, except string) []string {
	var names []string
	for _, s := range n.Segments {
		if s.Name != except {
			names = append(names, s.Name)
		}
	}
	return names
}

// loopFrom follows `egress` and `inspect` from the segment `first`, and returns the way to `start` if there is one.
func loopFrom(n Network, start, first string) []string {
	seen := map[string]bool{"": true}
	ways := [][]string{{first}}
	for i := 0; i < len(ways); i++ { // it grows
		last := ways[i][len(ways[i])-1]
		if last == start {
			return ways[i]
		}
		if s, found := n.Segment(last); found && !seen[last] {
			seen[last] = true
			ways = append(ways, append(slices.Clip(ways[i]), s.Egress), append(slices.Clip(ways[i]), s.Inspect))
		}
	}
	return nil
}

// checkEgressBesideInspection is needed because replies from the internet skip the firewall, as the
// requests did. So nothing that has to be inspected may come to a segment by its egress VPC's table.
func checkEgressBesideInspection(n Network, s Segment, key strictyaml.Node) {
	out, found := n.Segment(s.Egress)
	if !found || s.Egress == s.Inspect {
		return
	}
	inspected := s.Inspect != "" || out.Inspect != ""
	switch {
	case s.Inspect != "" && n.IsFirewall(out.Name):
		key.Fail("segment %s inspects others, whose packets would then skip %s: use one segment for both keys, or an egress segment that inspects nobody", out.Name, s.Inspect)
	case inspected && slices.Contains(out.Propagate, s.Associate):
		key.Fail("segment %s propagates to table %s, and that flow could not pass the firewall both ways: take the table out of its propagate", out.Name, network.Quote(s.Associate))
	}
}
