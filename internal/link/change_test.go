package link

import (
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func routeIn(table network.ID, cidr string) Resource {
	return Resource{Type: Route, Of: web, In: table, Destination: network.To(netip.MustParsePrefix(cidr))}
}

func ruleFor(port int32, cidr string) Resource {
	ports := network.Ports{Protocol: "tcp", From: port, To: port}
	return Resource{Type: Rule, Of: web, In: "sg-1", Rule: network.Rule{Ports: ports, Range: netip.MustParsePrefix(cidr)}}
}

func TestAClaimMatchesOnlyTheRouteThatWeLeft(t *testing.T) {
	route := routeIn("rtb-1", "10.2.0.0/16")
	to := route.Destination
	for name, tc := range map[string]struct {
		stage  Stage
		former string
		route  network.Route
		want   bool
	}{
		"as we left it":                    {Made, "", network.Route{Destination: to, Target: "pcx-new"}, true},
		"pointed elsewhere":                {Made, "", network.Route{Destination: to, Target: "tgw-1"}, false},
		"propagated":                       {Made, "", network.Route{Destination: to, Target: "pcx-new", Propagated: true}, false},
		"another destination":              {Made, "", network.Route{Target: "pcx-new"}, false},
		"pending replacement, made":        {Pending, "pcx-old", network.Route{Destination: to, Target: "pcx-new"}, true},
		"pending replacement, not made":    {Pending, "pcx-old", network.Route{Destination: to, Target: "pcx-old"}, true},
		"pointed back after a replacement": {Made, "pcx-old", network.Route{Destination: to, Target: "pcx-old"}, false},
		"a blackhole is no former target":  {Pending, "", network.Route{Destination: to}, false},
	} {
		claim := Claim{Resource: route, Stage: tc.stage, Target: "pcx-new", Former: tc.former}
		if got := claim.Matches(tc.route); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestChangesBuildUpAndThenTakeDown(t *testing.T) {
	want := []Change{
		{Phase: PhaseRequest, Resource: Resource{Type: RAMShare}},
		{Phase: PhaseRequest, Resource: Resource{Type: Invitation}},
		{Phase: PhaseRequest, Resource: Resource{Type: Attachment}},
		{Phase: PhaseRoutes, Resource: Resource{Type: Route, Of: web, In: "rtb-2"}},
		{Phase: PhaseRoutes, Resource: Resource{Type: Route, Of: web, In: "rtb-3"}},
		{Phase: PhaseRoutes, Resource: Resource{Type: Route, Of: db, In: "rtb-1"}},
		{Phase: PhaseRules, Resource: Resource{Type: Rule}},
		{Phase: PhaseRemoveRules, Resource: Resource{Type: Rule}},
		{Phase: PhaseRemoveRoutes, Resource: Resource{Type: Route}},
		{Phase: PhaseDisconnect, Resource: Resource{Type: Association}},
		{Phase: PhaseDisconnect, Resource: Resource{Type: Attachment}},
		{Phase: PhaseDisconnect, Resource: Resource{Type: RAMShare}},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	SortChanges(got)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestARemovalWaitsForWhatTakesOverItsTraffic(t *testing.T) {
	route := routeIn("rtb-1", "10.2.0.0/16")
	rule := ruleFor(443, "10.2.0.0/16")
	for name, tc := range map[string]struct {
		removed Resource
		unmade  Change
		want    bool
	}{
		"a narrower route":         {route, Change{Op: Add, Resource: routeIn("rtb-1", "10.2.1.0/24")}, true},
		"a wider route, replaced":  {route, Change{Op: Replace, Resource: routeIn("rtb-1", "10.0.0.0/8")}, true},
		"a route to another range": {route, Change{Op: Add, Resource: routeIn("rtb-1", "10.3.0.0/16")}, false},
		"a route in another table": {route, Change{Op: Add, Resource: routeIn("rtb-2", "10.2.1.0/24")}, false},
		"another removal":          {route, Change{Op: Remove, Resource: routeIn("rtb-1", "10.2.1.0/24")}, false},
		"a narrower rule":          {rule, Change{Op: Add, Resource: ruleFor(443, "10.2.1.0/24")}, true},
		"a rule for another port":  {rule, Change{Op: Add, Resource: ruleFor(80, "10.2.0.0/16")}, false},
	} {
		removal := Change{Op: Remove, Resource: tc.removed}
		if got := removal.WaitsForReplacement([]Change{tc.unmade}); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestJoinReasons(t *testing.T) {
	long := strings.Repeat("x", maxReason+1)
	for name, tc := range map[string]struct {
		reasons []string
		want    string
	}{
		"none":                                 {nil, ""},
		"empty and repeated ones are left out": {[]string{"b", "", "a", "b"}, "b; a"},
		"the first is kept however long":       {[]string{long, "a", "b"}, long + "; and 2 more"},
		"one that is left out counts once":     {[]string{long, "a", "a"}, long + "; and 1 more"},
		"a long one leaves room for the next":  {[]string{"a", long, "b"}, "a; b; and 1 more"},
	} {
		if got := JoinReasons(tc.reasons...); got != tc.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
