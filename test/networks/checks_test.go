package networks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/why"
	"github.com/peerage/peerage/test/rig"
)

func (c *company) eachPair(visit func(from, to spoke)) {
	for _, from := range c.spokes {
		for _, to := range c.spokes {
			if from != to {
				visit(from, to)
			}
		}
	}
}

func (c *company) isDenied(a, b spoke) bool {
	return c.denied && a.Account != b.Account && a.Account != owners[2] && b.Account != owners[2]
}

// watcher checks after each call that a flow which both designs allow goes on, and that none starts which neither allows.
func (c *company) watcher(before design) sandbox.Hook {
	flowed := map[[2]spoke]sandbox.Verdict{}
	c.eachPair(func(from, to spoke) { flowed[[2]spoke{from, to}] = rig.Send(from.VPC, to.VPC) })
	wentOut := list.Where(c.spokes, func(s spoke) bool { return c.design.egress[s.segment] != "" && sandbox.FlowsOut(s.Subnets[0]).OK })
	failed := false
	fail := func(call *sandbox.Call, format string, args ...any) {
		if !failed {
			failed = true
			c.T.Errorf("after %s: %s\n%s", call, fmt.Sprintf(format, args...), c.Status())
		}
	}
	writes := -1
	return func(call *sandbox.Call) error {
		// AWS finishes some changes by itself, so the reads that follow a write are checked too.
		if writes == c.Writes() && call.Action != "SearchTransitGatewayRoutes" || call.Service != sandbox.ServiceEC2 {
			return nil
		}
		if writes == c.Writes() && c.random.IntN(20) > 0 {
			return nil
		}
		writes = c.Writes()
		c.eachPair(func(from, to spoke) {
			was, is := flowed[[2]spoke{from, to}], rig.Send(from.VPC, to.VPC)
			alwaysInspected := len(rig.Boxes(was)) > 0 && len(c.design.firewalls(from, to)) > 0 || !was.OK && c.inspectedInBoth(before, from, to)
			switch {
			case was.OK && !is.OK && c.design.reaches(from, to):
				fail(call, "the flow from %s to %s is interrupted: %s", from.ID, to.ID, is)
			case is.OK && !was.OK && c.isDenied(from, to):
				fail(call, "a denied packet from %s to %s %s", from.ID, to.ID, is)
			case is.OK && !was.OK && !c.design.reaches(from, to) && !c.denied && !before.reaches(from, to):
				fail(call, "a packet from %s to %s, which no design allows, %s", from.ID, to.ID, is)
			case is.OK && alwaysInspected && len(rig.Boxes(is)) == 0 && !c.denied:
				fail(call, "a packet from %s to %s skips every firewall: it %s", from.ID, to.ID, is)
			}
		})
		for _, s := range wentOut {
			if verdict := sandbox.FlowsOut(s.Subnets[0]); !verdict.OK {
				fail(call, "%s loses the internet: %s", s.ID, verdict)
			}
		}
		return nil
	}
}

func (c *company) inspectedInBoth(before design, from, to spoke) bool {
	return len(c.design.firewalls(from, to)) > 0 && (len(before.firewalls(from, to)) > 0 || !before.reaches(from, to))
}

// built reports whether a VPC's link has all that the design gives it, but perhaps for its pod range.
func (c *company) built(s spoke) bool {
	for _, record := range c.Records() {
		if record.Key.VPC() != s.Place {
			continue
		}
		onlyPods := record.State == link.Degraded && !c.design.unrouted && isAboutPods(record.Reason)
		heldByRule := c.denied && strings.Contains(record.Reason, "denies")
		if record.State != link.Connected && !onlyPods && !heldByRule {
			c.T.Fatalf("%s is %s for no good reason\n%s", s.ID, record.State, c.Status())
		}
		return !heldByRule
	}
	c.T.Fatalf("%s has no link", s.ID)
	return false
}

// isAboutPods reports whether each problem in a reason is that the pod range is reused, or is not among the destinations.
func isAboutPods(reason string) bool {
	return !slices.ContainsFunc(strings.Split(reason, "; "), func(problem string) bool {
		aboutPods := strings.Contains(problem, pods) && strings.Contains(problem, "`unrouted`") || strings.Contains(problem, pods+" is kept out of")
		return !aboutPods && !strings.HasSuffix(problem, " more")
	})
}

func (c *company) checkPackets() {
	built := map[spoke]bool{}
	for _, s := range c.spokes {
		built[s] = c.built(s)
	}
	c.eachPair(func(from, to spoke) {
		got := rig.Send(from.VPC, to.VPC)
		var want []network.ID
		for _, firewall := range c.design.firewalls(from, to) {
			want = append(want, c.forwarders[firewall].Box)
		}
		switch {
		case c.isDenied(from, to) && got.OK:
			c.T.Fatalf("a denied packet from %s to %s %s\n%s", from.ID, to.ID, got, c.Status())
		case !built[from] || !built[to]:
		case got.OK != c.design.reaches(from, to):
			c.T.Fatalf("from %s (%s) to %s (%s): %s\n%s", from.ID, from.segment, to.ID, to.segment, got, c.Status())
		case got.OK && !slices.Equal(rig.Boxes(got), want):
			c.T.Fatalf("from %s to %s, a packet should pass %v, and %s\n%s", from.ID, to.ID, want, got, c.Status())
		}
	})
	for _, s := range list.Where(c.spokes, func(s spoke) bool { return built[s] }) {
		out := sandbox.FlowsOut(s.Subnets[0])
		byOwnRegion := slices.Equal(rig.Boxes(out), []network.ID{c.forwarders[site{"out", s.Region}].Box})
		if wanted := c.design.egress[s.segment] != ""; out.OK != wanted || wanted && !byOwnRegion {
			c.T.Fatalf("from %s (%s) to the internet: %s\n%s", s.ID, s.segment, out, c.Status())
		}
	}
}

// checkNothingIsLeft is for a network that every VPC has left, and whose config asks for nothing.
func (c *company) checkNothingIsLeft() {
	for _, g := range c.gateways {
		hasRoutes := slices.ContainsFunc(g.Tables, func(t *sandbox.GatewayTable) bool { return len(t.Routes()) > 0 })
		if hasRoutes || len(g.Attachments()) > 0 {
			c.T.Fatalf("something is left on %s\n%s\n%s", g.ID, c.Status(), c.Snapshot())
		}
	}
	for _, vpc := range c.VPCs() {
		if slices.ContainsFunc(vpc.Routes(), func(r sandbox.Route) bool { return r.Target.Kind() == network.KindGateway }) {
			c.T.Fatalf("a route is left in %s\n%s", vpc.ID, c.Status())
		}
	}
	for _, record := range c.Records() {
		if len(record.Claims) > 0 {
			c.T.Fatalf("%s still claims %v", record.Key, record.Claims)
		}
	}
}

// checkWhy asks about one pair, and holds the answer against the packets.
func (c *company) checkWhy() {
	from, to := pick(c.random, c.spokes), pick(c.random, c.spokes)
	args, err := json.Marshal(why.Args{Source: string(from.Subnets[0].ID), Destination: string(to.Subnets[1].ID)})
	c.Must(err)
	answer, err := steps.AnswerOf[why.Answer](c.T.Context(), c.Start(fmt.Sprintf(`{"action": "why", "args": %s}`, args)), c.Hub.Env.Shelf)
	c.Must(err)
	if packets := sandbox.Flows(from.Subnets[0], to.Subnets[1]); packets.OK == (answer.Verdict == why.Stopped) {
		c.T.Fatalf("from %s to %s, `why` says %s (%+v), but: %s", from.ID, to.ID, answer.Verdict, answer.Cause, packets)
	}
}
