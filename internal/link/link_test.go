package link

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

var (
	web = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("vpc-0aaa1111")
	db  = network.Scope{Account: "222222222222", Region: "eu-west-1"}.At("vpc-0bbb2222")
)

// Ledgers and AWS tags hold these ids. A release that changed them would disown every link.
func TestIDsNeverChange(t *testing.T) {
	for want, key := range map[ID]Key{
		"peering-22dc459ae815": Pair(db, web),
		"transit-edaf5f44b5f4": {Kind: Transit, Ends: []network.Place{web}, Gateway: db.At("tgw-0ccc3333")},
		"share-a82d17d2f716":   {Kind: Share, Ends: []network.Place{web}, Subnet: "subnet-0ddd4444", With: "222222222222"},
	} {
		if got := key.ID(); got != want || !key.Valid() {
			t.Errorf("%s has the id %s, not %s", key, got, want)
		}
	}
	if !Pair(web, db).Same(Pair(db, web)) {
		t.Error("a pair has an order")
	}
}

func TestStatusShowsTheWorstLinkAndFitsATag(t *testing.T) {
	status := StatusOf(network.VPC{Place: web}, []Entry{
		{Key: Pair(web, db), State: Connected, Reason: "not shown"},
		{Key: UnmetTag(Peering, web, `peer "x"`), State: Waiting},
		{Key: BadTag(web, web.ID, intent.Source{Key: "x"}), State: Blocked, Reason: "bad \x1b é " + strings.Repeat("x", 300)},
	}, "0a1b2c3d")
	value := status.String()
	if !strings.HasPrefix(value, "blocked 1/2 0a1b2c3d bad ? ? xx") || len(value) != 256 {
		t.Fatal(value)
	}
	if back, ok := ParseStatus(value); !ok || back.String() != value {
		t.Fatal(back)
	}
	for _, bad := range []string{"", "connected", "fine 1/1 0a1b2c3d", "connected one/1 0a1b2c3d"} {
		if _, ok := ParseStatus(bad); ok {
			t.Errorf("%q was read as a status", bad)
		}
	}
}
