package why_test

import (
	"cmp"
	"net/netip"
	"regexp"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/why"
	product "github.com/peerage/peerage/internal/world"
)

// region returns the facts of one VPC on a gateway that is peered with another region's. The sandbox has no such peerings.
func region(in network.Scope, name, other network.ID, block string) *facts.Answer {
	vpc, subnet, gateway, attachment, table := "vpc-"+name, "subnet-"+name, "tgw-"+name, "tgw-attach-"+name, "tgw-rtb-"+name
	blocks, all := []netip.Prefix{netip.MustParsePrefix(block)}, netip.MustParsePrefix("0.0.0.0/0")
	open := network.ACLEntry{Number: 100, Allow: true, Ports: network.Ports{Protocol: network.AllProtocols}, Range: all}
	openOut := open
	openOut.Egress = true
	return &facts.Answer{
		VPCs:        []network.VPC{{Place: in.At(vpc), Blocks: blocks}},
		Subnets:     []network.Subnet{{ID: subnet, VPC: vpc, Zone: string(in.Region) + "a", Blocks: blocks}},
		ACLs:        []network.ACL{{ID: "acl-" + name, VPC: vpc, Subnets: []network.ID{subnet}, Entries: []network.ACLEntry{open, openOut}}},
		Tables:      []network.Table{{ID: "rtb-" + name, VPC: vpc, Main: true, Routes: []network.Route{{Destination: network.To(all), Target: gateway}}}},
		Gateways:    []network.Gateway{{Place: in.At(gateway)}},
		Attachments: []network.Attachment{{ID: attachment, Gateway: gateway, VPC: vpc, State: network.AttachmentAvailable, Subnets: []network.ID{subnet}}},
		Spokes: []network.Spoke{
			{Attachment: attachment, Resource: in.At(vpc), State: network.AttachmentAvailable, Table: table},
			{Attachment: "tgw-attach-peer", Resource: in.At("tgw-" + other), State: network.AttachmentAvailable, Table: table},
		},
		GatewayTables: []network.GatewayTable{{ID: table, Routes: []network.Route{
			{Destination: network.To(all), Target: "tgw-attach-peer"},
			{Destination: network.To(blocks[0]), Target: attachment, Propagated: true},
		}}},
	}
}

func TestFollowsAPacketOverAPeeringBetweenGateways(t *testing.T) {
	east, west := network.Scope{Account: "111111111111", Region: "us-east-1"}, network.Scope{Account: "111111111111", Region: "eu-west-1"}
	cfg, err := config.Parse([]byte(threeAccounts))
	check(t, err)
	question, err := why.Args{Source: "10.1.0.4", Destination: "10.2.0.4", Port: "443"}.Parse()
	check(t, err)
	for want, change := range map[string]func(far *facts.Answer){
		`^flows`: func(*facts.Answer) {},
		`^stopped \| there .*tgw-b has no route table associated with tgw-attach-peer .*associate-transit.* --region eu-west-1`: func(far *facts.Answer) {
			far.Spokes[1].Table = ""
		},
		`^stopped \| there .*tgw-rtb-b has no route to 10.2.0.4.*propagation.*tgw-rtb-b`: func(far *facts.Answer) { far.GatewayTables[0].Routes = nil },
		`^stopped \| there .*comes to tgw-rtb-a a second time`:                           func(far *facts.Answer) { far.GatewayTables[0].Routes = far.GatewayTables[0].Routes[:1] },
		`^stopped \| back .*tgw-rtb-b has no route to 10.1.0.4`:                          func(far *facts.Answer) { far.GatewayTables[0].Routes = far.GatewayTables[0].Routes[1:] },
	} {
		regions := map[network.Scope]*facts.Answer{east: region(east, "a", "b", "10.1.0.0/16"), west: region(west, "b", "a", "10.2.0.0/16")}
		change(regions[west])
		a, err := traceOn(regions, cfg, question)
		check(t, err)
		if got := summary(a); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// traceOn answers each read from the facts of its scope, until the question needs no more.
func traceOn(scopes map[network.Scope]*facts.Answer, cfg *config.Config, question why.Question) (why.Answer, error) {
	var store facts.Store
	for {
		view := store.View()
		a, err := why.Trace(product.World{Config: cfg, Facts: view}, question)
		if len(view.Missing) == 0 {
			return a, err
		}
		for _, q := range view.Missing {
			store.Put(q, cmp.Or(scopes[q.Scope], &facts.Answer{}))
		}
	}
}
