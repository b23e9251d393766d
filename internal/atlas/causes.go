package atlas

import (
	"regexp"
	"strings"
)

var (
	doctorAdvice = regexp.MustCompile(`peerage doctor (\d{12})`)
	scopeParts   = regexp.MustCompile(`\b\d{12}\b|\b[a-z]{2}(?:-[a-z]+)+-\d\b`)
)

// accountToCheck returns the account that a failed read says to check, or "".
func accountToCheck(text string) string {
	if match := doctorAdvice.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// causeOfProblem returns a failed read without its account and region, so that a role which fifty accounts lack is one row.
func causeOfProblem(problem string) string { return scopeParts.ReplaceAllString(problem, "_") }

// particulars are the parts of a reason that differ between links with one cause: their own ids, ranges, times and counts.
var particulars = regexp.MustCompile(`\b(?:peering|transit|share|zone|notice|rtb|subnet|sg|pcx|tgw-attach)-[0-9a-f]+\b|\(ranges: [^)]*\)|` +
	`\b\d+(?:\.\d+){3}/\d+|\d{4}-\d\d-\d\d[ T][\d:]+|\d+ changes`)

// causeOf returns a reason without what is particular to a link with these ends.
func causeOf(reason string, ends []Node) string {
	for _, n := range ends {
		if n.Kind == Zone { // it stays, but its account may be a VPC's too
			reason = strings.ReplaceAll(reason, n.place().String(), n.ID)
		}
	}
	for _, n := range ends {
		if n.Kind != VPC {
			continue
		}
		reason = strings.ReplaceAll(reason, n.place().String(), "_")
		reason = strings.ReplaceAll(reason, n.ID, "_")
		if n.Account != "" {
			reason = strings.ReplaceAll(reason, string(n.Account), "_")
		}
	}
	return particulars.ReplaceAllString(reason, "_")
}
