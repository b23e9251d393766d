package handover_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
)

func (w *world) export(which string) []handover.Export {
	return ask[query.HandoverAnswer](w, intent.ActionHandover, query.HandoverArgs{Release: which}).Exports
}

// release gives up every link, and checks that this changes nothing but tags.
func (w *world) release() []handover.Export {
	w.Helper()
	w.ResetCalls()
	exports := w.export(query.All)
	for _, e := range exports {
		w.run(fmt.Sprintf(`{"action": "release", "link": %q}`, e.ID))
		if claims := w.record(handover.Target{Link: e.Link}).Claims; len(claims) > 0 {
			w.Errorf("%s still claims %v", e.ID, claims)
		}
	}
	if untags := w.Count("", "DeleteTags") + w.Count("", "UntagResource"); w.Writes() > untags {
		w.Errorf("%d writes to the network, and only %d of them take a tag off", w.Writes(), untags)
	}
	w.ResetCalls()
	return exports
}

func (w *world) wantResources(exports []handover.Export, want map[string]int) {
	w.Helper()
	have := map[string]int{}
	for _, e := range exports {
		for _, r := range e.Resources {
			have[strings.TrimPrefix(r.Type, "aws_")]++
		}
	}
	if !maps.Equal(have, want) {
		w.Errorf("have %v, want %v", have, want)
	}
}

func (w *world) connectByTag() (app, db *sandbox.Group) {
	app, db = w.app.AddGroup("app"), w.db.AddGroup("db")
	db.Tag("peerage:ingress", "tcp/5432 from "+string(app.ID))
	w.app.TagAll(network.Tags{"peerage:peer": w.db.Ref(), "peerage:name": `${db} "x"`})
	w.db.Tag("peerage:allow", "111111111111")
	w.run("{}")
	return app, db
}

func TestAReleasedPeeringOutlivesItsTags(t *testing.T) {
	w := newWorld(t)
	app, db := w.connectByTag()
	exports := w.release()
	w.wantResources(exports, map[string]int{
		"vpc_peering_connection": 1, "vpc_peering_connection_accepter": 1, "vpc_peering_connection_options": 2, "route": 6, "security_group_rule": 1,
	})
	w.wantIn(handover.HCL(exports), `alias = "a222222222222_us_east_1"`, fmt.Sprintf(`id = "%s_10.2.0.0/16"`, w.app.Main.ID),
		fmt.Sprintf(`id = "%s_ingress_tcp_5432_5432_111111111111/%s"`, db.ID, app.ID), `tags = { "Name" = "$${db} \"x\"" }`)
	if state := w.record(handover.Target{Link: exports[0].Link}).State; state != link.Connected {
		t.Errorf("the tags still ask, and the link is %s", state)
	}

	w.app.Untag("peerage:peer", "peerage:name")
	db.Untag("peerage:ingress")
	w.run("{}")
	w.wantNoWrites()
}

func TestAReleaseRepairsNothingAndExportsOnlyWhatIsThere(t *testing.T) {
	w := newWorld(t)
	w.connectByTag()
	w.app.Main.DeleteRoute("10.2.0.0/16")
	exports := w.release()
	hcl := handover.HCL(exports)
	if w.wantIn(hcl, "left out: route "+string(w.app.Main.ID)); strings.Count(hcl, `resource "aws_route"`) != 5 {
		t.Errorf("want five routes:\n%s", hcl)
	}
	w.wantIn(w.record(handover.Target{Link: exports[0].Link}).Reason, "still asked for", "add route")
}

func TestReleasingTransitAndShares(t *testing.T) {
	w := newWorld(t)
	g := w.AddGateway(sandbox.GatewaySpec{Tables: []string{"prod"}})
	w.configure(fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: ["111111111111"]}},
  routes: [{table: prod, destination: 10.99.0.0/16, blackhole: true}]}}`, g.Ref()))
	w.app.Tag("peerage:transit", "core/prod")
	w.app.Subnets[0].Tag("peerage:attach", "true")
	w.db.Subnets[0].Tag("peerage:share", "111111111111")
	w.run("{}")
	w.wantResources(w.release(), map[string]int{
		"ec2_transit_gateway_vpc_attachment": 1, "ec2_transit_gateway_route_table_association": 1, "ec2_transit_gateway_route_table_propagation": 1,
		"ec2_transit_gateway_route": 1, "route": 3, "ram_resource_share": 2, "ram_resource_association": 2, "ram_principal_association": 2,
	})
}

func TestARuleThatTwoLinksNeedIsExportedOnlyWithBoth(t *testing.T) {
	w := newWorld(t)
	g := w.AddGateway(sandbox.GatewaySpec{Tables: []string{"prod"}, GroupReferences: true})
	w.configure(fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: ["111111111111", "222222222222"]}}}}`, g.Ref()))
	for _, vpc := range w.VPCs() {
		vpc.Tag("peerage:transit", "core/prod")
		vpc.Subnets[0].Tag("peerage:attach", "true")
	}
	w.connectByTag()
	const rule = `resource "aws_security_group_rule"`
	if hcl := handover.HCL(w.export(query.All)); strings.Count(hcl, rule) != 1 {
		t.Errorf("want the rule once:\n%s", hcl)
	}
	hcl := handover.HCL(w.export(string(link.Pair(w.app.Place, w.db.Place).ID())))
	if w.wantIn(hcl, "another link has it too"); strings.Contains(hcl, rule) {
		t.Errorf("want no rule:\n%s", hcl)
	}
}

func TestBadArgsAreRefusedBeforeAnyCallToEC2(t *testing.T) {
	w := newWorld(t)
	for _, input := range []string{
		`{"action": "adopt"}`,
		`{"action": "adopt", "args": {"targets": [{"id": "pcx-0abc1234", "link": {"kind": "peering"}}]}}`,
		`{"action": "adopt", "args": {"targets": [{"id": "tgw-attach-0abc1234", "link": {"kind": "transit", "gateway": {"id": "tgw-0abc1234"}}}]}}`,
		`{"action": "handover", "args": {"adopt": "all", "release": "all"}}`,
		`{"action": "handover", "args": {"adopt": "vpc-0abc1234"}}`,
	} {
		if _, err := w.hub.Run(t.Context(), []byte(input)); err == nil || !strings.Contains(err.Error(), "BadInput") || w.Count(sandbox.ServiceEC2, "") > 0 {
			t.Errorf("%s: %v", input, err)
		}
	}
}
