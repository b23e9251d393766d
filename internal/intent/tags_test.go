package intent

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

var (
	home       = network.Scope{Account: "111111111111", Region: "us-east-1"}
	testConfig = must(config.Parse([]byte(`
version: 1
hub: {account: 123456789012, region: us-east-1}
accounts: [111111111111, 222222222222]
transit: {core: {segments: {default: , prod: }}, edge: {segments: {dmz: }}}`)))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// tagsOf reads lines of "key = value".
func tagsOf(text string) network.Tags {
	tags := network.Tags{}
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		key, value, _ := strings.Cut(line, " =")
		tags[key] = value
	}
	return tags
}

// outcome lists all that is taken from a resource's tags, and their problems.
func outcome(on string, tags network.Tags) (facts []string, problems []Problem) {
	add := func(when bool, format string, args ...any) {
		if when {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	switch on {
	case "subnet":
		s := ParseSubnet(tags)
		add(s.Attach, "attach")
		for _, share := range s.Shares {
			add(true, "share:%s %v", share.Label, share.Principal)
		}
		return facts, s.Problems
	case "group":
		g := ParseGroup(tags)
		for _, r := range g.Rules {
			add(true, "%v %s %v", r.Ports, map[bool]string{false: "from", true: "to"}[r.Egress], r.Peer)
		}
		return facts, g.Problems
	}
	v := ParseVPC(testConfig, home, tags)
	add(v.Disabled, "disabled")
	for _, p := range v.Peers {
		add(true, "peer:%s %v", p.Label, p.Ref)
	}
	for _, a := range v.Allows {
		add(true, "allow:%s %v", a.Label, a.Principal)
	}
	for _, t := range v.Transits {
		add(true, "transit:%s %s/%s", t.Label, t.Network, t.Segment)
	}
	named := len(facts)
	for label, o := range v.Options {
		add(o.Subnets.Given(), "subnets:%s %v%v", label, o.Subnets.Selector, o.Subnets.IDs)
		add(o.CIDRs.Given(), "cidrs:%s %v-%v", label, o.CIDRs.Include, o.CIDRs.Exclude)
		add(o.DNS != "", "dns:%s %s", label, o.DNS)
		add(o.Name != "", "name:%s %s", label, o.Name)
	}
	slices.Sort(facts[named:])
	return facts, v.Problems
}

func TestTagsThatAreValid(t *testing.T) {
	for _, c := range []struct{ on, tags, want string }{
		{"vpc", "Name = x\npeerage-status = y\npeering:peer = z", ""},
		{"vpc", "peerage:peer =\npeerage:allow = ,\npeerage:dns =\npeerage:enabled = \npeerage:transit =", ""},
		{"vpc", "peerage:peer = vpc-0aaa1111\u200bvpc-0bbb2222;,VPC-0AAA1111", "peer: vpc-0aaa1111|peer: vpc-0bbb2222"},
		{"vpc", "peerage:peer = vpc-0bbb2222\nPeerage:Peer = vpc-0aaa1111 vpc-0bbb2222", "peer: vpc-0aaa1111|peer: vpc-0bbb2222"},
		{"vpc", " PEERAGE : Peer : DB  = Name=shared db, old", "peer:db 111111111111/Name=shared db, old"},
		{"vpc", "peerage:peer = 999999999999 / eu-west-1 / vpc-0aaa1111", "peer: 999999999999/eu-west-1/vpc-0aaa1111"},
		{"vpc", "peerage:allow:Prod = 2222-2222-2222\npeerage:name:prod = To Prod\npeerage:dns = No", "allow:prod 222222222222|dns: off|name:prod To Prod"},
		{"vpc", "peerage:dns = on\nPeerage:DNS = yes\npeerage:enabled = OFF", "disabled|dns: on"},
		{"vpc", "peerage:subnets = subnet-0bbb2222 111111111111/rtb-0aaa1111", "subnets: [rtb-0aaa1111 subnet-0bbb2222]"},
		{"vpc", "peerage:cidrs = 10.2.0.0/16 \u2013100.64.0.0/16,10.1.0.0/16 \u2212100.64.0.0/16", "cidrs: [10.1.0.0/16 10.2.0.0/16]-[100.64.0.0/16]"},
		{"vpc", "peerage:transit:a = Core edge/DMZ\npeerage:subnets:a = Tier=app", "transit:a core/default|transit:a edge/dmz|subnets:a Tier=app[]"},
		{"subnet", "peerage:attach = Yes\npeerage:share:x = 222222222222 ou-ab12-11111111", "attach|share:x 222222222222|share:x ou-ab12-11111111"},
		{"subnet", "peerage:attach = true\npeerage:transit = core\npeerage-subnets = x", "attach"},
		{"group", "peerage:peer = vpc-0aaa1111\npeerage:enabled = false", ""},
		{"subnet", "peerage:attach = false\npeerage:share =", ""},
		{"group", "peerage:ingress = 5432, UDP/53 icmp FROM sg-0aaa1111", "tcp/5432 from sg-0aaa1111|udp/53 from sg-0aaa1111|icmp from sg-0aaa1111"},
		{"group", "peerage:egress = all to vpc-0aaa1111 sg-0aaa1111\npeerage:ingress =", "all to vpc-0aaa1111|all to sg-0aaa1111"},
		{"group", "peerage:egress = tcp / 0\u201365535 to sg-0aaa1111", "tcp/0-65535 to sg-0aaa1111"},
		{"group", "peerage:ingress = 80 from 222222222222/sg-0aaa1111\npeerage:ingress:b = tcp/80-80 from sg-0aaa1111", "tcp/80 from sg-0aaa1111"},
	} {
		facts, problems := outcome(c.on, tagsOf(c.tags))
		if got := strings.Join(facts, "|"); got != c.want || problems != nil {
			t.Errorf("%q\n got %s %v\nwant %s", c.tags, got, problems, c.want)
		}
	}
}

func TestInvalidTagGivesNothing(t *testing.T) {
	for _, c := range []struct {
		on, tags string
		name     Name
		says     string
	}{
		{"vpc", "peerage:peer = vpc-0aaa1111 vpc-12", NamePeer, `"vpc-12"`},
		{"vpc", "peerage:peer = vpc-0aaa1111\nPeerage:Peer = x", NamePeer, `"x"`},
		{"vpc", "peerage:peer = 222222222222/eu-west-1/vpc-0aaa1111", NamePeer, "regions"},
		{"vpc", "peerage:peer = 999999999999/Name=db", NamePeer, "not managed"},
		{"vpc", "peerage:peer =" + strings.Repeat(" vpc-0aaa1111", 20), NamePeer, "256"},
		{"vpc", "peerage:allow = 222222222222 *", NameAllow, "only in policy"},
		{"vpc", "peerage:allow = Env=prod", NameAllow, "selector"},
		{"vpc", "peerage:subnets =", NameSubnets, "empty"},
		{"vpc", "peerage:subnets = sg-0aaa1111", NameSubnets, "wrong kind"},
		{"vpc", "peerage:cidrs = ;", NameCIDRs, "empty"},
		{"vpc", "peerage:cidrs = - 10.1.0.0/16", NameCIDRs, "no space"},
		{"vpc", "peerage:cidrs = 10.1.0.1/16", NameCIDRs, "write 10.1.0.0/16"},
		{"vpc", "peerage:dns = on\nPeerage:dns = off", NameDNS, "disagree"},
		{"vpc", "peerage:enabled = flase", NameEnabled, "true or false"},
		{"vpc", "peerage:enabled = false\nPEERAGE:enabled = true", NameEnabled, "disagree"},
		{"vpc", "peerage:transit = core/prd", NameTransit, "core/prod?"},
		{"vpc", "peerage:transit = edge", NameTransit, "which has edge/dmz"},
		{"vpc", "peerage:transit = core core/prod edge/dmz", NameTransit, "one segment"},
		{"vpc", "peerage:subnet = Tier=db", NameUnknown, "peerage:subnets?"},
		{"vpc", "peerage:enabled:x = false", NameUnknown, "no label"},
		{"vpc", "peerage:subnets: = Tier=db", NameUnknown, "label is empty"},
		{"vpc", "peerage:ingress = 80 from sg-0aaa1111", NameUnknown, "belongs on a security group"},
		{"vpc", "peerage-subnets = Tier=db", NameUnknown, "peerage:subnets?"},
		{"vpc", "Peerge:Allow:Prod = 222222222222", NameUnknown, "peerage:allow:prod?"},
		{"vpc", "peerage/ingress = 80 from sg-0aaa1111", NameUnknown, "peerage:ingress, which belongs on a security group"},
		{"vpc", "peerage-allow = 222222222222\npeerage:allow =", NameUnknown, "has peerage:allow already"},
		{"vpc", "peerage:alow = 222222222222\npeerage:allow =", NameUnknown, "has peerage:allow already"},
		{"subnet", "peerage_attach = true", NameUnknown, "peerage:attach?"},
		{"subnet", "peerage:ingress = 80 from sg-0aaa1111", NameUnknown, "belongs on a security group"},
		{"group", "peerage.ingress = 80 from sg-0aaa1111", NameUnknown, "peerage:ingress?"},
		{"subnet", "peerage:share = 222222222222 33333333333", NameShare, "33333333333"},
		{"subnet", "peerage:share = vpc-0aaa1111", NameShare, "is a VPC"},
		{"group", "peerage:ingres = 80 from sg-0aaa1111", NameUnknown, "peerage:ingress?"},
		{"group", "peerage:ingress = 80 70000 from sg-0aaa1111", NameIngress, "65535"},
		{"group", "peerage:ingress = 90-80 from sg-0aaa1111", NameIngress, "lower first"},
		{"group", "peerage:ingress = tcp from sg-0aaa1111", NameIngress, "not a port"},
		{"group", "peerage:ingress = 8,080 from sg-0aaa1111", NameIngress, "not a port"},
		{"group", "peerage:ingress = 54\u200b32 from sg-0aaa1111", NameIngress, "invisible"},
		{"group", "peerage:ingress = tcp/ from sg-0aaa1111", NameIngress, "not a rule"},
		{"group", "peerage:ingress = from sg-0aaa1111", NameIngress, "not a rule"},
		{"group", "peerage:ingress = 80 from", NameIngress, "not a rule"},
		{"group", "peerage:ingress = 80 from sg-0aaa1111 0.0.0.0/0", NameIngress, "linked VPC"},
		{"group", "peerage:ingress = 80 from sg-0aaa1111; 22 from sg-0bbb2222", NameIngress, "own label"},
		{"group", "peerage:egress = 80 from sg-0aaa1111", NameEgress, `"to"`},
	} {
		facts, problems := outcome(c.on, tagsOf(c.tags))
		if facts != nil || len(problems) != 1 || problems[0].Name != c.name ||
			!strings.Contains(problems[0].Message, c.says) || !strings.Contains(problems[0].Message, problems[0].Key) {
			t.Errorf("%q\n got %v %+v\nwant one %q problem that says %s", c.tags, facts, problems, c.name, c.says)
		}
	}
}

func TestProblemsAcrossTags(t *testing.T) {
	for tags, want := range map[string]string{
		"peerage:allow:prod = 222222222222\npeerage:subnets:prd = a=b": "[allow:prod 222222222222] peerage:subnets:prd orphan=true",
		"peerage:allow:prod =\npeerage:dns:prod = maybe":               "[] peerage:dns:prod orphan=true",
		"peerage:allow:prod = 1\npeerage:dns:prod = on":                "[dns:prod on] peerage:allow:prod orphan=false",
		"peerage:transit:a = core\npeerage:transit:b = core/prod":      "[] peerage:transit:a orphan=false peerage:transit:b orphan=false",
	} {
		facts, problems := outcome("vpc", tagsOf(tags))
		got := fmt.Sprint(facts)
		for _, p := range problems {
			got += fmt.Sprintf(" %s orphan=%t", p.Key, p.Orphan)
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", tags, got, want)
		}
	}
}

func TestOwn(t *testing.T) {
	others := network.Tags{"Name": "db", network.StatusTag: "connected", "peerage": "x", "Peerage-Owner": "y"}
	if allocs := testing.AllocsPerRun(10, func() { ParseVPC(testConfig, home, others) }); TakesPart(others) || Own(others) != nil || allocs > 0 {
		t.Errorf("a VPC with no peerage: key takes part, or costs %v allocations", allocs)
	}
	others["PeerAge:x"] = "y"
	if got := Own(others); !reflect.DeepEqual(got, network.Tags{"PeerAge:x": "y"}) || len(others) != 5 {
		t.Errorf("Own = %v, leaving %v", got, others)
	}
}

func TestManualsExamples(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```ini (\\w+)( invalid)?\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../../docs/tags.md"))), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/tags.md has no examples")
	}
	for _, m := range blocks {
		if facts, problems := outcome(m[1], tagsOf(m[3])); facts == nil || (problems != nil) != (m[2] != "") {
			t.Errorf("%sgives %v, %v", m[3], facts, problems)
		}
	}
}

// lists are valid tags: the resource, the key, and the items of the value.
var lists = [][]string{
	{"vpc", "peerage:peer:db", "vpc-0aaa1111", "222222222222/us-east-1/vpc-0bbb2222"},
	{"vpc", "peerage:allow", "222222222222", "ou-ab12-11111111", "vpc-0aaa1111"},
	{"vpc", "peerage:cidrs", "10.1.0.0/16", "-10.1.2.0/24", "2001:db8::/56"},
	{"vpc", "peerage:subnets", "subnet-0aaa1111", "rtb-0aaa1111"},
	{"vpc", "peerage:transit", "core/prod", "edge/dmz"},
	{"subnet", "peerage:share", "222222222222", "o-ab12cd34ef"},
	{"group", "peerage:ingress", "udp/53", "icmp", "from", "sg-0aaa1111", "vpc-0aaa1111"},
}

func check(t *testing.T, property func(t *rapid.T, on, key string, items []string)) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	for _, l := range lists {
		rapid.Check(t, func(t *rapid.T) { property(t, l[0], l[1], slices.Clone(l[2:])) })
	}
}

func TestRespellingChangesNothing(t *testing.T) {
	gap := rapid.StringMatching("[ \t\n,;\u00a0\u200b\u3000\ufeff]{1,3}")
	respell := rapid.SampledFrom([]func(string) string{strings.Clone, strings.ToUpper, strings.NewReplacer("-", "\u2013").Replace, strings.NewReplacer("/", " / ").Replace})
	check(t, func(t *rapid.T, on, key string, items []string) {
		want, _ := outcome(on, network.Tags{key: strings.Join(items, " ")})
		value := gap.Draw(t, "gap")
		for _, item := range append(items, items[len(items)-1]) {
			value += respell.Draw(t, "item")(item) + gap.Draw(t, "gap")
		}
		if got, problems := outcome(on, network.Tags{" " + respell.Draw(t, "key")(key): value}); got == nil || !slices.Equal(got, want) {
			t.Fatalf("%q gives %v %v, want %v", value, got, problems, want)
		}
	})
}

func TestOneBadItemSpoilsItsTag(t *testing.T) {
	check(t, func(t *rapid.T, on, key string, items []string) {
		i := rapid.IntRange(0, len(items)-1).Draw(t, "item")
		at := rapid.IntRange(0, len(items[i])).Draw(t, "at")
		items[i] = items[i][:at] + rapid.StringMatching("[*?!#\"\x00\x1bé]").Draw(t, "stray") + items[i][at:]
		if facts, problems := outcome(on, network.Tags{key: strings.Join(items, " ")}); facts != nil || len(problems) != 1 {
			t.Fatalf("%q gives %v %v", items, facts, problems)
		}
	})
}

func FuzzTags(f *testing.F) {
	for _, l := range lists {
		f.Add(l[1], strings.Join(l[2:], " "))
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		for _, on := range []string{"vpc", "subnet", "group"} {
			facts, problems := outcome(on, network.Tags{key: value})
			if facts != nil && problems != nil {
				t.Fatalf("an invalid tag gives %v", facts)
			}
			if slices.Contains(facts, "allow: *") || slices.Contains(facts, "share: *") {
				t.Fatalf("a tag admits anyone: %v", facts)
			}
			if shown := fmt.Sprint(facts, problems); strings.ContainsAny(shown, "\x00\x1b\r\n") {
				t.Fatalf("unsafe to show: %q", shown)
			}
		}
	})
}
