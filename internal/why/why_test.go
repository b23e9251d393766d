package why_test

import (
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/why"
)

func example(t *testing.T) world {
	data, err := os.ReadFile("../../examples/sandbox/organization.yaml")
	check(t, err)
	loaded, err := sandbox.Parse(data)
	check(t, err)
	c, err := loaded.Config()
	check(t, err)
	return newWorld(t, loaded.Org, c)
}

func tag(vpc, key, value string) func(world) {
	return func(w world) { w.VPCNamed(vpc).Tag(key, value) }
}

func denyACL(vpc string, egress bool, from, to int32) func(world) {
	return func(w world) {
		w.VPCNamed(vpc).Subnets[0].AddACLEntry(sandbox.ACLEntry{Number: 90, Egress: egress, Ports: network.Ports{Protocol: "tcp", From: from, To: to}, Range: netip.MustParsePrefix("10.0.0.0/8")})
	}
}

// connect declares the peering of checkout with orders-db, which offers the given range.
func connect(w world, offer string) {
	_, err := w.hub.Run(w.t.Context(), fmt.Appendf(nil, `{"requester": %q, "accepter": {"vpc": %q, "cidrs": [%q]}}`,
		w.VPCNamed("checkout").Ref(), w.VPCNamed("orders-db").Ref(), offer))
	check(w.t, err)
}

func postgres(w world) *sandbox.Group { return w.VPCNamed("orders-db").Group("postgres") }

// summary puts an answer on one line: verdict, direction, owner, cause, link, fix and notes.
func summary(a why.Answer) string {
	parts := []string{string(a.Verdict)}
	if c := a.Cause; c != nil {
		parts = append(parts, map[bool]string{false: "there", true: "back"}[c.Reply], string(c.Owner.Account), c.Text)
		if c.Link != nil {
			parts = append(parts, "link "+string(c.Link.State), c.Link.Reason)
		}
		parts = append(parts, c.Fix)
	}
	return strings.Join(append(parts, a.Notes...), " | ")
}

func TestNamesTheCauseItsOwnerAndTheFix(t *testing.T) {
	const toDB = "10.2.0.4 10.3.0.4 5432"
	for _, c := range []struct {
		name          string
		before, after func(world) // the sweep
		ask, want     string
	}{
		{name: "a group reference over a peering", ask: toDB, want: `^flows$`},
		{name: "another port", ask: "eni-0a000002 eni-0b000001 udp/53", want: `^stopped \| there \| 222222222222 \| no security group .* peerage:ingress:udp-53 = udp/53 from 111111111111/sg-0a000002`},
		{name: "ping", before: func(w world) { postgres(w).AddRule("icmp from 10.2.0.0/16") }, ask: "10.2.0.4 10.3.0.4 icmp", want: `^flows$`},
		{name: "an ICMP rule for another type", before: func(w world) { postgres(w).AddRule("icmp/3 from 10.2.0.0/16") }, ask: "10.2.0.4 10.3.0.4 icmp", want: `^stopped.*no security group`},
		{name: "an unknown interface against a group rule", ask: "10.2.0.77 10.3.0.4 5432", want: `^unknown.*is in sg-0a000002.*No interface has 10.2.0.77`},
		{name: "no consent", ask: "10.6.0.4 10.3.0.4 5432", want: `^stopped \| there \| 333333333333 \| route table .* link needs-approval .*peerage:allow.*peerage approve peering-`},
		{name: "overlap", ask: "vpc-0d000002/10.4.0.4 vpc-0b000002/10.4.0.5 80", want: `^stopped.*never leaves vpc-0d000002.* overlap`},
		{name: "a blocked link", before: tag("checkout", "peerage:subnets", "Tier=none"), ask: toDB, want: `^stopped.*link blocked.*Tier=none`},
		{name: "a bad tag", before: tag("checkout", "peerage:peer", "vpc-12"), ask: toDB, want: `^stopped.*link blocked.*vpc-12`},
		{name: "the source is left out", before: func(w world) {
			w.VPCNamed("checkout").Subnets[1].Tag("Tier", "app")
			w.VPCNamed("checkout").Tag("peerage:subnets", "Tier=app")
		}, ask: toDB, want: `^stopped \| there .*peerage:subnets on 111111111111/us-east-1/vpc-0a000002 leaves out subnet-.*Tier=app`},
		{name: "the destination is left out, under a label", before: func(w world) {
			db := w.VPCNamed("orders-db")
			db.TagAll(network.Tags{"peerage:allow:shop": "111111111111", "peerage:subnets:shop": string(db.Subnets[1].ID)})
		}, ask: toDB, want: `^stopped \| there .*peerage:subnets:shop on 222222222222/us-east-1/vpc-0b000001 leaves out`},
		{name: "a range is left out", before: tag("orders-db", "peerage:cidrs", "-10.3.0.0/24"), ask: toDB, want: `^stopped.*peerage:cidrs on .*vpc-0b000001 leaves out 10.3.0.4`},
		{name: "the entry's range wins over the tag's", before: func(w world) {
			w.VPCNamed("orders-db").Tag("peerage:cidrs", "-10.3.0.0/24")
			connect(w, "10.3.1.0/24")
		}, ask: toDB, want: "^stopped.*`cidrs` of vpc-0b000001 in the peering's entry leaves out 10.3.0.4"},
		{name: "an option that the planner does not use is not blamed", before: func(w world) {
			w.VPCNamed("orders-db").Tag("peerage:cidrs", "-10.3.0.0/24")
			w.VPCNamed("orders-db").Tag("peerage:dns", "sometimes")
		}, ask: toDB, want: `^stopped.*link blocked.*sometimes.*Do what the link's reason says`},
		{name: "a tag that no run has seen", after: tag("legacy", "peerage:peer", "vpc-0a000002"), ask: "10.8.0.4 10.2.0.4 80", want: `^stopped.*asks for the link.*peerage sync`},
		{name: "a VPC that takes no part", before: tag("checkout", "peerage:enabled", "false"), ask: toDB, want: `^stopped.*peerage:enabled is false`},
		{name: "drift", after: func(w world) { w.VPCNamed("orders-db").Main.DeleteRoute("10.2.0.0/16") }, ask: toDB, want: `^stopped \| back \| 222222222222 .*peerage sync`},
		{name: "a deleted peering", after: func(w world) {
			check(w.t, w.VPCNamed("checkout").Peerings()[0].Delete(w.VPCNamed("checkout")))
			w.Clock.Advance(time.Minute)
		}, ask: toDB, want: `^stopped.*deleted: the route is a blackhole.*peerage sync`},
		{name: "a default route hides the missing one", before: func(w world) { w.VPCNamed("analytics").Main.AddRoute("0.0.0.0/0", "nat-0a000001") },
			ask: "10.6.0.4 10.3.0.4 5432", want: `^stopped.*nat-0a000001, which does not lead to.*needs-approval`},
		{name: "an ingress tag that no link reaches", before: func(w world) {
			w.VPCNamed("checkout").Untag("peerage:peer")
			p, err := w.VPCNamed("checkout").Peer(w.VPCNamed("orders-db"))
			check(w.t, err)
			w.Clock.Advance(time.Minute)
			p.RouteAll()
		}, ask: toDB, want: `^stopped.*peerage:ingress on sg-0b000001 names 111111111111/sg-0a000002, but no link .* peerage:peer`},
		{name: "an ingress tag for another group", before: func(w world) { postgres(w).Tag("peerage:ingress", "5432 from sg-0badbad0") },
			ask: toDB, want: `^stopped.*names sg-0badbad0, which does not cover 10.2.0.4`},
		{name: "an ACL", before: denyACL("orders-db", false, 5432, 5432), ask: toDB, want: `^stopped \| there \| 222222222222 .*denies tcp/5432 from 10.2.0.4 \(rule 90\).*--ingress --rule-number 89 .*10.2.0.4/32`},
		{name: "an ACL on the reply", before: denyACL("checkout", false, 1024, 65535), ask: toDB, want: `^stopped \| back \| 111111111111 .*From=1024,To=65535`},
		{name: "an ACL on some replies", before: denyACL("checkout", false, 32768, 40000), ask: toDB, want: `^flows \| .*such as 32768`},
		{name: "no ACL within a subnet", before: denyACL("checkout", true, 0, 65535), ask: "10.2.0.4 10.2.0.5 80", want: `^flows`},
		{name: "a closed ACL with no port", before: func(w world) { w.VPCNamed("orders-db").Subnets[0].SetACL() }, ask: "10.2.0.4 10.3.0.4 ", want: `^stopped.*no rule that allows any traffic`},
		{name: "no transitive routing", after: func(w world) {
			v := w.VPCNamed("checkout")
			v.Main.AddRoute("10.11.0.0/16", v.Peerings()[0].ID)
		}, ask: "10.2.0.4 10.11.0.4 80", want: `^stopped.*carries nothing on beyond its far VPC.*peerage:peer`},
		{name: "a one-way peering made by hand", ask: "10.8.0.4 10.7.0.4 80", want: `^stopped \| back .*aws ec2 create-route .*10.8.0.0/16 --vpc-peering-connection-id`},
		{name: "over a gateway", ask: "10.1.0.4 10.5.0.4 443", want: `^flows`},
		{name: "between segments", ask: "10.1.0.4 10.7.0.4 443", want: `^stopped \| there \| 123456789012 .*add "prod" to transit.core.segments.dev.propagate`},
		{name: "a zone with no attachment", before: func(w world) { w.VPCNamed("storefront").AddSubnet(sandbox.SubnetSpec{CIDR: "10.1.9.0/24", Zone: "c"}) },
			ask: "10.1.9.4 10.5.0.4 443", want: `^stopped.*no subnet in us-east-1c.*peerage:attach = true`},
		{name: "the ACL of the attachment's subnet, in", before: denyACL("services", false, 443, 443), ask: "10.5.1.4 10.1.0.4 443", want: `^stopped.*denies tcp/443 from 10.5.1.4`},
		{name: "the ACL of the attachment's subnet, out", before: denyACL("services", true, 443, 443), ask: "10.1.0.4 10.5.1.4 443", want: `^stopped.*denies tcp/443 to 10.5.1.4`},
		{name: "through an inspection VPC", after: func(w world) {
			core, services := w.Gateways()[0], w.VPCNamed("services")
			core.Table("prod").AddRoute("0.0.0.0/0", services.AttachmentTo(core))
			services.Main.AddRoute("10.7.0.0/16", "eni-0f000001")
			w.VPCNamed("storefront").AttachmentTo(core).Propagate(core.Table("dev"), true)
		}, ask: "10.1.0.4 10.7.0.4 443", want: `^unknown \| there .*vpc-0c000001, and Peerage cannot see`},
		{name: "a gateway's blackhole", after: func(w world) { w.Gateways()[0].Table("prod").AddRoute("10.5.0.0/24", nil) },
			ask: "10.1.0.4 10.5.0.4 443", want: `^stopped \| there \| 123456789012 .*blackhole for 10.5.0.0/24`},
		{name: "a group of another region", before: func(w world) {
			eu := w.VPCNamed("storefront-eu")
			group := eu.AddGroup("web")
			eu.Subnets[0].AddInterface(group)
			postgres(w).Tag("peerage:ingress:eu", "5432 from 111111111111/"+string(group.ID))
		}, ask: "10.11.0.4 10.3.0.4 5432", want: `^stopped.*link degraded.*across regions. Name its VPC instead`},
		{name: "advice keeps a wish and a consent", before: func(w world) {
			w.VPCNamed("legacy").Tag("peerage:peer", "Name=none")
			w.VPCNamed("checkout").Tag("peerage:allow", "444455556666")
		}, ask: "10.8.0.4 10.2.0.4 80", want: `^stopped.*with peerage:peer:vpc-0a000002 = .* with peerage:allow:vpc-\w+ = `},
		{name: "advice asks for no second consent", before: func(w world) { w.VPCNamed("checkout").Tag("peerage:allow", w.VPCNamed("legacy").Ref()) },
			ask: "10.8.0.4 10.2.0.4 80", want: `^stopped.*with peerage:peer = \S+vpc-0a000002( \||$)`},
		{name: "advice keeps a rule", before: func(w world) { postgres(w).Tag("peerage:ingress:udp-53", "udp/53 from sg-0badbad0") },
			ask: "eni-0a000002 eni-0b000001 udp/53", want: `^stopped.*with peerage:ingress:udp-53-2 = `},
		{name: "advice keeps a subnet's tag", before: func(w world) {
			w.VPCNamed("checkout").Subnets[0].Tag("Tier", "web")
			w.VPCNamed("checkout").Subnets[1].Tag("Tier", "app")
			w.VPCNamed("checkout").Tag("peerage:subnets", "Tier=app")
		}, ask: toDB, want: `^stopped.*List the ids of the subnets`},
		{name: "advice keeps a transit tag", before: tag("analytics", "peerage:transit", ""), ask: "10.1.0.4 10.6.0.4 443", want: `^stopped.*peerage:transit:core = core/`},
		{name: "advice names no second segment", after: tag("analytics", "peerage:transit", "core/dev"), ask: "10.1.0.4 10.6.0.4 443", want: `^stopped.*asks for the link.*peerage sync`},
		{name: "a VPC that is not attached", ask: "10.1.0.4 10.6.0.4 443", want: `^stopped.*peerage:transit = core/`},
		{name: "to an external VPC", ask: "10.6.0.4 192.168.248.9 443", want: `^unknown \| back \| 999999999999 .*not visible`},
		{name: "from an external VPC", ask: "999999999999/vpc-09000001/192.168.248.9 10.6.0.4 443", want: `^unknown \| there \| 999999999999 .*not visible`},
		{name: "our side stops an external VPC", after: func(w world) { w.VPCNamed("analytics").Main.DeleteRoute("192.168.248.0/21") },
			ask: "192.168.248.9 10.6.0.4 443", want: `^stopped \| back \| 333333333333`},
		{name: "to a VPN", before: func(w world) { w.VPCNamed("checkout").Main.AddRoute("172.16.0.0/12", "vgw-0a000001") }, ask: "10.2.0.4 172.16.0.1 22", want: `^unknown.*vgw-0a000001`},
		{name: "a route for part of a subnet", after: func(w world) { w.VPCNamed("storefront").Main.AddRoute("10.5.1.128/25", "nat-0a000001") },
			ask: "10.1.0.4 subnet-0c000002 443", want: `^flows.*treats 10.5.1.128/25 apart`},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := example(t)
			if c.before != nil {
				c.before(w)
			}
			if w.sync(); c.after != nil {
				c.after(w)
			}
			words := strings.Split(c.ask, " ")
			a, err := w.ask(words[0], words[1], words[2])
			check(t, err)
			if got := summary(a); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAFailedReadIsNeverAVerdict(t *testing.T) {
	w := example(t)
	w.VPCNamed("checkout").Main.AddRoute(string(w.AddPrefixList("us-east-1", "", "10.99.0.0/16").ID), "nat-0a000001")
	w.sync()
	w.KeepLog = true
	for _, ends := range [][2]string{{"10.2.0.4", "eni-0b000001"}, {"10.1.0.4", "subnet-0c000002"}, {"10.6.0.4", "10.3.0.4"}} {
		w.ResetCalls()
		_, err := w.ask(ends[0], ends[1], "5432")
		check(t, err)
		actions := map[string]bool{}
		for _, call := range w.Calls() {
			if call.Service == sandbox.ServiceEC2 {
				actions[call.Action] = true
			}
		}
		if len(actions) < 6 {
			t.Fatalf("only these calls were logged: %v", actions)
		}
		for action := range actions {
			mend := w.Fail(sandbox.Fault{Action: action, Code: "UnauthorizedOperation"})
			if a, err := w.ask(ends[0], ends[1], "5432"); err == nil || !strings.Contains(err.Error(), "UnauthorizedOperation") {
				t.Errorf("%v without %s: got %v, %s", ends, action, err, summary(a))
			}
			mend()
		}
	}
}

func TestABrokenAccountOffTheWayDoesNotStopNamedEnds(t *testing.T) {
	w := example(t)
	w.sync()
	w.Fail(sandbox.Fault{Account: "444444444444", Code: "AccessDenied"})
	if a, err := w.ask("eni-0a000002", "vpc-0b000001/10.3.0.4", "5432"); err != nil || a.Verdict != why.Flows {
		t.Errorf("got %v, %s", err, summary(a))
	}
	if _, err := w.ask("10.2.0.4", "10.3.0.4", "5432"); err == nil || !strings.Contains(err.Error(), "cannot tell which VPC has 10.2.0.4") {
		t.Errorf("a bare address could be in the broken account too; got %v", err)
	}
}

func TestEndsAndPortsAsPeopleTypeThem(t *testing.T) {
	parse := func(a [3]string) (why.Question, error) {
		return why.Args{Source: a[0], Destination: a[1], Port: a[2]}.Parse()
	}
	for clean, spellings := range map[[3]string][][3]string{
		{"10.1.2.3", "vpc-0abc1234/10.2.0.4", "5432"}:                    {{" 10.1.2.3/32", "VPC-0ABC1234 / 10.2.0.4\n", "TCP/5432"}, {"::ffff:10.1.2.3", "vpc-0abc1234/10.2.0.4", "5432/tcp"}},
		{"2001:db8::4", "111111111111/us-east-1/eni-0abc1234", "udp/53"}: {{"[2001:DB8::4]", "arn:aws:ec2:us-east-1:111111111111:network-interface/eni-0abc1234", "udp:53"}},
	} {
		want, err := parse(clean)
		check(t, err)
		for _, args := range spellings {
			if got, err := parse(args); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %v, %v", args, got, err)
			}
		}
	}
}
