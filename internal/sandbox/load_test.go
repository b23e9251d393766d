package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

const oneVPC = "vpcs:\n  - name: a\n    account: 111111111111\n    cidr: 10.1.0.0/16\n"

const oneGateway = oneVPC + "gateways:\n  - name: g\n    tables: [t]\n"

func example(name string) []byte {
	return must(os.ReadFile("../../examples/sandbox/" + name + ".yaml"))
}

func TestExamplesLoadHoweverTheyAreSaved(t *testing.T) {
	for _, name := range []string{"company", "organization", "peering", "transit", "shares", "zones"} {
		plain := must(Parse(example(name)))
		windows := must(Parse([]byte("\ufeff" + strings.ReplaceAll(string(example(name)), "\n", "\r\n"))))
		want(t, windows.Org.Snapshot(), plain.Org.Snapshot())
		want(t, must(windows.Config()).Digest, must(plain.Config()).Digest)
	}
}

func TestLoadedNetwork(t *testing.T) {
	o := must(Parse(example("peering"))).Org
	app, db := o.VPCNamed("app"), o.VPCNamed("db")
	want(t, db.Tags()["peerage:allow"], "111111111111")
	want(t, Flows(o.VPCNamed("vendor").Subnets[0], app.Subnets[2]).OK, true)
	want(t, strings.Contains(Reaches(app.Interface("web-1"), db.Interface("db-1"), 5432).Reason, "no route to 10.2.0.4"), true)
}

func TestALoadedGatewayHasWhatWasMadeByHand(t *testing.T) {
	o := must(Parse([]byte(oneGateway + `    vpns: [{name: office, associate: t}]
    sharedWith: [111111111111]
    routes: [{table: t, to: 172.16.0.0/12, via: office}, {table: t, to: 10.2.0.0/16, via: far}, {table: t, to: 10.9.0.0/16, blackhole: true}]
  - {name: far, region: eu-west-1, tables: [u]}
gatewayPeerings: [{requester: g, accepter: far, accepterTable: u}]`))).Org
	g, far := o.Gateways()[0], o.Gateways()[1]
	targets := map[string]network.ID{}
	for _, route := range g.Table("t").Routes() {
		targets[route.Destination.String()] = route.Target
	}
	want(t, fmt.Sprint(targets), fmt.Sprint(map[string]network.ID{"172.16.0.0/12": g.Attachments()[0].ID, "10.2.0.0/16": g.SideToward(far).ID, "10.9.0.0/16": ""}))
	want(t, far.SideToward(g).Table(), far.Table("u"))
	want(t, len(o.Shares()), 1)
}

func TestValuesLoadAsTheyWereTyped(t *testing.T) {
	loaded := must(Parse([]byte("vpcs: [{account: 000000000017, cidr: 10.0.0.0/16, tags: {1: 007, empty: , ' k ': ' v '}}]\n")))
	v := loaded.Org.VPCs()[0]
	want(t, v.Account, "000000000017")
	want(t, v.Tags()["1"], "007")
	want(t, v.Tags()[" k "], " v ")
}

func TestDefaultConfigManagesWhatTheFileNames(t *testing.T) {
	c := must(must(Parse(example("peering"))).Config())
	var accounts []string
	for _, account := range c.Accounts {
		accounts = append(accounts, string(account.ID))
	}
	want(t, strings.Join(accounts, " "), "111111111111 222222222222 333333333333")
	want(t, fmt.Sprint(c.Regions), "[eu-west-1 us-east-1]")
}

func TestConfigErrorsNameTheLineInTheSandboxFile(t *testing.T) {
	for source, message := range map[string]string{
		oneVPC + "config:\n  # note\n  version: 2\n":         `line 7: version: "2" is not known`,
		"config:\n  version: 1\n" + oneVPC:                   "line 2: the key hub is missing",
		"{vpcs: [],\n config: {\n\n  version: 1, hubs: {}}}": `line 4: unknown key "hubs"`,
		oneVPC + "    region: cn-north-1\n":                  "line 5: ",
	} {
		_, err := must(Parse([]byte(source))).Config()
		if err == nil || !strings.HasPrefix(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestLoadErrorsNameLineAndFix(t *testing.T) {
	for source, message := range map[string]string{
		"":                                                                 "line 1: the file must be one YAML mapping",
		oneVPC + "    subnet: []":                                          `line 5: vpcs[0]: unknown key "subnet": did you mean subnets?`,
		oneVPC + "    cidr: 10.2.0.0/16":                                   `line 5: vpcs[0]: duplicate key "cidr": keep only one`,
		oneVPC + "    id: sg-0abc1234":                                     `line 5: vpcs[0].id: "sg-0abc1234" is not valid; write vpc-`,
		oneVPC + "    ipv6: maybe":                                         `line 5: vpcs[0].ipv6: "maybe" is not valid; write true or false`,
		oneVPC + "    region: [a]":                                         "line 5: vpcs[0].region: this is a list or mapping: write a single value",
		oneVPC + "    blocks: 10.2.0.0/16":                                 "line 5: vpcs[0].blocks: this is not a list: put it in [brackets]",
		oneVPC + "    blocks: [10.2.0.1/16]":                               "line 5: vpcs[0].blocks[0]: 10.2.0.1/16 has host bits set; write 10.2.0.0/16",
		oneVPC + "    groups: [{rules: [x]}]":                              `line 5: vpcs[0].groups[0].rules[0]: "x" is not a rule`,
		oneVPC + "    tags: {aws:a: b}":                                    "line 5: vpcs[0].tags.aws:a: Tag keys starting with 'aws:' are reserved for internal use; change or remove this tag",
		oneVPC + "  - {name: b}":                                           "line 5: vpcs[1].account: a value is missing; write an account id",
		oneVPC + "peerings: [{requester: b}]":                              `line 5: peerings[0].requester: "b" names no VPC`,
		oneGateway + "    routes: [{table: t, to: 10.0.0.0/8}]":            "line 8: gateways[0].routes[0].to: the route to 10.0.0.0/8 has one target",
		oneGateway + "    routes: [{table: t, to: 10.0.0.0/8, via: a}]":    `line 8: gateways[0].routes[0].via: "a" is not attached`,
		oneGateway + "    vpns: [{associate: u}]":                          `line 8: gateways[0].vpns[0].associate: "u" names no table`,
		oneGateway + "    sharedWith: [ou-ab12-11111111]":                  `line 8: gateways[0].sharedWith[0]: `,
		oneGateway + "gatewayPeerings: [{requester: g, accepter: g}]":      `line 8: gatewayPeerings[0].accepter: "g" cannot be peered`,
		oneVPC + "    nats: [{subnet: s}]":                                 `line 5: vpcs[0].nats[0].subnet: "s" names no subnet`,
		"time: noon":                                                       `line 1: time: "noon" is not a time; write one such as`,
		"ledger: [{pk: a}]":                                                "line 1: ledger[0].pk: The provided key",
		"ledger: [{pk: a, sk: b}, {pk: a, sk: b}]":                         `line 1: ledger[1].pk: the item "a" "b" is listed twice`,
		"unreadable: [{what: vpc, message: m}]":                            `line 1: unreadable[0].what: "vpc" is nothing that Peerage reads; write one of: DNS attributes,`,
		"shares: [{arn: x}]":                                               `line 1: shares[0].arn: "x" is not a share's ARN`,
		oneVPC + "    interfaces: [{addresses: [10.2.0.9]}]":               `line 5: vpcs[0].interfaces[0].addresses[0]: "10.2.0.9" is not an address of the subnet`,
		oneVPC + "    interfaces: [{instance: web}]":                       `line 5: vpcs[0].interfaces[0].instance: "web" is not valid`,
		oneVPC + "    acls: [{entries: [allow all from 0.0.0.0/0]}]":       `line 5: vpcs[0].acls[0].entries[0]: "allow all from 0.0.0.0/0" has no number`,
		oneVPC + "    subnets: [{cidr: 10.1.0.0/24}, {cidr: 10.1.0.0/20}]": "line 5: vpcs[0].subnets[1].cidr: 10.1.0.0/20 is outside the VPC or overlaps",
		oneVPC + "peerings: [{requester: a, accepter: a}]":                 "line 5: peerings[0].accepter: [10.1.0.0/16] and [10.1.0.0/16] overlap",
		oneGateway + "    vpns: [{state: up}]":                             `line 8: gateways[0].vpns[0].state: "up" is not valid; write one of available,`,
		oneVPC + "---":                                                     "line 5: a second YAML document starts here: remove the --- line",
		"a: &a [x]\nb: *a":                                                 "line 1: YAML anchors",
		"a: " + strings.Repeat("[", 50_000):                                "line 1: not valid YAML (exceeded max depth",
		strings.Repeat("- ", 30) + "a":                                     "line 1: nesting is over the limit of 20 levels",
		strings.Repeat("#", MaxFileSize+1):                                 "line 1: the file is over the limit of 64 MiB: describe fewer accounts",
	} {
		if _, err := Parse([]byte(source)); err == nil || !strings.HasPrefix(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"peering", "transit", "shares", "zones"} {
		f.Add(example(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if loaded, err := Parse(data); (loaded == nil) == (err == nil) {
			t.Errorf("got the file %v with the error %v", loaded, err)
		}
	})
}
