package zones

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// estate is an organization with its hub, and the model that judges it.
type estate struct {
	*rig.Rig
	model
	random  *rand.Rand
	gateway *sandbox.Gateway
	// rough says that calls fail and runs die.
	rough bool

	// functions are those of the newest deployment, and planned is when each execution last began to plan.
	functions map[string]runner.Function
	planned   map[string]time.Time
	// removals are the times at which Peerage removed a live association that counts against the brake.
	removals []time.Time
	journal  []string
}

func newEstate(t *testing.T, options sandbox.Options) *estate {
	options.AttachTime = 3 * time.Second
	options.GatewayTime = time.Second
	e := &estate{
		Rig: rig.With(t, options), random: rand.New(rand.NewPCG(options.Seed, 53)),
		planned: map[string]time.Time{},
		model: model{
			design: design{maxRemovals: 100, segments: map[string]segment{}},
			shut:   map[network.Account]bool{},
			places: map[network.Account][]network.Unit{}, seats: map[seat]truth{}, links: map[pair]*notes{},
		},
	}
	for _, unit := range units {
		e.AddUnit(unit, "")
	}
	for i, owner := range owners {
		e.move(owner, units[i%len(units)])
	}
	e.Before(refuseTheDead)
	e.Before(e.watchAttachments)
	e.After(e.watch)
	t.Cleanup(func() {
		if t.Failed() || *seed != 0 {
			t.Log("\n" + strings.Join(e.journal, "\n"))
		}
	})
	return e
}

func (e *estate) log(format string, args ...any) {
	e.journal = append(e.journal, e.Clock.Now().Format("02 15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// did notes something that people have done.
func (e *estate) did(format string, args ...any) {
	e.log(format, args...)
	e.observe(e.Clock.Now())
}

// fail reports only the first failure. It does not end the test, since a hook may call it.
func (e *estate) fail(format string, args ...any) {
	if !e.T.Failed() {
		e.log("FAILED")
		e.T.Errorf(format, args...)
	}
}

func (e *estate) move(account network.Account, to network.Unit) {
	e.Account(account).Move(to)
	e.places[account] = append(e.places[account], to)
}

func (e *estate) addGateway() { e.gateway = e.Gateway(networkAccount, rig.East) }

func (e *estate) addVPC(account network.Account, region network.Region) *vpc {
	n := 1 + len(e.vpcs)
	v := &vpc{VPC: e.AddVPC(sandbox.VPCSpec{Account: account, Region: region, CIDR: fmt.Sprintf("10.%d.0.0/16", n), Bare: true})}
	v.AddSubnet(sandbox.SubnetSpec{CIDR: fmt.Sprintf("10.%d.0.0/24", n), Zone: "a"})
	e.vpcs = append(e.vpcs, v)
	return v
}

func (e *estate) addZone(account network.Account, name string) *zone {
	first := e.AddVPC(sandbox.VPCSpec{Account: account, CIDR: "172.16.0.0/16", Bare: true})
	z := &zone{Zone: first.AddZone(name), first: first}
	e.zones = append(e.zones, z)
	return z
}

func (e *estate) addPublicZone(account network.Account, name string) *zone {
	z := &zone{Zone: e.AddZone(sandbox.ZoneSpec{Account: account, Name: name})}
	e.zones = append(e.zones, z)
	return z
}

// deploy puts the design in force. Executions that are under way take their next step with it.
func (e *estate) deploy() {
	lines := e.design.yaml(e.gateway)
	e.Configure(lines...)
	e.wire()
	e.did("deployed:\n\t%s", strings.Join(lines[1:], "\n\t"))
}

func (p pair) key() link.Key { return link.InZone(p.vpc.Place, p.zone.Place) }

// record returns an empty one for a link that the ledger does not have.
func (e *estate) record(p pair) *link.Record {
	record, err := e.Hub.Env.Ledger.Record(e.T.Context(), p.key().ID())
	e.Must(err)
	if record == nil {
		return &link.Record{Key: p.key(), State: link.Removed}
	}
	return record
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (e *estate) oneIn(n int) bool { return e.random.IntN(n) == 0 }

// route53Actions are all that Peerage calls.
var route53Actions = []string{
	"ListHostedZones", "GetHostedZone", "GetHostedZoneLimit", "ListTagsForResource", "ListHostedZonesByVPC", "ListVPCAssociationAuthorizations",
	"CreateVPCAssociationAuthorization", "DeleteVPCAssociationAuthorization", "AssociateVPCWithHostedZone", "DisassociateVPCFromHostedZone",
}

func (e *estate) setShut(account network.Account, shut bool) {
	role := e.Account(account).Roles[sandbox.MemberRole]
	role.Denied = nil
	if shut {
		role.Denied = route53Actions
	}
	e.Account(account).Roles[sandbox.MemberRole] = role
	e.shut[account] = shut
}
