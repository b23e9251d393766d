package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps/query"
)

func (a *app) planCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "plan", Short: "Show what a sweep would change, and change nothing", Args: takes(0, 0),
		Long:    "Show what a sweep would change and what it would leave alone.\nExits 2 if there are changes, or else 3 if a person is needed.",
		Example: "  peerage plan\n  peerage --local --config proposed.yaml plan --json",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.plan(cmd.Context(), asJSON) },
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) plan(ctx context.Context, asJSON bool) error {
	b, err := a.connect(ctx, reading)
	if err != nil {
		return err
	}
	answer, err := ask[query.PlanAnswer](ctx, b, request{Action: intent.ActionPlan})
	switch {
	case err != nil:
		return err
	case !asJSON:
		printPlan(a.out, answer)
	default:
		if err = a.out.JSON(answer); err != nil {
			return err
		}
	}
	return planStatus(answer)
}

func planStatus(answer query.PlanAnswer) error {
	if slices.ContainsFunc(answer.Links, func(p plan.Plan) bool { return len(p.Changes) > 0 }) {
		return exitChanges
	}
	stuck := slices.ContainsFunc(answer.Links, func(p plan.Plan) bool { return p.State.NeedsPerson() })
	return exitIf(stuck || len(answer.Problems) > 0, exitNeedsPerson)
}

func printPlan(out *screen.Screen, answer query.PlanAnswer) {
	for _, p := range answer.Links {
		if len(p.Changes)+len(p.Notes) > 0 || p.Reason != "" || p.State != link.Connected {
			printLinkPlan(out, p, answer.Names)
			out.Linef("")
		}
	}
	for _, note := range answer.Notes {
		out.Linef("note: %s", note)
	}
	printProblems(out, answer.Problems)
	out.Linef("%s", screen.Bold.Of(planSummary(answer.Links)))
}

func printLinkPlan(out *screen.Screen, p plan.Plan, names map[network.ID]string) {
	out.Linef("%s  %s  %s", screen.Bold.Of(string(p.Key.Kind)), withNames(p.Key, names), screen.Dim.Of(string(p.ID)))
	if p.Basis != "" {
		out.Linef("  allowed by %s", p.Basis)
	}
	for _, c := range p.Changes {
		out.Linef("  %s %s", sign(c.Op), describe(c))
	}
	for _, note := range p.Notes {
		if note.LeftAlone {
			out.Linef("  %s %s  left alone: %s", screen.Yellow.Of("!"), note.About, note.Text)
		} else {
			out.Linef("    note: %s  %s", note.About, note.Text)
		}
	}
	if p.Reason != "" {
		out.Linef("  %s: %s", screen.State(p.State), p.Reason)
	} else if p.State != link.Connected {
		out.Linef("  %s", screen.State(p.State))
	}
}

// withNames is the key's text, with the Name tag before each VPC that has one.
func withNames(key link.Key, names map[network.ID]string) string {
	var pairs []string
	for _, end := range key.Ends {
		if name := names[end.ID]; name != "" {
			pairs = append(pairs, end.String(), fmt.Sprintf("%s (%s)", name, end))
		}
	}
	return strings.NewReplacer(pairs...).Replace(key.String())
}

func sign(op link.Op) screen.Styled {
	switch op {
	case link.Add, link.Accept:
		return screen.Green.Of("+")
	case link.Remove, link.Reject:
		return screen.Red.Of("-")
	case link.Replace, link.Modify:
	}
	return screen.Yellow.Of("~")
}

// describe says what a change is about, in columns.
func describe(c link.Change) string {
	what, words := string(c.Type), []string{string(c.Of.ID), c.Target}
	switch {
	case c.Op == link.Accept || c.Op == link.Reject:
		what, words = string(c.Op), []string{strings.TrimSpace(what + " " + c.Target), "as " + string(c.Actor().Account)}
	case c.Peer.ID.Kind() == c.Of.ID.Kind() && c.Op == link.Add: // a request to peer
		words = []string{"from " + string(c.Of.ID)}
	case c.Type == link.Route || c.Type == link.GatewayRoute:
		words = []string{string(c.In), c.Destination.String()}
		if c.IsBlackhole() && c.Op != link.Remove {
			words = append(words, "blackhole")
		}
		if c.Heir != "" {
			words = append(words, "handed over to "+c.Heir)
		}
		if c.Former != "" {
			words = append(words, "was "+c.Former)
		}
	case c.Type == link.Rule:
		words = []string{string(c.In), c.Rule.String()}
	case c.In != "":
		words = []string{string(c.In)}
	case c.Principal != "":
		words = []string{c.Shared[strings.LastIndex(c.Shared, "/")+1:], "with " + c.Principal}
	}
	for _, subnet := range c.Subnets {
		words = append(words, "+"+string(subnet))
	}
	for _, subnet := range c.DropSubnets {
		words = append(words, "-"+string(subnet))
	}
	return fmt.Sprintf("%-11s %s", what, strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), "  "))
}

func planSummary(links []plan.Plan) string {
	signs := map[string]int{}
	var leftAlone, needPerson int
	for _, p := range links {
		for _, c := range p.Changes {
			signs[sign(c.Op).String()]++
		}
		for _, note := range p.Notes {
			if note.LeftAlone {
				leftAlone++
			}
		}
		if p.State.NeedsPerson() {
			needPerson++
		}
	}
	text := fmt.Sprintf("%s: %d to add, %d to change, %d to remove, %d left alone", screen.Count(len(links), "link"), signs["+"], signs["~"], signs["-"], leftAlone)
	if needPerson > 0 {
		text += fmt.Sprintf("; a person is needed for %d", needPerson)
	}
	return text
}
