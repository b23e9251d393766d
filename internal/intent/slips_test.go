package intent

import (
	"fmt"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/network"
)

func TestNearMisses(t *testing.T) {
	for key, want := range map[string]string{
		"peerage-subnets":      "peerage:subnets",
		"peerage/peer":         "peerage:peer",
		"peerage_allow_Prod":   "peerage:allow:prod",
		" Peerage - CIDR ":     "peerage:cidrs",
		"PeerageEnabled":       "peerage:enabled",
		"peerage\uff1adns":     "peerage:dns",
		"peerge:subnets":       "peerage:subnets",
		"peerages:peer:db":     "peerage:peer:db",
		"peergae:transit":      "peerage:transit",
		"pearage:attach":       "peerage:attach",
		"eerage:share":         "peerage:share",
		"p\u0435erage:ingress": "peerage:ingress",
		"peerag-egres":         "peerage:egress",

		network.StatusTag: "", network.LinkTag: "", config.NetworkTag: "",
		"": "", "peerage": "", "peerage-": "", "peerage-owner": "", "peerage-namespace": "", "peerage-dms": "",
		"peering:name": "", "steerage:name": "", "peer": "", "subnets": "", "my-peerage-peer": "", "peerge:owner": "",
	} {
		got := ""
		if meant, found := resembles(key); found {
			got = meant.key()
		}
		tags := network.Tags{key: "x"}
		if got != want || TakesPart(tags) != (want != "") {
			t.Errorf("%q is taken for %q, want %q", key, got, want)
		}
		if Own(tags) != nil {
			t.Errorf("%q would change the status tag's digest", key)
		}
	}
}

func TestTheLikeliestNearMissesActByEvent(t *testing.T) {
	forwarded := func(key string) bool {
		return events.Forwarded(fmt.Appendf(nil, `{"source": "aws.tag", "detail-type": "Tag Change on Resource",
			"detail": {"service": "ec2", "resource-type": "vpc", "changed-tag-keys": [%q]}}`, key))
	}
	for _, name := range allNames {
		for _, separator := range ":-/_." {
			if key := prefix + string(separator) + string(name); !forwarded(key) {
				t.Errorf("a change to %s is not forwarded", key)
			}
		}
	}
	for _, key := range []string{network.StatusTag, network.LinkTag, config.NetworkTag} {
		if forwarded(key) {
			t.Errorf("a change to our own %s is forwarded", key)
		}
	}
}

func TestStrays(t *testing.T) {
	for tags, want := range map[string]string{
		"peerage:attach = true\npeerage-ingress = x\npeerage:what = x": "",
		"Peerage:Peer:DB = x\npeerage:dns = off":                       "peerage:peer:db false;peerage:dns false;",
		"peerage:subnets =\npeerge:cidr = x":                           "peerage:subnets true;peerage:cidrs true;",
		"peerage:enabled = no":                                         "peerage:enabled true;",
		"peerage:enabled = flase":                                      "peerage:enabled true;",
		"peerage:enabled = true":                                       "peerage:enabled false;",
		"peerage:enabled =":                                            "peerage:enabled false;",
	} {
		got := ""
		for _, stray := range Strays(tagsOf(tags)) {
			got += fmt.Sprintf("%s %t;", stray.Key, stray.Narrows)
			if !stray.IsCopyOf(tagsOf(tags)) || stray.IsCopyOf(network.Tags{stray.Key + ":other": "x"}) {
				t.Errorf("%q: %s is a copy of the wrong VPC's key", tags, stray.Key)
			}
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", tags, got, want)
		}
	}
}

func TestHasRuleTags(t *testing.T) {
	for tags, want := range map[string]bool{
		"peerage:transit = core":                 false,
		"peerage:ingress = 80 from sg-0aaa1111":  true,
		"peerage-ingress = 80 from sg-0aaa1111":  true,
		"peerage:egress = 80 from sg-0aaa1111 x": true,
	} {
		if got := HasRuleTags(tagsOf(tags)); got != want {
			t.Errorf("%q: got %t", tags, got)
		}
	}
}

func TestFreeKey(t *testing.T) {
	for tags, want := range map[string]string{
		"peerage:peer = x\npeerage:allow:a = x":                           "peerage:allow",
		"Peerage:Allow = x":                                               "peerage:allow:web",
		"peerage:allow = x\npeerage:allow:WEB = x\npeerage:dns:web-2 = x": "peerage:allow:web-3",
	} {
		if got := FreeKey(tagsOf(tags), NameAllow, "web"); got != want {
			t.Errorf("%q: got %s, want %s", tags, got, want)
		}
	}
}
