package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const companyNetwork = `transit: {core: {gateways: [%s], peer: true, destinations: [10.0.0.0/8], unrouted: [100.64.0.0/10], segments: {
  prod: {propagate: [prod, shared], allow: [o-ab12cd34ef], egress: out, inspect: firewall},
  dev: {propagate: [dev, shared], allow: [o-ab12cd34ef], egress: out},
  shared: {propagate: [prod, dev, shared], allow: [o-ab12cd34ef]},
  out: {propagate: [], allow: ["333333333333"]}, firewall: {propagate: [], allow: ["333333333333"]}}}}`

// company is three regions with an egress VPC and a firewall each. Of every ten other VPCs, four are prod, five dev and one shared, and every fourth has a pod range.
type company struct {
	*rig.Rig
	gateways []*sandbox.Gateway
	segments map[string][]*sandbox.VPC
}

func newCompany(t *testing.T, perRegion int) company {
	c := company{Rig: rig.With(t, sandbox.Options{Throttle: true}), segments: map[string][]*sandbox.VPC{}}
	c.OnEvent(nil)
	regions := []network.Region{rig.East, rig.West, rig.North}
	var refs []string
	for i, region := range regions {
		c.gateways = append(c.gateways, c.Gateway(rig.C, region))
		refs = append(refs, c.gateways[i].Ref())
		c.Firewall(rig.C, region, 240+i, "firewall")
		c.Egress(rig.C, region, 250+i, "out")
	}
	for i := range len(regions) * (perRegion - 2) {
		segment := []string{"prod", "prod", "prod", "prod", "dev", "dev", "dev", "dev", "dev", "shared"}[i%10]
		vpc := c.AddVPC(sandbox.VPCSpec{Account: account(i / 3), Region: regions[i%3], CIDR: block(i), Tags: network.Tags{"peerage:transit": "core/" + segment}})
		vpc.Subnets[0].Tag("peerage:attach", "true")
		if i%4 == 0 {
			c.Must(vpc.AddBlock("100.64.0.0/16"))
		}
		c.segments[segment] = append(c.segments[segment], vpc)
	}
	c.Configure("organization: {id: o-ab12cd34ef}", fmt.Sprintf("regions: [%s]", list.Text(regions)), fmt.Sprintf(companyNetwork, list.Text(refs)))
	c.Hub.Machine.Observe = nil
	return c
}

func (c company) mostRoutes() (most int) {
	for _, g := range c.gateways {
		routes := 0
		for _, table := range g.Tables {
			routes += len(table.Routes())
		}
		most = max(most, routes)
	}
	return most
}

func (c company) expectPackets() {
	for segment, vpcs := range c.segments {
		for _, vpc := range vpcs {
			c.ExpectFlow(true, vpc.Subnets[0], c.segments["shared"][0].Subnets[0])
			if segment != "shared" {
				c.ExpectFlow(segment == "prod", vpc.Subnets[0], c.segments["prod"][0].Subnets[0])
			}
		}
	}
}

func TestANetworkOfThreeRegions(t *testing.T) {
	large(t)
	const perRegion = 300
	c := newCompany(t, perRegion)
	links := len(c.gateways) * (perRegion + 2) // with each gateway's static routes, and a peering
	start, wall := c.Clock.Now(), time.Now()
	sweeps := 0
	for c.CountStates()[link.Connected] < links && sweeps < maxSweeps {
		_, err := c.Try("{}")
		c.Must(err)
		sweeps++
	}
	name := fmt.Sprintf("Three regions with %d attachments each", perRegion)
	show(name, fmt.Sprintf("%.0f s in %d sweeps, $%.2f, %d EC2 calls of which %d write, %d read units (%.1f s to simulate)", c.Clock.Now().Sub(start).Seconds(), sweeps,
		dollars(c.Rig), c.Count(sandbox.ServiceEC2, ""), c.Writes(), c.DynamoDB().ReadUnits, time.Since(wall).Seconds()), "converges")
	atMost(t, "Routes on its fullest gateway", c.mostRoutes(), 10000, "")
	expectAllConnected(t, c.Rig, links)
	c.expectPackets()
	expectWithinLimits(t, name, c.Hub.Machine.Stats())

	c.ResetCalls()
	start = c.Clock.Now()
	c.Sweep()
	show("Its idle sweep", fmt.Sprintf("%.0f s, %d EC2 calls", c.Clock.Now().Sub(start).Seconds(), c.Count(sandbox.ServiceEC2, "")), "")
	c.ExpectQuiet()
}
