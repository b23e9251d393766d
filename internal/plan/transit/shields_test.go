package transit

import (
	"net/netip"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

func TestAShieldSendsABlockWhereItWentBefore(t *testing.T) {
	const table = "tgw-rtb-1"
	scope := network.Scope{Account: "111111111111", Region: "us-east-1"}
	own := scope.At("vpc-0aaa1111")
	for name, tc := range map[string]struct {
		routes map[string]network.ID
		want   network.ID
	}{
		"no route":                     {nil, blackhole},
		"a default route":              {map[string]network.ID{"0.0.0.0/0": "egress"}, "egress"},
		"the narrowest cover":          {map[string]network.ID{"0.0.0.0/0": "egress", "10.3.0.0/16": "other"}, "other"},
		"a route to a part of it":      {map[string]network.ID{"10.3.0.0/24": "other"}, blackhole},
		"a blackhole":                  {map[string]network.ID{"0.0.0.0/0": "egress", "10.0.0.0/8": ""}, blackhole},
		"a cover to the VPC itself":    {map[string]network.ID{"10.0.0.0/8": "own"}, blackhole},
		"an attachment yet to be made": {map[string]network.ID{"10.0.0.0/8": "planned"}, blackhole},
	} {
		w := world.World{Config: &config.Config{}, Facts: (&facts.Store{}).View()}
		g := reach.New(w).Gateway(scope.At("tgw-1"))
		ids := map[network.ID]network.ID{blackhole: blackhole}
		for who, vpc := range map[network.ID]network.Place{"own": own, "egress": scope.At("vpc-2"), "other": scope.At("vpc-3"), "planned": scope.At("vpc-4")} {
			g.AddPlacement(vpc, link.Placement{Associate: table})
			g.AttachmentOf(vpc).Planned = who == "planned"
			ids[who] = g.AttachmentOf(vpc).ID
		}
		for cidr, who := range tc.routes {
			g.SetRoute(table, to(cidr), ids[who])
		}
		if got := shieldTarget(g, table, netip.MustParsePrefix("10.3.0.0/20"), own); got != ids[tc.want] {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
