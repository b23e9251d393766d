package networks

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

var (
	long = flag.Bool("long", false, "try 300 seeds")
	seed = flag.Uint64("seed", 0, "try only this seed")
)

func TestRandomNetworks(t *testing.T) {
	first, last := uint64(1), uint64(6)
	switch {
	case *seed != 0:
		first, last = *seed, *seed
	case *long:
		last = 300
	}
	for n := first; n <= last; n++ {
		t.Run(fmt.Sprint("seed ", n), func(t *testing.T) {
			t.Parallel()
			newCompany(t, n).live()
		})
	}
}

// company is one random network.
type company struct {
	*rig.Rig
	random     *rand.Rand
	gateways   []*sandbox.Gateway
	spokes     []spoke
	forwarders map[site]rig.Forwarder
	// denied says that a rule keeps the first two owners apart. rough has AWS answer late, and fail now and then.
	denied, rough bool
	design        design
}

func newCompany(t *testing.T, seed uint64) *company {
	random := rand.New(rand.NewPCG(seed, 13))
	c := &company{random: random, forwarders: map[site]rig.Forwarder{}, denied: random.IntN(4) == 0, rough: random.IntN(3) == 0}
	options := sandbox.Options{Seed: seed, Quirks: sandbox.QuirksFor(seed)}
	if c.rough {
		options.Stale = time.Second
		options.StaleRate = 0.2
	}
	c.Rig = rig.With(t, options)
	c.Account(owners[2])
	for i, region := range regions[:2+random.IntN(3)] {
		spec := sandbox.GatewaySpec{Account: rig.C, Region: region, Tables: append([]string{"second"}, rig.Tables...), Defaults: random.IntN(3) == 0}
		c.gateways = append(c.gateways, c.AddGateway(spec))
		c.forwarders[site{"firewall", region}] = c.Firewall(rig.C, region, 200+i, "firewall")
		c.forwarders[site{"second", region}] = c.Firewall(rig.C, region, 210+i, "second")
		c.forwarders[site{"out", region}] = c.Egress(rig.C, region, 220+i, "out")
	}
	for range 4 + random.IntN(4) {
		c.addSpoke()
	}
	return c
}

func (c *company) addSpoke() {
	segment, g := segments[c.random.IntN(len(segments))], c.gateways[c.random.IntN(len(c.gateways))]
	vpc := c.Spoke(owners[c.random.IntN(len(owners))], g.Region, 1+len(c.spokes), segment)
	if c.random.IntN(3) == 0 {
		c.Must(vpc.AddBlock(pods))
	}
	c.spokes = append(c.spokes, spoke{vpc, segment})
}

// live rolls the first design out, and then changes it a few times.
func (c *company) live() {
	c.design = randomDesign(c.random)
	c.deploy(design{})
	for range 3 {
		before := c.design
		c.design = before.changed(c.random)
		if c.random.IntN(3) == 0 {
			c.addSpoke()
		}
		c.deploy(before)
	}
}

func (c *company) deploy(before design) {
	config := []string{
		fmt.Sprintf("regions: [%s]", list.Text(regions[:len(c.gateways)])), "maxRemovals: 100",
		fmt.Sprintf(`accounts: ["%s", "%s", "%s", "%s"]`, owners[0], owners[1], owners[2], rig.C), c.design.yaml(c.gateways),
	}
	if c.denied {
		config = append(config, fmt.Sprintf(`policy: [{between: ["%s", "%s"], effect: deny}]`, owners[0], owners[1]))
	}
	c.T.Log(c.design.yaml(c.gateways))
	c.Configure(config...)
	stop := c.After(c.watcher(before))
	c.sweep()
	stop()
	c.checkPackets()
	c.ExpectQuiet()
	if len(c.Trespasses) > 0 {
		c.T.Fatal(c.Trespasses)
	}
}

// sweep needs one sweep in a calm cloud. A link that a deny rule holds up may be freed by another's run, and so takes one more.
func (c *company) sweep() {
	if c.rough {
		mend := c.Before(func(call *sandbox.Call) error {
			if call.Service == sandbox.ServiceEC2 && c.random.IntN(150) == 0 {
				return sandbox.Error("InternalError", "a simulated fault")
			}
			return nil
		})
		c.TakeEvents()
		_, err := c.Try("{}")
		c.Must(err)
		mend()
		c.Clock.Advance(15 * time.Minute)
	}
	c.Sweep()
	if c.denied {
		c.Clock.Advance(15 * time.Minute)
		c.Sweep()
	}
	c.Clock.Advance(15 * time.Minute)
}

func (c *company) eachPair(visit func(from, to spoke)) {
	for _, from := range c.spokes {
		for _, to := range c.spokes {
			if from != to {
				visit(from, to)
			}
		}
	}
}

func (c *company) isDenied(a, b spoke) bool {
	return c.denied && a.Account != b.Account && a.Account != owners[2] && b.Account != owners[2]
}

// watcher checks after each call that a flow which both designs allow goes on, and that none starts which neither allows.
func (c *company) watcher(before design) sandbox.Hook {
	flowed := map[[2]spoke]sandbox.Verdict{}
	c.eachPair(func(from, to spoke) { flowed[[2]spoke{from, to}] = rig.Send(from.VPC, to.VPC) })
	wentOut := list.Where(c.spokes, func(s spoke) bool { return c.design.egress[s.segment] != "" && sandbox.FlowsOut(s.Subnets[0]).OK })
	failed := false
	fail := func(call *sandbox.Call, format string, args ...any) {
		if !failed {
			failed = true
			c.T.Errorf("after %s: %s\n%s", call, fmt.Sprintf(format, args...), c.Status())
		}
	}
	writes := -1
	return func(call *sandbox.Call) error {
		// AWS finishes some changes by itself, so the reads that follow a write are checked too.
		if writes == c.Writes() && call.Action != "SearchTransitGatewayRoutes" || call.Service != sandbox.ServiceEC2 {
			return nil
		}
		if writes == c.Writes() && c.random.IntN(20) > 0 {
			return nil
		}
		writes = c.Writes()
		c.eachPair(func(from, to spoke) {
			was, is := flowed[[2]spoke{from, to}], rig.Send(from.VPC, to.VPC)
			alwaysInspected := len(rig.Boxes(was)) > 0 && len(c.design.firewalls(from, to)) > 0 || !was.OK && c.inspectedInBoth(before, from, to)
			switch {
			case was.OK && !is.OK && c.design.reaches(from, to):
				fail(call, "the flow from %s to %s is interrupted: %s", from.ID, to.ID, is)
			case is.OK && !was.OK && c.isDenied(from, to):
				fail(call, "a denied packet from %s to %s %s", from.ID, to.ID, is)
			case is.OK && !was.OK && !c.design.reaches(from, to) && !c.denied && !before.reaches(from, to):
				fail(call, "a packet from %s to %s, which no design allows, %s", from.ID, to.ID, is)
			case is.OK && alwaysInspected && len(rig.Boxes(is)) == 0 && !c.denied:
				fail(call, "a packet from %s to %s skips every firewall: it %s", from.ID, to.ID, is)
			}
		})
		for _, s := range wentOut {
			if verdict := sandbox.FlowsOut(s.Subnets[0]); !verdict.OK {
				fail(call, "%s loses the internet: %s", s.ID, verdict)
			}
		}
		return nil
	}
}

func (c *company) inspectedInBoth(before design, from, to spoke) bool {
	return len(c.design.firewalls(from, to)) > 0 && (len(before.firewalls(from, to)) > 0 || !before.reaches(from, to))
}

// built reports whether a VPC's link has all that the design gives it, but perhaps for its pod range.
func (c *company) built(s spoke) bool {
	for _, record := range c.Records() {
		if record.Key.VPC() != s.Place {
			continue
		}
		onlyPods := record.State == link.Degraded && !c.design.unrouted && isAboutPods(record.Reason)
		heldByRule := c.denied && strings.Contains(record.Reason, "denies")
		if record.State != link.Connected && !onlyPods && !heldByRule {
			c.T.Fatalf("%s is %s for no good reason\n%s", s.ID, record.State, c.Status())
		}
		return !heldByRule
	}
	c.T.Fatalf("%s has no link", s.ID)
	return false
}

// isAboutPods reports whether each problem in a reason is that the pod range is reused, or is not among the destinations.
func isAboutPods(reason string) bool {
	return !slices.ContainsFunc(strings.Split(reason, "; "), func(problem string) bool {
		return !strings.Contains(problem, pods) || !strings.Contains(problem, "`unrouted`")
	})
}

func (c *company) checkPackets() {
	built := map[spoke]bool{}
	for _, s := range c.spokes {
		built[s] = c.built(s)
	}
	c.eachPair(func(from, to spoke) {
		got := rig.Send(from.VPC, to.VPC)
		var want []network.ID
		for _, firewall := range c.design.firewalls(from, to) {
			want = append(want, c.forwarders[firewall].Box)
		}
		switch {
		case c.isDenied(from, to) && got.OK:
			c.T.Fatalf("a denied packet from %s to %s %s\n%s", from.ID, to.ID, got, c.Status())
		case !built[from] || !built[to]:
		case got.OK != c.design.reaches(from, to):
			c.T.Fatalf("from %s (%s) to %s (%s): %s\n%s", from.ID, from.segment, to.ID, to.segment, got, c.Status())
		case got.OK && !slices.Equal(rig.Boxes(got), want):
			c.T.Fatalf("from %s to %s, a packet should pass %v, and %s\n%s", from.ID, to.ID, want, got, c.Status())
		}
	})
	for _, s := range list.Where(c.spokes, func(s spoke) bool { return built[s] }) {
		out := sandbox.FlowsOut(s.Subnets[0])
		byOwnRegion := slices.Equal(rig.Boxes(out), []network.ID{c.forwarders[site{"out", s.Region}].Box})
		if wanted := c.design.egress[s.segment] != ""; out.OK != wanted || wanted && !byOwnRegion {
			c.T.Fatalf("from %s (%s) to the internet: %s\n%s", s.ID, s.segment, out, c.Status())
		}
	}
}
