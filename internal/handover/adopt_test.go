package handover_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
)

func TestAnAdoptedPeeringGoesWithItsEntry(t *testing.T) {
	w := newWorld(t)
	before := w.Snapshot()
	p := w.peer(w.db, w.app)
	p.RouteAll()
	p.SetDNS(w.app, true)

	answer := w.moveIn()
	w.wantIn(answer.YAML, fmt.Sprintf("  - requester: {vpc: %s, dns: \"off\"}\n    accepter: {vpc: %s, dns: \"on\"}\n", w.db.Ref(), w.app.Ref()))
	if again := w.propose(query.All); len(again.Proposals) > 0 {
		t.Errorf("what is adopted is proposed again:\n%s", again.YAML)
	}

	w.Before(func(c *sandbox.Call) error {
		if tagged := p.TagsIn(c.Scope)[network.LinkTag] != ""; c.Action == "DeleteVpcPeeringConnection" && !tagged || c.Action == "DeleteRoute" && tagged {
			t.Errorf("at %s, the link's tag is there: %t. IAM needs it for the deletion, and nothing needs it before", c.Action, tagged)
		}
		return nil
	})
	w.configure("")
	w.run("{}")
	if after := w.Snapshot(); after != before {
		t.Errorf("left behind:\n%s", after)
	}
}

func TestProposalsReproduceWhatIsThere(t *testing.T) {
	for name, c := range map[string]func(w *world) (want []string){
		"one table, and part of the peer": func(w *world) []string {
			p := w.peer(w.app, w.db)
			w.app.Tables[1].AddRoute("10.2.16.0/24", p.ID)
			w.db.Main.AddRoute("10.1.0.0/16", p.ID)
			return []string{fmt.Sprintf("subnets: [%s], cidrs: [10.1.0.0/16]", w.app.Tables[1].ID), "cidrs: [10.2.16.0/24]"}
		},
		"IPv6 that is not routed, across regions": func(w *world) []string {
			a := w.AddVPC(sandbox.VPCSpec{Account: "111111111111", CIDR: "10.3.0.0/16", IPv6: true})
			w.peer(a, w.AddVPC(sandbox.VPCSpec{Account: "222222222222", Region: "eu-west-1", CIDR: "10.4.0.0/16", IPv6: true})).RouteAll()
			return []string{"cidrs: [10.3.0.0/16]", "cidrs: [10.4.0.0/16]"}
		},
		"tags that would choose otherwise": func(w *world) []string {
			w.peer(w.app, w.db).RouteAll()
			w.app.TagAll(network.Tags{"peerage:subnets": string(w.app.Main.ID), "peerage:cidrs": "10.1.0.0/24"})
			return []string{"cidrs: [10.1.0.0/16]"}
		},
		"an external peer": func(w *world) []string {
			vendor := w.AddVPC(sandbox.VPCSpec{Account: "999999999999", CIDR: "192.168.0.0/20"})
			w.AddExternal(vendor.Account)
			w.peer(vendor, w.app).RouteAll()
			return []string{"requester: {vpc: " + vendor.Ref() + "}"}
		},
		"routes that no entry can have": func(w *world) []string {
			p := w.peer(w.app, w.db)
			p.RouteAll()
			w.app.Main.AddRoute("10.0.0.0/8", p.ID)
			w.db.Main.AddRoute("10.1.5.0/24", p.ID)
			return []string{"cannot express route " + string(w.app.Main.ID) + " 10.0.0.0/8", "cannot express route " + string(w.db.Main.ID) + " 10.1.5.0/24"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			want := c(w)
			w.wantIn(w.moveIn().YAML, want...)
		})
	}
}

func TestAnyRoutesAreEitherAdoptedOrNamed(t *testing.T) {
	for seed := range uint64(25) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
		p := w.peer(w.app, w.db)
		for vpc, peer := range []int{2, 1} {
			for i, table := range w.VPCs()[vpc].Tables {
				for j, part := range []string{"0.0/16", "0.0/24", "16.0/24"} {
					if random.IntN(2) == 0 || i+j == 0 {
						table.AddRoute(fmt.Sprintf("10.%d.%s", peer, part), p.ID)
					}
				}
			}
		}
		answer := w.moveIn()
		w.configure("")
		w.run("{}")
		left := append(w.app.Routes(), w.db.Routes()...)
		if named := strings.Count(answer.YAML, "cannot express"); named != len(left) {
			t.Errorf("seed %d: %d routes were named, and %d are left", seed, named, len(left))
		}
		for _, route := range left {
			w.wantIn(answer.YAML, fmt.Sprintf("cannot express route %s %s", route.Table, route.Destination))
		}
	}
}

func TestARefusedAdoptionChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(w *world, p *sandbox.Peering, yaml string)
		want  string
	}{
		"no entry":        {func(w *world, _ *sandbox.Peering, _ string) { w.configure("") }, "no entry of the config asks"},
		"a missing route": {func(w *world, _ *sandbox.Peering, _ string) { w.app.AddTable() }, "would add route"},
		"a deny rule": {func(w *world, _ *sandbox.Peering, yaml string) {
			w.configure(yaml + `policy: [{between: ["*", "222222222222"], effect: deny}]`)
		}, "denied"},
		// Peerage leaves this option alone on a connection that it found, and would switch it off on its own.
		"a change in the run after": {func(w *world, p *sandbox.Peering, _ string) { p.SetDNS(w.db, true) }, "would remove dns"},
		"a deleted connection":      {func(w *world, p *sandbox.Peering, _ string) { w.must(p.Delete(w.db)) }, "can get none of its routes"},
	} {
		for _, raced := range []bool{false, true} {
			if raced && (name == "no entry" || name == "a deny rule") {
				continue // a run keeps the config that it started with
			}
			t.Run(fmt.Sprintf("%s, raced %t", name, raced), func(t *testing.T) {
				w := newWorld(t)
				p := w.peer(w.app, w.db)
				p.RouteAll()
				answer := w.propose(string(p.ID))
				w.follow(answer)
				spoilt := false
				w.Before(func(call *sandbox.Call) error {
					if raced && !spoilt && call.Service == sandbox.ServiceDynamoDB && call.Mutating { // the order is being written
						spoilt = true
						c.spoil(w, p, answer.YAML)
					}
					return nil
				})
				if !raced {
					c.spoil(w, p, answer.YAML)
				}
				why := w.adopt(answer)[p.ID]
				record := w.record(answer.Proposals[0].Target)
				if raced {
					why = record.Reason
				}
				if !strings.Contains(why, c.want) || len(record.Claims) > 0 || record.Orders.Adopt != "" {
					t.Errorf("refused with %q, want %q; claims %v, orders %+v", why, c.want, record.Claims, record.Orders)
				}
				w.wantNoWrites()
			})
		}
	}
}

func TestAOneWayPeeringSaysWhatItsEntryWouldAdd(t *testing.T) {
	w := newWorld(t)
	w.app.Main.AddRoute("10.2.0.0/16", w.peer(w.app, w.db).ID)
	w.wantIn(w.propose(query.All).YAML, "CANNOT BE ADOPTED", "the plan would add route "+string(w.db.Main.ID)+" 10.1.0.0/16")
}

// attachBoth attaches the two VPCs by hand, as a Terraform module would.
func (w *world) attachBoth() *sandbox.Gateway {
	g := w.AddGateway(sandbox.GatewaySpec{Tables: []string{"prod", "shared"}})
	_, err := g.Share("111111111111", "222222222222")
	w.must(err)
	app, db := g.Attach(w.app, w.app.Subnets[:2]...), g.Attach(w.db)
	app.Associate(g.Table("prod"))
	app.Propagate(g.Table("shared"), true)
	db.Associate(g.Table("shared"))
	db.Propagate(g.Table("prod"), true)
	db.SetOptions(network.AttachmentOptions{Appliance: true})
	for _, table := range append([]*sandbox.Table{w.db.Main}, w.app.Tables...) {
		table.AddRoute("10.0.0.0/8", g.ID)
	}
	return g
}

func TestAdoptedAttachmentsGoWithTheirTags(t *testing.T) {
	w := newWorld(t)
	g := w.attachBoth()
	w.app.Main.AddRoute("172.16.0.0/12", g.ID)
	g.Table("prod").AddRoute("0.0.0.0/0", w.db.AttachmentTo(g))

	answer := w.moveIn()
	w.wantIn(answer.YAML, "destinations: [10.0.0.0/8]", `"prod":`, "appliance: true", "cannot express gateway-route", "172.16.0.0/12",
		fmt.Sprintf("'Key=peerage:subnets:%s,Value=%s' 'Key=peerage:transit:%[1]s,Value=%[1]s/shared'", g.ID, w.db.Main.ID))

	w.app.Untag("peerage:transit:" + string(g.ID))
	w.run("{}")
	w.Clock.Advance(w.AttachTime)
	if left := w.app.Routes(); w.app.AttachmentTo(g) != nil || len(left) != 1 || w.db.AttachmentTo(g) == nil {
		t.Errorf("want the other attachment and the one route that was named, have:\n%s", w.Snapshot())
	}
}

func TestAnAttachmentTakesASegmentOfTheConfigThatFits(t *testing.T) {
	w := newWorld(t)
	g := w.attachBoth()
	w.configure(fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {apps: {associate: prod, propagate: [shared], allow: ["111111111111"],
  options: {securityGroups: %t}}}}}`, g.Ref(), w.app.AttachmentTo(g).Options().SecurityGroups))
	answer := w.propose(string(w.app.AttachmentTo(g).ID))
	if w.wantIn(answer.YAML, "Value=core/apps"); strings.Contains(answer.YAML, "transit:\n") || answer.Proposals[0].Refusal != "" {
		t.Errorf("want tags alone:\n%s", answer.YAML)
	}
	w.wantIn(w.propose(string(w.db.AttachmentTo(g).ID)).YAML, "  core:\n    # the config has this network", "Value=core/shared")
}
