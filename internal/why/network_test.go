package why_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/sandbox"
)

// company returns a part of the example company after a sweep, with one text of its file replaced.
func company(t *testing.T, from, to string) world {
	data, err := os.ReadFile("../../examples/sandbox/company.yaml")
	check(t, err)
	loaded, err := sandbox.Parse([]byte(strings.Replace(string(data), from, to, 1)))
	check(t, err)
	for _, vpc := range loaded.Org.VPCs() {
		needed := vpc.Account == "333333333333" || slices.Contains([]string{"prod-1", "dev-25", "dev-26", "shared-55", "shared-56"}, vpc.Tags()["Name"])
		if !needed {
			vpc.Untag("peerage:transit")
		}
	}
	c, err := loaded.Config()
	check(t, err)
	w := newWorld(t, loaded.Org, c)
	w.sync()
	return w
}

func TestAdviceInANetworkOfSeveralRegions(t *testing.T) {
	for _, c := range []struct{ name, from, to, src, dst, want string }{
		{name: "regions that are apart", from: "peer: true", to: "peer: false", src: "10.25.0.4", dst: "10.26.0.4", want: `^stopped.*regions of network core are apart.*transit.core.peer`},
		{name: "peered regions", src: "10.25.0.4", dst: "10.26.0.4", want: `^flows`},
		{name: "through a firewall", src: "10.1.0.4", dst: "10.56.0.4", want: `^unknown.*assumes that this appliance`},
		{name: "no advice skips a firewall", src: "10.1.0.4", dst: "10.26.0.4", want: `^stopped.*keeps that from the egress VPC.*segments.dev.propagate in the config \|`},
		{name: "no firewall", from: "core/firewall}", to: "core/dev}", src: "10.1.0.4", dst: "10.55.0.4", want: `^stopped.*no firewall VPC in us-east-1`},
	} {
		t.Run(c.name, func(t *testing.T) {
			answer, err := company(t, c.from, c.to).ask(c.src, c.dst, "443")
			check(t, err)
			if got := summary(answer); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
