package transit

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

func ranges(text string) []netip.Prefix {
	var all []netip.Prefix
	for _, field := range strings.Fields(text) {
		all = append(all, netip.MustParsePrefix(field))
	}
	return all
}

func to(text string) network.Destination { return network.To(netip.MustParsePrefix(text)) }

func TestRoutable(t *testing.T) {
	const ipv4, both = "10.1.0.0/16", "10.1.0.0/16 2600:1f18:1::/56"
	for _, c := range []struct {
		name, blocks string
		destination  network.Destination
		ipv6, want   bool
	}{
		{name: "a range around the VPC is routed", blocks: ipv4, destination: to("10.0.0.0/8"), want: true},
		{name: "so is a prefix list", blocks: ipv4, destination: network.Destination{List: "pl-0aaa1111"}, want: true},
		{name: "the VPC's own block is not", blocks: ipv4, destination: to("10.1.0.0/16")},
		{name: "nor is a part of any block", blocks: both, destination: to("2600:1f18:1::/64"), ipv6: true},
		{name: "IPv6 is routed with the option and a block", blocks: both, destination: to("::/0"), ipv6: true, want: true},
		{name: "not without the option", blocks: both, destination: to("::/0")},
		{name: "not without a block", blocks: ipv4, destination: to("::/0"), ipv6: true},
	} {
		if got := Routable([]network.Destination{c.destination}, ranges(c.blocks), options{IPv6: c.ipv6}); (len(got) == 1) != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestANameMustFitExactlyOneTable(t *testing.T) {
	g := plan.Gateway{Tables: []network.GatewayTable{{ID: "tgw-rtb-1", Name: "prod"}, {ID: "tgw-rtb-2", Name: "twin"}, {ID: "tgw-rtb-3", Name: "twin"}}}
	for _, c := range []struct {
		name, asked string
		want        network.ID
	}{
		{"a Name tag", "prod", "tgw-rtb-1"},
		{"an id", "tgw-rtb-3", "tgw-rtb-3"},
		{"letter case counts", "Prod", ""},
		{"a Name on two tables is an error", "twin", ""},
	} {
		if got, err := g.TableNamed(c.asked); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestWhyNoRoom(t *testing.T) {
	for _, c := range []struct {
		name       string
		used, more int
		fits       bool
	}{
		{"up to the quota", 9998, 2, true},
		{"one too many", 9999, 2, false},
		{"nothing new on a full gateway", 10000, 0, true},
		{"a raised quota", 10001, 2, true},
	} {
		g := plan.Gateway{Tables: []network.GatewayTable{{Routes: make([]network.Route, c.used-1)}, {Routes: make([]network.Route, 1)}}}
		if why := whyNoRoom(g, c.more); (why == "") != c.fits {
			t.Errorf("%s: got %q", c.name, why)
		}
	}
}
