package guard

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

func TestTaking(t *testing.T) {
	scope := network.Scope{Account: "111111111111", Region: "us-east-1"}
	owner, other := scope.At("vpc-0aaa1111"), scope.At("vpc-0bbb2222")
	path := func(cidr string, target network.ID, enters network.Place, fate reach.Fate) []reach.Path {
		route := network.Route{Destination: network.To(netip.MustParsePrefix(cidr)), Target: target}
		return []reach.Path{{Fate: fate, Hops: []reach.Hop{{Route: route, Enters: enters}}}}
	}
	var nowhere network.Place
	for name, tc := range map[string]struct {
		paths          []reach.Path
		atFirst, later string
	}{
		"another VPC":                    {path("10.0.0.0/8", "tgw-1", other, reach.Arrived), string(other.ID), string(other.ID)},
		"the same VPC by another way":    {path("10.0.0.0/8", "tgw-1", owner, reach.Arrived), "", ""},
		"a narrower route keeps its own": {path("10.2.1.0/24", "tgw-1", other, reach.Arrived), "", ""},
		"a VPN":                          {path("10.0.0.0/8", "vgw-1", nowhere, reach.Unseen), "", "vgw-1"},
		"an appliance":                   {path("10.0.0.0/8", "eni-1", nowhere, reach.Dropped), "", "appliance eni-1"},
		"the internet":                   {path("0.0.0.0/0", "igw-1", nowhere, reach.Internet), "", ""},
		"packets that are dropped":       {path("10.0.0.0/8", "tgw-1", other, reach.Dropped), "", ""},
	} {
		for addedLater, want := range map[bool]string{false: tc.atFirst, true: tc.later} {
			got := Taking(tc.paths, netip.MustParsePrefix("10.2.0.0/16"), owner, addedLater)
			if (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%s, added later %t: got %q, want %q", name, addedLater, got, want)
			}
		}
	}
}
