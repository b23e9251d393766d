//go:build iam

package iam

import (
	"reflect"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/doctor"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/test/rig"
)

// useAZone makes every call to Route 53: as the member role in both accounts, and the reads as the viewer role too.
func useAZone(t *testing.T) {
	r := rig.New(t)
	zone := r.VPC(rig.B, 2).AddZone("db.internal", "peerage:allow", string(rig.A))
	vpc := r.VPC(rig.A, 1, "peerage:zones", "222222222222/db.internal")
	other := r.VPCIn(rig.A, rig.West, 3, "peerage:zones", zone.Ref())
	r.Sweep()
	if !zone.Answers(vpc) || !zone.Answers(other) {
		t.Fatal(r.Status())
	}

	questions := r.Questions(rig.A, rig.B, rig.C)
	report, err := steps.AnswerOf[doctor.Report](t.Context(), questions.Start(`{"action": "doctor"}`), questions.Answers)
	if err != nil || report.Failed() {
		t.Fatal(err, report)
	}

	// The zone's account disassociates one VPC. Once that account has left, the VPC's own has to do the other.
	vpc.Untag("peerage:zones")
	r.Sweep()
	r.Configure(`accounts: ["111111111111", "333333333333"]`)
	other.Untag("peerage:zones")
	r.Sweep()
	for _, account := range []network.Account{rig.A, rig.B} {
		disassociates := func(c *sandbox.Call) bool { return c.Action == "DisassociateVPCFromHostedZone" && c.Account == account }
		if !slices.ContainsFunc(r.Calls(), disassociates) {
			t.Errorf("account %s disassociated nothing:\n%s", account, r.Status())
		}
	}
}

func checkRoute53IsCovered(t *testing.T, calls []rig.Record) {
	for method := range reflect.TypeFor[cloud.Route53]().Methods() {
		isIt := func(c rig.Record) bool { return c.Service == "route53" && c.Action == method.Name }
		if !slices.ContainsFunc(calls, both(isIt, asMember)) {
			t.Errorf("the member role never calls %s", method.Name)
		}
		if onlyReads(rig.Record{Action: method.Name}) && !slices.ContainsFunc(calls, both(isIt, asViewerRole)) {
			t.Errorf("the viewer role never calls %s", method.Name)
		}
	}
}
