package snapshots

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const (
	prodUnit, teamUnit network.Unit = "ou-ab12-11111111", "ou-ab12-22222222"
	// guest is in the organization and gets shared subnets. partner is managed, and outside it.
	guest, partner network.Account = "444444444444", "555555555555"
	// secret is in everything that a snapshot must leave out.
	secret = "hunter2"
)

// world is a random organization with every kind of link, and much that was made by hand.
type world struct {
	*rig.Rig
	random   *rand.Rand
	gateways []*sandbox.Gateway
	list     *sandbox.PrefixList
	zones    []*sandbox.Zone
	askers   []*sandbox.VPC
	// vpcs are those of managed accounts.
	vpcs     []*sandbox.VPC
	declared string
	blocks   int
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (w *world) maybe() bool { return w.random.IntN(2) == 0 }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Rig: rig.With(t, sandbox.Options{Seed: seed}), random: rand.New(rand.NewPCG(seed, 7))}
	w.AddUnit(teamUnit, w.AddUnit(prodUnit, ""))
	w.NameUnit(prodUnit, "Production: <all>")
	w.Account(rig.A).Move(teamUnit).Name = "shop"
	w.Account(rig.B).Roles = map[string]sandbox.Role{"Ops": {ExternalID: secret}}
	w.Account(guest).Move(prodUnit)
	w.Account(partner).Leave()
	w.gateways = []*sandbox.Gateway{w.Gateway(rig.C, rig.East), w.Gateway(rig.C, rig.West)}
	w.gateways[0].AutoAccept = w.maybe()
	w.list = w.AddPrefixList(rig.East, "", "172.16.0.0/12", "192.168.0.0/16")
	w.addTransit()
	w.addZones()
	w.addPeerings()
	w.addShares()
	w.configure()
	return w
}

func (w *world) block() int {
	w.blocks++
	return w.blocks
}

// vpc adds a VPC with a host, and with tags that nothing reads.
func (w *world) vpc(account network.Account, region network.Region, tags network.Tags) *sandbox.VPC {
	n := w.block()
	v := w.AddVPC(sandbox.VPCSpec{
		Account: account, Region: region, CIDR: fmt.Sprintf("10.%d.0.0/16", n), Tags: tags, IPv6: w.maybe(), NoHostnames: w.random.IntN(4) == 0,
		Name: fmt.Sprintf(pick(w.random, "app-%d", "%d", "a: {b} #%d", "two\nlines %d", " né '%d\" "), n),
	})
	v.Tag("Owner", secret)
	v.Subnets[0].TagAll(network.Tags{"Tier": "db", "Name": secret})
	v.Subnets[1].Tag("Tier", secret)
	group := v.AddGroup(secret)
	group.AddRule(pick(w.random, "tcp/443 from 10.0.0.0/8", "udp/53 from 0.0.0.0/0", "all from 10.0.0.0/12"))
	v.Subnets[0].AddInterface(group).Instance = network.ID(fmt.Sprintf("i-%08x", n))
	if w.random.IntN(5) == 0 {
		v.Subnets[0].AddACLEntry(sandbox.ACLEntry{Number: 10, Ports: network.Ports{Protocol: "tcp", From: 443, To: 443}, Range: netip.MustParsePrefix("10.0.0.0/13")})
	}
	w.vpcs = append(w.vpcs, v)
	return v
}

func (w *world) anyVPC(tags network.Tags) *sandbox.VPC {
	return w.vpc(pick(w.random, rig.A, rig.B), pick(w.random, rig.East, rig.West), tags)
}

func (w *world) spoke(account network.Account, region network.Region, segment string) *sandbox.VPC {
	v := w.vpc(account, region, network.Tags{"peerage:transit": "core/" + segment})
	v.Subnets[0].Tag("peerage:attach", "true")
	return v
}

func (w *world) addTransit() {
	for _, g := range w.gateways {
		w.Firewall(rig.C, g.Region, w.block(), "firewall")
		w.Egress(rig.C, g.Region, w.block(), "out")
		for _, segment := range []string{"prod", pick(w.random, "dev", "shared")} {
			w.spoke(pick(w.random, rig.A, rig.B), g.Region, segment)
		}
	}
	w.spoke(partner, rig.East, "shared") // it has to be invited
	east := w.gateways[0]
	vpn := east.AttachVPN()
	vpn.Associate(east.Table("shared"))
	east.Table("shared").AddRoute("172.16.0.0/12", vpn)
	east.Table("dev").AddRoute("10.99.0.0/16", nil)
	vendors := east.Attach(w.VPC(rig.Vendor, w.block()))
	vendors.Associate(east.Table("dev"))
	vendors.Propagate(east.Table("dev"), true)
	if w.maybe() {
		_, err := east.Share(string(prodUnit))
		w.Must(err)
	}
	if w.maybe() {
		east.Peer(w.Gateway(rig.Vendor, rig.West))
	}
}

func (w *world) addPeerings() {
	db := w.vpc(rig.B, rig.East, network.Tags{"peerage:allow": string(prodUnit), "Env": "prod", "peerage:subnets": "Tier=db"})
	w.vpc(rig.B, rig.East, network.Tags{"Env": secret})
	app := w.vpc(rig.A, rig.East, network.Tags{"peerage:peer": string(rig.B) + "/Env=prod", "peerage:name": "to db"})
	db.Groups[0].Tag("peerage:ingress", "tcp/5432 from "+app.Groups[0].Ref())
	w.anyVPC(network.Tags{"peerage:peer": db.Ref(), pick(w.random, "peerage:dns", "peerge:peer", "peerage:cidrs"): "off"})
	w.anyVPC(network.Tags{"peerage:peer": string(rig.B) + "/Env=none"})
	w.vpc(rig.A, rig.West, network.Tags{"Team": "red"})
	w.declared = fmt.Sprintf("{requester: {vpc: %s/Team=red, tags: {Cost: net}}, accepter: %s}", rig.A, w.anyVPC(nil).Ref())

	asked := w.VPC(rig.Vendor, w.block())
	w.anyVPC(network.Tags{"peerage:peer": asked.Ref()})
	_, err := w.anyVPC(nil).Request(w.VPC(rig.Vendor, w.blocks)) // it overlaps, and fails
	w.Must(err)
	_, err = w.VPC(rig.Vendor, w.block()).Request(w.anyVPC(network.Tags{"peerage:allow": string(rig.Vendor)}))
	w.Must(err)
	for _, other := range []*sandbox.VPC{w.VPC(rig.Vendor, w.block()), w.vpc(rig.C, rig.East, nil)} {
		byHand, err := app.Peer(other)
		w.Must(err)
		byHand.RouteAll()
		byHand.Tag("Name", secret)
	}
	app.Main.AddRoute(string(w.list.ID), "vgw-0abc1234")
}

func (w *world) addShares() {
	owner := w.vpc(rig.B, rig.East, nil)
	owner.Subnets[1].Tag("peerage:share", pick(w.random, string(guest), string(prodUnit)))
	_, err := w.vpcs[0].Subnets[2].Share(string(guest))
	w.Must(err)
}

func (w *world) configure(policy ...string) {
	policy = append(policy, fmt.Sprintf("{between: [%s, %s], effect: allow, cidrs: [10.0.0.0/8]}", rig.A, rig.Vendor))
	w.Configure(
		"organization: {id: "+string(w.ID)+"}",
		fmt.Sprintf("accounts: [%s, {id: %s, role: 'arn:aws:iam::%[2]s:role/Ops', externalId: %s}]", partner, rig.B, secret),
		"notify: ["+secret+"@example.com] # "+secret,
		"timing: {grace: 10m}", "maxRemovals: 2", "tags: {Managed: by-us}",
		"peerings: ["+w.declared+"]", "policy: ["+strings.Join(policy, ", ")+"]",
		fmt.Sprintf("zones: [{zone: %s, vpcs: [%s/Dns=tools]}]", declaredZone, rig.A),
		fmt.Sprintf(`transit:
  core:
    gateways: [%s, %s]
    peer: true
    destinations: [10.0.0.0/8]
    segments:
      prod: {propagate: [prod, shared], allow: &all [o-ab12cd34ef, 555555555555], inspect: firewall, zones: [%s]}
      dev: {propagate: [dev, shared], allow: *all, egress: out}
      shared: {propagate: [prod, dev, shared], allow: *all, destinations: [10.0.0.0/8, {us-east-1: %s}]}
      out: &forwarder {propagate: [], allow: [%s]}
      firewall: {<<: *forwarder}`, w.gateways[0].Ref(), w.gateways[1].Ref(), segmentZone, w.list.ID, rig.C),
	)
}

// sweepUntil sweeps, and kills the run at its nth write to the network.
func (w *world) sweepUntil(n int) {
	ctx, kill := context.WithCancel(w.T.Context())
	defer kill()
	defer w.After(func(c *sandbox.Call) error {
		if c.ChangesNetwork() {
			if n--; n == 0 {
				kill()
			}
		}
		return nil
	})()
	if _, err := w.Hub.Run(ctx, []byte("{}")); ctx.Err() == nil {
		w.Must(err)
	}
}

// disturb changes a few things, as owners and operators do.
func (w *world) disturb() {
	changes := []func(){
		func() { pick(w.random, w.vpcs...).Untag("peerage:transit", "peerage:peer", "peerage:allow") },
		func() { pick(w.random, w.vpcs[:4]...).Untag("peerage:transit") },
		func() { pick(w.random, w.vpcs...).Untag("Env", "Team") },
		func() { w.spoke(rig.A, rig.East, "prod") },
		func() { w.Account(rig.A).Move("") },
		func() {
			w.configure(fmt.Sprintf("{between: [%s, %s], effect: deny}", rig.A, pick(w.random, rig.B, rig.C)))
		},
		func() { w.configure(fmt.Sprintf("{between: [%s, %s], effect: deny}", guest, rig.B)) },
		w.pause, w.deleteVPC, w.deletePeering, w.connectByHand,
	}
	for range 4 {
		pick(w.random, changes...)()
	}
}

func (w *world) pause() {
	if key := pick(w.random, w.Records()...).Key; !key.IsNotice() {
		w.Order("pause", key.ID())
	}
}

func (w *world) deleteVPC() {
	if v := w.vpcs[len(w.vpcs)-3-w.random.IntN(6)]; v.Exists() {
		v.Delete()
	}
}

func (w *world) deletePeering() {
	if p := pick(w.random, w.Peerings()...); p.State() == network.PeeringActive {
		w.Must(p.Delete(p.Requester))
	}
}

func (w *world) connectByHand() {
	mark := fmt.Sprint("manual-", w.blocks)
	a, b := w.vpc(rig.B, rig.West, network.Tags{"Role": mark}), w.vpc(rig.B, rig.East, nil)
	w.Start(fmt.Sprintf(`{"requester": "%s/Role=%s", "accepter": %q}`, a.Account, mark, b.Ref()))
}

// breakReads has something fail from now on, or nothing.
func (w *world) breakReads() {
	pick(w.random,
		func() {},
		func() {},
		func() { w.deleteRole(rig.A) },
		func() { w.Account(rig.B).DisabledRegions = []network.Region{rig.West} },
		func() { w.Account(guest).State = "SUSPENDED" },
		func() {
			w.Fail(sandbox.Fault{Action: "DescribeRouteTables", Account: rig.B, Code: "UnauthorizedOperation"})
		},
		func() {
			w.Fail(sandbox.Fault{Action: "SearchTransitGatewayRoutes", Region: rig.East, Code: "UnauthorizedOperation"})
		},
		func() { w.deleteRole(rig.C) },
		func() { w.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "AccessDeniedException"}) },
	)()
}

func (w *world) deleteRole(account network.Account) {
	w.Account(account).RemakeRole(sandbox.MemberRole) // that ends its sessions
	clear(w.Account(account).Roles)
}

// live takes the world to some moment of its life: before the first sweep, during one, or after changes.
func (w *world) live(seed uint64) {
	switch seed % 6 {
	case 0:
	case 1:
		w.sweepUntil(1 + w.random.IntN(90))
	default:
		w.Sweep()
		w.disturb()
		w.disturbZones()
		w.sweepUntil(pick(w.random, 1+w.random.IntN(6), -1))
		w.Clock.Advance(pick(w.random, 0, 4*time.Minute, 11*time.Minute))
		if w.maybe() {
			w.sweepUntil(pick(w.random, 1+w.random.IntN(12), -1))
		}
	}
	w.breakReads()
	w.breakZoneReads()
}
