package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
	"github.com/peerage/peerage/internal/steps/reconcile"
	"github.com/peerage/peerage/internal/steps/sweeper"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

// settings are the parts of an estate's config that vary.
type settings struct {
	// listed are the accounts that the config names, besides their OU.
	listed      []string
	maxRemovals int
	grace       time.Duration
	rules       []rule
	// vendorRanges are the `cidrs` of the rule that allows the vendor. With none, there is no such rule.
	vendorRanges []string
	destinations []string
	// allow holds each segment's principals.
	allow  map[string][]string
	ipv6   bool
	routes []staticRoute
}

// rule is a deny or approve rule between two principals.
type rule struct{ effect, one, other string }

// staticRoute is a blackhole if via is nil.
type staticRoute struct {
	table, destination string
	via                *sandbox.VPC
}

const privateRange, ipv6Range = "10.0.0.0/8", "2600::/12"

func (e *estate) firstSettings() settings {
	s := settings{
		maxRemovals:  one(e.random, 1, 2, 100),
		grace:        one(e.random, 0, 10*time.Minute),
		vendorRanges: []string{vendorBlock, vendorExtra},
		destinations: []string{privateRange, ipv6Range},
		allow:        map[string][]string{"dev": {one(e.random, redOU, managedOU)}, "out": {string(gatewayOwner)}},
		ipv6:         e.chance(0.5),
	}
	for _, v := range e.members {
		s.allow["prod"] = append(s.allow["prod"], string(v.Account))
	}
	if e.chance(0.5) {
		s.listed = append(slices.Clone(s.allow["prod"]), string(gatewayOwner))
	}
	return s
}

// Prod and dev never learn each other's blocks. Only a static route or the egress VPC can join them.
const estateConfig = `version: 1
hub: {account: "123456789012", region: us-east-1}
organization: {id: o-ab12cd34ef, units: [` + managedOU + `]}
accounts: %s
maxRemovals: %d
timing: {grace: %s}
policy: [%s]
transit:
  core:
    gateways: [%s]
    destinations: %s
    routes: [%s]
    segments:
      prod: {propagate: [prod, out], allow: %s, options: {ipv6: %t}}
      dev: {propagate: [dev, out], allow: %s}
      out: {propagate: [prod, dev], allow: %s}
`

func yamlList(items []string) string {
	return strings.ReplaceAll(fmt.Sprintf("%q", items), " ", ", ")
}

func (s settings) policyText() string {
	var rules []string
	for _, r := range s.rules {
		rules = append(rules, fmt.Sprintf("{between: [%q, %q], effect: %s}", r.one, r.other, r.effect))
	}
	if s.vendorRanges != nil {
		rules = append(rules, fmt.Sprintf("{between: [%q, %s], effect: allow, cidrs: %s}", rig.Vendor, managedOU, yamlList(s.vendorRanges)))
	}
	return strings.Join(rules, ", ")
}

func (s settings) routesText() string {
	var routes []string
	for _, r := range s.routes {
		target := "blackhole: true"
		if r.via != nil {
			target = "via: " + r.via.Ref()
		}
		routes = append(routes, fmt.Sprintf("{table: %s, destination: %q, %s}", r.table, r.destination, target))
	}
	return strings.Join(routes, ", ")
}

// deploy gives the functions the estate's settings. An execution that is under way gets them in its next step.
func (e *estate) deploy() {
	s := e.settings
	c, err := config.Parse(fmt.Appendf(nil, estateConfig, yamlList(s.listed), s.maxRemovals, s.grace, s.policyText(), e.gateway.Ref(), yamlList(s.destinations),
		s.routesText(), yamlList(s.allow["prod"]), s.ipv6, yamlList(s.allow["dev"]), yamlList(s.allow["out"])))
	if err != nil {
		panic(err)
	}
	hub := local.New("", c, e.Org, e.DynamoDB(), e.Clock)
	e.steps = hub.Env
	e.steps.PartSize = []int{0, 1, 12}[e.Seed%3] // a sweep in one step, with a part for each account, or for about two
	e.machine.Timeouts = hub.Machine.Timeouts
}

// configure deploys the settings, and says what has changed in them.
func (e *estate) configure(format string, args ...any) {
	e.log("config: "+format, args...)
	e.deploy()
}

func (e *estate) wire() {
	e.machine = &runner.Machine{Name: "run", Definition: local.Definition(), Clock: e.Clock, Seed: e.Seed + 1}
	e.machine.Functions = map[string]runner.Function{
		statemachine.ResolveFunction: serve(e, dispatch.Handle),
		statemachine.SweepFunction:   serve(e, sweeper.Handle),
		statemachine.LinkFunction:    serve(e, reconcile.Handle),
	}
	s := e.settings
	e.configure("maxRemovals %d, grace %s, IPv6 in prod %t, dev allows %s, accounts %s", s.maxRemovals, s.grace, s.ipv6, s.allow["dev"], s.listed)
	e.DynamoDB().AddTable(e.steps.Config.Table)
	e.OnEvent(func(raw []byte) { e.events = append(e.events, raw) })
	e.Before(e.before)
	e.After(e.after)
}

// serve runs a handler of the current deployment.
func serve[Output any](e *estate, handler steps.Handler[Output]) runner.Function {
	return func(ctx context.Context, payload []byte) ([]byte, error) {
		p := &process{}
		if err := json.Unmarshal(payload, &p.Call); err != nil {
			return nil, err
		}
		output, err := handler(context.WithValue(ctx, processKey{}, p), e.steps, p.Call)
		if err != nil {
			e.log("%s %s failed: %.200q", p.Execution, p.Step, err)
			return nil, err
		}
		return json.Marshal(output)
	}
}

func changesPaths(c *sandbox.Call) bool { return c.ChangesNetwork() && !rig.IsStatusTag(c) }

// before looks at the paths too, since an earlier change may have taken effect in the meantime.
func (e *estate) before(c *sandbox.Call) error {
	if changesPaths(c) {
		e.checkNothingOpened()
	}
	return nil
}

func (e *estate) after(c *sandbox.Call) error {
	p := processOf(c)
	if p == nil {
		return nil
	}
	if c.Code == sandbox.Unsupported {
		e.fail("the sandbox does not model a call: %s", c)
	}
	if changesPaths(c) {
		e.log("  %s: %s", e.linkName(p), describe(c))
		if c.Action == "DeleteRoute" && c.Account == e.egress.Account {
			e.excuseWhatIsOpen()
		}
		e.checkNothingOpened()
	}
	for _, trespass := range e.Trespasses {
		e.fail("foreign change: %s", trespass)
	}
	if e.meddle != nil {
		return e.meddle(c)
	}
	return nil
}

func (e *estate) linkName(p *process) string {
	if p.Task == nil {
		return p.Step
	}
	return e.nameOfLink(p.Task.ID)
}

func (e *estate) nameOfLink(id link.ID) string {
	if i := slices.IndexFunc(e.bonds, func(b *bond) bool { return b.key.ID() == id }); i >= 0 {
		return e.bonds[i].name
	}
	if id == link.StaticRoutes(e.gateway.Place).ID() {
		return "static routes"
	}
	return string(id)
}

// run runs one execution, and waits until AWS has finished all that it began. Whatever opens meanwhile is Peerage's doing.
func (e *estate) run(input string) (run steps.Run, err error) {
	e.startGuard()
	output, err := e.machine.Run(context.Background(), []byte(input))
	e.Clock.Advance(10 * time.Second)
	e.checkNothingOpened()
	e.guard.rules = nil
	if err != nil {
		return run, err
	}
	return run, json.Unmarshal(output, &run)
}

// The inputs of a sweep, and of one that lets held removals go.
const plainSweep, forcedSweep = `{}`, `{"allowRemovals": 99}`

// sweep loses the events so far, and sweeps. What fails is left for the next one.
func (e *estate) sweep(input string) (steps.Run, error) {
	e.log("sweep %s", input)
	e.events = nil
	e.moved = false
	return e.run(input)
}

// deliver runs an execution for each event so far.
func (e *estate) deliver() {
	events := e.events
	e.events = nil
	e.log("%d events arrive", len(events))
	for _, event := range events {
		_, _ = e.run(string(event)) // the checks judge what it did
	}
}

// order gives an operator's order on a link, and reports whether the hub took it.
func (e *estate) order(action string, b *bond) bool {
	input := fmt.Sprintf(`{"action": %q, "link": %q}`, action, b.key.ID())
	if action == "disconnect" && b.peer != nil {
		input = fmt.Sprintf(`{"action": %q, "requester": %q, "accepter": %q}`, action, b.vpc.Ref(), b.peer.Ref())
	}
	e.log("operator: %s %s", action, b)
	_, err := e.run(input)
	if err != nil {
		e.log("operator: refused: %.200q", err)
	}
	return err == nil
}

func (e *estate) records() []*link.Record {
	records, err := e.steps.Ledger.Records(context.Background())
	if err != nil {
		e.fail("%v", err)
	}
	return records
}

// recordOf returns a record in the state "" for a link that the ledger does not have.
func recordOf(records []*link.Record, key link.Key) *link.Record {
	id := key.ID()
	if i := slices.IndexFunc(records, func(r *link.Record) bool { return r.Key.ID() == id }); i >= 0 {
		return records[i]
	}
	return &link.Record{Key: key}
}

// settle sweeps, an hour apart and with the brake off, until a sweep has nothing to do.
func (e *estate) settle() {
	for sweeps := 0; e.failure == ""; sweeps++ {
		e.Clock.Advance(61 * time.Minute)
		e.vendorAnswers()
		writes := e.Writes()
		run, err := e.sweep(forcedSweep)
		switch {
		case err != nil || run.Failed > 0:
			e.fail("no rest: with no fault left, a sweep failed: %v, %d links", err, run.Failed)
		case run.Started == 0 && e.Writes() == writes:
			return
		case sweeps > maxSweeps: // one more than elsewhere, for the vendor's answer
			e.fail("no rest: sweep %d still had work", sweeps+1)
		}
	}
}
