package dispatch

import (
	"slices"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func TestEveryAccountAndLinkIsInOnePart(t *testing.T) {
	c := &config.Config{Regions: []network.Region{"us-east-1"}}
	accounts := []network.Account{account(1), account(2), account(3), account(4)}
	var listing ledger.Listing
	var live []link.ID
	for _, key := range []link.Key{between(1, 2, 1), between(1, 4, 1), between(0, 3, 1), between(8, 9, 1)} { // 0, 8 and 9 are not managed
		listing.Records = append(listing.Records, &link.Record{Key: key, State: link.Connected})
		live = append(live, key.ID())
	}
	listing.Records = append(listing.Records, &link.Record{Key: between(2, 3, 1), State: link.Removed})

	for size, wantParts := range map[int]int{1: 5, 8: 4, 13: 2, 24: 1} {
		parts := split(accounts, listing, c, size, time.Time{})
		var all part
		for i, p := range parts {
			all.Accounts = append(all.Accounts, p.Accounts...)
			all.Links = append(all.Links, p.Links...)
			all.Linked = append(all.Linked, p.Linked...)
			if p.Declared != (i == 0) {
				t.Errorf("with size %d, part %d is %+v", size, i, p)
			}
		}
		sameLinks := slices.Equal(slices.Sorted(slices.Values(all.Links)), slices.Sorted(slices.Values(live)))
		if len(parts) != wantParts || !slices.Equal(all.Accounts, accounts) || !sameLinks || len(all.Linked) != 4 {
			t.Errorf("with size %d, the parts are %+v", size, parts)
		}
	}
}

func TestWhenAScheduledSweepReadsEverything(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	c := &config.Config{Digest: "one", Timing: config.Timing{Sweep: 15 * time.Minute}}
	for name, tc := range map[string]struct {
		last ledger.FullSweep
		due  bool
	}{
		"none has":                 {ledger.FullSweep{}, true},
		"seven intervals ago":      {ledger.FullSweep{At: now.Add(-105 * time.Minute), Config: "one"}, false},
		"nearly eight ago":         {ledger.FullSweep{At: now.Add(-119 * time.Minute), Config: "one"}, true},
		"just now, another config": {ledger.FullSweep{At: now, Config: "two"}, true},
	} {
		if got := fullSweepIsDue(tc.last, c, now); got != tc.due {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
