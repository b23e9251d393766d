package world

import (
	"reflect"
	"testing"

	"github.com/peerage/peerage/internal/config"
)

func TestAnEntryWinsOverALabelledTagAndThatOverAPlainOne(t *testing.T) {
	const (
		plain    = "peerage:subnets = Tier=plain; peerage:cidrs = 10.1.0.0/24; peerage:dns = off"
		labelled = plain + "; peerage:peer:db = vpc-0bbb2222; peerage:subnets:db = Tier=db; peerage:cidrs:db = 10.1.1.0/24"
		entry    = "peerings: [{requester: {vpc: vpc-0bbb2222, dns: on}, accepter: {vpc: vpc-0aaa1111, cidrs: 10.1.2.0/24}"
	)
	label := Source{Label: "db"}
	for _, c := range []struct {
		name, config, tags, subnets, cidrs string
		subnetsFrom, cidrsFrom             Source
	}{
		{"plain tags apply to every peer", "", plain, "Tier=plain", "10.1.0.0/24", Source{}, Source{}},
		{"a label for another peer does not", "", plain + "; peerage:peer:x = vpc-0ccc3333; peerage:dns:x = on", "Tier=plain", "10.1.0.0/24", Source{}, Source{}},
		{"a label wins for the options that it has", "", labelled, "Tier=db", "10.1.1.0/24", label, label},
		{"an entry wins for those that it has on this side", entry + "}]", labelled, "Tier=db", "10.1.2.0/24", label, Source{Declared: true}},
		{"a disabled entry gives no options", entry + ", enabled: false}]", labelled, "Tier=db", "10.1.1.0/24", label, label},
	} {
		choices := config.Options{Subnets: must(config.ParseSubnets(c.subnets)), CIDRs: must(config.ParseCIDRs(c.cidrs)), DNS: config.DNSOff}
		want := Options{Options: choices, SubnetsFrom: c.subnetsFrom, CIDRsFrom: c.cidrsFrom}
		if got, err := newWorld(c.config, c.tags, nil).OptionsFor(webAndDB(), web); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, got, err, want)
		}
	}
}

func TestWhichTagsStopAPeering(t *testing.T) {
	for _, c := range []struct{ name, tags, err string }{
		{"rival labels that differ do", "peerage:dns:db = on; peerage:allow:x = 222222222222; peerage:dns:x = off", "name the same peer"},
		{"rival labels that agree do not", "peerage:dns:db = on; peerage:allow:x = 222222222222; peerage:dns:x = on", ""},
		{"options under a label that may name the peer do", "peerage:allow:x = ou-ab12-11111111; peerage:dns:x = off", "names an OU"},
		{"such a label with no options does not", "peerage:allow:x = ou-ab12-11111111", ""},
		{"a bad plain option does", "peerage:cidrs = ?", "peerage:cidrs"},
		{"a bad option under the peer's label does", "peerage:cidrs:db = ?", "peerage:cidrs:db"},
		{"a bad option under another peer's label does not", "peerage:peer:x = vpc-0ccc3333; peerage:cidrs:x = ?", ""},
		{"an option whose label names nobody does", "peerage:subnets:bd = Tier=db", "names nobody"},
		{"a bad enabled does", "peerage:enabled = ?", "peerage:enabled"},
		{"an unknown key does", "peerage:enbaled = false", "unknown key"},
		{"a bad transit tag does not", "peerage:transit = nowhere", ""},
	} {
		w := newWorld("", "peerage:peer:db = vpc-0bbb2222; "+c.tags, nil)
		if _, err := w.OptionsFor(webAndDB(), web); !says(err, c.err) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.err)
		}
	}
}
