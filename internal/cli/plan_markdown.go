package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/steps/forecast"
	"github.com/peerage/peerage/internal/steps/query"
)

// GitHub takes a comment of up to 65,536 characters. A plan has five sections at most, and each gets a share.
const (
	maxSection = 7000
	maxDetails = 32000
)

// planMarkdown returns a plan as a comment for a pull request, with what a reviewer must not miss at the top.
// Users' text is only ever inside a code block, where it cannot be markup, a link or a mention.
func planMarkdown(answer query.PlanAnswer, simulated bool) string {
	var page strings.Builder
	page.WriteString("### Peerage plan\n\n")
	if simulated {
		page.WriteString("This is the plan for a simulated organization.\n\n")
	}
	fmt.Fprintf(&page, "**%s.**\n\n", planSummary(answer.Links))
	for _, caveat := range planCaveats(answer) {
		page.WriteString(caveat + "\n\n")
	}
	if len(answer.Problems) > 0 {
		page.WriteString("**This plan is incomplete, because some reads failed.**\n\n" + codeBlock(answer.Problems, maxSection))
	}
	changes := reachChanges(answer.Reach)
	for _, change := range changes {
		page.WriteString("#### " + change.title + "\n\n" + codeBlock(diffLines(change.lines(answer.Names)), maxSection))
	}
	if len(changes) == 0 && answer.Reach.Lost != nil {
		page.WriteString("No two VPCs gain or lose reach.\n\n")
	}
	if len(answer.Notes) > 0 {
		page.WriteString("#### Notes\n\n" + codeBlock(answer.Notes, maxSection))
	}
	if shown := list.Where(answer.Links, worthShowing); len(shown) > 0 {
		fmt.Fprintf(&page, "<details><summary>%s in detail</summary>\n\n%s</details>\n", screen.Count(len(shown), "link"), codeBlock(linksInDetail(shown, answer), maxDetails))
	}
	return page.String()
}

// linksInDetail lists the links by urgency, since the end may be cut.
func linksInDetail(links []forecast.Link, answer query.PlanAnswer) []string {
	slices.SortStableFunc(links, func(a, b forecast.Link) int { return urgency(b) - urgency(a) })
	var lines []string
	for _, l := range links {
		lines = append(lines, fmt.Sprintf("# %s  %s  %s", l.Key.Kind, l.Key.Named(answer.Names), l.ID))
		lines = append(lines, diffLines(linesOf(l))...)
	}
	return lines
}

func urgency(l forecast.Link) int {
	switch {
	case slices.ContainsFunc(l.AllChanges(), func(c link.Change) bool { return c.Op == link.Remove }):
		return 2
	case l.State.NeedsPerson():
		return 1
	}
	return 0
}

// diffLines puts each sign in the first column, where it gives the line its colour.
func diffLines(lines []planLine) []string {
	var texts []string
	for _, line := range lines {
		text := line.lead.String() + line.text
		if isSign := len(line.lead.String()) == 1; !isSign {
			text = "  " + text
		}
		texts = append(texts, text)
	}
	return texts
}

// codeBlock returns as many of the lines as fit into a size, with a fence that is longer than any in them.
func codeBlock(lines []string, size int) string {
	var body strings.Builder
	var rest string
	for i, line := range lines {
		line = screen.Safe(line)
		if body.Len()+len(line) > size {
			rest = fmt.Sprintf("%s more did not fit. `peerage plan --json` has everything.\n\n", screen.Count(len(lines)-i, "line"))
			break
		}
		body.WriteString(line + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return fence + "diff\n" + body.String() + fence + "\n\n" + rest
}
