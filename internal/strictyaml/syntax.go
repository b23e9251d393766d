package strictyaml

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	syntaxLine    = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	control       = regexp.MustCompile(`[^\PC\t\r\n\p{Cf}]`)
)

// slips are the usual causes of a syntax error, which are hard to see or to tell from the library's message.
var slips = []struct {
	form *regexp.Regexp
	fix  string
}{
	{regexp.MustCompile(`^ *\t`), "replace the tab with spaces"},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^[^#]*[\[, ]\*\s*([,\]]|$)`), `put "*" in quotes`},
}

// syntaxError gives the library's message a fix, and a line where it has none.
func syntaxError(err error, text string, format Format) error {
	fault := func(line int, cause, fix string) error {
		return &Error{Line: line, Message: "not valid YAML (" + cause + "): " + fix}
	}
	lineAt := func(offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }
	line := 1
	cause := err.Error()
	if m := syntaxLine.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		line = max(line, 1)
		cause = m[2]
	}
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		fix := anchorAdvice
		if format.Anchors {
			fix = "define the anchor above its first use"
		}
		return fault(lineAt(strings.Index(text, "*"+m[1])), cause, fix)
	}
	if at := control.FindStringIndex(text); at != nil && strings.HasPrefix(cause, "control characters") {
		return fault(lineAt(at[0]), cause, "remove them, and save the file as UTF-8")
	}
	// The library's line may be one before or after the slip.
	lines := strings.Split(text, "\n")
	for i := max(line-2, 0); i < min(line+1, len(lines)); i++ {
		for _, slip := range slips {
			if slip.form.MatchString(lines[i]) {
				return fault(i+1, cause, slip.fix)
			}
		}
	}
	return fault(line, cause, "check the indentation, brackets and quotes from this line on")
}
