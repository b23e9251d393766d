package zone

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestPickingAZone(t *testing.T) {
	const owner = "222222222222"
	zone := func(id network.ID, name string, private bool) network.Zone {
		return network.Zone{Place: network.Global(owner).At(id), Name: name, Private: private}
	}
	zones := []network.Zone{
		zone("Z1", "split.example", false), zone("Z2", "split.example", true), zone("Z3", "public.example", false),
		zone("Z4", "twice.internal", true), zone("Z5", "twice.internal", true),
	}
	for _, c := range []struct {
		ref     network.ZoneRef
		want    network.ID
		err     string
		missing bool
	}{
		{ref: network.ZoneRef{Name: "split.example"}, want: "Z2"},
		{ref: network.ZoneRef{ID: "Z5"}, want: "Z5"},
		{ref: network.ZoneRef{ID: "Z1"}, err: "public"},
		{ref: network.ZoneRef{Name: "public.example"}, err: "public"},
		{ref: network.ZoneRef{Name: "twice.internal"}, err: "222222222222/Z4, 222222222222/Z5"},
		{ref: network.ZoneRef{Name: "internal"}, err: "no such", missing: true},
	} {
		c.ref.Account = owner
		got, err := pick(c.ref, zones)
		if got.ID != c.want || isMissing(err) != c.missing || (err != nil && !strings.Contains(err.Error(), c.err)) {
			t.Errorf("%s: got %s and %v", c.ref, got.ID, err)
		}
	}
}
