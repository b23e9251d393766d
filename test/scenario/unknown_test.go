package scenario

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func claimsOf(r *rig.Rig, key link.Key) link.Claims {
	r.T.Helper()
	record, err := r.Hub.Env.Ledger.Record(r.T.Context(), key.ID())
	r.Must(err)
	return record.Claims
}

func unknownClaim(vpc *sandbox.VPC) link.Claim {
	return link.Claim{Resource: link.Resource{Type: "acl-entry", Of: vpc.Place, In: "acl-0abc1234"}, Stage: link.Made, Target: "100"}
}

func TestALinkOfAnUnknownKindIsBlockedAndStopsNoOther(t *testing.T) {
	for name, keyFor := range map[string]func(a, b *sandbox.VPC) link.Key{
		"no end": func(a, _ *sandbox.VPC) link.Key { return link.Key{Kind: "future", Gateway: a.At("tgw-0abc1234")} },
		"one end": func(a, _ *sandbox.VPC) link.Key {
			return link.Key{Kind: "future", Ends: []network.Place{a.Place}, With: "Z0ABC"}
		},
		"two ends": func(a, b *sandbox.VPC) link.Key {
			return link.Key{Kind: "future", Ends: []network.Place{a.Place, b.Place}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			key, claims := keyFor(a, b), link.Claims{unknownClaim(a)}
			store(r, key, func(record *link.Record) { record.State, record.Claims = link.Connected, claims })

			r.Sweep()
			r.Expect(link.Blocked, nil, `"future"`, "Upgrade Peerage")
			r.ExpectJoined(a, b)
			r.ExpectQuiet()
			r.Start(`{"action": "survey"}`)
			r.Start(`{"action": "handover", "args": {"release": "all"}}`)
			if got := claimsOf(r, key); !reflect.DeepEqual(got, claims) {
				t.Fatalf("the claims are now %v", got)
			}
		})
	}
}

func TestALinkThatOwnsAnUnknownResourceIsLeftAsItIs(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Sweep()
	key := link.Pair(a.Place, b.Place)
	store(r, key, func(record *link.Record) { record.Claims.Put(unknownClaim(a)) })
	claims := claimsOf(r, key)

	a.Untag("peerage:peer")
	r.ResetCalls()
	r.Sweep()
	r.Expect(link.Blocked, a, `"acl-entry"`, "Upgrade Peerage")
	for _, order := range []string{"release", "reject", "approve"} {
		_, err := r.Try(fmt.Sprintf(`{"action": %q, "link": %q}`, order, key.ID()))
		if err == nil || !strings.Contains(err.Error(), "Upgrade Peerage") {
			t.Errorf("%s gives %v", order, err)
		}
	}
	r.ExpectChanges()
	if got := claimsOf(r, key); !reflect.DeepEqual(got, claims) {
		t.Fatalf("the claims were %v, and are now %v", claims, got)
	}

	// Once a release can read the whole record, the link goes on from where it was.
	store(r, key, func(record *link.Record) {
		record.Claims.Drop(func(c link.Claim) bool { return c.Type == "acl-entry" })
	})
	r.Sweep()
	expectNoLink(r)
}

func TestNoInputCanMakeALinkOfAnUnknownKind(t *testing.T) {
	r := rig.New(t)
	_, err := r.Try(`{"job": {"link": {"kind": "future"}}}`)
	if err == nil || !strings.Contains(err.Error(), "BadInput") || len(r.Records()) > 0 {
		t.Fatalf("the error is %v, and the ledger has:\n%s", err, r.Status())
	}
}
