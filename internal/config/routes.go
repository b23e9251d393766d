package config

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

func (c *Config) readRoutes(routes strictyaml.Node, n Network) []StaticRoute {
	type slot struct {
		table       string
		destination netip.Prefix
		region      network.Region
	}
	lines := map[slot]int{}
	return strictyaml.Each(routes, func(item strictyaml.Node) StaticRoute {
		route := c.readRoute(item, n)
		for _, region := range list.Where(c.Regions, route.IsFor) {
			key := slot{route.Table, route.Destination, region}
			if line, taken := lines[key]; taken {
				item.Fail("line %d already routes %s in table %s: keep one route, or give each its own region", line, route.Destination, network.Quote(route.Table))
			}
			lines[key] = item.Line()
		}
		return route
	})
}

func (c *Config) readRoute(item strictyaml.Node, n Network) StaticRoute {
	o := item.Object(routeKeys)
	route := StaticRoute{
		Table:       strictyaml.Value(o.Need("table"), parseGatewayTable),
		Destination: strictyaml.Value(o.Need("destination"), network.ParseRange),
		Via:         strictyaml.ValueOr(o.Get("via"), c.byID(network.KindVPC, network.KindAttachment), network.Ref{}),
		Blackhole:   strictyaml.ValueOr(o.Get("blackhole"), ParseBool, false),
		Region:      strictyaml.ValueOr(o.Get("region"), network.ParseRegion, ""),
	}
	switch {
	case route.Blackhole == (route.Via.ID != ""):
		item.Fail("a route has one target: write either via: with a VPC or an attachment, or blackhole: true")
	case route.Region == "":
	case route.Via.Region != "" && route.Via.Region != route.Region:
		o.Get("region").Fail("%s is in %s, and a gateway routes only to its own attachments: correct one of the two", route.Via.ID, route.Via.Region)
	case !c.hasGatewayIn(n, route.Region):
		o.Get("region").Fail("network %s has no gateway in %s: correct the region, or add one under gateways", n.Name, route.Region)
	}
	return route
}

func (c *Config) hasGatewayIn(n Network, region network.Region) bool {
	if len(n.Gateways) == 0 {
		return region == c.Hub.Region
	}
	return slices.ContainsFunc(n.Gateways, func(g network.Place) bool { return g.Region == region })
}
