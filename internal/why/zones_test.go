package why_test

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/test/rig"
)

func TestAZoneLinkChangesNoAnswer(t *testing.T) {
	for _, c := range []struct {
		name, zones string
		state       link.State
	}{
		{"associated", "222222222222/db.internal", link.Connected},
		{"without consent", "222222222222/pay.internal", link.NeedsApproval},
		{"no such zone", "222222222222/later.internal", link.Waiting},
		{"a malformed tag", "2222/db.internal", link.Blocked},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := rig.New(t)
			w := world{r.Org, t, r.Hub}
			asker, peer := r.Pair()
			owner := r.VPC(rig.B, 3)
			owner.AddZone("db.internal", "peerage:allow", string(rig.A))
			owner.AddZone("pay.internal")
			answers := func() string {
				r.Sweep()
				var all []string
				for _, pair := range [][2]string{{asker.Ref(), peer.Ref()}, {asker.Ref(), owner.Ref()}, {owner.Ref(), asker.Ref()}} {
					answer, err := w.ask(pair[0], pair[1], "")
					check(t, err)
					all = append(all, summary(answer))
				}
				return strings.Join(all, "\n")
			}
			before := answers()
			asker.Tag("peerage:zones", c.zones)
			after := answers()
			if !hasZoneLink(r, c.state) || after != before || strings.Count(after, "To link them") != 2 {
				t.Errorf("the answers were:\n%s\nand are now:\n%s\nwith the links:\n%s", before, after, r.Status())
			}
		})
	}
}

func hasZoneLink(r *rig.Rig, state link.State) bool {
	for _, record := range r.Records() {
		if record.Key.Kind == link.Zone && record.State == state {
			return true
		}
	}
	return false
}
