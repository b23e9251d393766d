package reach_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

var (
	east     = network.Scope{Account: "111111111111", Region: "us-east-1"}
	west     = network.Scope{Account: "111111111111", Region: "eu-west-1"}
	external = network.Scope{Account: "999999999999", Region: "us-east-1"}
)

// fixture is a network written as facts. What a test does not write is read as empty.
type fixture struct {
	config  *config.Config
	answers map[facts.Query]*facts.Answer
}

// star returns a gateway with the spokes a and b, which learn nothing of each other and send everything to the VPC hub.
// The hub knows both. It is attached in the subnet of rtb-hub, and has a second table, rtb-inner. Neither has a route onwards.
func star() *fixture {
	f := &fixture{
		config:  &config.Config{Regions: []network.Region{east.Region, west.Region}, Accounts: []config.Account{{ID: east.Account}}},
		answers: map[facts.Query]*facts.Answer{},
	}
	f.gateway(east.At("tgw-1"))
	f.vpc(east, "a", "10.1.0.0/16", "0.0.0.0/0 tgw-1")
	f.vpc(east, "b", "10.2.0.0/16", "0.0.0.0/0 tgw-1")
	f.vpc(east, "hub", "10.9.0.0/16")
	f.table(east.At("vpc-hub"), "inner", "10.9.0.0/16 local")
	f.attach(east.At("tgw-1"), "a", east.At("vpc-a"), "tgw-rtb-spokes")
	f.attach(east.At("tgw-1"), "b", east.At("vpc-b"), "tgw-rtb-spokes")
	f.attach(east.At("tgw-1"), "hub", east.At("vpc-hub"), "tgw-rtb-hub")
	f.gatewayTable(east.At("tgw-1"), "tgw-rtb-spokes", "0.0.0.0/0 tgw-attach-hub")
	f.gatewayTable(east.At("tgw-1"), "tgw-rtb-hub", "10.1.0.0/16 tgw-attach-a propagated", "10.2.0.0/16 tgw-attach-b propagated")
	return f
}

func (f *fixture) about(topic facts.Topic, at network.Place) *facts.Answer {
	q := facts.Query{Topic: topic, Scope: at.Scope, ID: at.ID}
	if f.answers[q] == nil {
		f.answers[q] = &facts.Answer{}
	}
	return f.answers[q]
}

// routes parses lines of the form "DESTINATION [TARGET] [propagated] [blackhole]".
func routes(lines ...string) []network.Route {
	var parsed []network.Route
	for _, line := range lines {
		words := strings.Fields(line)
		r := network.Route{Propagated: slices.Contains(words, "propagated"), Blackhole: slices.Contains(words, "blackhole")}
		if words[1] != "blackhole" {
			r.Target = network.ID(words[1])
		}
		if strings.HasPrefix(words[0], "pl-") {
			r.Destination.List = network.ID(words[0])
		} else {
			r.Destination.Range = netip.MustParsePrefix(words[0])
		}
		parsed = append(parsed, r)
	}
	return parsed
}

func ranges(text string) []netip.Prefix {
	var parsed []netip.Prefix
	for word := range strings.FieldsSeq(text) {
		parsed = append(parsed, netip.MustParsePrefix(word))
	}
	return parsed
}

func (f *fixture) vpc(in network.Scope, name network.ID, block string, lines ...string) {
	f.table(in.At("vpc-"+name), name, append(lines, block+" local")...)
}

// table adds rtb-NAME, which subnet-NAME uses.
func (f *fixture) table(vpc network.Place, name network.ID, lines ...string) {
	a := f.about(facts.Tables, vpc)
	a.Tables = append(a.Tables, network.Table{ID: "rtb-" + name, VPC: vpc.ID, Subnets: []network.ID{"subnet-" + name}, Routes: routes(lines...)})
}

// route adds routes to a VPC's or a gateway's table.
func (f *fixture) route(table network.ID, lines ...string) {
	for _, a := range f.answers {
		for i := range a.Tables {
			if a.Tables[i].ID == table {
				a.Tables[i].Routes = append(a.Tables[i].Routes, routes(lines...)...)
			}
		}
		for i := range a.GatewayTables {
			if a.GatewayTables[i].ID == table {
				a.GatewayTables[i].Routes = append(a.GatewayTables[i].Routes, routes(lines...)...)
			}
		}
	}
}

func (f *fixture) gateway(at network.Place) {
	a := f.about(facts.Gateways, at.At(""))
	a.Gateways = append(a.Gateways, network.Gateway{Place: at})
}

func (f *fixture) gatewayTable(gateway network.Place, id network.ID, lines ...string) {
	a := f.about(facts.GatewayTables, gateway)
	a.GatewayTables = append(a.GatewayTables, network.GatewayTable{ID: id, Routes: routes(lines...)})
}

// attach adds tgw-attach-NAME, in subnet-NAME.
func (f *fixture) attach(gateway network.Place, name network.ID, resource network.Place, table network.ID) {
	id := "tgw-attach-" + name
	spokes := f.about(facts.Spokes, gateway)
	spokes.Spokes = append(spokes.Spokes, network.Spoke{Attachment: id, Resource: resource, State: network.AttachmentAvailable, Table: table})
	own := f.about(facts.Attachments, resource)
	own.Attachments = append(own.Attachments, network.Attachment{ID: id, Gateway: gateway.ID, VPC: resource.ID, Subnets: []network.ID{"subnet-" + name}})
}

// spoke returns an attachment of tgw-1, to be changed.
func (f *fixture) spoke(name network.ID) *network.Spoke {
	spokes := f.about(facts.Spokes, east.At("tgw-1")).Spokes
	return &spokes[slices.IndexFunc(spokes, func(s network.Spoke) bool { return s.Attachment == "tgw-attach-"+name })]
}

// peer adds pcx-1 between a VPC and vpc-far.
func (f *fixture) peer(vpc network.ID, state network.PeeringState, farBlocks string) {
	f.about(facts.Peerings, east.At("")).Peerings = []network.Peering{{
		ID: "pcx-1", State: state,
		Requester: network.PeeringSide{Place: east.At(vpc)},
		Accepter:  network.PeeringSide{Place: east.At("vpc-far"), Blocks: ranges(farBlocks)},
	}}
}

func (f *fixture) appliance(id, subnet network.ID) {
	f.about(facts.Interfaces, east.At(id)).Interfaces = []network.Interface{{ID: id, Subnet: subnet}}
}

// peerGateways gives tgw-1 a peering with tgw-2 in another region, behind which is the VPC c. AWS lists the far gateway with no region.
func (f *fixture) peerGateways(arrivals network.ID) {
	far := west.At("tgw-2")
	f.gateway(far)
	f.attach(east.At("tgw-1"), "peer", east.At("tgw-2"), "tgw-rtb-hub")
	f.attach(far, "peer", west.At("tgw-1"), arrivals)
	f.attach(far, "c", west.At("vpc-c"), "")
	f.gatewayTable(far, "tgw-rtb-arrivals", "10.3.0.0/16 tgw-attach-c propagated")
	f.route("tgw-rtb-spokes", "10.3.0.0/16 tgw-attach-peer")
}

// ask runs a question until it has all the facts that it asks for, as the loader does.
func (f *fixture) ask(question func(*reach.Network)) *reach.Network {
	var store facts.Store
	for {
		view := store.View()
		n := reach.New(world.World{Config: f.config, Facts: view})
		question(n)
		if len(view.Missing) == 0 {
			return n
		}
		for _, q := range view.Missing {
			answer := f.answers[q]
			if answer == nil {
				answer = &facts.Answer{}
			}
			store.Put(q, answer)
		}
	}
}

func fromA(n *reach.Network, to string) []reach.Path {
	return n.FromTable(east.At("vpc-a"), "rtb-a", ranges(to))
}

// describe writes each path as its tables, with ? after an assumed one, and then its fate and the last place entered.
func describe(paths []reach.Path) string {
	fates := map[reach.Fate]string{reach.Dropped: "dropped", reach.Arrived: "arrived", reach.Internet: "internet", reach.Unseen: "unseen"}
	var lines []string
	for _, p := range paths {
		var line strings.Builder
		for _, hop := range p.Hops {
			line.WriteString(strings.Replace(string(hop.Table.ID), "rtb-", "", 1))
			if hop.Assumed {
				line.WriteString("?")
			}
			line.WriteString(" ")
		}
		fmt.Fprintf(&line, "= %s %s", fates[p.Fate], p.Destination().ID)
		if p.Loop != "" {
			fmt.Fprintf(&line, " looping at %s", p.Loop)
		}
		lines = append(lines, strings.TrimSpace(line.String()))
	}
	return strings.Join(lines, "; ")
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got  %v\nwant %v", got, wanted)
	}
}
