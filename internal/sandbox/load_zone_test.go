package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

const everyZone = `
accounts: [{id: 999999999999, external: true}]
vpcs:
  - {name: a, id: vpc-0a000001, account: 111111111111, cidr: 10.1.0.0/16}
  - {name: b, id: vpc-0b000001, account: 111111111111, region: eu-west-1, cidr: 10.2.0.0/16}
zones:
  - name: DB.Internal.
    id: /hostedzone/z0db
    account: 222222222222
    tags: {"peerage:allow": 111111111111}
    vpcs: [a, eu-west-1/vpc-0dead000, 999999999999/us-east-1/vpc-09000001]
    authorized: [b, us-west-2/vpc-09000002]
    quota: 500
  - {name: db.internal, id: Z0PUBLIC, account: 222222222222, public: true}
  - {name: db.internal, id: Z0VENDOR, account: 999999999999, vpcs: [eu-west-1/vpc-0b000001]}
  - {name: fs-1.efs.internal, id: Z0EFS, service: efs.amazonaws.com, vpcs: [vpc-0a000001]}
`

func describeZones(o *Org) string {
	return strings.Join(each(o.Zones(), func(z *Zone) string {
		return fmt.Sprintf("%s private=%t %q %v %v %v %d", z.Label(), z.Private, z.Service, z.Tags(), z.VPCs(), z.Authorized(), z.Limit)
	}), "\n")
}

func TestZonesLoadAndAreSaved(t *testing.T) {
	const zones = `db.internal (222222222222/Z0DB) private=true "" map[peerage:allow:111111111111] ` +
		`[{us-east-1 vpc-0a000001} {eu-west-1 vpc-0dead000} {us-east-1 vpc-09000001}] [{eu-west-1 vpc-0b000001} {us-west-2 vpc-09000002}] 500
db.internal (222222222222/Z0PUBLIC) private=false "" map[] [] [] 300
db.internal (999999999999/Z0VENDOR) private=true "" map[] [{eu-west-1 vpc-0b000001}] [] 300
fs-1.efs.internal (Z0EFS) private=true "efs.amazonaws.com" map[] [{us-east-1 vpc-0a000001}] [] 300`
	loaded := must(Parse([]byte(everyZone)))
	want(t, describeZones(loaded.Org), zones)
	want(t, loaded.Org.accounts[""] == nil, true)

	c := must(loaded.Config())
	want(t, c.Listed("222222222222"), true)
	want(t, c.Listed("999999999999"), false)

	loaded.Org.VPCNamed("a").Delete() // its zones still list it
	want(t, describeZones(must(Parse(must(loaded.File().Text("")))).Org), zones)
}

func TestOnlyTheNamedReadsOfRoute53Fail(t *testing.T) {
	owner, user := network.Global("222222222222"), network.Scope{Account: "111111111111", Region: "eu-west-1"}
	queries := []facts.Query{
		{Topic: facts.Zones, Scope: owner},
		{Topic: facts.Zone, Scope: owner, ID: "Z0DB"},
		{Topic: facts.Zone, Scope: owner, ID: "Z0PUBLIC"},
		{Topic: facts.ZoneTags, Scope: owner, ID: "Z0DB"},
		{Topic: facts.ZoneAuthorizations, Scope: owner, ID: "Z0DB"},
		{Topic: facts.ZoneLimit, Scope: owner, ID: "Z0DB"},
		{Topic: facts.VPCZones, Scope: user, ID: "vpc-0b000001"},
	}
	for entry, failing := range map[string]string{
		"account: 222222222222":                                               "xxxxxx.",
		"account: 222222222222, region: us-east-1":                            ".......",
		"account: 222222222222, what: hosted zones":                           "x......",
		"account: 222222222222, what: hosted zone":                            ".xx....",
		"account: 222222222222, what: hosted zone, id: z0db":                  ".x.....",
		"account: 222222222222, what: hosted zone's tags, id: Z0DB":           "...x...",
		"account: 222222222222, what: hosted zone's authorizations, id: Z0DB": "....x..",
		"account: 222222222222, what: hosted zone's quota, id: Z0DB":          ".....x.",
		"account: 111111111111, what: VPC's hosted zones, id: vpc-0b000001":   "......x",
		"account: 111111111111, what: VPC's hosted zones, id: vpc-0a000001":   ".......",
	} {
		loaded := must(Parse([]byte(everyZone + "unreadable: [{message: shut, " + entry + "}]")))
		reader := &cloud.Cloud{Config: must(loaded.Config()), Dialer: loaded.Org, Clock: loaded.Org.Clock}
		answers := reader.Read(t.Context(), cloud.Batch{Session: cloud.Shared, Queries: queries})
		marks := each(answers, func(a *facts.Answer) string { return pick(fmt.Sprint(a.Err) == "shut", "x", ".") })
		if got := strings.Join(marks, ""); got != failing {
			t.Errorf("with %s: got %s, want %s", entry, got, failing)
		}
	}
}

func TestZoneErrorsNameLineAndFix(t *testing.T) {
	const start = oneVPC + "    id: vpc-0a000001\nzones:\n  - {name: db.internal, id: Z0DB, account: 111111111111, vpcs: [a]}\n"
	const owned = "account: 111111111111, "
	for entry, message := range map[string]string{
		owned + "vpcs: [a]":                                `name: a value is missing; write a domain name`,
		owned + "name: a..b, vpcs: [a]":                    `name: "a..b" is not valid; write a domain name`,
		"name: x, vpcs: [a]":                               `account: a value is missing; write an account id`,
		owned + "name: x, service: efs, vpcs: [a]":         `account: a zone belongs to an account or to a service; remove one`,
		owned + "name: x, id: z0db, vpcs: [a]":             `id: Z0DB is used twice; give each zone its own id`,
		owned + "name: x, id: vpc-0a000001, vpcs: [a]":     `id: "vpc-0a000001" is not valid; write a hosted zone's id`,
		owned + "name: DB.internal., vpcs: [a]":            `vpcs[0]: "a" has another zone named db.internal, and a VPC can have only one`,
		owned + "name: x":                                  `name: a private zone has at least one VPC; list it`,
		owned + "name: x, public: true, vpcs: [a]":         `vpcs[0]: a public zone takes no VPC; remove`,
		owned + "name: x, public: true, authorized: [a]":   `authorized[0]: a public zone takes no VPC; remove`,
		owned + "name: x, vpcs: [b]":                       `vpcs[0]: "b" names no VPC; write the name or id of one under vpcs, or REGION/ID`,
		owned + "name: x, vpcs: [a], authorized: [vpc-0b]": `authorized[0]: "vpc-0b" names no VPC`,
		owned + "name: x, vpcs: [a, vpc-0a000001]":         `vpcs[1]: "vpc-0a000001" is listed twice; remove one`,
		owned + "name: x, vpcs: [east/vpc-0b000001]":       `vpcs[0]: "east/vpc-0b000001" is not valid; write a region and a VPC's id`,
		owned + "name: x, vpcs: [eu-west-1/vpc-0a000001]":  `vpcs[0]: vpc-0a000001 is in us-east-1; correct the region`,
		owned + "name: x, vpcs: [a], quota: 0":             `quota: "0" is not valid; write how many VPCs`,
		owned + "name: x, vpcs: [a], quota: -1":            `quota: "-1" is not valid; write how many VPCs`,
		owned + "name: x, vpcs: [a], tags: {aws:a: b}":     `tags.aws:a: Tag keys starting with 'aws:' are reserved`,

		owned + "name: x, vpcs: [a, us-east-1/vpc-0b000001], quota: 1": `vpcs[1]: the zone is over its quota of 1 VPCs; remove some`,
	} {
		message = "line 8: zones[1]." + message
		if _, err := Parse([]byte(start + "  - {" + entry + "}")); err == nil || !strings.HasPrefix(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	_, err := Parse([]byte("unreadable: [{account: 111111111111, region: us-east-1, what: hosted zones, message: m}]"))
	want(t, fmt.Sprint(err), "line 1: unreadable[0].region: Route 53 has no regions; remove this key")
}
