package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// explainer names the tag or rule behind each change of a link that stays. It decides nothing.
type explainer struct {
	*Builder
	choices map[network.Place]choices
}

// choices are what one VPC has chosen for the link.
type choices struct {
	world.Options
	// picked are the tables that its `subnets` option picks. They are nil if it has none, or they are not known.
	picked []network.Table
}

// explain sets Because, where a change has more behind it than the link's basis or reason.
func (b *Builder) explain(changes []link.Change) {
	e := explainer{Builder: b, choices: map[network.Place]choices{}}
	for i, c := range changes {
		if c.Because == "" {
			changes[i].Because = e.because(c)
		}
		if c.Repair {
			changes[i].Because = link.JoinReasons("it was removed outside Peerage", changes[i].Because)
		}
	}
}

func (e explainer) because(c link.Change) string {
	inGatewayTable := c.Type == link.Association || c.Type == link.Propagation || c.Type == link.GatewayRoute
	switch {
	case c.Type == link.Rule:
		return becauseOfRule(c)
	case c.Op == link.Remove && e.plan.Denial != "":
		return e.plan.Denial
	case c.Type == link.Route && c.Op == link.Remove:
		return e.becauseRouteGoes(c)
	case c.Type == link.Route:
		return e.becauseOfRoute(c)
	case inGatewayTable:
		return e.becauseInGateway(c)
	}
	return ""
}

// becauseOfRule is for a rule that goes, or that narrows one. Any other is planned with its tag.
func becauseOfRule(c link.Change) string {
	key := intent.NameIngress
	if c.Rule.Egress {
		key = intent.NameEgress
	}
	if c.Op == link.Remove {
		return fmt.Sprintf("no peerage:%s tag on %s gives this rule any more", key, c.Of.At(c.In))
	}
	return fmt.Sprintf("the peerage:%s tags on %s now give a narrower rule", key, c.Of.At(c.In))
}

func (e explainer) choicesOf(vpc network.Place) choices {
	if known, cached := e.choices[vpc]; cached {
		return known
	}
	var c choices
	c.Options, _ = e.OptionsFor(e.Record, vpc) // after a bad tag they are empty, and the link's reason says more
	if c.Subnets.Given() {
		selection, _ := Select(e.World, e.End(vpc).VPC, c.Subnets)
		c.picked = selection.Tables
	}
	e.choices[vpc] = c
	return c
}

func (e explainer) becauseOfRoute(c link.Change) string {
	var parts []string
	if own := e.choicesOf(c.Of); own.Subnets.Given() {
		parts = append(parts, own.SubnetsFrom.Describe(intent.NameSubnets, c.Of)+" picks the table")
	}
	if source := e.sourceOfRanges(c.Of); source != "" {
		parts = append(parts, source+" gives the range")
	}
	return strings.Join(parts, ", and ")
}

func (e explainer) becauseRouteGoes(c link.Change) string {
	own := e.choicesOf(c.Of)
	if own.picked != nil && !slices.ContainsFunc(own.picked, func(t network.Table) bool { return t.ID == c.In }) {
		return own.SubnetsFrom.Describe(intent.NameSubnets, c.Of) + " no longer picks the table"
	}
	if c.Heir != "" {
		return "another link takes the route over"
	}
	if source := e.sourceOfRanges(c.Of); source != "" {
		return source + " no longer gives the range"
	}
	return "the range is no longer offered"
}

// sourceOfRanges names what says which ranges a VPC routes over the link. It returns "" if those are simply its peer's blocks.
func (e explainer) sourceOfRanges(vpc network.Place) string {
	if e.Key.Gateway.ID != "" {
		return e.segmentInConfig()
	}
	for _, at := range list.Except(e.Key.Ends, []network.Place{vpc}) {
		switch peer := e.choicesOf(at); {
		case peer.CIDRs.Given():
			return peer.CIDRsFrom.Describe(intent.NameCIDRs, at)
		case peer.Subnets.Given():
			return peer.SubnetsFrom.Describe(intent.NameSubnets, at)
		}
	}
	return ""
}

func (e explainer) segmentInConfig() string {
	if e.Memory.Placement == nil {
		return ""
	}
	return "segment " + e.Memory.Placement.Segment + " of the config"
}

func (e explainer) becauseInGateway(c link.Change) string {
	source := e.segmentInConfig()
	switch {
	case e.Key.Form == link.FormStaticRoutes:
		source = "the config's `routes` and `egress`"
	case source == "":
		return ""
	default:
		source += ", which peerage:transit on " + e.Key.VPC().String() + " names"
		if own := e.choicesOf(e.Key.VPC()); own.CIDRs.Given() && c.Type != link.Association {
			source += ", with " + own.CIDRsFrom.Describe(intent.NameCIDRs, e.Key.VPC())
		}
	}
	if c.Op == link.Remove {
		return "no longer called for by " + source
	}
	return source
}
