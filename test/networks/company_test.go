package networks

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// company is one network, with the design that is deployed.
type company struct {
	*rig.Rig
	random     *rand.Rand
	gateways   []*sandbox.Gateway
	spokes     []spoke
	forwarders map[site]rig.Forwarder
	// denied says that a rule keeps the first two owners apart. rough has AWS answer late and fail now and then, and runs die.
	denied, rough bool
	design        design
}

func randomCompany(t *testing.T, seed uint64) *company {
	random := rand.New(rand.NewPCG(seed, 13))
	c := &company{random: random, forwarders: map[site]rig.Forwarder{}, denied: random.IntN(4) == 0, rough: random.IntN(3) == 0}
	options := sandbox.Options{Seed: seed, Quirks: sandbox.QuirksFor(seed)}
	if c.rough {
		options.Stale = time.Second
		options.StaleRate = 0.2
	}
	c.Rig = rig.With(t, options)
	for _, region := range regions[:2+random.IntN(3)] {
		c.addRegion(region, random.IntN(3) == 0, "firewall", "second", "out")
	}
	for range 4 + random.IntN(4) {
		c.addRandomSpoke()
	}
	return c
}

// addRegion adds a gateway, and a VPC for each of these forwarding segments.
func (c *company) addRegion(region network.Region, defaultTables bool, forwarding ...string) {
	c.Account(owners[2])
	spec := sandbox.GatewaySpec{Account: rig.C, Region: region, Tables: append([]string{"second"}, rig.Tables...), Defaults: defaultTables}
	c.gateways = append(c.gateways, c.AddGateway(spec))
	for _, segment := range forwarding {
		add := c.Firewall
		if segment == "out" {
			add = c.Egress
		}
		c.forwarders[site{segment, region}] = add(rig.C, region, 200+len(c.forwarders), segment)
	}
}

func (c *company) addSpoke(owner network.Account, region network.Region, segment string) *sandbox.VPC {
	vpc := c.Spoke(owner, region, 1+len(c.VPCs()), segment)
	c.spokes = append(c.spokes, spoke{vpc, segment})
	return vpc
}

func (c *company) addRandomSpoke() {
	vpc := c.addSpoke(pick(c.random, owners), pick(c.random, c.gateways).Region, pick(c.random, segments))
	if c.random.IntN(3) == 0 {
		c.Must(vpc.AddBlock(pods))
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// configure deploys a design, and returns the one that it replaces.
func (c *company) configure(d design) (before design) {
	config := []string{
		fmt.Sprintf("regions: [%s]", list.Text(regions[:len(c.gateways)])), "maxRemovals: 100",
		fmt.Sprintf(`accounts: ["%s", "%s", "%s", "%s"]`, owners[0], owners[1], owners[2], rig.C), d.yaml(c.gateways),
	}
	if c.denied {
		config = append(config, fmt.Sprintf(`policy: [{between: ["%s", "%s"], effect: deny}]`, owners[0], owners[1]))
	}
	c.T.Log(d.yaml(c.gateways))
	c.Configure(config...)
	before, c.design = c.design, d
	return before
}

// follow has the hub work while the packets are watched, and then checks the network at rest.
func (c *company) follow(before design, work func()) {
	stop := c.After(c.watcher(before))
	work()
	stop()
	c.Clock.Advance(15 * time.Minute)
	c.checkPackets()
	c.ExpectQuiet()
	if len(c.Trespasses) > 0 {
		c.T.Fatal(c.Trespasses)
	}
}

// sweep needs one sweep in a calm cloud. A link that a deny rule or an overlap holds up may be freed by another's run, and so takes one more.
func (c *company) sweep() {
	if c.rough {
		mend := c.Before(func(call *sandbox.Call) error {
			if call.Service == sandbox.ServiceEC2 && c.random.IntN(150) == 0 {
				return sandbox.Error("InternalError", "a simulated fault")
			}
			return nil
		})
		c.sweepUntil(crash{write: 1 + c.random.IntN(80), performed: c.random.IntN(2) == 0})
		mend()
	}
	c.Sweep()
	if c.contested() {
		c.Clock.Advance(15 * time.Minute)
		c.Sweep()
	}
}

func (c *company) contested() bool {
	withPods := list.Where(c.spokes, func(s spoke) bool { return len(s.Blocks()) > 1 })
	return c.denied || !c.design.unrouted && len(withPods) > 2
}

// deliver runs the events so far side by side, as EventBridge would. Where one sweep would do, they need nothing more.
func (c *company) deliver() {
	for _, event := range c.TakeEvents() {
		c.Clock.Go(func() { c.Start(string(event)) })
	}
	c.Clock.Wait()
	if c.rough || c.contested() {
		c.sweep()
	}
}

// withdraw takes every VPC out of the network, and leaves a config that asks for nothing.
func (c *company) withdraw() (before design) {
	for _, vpc := range c.VPCs() {
		vpc.Untag("peerage:transit")
	}
	c.spokes = nil
	return c.configure(design{})
}
