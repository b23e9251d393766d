package scenario

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/effect"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/permissions"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/world"
	"github.com/peerage/peerage/test/rig"
)

// store edits a link's record behind Peerage's back, as another release would have written it.
func store(r *rig.Rig, key link.Key, edit func(*link.Record)) {
	r.T.Helper()
	stored, err := r.Hub.Env.Ledger.Open(r.T.Context(), key)
	r.Must(err)
	r.Must(stored.Update(r.T.Context(), func(record *link.Record) (ledger.Edit, error) {
		edit(record)
		return ledger.Edit{}, nil
	}))
}

// sampleKey returns a link of the kind that nothing asks for. A new kind needs an entry here.
func sampleKey(r *rig.Rig, kind link.Kind) link.Key {
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	key, found := map[link.Kind]link.Key{
		link.Peering:        link.Pair(a.Place, b.Place),
		link.Transit:        link.Attach(a.Place, r.AddGateway(sandbox.GatewaySpec{Account: C}).Place),
		link.GatewayPeering: link.GatewayPair(r.AddGateway(sandbox.GatewaySpec{Account: A}).Place, r.AddGateway(sandbox.GatewaySpec{Account: B}).Place),
		link.Share:          link.SubnetShare(a.Place, a.Subnets[0].ID, network.Principal{Account: B}),
		link.Zone:           link.InZone(a.Place, b.AddZone("db.internal").Place),
	}[kind]
	if !found {
		r.T.Fatalf("there is no sample of a %s link", kind)
	}
	return key
}

// claimOnNothing is a claim on a resource that does not exist.
func claimOnNothing(key link.Key, t link.ResourceType) link.Claim {
	ten := netip.MustParsePrefix("10.9.0.0/16")
	resource := link.Resource{Type: t, Of: key.Near(), In: "rtb-0abc1234", Destination: network.To(ten), Rule: network.Rule{Range: ten}}
	return link.Claim{Resource: resource, Stage: link.Made, Target: "pcx-0abc1234"}
}

// unreadWorld has no facts, which is enough to see whether a table has an entry.
func unreadWorld(r *rig.Rig) world.World {
	return world.World{Config: r.Hub.Env.Config, Facts: (&facts.Store{}).View()}
}

func TestEveryKindAndResourceTypeIsHandled(t *testing.T) {
	var used []link.ResourceType
	for _, kind := range link.Kinds {
		used = append(used, kind.Resources...)
		for _, resourceType := range kind.Resources {
			t.Run(string(kind.Kind)+"/"+string(resourceType), func(t *testing.T) {
				r := rig.New(t)
				key := sampleKey(r, kind.Kind)
				claim := claimOnNothing(key, resourceType)
				expectOrdersReach(r, key)
				expectPlanner(r, key, claim)
				expectWriterAndPermission(r, key, claim)
				expectExporter(r, key, claim)
				if !effect.Knows(resourceType) {
					t.Error("package effect does not know it, so `peerage plan` cannot follow a change to one")
				}
			})
		}
		if kind.Connection != "" {
			r := rig.New(t)
			proposal := handover.Propose(unreadWorld(r), handover.Target{Link: sampleKey(r, kind.Kind)})
			if strings.Contains(proposal.Refusal, "this release cannot") {
				t.Errorf("%s: %s", kind.Kind, proposal.Refusal)
			}
		}
	}
	for _, info := range link.ResourceTypes {
		if !slices.Contains(used, info.Type) {
			t.Errorf("no kind has the resource type %s", info.Type)
		}
	}
	for _, resourceType := range used {
		if resourceType.Info().Type != resourceType {
			t.Errorf("the resource type %s is not in link.ResourceTypes", resourceType)
		}
	}
}

// expectPlanner checks that the kind's planner sees that the resource is gone, and lets its claim go.
func expectPlanner(r *rig.Rig, key link.Key, claim link.Claim) {
	store(r, key, func(record *link.Record) {
		record.State = link.Connected
		record.Claims = link.Claims{claim}
	})
	r.Sweep()
	if record := r.Records()[0]; record.State != link.Removed || len(record.Claims) > 0 {
		r.T.Errorf("the planner does not retire the claim: %s", r.Status())
	}
}

// expectWriterAndPermission checks that making the resource takes a call, and that the type's part of the policy names it.
func expectWriterAndPermission(r *rig.Rig, key link.Key, claim link.Claim) {
	// No step makes this call, so it goes to an organization of its own, which `make iam` does not record.
	org := sandbox.New(sandbox.Options{KeepLog: true})
	org.Account(A)
	writer := cloud.Cloud{Config: r.Hub.Env.Config, Dialer: org, Clock: org.Clock}
	change := link.Change{Op: link.Add, Resource: claim.Resource, Target: claim.Target, Tags: network.Tags{"Name": "x"}, Options: &network.AttachmentOptions{}}
	_, err := writer.Apply(r.T.Context(), key.ID(), change, "token") // AWS may well refuse it
	calls := list.Where(org.Calls(), (*sandbox.Call).ChangesNetwork)
	if len(calls) == 0 {
		r.T.Errorf("no writer made a call: %v", err)
	}
	var allowed []string
	for _, statement := range permissions.For(claim.Type, "aws") {
		allowed = append(allowed, statement.Actions...)
	}
	for _, call := range calls {
		if action := call.Service + ":" + call.Action; !slices.Contains(allowed, action) {
			r.T.Errorf("the writer calls %s, and the type's permissions are %v", action, allowed)
		}
	}
}

func expectExporter(r *rig.Rig, key link.Key, claim link.Claim) {
	export := handover.Owned(unreadWorld(r), &link.Record{Key: key, Claims: link.Claims{claim}}, func(link.Resource) bool { return false })
	if notes := strings.Join(export.Notes, "; "); strings.Contains(notes, "this release") {
		r.T.Errorf("there is no exporter: %s", notes)
	}
}

func expectOrdersReach(r *rig.Rig, key link.Key) {
	r.T.Helper()
	_, err := intent.ParseInput(r.Hub.Env.Config, fmt.Appendf(nil, `{"action": "pause", "link": %q}`, key.ID()))
	r.Must(err)
}
