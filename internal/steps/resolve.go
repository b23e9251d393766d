package steps

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// staleWait is how many seconds EC2 gets to show what an event says.
const staleWait = 2

// resolve is the Resolve state.
func (r *run) resolve(ctx context.Context) error {
	var child struct {
		Job  Job    `json:"job"`
		Type string `json:"detail-type"`
	}
	if json.Unmarshal(r.Input, &child) == nil && child.Job.Page != "" && child.Type == "" {
		return r.unshelve(ctx, child.Job.Page)
	}
	in, err := r.input()
	if err != nil {
		return err
	}
	r.Action, r.Cause = in.Action, Cause{Trigger: string(in.Action), By: in.By}
	r.log.InfoContext(ctx, "input", "action", in.Action)
	if in.Action.IsQuestion() {
		r.Next = nextInspect
		return nil
	}
	switch in.Action {
	case intent.ActionIgnore:
		r.Input = nil
	case intent.ActionSweep:
		r.Next = nextSweep
	case intent.ActionEvent:
		r.Input, r.Hint, r.By = nil, &in.Hint, in.Hint.By
		r.Trigger = in.Hint.What + " in " + in.Hint.Scope.String()
		return r.event(ctx)
	case intent.ActionConnect, intent.ActionDisconnect:
		return r.pairOrder(ctx, in)
	case intent.ActionAdopt:
		return r.adopt(ctx, in)
	default:
		return r.linkOrder(ctx, in)
	}
	return nil
}

func (r *run) input() (intent.Input, error) {
	in, err := intent.ParseInput(r.Config, r.Input)
	if err != nil {
		return in, &BadInput{err.Error()}
	}
	return in, nil
}

// event drops an event from outside, and coalesces a flood.
func (r *run) event(ctx context.Context) error {
	scope := r.Hint.Scope
	managed, err := r.manages(ctx, scope)
	if err == nil && !managed && r.Config.Organization != nil && slices.Contains(r.Config.Regions, scope.Region) {
		if _, err = r.organization(ctx, snapshotRetry); err == nil { // the account may be new
			r.store.Forget(facts.Organization)
			managed, err = r.manages(ctx, scope)
		}
	}
	if err != nil || !managed {
		return err
	}
	switch turn, err := r.Ledger.TakeTurn(ctx, scope); {
	case err != nil || turn.Covered:
		r.Hint = nil
		return err
	case turn.Wait > 0:
		r.Hint.Resources, r.Hint.Tags = nil, nil
		r.Trigger, r.By = "many events in "+scope.String(), ""
		r.Next, r.Wait = nextWaitToLook, int(turn.Wait/time.Second)+staleWait
		return nil
	}
	return r.look(ctx)
}

func (r *run) manages(ctx context.Context, scope network.Scope) (managed bool, err error) {
	err = r.one(ctx, func(w world.World) { managed = w.Manages(scope) })
	return managed, err
}

// look is the Look state: it nominates the links of the VPCs that a hint points at.
func (r *run) look(ctx context.Context) error {
	var t touched
	if err := r.one(ctx, func(w world.World) { t = touchedBy(w, r.Hint.Scope, r.Hint.Resources) }); err != nil {
		return err
	}
	if said := r.Hint.Tags; said != nil && r.Tries == 0 && (!t.found || !maps.Equal(intent.Own(said), intent.Own(t.tags))) {
		// Either the event is late or the read is stale. A second read settles it.
		r.Next, r.Wait, r.Tries = nextWaitToLook, staleWait, 1
		return nil
	}
	return r.nominate(ctx, t.vpcs, t.keys, 0)
}

// touched is what an event points at.
type touched struct {
	vpcs []network.Place
	keys []link.Key
	// tags are those of the resource that was found last.
	tags  network.Tags
	found bool
}

// touchedBy finds the VPCs that resources belong to. If it finds none, as after a deletion, it takes the whole scope.
func touchedBy(w world.World, scope network.Scope, resources []network.ID) (t touched) {
	all, _ := w.Facts.VPCs(scope.At("")) // failed reads are reported by the links that they concern
	for _, id := range resources {
		t.add(w, scope, id, all)
	}
	if !t.found {
		for _, vpc := range all {
			t.vpcs = append(t.vpcs, vpc.Place)
		}
	}
	owners := []link.Owner{link.Watched(string(scope.Account))}
	for _, vpc := range t.vpcs {
		owners = append(owners, link.Watched(string(vpc.ID)))
	}
	for _, owner := range owners {
		entries, _ := w.Facts.Entries(owner)
		for _, e := range entries {
			t.keys, t.vpcs = append(t.keys, e.Key), append(t.vpcs, e.Key.Ends...)
		}
	}
	return t
}

func (t *touched) add(w world.World, scope network.Scope, id network.ID, all []network.VPC) {
	whole := scope.At("")
	switch id.Kind() {
	case network.KindVPC:
		t.vpcs = append(t.vpcs, scope.At(id)) // even if it is gone
		for _, vpc := range all {
			t.match(vpc.ID == id, vpc.Place, vpc.Tags)
		}
	case network.KindSubnet:
		subnets, _ := w.Facts.Subnets(whole)
		for _, s := range subnets {
			t.match(s.ID == id, scope.At(s.VPC), s.Tags)
		}
	case network.KindTable:
		tables, _ := w.Facts.Tables(whole)
		for _, table := range tables {
			t.match(table.ID == id, scope.At(table.VPC), nil)
		}
	case network.KindGroup:
		groups, _ := w.Facts.Groups(whole)
		for _, g := range groups {
			t.match(g.ID == id, scope.At(g.VPC), g.Tags)
		}
	case network.KindPeering:
		peerings, _ := w.Facts.Peerings(scope)
		for _, c := range peerings {
			if c.ID == id && c.Requester.Place != c.Accepter.Place {
				t.keys, t.found = append(t.keys, link.Pair(c.Requester.Place, c.Accepter.Place)), true
			}
		}
	case network.KindAttachment, network.KindGatewayTable:
		t.addSpokes(w, scope, id)
	}
}

func (t *touched) match(is bool, vpc network.Place, tags network.Tags) {
	if is {
		t.vpcs, t.tags, t.found = append(t.vpcs, vpc), tags, true
	}
}

// addSpokes finds an attachment from the gateway's side, and has the scope's gateways' static routes checked.
func (t *touched) addSpokes(w world.World, scope network.Scope, id network.ID) {
	for _, n := range w.Config.Transit {
		if gateway, _ := w.GatewayFor(n, scope.Region); gateway.Scope == scope {
			t.keys = append(t.keys, link.StaticRoutes(gateway))
			spokes, _ := w.Facts.Spokes(gateway)
			for _, s := range spokes {
				t.match(s.Attachment == id, s.Resource, nil)
			}
		}
	}
}
