package audit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/test/rig"
)

const A, B, C, Vendor = rig.A, rig.B, rig.C, rig.Vendor

// deny returns a policy with one rule, which may have more keys.
func deny[One, Other ~string](one One, other Other, more ...string) string {
	return fmt.Sprintf("policy: [{between: [%q, %q], %s}]", one, other, strings.Join(append(more, "effect: deny"), ", "))
}

// examine runs the audit through the workflow, and checks that it writes nothing.
func examine(r *rig.Rig) audit.Report {
	r.T.Helper()
	before := r.Writes() + r.DynamoDB().WriteUnits
	report, err := steps.AnswerOf[audit.Report](r.T.Context(), r.Start(`{"action": "audit"}`), r.Hub.Env.Shelf)
	r.Must(err)
	if r.Writes()+r.DynamoDB().WriteUnits != before {
		r.T.Fatal("the audit wrote something")
	}
	for _, f := range report.Findings {
		if f.Text == "" || f.Cause == "" || f.Fix == "" || f.Command == "" {
			r.T.Fatalf("a finding lacks words or a next step: %s", show(f))
		}
	}
	return report
}

func ofKind(report audit.Report, kind audit.Kind) []audit.Finding {
	return list.Where(report.Findings, func(f audit.Finding) bool { return f.Kind == kind })
}

// expectOne returns the only finding of a kind, which must be about just these VPCs.
func expectOne(r *rig.Rig, kind audit.Kind, vpcs ...*sandbox.VPC) audit.Finding {
	r.T.Helper()
	var want []network.ID
	for _, vpc := range vpcs {
		want = append(want, vpc.ID)
	}
	slices.Sort(want)
	report := examine(r)
	found := ofKind(report, kind)
	if len(found) != 1 || !slices.Equal(found[0].VPCs, want) {
		r.T.Fatalf("want one %s about %v, got %s", kind, want, show(report))
	}
	r.T.Log(show(found[0]))
	return found[0]
}

func expectNone(r *rig.Rig, kinds ...audit.Kind) audit.Report {
	r.T.Helper()
	report := examine(r)
	for _, kind := range kinds {
		if report.Count(kind) > 0 {
			r.T.Fatalf("want no %s, got %s", kind, show(report))
		}
	}
	return report
}

// expectIn checks that each of the texts is somewhere in a finding or a report.
func expectIn(r *rig.Rig, document any, texts ...any) {
	r.T.Helper()
	for _, text := range list.Texts(texts) {
		if !strings.Contains(show(document), text) {
			r.T.Fatalf("%q is not in %s", text, show(document))
		}
	}
}

func show(document any) string {
	data, _ := json.MarshalIndent(document, "", " ")
	return string(data)
}

func peer(r *rig.Rig, a, b *sandbox.VPC) *sandbox.Peering {
	r.T.Helper()
	p, err := a.Peer(b)
	r.Must(err)
	return p
}

func routedPeering(r *rig.Rig, a, b *sandbox.VPC) *sandbox.Peering {
	p := peer(r, a, b)
	p.RouteAll()
	return p
}

func routeAll(vpc *sandbox.VPC, destination string, target network.ID) {
	for _, table := range vpc.Tables {
		table.AddRoute(destination, target)
	}
}

// attach puts a VPC on a gateway by hand, in every zone, and routes 10.0.0.0/8 there.
func attach(g *sandbox.Gateway, vpc *sandbox.VPC, associate string, propagate ...string) *sandbox.Attachment {
	a := g.Attach(vpc, vpc.Subnets...)
	place(a, associate, propagate...)
	routeAll(vpc, "10.0.0.0/8", g.ID)
	return a
}

func place(a *sandbox.Attachment, associate string, propagate ...string) {
	a.Associate(a.Gateway.Table(associate))
	for _, table := range propagate {
		a.Propagate(a.Gateway.Table(table), true)
	}
}

// attachForwarder puts an egress VPC or a firewall on a gateway by hand, in the table "out".
func attachForwarder(g *sandbox.Gateway, f rig.Forwarder) *sandbox.Attachment {
	f.Untag("peerage:transit")
	a := g.Attach(f.VPC, f.Door)
	place(a, "out")
	f.Inside.Table().AddRoute("10.0.0.0/8", g.ID)
	return a
}

// obey does what a finding's command would do, and reports whether it is one that changes the network.
func obey(r *rig.Rig, f audit.Finding) (changes bool) {
	r.T.Helper()
	for command := range strings.SplitSeq(f.Command, " && ") {
		words := strings.Fields(command)
		value := func(flag string) string { return words[slices.Index(words, flag)+1] }
		id := func(flag string) network.ID { return network.ID(value(flag)) }
		switch words[2] {
		case "delete-vpc-peering-connection":
			p := sandbox.Find[*sandbox.Peering](r.Org, id("--vpc-peering-connection-id"))
			r.Must(p.Delete(p.Requester))
		case "create-transit-gateway-route":
			sandbox.Find[*sandbox.GatewayTable](r.Org, id("--transit-gateway-route-table-id")).AddRoute(value("--destination-cidr-block"), nil)
		case "create-route":
			sandbox.Find[*sandbox.Table](r.Org, id("--route-table-id")).AddRoute(value("--destination-cidr-block"), id("--vpc-peering-connection-id"))
		case "delete-route":
			sandbox.Find[*sandbox.Table](r.Org, id("--route-table-id")).DeleteRoute(value("--destination-cidr-block"))
		default:
			return false
		}
	}
	return true
}

// obeyAll follows the advice on a kind of finding until none is left.
func obeyAll(r *rig.Rig, kind audit.Kind) {
	r.T.Helper()
	for range 10 {
		found := ofKind(examine(r), kind)
		if len(found) == 0 {
			return
		}
		if !obey(r, found[0]) {
			r.T.Fatalf("the command changes nothing: %s", show(found[0]))
		}
	}
	r.T.Fatalf("the advice on %s leads nowhere", kind)
}
