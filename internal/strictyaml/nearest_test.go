package strictyaml

import (
	"strings"
	"testing"
)

func TestNearestOffersOnlyWhatIsClose(t *testing.T) {
	for _, c := range []struct{ word, known, want string }{
		{"prod", "nonprod dev", ""},
		{"nonprod", "prod dev", ""},
		{"preprod", "prod nonprod", ""},
		{"dmz", "dev prod", ""},
		{"prd", "prod nonprod", "prod"},
		{"Prot", "name port", "port"},
		{"STATUSTAGS", "statusTags tags", "statusTags"},
		{"destnation", "destinations routes", "destinations"},
		{"prod3", "prod1 prod2", ""},
		{"Prod1", "prod2 prod3 prod1", "prod1"},
		{"", "id to", ""},
		{"prod", "", ""},
		{strings.Repeat("x", 1<<20), "x", ""},
	} {
		if got, found := Nearest(c.word, strings.Fields(c.known)); got != c.want || found != (c.want != "") {
			t.Errorf("%.20q among %q: got %q, %t, want %q", c.word, c.known, got, found, c.want)
		}
	}
}

func TestKeyAdviceListsWhatThereIs(t *testing.T) {
	if got, want := KeyAdvice("colour", []string{"name", "port"}), "the keys here are name, port"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Choices(strings.Fields(strings.Repeat("a ", 100))); !strings.HasSuffix(got, "a, a and 76 more") {
		t.Errorf("a long list is not cut: %q", got)
	}
}
