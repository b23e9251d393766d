package atlas_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// swept sweeps an organization, and returns a function that maps it as it then is.
func swept(t *testing.T, org *sandbox.Org, c *config.Config) func() atlas.Map {
	hub := local.New("test", c, org, org.DynamoDB(), org.Clock)
	if err := hub.Env.Ledger.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	must(hub.Run(t.Context(), []byte("{}")))
	return func() atlas.Map { return mapOf(t, hub) }
}

func mapOf(t *testing.T, hub *local.Hub) atlas.Map {
	return must(steps.AnswerOf[atlas.Map](t.Context(), must(hub.Run(t.Context(), []byte(`{"action": "survey"}`))), hub.Env.Shelf))
}

// outline lists each edge, and each node that is marked or external.
func outline(m atlas.Map) (lines []string) {
	flaws := func(all []atlas.Flaw) (text string) {
		for _, f := range all {
			text += " !" + string(f.Kind)
		}
		return text
	}
	titles := map[string]string{}
	for _, n := range m.Nodes {
		if titles[n.ID] = n.Title(); n.External {
			lines = append(lines, n.Title()+" external")
		} else if len(n.Flaws) > 0 {
			lines = append(lines, n.Title()+flaws(n.Flaws))
		}
	}
	for _, e := range m.Edges {
		lines = append(lines, fmt.Sprintf("%s %s %s %s%s", e.Kind, titles[e.From], titles[e.To], e.State, flaws(e.Flaws)))
	}
	slices.Sort(lines)
	return lines
}

func TestSurveyShowsLinksAndWhatPeerageDoesNotManage(t *testing.T) {
	_, survey := example(t)
	if diff := cmp.Diff([]string{
		"peering checkout orders-db connected",
		"peering legacy staging unmanaged !one-way",
		"peering orders-db analytics needs-approval",
		"peering storefront-eu orders-db connected",
		"peering vpc-09000001 analytics unmanaged",
		"peering warehouse analytics connected",
		"peering warehouse notebooks blocked",
		"share services tooling connected",
		"transit services core connected",
		"transit staging core connected",
		"transit storefront core connected",
		"vpc-09000001 external",
		"warehouse !blackhole",
	}, outline(survey())); diff != "" {
		t.Error(diff)
	}
}

func TestSurveyMarksWhatBreaks(t *testing.T) {
	for want, harm := range map[string]func(o *sandbox.Org, core *sandbox.Gateway){
		"transit services core connected !one-way|transit staging core connected !one-way": func(o *sandbox.Org, _ *sandbox.Gateway) {
			o.VPCNamed("staging").Main.DeleteRoute("10.0.0.0/8")
		},
		"transit services core connected !one-way|transit staging core connected !one-way|transit storefront core connected !one-way": func(o *sandbox.Org, core *sandbox.Gateway) {
			o.VPCNamed("services").AttachmentTo(core).Associate(nil)
		},
		"transit staging core connected !one-way|transit storefront core connected !one-way": func(o *sandbox.Org, core *sandbox.Gateway) {
			o.VPCNamed("staging").AttachmentTo(core).Propagate(core.Table("prod"), true)
		},
		"core !blackhole": func(_ *sandbox.Org, core *sandbox.Gateway) { core.Table("dev").AddRoute("10.99.0.0/16", nil) },
		"peering legacy checkout unmanaged !blackhole": func(o *sandbox.Org, _ *sandbox.Gateway) {
			legacy := o.VPCNamed("legacy")
			legacy.Main.AddRoute("10.2.0.0/16", must(legacy.Request(o.VPCNamed("checkout"))).ID)
		},
	} {
		org, survey := example(t)
		before := outline(survey())
		harm(org, org.Gateways()[0])
		org.Clock.Advance(time.Minute)
		changed := slices.DeleteFunc(outline(survey()), func(line string) bool { return slices.Contains(before, line) })
		if strings.Join(changed, "|") != want {
			t.Errorf("got %q, want %q", changed, want)
		}
	}
}

func TestAFailedReadIsListedAndMarksNothing(t *testing.T) {
	org, survey := example(t)
	want := slices.DeleteFunc(outline(survey()), func(line string) bool { return line == "warehouse !blackhole" })
	org.Fail(sandbox.Fault{Account: "222222222222", Action: "DescribeRouteTables", Code: "UnauthorizedOperation"})
	m := survey()
	if diff := cmp.Diff(want, outline(m)); diff != "" || len(m.Problems) != 1 || !strings.Contains(m.Problems[0], "222222222222") {
		t.Errorf("problems: %q\n%s", m.Problems, diff)
	}
}

func TestEgressAndInspectionAreNoFlaws(t *testing.T) {
	loaded := must(sandbox.Parse(must(os.ReadFile("../../examples/sandbox/company.yaml"))))
	lines := outline(swept(t, loaded.Org, must(loaded.Config()))())
	flawed := list.Where(lines, func(line string) bool { return strings.Contains(line, "!") })
	if len(flawed) > 0 {
		t.Errorf("these are marked: %q", flawed)
	}
	if between := list.Where(lines, func(line string) bool { return strings.Count(line, "core-") == 2 }); len(between) != 3 {
		t.Errorf("the three gateways have the edges %q", between)
	}
}
