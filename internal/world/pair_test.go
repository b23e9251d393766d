package world

import (
	"reflect"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

func webAndDB() *link.Record { return &link.Record{Key: link.Pair(web, db)} }

func TestStanceTowardAPeer(t *testing.T) {
	const wrongRegion = "peerage:peer = 222222222222/us-east-1/vpc-0bbb2222"
	route := link.Claim{Resource: link.Resource{Type: link.Route, Destination: network.Destination{List: "pl-0aaa1111"}}, Stage: link.Made}
	for _, c := range []struct {
		name, tags, unsure string
		facts              answers
		claims             link.Claims
		asks, allows       policy.Maybe
	}{
		{name: "a peer tag asks", tags: "peerage:peer = vpc-0bbb2222", asks: policy.Yes},
		{name: "an allow tag consents", tags: "peerage:allow = 222222222222", allows: policy.Yes},
		{name: "tags for others say nothing", tags: "peerage:peer = vpc-0ccc3333; peerage:allow = 999999999999"},
		{name: "a selector with one match asks", tags: "peerage:peer = 222222222222/Name=db", asks: policy.Yes},
		{name: "with several it is unknown", tags: "peerage:peer = 222222222222/Env=prod", asks: policy.Unknown, unsure: "matches 2 VPCs"},
		{name: "so is it with an unreadable peer", tags: "peerage:peer = 222222222222/Name=db", facts: answers{vpcsIn(db.Scope): denied}, asks: policy.Unknown, unsure: "access denied"},
		{name: "an OU is unknown without the organization", tags: "peerage:allow = ou-ab12-11111111", allows: policy.Unknown, unsure: "no `organization`"},
		{name: "a wrong region makes no link", tags: wrongRegion},
		{name: "nor does it remove one with routes", tags: wrongRegion, claims: link.Claims{route}, asks: policy.Unknown, unsure: "Correct it"},
		{name: "one bad item spoils its tag", tags: "peerage:peer = vpc-0bbb2222 222222222222/us-west-2/vpc-0ccc3333", asks: policy.Unknown, unsure: "bad tag"},
		{name: "a good tag wins over a bad one", tags: "peerage:peer = vpc-0bbb2222; peerage:peer:x = ?", asks: policy.Yes, unsure: "bad tag"},
		{name: "an unknown key may be either", tags: "peerage:pear = vpc-0bbb2222", asks: policy.Unknown, allows: policy.Unknown, unsure: "bad tag"},
		{name: "an unreadable VPC may say either", facts: answers{vpcsIn(web.Scope): denied}, asks: policy.Unknown, allows: policy.Unknown, unsure: "access denied"},
	} {
		got := newWorld("", c.tags, c.facts).Pair(&link.Record{Key: link.Pair(web, db), Claims: c.claims}).Stances[0]
		if got.Asks != c.asks || got.Allows != c.allows || !explains(got.Unsure(), c.unsure) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

// explains reports whether one of the reasons has this text in it. No text stands for no reasons.
func explains(reasons []string, text string) bool {
	if text == "" {
		return len(reasons) == 0
	}
	return strings.Contains(strings.Join(reasons, "\n"), text)
}

func TestAnEntryThatMayLimitAPairStopsItsOptions(t *testing.T) {
	const mesh = "\nmeshes: [[vpc-0aaa1111, vpc-0bbb2222]]"
	for entry, stops := range map[string]bool{
		"{requester: vpc-0aaa1111, accepter: 222222222222/Env=prod, enabled: false}":              true,
		"{requester: vpc-0aaa1111, accepter: {vpc: 222222222222/Env=prod, cidrs: [10.2.0.0/24]}}": true,
		"{requester: vpc-0aaa1111, accepter: 222222222222/Env=prod}":                              false,
	} {
		_, err := newWorld("peerings: ["+entry+"]"+mesh, "", nil).Pair(webAndDB()).Options(0)
		if stops != (err != nil) {
			t.Errorf("%s gives %v", entry, err)
		}
	}
}

func TestDeclarationOfAPair(t *testing.T) {
	const ambiguous = "peerings: [{requester: vpc-0aaa1111, accepter: 222222222222/Env=prod}]"
	const mesh = "\nmeshes: [[111111111111/Env=prod, 222222222222/Env=prod]]"
	startedByDB := answers{{Topic: facts.Declared}: {Declared: []config.Peering{
		{Requester: config.Side{VPC: ref(db.String())}, Accepter: config.Side{VPC: ref(web.String())}},
	}}}
	for _, c := range []struct {
		name, config, unsure string
		facts                answers
		want                 Declaration
	}{
		{name: "an entry for another pair says nothing", config: "peerings: [{requester: vpc-0aaa1111, accepter: vpc-0ccc3333}]"},
		{name: "an entry gives the requester", config: "peerings: [{requester: 222222222222/Name=db, accepter: vpc-0aaa1111}]", want: Declaration{Declared: policy.Yes, HasEntry: true, Requester: 1}},
		{name: "so does a manual start", facts: startedByDB, want: Declaration{Declared: policy.Yes, HasEntry: true, Requester: 1}},
		{name: "the config wins over it", config: "peerings: [{requester: vpc-0aaa1111, accepter: vpc-0bbb2222}]", facts: startedByDB, want: Declaration{Declared: policy.Yes, HasEntry: true}},
		{name: "a disabled entry declares nothing", config: "peerings: [{requester: vpc-0aaa1111, accepter: vpc-0bbb2222, enabled: false}]", want: Declaration{Disabled: true}},
		{name: "an entry's selector must match one VPC", config: ambiguous, want: Declaration{Declared: policy.Unknown}, unsure: "matches 2 VPCs"},
		{name: "a mesh's may match many", config: mesh, want: Declaration{Declared: policy.Yes}},
		{name: "a mesh needs both VPCs", config: "meshes: [[vpc-0aaa1111, vpc-0ccc3333]]"},
		{name: "an unreadable VPC may be in it", config: mesh, facts: answers{vpcsIn(db.Scope): denied}, want: Declaration{Declared: policy.Unknown}, unsure: "access denied"},
	} {
		got := newWorld(c.config, "", c.facts).Pair(webAndDB()).Declaration
		c.want.Unsure, c.want.selectors = got.Unsure, got.selectors
		if !reflect.DeepEqual(got, c.want) || !explains(got.Unsure, c.unsure) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}
