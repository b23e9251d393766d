package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func itemsUnder(r *rig.Rig, prefix string) (items []sandbox.Item) {
	for _, item := range r.DynamoDB().Items(r.Hub.Env.Config.Table) {
		if pk, ok := item["PK"].(*types.AttributeValueMemberS); ok && strings.HasPrefix(pk.Value, prefix) {
			items = append(items, item)
		}
	}
	return items
}

// editItems changes every item whose partition starts with a prefix, of which there must be one.
func editItems(r *rig.Rig, prefix string, edit func(sandbox.Item)) {
	r.T.Helper()
	items := itemsUnder(r, prefix)
	if len(items) == 0 {
		r.T.Fatalf("the ledger has nothing under %s", prefix)
	}
	for _, item := range items {
		edit(item)
		r.DynamoDB().SetItem(r.Hub.Env.Config.Table, item)
	}
}

func withData(text string) func(sandbox.Item) {
	return func(item sandbox.Item) { item["data"] = &types.AttributeValueMemberS{Value: text} }
}

var damages = map[string]func(sandbox.Item){
	"cut short":   withData(`{"key": `),
	"null":        withData(`null`),
	"empty":       withData(`{}`),
	"no revision": func(item sandbox.Item) { delete(item, "rev") },
	"bad gzip":    func(item sandbox.Item) { item["packed"] = &types.AttributeValueMemberB{Value: []byte("x")} },
}

func TestADamagedItemCutsNoLinkAndStopsNoOther(t *testing.T) {
	reported := map[string]bool{"LINKS#": true, "DECLARED": true, "AT#": false, "HUB": false, "HISTORY#": false, "GATE#": false}
	for prefix, isReported := range reported {
		for name, damage := range damages {
			t.Run(prefix+" "+name, func(t *testing.T) {
				wholeAndInParts(t, func(t *testing.T, partSize int) {
					r := rig.New(t)
					r.Configure(wholeOrganization...)
					r.Hub.Env.PartSize = partSize
					a, b := r.VPC(A, 1), r.VPC(B, 2)
					r.OrderPair("connect", a, b)
					a.Tag("peerage:name", "web")
					r.Deliver()
					r.Sweep()
					editItems(r, prefix, damage)

					other := r.VPC(C, 3, "peerage:allow", string(A))
					a.Tag("peerage:peer", other.Ref())
					r.Deliver()
					r.ExpectJoined(a, other)
					run := r.Sweep()
					r.ExpectJoined(a, b)
					if told := strings.Contains(fmt.Sprint(run.Problems), "peerage recover --apply"); told != isReported {
						t.Errorf("the problems are %q", run.Problems)
					}
				})
			})
		}
	}
}

func TestConnectingAgainMendsADamagedManualStart(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	r.OrderPair("connect", a, b)
	editItems(r, "DECLARED", damages["empty"])
	r.Sweep()
	r.Expect(link.Blocked, a, "Connect that pair again")
	r.OrderPair("connect", a, b)
	r.Expect(link.Connected, a)
	if run := r.Sweep(); len(run.Problems) > 0 {
		t.Error(run.Problems)
	}
}

func TestWhatIsLongGoneLeavesTheLedger(t *testing.T) {
	const day = 24 * time.Hour
	r := rig.New(t)
	hub := r.VPC(B, 200, "peerage:allow", string(A))
	live, gone, paused := r.VPC(A, 1, "peerage:peer", hub.Ref()), r.VPC(A, 2, "peerage:peer", hub.Ref()), r.VPC(A, 3, "peerage:peer", hub.Ref())
	waiting := r.VPC(A, 4, "peerage:peer", "222222222222/Name=preview")
	r.Sweep()
	for _, vpc := range []*sandbox.VPC{gone, paused, waiting} {
		vpc.Untag("peerage:peer")
	}
	r.Sweep()
	r.Order("pause", r.Expect(link.Removed, paused))
	goneID := r.Expect(link.Removed, gone)
	editItems(r, "HISTORY#"+string(goneID), func(item sandbox.Item) { delete(item, "expires") }) // as the first release wrote it

	for _, step := range []struct {
		after   time.Duration
		removed int
	}{{6 * day, 3}, {2 * day, 2}, {81 * day, 2}, {2 * day, 1}} {
		r.Clock.Advance(step.after)
		r.Sweep()
		expectCounts(r, map[link.State]int{link.Connected: 1, link.Removed: step.removed})
	}
	r.Expect(link.Removed, paused)
	r.ExpectJoined(live, hub)
	if history, err := r.Hub.Env.Ledger.History(t.Context(), goneID); err != nil || len(history) == 0 {
		t.Errorf("the history of a forgotten link is %v, %v", history, err)
	}
	latest := r.Clock.Now().Add(ledger.HistoryRetention).Unix()
	for _, item := range itemsUnder(r, "HISTORY#") {
		if expires, ok := item["expires"].(*types.AttributeValueMemberN); !ok || expires.Value > fmt.Sprint(latest) {
			t.Errorf("a line of history expires at %v", item["expires"])
		}
	}

	gone.Tag("peerage:peer", hub.Ref())
	r.Sweep()
	r.ExpectJoined(gone, hub)
}
