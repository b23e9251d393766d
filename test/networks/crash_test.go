package networks

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// crash is the death of a whole execution, before or after one of its writes to the network. With 0, nothing dies.
type crash struct {
	write     int
	performed bool
}

// sweepUntil runs a sweep that dies at the crash, and waits until its leases have run out. It returns how many writes were begun.
func (c *company) sweepUntil(at crash) (writes int) {
	dead := false
	var victim *sandbox.Call
	defer c.Before(func(call *sandbox.Call) error {
		if !dead && call.ChangesNetwork() && !rig.IsStatusTag(call) {
			if writes++; writes == at.write {
				victim = call
				dead = !at.performed
			}
		}
		if dead {
			return context.Canceled
		}
		return nil
	})()
	defer c.After(func(call *sandbox.Call) error {
		dead = dead || call == victim
		return nil
	})()

	machine := c.Hub.Machine
	functions := maps.Clone(machine.Functions)
	for name, function := range functions {
		machine.Functions[name] = func(ctx context.Context, payload []byte) ([]byte, error) {
			output, err := function(ctx, payload)
			if dead {
				return nil, runner.ErrAbort
			}
			return output, err
		}
	}
	c.TakeEvents()
	_, _ = c.Try("{}") // the checks judge what it did
	machine.Functions = functions
	c.Clock.Advance(15 * time.Minute)
	return writes
}

// smallCompany has a cluster in one region, shared services in another, and a firewall and an egress VPC next to the cluster.
func smallCompany(t *testing.T) *company {
	options := sandbox.Options{Seed: 1, AttachTime: 3 * time.Second, GatewayTime: time.Second, PeerTime: 10 * time.Second}
	c := &company{Rig: rig.With(t, options), random: rand.New(rand.NewPCG(1, 13)), forwarders: map[site]rig.Forwarder{}}
	c.addRegion(regions[0], false, "firewall", "out")
	c.addRegion(regions[1], true)
	c.Must(c.addSpoke(owners[0], regions[0], "prod").AddBlock(pods))
	c.addSpoke(owners[1], regions[1], "shared")
	return c
}

var (
	plain   = design{peer: true, propagate: map[string][]string{"prod": {"shared"}, "shared": {"prod"}}}
	guarded = design{peer: true, unrouted: true, propagate: plain.propagate, inspect: map[string]string{"prod": "firewall"}, egress: map[string]string{"prod": "out"}}
)

// phases are what happens to the small company, in order.
var phases = []struct {
	name  string
	begin func(*company) (before design)
}{
	{"connect", func(c *company) design { return c.configure(plain) }},
	{"guard", func(c *company) design { return c.configure(guarded) }},
	{"unguard", func(c *company) design { return c.configure(plain) }},
	{"teardown", (*company).withdraw},
}

// tell plays every phase, with a crash in one, and returns how many writes that one began.
func tell(t *testing.T, phase string, at crash) (writes int) {
	c := smallCompany(t)
	for _, p := range phases {
		c.follow(p.begin(c), func() {
			if p.name == phase {
				writes = c.sweepUntil(at)
			}
			c.Sweep()
		})
	}
	c.checkNothingIsLeft()
	return writes
}

func TestCrashAtEveryWrite(t *testing.T) {
	for _, p := range phases {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			writes := tell(t, p.name, crash{})
			crashes := []crash{{write: writes / 2, performed: true}}
			if *long {
				crashes = nil
				for write := 1; write <= writes; write++ {
					crashes = append(crashes, crash{write, false}, crash{write, true})
				}
			}
			for _, at := range crashes {
				t.Run(fmt.Sprintf("%d %t", at.write, at.performed), func(t *testing.T) {
					if begun := tell(t, p.name, at); begun != at.write {
						t.Errorf("the run began %d writes", begun)
					}
				})
			}
			t.Logf("%d crash points", len(crashes))
		})
	}
}
