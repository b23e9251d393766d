package intent

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

func TestATagIsOfferedOnlyWhatIsClose(t *testing.T) {
	c, err := config.Parse([]byte(`{version: 1, hub: {account: "111111111111", region: us-east-1}, accounts: ["111111111111"],
transit: {backbone: {segments: {nonprod: {}, shared: {}}}, lab: {segments: {default: {}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct{ key, value, ends string }{
		{"peerage:transit", "backbone/prod", "which has backbone/nonprod, backbone/shared"},
		{"peerage:transit", "backbone/non-prod", "did you mean backbone/nonprod?"},
		{"peerage:transit", "backbon/shraed", "did you mean backbone/shared?"},
		{"peerage:transit", "shared", "did you mean backbone/shared?"},
		{"peerage:transit", "core/shared", "which has backbone/nonprod, backbone/shared, lab/default"},
		{"peerage:peers", "x", "did you mean peerage:peer?"},
		{"peerage:deny", "x", "a VPC takes peerage:peer, peerage:allow, peerage:subnets, peerage:cidrs, peerage:dns, peerage:name, peerage:enabled, peerage:transit, peerage:zones"},
	} {
		problems := ParseVPC(c, c.Hub, network.Tags{row.key: row.value}).Problems
		if len(problems) != 1 || !strings.HasSuffix(problems[0].Message, row.ends) {
			t.Errorf("%s=%s: got %v, want %q", row.key, row.value, problems, row.ends)
		}
	}
}
