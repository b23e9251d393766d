package link

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestNamesStandBesideTheirIDs(t *testing.T) {
	scope := network.Scope{Account: "111111111111", Region: "us-east-1"}
	web, other := scope.At("vpc-0aaa1111"), network.Scope{Account: "222222222222", Region: "us-east-1"}.At("vpc-0bbb2222")
	all := network.Names{"vpc-0aaa1111": "web", "111111111111": "shop", "ou-ab12-22222222": "prod", "333333333333": "unrelated"}
	const reason = "the rule on ou-ab12-22222222"
	for _, c := range []struct {
		key           Key
		named, legend string
	}{
		{Pair(web, other), "web in shop (111111111111/us-east-1/vpc-0aaa1111)  <->  222222222222/us-east-1/vpc-0bbb2222", "ou-ab12-22222222 is prod"},
		{StaticRoutes(scope.At("tgw-0ccc3333")), "111111111111/us-east-1/tgw-0ccc3333 in shop  static routes", "ou-ab12-22222222 is prod"},
		{
			SubnetShare(web, "subnet-0ddd4444", network.Principal{Unit: "ou-ab12-22222222"}),
			"a subnet of web in shop (111111111111/us-east-1/subnet-0ddd4444)  ->  prod (ou-ab12-22222222)", "",
		},
	} {
		names := NamesOf(c.key, reason, all)
		if named, legend := c.key.Named(names), c.key.Legend(names); named != c.named || legend != c.legend {
			t.Errorf("got %q and %q, want %q and %q", named, legend, c.named, c.legend)
		}
	}
}

func TestTheDigestOfPartsSurvivesALongReason(t *testing.T) {
	for _, reason := range []string{"", "short", strings.Repeat("long ", 100)} {
		value := Status{State: Blocked, Total: 1, Digest: "0123abcd", Parts: "4567ef01", Reason: reason}.String()
		got, ok := ParseStatus(value)
		if !ok || len(value) > maxTagValue || got.Digest != "0123abcd" || got.Parts != "4567ef01" || !strings.HasPrefix(reason, strings.TrimSuffix(got.Reason, "...")) {
			t.Errorf("%q is read as %+v", value, got)
		}
	}
}
