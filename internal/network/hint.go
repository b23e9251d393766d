package network

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// filterKey is a key as EC2's filters and Terraform's references spell it.
	filterKey = regexp.MustCompile(`(?i)^(tags?:|tags?\.)(.+)`)
	// filterForm and tagForm are the AWS CLI's ways to write a filter and a tag.
	filterForm = regexp.MustCompile(`^Name=(?:tag:)?([^,=]+), ?Values=(.+)$`)
	tagForm    = regexp.MustCompile(`^Key=([^,=]+), ?Value=(.*)$`)
	// secondCondition finds a Key= in a value, after something other than the + that joins conditions.
	secondCondition = regexp.MustCompile(`(?i)(?:\s*[,;&|]+\s*|\s+and\s+|\s+)([^\s,;&|=]+=)`)
)

const quotes = "\"'`“”‘’"

// Hint returns, for a selector that matches nothing, what it was probably meant to be. The hint follows a sentence
// that has no full stop. It is empty if the selector does not look like a slip.
func (s Selector) Hint() string {
	for _, hint := range []func(Selector) string{hintAtCLI, hintAtQuotes, hintAtPrefix, hintAtSeveral, hintAtValue} {
		if text := hint(s); text != "" {
			return ". " + text
		}
	}
	return ""
}

func hintAtCLI(s Selector) string {
	for _, form := range []*regexp.Regexp{filterForm, tagForm} {
		if m := form.FindStringSubmatch(s.String()); m != nil {
			return "That is how the AWS CLI writes it: here, write " + Quote(m[1]+"="+m[2])
		}
	}
	return ""
}

func hintAtQuotes(s Selector) string {
	bare := s.edited(func(t Tag) Tag { return Tag{strings.Trim(t.Key, quotes), strings.Trim(t.Value, quotes)} })
	if bare == nil {
		return ""
	}
	return "Quotes count as part of a key or value: take them out, even where the value has a space"
}

func hintAtPrefix(s Selector) string {
	bare := s.edited(func(t Tag) Tag { return Tag{filterKey.ReplaceAllString(t.Key, "$2"), t.Value} })
	if bare == nil {
		return ""
	}
	return "A selector names the tag's key alone: write " + Quote(bare.String())
}

// hintAtSeveral tells two conditions of one selector from two selectors.
func hintAtSeveral(s Selector) string {
	const several = "A value holds one selector, so give each VPC its own entry, or its own key with a label, such as peerage:peer:db"
	joined := s.edited(func(t Tag) Tag { return Tag{t.Key, secondCondition.ReplaceAllString(t.Value, "+$1")} })
	if joined == nil {
		if slices.ContainsFunc(s, func(t Tag) bool { return holdsID.MatchString(t.Value) && len(Fields(t.Value)) > 1 }) {
			return several
		}
		return ""
	}
	if _, err := ParseSelector(joined.String()); err != nil { // it repeats a key, or names a second account
		return several
	}
	return "Conditions are joined by +: write " + Quote(joined.String())
}

func hintAtValue(s Selector) string {
	for _, t := range s {
		switch {
		case strings.HasPrefix(t.Value, "="):
			return "A condition has one =: write " + Quote(t.Key+"="+strings.TrimLeft(t.Value, "= "))
		case strings.Contains(t.Value, "*"):
			return "A value is matched exactly, and * is no wildcard"
		case strings.ContainsAny(t.Value, ",|"):
			return "A value is matched whole, and is no list of choices"
		case t.Key != "Name" && strings.EqualFold(t.Key, "Name"):
			return "Letter case counts, and the console's key is Name"
		}
	}
	return ""
}

// edited returns the selector with each condition edited, or nil if that changes none.
func (s Selector) edited(edit func(Tag) Tag) Selector {
	after := make(Selector, len(s))
	for i, t := range s {
		after[i] = edit(t)
	}
	if slices.Equal(s, after) {
		return nil
	}
	return after
}
