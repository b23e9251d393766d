package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

var (
	networkKeys = []string{"gateways", "destinations", "segments", "routes"}
	segmentKeys = []string{"associate", "propagate", "allow", "options"}
	optionKeys  = []string{"appliance", "dns", "ipv6", "securityGroups"}
	routeKeys   = []string{"table", "destination", "via", "blackhole"}

	parseWord = matching(`^\w[\w.-]{0,63}$`, "a name that a tag can hold: write 1 to 64 letters, digits, dots, dashes or underscores")
)

// named returns a mapping's entries under their names in lower case, sorted.
func named(n strictyaml.Node) []strictyaml.Entry {
	entries := n.Entries()
	seen := map[string]bool{}
	for i, e := range entries {
		name := strings.ToLower(strictyaml.Value(e.Key, parseWord))
		if seen[name] {
			e.Key.Fail("duplicate key %s, as letter case does not count in a name: keep only one", network.Quote(e.Name))
		}
		entries[i].Name = name
		seen[name] = true
	}
	slices.SortFunc(entries, func(a, b strictyaml.Entry) int { return cmp.Compare(a.Name, b.Name) })
	return entries
}

func (c *Config) readTransit(n strictyaml.Node) []Network {
	var networks []Network
	owners := map[network.ID]string{}
	for _, e := range named(n) {
		o := e.Value.Object(networkKeys)
		networks = append(networks, Network{
			Name:         e.Name,
			Gateways:     c.readGateways(o.Get("gateways"), e.Name, owners),
			Destinations: values(o.Get("destinations"), parseDestination),
			Segments:     c.readSegments(o.Need("segments")),
			Routes:       c.readRoutes(o.Get("routes")),
		})
	}
	return networks
}

// readGateways also records, in owners, the network that each gateway belongs to.
func (c *Config) readGateways(n strictyaml.Node, name string, owners map[network.ID]string) []network.Place {
	regions := map[network.Region]bool{}
	return strictyaml.Each(n, func(item strictyaml.Node) network.Place {
		ref := strictyaml.Value(item, c.byID(network.KindGateway))
		item.Check(c.CheckRef(ref, ref.Account))
		switch {
		case ref.Region == "":
			item.Fail("%s is not fully named: write ACCOUNT/REGION/%s or its ARN", ref, ref.ID)
		case c.external(ref.Account):
			item.Fail("the gateway's account, %s, is not managed: add it to accounts, even if it is the hub", ref.Account)
		case regions[ref.Region]:
			item.Fail("network %s already has a gateway in %s: keep one in each region, or add a network", name, ref.Region)
		case owners[ref.ID] != "":
			item.Fail("%s already belongs to network %s: add segments to that network instead", ref.ID, owners[ref.ID])
		}
		regions[ref.Region], owners[ref.ID] = true, name
		return network.Scope{Account: ref.Account, Region: ref.Region}.At(ref.ID)
	})
}

func (c *Config) readSegments(n strictyaml.Node) []Segment {
	var segments []Segment
	for _, e := range named(n) {
		segments = append(segments, c.readSegment(e.Name, e.Value))
	}
	if segments == nil {
		n.Fail("a network needs a segment: add one such as default: {allow: [ACCOUNT]}")
	}
	return segments
}

func (c *Config) readSegment(name string, n strictyaml.Node) Segment {
	o := n.Object(segmentKeys)
	options := o.Get("options").Object(optionKeys)
	segment := Segment{
		Name:      name,
		Associate: strictyaml.ValueOr(o.Get("associate"), parseGatewayTable, name),
		Propagate: values(o.Get("propagate"), parseGatewayTable),
		Allow:     values(o.Get("allow"), c.principal(ParseConsent)),
		Options: network.AttachmentOptions{
			Appliance:      strictyaml.ValueOr(options.Get("appliance"), ParseBool, false),
			DNS:            strictyaml.ValueOr(options.Get("dns"), ParseBool, true),
			IPv6:           strictyaml.ValueOr(options.Get("ipv6"), ParseBool, false),
			SecurityGroups: strictyaml.ValueOr(options.Get("securityGroups"), ParseBool, true),
		},
	}
	if !o.Get("propagate").Given() {
		segment.Propagate = []string{segment.Associate}
	}
	return segment
}

func (c *Config) readRoutes(n strictyaml.Node) []StaticRoute {
	type slot struct {
		table       string
		destination netip.Prefix
	}
	lines := map[slot]int{}
	return strictyaml.Each(n, func(item strictyaml.Node) StaticRoute {
		o := item.Object(routeKeys)
		route := StaticRoute{
			Table:       strictyaml.Value(o.Need("table"), parseGatewayTable),
			Destination: strictyaml.Value(o.Need("destination"), network.ParseRange),
			Via:         strictyaml.ValueOr(o.Get("via"), c.byID(network.KindVPC), network.Ref{}),
			Blackhole:   strictyaml.ValueOr(o.Get("blackhole"), ParseBool, false),
		}
		if route.Blackhole == (route.Via.ID != "") {
			item.Fail("a route has one target: write either via: VPC or blackhole: true")
		}
		key := slot{route.Table, route.Destination}
		if line, repeat := lines[key]; repeat {
			item.Fail("line %d already routes %s in table %s: keep one route", line, route.Destination, network.Quote(route.Table))
		}
		lines[key] = item.Line()
		return route
	})
}

func parseDestination(text string) (network.Destination, error) {
	if strings.HasPrefix(network.Fold(text), "pl-") {
		id, err := network.ParseID(text, network.KindPrefixList)
		return network.Destination{List: id}, err
	}
	prefix, err := network.ParseRange(text)
	return network.To(prefix), err
}

// parseGatewayTable reads a table's id, or its Name tag, which matches exactly.
func parseGatewayTable(text string) (string, error) {
	if text == "" {
		return "", fmt.Errorf("the value is empty: write a table's Name tag or its %s id", network.KindGatewayTable)
	}
	if id, err := network.ParseID(text); err == nil {
		id, err = network.ParseID(string(id), network.KindGatewayTable)
		return string(id), err
	}
	return ParseName(text)
}
