package reach_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

func adding(table network.ID, lines ...string) func(*fixture) {
	return func(f *fixture) { f.route(table, lines...) }
}

func peered(state network.PeeringState, farBlocks string) func(*fixture) {
	return func(f *fixture) {
		f.peer("vpc-a", state, farBlocks)
		f.route("rtb-a", "10.0.0.0/8 pcx-1")
	}
}

// through sends what arrives in the hub to a box, and has the hub's other table route back to the gateway.
func through(box string) func(*fixture) {
	return func(f *fixture) {
		f.appliance("eni-1", "subnet-inner")
		f.route("rtb-hub", "0.0.0.0/0 "+box)
		f.route("rtb-inner", "10.0.0.0/8 tgw-1", "0.0.0.0/0 igw-1")
	}
}

func TestPaths(t *testing.T) {
	const b, c, public = "10.2.0.0/16", "10.3.0.0/16", "198.51.100.0/24"
	for _, test := range []struct {
		name     string
		change   func(*fixture)
		to, want string
	}{
		{"local", func(*fixture) {}, "10.1.0.0/24", "a = arrived"},
		{"no route", func(*fixture) {}, "2001:db8::/32", "a = dropped"},
		{"a blackhole", adding("rtb-a", b+" vgw-1 blackhole"), b, "a = dropped"},
		{"an internet gateway", adding("rtb-a", public+" igw-1"), public, "a = internet"},
		{"an egress-only gateway", adding("rtb-a", "::/0 eigw-1"), "2001:db8::/32", "a = internet"},
		{"a VPN gateway", adding("rtb-a", b+" vgw-1"), b, "a = unseen"},
		{"an endpoint for S3", func(f *fixture) {
			f.about(facts.PrefixList, east.At("pl-s3")).PrefixList = ranges(public)
			f.route("rtb-a", "pl-s3 vpce-1")
		}, public, "a = internet"},

		{"a peering ends at its far VPC", peered(network.PeeringActive, b), "10.2.0.0/15", "a = arrived vpc-far; a = dropped"},
		{"a pending peering", peered(network.PeeringPending, b), b, "a = dropped"},
		{"a peering that shows no blocks", peered(network.PeeringActive, ""), b, "a = unseen vpc-far"},

		{"a propagated route", adding("tgw-rtb-spokes", b+" tgw-attach-b propagated"), b, "a tgw-spokes = arrived vpc-b"},
		{"a static route", adding("tgw-rtb-spokes", b+" tgw-attach-b"), b, "a tgw-spokes b = arrived vpc-b"},
		{"a gateway's blackhole", adding("tgw-rtb-spokes", b+" tgw-attach-b blackhole"), b, "a tgw-spokes = dropped"},
		{"no association", func(f *fixture) { f.spoke("a").Table = "" }, b, "a = dropped"},
		{"a pending attachment in", func(f *fixture) { f.spoke("a").State = "pending" }, b, "a = dropped"},
		{"a pending attachment out", func(f *fixture) { f.spoke("hub").State = "pending" }, b, "a tgw-spokes = dropped"},
		{"an attachment that is being modified", func(f *fixture) { f.spoke("hub").State = "modifying" }, "10.9.0.0/16", "a tgw-spokes hub = arrived vpc-hub"},
		{"a VPN attachment", func(f *fixture) { f.spoke("hub").Resource = east.At("vpn-1") }, b, "a tgw-spokes = unseen vpn-1"},
		{"an unmanaged forwarder", func(f *fixture) { f.spoke("hub").Resource = external.At("vpc-x") }, b, "a tgw-spokes = unseen vpc-x"},
		{"an unmanaged gateway", func(f *fixture) { f.about(facts.Gateways, east.At("")).Gateways[0].Scope = external }, b, "a = unseen"},
		{"a gateway that only the config names", func(f *fixture) {
			f.about(facts.Gateways, east.At("")).Gateways = nil
			f.config.Transit = []config.Network{{Gateways: []network.Place{east.At("tgw-1")}}}
		}, b, "a tgw-spokes hub = dropped vpc-hub"},

		{"a VPC that does not forward", func(*fixture) {}, b, "a tgw-spokes hub = dropped vpc-hub"},
		{"a route straight back", adding("rtb-hub", "10.0.0.0/8 tgw-1"), b, "a tgw-spokes hub tgw-hub = arrived vpc-b"},
		{"only the attachment's table forwards", adding("rtb-inner", "10.0.0.0/8 tgw-1"), b, "a tgw-spokes hub = dropped vpc-hub"},
		{"each zone's table", func(f *fixture) {
			f.about(facts.Attachments, east.At("vpc-hub")).Attachments[0].Subnets = []network.ID{"subnet-hub", "subnet-inner"}
			f.route("rtb-inner", "10.0.0.0/8 tgw-1")
		}, b, "a tgw-spokes hub = dropped vpc-hub; a tgw-spokes inner tgw-hub = arrived vpc-b"},
		{"a loop at a gateway's table", func(f *fixture) {
			f.route("rtb-hub", "10.0.0.0/8 tgw-1")
			f.spoke("hub").Table = "tgw-rtb-spokes"
		}, b, "a tgw-spokes hub = dropped vpc-hub looping at tgw-rtb-spokes"},
		{"a loop at a VPC's table", adding("tgw-rtb-spokes", b+" tgw-attach-a"), b, "a tgw-spokes = dropped vpc-a looping at rtb-a"},

		{"NAT to another spoke", through("nat-1"), b, "a tgw-spokes hub inner? tgw-hub = arrived vpc-b"},
		{"NAT to the internet", through("nat-1"), public, "a tgw-spokes hub inner? = internet vpc-hub"},
		{"an appliance", through("eni-1"), b, "a tgw-spokes hub inner tgw-hub = arrived vpc-b"},
		{"an appliance that is not found", through("eni-2"), b, "a tgw-spokes hub inner? tgw-hub = arrived vpc-b"},
		{"a firewall endpoint", through("vpce-1"), b, "a tgw-spokes hub inner? tgw-hub = arrived vpc-b"},
		{"a firewall endpoint and then NAT", func(f *fixture) {
			f.route("rtb-hub", "0.0.0.0/0 vpce-1")
			f.route("rtb-inner", "0.0.0.0/0 nat-1")
			f.table(east.At("vpc-hub"), "public", "0.0.0.0/0 igw-1")
		}, public, "a tgw-spokes hub inner? public? = internet vpc-hub; a tgw-spokes hub public? = internet vpc-hub"},
		{"an appliance whose own table leads to it", func(f *fixture) {
			f.appliance("eni-1", "subnet-hub")
			f.route("rtb-hub", "0.0.0.0/0 eni-1")
		}, b, "a tgw-spokes hub = unseen vpc-hub"},
		{"no peering after a gateway", func(f *fixture) {
			f.peer("vpc-hub", network.PeeringActive, c)
			f.route("rtb-hub", c+" pcx-1")
		}, c, "a tgw-spokes hub = dropped vpc-hub"},
		{"a peering after NAT", func(f *fixture) {
			f.peer("vpc-hub", network.PeeringActive, c)
			f.route("rtb-hub", c+" nat-1")
			f.route("rtb-inner", c+" pcx-1")
		}, c, "a tgw-spokes hub inner? = arrived vpc-far"},

		{"a gateway peering", func(f *fixture) { f.peerGateways("tgw-rtb-arrivals") }, c, "a tgw-spokes tgw-arrivals = arrived vpc-c"},
		{"a gateway peering with no table", func(f *fixture) { f.peerGateways("") }, c, "a tgw-spokes = dropped tgw-2"},
		{"a gateway peering with an external account", func(f *fixture) {
			f.peerGateways("tgw-rtb-arrivals")
			f.spoke("peer").Resource.Scope = external
		}, c, "a tgw-spokes = unseen tgw-2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := star()
			test.change(f)
			var paths []reach.Path
			n := f.ask(func(n *reach.Network) { paths = fromA(n, test.to) })
			want(t, n.Err(), nil)
			want(t, describe(paths), test.want)
		})
	}
}

func TestOneQuestionCoversEveryAddress(t *testing.T) {
	f := star()
	through("eni-1")(f)
	arrived := map[network.ID]string{}
	f.ask(func(n *reach.Network) {
		clear(arrived)
		for _, p := range n.FromGatewayTable(n.Gateway(east.At("tgw-1")), "tgw-rtb-spokes", reach.Everywhere) {
			if p.Fate == reach.Arrived {
				arrived[p.Destination().ID] = fmt.Sprintf("%v %s", p.To, p.Appliance())
			}
		}
	})
	want(t, fmt.Sprint(arrived), "map[vpc-a:[10.1.0.0/16] eni-1 vpc-b:[10.2.0.0/16] eni-1 vpc-hub:[10.9.0.0/16] ]")
}

func TestManyTablesWithNATAreNotFollowedInEveryOrder(t *testing.T) {
	f := star()
	through("nat-1")(f)
	for i := range 6 {
		f.table(east.At("vpc-hub"), network.ID(fmt.Sprint("private", i)), fmt.Sprint("0.0.0.0/0 nat-", i))
	}
	var paths []reach.Path
	f.ask(func(n *reach.Network) { paths = fromA(n, "10.2.0.0/16") })
	if len(paths) != 1 {
		t.Fatalf("got %d paths", len(paths))
	}
	want(t, describe(paths), "a tgw-spokes hub inner? tgw-hub = arrived vpc-b")
}

func TestAGatewayThatIsNoLongerSharedCanBeFound(t *testing.T) {
	f := star()
	f.about(facts.Gateways, east.At("")).Gateways = nil
	var paths []reach.Path
	f.ask(func(n *reach.Network) { paths = fromA(n, "10.9.0.0/16") })
	want(t, describe(paths), "a = unseen")
	f.ask(func(n *reach.Network) {
		n.FindGateway = func(id network.ID, _ network.Region) network.Place { return east.At(id) }
		paths = fromA(n, "10.9.0.0/16")
	})
	want(t, describe(paths), "a tgw-spokes hub = arrived vpc-hub")
}

func TestEveryFailedReadIsReported(t *testing.T) {
	denied := errors.New("denied")
	for _, c := range []struct {
		topic facts.Topic
		at    network.Place
	}{
		{facts.Tables, east.At("vpc-a")},
		{facts.Tables, east.At("vpc-hub")},
		{facts.Attachments, east.At("vpc-hub")},
		{facts.Gateways, east.At("")},
		{facts.GatewayTables, east.At("tgw-1")},
		{facts.Spokes, east.At("tgw-1")},
		{facts.Interfaces, east.At("eni-1")},
		{facts.Peerings, east.At("")},
		{facts.PrefixList, east.At("pl-1")},
	} {
		f := star()
		through("eni-1")(f)
		f.route("rtb-a", "10.7.0.0/16 pcx-1", "pl-1 vgw-1")
		*f.about(c.topic, c.at) = facts.Answer{Err: denied}
		if err := f.ask(func(n *reach.Network) { fromA(n, "10.0.0.0/8") }).Err(); !errors.Is(err, denied) {
			t.Errorf("without the %s of %s: got %v", c.topic, c.at, err)
		}
	}
}

func TestAnUnreadOrganizationDoesNotMakeAForwarderExternal(t *testing.T) {
	denied := errors.New("denied")
	f := star()
	f.config.Organization = &config.Organization{}
	f.about(facts.Organization, network.Place{}).Err = denied
	f.spoke("hub").Resource.Scope = external
	want(t, errors.Is(f.ask(func(n *reach.Network) { fromA(n, "10.2.0.0/16") }).Err(), denied), true)
}

func TestPrivateRangesNeedNoEndpointsList(t *testing.T) {
	f := star()
	f.route("rtb-a", "pl-s3 vpce-1")
	f.about(facts.PrefixList, east.At("pl-s3")).Err = errors.New("denied")
	want(t, f.ask(func(n *reach.Network) { fromA(n, "10.2.0.0/16") }).Err(), nil)
}
