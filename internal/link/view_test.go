package link

import (
	"net/netip"
	"testing"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

func TestStatusShowsOnlyWhatTheOwnerMaySee(t *testing.T) {
	vpc := network.VPC{Place: web, Blocks: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	third := db.At("vpc-0ccc3333")
	live := Entry{Key: Pair(web, db), State: Connected}
	stranger := Entry{Key: Pair(web, third), State: Denied, Reason: "secret", View: View{Bystander: true}}
	unanswered := Entry{Key: Pair(web, third), State: Blocked, Reason: "secret", View: View{Reason: "no consent"}}
	typo := Entry{Key: BadTag(web, web.ID, intent.Source{Key: "x"}), State: Blocked, Reason: "typo"}
	attachment := func(reason string) Entry {
		return Entry{Key: Attach(web, db.At("tgw-0ddd4444")), State: Blocked, Reason: reason}
	}
	for name, tc := range map[string]struct {
		entries []Entry
		want    string
	}{
		"a stranger's wish":       {[]Entry{live, stranger}, "connected 1/1 d"},
		"a peer with no consent":  {[]Entry{live, unanswered}, "blocked 1/2 d no consent"},
		"the owner's own mistake": {[]Entry{unanswered, typo}, "blocked 0/1 d typo"},
		"a third VPC": {
			[]Entry{stranger, attachment("10.1.0.0/16 of " + web.String() + " overlaps 10.1.2.0/24, 2001:db8::/56 of " + third.String() + "; 10.0.0.0/8 is taken")},
			"blocked 0/1 d 10.1.0.0/16 of " + web.String() + " overlaps a range, a range of another VPC; 10.0.0.0/8 is taken",
		},
		"several":           {[]Entry{attachment("matches (" + db.String() + ", " + third.String() + ")")}, "blocked 0/1 d matches (not shown here)"},
		"a peer":            {[]Entry{live, attachment("10.2.0.0/16 goes to " + db.String())}, "blocked 1/2 d 10.2.0.0/16 goes to " + db.String()},
		"what a person put": {[]Entry{attachment(`no VPC is "` + third.String() + `"`)}, `blocked 0/1 d no VPC is "` + third.String() + `"`},
	} {
		if got := StatusOf(vpc, tc.entries, "d").String(); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tc.want)
		}
	}
}
