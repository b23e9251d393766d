package atlas

import (
	"regexp"
	"slices"
	"strings"
)

// Step is some words, and the command that they lead up to, if any.
type Step struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// A reason is a sentence that may have commands in it, and may also repeat what someone wrote in a tag. So these
// patterns admit only the commands that reasons give, with arguments that mean nothing to a shell.
const (
	anID          = `[a-z]+(?:-[a-z]+)*-[0-9a-f]{8,17}\b`
	aPlace        = `\d{12}/[a-z0-9-]+/` + anID
	peerageOrders = `(?:approve|adopt|resume|release|disconnect) ` + anID + `|connect ` + aPlace + ` ` + aPlace
	peerageOthers = `doctor(?: \d{12})?|status(?: --vpc ` + anID + `)?|sync(?: --allow-removals \d+)?|recover --apply|plan`
	awsCalls      = `ec2 (?:create-route|replace-route|create-transit-gateway-route-table|disable-transit-gateway-route-table-propagation|` +
		`accept-transit-gateway-peering-attachment)|ram (?:enable-sharing-with-aws-organization|create-resource-share)|sts get-caller-identity`
	plainWord  = `[\w./:-]*\w`
	quotedWord = `'[^'[:cntrl:]]*'(?:\\''[^'[:cntrl:]]*')*|"[\w .@+-]*"`
	awsOptions = `(?: --[a-z0-9-]+ (?:` + plainWord + `|` + quotedWord + `))*`
	enableDNS  = `aws ec2 modify-vpc-attribute --region [a-z0-9-]+ --vpc-id ` + anID + ` --enable-dns-(?:support|hostnames)`
	aCommand   = `peerage (?:` + peerageOrders + `|` + peerageOthers + `)|aws (?:` + awsCalls + `)` + awsOptions + `|` + enableDNS
)

var commandInText = regexp.MustCompile(`: (` + aCommand + `)`)

var coveredRanges = regexp.MustCompile(`^ \(ranges: [^)]*\)`)

var sentenceEnd = regexp.MustCompile(`\. [A-Z]`)

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// spans are parts of a text, each as the offsets of its start and its end.
type spans [][]int

func (s spans) has(offset int) bool {
	return slices.ContainsFunc(s, func(span []int) bool { return span[0] <= offset && offset < span[1] })
}

// stepsOf splits a reason after each command, and after its first sentence, which says what is wrong.
func stepsOf(reason string) []Step {
	// What a reason repeats from a tag is in quotes, unless it is one word. A command there is not Peerage's advice.
	repeated := spans(quotedText.FindAllStringIndex(reason, -1))
	steps := splitAtCommands(reason, repeated)
	if len(steps) == 0 {
		return []Step{}
	}
	first := steps[0]
	for _, match := range sentenceEnd.FindAllStringIndex(first.Text, -1) {
		if end := match[0] + 1; !repeated.has(end) {
			steps[0].Text = strings.TrimSpace(first.Text[end:])
			return slices.Insert(steps, 0, Step{Text: first.Text[:end]})
		}
	}
	return steps
}

func splitAtCommands(reason string, repeated spans) []Step {
	var steps []Step
	done := 0
	for _, match := range commandInText.FindAllStringSubmatchIndex(reason, -1) {
		start, end := match[2], match[3]
		if repeated.has(start) || !endsCommand(reason[end:]) {
			continue
		}
		// What an approval would cover belongs before the command, where it is read in time.
		covered := coveredRanges.FindString(reason[end:])
		steps = append(steps, Step{Text: trimJoint(reason[done:match[0]] + covered + ":"), Command: reason[start:end]})
		done = end + len(covered)
	}
	if rest := trimJoint(reason[done:]); rest != "" {
		steps = append(steps, Step{Text: rest})
	}
	return steps
}

// endsCommand reports whether this may follow a whole command. Half of one is worse than none.
func endsCommand(after string) bool {
	for _, joint := range []string{". ", ", ", "; ", " (", ") "} {
		if strings.HasPrefix(after+" ", joint) {
			return true
		}
	}
	return after == ""
}

// trimJoint takes off the punctuation that joined a text to the command before it.
func trimJoint(text string) string { return strings.TrimSpace(strings.TrimLeft(text, ".,; ")) }
