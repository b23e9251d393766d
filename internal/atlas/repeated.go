package atlas

import (
	"regexp"
	"slices"
	"strings"
)

// A reason repeats a tag's value in quotes, and a key with a label, such as peerage:peer:db, as it is.
// A label can be any text. It ends before one of the words that reasons put after a key, within AWS's 128 characters.
var (
	quotedText  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	labelledKey = regexp.MustCompile(`peerage:[^\s:]+:`)
	longestKey  = regexp.MustCompile(`(?s)^.{0,128} (?:on|and|belongs) `)
)

// spans are parts of a text, each as the offsets of its start and its end.
type spans [][]int

func (s spans) has(offset int) bool {
	return slices.ContainsFunc(s, func(span []int) bool { return span[0] <= offset && offset < span[1] })
}

// repeatedIn returns the parts of a reason that may come from someone's tag. A command there is not Peerage's advice.
func repeatedIn(reason string) spans {
	quoted := spans(quotedText.FindAllStringIndex(reason, -1))
	repeated := slices.Clone(quoted)
	for _, match := range labelledKey.FindAllStringIndex(reason, -1) {
		start := match[0]
		isAdvice := strings.HasSuffix(reason[:start], " tag it ")
		if isAdvice || quoted.has(start) {
			continue
		}
		key := longestKey.FindString(reason[start:])
		if strings.Contains(key, `"`) {
			key = reason[start:] // it is no longer known what is in quotes
		}
		repeated = append(repeated, []int{start, start + len(key)})
	}
	return repeated
}
