package link

import (
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestOnlyWhatAnEarlierReleaseWouldMisreadNeedsTheNewFormat(t *testing.T) {
	tables := []network.ID{"tgw-rtb-0abc1234"}
	for name, c := range map[string]struct {
		record Record
		want   int64
	}{
		"a plain attachment":  {Record{Memory: Memory{Placement: &Placement{Propagate: tables}}}, 1},
		"a peering":           {Record{Key: Key{Kind: Peering}, Claims: Claims{{Stage: Made}}}, 1},
		"a gateway peering":   {Record{Key: Key{Kind: GatewayPeering}}, 2},
		"routes abroad":       {Record{Memory: Memory{Placement: &Placement{Abroad: tables}}}, 2},
		"routes by another":   {Record{Memory: Memory{Placement: &Placement{Through: tables}}}, 2},
		"a VPC that forwards": {Record{Memory: Memory{Placement: &Placement{Forwards: true}}}, 2},
		"an expected route":   {Record{Claims: Claims{{Stage: Expected}}}, 2},
		"a zone":              {Record{Key: Key{Kind: Zone}}, 3},
	} {
		if got := c.record.Format(); got != c.want {
			t.Errorf("%s needs format %d, not %d", name, c.want, got)
		}
	}
	if got := (Entry{Key: Key{Kind: Zone}}).Format(); got != 3 {
		t.Errorf("a zone's entry has format %d", got)
	}
}
