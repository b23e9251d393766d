package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// findings is all that a recovery has worked out before it writes.
type findings struct {
	links   []planner.Recovery
	damaged []*ledger.Damaged
	// orphans have a tag that fits no link, and strayRules have Peerage's description but no claim.
	orphans, strayRules []planner.Leftover
	// places are the VPCs and gateways under which a damaged record may have left entries.
	places []network.Place
}

func find(ctx context.Context, inv *steps.Invocation, args Args) (*findings, error) {
	f := &findings{}
	records, err := f.readLedger(ctx, inv)
	if err != nil {
		return nil, err
	}
	inv.LimitReading()
	keys, err := f.findLinks(ctx, inv, args, records)
	if err != nil {
		return nil, err
	}
	released, err := findReleased(ctx, inv, keys)
	if err != nil {
		return nil, err
	}
	if err := f.recoverEach(ctx, inv, keys, released); err != nil {
		return nil, err
	}
	if !args.StaticRoutes {
		f.leaveUnprovenRoutes(records)
	}
	for i, r := range f.links {
		if len(r.Claims) > 0 && r.Before.Lease.Active(inv.Clock.Now()) {
			f.links[i] = notWritten(r, errAtWork)
		}
	}
	f.strayRules, err = steps.Decide(ctx, inv.Loader, func(w world.World) []planner.Leftover { return strayRules(w, records, f.links) })
	return f, err
}

// recoverEach works out the gateway peerings first, since the other links are then planned as if those had run.
func (f *findings) recoverEach(ctx context.Context, inv *steps.Invocation, keys []link.Key, released map[link.ID][]string) error {
	recoverOne := func(w world.World, key link.Key) planner.Recovery { return planner.Recover(w, key, released[key.ID()]) }
	peerings, err := steps.DecideEach(ctx, inv.Loader, list.Where(keys, func(key link.Key) bool { return len(key.Gateways) > 0 }), recoverOne)
	if err != nil {
		return err
	}
	vpcs := list.Where(f.places, func(p network.Place) bool { return p.ID.Kind() == network.KindVPC })
	leaders, err := steps.Decide(ctx, inv.Loader, func(w world.World) []link.Key { return planner.Leaders(w, vpcs) })
	if err != nil {
		return err
	}
	attachments := list.Where(keys, func(key link.Key) bool { return key.Gateway.ID != "" && key.Form == link.FormJoin })
	for _, supposed := range [][]link.Key{leaders, attachments} {
		records, err := steps.DecideEach(ctx, inv.Loader, supposed, planner.AfterRun)
		if err != nil {
			return err
		}
		planner.Suppose(inv.Store, records)
	}
	others, err := steps.DecideEach(ctx, inv.Loader, list.Where(keys, func(key link.Key) bool { return len(key.Gateways) == 0 }), recoverOne)
	f.links = slices.Concat(peerings, others)
	return err
}

// readLedger has every later decision see the ledger as it will be once the damaged items are discarded.
func (f *findings) readLedger(ctx context.Context, inv *steps.Invocation) ([]*link.Record, error) {
	listing, err := inv.Ledger.List(ctx)
	if err != nil {
		return nil, err
	}
	inv.Store.PutLedger(listing.Records)
	_, damagedStarts, err := inv.Ledger.Declarations(ctx)
	if err != nil {
		return nil, err
	}
	f.damaged = slices.Concat(listing.Damaged, damagedStarts)
	starts, err := inv.ManualStarts(ctx)
	if err != nil {
		return nil, err
	}
	if _, damaged := errors.AsType[*ledger.Damaged](starts.Err); damaged {
		starts.Err = nil
	}
	inv.Store.Put(facts.Query{Topic: facts.Declared}, starts)
	return listing.Records, nil
}

// findLinks returns the links that have something tagged or claimed, those that can have nothing tagged, and those of the gateways' static routes, in the order of their ids.
func (f *findings) findLinks(ctx context.Context, inv *steps.Invocation, args Args, records []*link.Record) ([]link.Key, error) {
	scopes, err := searchedScopes(ctx, inv, args.Accounts)
	if err != nil {
		return nil, err
	}
	tagged, err := steps.DecideEach(ctx, inv.Loader, scopes, handover.FindTagged)
	if err != nil {
		return nil, err
	}
	gateways, err := steps.Decide(ctx, inv.Loader, world.World.ConfiguredGateways)
	if err != nil {
		return nil, err
	}
	vpcs := vpcsIn(scopes, inv.Store.View())
	f.places = slices.Concat(vpcs, gateways)
	untagged, err := steps.Decide(ctx, inv.Loader, func(w world.World) []link.Key { return planner.UntaggedLinks(w, vpcs) })
	if err != nil {
		return nil, err
	}

	keys := map[link.ID]link.Key{}
	for _, key := range untagged {
		keys[key.ID()] = key
	}
	for _, t := range slices.Concat(tagged...) {
		if t.Link.Kind == "" {
			f.orphans = append(f.orphans, orphan(t))
			continue
		}
		keys[t.Tag] = t.Link
	}
	for _, record := range records {
		searched := len(args.Accounts) == 0 || slices.Contains(args.Accounts, record.Key.Near().Account)
		if searched && len(record.Claims) > 0 {
			keys[record.Key.ID()] = record.Key
		}
	}
	for _, gateway := range gateways {
		key := link.StaticRoutes(gateway)
		keys[key.ID()] = key
	}
	var sorted []link.Key
	for _, id := range slices.Sorted(maps.Keys(keys)) {
		sorted = append(sorted, keys[id])
	}
	return sorted, nil
}

func searchedScopes(ctx context.Context, inv *steps.Invocation, only []network.Account) ([]network.Scope, error) {
	scopes, err := steps.Decide(ctx, inv.Loader, func(w world.World) []network.Scope {
		scopes, _ := w.Scopes() // failed reads are reported from the store
		return scopes
	})
	if err != nil || len(only) == 0 {
		return scopes, err
	}
	for _, account := range only {
		if !slices.ContainsFunc(scopes, func(s network.Scope) bool { return s.Account == account }) {
			unknown := fmt.Sprintf("account %s is not known to be managed. Check `accounts` and `organization` in the config", network.Quote(string(account)))
			return nil, &steps.BadInput{Message: link.JoinReasons(append([]string{unknown}, list.Texts(inv.Store.Failures())...)...)}
		}
	}
	return list.Where(scopes, func(s network.Scope) bool { return slices.Contains(only, s.Account) }), nil
}

func vpcsIn(scopes []network.Scope, read *facts.View) []network.Place {
	var places []network.Place
	for _, scope := range scopes {
		vpcs, _ := read.VPCs(scope.At(""))
		for _, vpc := range vpcs {
			places = append(places, vpc.Place)
		}
	}
	return places
}

func orphan(t handover.Tagged) planner.Leftover {
	return planner.Leftover{
		Resources: []string{t.ID},
		Reason: fmt.Sprintf("in %s it has the tag %s=%s, and no such link can be found for it: its VPC or subnet is gone or cannot be read, or someone changed it",
			t.Scope, network.LinkTag, network.Quote(string(t.Tag))),
		Fix: "If a read failed, run again. Otherwise delete it, or take that tag off",
	}
}
