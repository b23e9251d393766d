package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/cli/screen"
)

const (
	// fewFindings is how many findings of one cause are printed without --all.
	fewFindings = 3
	// auditWidth is where sentences are broken. A command never is.
	auditWidth = 110
)

var findingStyles = map[audit.Kind]screen.Style{
	audit.DeniedPath: screen.Red, audit.Isolation: screen.Red, audit.Bypass: screen.Red,
	audit.OneWay: screen.Yellow, audit.Blackhole: screen.Yellow, audit.Orphan: screen.Yellow, audit.Unmanaged: screen.Cyan,
}

func printAudit(out *screen.Screen, report audit.Report, all bool) {
	for _, alike := range audit.ByCause(report.Findings) {
		printAlike(out, alike, all)
	}
	if len(report.Problems) > 0 {
		out.Linef("%s  %s", screen.Red.Of("not read"), screen.Bold.Of("What these reads would have shown is missing"))
		for _, problem := range report.Problems {
			printUnread(out, problem)
		}
		out.Linef("")
	}
	out.Linef("%s", screen.Bold.Of(verdictOn(report)))
	out.Linef("%s", whatWasExamined(report.Examined))
	out.Linef("Nothing was changed. Only routes were judged, and not security groups or network ACLs.")
	for _, note := range report.Notes {
		printSentences(out, "", "", note)
	}
	if report.Examined.DenyRules == 0 && report.Examined.VPCs > 0 {
		out.Linef("The config has no deny rule, so no path can be denied. To check that two accounts or OUs are apart, add:")
		out.Linef("  policy: [{between: [ACCOUNT_OR_OU, ACCOUNT_OR_OU], effect: deny}]")
	}
}

// printAlike prints the findings of one cause. A next step that several have in common is printed once, after the last of them.
func printAlike(out *screen.Screen, alike []audit.Finding, all bool) {
	first := alike[0]
	out.Linef("%s  %s", findingStyles[first.Kind].Of(string(first.Kind)), screen.Bold.Of(first.Cause))
	shown := alike
	if !all && len(alike) > fewFindings+1 {
		shown = alike[:fewFindings]
	}
	var commands []string
	for i, f := range shown {
		printSentences(out, "  - ", "    ", f.Text)
		if !slices.Contains(commands, f.Command) {
			commands = append(commands, f.Command)
		}
		if i+1 < len(shown) && shown[i+1].Fix == f.Fix {
			continue
		}
		printSentences(out, "    ", "    ", "Next: "+f.Fix)
		for _, command := range commands {
			out.Linef("      %s", screen.Cyan.Of(command))
		}
		commands = nil
	}
	if more := audit.Total(alike[len(shown):]); more > 0 {
		out.Linef("  - and %d more. See more with --all.", more)
	}
	out.Linef("")
}

// printUnread prints a failed read. The command that ends it, if any, gets a line of its own.
func printUnread(out *screen.Screen, problem string) {
	const lead = "Check with:"
	at := strings.LastIndex(problem, lead+" ")
	if at < 0 {
		printSentences(out, "  ! ", "    ", problem)
		return
	}
	printSentences(out, "  ! ", "    ", problem[:at+len(lead)])
	out.Linef("      %s", screen.Cyan.Of(strings.TrimSpace(problem[at+len(lead):])))
}

// printSentences breaks a text into lines between words. An id stays on the line of its name.
func printSentences(out *screen.Screen, first, later, text string) {
	words := wordsOf(screen.Safe(text))
	line := first + words[0]
	for _, word := range words[1:] {
		if utf8.RuneCountInString(line+word) >= auditWidth {
			out.Linef("%s", line)
			line = later + word
		} else {
			line += " " + word
		}
	}
	out.Linef("%s", line)
}

func wordsOf(text string) []string {
	var words []string
	for word := range strings.SplitSeq(text, " ") {
		if len(words) > 0 && strings.HasPrefix(word, "(") {
			words[len(words)-1] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}

func verdictOn(report audit.Report) string {
	var counts []string
	for _, kind := range audit.Kinds {
		if n := report.Count(kind); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	found := fmt.Sprintf("%s: %s.", screen.Count(audit.Total(report.Findings), "finding"), strings.Join(counts, ", "))
	switch complete := len(report.Problems) == 0; {
	case complete && len(counts) == 0:
		return "No findings."
	case complete:
		return found
	case len(counts) == 0:
		return "The audit is incomplete. What could be read has no findings."
	}
	return "The audit is incomplete. What could be read has " + found
}

func whatWasExamined(e audit.Examined) string {
	return fmt.Sprintf("Looked at %s in %s: %s, %s, %s, %s and %s.",
		screen.Count(e.Accounts, "account"), screen.Count(e.Regions, "region"), screen.Count(e.VPCs, "VPC"), screen.Count(e.Peerings, "peering"),
		screen.Count(e.Gateways, "gateway"), screen.Count(e.Attachments, "VPC attachment"), screen.Count(e.DenyRules, "deny rule"))
}
