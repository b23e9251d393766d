package snapshot

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox/rehearsal"
	"github.com/peerage/peerage/internal/world"
)

const twoRegions = `
version: 1
hub: {account: "111111111111", region: us-east-1}
regions: [us-east-1, eu-west-1]
accounts: [{id: "111111111111", via: ["arn:aws:iam::777777777777:role/Hop"], externalId: hunter2, profile: hunter2}]
meshes: [["111111111111/aws:cloudformation:stack-name=net"]]
`

var (
	east   = network.Scope{Account: "111111111111", Region: "us-east-1"}
	west   = network.Scope{Account: "111111111111", Region: "eu-west-1"}
	vendor = network.Scope{Account: "999999999999", Region: "us-east-1"}
	noon   = time.Date(2027, time.May, 1, 12, 0, 0, 0, time.UTC)
)

// shown is what AWS answers. Any other query finds nothing.
type shown map[facts.Query]*facts.Answer

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ranges(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func route(to string, target network.ID) network.Route {
	r := network.Route{Target: target}
	if err := r.Destination.UnmarshalText([]byte(to)); err != nil {
		panic(err)
	}
	return r
}

func propagated(to string, target network.ID) network.Route {
	r := route(to, target)
	r.Propagated = true
	return r
}

func blackhole(to string, target network.ID) network.Route {
	r := route(to, target)
	r.Blackhole = true
	return r
}

// decide runs a function until it has had every answer that it asks for.
func (s shown) decide(c *config.Config, run func(world.World)) {
	store := &facts.Store{Wide: true}
	for {
		view := store.View()
		run(world.World{Config: c, Facts: view})
		if len(view.Missing) == 0 {
			return
		}
		for _, q := range view.Missing {
			store.Put(q, &facts.Answer{})
			if s[q] != nil {
				store.Put(q, s[q])
			}
		}
	}
}

func (s shown) text(records ...*link.Record) string {
	c := must(config.Parse([]byte(twoRegions)))
	var source Source
	s.decide(c, func(w world.World) {
		source = Source{Time: noon, Config: c, Records: records, Readings: []*Reading{Read(w, east, nil), Read(w, west, nil)}}
		for _, wanted := range source.WantedZones(w) {
			source.Zones = append(source.Zones, ReadZones(w, wanted))
		}
	})
	return string(must(source.Text()))
}

// expectSameAnswers asks the copy, and the copy after --save, all that AWS was asked.
func (s shown) expectSameAnswers(t *testing.T) {
	t.Helper()
	text := []byte(s.text())
	for range 2 {
		copied, err := rehearsal.Open(text, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		reader := &cloud.Cloud{Config: copied.Config, Dialer: copied.Org, Clock: copied.Org.Clock}
		for q, want := range s {
			got := reader.Read(t.Context(), cloud.Batch{Session: cloud.Shared, Queries: []facts.Query{q}})[0]
			sameWords := cmp.Comparer(func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
			if diff := cmp.Diff(want, got, sameWords, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Prefix{}, netip.Addr{})); diff != "" {
				t.Errorf("the %s of %s (-AWS +copy):\n%s", q.Topic, q.Scope, diff)
			}
		}
		text = must(copied.Save()).Text
	}
	expectSlipsToBeSurvived(t, string(text))
}

var plainValue = regexp.MustCompile(`(?:: |\[)([\w./-]+)`)

// expectSlipsToBeSurvived spoils each value of a file in turn. The file must be refused with a line, or open and be saved.
func expectSlipsToBeSurvived(t *testing.T, text string) {
	t.Helper()
	for _, at := range plainValue.FindAllStringSubmatchIndex(text, -1) {
		for _, slip := range []string{"x", "null"} {
			opened, err := rehearsal.Open([]byte(text[:at[2]]+slip+text[at[3]:]), nil)
			if err == nil {
				_, err = opened.Save()
			} else if strings.HasPrefix(err.Error(), "line ") {
				continue
			}
			if err != nil {
				t.Errorf("with %s after %q: %v", slip, text[max(at[2]-60, 0):at[2]], err)
			}
		}
	}
}

func TestAVPCSurvivesWhateverAWSShowsInIt(t *testing.T) {
	const vpc, subnet = "vpc-0a000001", "subnet-0a000001"
	icmp := network.Ports{Protocol: "icmp", From: 3, To: -1}
	all := network.Ports{Protocol: network.AllProtocols, From: -1, To: -1}
	shown{
		{Topic: facts.VPCs, Scope: east}: {VPCs: []network.VPC{
			{Place: east.At(vpc), Blocks: ranges("10.1.0.0/16", "100.64.0.0/16", "2600:1f18::/60"), Default: true, Tags: network.Tags{
				"aws:cloudformation:stack-name": "net", "Name": "vpc-0a000002", "peerage:peer": "", "peerage:allow": "~", "peerage:dns": "a\n\tb\x1b[2J\u202e ", " Peerage: x": "<<",
			}},
			{Place: east.At("vpc-0a000002"), Blocks: ranges("10.1.0.0/16"), Tags: network.Tags{"Name": "null"}},
		}},
		{Topic: facts.DNS, Scope: east, ID: vpc}: {DNS: network.DNS{Hostnames: true}},
		{Topic: facts.Subnets, Scope: east}: {Subnets: []network.Subnet{
			{ID: subnet, VPC: vpc, Zone: "us-east-1-bos-1a", ZoneID: "use1-bos1-az1", Blocks: ranges("10.1.0.0/24")},
			{ID: "subnet-0a000002", VPC: vpc, Zone: "us-east-1a", Blocks: ranges("2600:1f18:0:1::/64")},
			{ID: "subnet-0a000003", VPC: vpc, Zone: "us-east-1b", Blocks: ranges("10.77.0.0/24", "2600:1f18:0:7::/64")}, // its block came after the VPC was read
		}},
		{Topic: facts.Tables, Scope: east}: {Tables: []network.Table{
			{ID: "rtb-0a000001", VPC: vpc, Main: true, Subnets: []network.ID{subnet}, Routes: []network.Route{
				route("100.64.0.0/16", network.Local), route("2600:1f18::/60", network.Local), route("10.1.0.0/16", "vpce-0abc1234"),
				route("10.1.0.0/24", network.Local), blackhole("10.2.0.0/16", "pcx-0dead000"), blackhole("10.3.0.0/16", "tgw-0dead000"),
				route("10.4.0.0/16", "arn:aws:networkmanager::111111111111:core-network/core-network-0abc1234"), route("10.5.0.0/16", "another target"),
				propagated("10.5.0.0/16", "vgw-0abc1234"), route("pl-63a5400a", "vpce-0abc5678"), route("pl-0dead000", "nat-0a000001"),
			}},
			{ID: "rtb-0a000002", VPC: "vpc-0a000002", Main: true, Routes: []network.Route{route("10.1.0.0/16", network.Local)}},
			{ID: "rtb-0a000003", VPC: "vpc-0a000002", Edge: true, Routes: []network.Route{route("10.1.0.0/16", network.Local)}},
		}},
		{Topic: facts.PrefixList, Scope: east, ID: "pl-63a5400a"}: {PrefixList: ranges("3.5.0.0/19", "52.216.0.0/15")},
		{Topic: facts.PrefixList, Scope: east, ID: "pl-0dead000"}: {Err: errors.New("it is not shared")},
		{Topic: facts.Groups, Scope: east}: {Groups: []network.Group{
			{ID: "sg-0a000001", VPC: vpc},
			{ID: "sg-0a000002", VPC: vpc, Participant: "222222222222", Rules: []network.GroupRule{
				{Rule: network.Rule{Ports: icmp, Peer: "sg-0dead000"}, Description: network.RuleMark},
				{Rule: network.Rule{Ports: network.Ports{Protocol: "50", From: 0, To: 0}, Range: ranges("::/0")[0]}},
				{Rule: network.Rule{Egress: true, Ports: all, Peer: "pl-63a5400a"}},
			}},
		}},
		{Topic: facts.Interfaces, Scope: east}: {Interfaces: []network.Interface{
			{ID: "eni-0a000001", VPC: vpc, Subnet: subnet, Owner: "222222222222", Groups: []network.ID{"sg-0a000002", "sg-0dead000"}, Instance: "i-0a000001", Device: 1,
				Addresses: []netip.Addr{netip.MustParseAddr("10.1.0.9"), netip.MustParseAddr("10.1.0.5"), netip.MustParseAddr("2600:1f18::9")}},
			{ID: "eni-0a000002", VPC: vpc, Subnet: "subnet-0dead000", Owner: east.Account},
		}},
		{Topic: facts.NATGateways, Scope: east, ID: vpc}: {NATGateways: []network.NATGateway{
			{ID: "nat-0a000001", Subnet: subnet}, {ID: "nat-0a000002"}, {ID: "nat-0a000003", Subnet: "subnet-0dead000"},
		}},
	}.expectSameAnswers(t)
}

func TestAnACLKeepsItsNumbersAndTypes(t *testing.T) {
	const vpc, subnet = "vpc-0a000001", "subnet-0a000001"
	acl := network.ACL{ID: "acl-0a000001", VPC: vpc, Subnets: []network.ID{subnet}, Entries: []network.ACLEntry{
		{Number: 7, Allow: true, Ports: network.Ports{Protocol: "icmp", From: 3, To: -1}, Range: ranges("10.0.0.0/8")[0]},
		{Number: 90, Egress: true, Ports: network.Ports{Protocol: "udp", From: 53, To: 54}, Range: ranges("::/0")[0]},
	}}
	aws := shown{
		{Topic: facts.VPCs, Scope: east}:    {VPCs: []network.VPC{{Place: east.At(vpc), Blocks: ranges("10.1.0.0/16")}}},
		{Topic: facts.Subnets, Scope: east}: {Subnets: []network.Subnet{{ID: subnet, VPC: vpc, Zone: "us-east-1a", Blocks: ranges("10.1.0.0/24")}}},
		{Topic: facts.ACLs, Scope: east}:    {ACLs: []network.ACL{acl}},
	}
	copied := must(rehearsal.Open([]byte(aws.text()), nil))
	reader := &cloud.Cloud{Config: copied.Config, Dialer: copied.Org, Clock: copied.Org.Clock}
	got := reader.Read(t.Context(), cloud.Batch{Session: cloud.Shared, Queries: []facts.Query{{Topic: facts.ACLs, Scope: east}}})[0].ACLs
	// The sandbox also has a default ACL, which no subnet uses.
	if diff := cmp.Diff(acl, got[len(got)-1], cmpopts.EquateComparable(netip.Prefix{})); diff != "" {
		t.Error(diff)
	}
}

func TestPeeringsSurviveInEveryState(t *testing.T) {
	ours := network.PeeringSide{Place: east.At("vpc-0a000001"), Blocks: ranges("10.1.0.0/16")}
	bare := network.PeeringSide{Place: ours.Place}
	theirs := network.PeeringSide{Place: vendor.At("vpc-09000001"), Blocks: ranges("10.1.0.0/17", "2600:1f18::/56"), DNS: true}
	shown{
		{Topic: facts.VPCs, Scope: east}: {VPCs: []network.VPC{{Place: ours.Place, Blocks: ours.Blocks}}},
		{Topic: facts.Peerings, Scope: east}: {Peerings: []network.Peering{
			{ID: "pcx-0a000001", State: network.PeeringActive, Message: "active", Requester: theirs, Accepter: ours, Billed: true, Tags: network.Tags{network.LinkTag: "peering-1"}},
			{ID: "pcx-0a000002", State: network.PeeringPending, Message: "pending-acceptance", Requester: ours, Accepter: network.PeeringSide{Place: vendor.At("vpc-09000002")}},
			{ID: "pcx-0a000003", State: network.PeeringFailed, Message: "No: such VPC", Requester: bare, Accepter: network.PeeringSide{Place: west.At("oops")}},
			{ID: "pcx-0a000004", State: network.PeeringDeleted, Message: "deleted", Requester: network.PeeringSide{Place: west.At("vpc-0dead000")}, Accepter: bare},
			{ID: "pcx-0a000005", State: "a-new-state", Message: "a-new-state", Requester: bare, Accepter: network.PeeringSide{Place: theirs.Place}},
		}},
		{Topic: facts.Peerings, Scope: west}: {}, // AWS has stopped listing the deleted one here
	}.expectSameAnswers(t)
}

func TestGatewaysSurviveWithAllThatIsAttached(t *testing.T) {
	const vpc, both = "vpc-0a000001", "tgw-attach-0b000001"
	here, there := east.At("tgw-0e000001"), west.At("tgw-0e000002")
	peered := network.GatewayPeering{ID: both, State: network.AttachmentAvailable, Requester: here, Accepter: there}
	spoke := func(id network.ID, behind network.Place, table network.ID) network.Spoke {
		return network.Spoke{Attachment: id, Resource: behind, State: network.AttachmentAvailable, Table: table, Created: noon.Add(-time.Hour)}
	}
	moving := spoke("tgw-attach-0a000003", vendor.At("11460968-4ac1-4fd3-bdb2-00599EXAMPLE"), "tgw-rtb-0e000001")
	moving.Moving = true
	shown{
		{Topic: facts.VPCs, Scope: east}: {VPCs: []network.VPC{{Place: east.At(vpc), Blocks: ranges("10.1.0.0/16")}}},
		{Topic: facts.Gateways, Scope: east}: {Gateways: []network.Gateway{
			{Place: vendor.At("tgw-09000001"), DefaultAssociation: "tgw-rtb-09000001"},
			{Place: here, Available: true, AutoAccept: true, GroupReferences: true, DefaultPropagation: "tgw-rtb-0e000001", Tags: network.Tags{config.NetworkTag: "core"}},
		}},
		{Topic: facts.Gateways, Scope: west}: {Gateways: []network.Gateway{{Place: there, Available: true}}},
		{Topic: facts.Attachments, Scope: east}: {Attachments: []network.Attachment{
			{ID: "tgw-attach-0a000001", Gateway: here.ID, VPC: vpc, State: network.AttachmentAvailable, Subnets: []network.ID{"subnet-0dead000"}, Options: network.AttachmentOptions{Appliance: true, IPv6: true}},
			{ID: "tgw-attach-0d000001", Gateway: "tgw-0dead000", VPC: "vpc-0dead000", State: network.AttachmentDeleted},
			{ID: "tgw-attach-0d000002", Gateway: "tgw-09000001", VPC: vpc, State: network.AttachmentPendingAcceptance},
		}},
		{Topic: facts.Spokes, Scope: east, ID: here.ID}: {Spokes: []network.Spoke{
			spoke("tgw-attach-0a000001", east.At(vpc), ""), spoke("tgw-attach-0a000002", vendor.At("vpc-09000001"), ""), moving,
			spoke(both, east.At(there.ID), "tgw-rtb-0e000001"), spoke("tgw-attach-0b000002", east.At("core-network-0abc1234"), ""),
		}},
		{Topic: facts.Spokes, Scope: west, ID: there.ID}: {Spokes: []network.Spoke{spoke(both, west.At(here.ID), "tgw-rtb-0e000002")}},
		{Topic: facts.GatewayPeerings, Scope: east}: {GatewayPeerings: []network.GatewayPeering{
			peered,
			{ID: "tgw-attach-0b000002", State: network.AttachmentAvailable, Requester: east.At(""), Accepter: here},
			{ID: "tgw-attach-0b000003", State: network.AttachmentFailed, Message: "no such gateway", Requester: here, Accepter: vendor.At("tgw-0dead001")},
		}},
		{Topic: facts.GatewayPeerings, Scope: west}: {GatewayPeerings: []network.GatewayPeering{peered}},
		{Topic: facts.GatewayTables, Scope: east, ID: here.ID}: {GatewayTables: []network.GatewayTable{{
			ID: "tgw-rtb-0e000001", Propagations: []network.ID{"tgw-attach-0a000001", "tgw-attach-0a000002", "tgw-attach-0a000003"},
			Routes: []network.Route{
				route("pl-0abc1234", both), blackhole("10.9.0.0/16", ""), propagated("10.0.0.0/8", "tgw-attach-0a000003"),
				propagated("10.1.0.0/16", "tgw-attach-0a000001"), propagated("10.1.128.0/17", "tgw-attach-0a000002"),
			},
		}}},
		{Topic: facts.GatewayTables, Scope: west, ID: there.ID}: {GatewayTables: []network.GatewayTable{{
			ID: "tgw-rtb-0e000002", Name: "prod", Routes: []network.Route{route("10.1.0.0/16", both)},
		}}},
	}.expectSameAnswers(t)
}

func TestTwoGatewaysOfOneScopeMayShareAPeeringsID(t *testing.T) {
	const both = "tgw-attach-0b000001"
	a, b := east.At("tgw-0e000001"), east.At("tgw-0e000002")
	toward := func(g network.Place) *facts.Answer {
		return &facts.Answer{Spokes: []network.Spoke{{Attachment: both, Resource: g, State: network.AttachmentAvailable, Created: noon}}}
	}
	shown{
		{Topic: facts.Gateways, Scope: east}:         {Gateways: []network.Gateway{{Place: a, Available: true}, {Place: b, Available: true}}},
		{Topic: facts.GatewayPeerings, Scope: east}:  {GatewayPeerings: []network.GatewayPeering{{ID: both, State: network.AttachmentAvailable, Requester: a, Accepter: b}}},
		{Topic: facts.Spokes, Scope: east, ID: a.ID}: toward(b),
		{Topic: facts.Spokes, Scope: east, ID: b.ID}: toward(a),
	}.expectSameAnswers(t)
}

func TestOnlyTheTagsThatPeerageReadsAreKept(t *testing.T) {
	const vpc = "vpc-0a000001"
	text := shown{
		{Topic: facts.VPCs, Scope: east}: {VPCs: []network.VPC{{Place: east.At(vpc), Blocks: ranges("10.1.0.0/16"), Tags: network.Tags{
			"Name": "shown", "hunter2": "x", "Tier": "hunter2", "aws:cloudformation:stack-name": "hunter2", "Was": "selected", "peerage:subnets": "Tier=db",
		}}}},
		{Topic: facts.Subnets, Scope: east}: {Subnets: []network.Subnet{
			{ID: "subnet-0a000001", VPC: vpc, Blocks: ranges("10.1.0.0/24"), Tags: network.Tags{"Tier": "db", "Name": "hunter2"}},
			{ID: "subnet-0a000002", VPC: vpc, Blocks: ranges("10.1.1.0/24"), Tags: network.Tags{"Tier": "hunter2"}},
		}},
		{Topic: facts.Groups, Scope: east}: {Groups: []network.Group{{ID: "sg-0a000001", VPC: vpc, Tags: network.Tags{"Name": "hunter2"}, Rules: []network.GroupRule{
			{Rule: network.Rule{Ports: network.Ports{Protocol: "tcp", From: 22, To: 22}, Peer: "sg-0a000001"}, Description: "hunter2"},
		}}}},
	}.text(&link.Record{Memory: link.Memory{Selectors: [2]network.Selector{{{Key: "Was", Value: "selected"}}}}})
	if strings.Contains(text, "hunter2") {
		t.Errorf("a secret is in:\n%s", text)
	}
	for _, kept := range []string{"name: shown", "Was: selected", "{Tier: db}", "{Tier: (hidden)}", "role/Hop"} {
		if !strings.Contains(text, kept) {
			t.Errorf("%q is not in:\n%s", kept, text)
		}
	}
}

func TestTheRealConfigEntersTheCopyUnderTheSameDigest(t *testing.T) {
	text, original := []byte(shown{}.text()), must(config.Parse([]byte(twoRegions)))
	if own := must(rehearsal.Open(text, nil)).Config; own.Digest != original.Digest {
		t.Errorf("the copy's config has the digest %s, and the ledger knows it as %s", own.Digest, original.Digest)
	}
	if edited := must(rehearsal.Open([]byte(strings.Replace(string(text), "=net", "=web", 1)), nil)).Config; edited.Digest == original.Digest {
		t.Error("an edited config keeps the digest")
	}
	copied := must(rehearsal.Open(text, original))
	must((&cloud.Cloud{Config: original, Dialer: copied.Org, Clock: copied.Org.Clock}).Enter(t.Context(), east.Account, cloud.Shared))
}
