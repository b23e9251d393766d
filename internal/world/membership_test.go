package world

import (
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

var (
	coreGateway = web.At("tgw-0aaa1111")
	hubGateways = facts.Query{Topic: facts.Gateways, Scope: web.Scope}
)

func TestMembershipOfAGateway(t *testing.T) {
	const networks = `transit:
  core: {gateways: [111111111111/us-east-1/tgw-0aaa1111], segments: {prod: , test: }}
  edge: {gateways: [111111111111/us-east-1/tgw-0bbb2222], segments: {default: }}
  far: {gateways: [111111111111/eu-west-1/tgw-0ccc3333], segments: {default: }}
  stack: {segments: {default: }}`
	for _, c := range []struct {
		name, tags, placedIn, segment, optionsErr string
		asks                                      policy.Maybe
		keeps                                     bool
	}{
		{name: "a tag asks for its segment", tags: "peerage:transit = core/prod", asks: policy.Yes, segment: "core/prod"},
		{name: "the same segment is kept", tags: "peerage:transit = core/prod", placedIn: "core/prod", asks: policy.Yes, segment: "core/prod", keeps: true},
		{name: "another segment is a move", tags: "peerage:transit = core/test", placedIn: "core/prod", asks: policy.Yes, segment: "core/test"},
		{name: "a network with another gateway does not ask", tags: "peerage:transit = edge"},
		{name: "nor does one with none in the region", tags: "peerage:transit = far"},
		{name: "unless the attachment was placed for it", tags: "peerage:transit = far", placedIn: "far/default", asks: policy.Unknown, keeps: true},
		{name: "a gateway that cannot be read may be this one", tags: "peerage:transit = stack", asks: policy.Unknown},
		{name: "a bad transit tag may ask", tags: "peerage:transit = core/prd", asks: policy.Unknown},
		{name: "bad peering tags do not matter", tags: "peerage:peer = ?; peerage:dns = ?"},
		{name: "a bad cidrs tag does", tags: "peerage:cidrs = ?", optionsErr: "peerage:cidrs"},
		{name: "a bad subnets tag does", tags: "peerage:subnets = ?", optionsErr: "peerage:subnets"},
	} {
		record := &link.Record{Key: link.Attach(web, coreGateway)}
		if c.placedIn != "" {
			record.Memory.Placement = &link.Placement{Segment: c.placedIn}
		}
		got := newWorld(networks, c.tags, answers{hubGateways: denied}).Membership(record)
		_, err := got.Options()
		if got.Stance.Asks != c.asks || got.SegmentName != c.segment || got.KeepsSegment != c.keeps || !says(err, c.optionsErr) {
			t.Errorf("%s: got %+v, segment %q, keeps %t, options error %v", c.name, got.Stance, got.SegmentName, got.KeepsSegment, err)
		}
	}
}

func TestGatewayFor(t *testing.T) {
	tags := network.Tags{config.NetworkTag: "core"}
	stacks := network.Gateway{Place: coreGateway, Available: true, Tags: tags}
	lookalikes := []network.Gateway{
		{Place: web.At("tgw-0bbb2222"), Available: true, Tags: network.Tags{config.NetworkTag: "edge"}},
		{Place: web.At("tgw-0ccc3333"), Tags: tags},
		{Place: network.Scope{Account: partner.Account, Region: web.Region}.At("tgw-0fff9999"), Available: true, Tags: tags},
	}
	inEurope := db.At("tgw-0ddd4444")
	for _, c := range []struct {
		name, err string
		named     []network.Place
		inHub     []network.Gateway
		region    network.Region
		want      network.Place
	}{
		{name: "the one named for the region", named: []network.Place{coreGateway, inEurope}, region: db.Region, want: inEurope},
		{name: "a network that names any never uses the stack's", named: []network.Place{inEurope}, inHub: []network.Gateway{stacks}, region: web.Region},
		{name: "the stack's is the hub's own, available and tagged", inHub: append(lookalikes, stacks), region: web.Region, want: coreGateway},
		{name: "it serves only the hub's region", inHub: []network.Gateway{stacks}, region: db.Region},
		{name: "none is an error", inHub: lookalikes, region: web.Region, err: "Deploy the stack"},
		{name: "so are two", inHub: []network.Gateway{stacks, {Place: web.At("tgw-0eee5555"), Available: true, Tags: tags}}, region: web.Region, err: "and 2 in"},
	} {
		w := newWorld("", "", answers{hubGateways: {Gateways: c.inHub}})
		if got, err := w.GatewayFor(config.Network{Name: "core", Gateways: c.named}, c.region); got != c.want || !says(err, c.err) {
			t.Errorf("%s: got %v, %v; want %v, %q", c.name, got, err, c.want, c.err)
		}
	}
}
