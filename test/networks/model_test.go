package networks

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

var (
	regions  = []network.Region{rig.East, rig.West, rig.North, "ap-south-1"}
	segments = []string{"prod", "dev", "shared"}
	owners   = []network.Account{rig.A, rig.B, "444444444444"}
)

const pods = "100.64.0.0/16"

// design is one config of the network.
type design struct {
	peer, unrouted bool
	// propagate has the tables of each segment. inspect and egress have its forwarding segment, if any.
	propagate       map[string][]string
	inspect, egress map[string]string
}

func randomDesign(random *rand.Rand) design {
	d := design{propagate: map[string][]string{}, inspect: map[string]string{}, egress: map[string]string{}}
	d.peer = random.IntN(4) > 0
	d.unrouted = random.IntN(3) > 0
	for _, segment := range segments {
		d.reroll(random, segment)
	}
	return d
}

func (d design) reroll(random *rand.Rand, segment string) {
	d.propagate[segment] = list.Where(segments, func(string) bool { return random.IntN(3) > 0 })
	d.inspect[segment] = []string{"", "", "firewall", "firewall", "second"}[random.IntN(5)]
	d.egress[segment] = []string{"", "out"}[random.IntN(2)]
}

// changed returns a design that differs in one or more ways.
func (d design) changed(random *rand.Rand) design {
	if random.IntN(4) == 0 {
		return randomDesign(random)
	}
	d.propagate, d.inspect, d.egress = maps.Clone(d.propagate), maps.Clone(d.inspect), maps.Clone(d.egress)
	d.reroll(random, segments[random.IntN(len(segments))])
	d.peer = d.peer != (random.IntN(4) == 0)
	d.unrouted = d.unrouted != (random.IntN(4) == 0)
	return d
}

func (d design) yaml(gateways []*sandbox.Gateway) string {
	var refs []string
	for _, g := range gateways {
		refs = append(refs, g.Ref())
	}
	var text strings.Builder
	fmt.Fprintf(&text, "transit:\n  core:\n    gateways: [%s]\n    peer: %t\n    destinations: [10.0.0.0/8]\n", list.Text(refs), d.peer)
	if d.unrouted {
		text.WriteString("    unrouted: [100.64.0.0/10]\n")
	}
	text.WriteString("    segments:\n")
	for _, segment := range segments {
		keys := fmt.Sprintf(`allow: ["%s", "%s", "%s"], propagate: [%s]`, owners[0], owners[1], owners[2], list.Text(d.propagate[segment]))
		if d.inspect[segment] != "" {
			keys += ", inspect: " + d.inspect[segment]
		}
		if d.egress[segment] != "" {
			keys += ", egress: " + d.egress[segment]
		}
		fmt.Fprintf(&text, "      %s: {%s}\n", segment, keys)
	}
	for _, segment := range []string{"out", "firewall", "second"} {
		fmt.Fprintf(&text, "      %s: {allow: [%q], propagate: []}\n", segment, rig.C)
	}
	return text.String()
}

// spoke is a VPC with the segment that it asks for.
type spoke struct {
	*sandbox.VPC
	segment string
}

// reaches says whether the design lets packets from one VPC arrive in another.
func (d design) reaches(from, to spoke) bool {
	return (d.peer || from.Region == to.Region) && slices.Contains(d.propagate[to.segment], from.segment)
}

// site is a forwarding segment in a region.
type site struct {
	segment string
	region  network.Region
}

// firewalls returns those that a packet has to pass, in order: each inspected end's, in its own region.
func (d design) firewalls(from, to spoke) []site {
	sites := []site{{d.inspect[from.segment], from.Region}, {d.inspect[to.segment], to.Region}}
	return slices.Compact(list.Where(sites, func(s site) bool { return s.segment != "" }))
}
