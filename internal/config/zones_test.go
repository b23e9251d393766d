package config

import (
	"strings"
	"testing"
)

func TestABadZoneEntryNamesItsFix(t *testing.T) {
	for text, want := range map[string]string{
		"zones: [{zone: db.internal, vpcs: [vpc-0abc1234]}]":                           "write ACCOUNT/ before it",
		"zones: [{zone: 999999999999/db.internal, vpcs: [vpc-0abc1234]}]":              "add it to accounts",
		"zones: [{zone: 222222222222/db.internal, vpcs: [999999999999/vpc-0abc1234]}]": "add it to accounts",
		"zones: [{zone: 222222222222/db.internal, vpcs: [Env=prod]}]":                  "write ACCOUNT/ before it",
		"zones: [{zone: 222222222222/db.internal, vpcs: []}]":                          "empty",
		"zones: [{zone: 222222222222/db.internal}]":                                    "vpcs",
		"transit: {core: {segments: {prod: {zones: [222222222222/us-east-1/Z0ABC]}}}}": "write 222222222222/Z0ABC",
	} {
		if _, err := Parse([]byte(head + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want it to say %q", text, err, want)
		}
	}
}

func TestTheDigestGoesByWhatZonesMean(t *testing.T) {
	const a, b = "{zone: 222222222222/a.internal, vpcs: [vpc-0abc1234]}", "{zone: 222222222222/b.internal, vpcs: vpc-0abc1234}"
	digest := func(zones string) string { return parse(t, head+"zones: ["+zones+"]").Digest }
	if digest(a+", "+b) != digest(b+", "+strings.Replace(a, "a.internal", "A.Internal.", 1)) {
		t.Error("order or spelling changes the digest")
	}
	if digest(a) == digest(b) || digest("") != parse(t, head).Digest {
		t.Error("the digest misses a zone, or counts an empty list")
	}
}
