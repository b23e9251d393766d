package soak

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// maxSweeps is how many sweeps may have work: one to notice, one after the grace period, and two for links that wait for others.
const maxSweeps = 4

// rest stops the faults, sweeps until one more sweep writes nothing, and checks the outcome.
func (w *world) rest() {
	w.meddle, w.StaleRate = nil, 0
	w.Clock.Wait()
	w.log("rest")
	for sweeps := 0; w.failure == "" && !w.sweepIsQuiet(); sweeps++ {
		if sweeps == maxSweeps {
			w.fail("no rest: sweep %d still had work", sweeps+1)
		}
	}
	w.rested, w.events = w.Clock.Now(), nil
	records, err := w.steps.Ledger.Records(context.Background())
	if err != nil {
		w.fail("%v", err)
	}
	if w.failure != "" {
		return
	}
	w.noteRead()
	things := w.things()
	w.checkNetwork(things)
	w.checkLedger(things, records)
	if w.failure != "" {
		for _, r := range records {
			w.failure += fmt.Sprintf("\n%s (%s) is %s: %s", r.Key.ID(), w.links[r.Key.ID()], r.State, r.Reason)
		}
	}
}

// sweepIsQuiet first lets an hour pass, so that leases, grace periods and the limit on repairs run out.
func (w *world) sweepIsQuiet() bool {
	w.Clock.Advance(time.Hour)
	writes := w.Writes()
	run, err := w.run(context.Background(), "{}")
	if err != nil || run.Failed > 0 {
		w.fail("no rest: with no fault left, a sweep failed: %v, %d links", err, run.Failed)
	}
	return run.Started == 0 && w.Writes() == writes
}

// thing is something that Peerage made, as the sandbox shows it.
type thing struct {
	// ties are the links that it may belong to.
	ties []tie
	// target is what the ledger should say that it is or points at. That of a rule is not compared.
	target string
}

func (w *world) things() map[link.Resource]thing {
	things := map[link.Resource]thing{}
	for i, v := range w.vpcs {
		for _, r := range v.Routes() {
			if r.MadeBy == sandbox.ByProduct {
				t := transit(i)
				if r.Target.Kind() == network.KindPeering {
					t = peering(i, w.holder(network.Rule{Range: r.Destination.Range}))
				}
				things[link.Resource{Type: link.Route, Of: v.Place, In: r.Table, Destination: r.Destination}] = thing{[]tie{t}, string(r.Target)}
			}
		}
		for _, r := range v.Groups[0].Rules() {
			if r.MadeBy == sandbox.ByProduct {
				things[link.Resource{Type: link.Rule, Of: v.Place, In: v.Groups[0].ID, Rule: r.Rule}] = thing{ties: []tie{peering(i, w.holder(r.Rule)), transit(i)}}
			}
		}
		w.addSeat(things, i)
	}
	for _, table := range w.gateway.Tables {
		for _, r := range table.Routes() {
			if !r.Propagated {
				key := link.Resource{Type: link.GatewayRoute, Of: w.gateway.Place, In: table.ID, Destination: r.Destination}
				things[key] = thing{[]tie{transit(w.holder(network.Rule{Range: r.Destination.Range}))}, string(r.Target)}
			}
		}
	}
	for _, p := range w.Peerings() {
		w.addPeering(things, p)
	}
	for _, s := range w.Shares() {
		t := w.links[link.ID(s.Name)]
		key := link.Resource{Type: link.RAMShare, In: network.ID(s.Name)}
		if _, twice := things[key]; twice {
			w.fail("network differs from the wish: %s has two shares", t)
		}
		things[key] = thing{[]tie{t}, s.ARN}
	}
	return things
}

// holder returns the VPC that a range or group is in.
func (w *world) holder(r network.Rule) int {
	return slices.IndexFunc(w.vpcs, func(v *sandbox.VPC) bool {
		return v.Groups[0].ID == r.Peer || slices.ContainsFunc(v.Blocks(), r.Range.Overlaps)
	})
}

func (w *world) addPeering(things map[link.Resource]thing, p *sandbox.Peering) {
	if !p.State().Live() {
		return
	}
	ours := thing{[]tie{peering(slices.Index(w.vpcs, p.Requester), slices.Index(w.vpcs, p.Accepter))}, string(p.ID)}
	if p.MadeBy == sandbox.ByProduct || p.AcceptedBy == sandbox.ByProduct {
		things[link.Resource{Type: link.Connection, In: p.ID}] = ours
	}
	for _, v := range []*sandbox.VPC{p.Requester, p.Accepter} {
		if p.DNS(v) {
			things[link.Resource{Type: link.DNS, Of: v.Place, In: p.ID}] = ours
		}
	}
}

func (w *world) addSeat(things map[link.Resource]thing, i int) {
	a := w.vpcs[i].AttachmentTo(w.gateway)
	if a == nil {
		return
	}
	ours := thing{[]tie{transit(i)}, string(a.ID)}
	things[link.Resource{Type: link.Attachment, In: a.ID}] = ours
	if t := a.Table(); t != nil && t != w.gateway.Default {
		things[link.Resource{Type: link.Association, Of: a.VPC.Place, In: t.ID}] = ours
	}
	for _, t := range a.Propagations() {
		if t != w.gateway.Default {
			things[link.Resource{Type: link.Propagation, Of: a.VPC.Place, In: t.ID}] = ours
		}
	}
}

// keyOf names a claim as `things` does, so that two links' claims differ unless they are on one thing.
func keyOf(r *link.Record, c link.Claim) link.Resource {
	switch t := c.Resource; c.Type {
	case link.Connection, link.Attachment, link.PeeringAttachment:
		return link.Resource{Type: c.Type, In: network.ID(c.Target)}
	case link.RAMShare:
		return link.Resource{Type: c.Type, In: network.ID(r.Key.ID())}
	case link.DNS:
		t.In = network.ID(c.Target)
		return t
	case link.Association, link.Propagation:
		t.Of = r.Key.Ends[0]
		return t
	case link.Tags, link.Route, link.Rule, link.Invitation, link.GatewayRoute, link.ZoneAssociation, link.ZoneAuthorization:
	}
	return c.Resource
}

// whole reports whether all of a link has to be there, and absent whether none of it may be. If neither, it is held as it is.
func (w *world) whole(t tie) bool {
	sure := w.view(surely, w.rested)
	return sure.wanted(t) && sure.free(t) && w.legible(t)
}

func (w *world) absent(t tie) bool {
	return !w.view(conceivably, w.rested).wanted(t) && (t.kind != link.Peering || w.said.now(fact{paused, t.i, t.j}) == off)
}

func (w *world) settled(t tie) bool { return w.whole(t) || w.absent(t) }

// checkLedger checks that the ledger has a claim on all that Peerage made, and unless a link is held, on nothing else.
func (w *world) checkLedger(things map[link.Resource]thing, records []*link.Record) {
	unclaimed := maps.Clone(things)
	for _, r := range records {
		t, known := w.links[r.Key.ID()]
		if r.Lease.Execution != "" || r.State == link.Working || known && w.absent(t) && (r.State == link.Connected || r.State == link.Degraded) {
			w.fail("ledger differs from the network: %s is %s, with lease %+v", t, r.State, r.Lease)
		}
		for _, c := range r.Claims {
			key := keyOf(r, c)
			found, exists := things[key]
			exact := exists && c.Stage == link.Made && (c.Target == found.target || c.Type == link.Rule) || c.Type == link.Tags && w.whole(t)
			if !exact && w.settled(t) {
				w.fail("ledger differs from the network: %s claims %s as %s %s", t, c.Resource, c.Stage, c.Target)
			}
			delete(unclaimed, key)
			// A held link may not have learnt the id of what it requested. Its creation tag tells.
			maps.DeleteFunc(unclaimed, func(key link.Resource, found thing) bool {
				return !w.settled(t) && key.Type == c.Type && found.ties[0] == t && (c.Type == link.Connection || c.Type == link.Attachment)
			})
		}
	}
	for _, key := range sorted(unclaimed) {
		w.fail("ledger differs from the network: no claim on %s %s of %s", key, key.In, unclaimed[key].ties)
	}
	w.checkEntries(records)
}

func sorted(things map[link.Resource]thing) []link.Resource {
	return slices.SortedFunc(maps.Keys(things), func(a, b link.Resource) int { return strings.Compare(a.String()+string(a.In), b.String()+string(b.In)) })
}

// checkEntries checks that the table lists under each VPC and gateway just the links that have something there.
func (w *world) checkEntries(records []*link.Record) {
	want, got := map[string]bool{}, w.entries()
	for _, r := range records {
		for owner := range r.Entries() {
			want[string(owner)+" LINK#"+string(r.Key.ID())] = true
		}
	}
	if !reflect.DeepEqual(want, got) {
		w.fail("ledger differs from the network: its entries are %v, and should be %v", got, want)
	}
}

func (w *world) entries() map[string]bool {
	entries := map[string]bool{}
	for _, item := range w.DynamoDB().Items(w.steps.Config.Table) {
		if isEntry(item) {
			entries[textOf(item["PK"])+" "+textOf(item["SK"])] = true
		}
	}
	return entries
}

func textOf(value types.AttributeValue) string { return value.(*types.AttributeValueMemberS).Value }

func isEntry(item sandbox.Item) bool { return strings.HasPrefix(textOf(item["SK"]), "LINK#") }

// finish withdraws every wish, and checks that nothing is left in the network or the ledger.
func (w *world) finish() {
	if w.failure != "" {
		return
	}
	w.withdraw()
	w.rest()
	if things, entries := w.things(), w.entries(); len(things)+len(entries) > 0 {
		w.fail("left behind: %v %v", things, entries)
	}
}
