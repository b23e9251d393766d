package layout

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

const east, west network.Region = "us-east-1", "eu-west-1"

func parse(t *testing.T, keys, segments string) config.Network {
	t.Helper()
	c, err := config.Parse(fmt.Appendf(nil, `
version: 1
hub: {account: "123456789012", region: us-east-1}
regions: [us-east-1, eu-west-1]
accounts: ["123456789012"]
transit:
  core: {gateways: [123456789012/us-east-1/tgw-0aaa1111, 123456789012/eu-west-1/tgw-0bbb2222], segments: {%s}, %s}`, segments, keys))
	if err != nil {
		t.Fatal(err)
	}
	return c.Transit[0]
}

// describe puts a step into words such as "west prod -> abroad". The VPC is in the east.
func describe(s Step) string {
	name, way := s.Name, "vpc"
	if s.From != "" {
		name = "arrivals"
	}
	if s.Abroad {
		way = "abroad"
	} else if s.Via != "" {
		way = s.Via
	}
	return fmt.Sprintf("%s %s -> %s", map[network.Region]string{east: "east", west: "west"}[s.Region], name, way)
}

func TestSteps(t *testing.T) {
	const boxes = ", fw: {propagate: []}, fw2: {propagate: []}, out: {propagate: []}"
	for _, c := range []struct {
		name, keys, segments string
		want                 []string
	}{
		{"one region", "", "a: {propagate: [a, b]}, b: {}", []string{"east a -> vpc", "east b -> vpc"}},
		{"peered regions", "peer: true", "a: {}", []string{"east a -> vpc", "east arrivals -> vpc", "west a -> abroad"}},
		{"the arrivals table reaches every local VPC", "peer: true", "a: {propagate: []}", []string{"east arrivals -> vpc"}},
		{"egress", "", "a: {egress: out}" + boxes, []string{"east a -> vpc", "east out -> vpc"}},
		{"the receiver is inspected", "", "a: {propagate: [b], inspect: fw}, b: {}" + boxes, []string{"east fw -> vpc", "east b -> fw"}},
		{"the sender is inspected", "", "a: {propagate: [b]}, b: {inspect: fw}" + boxes, []string{"east fw -> vpc", "east b -> fw"}},
		{"each has its own firewall", "", "a: {propagate: [b], inspect: fw}, b: {inspect: fw2}" + boxes, []string{"east fw -> vpc", "east fw2 -> fw", "east b -> fw2"}},
		{
			"each end passes its own region's firewall", "peer: true", "a: {inspect: fw}" + boxes,
			[]string{"east fw -> vpc", "east a -> fw", "east arrivals -> fw", "west fw -> abroad", "west a -> fw"},
		},
		{"replies from the internet are not inspected", "", "a: {propagate: [], inspect: fw, egress: out}" + boxes, []string{"east out -> vpc"}},
		{"the way out passes a firewall", "", "a: {propagate: [], egress: fw}, fw: {propagate: [], egress: out}, out: {propagate: []}", []string{"east fw -> vpc", "east out -> fw"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := parse(t, c.keys, c.segments)
			segment, _ := n.Segment("a")
			var got []string
			for _, step := range Steps(n, segment, east) {
				got = append(got, describe(step))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestTheConfigsOwnRouteTakesThePlaceOfOneForEgress(t *testing.T) {
	n := parse(t, "routes: [{table: a, destination: 172.16.0.0/12, via: tgw-attach-0abc1234, region: us-east-1}]", "a: {egress: out}, out: {propagate: []}")
	for region, want := range map[network.Region]string{
		east: "172.16.0.0/12 via, 10.0.0.0/8 drop, 192.168.0.0/16 drop, 100.64.0.0/10 drop, 0.0.0.0/0 out",
		west: "10.0.0.0/8 drop, 172.16.0.0/12 drop, 192.168.0.0/16 drop, 100.64.0.0/10 drop, 0.0.0.0/0 out",
	} {
		var got []string
		for _, route := range Routes(n, region) {
			target := cmp.Or(route.Egress, "via")
			if route.Blackhole {
				target = "drop"
			}
			got = append(got, fmt.Sprint(route.Destination, " ", target))
		}
		if list.Text(got) != want {
			t.Errorf("%s has %q, and should have %q", region, got, want)
		}
	}
}

func TestDestinations(t *testing.T) {
	const private = "10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10"
	for _, c := range []struct{ name, destinations, segments, of, want string }{
		{"the network's", "10.0.0.0/8", "a: {}", "a", "10.0.0.0/8"},
		{"the segment's own", "10.0.0.0/8", "a: {destinations: [172.16.0.0/12]}", "a", "172.16.0.0/12"},
		{"an empty list is the segment's own too", "10.0.0.0/8", "a: {destinations: []}", "a", ""},
		{"the region's prefix list", "{us-east-1: pl-0aaa1111, eu-west-1: pl-0bbb2222}", "a: {}", "a", "pl-0aaa1111"},
		{"a forwarder routes back everyone's", "10.0.0.0/8", "a: {egress: out, destinations: [172.16.0.0/12]}, out: {}", "out", "10.0.0.0/8, 172.16.0.0/12"},
		{"but no default route", "0.0.0.0/0", "a: {egress: out}, out: {}", "out", private},
		{"and something if there are none", "", "a: {inspect: fw}, fw: {}", "fw", private},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := parse(t, "destinations: ["+c.destinations+"]", c.segments)
			segment, _ := n.Segment(c.of)
			if got := list.Text(Destinations(n, segment, east)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
