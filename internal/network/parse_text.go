package network

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// blank reports white space, and the invisible characters that come along with pasted text.
func blank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Trim removes white space and invisible characters from both ends.
func Trim(text string) string { return strings.TrimFunc(text, blank) }

// Fold returns the plain spelling of an id or keyword: trimmed, in lower case, with ASCII dashes.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Dash, r) {
			return '-'
		}
		return unicode.ToLower(r)
	}, Trim(text))
}

var spacedSlash = regexp.MustCompile(`[\s\pZ\p{Cf}]*/[\s\pZ\p{Cf}]*`)

// Fields splits a list at white space, invisible characters, commas and semicolons. Spaces beside a slash split nothing.
func Fields(text string) []string {
	return strings.FieldsFunc(spacedSlash.ReplaceAllString(text, "/"), func(r rune) bool {
		return blank(r) || r == ',' || r == ';'
	})
}

// Garbled reports a control character, or the mark that stands for bytes that were not UTF-8.
func Garbled(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }

// Quote makes a user's text safe to show: quoted, escaped, and cut if it is very long.
func Quote(text string) string {
	const longest = 160
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// AsWord returns a user's text as it is if it is one word, and otherwise in quotes, so that it cannot pass for the sentence around it.
func AsWord(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || Garbled(r) }) {
		return Quote(text)
	}
	return text
}
