package soak

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/test/rig"
)

const gatewayOwner network.Account = "444444444444"

// shape is what stays the same in a world.
type shape struct {
	sandbox.Options
	vpcs int
	// abroad puts the second VPC in another region, and outside puts its account outside the organization.
	abroad, outside bool
	gateway         sandbox.GatewaySpec
	grace, lease    time.Duration
	// partSize, if not zero, splits each sweep into parts. lambdaQuota, if not zero, is how many functions run at once.
	partSize, lambdaQuota int
}

// world is a small organization with a hub, and the model of what its people have said.
type world struct {
	*sandbox.Org
	shape   shape
	random  *rand.Rand
	vpcs    []*sandbox.VPC
	gateway *sandbox.Gateway
	links   map[link.ID]tie
	ties    []tie

	// One machine runs through every deployment, so an execution's next step may have a newer config.
	machine *runner.Machine
	steps   *steps.Env
	events  [][]byte

	said timeline
	// rested is when the hub last had nothing left to do.
	rested time.Time
	// ordering says that an operator's order is on its way.
	ordering bool
	// approvedWithConsent are the peerings whose approval may have been given on a consent, which an owner can still withdraw.
	approvedWithConsent map[tie]bool
	// rejected are the peerings that an operator rejected, and read the tags that Peerage is known to have read.
	rejected map[tie]bool
	read     map[fact]bool
	watch
	journal
}

func newWorld(s shape) *world {
	w := &world{Org: sandbox.New(s.Options), shape: s, random: rand.New(rand.NewPCG(s.Seed, 2)), said: timeline{}, links: map[link.ID]tie{}, rejected: map[tie]bool{}}
	w.approvedWithConsent = map[tie]bool{}
	w.clock = w.Clock
	s.gateway.Account, s.gateway.Tables, s.gateway.GroupReferences = gatewayOwner, segmentNames, true
	w.gateway = w.AddGateway(s.gateway)
	for i, account := range []network.Account{rig.A, rig.B, rig.C}[:s.vpcs] {
		w.addVPC(i, account)
	}
	if s.outside {
		w.Account(rig.B).Leave()
	}
	w.listLinks()
	w.machine = &runner.Machine{Name: "run", Definition: local.Definition(), Clock: w.Clock, Seed: s.Seed + 1, Concurrency: s.lambdaQuota}
	w.deploy()
	w.wire()
	w.DynamoDB().AddTable(w.steps.Config.Table)
	w.Clock.Advance(time.Minute)
	w.OnEvent(func(raw []byte) { w.events = append(w.events, raw) })
	return w
}

// addVPC adds a VPC with two subnets that have a table each, and a host in a group.
func (w *world) addVPC(i int, account network.Account) {
	spec := sandbox.VPCSpec{Account: account, Region: rig.East, CIDR: block(i, 0, 16), Bare: true}
	if i == 1 && w.shape.abroad {
		spec.Region = rig.West
	}
	v := w.AddVPC(spec)
	attach := network.Tags{"peerage:attach": "true"}
	v.AddSubnet(sandbox.SubnetSpec{CIDR: block(i, 0, 24), Tags: attach}).AddInterface(v.AddGroup("host"))
	v.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.%d.16.0/24", i+1), Zone: "b", Table: v.AddTable(), Tags: attach})
	w.vpcs = append(w.vpcs, v)
	w.set(fact{topic: zoneB, i: i}, on)
	w.set(fact{topic: seated, i: i}, on)
}

// block returns the start of VPC i's first or second block.
func block(i, nth, bits int) string { return fmt.Sprintf("10.%d.0.0/%d", 10*nth+i+1, bits) }

func (w *world) listLinks() {
	add := func(key link.Key, t tie) { w.links[key.ID()], w.ties = t, append(w.ties, t) }
	for i, v := range w.vpcs {
		ends := []network.Place{v.Place}
		add(link.Key{Kind: link.Transit, Ends: ends, Gateway: w.gateway.Place}, transit(i))
		for j, other := range w.vpcs {
			if i < j {
				add(link.Pair(v.Place, other.Place), peering(i, j))
			}
			if i != j {
				add(link.Key{Kind: link.Share, Ends: ends, Subnet: v.Subnets[0].ID, With: string(other.Account)}, tie{link.Share, i, j})
			}
		}
	}
}

// deploy gives the functions the config that the model holds.
func (w *world) deploy() {
	accounts, allowed, rules := []string{quoted(gatewayOwner)}, []string{quoted(gatewayOwner)}, []string{}
	for i, v := range w.vpcs {
		if accounts = append(accounts, quoted(v.Account)); w.said.now(fact{topic: seated, i: i}) == on {
			allowed = append(allowed, quoted(v.Account))
		}
		for j, other := range w.vpcs {
			for n, effect := range []string{"deny", "allow", "approve"} {
				if w.said.now(fact{denyRule + topic(n), i, j}) == on {
					rules = append(rules, fmt.Sprintf("{between: [%q, %q], effect: %s}", v.Account, other.Account, effect))
				}
			}
		}
	}
	regions := map[bool]string{false: "us-east-1", true: "us-east-1, eu-west-1"}[w.shape.abroad]
	c, err := config.Parse(fmt.Appendf(nil, configText, regions, strings.Join(accounts, ", "), w.shape.grace, w.shape.lease,
		strings.Join(rules, ", "), w.gateway.Ref(), strings.Join(allowed, ", ")))
	if err != nil {
		panic(err)
	}
	hub := local.New("", c, w.Org, w.DynamoDB(), w.Clock)
	hub.Env.PartSize = w.shape.partSize
	w.steps, w.machine.Timeouts = hub.Env, hub.Machine.Timeouts
}

const configText = `version: 1
hub: {account: "123456789012", region: us-east-1}
regions: [%s]
accounts: [%s]
tags: {Team: net}
maxRemovals: 100
timing: {grace: %s, lease: %s}
policy: [%s]
transit:
  core:
    gateways: [%s]
    destinations: [10.0.0.0/8]
    segments:
      prod: {propagate: [prod, shared], allow: [%s]}
      dev: {propagate: [dev, shared], allow: [%[7]s]}
      shared: {propagate: [prod, dev], allow: [%[7]s]}
`

func quoted(a network.Account) string { return `"` + string(a) + `"` }

func (w *world) set(f fact, to value) {
	if w.said.now(f) != to {
		w.said[f] = append(w.said[f], change{w.Clock.Now(), to})
	}
}

func (w *world) view(r reading, since time.Time) view { return view{w, since, r} }

func name(i int) string { return string(rune('a' + i)) }

func (t tie) String() string {
	if t.kind == link.Transit {
		return "transit " + name(t.i)
	}
	return fmt.Sprintf("%s %s-%s", t.kind, name(t.i), name(t.j))
}
