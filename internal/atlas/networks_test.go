package atlas_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// parsed reads an example after replacing the first of each text in it by the next.
func parsed(t *testing.T, name string, edits ...string) *sandbox.Loaded {
	text := string(must(os.ReadFile("../../examples/sandbox/" + name)))
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("%s no longer has %q", name, edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return must(sandbox.Parse([]byte(text)))
}

// edited sweeps such an example.
func edited(t *testing.T, name string, edits ...string) (*sandbox.Org, func() atlas.Map) {
	loaded := parsed(t, name, edits...)
	return loaded.Org, swept(t, loaded.Org, must(loaded.Config()))
}

func example(t *testing.T) (*sandbox.Org, func() atlas.Map) { return edited(t, "organization.yaml") }

// peerByHand joins two VPCs behind Peerage's back.
func peerByHand(org *sandbox.Org, a, b string) network.ID {
	peering := must(org.VPCNamed(a).Peer(org.VPCNamed(b)))
	peering.RouteAll()
	org.Clock.Advance(time.Minute)
	return peering.ID
}

// fixture is a network that takes a while to build, so tests share it and do not change it.
type fixture struct {
	org *sandbox.Org
	atlas.Map
	// denied is the peering that the policy denies.
	denied network.ID
}

var builtCompany *fixture

// troubled is the company, with a peering that its policy denies, no firewall in one region, and five VPCs that await approval.
func troubled(t *testing.T) *fixture {
	if builtCompany != nil {
		return builtCompany
	}
	edits := []string{"tags: {peerage:transit: core/firewall}", "tags: {}", "allow: [ou-ab12-11111111]", `allow: ["500000000053"]`}
	org, _ := edited(t, "company.yaml", edits...)
	denied := peerByHand(org, "prod-2", "dev-26")
	const policy = "  policy: [{name: prod-from-dev, between: [ou-ab12-22222222, ou-ab12-33333333], effect: deny}]\n"
	withPolicy := must(parsed(t, "company.yaml", append(edits, "  transit:\n", policy+"  transit:\n")...).Config())
	builtCompany = &fixture{org, mapOf(t, local.New("test", withPolicy, org, org.DynamoDB(), org.Clock)), denied}
	return builtCompany
}

// large has 500 VPCs in 50 accounts. In each of the first 25, nine peer with the first, and some ask another account in vain.
// Those of the next 20 were attached to a gateway by hand, in two segments. The last 50 VPCs have no connection.
func large(t *testing.T) atlas.Map {
	org := sandbox.New(sandbox.Options{})
	gateway := org.AddGateway(sandbox.GatewaySpec{Account: "100000000025", Name: "backbone", Tables: []string{"blue", "green"}, AutoAccept: true})
	var accounts []string
	for i := range 500 {
		team, member := i/10, i%10
		spec := sandbox.VPCSpec{
			Account: network.Account(fmt.Sprintf("1000000000%02d", team)), ID: network.ID(fmt.Sprintf("vpc-%08d", i)),
			CIDR: fmt.Sprintf("10.%d.%d.0/20", i/16, i%16*16), Name: fmt.Sprintf("team%02d-%d", team, member), Bare: true,
		}
		if member == 0 {
			accounts = append(accounts, `"`+string(spec.Account)+`"`)
		}
		if team < 25 {
			spec.Tags = starTags(spec.Account, team, member)
		}
		if i == 137 {
			spec.Name = hostile
		}
		vpc := org.AddVPC(spec)
		if team >= 25 && team < 45 {
			table := gateway.Tables[team%2]
			attachment := gateway.Attach(vpc, vpc.AddSubnet(sandbox.SubnetSpec{CIDR: strings.Replace(spec.CIDR, "/20", "/24", 1)}))
			attachment.Associate(table)
			attachment.Propagate(table, true)
			vpc.Main.AddRoute("10.0.0.0/8", gateway.ID)
		}
	}
	c := must(config.Parse([]byte(`{version: 1, hub: {account: "123456789012", region: us-east-1}, accounts: [` + strings.Join(accounts, ",") + "]}")))
	return swept(t, org, c)()
}

func starTags(account network.Account, team, member int) network.Tags {
	if member == 0 {
		return network.Tags{"peerage:allow": string(account)}
	}
	tags := network.Tags{"peerage:peer": fmt.Sprintf("Name=team%02d-0", team)}
	if member == 1 && team < 24 {
		tags["peerage:peer:far"] = "100000000024/Name=team24-0"
	}
	return tags
}
