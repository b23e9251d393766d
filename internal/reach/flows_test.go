package reach_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// subnet gives subnet-NAME its range.
func (f *fixture) subnet(vpc, name network.ID, block string) {
	a := f.about(facts.Subnets, east.At("vpc-"+vpc))
	a.Subnets = append(a.Subnets, network.Subnet{ID: "subnet-" + name, VPC: "vpc-" + vpc, Blocks: ranges(block)})
}

// peopled is the star with a subnet for each table.
func peopled() *fixture {
	f := star()
	f.subnet("a", "a", "10.1.0.0/24")
	f.subnet("b", "b", "10.2.0.0/24")
	f.subnet("hub", "hub", "10.9.0.0/24")
	f.subnet("hub", "inner", "10.9.1.0/24")
	return f
}

func (f *fixture) nat() {
	f.about(facts.NATGateways, east.At("vpc-hub")).NATGateways = []network.NATGateway{{ID: "nat-1", Subnet: "subnet-inner"}}
	f.route("rtb-hub", "0.0.0.0/0 nat-1")
}

// vendor peers a VPC with one in an external account.
func (f *fixture) vendor(vpc network.ID) {
	f.peer(vpc, network.PeeringActive, "192.168.0.0/16")
	f.about(facts.Peerings, east.At("")).Peerings[0].Accepter.Scope = external
}

func pairsOf(r reach.Relation, separator string, keep func(a, b string) bool) string {
	var pairs []string
	for _, from := range r.Roll.All() {
		for _, to := range r.Roll.Places(r.Of(from)) {
			if a, b := string(from.ID[4:]), string(to.ID[4:]); keep(a, b) {
				pairs = append(pairs, a+separator+b)
			}
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

func TestFlows(t *testing.T) {
	for name, tc := range map[string]struct {
		change        func(*fixture)
		sends, joined string
	}{
		"no route back":       {func(*fixture) {}, "a>hub b>hub", ""},
		"a route back to one": {func(f *fixture) { f.route("rtb-inner", "10.1.0.0/16 tgw-1") }, "a>hub b>hub hub>a", "a-hub"},
		"a route back to addresses that no subnet has": {func(f *fixture) { f.route("rtb-inner", "10.1.5.0/24 tgw-1") }, "a>hub b>hub", ""},
		"the way back starts in a subnet that the way there does not reach": {func(f *fixture) {
			f.route("rtb-inner", "10.1.0.0/16 tgw-1")
			f.route("tgw-rtb-spokes", "10.9.1.0/24 blackhole")
		}, "a>hub b>hub hub>a", ""},
		"the way back starts in a zone where the attachment has no subnet": {func(f *fixture) {
			f.route("rtb-inner", "10.1.0.0/16 tgw-1")
			f.about(facts.Subnets, east.At("vpc-hub")).Subnets[1].Zone = "b"
		}, "a>hub b>hub", ""},
		"a route straight back joins the spokes": {func(f *fixture) { f.route("rtb-hub", "10.0.0.0/8 tgw-1") }, "a>b a>hub b>a b>hub hub>a hub>b", "a-b a-hub b-hub"},
		"through a NAT gateway, the answer needs no route to the sender": {func(f *fixture) {
			f.nat()
			f.route("rtb-inner", "10.0.0.0/8 tgw-1")
			f.route("rtb-b", "10.1.0.0/16 blackhole")
		}, "a>b a>hub b>hub hub>a hub>b", "a-b a-hub b-hub"},
		"a NAT gateway that cannot answer the sender": {func(f *fixture) {
			f.nat()
			f.route("rtb-inner", "10.2.0.0/16 tgw-1")
		}, "a>b a>hub b>hub hub>b", "b-hub"},
		"an external peer is taken to answer": {func(f *fixture) {
			f.vendor("vpc-a")
			f.route("rtb-a", "192.168.0.0/16 pcx-1")
		}, "a>far a>hub b>hub", "a-far"},
		"an appliance is not taken to translate": {func(f *fixture) {
			f.vendor("vpc-hub")
			f.appliance("eni-1", "subnet-inner")
			f.route("rtb-hub", "192.168.0.0/16 eni-1")
			f.route("rtb-inner", "192.168.0.0/16 pcx-1", "10.1.0.0/16 tgw-1")
		}, "a>far a>hub b>far b>hub hub>a hub>far", "a-hub far-hub"},
	} {
		t.Run(name, func(t *testing.T) {
			f := peopled()
			tc.change(f)
			var flows reach.Flows
			f.ask(func(n *reach.Network) {
				flows = n.Flows(&reach.Roll{}, []network.Place{east.At("vpc-a"), east.At("vpc-b"), east.At("vpc-hub")})
			})
			want(t, pairsOf(flows.Sends, ">", func(string, string) bool { return true }), tc.sends)
			want(t, pairsOf(flows.Joined, "-", func(a, b string) bool { return a < b }), tc.joined)
		})
	}
}
