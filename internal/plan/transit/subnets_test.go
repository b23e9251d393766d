package transit

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestChoosingSubnets(t *testing.T) {
	v4, v6 := netip.MustParsePrefix("10.1.0.0/24"), netip.MustParsePrefix("2001:db8::/64")
	tagged := func(id network.ID, zone string, blocks ...netip.Prefix) network.Subnet {
		return network.Subnet{ID: id, Zone: zone, Blocks: blocks, Tags: network.Tags{"peerage:attach": "true"}}
	}
	plain, dual, plainInB := tagged("subnet-1", "a", v4), tagged("subnet-2", "a", v4, v6), tagged("subnet-3", "b", v4)
	untagged := network.Subnet{ID: "subnet-2", Zone: "a", Blocks: dual.Blocks}
	onDual := network.Attachment{Subnets: ids{"subnet-2"}}
	withIPv6 := network.Attachment{Subnets: ids{"subnet-2"}, Options: options{IPv6: true}}
	for name, tc := range map[string]struct {
		subnets          []network.Subnet
		current          network.Attachment
		wantsIPv6        bool
		picked, ipv4Only ids
	}{
		"the lowest id in each zone":     {subnets: []network.Subnet{plain, dual, plainInB}, picked: ids{"subnet-1", "subnet-3"}},
		"the one in use stays":           {subnets: []network.Subnet{plain, dual}, current: onDual, picked: ids{"subnet-2"}},
		"IPv6 prefers a dual stack":      {subnets: []network.Subnet{plain, dual}, wantsIPv6: true, picked: ids{"subnet-2"}},
		"one subnet keeps IPv6 off":      {subnets: []network.Subnet{dual, plainInB}, wantsIPv6: true, picked: ids{"subnet-2", "subnet-3"}, ipv4Only: ids{"subnet-3"}},
		"live IPv6 keeps a subnet out":   {subnets: []network.Subnet{dual, plainInB}, current: withIPv6, wantsIPv6: true, picked: ids{"subnet-2"}},
		"live IPv6 keeps its old subnet": {subnets: []network.Subnet{plain, untagged}, current: withIPv6, wantsIPv6: true, picked: ids{"subnet-2"}},
		"an IPv6-only one is of no use":  {subnets: []network.Subnet{tagged("subnet-4", "a", v6)}},
	} {
		got := chooseSubnets(tc.subnets, tc.current, tc.wantsIPv6)
		if !slices.Equal(got.picked, tc.picked) || !slices.Equal(got.ipv4Only, tc.ipv4Only) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
