package demo

import (
	"bytes"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cli/screen"
)

func TestTheStoryIsTrueAndAlwaysTheSame(t *testing.T) {
	var first, second strings.Builder
	for _, out := range []*strings.Builder{&first, &second} {
		if err := Run(t.Context(), screen.New(out)); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if first.String() != second.String() {
		t.Errorf("two runs differ:\n%s\n%s", &first, &second)
	}
	rest := first.String()
	for _, beat := range []string{
		"simulated", "is stopped", "Request", "Accept", "DNS", "Routes", "Rules", "gets through", "has not consented",
		"RemoveRules", "RemoveRoutes", "Disconnect", "exactly as it was", "Segment", "dev -> prod is stopped",
		"both regions' firewalls", "dev -> the internet gets through", "dev -> eks-eu is stopped",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, beat); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", beat, &first)
		}
	}
}

func TestAFalseClaimFailsAndIsNotPrinted(t *testing.T) {
	for _, c := range []struct{ name, from, to, claim string }{
		{"no consent", "peerage:allow: 111111111111", "peerage:allow: 444444444444", "is connected"},
		{"a rule for another port", "tcp/5432", "tcp/5433", "app -> db:5432 gets through"},
		{"consent for all", "peerage:allow: 111111111111", "peerage:allow: 111111111111 333333333333", "is needs-approval"},
		{"the wrong gateway table", "associate: dev,", "associate: shared,", "dev -> services gets through"},
		{"no inspection", ", inspect: firewall", "", "both regions' firewalls"},
		{"no gateway peering", "peer: true", "peer: false", "eks-us -> eks-eu gets through"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			spoil := func(file []byte) []byte { return bytes.Replace(file, []byte(c.from), []byte(c.to), 1) }
			err := play(t.Context(), screen.New(&out), spoil(story), spoil(grownNetwork))
			if err == nil || !strings.Contains(err.Error(), c.claim) || strings.Contains(out.String(), c.claim) {
				t.Errorf("got %v, want an error about %q, and no such line in:\n%s", err, c.claim, &out)
			}
		})
	}
}
