package strictyaml

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// bare has no limits and allows no extras. rich has every limit, and allows anchors and empty documents.
var (
	bare = Format{}
	rich = Format{
		File:   Limit{Max: 1 << 20, Advice: "write less"},
		Depth:  Limit{Max: 16, Advice: "nest less"},
		Scalar: Limit{Max: 4096, Advice: "shorten it"},
		Items:  Limit{Max: 100, Advice: "list fewer"},

		Anchors:   true,
		SkipEmpty: true,
	}
)

func parse(t *testing.T, text string, format Format) Node {
	t.Helper()
	root, err := Parse([]byte(text), format)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// wantFault checks that err is an *Error whose text starts as given, or is nil if nothing is given.
func wantFault(t *testing.T, err error, start string) {
	t.Helper()
	if start == "" {
		if err != nil {
			t.Errorf("got %v, want no fault", err)
		}
		return
	}
	fault, ok := errors.AsType[*Error](err)
	if !ok || !strings.HasPrefix(fault.Error(), start) {
		t.Errorf("got %v, want %s", err, start)
	}
}

// aliasesTo returns a list of ten items for each level, with every level made of aliases to the one before.
func aliasesTo(value string, levels int) string {
	text := "[&a0 " + value
	for i := range levels {
		text += fmt.Sprintf(", &a%d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return text + "]"
}

func TestParseHoldsAFileToItsFormat(t *testing.T) {
	const noAnchors = "YAML anchors, aliases and tags are not supported: write the value out"
	const tooLarge = "line 1: with its aliases expanded the file is over the limit"
	for _, c := range []struct {
		name   string
		format Format
		text   string
		fault  string
	}{
		{"empty file", bare, "", ""},
		{"opening marker", bare, "---\na: b", ""},
		{"closing marker allowed", rich, "a: b\n---\n", ""},
		{"closing marker refused", bare, "a: b\n---\n", "line 2: a second YAML document starts here: remove the --- line"},
		{"two documents", rich, "a: b\n---\nc: d", "line 2: a second YAML document"},
		{"anchors allowed", rich, "a: &x !!str b\nc: *x", ""},
		{"anchor refused", bare, "a: b\nc: &x d", "line 2: " + noAnchors},
		{"standard tag refused", bare, "a: !!str b", "line 1: " + noAnchors},
		{"other tag", rich, "a: !Ref b", `line 1: the YAML tag "!Ref" means nothing here`},
		{"largest file", rich, strings.Repeat("#", 1<<20), ""},
		{"larger file", rich, strings.Repeat("#", 1<<20+1), "line 1: the file is over the limit of 1 MiB: write less"},
		{"deepest nesting", rich, strings.Repeat("- ", 16) + "a", ""},
		{"deeper nesting", rich, strings.Repeat("- ", 17) + "a", "line 1: nesting is over the limit of 16 levels: nest less"},
		{"cycle of aliases", rich, "a: &x [*x]", "line 1: nesting is over the limit"},
		{"longest value", rich, strings.Repeat("x", 4096), ""},
		{"longer value", rich, "\n" + strings.Repeat("x", 4097), "line 2: a value is over the limit of 4096 bytes: shorten it"},
		{"longest list", rich, strings.Repeat("- a\n", 100), ""},
		{"longer list", rich, strings.Repeat("- a\n", 101), "line 1: a list or mapping is over the limit of 100 items: list fewer"},
		{"longest mapping", rich, strings.Repeat("a: b\n", 100), ""},
		{"longer mapping", rich, strings.Repeat("a: b\n", 101), "line 1: a list or mapping is over the limit of 100 items"},
		{"zero limits allow any amount", bare, strings.Repeat("- a\n", 101), ""},
		{"many values by alias", rich, aliasesTo("x", 6), tooLarge},
		{"much text by alias", rich, aliasesTo(strings.Repeat("x", 4000), 4), tooLarge},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Parse([]byte(c.text), c.format)
			wantFault(t, err, c.fault)
		})
	}
}

func TestSyntaxErrorsNameLineAndFix(t *testing.T) {
	for _, c := range []struct {
		name   string
		format Format
		text   string
		line   int
		fix    string
	}{
		{"tab", bare, "a:\n\tb: c", 2, "replace the tab with spaces"},
		{"no-break space", bare, "a:\u00a0b\nc: d", 1, "replace the no-break space with a plain one"},
		{"fence", bare, "```yaml\na: b", 1, "remove the Markdown fence"},
		{"bare star", bare, "a: b\nc: [*, d]", 2, `put "*" in quotes`},
		{"control character", bare, "a: b\n\n\x1b", 3, "remove them, and save the file as UTF-8"},
		{"alias with no anchor", rich, "a: b\nc: *x", 2, "define the anchor above its first use"},
		{"alias where none is allowed", bare, "a: b\nc: *x", 2, anchorAdvice},
		{"open quote", bare, "a: b\nc: 'd", 2, "check the indentation, brackets and quotes from this line on"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Parse([]byte(c.text), c.format)
			wantFault(t, err, fmt.Sprintf("line %d: not valid YAML (", c.line))
			if err != nil && !strings.HasSuffix(err.Error(), c.fix) {
				t.Errorf("got %v, want the fix %s", err, c.fix)
			}
		})
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	const text = "# note\r\nname: réseau\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{"UTF-8": text, "byte order mark": "\ufeff" + text, "UTF-16": utf16} {
		n := parse(t, saved, bare).Object([]string{"name"}).Get("name")
		if n.Text() != "réseau" || n.Line() != 2 {
			t.Errorf("%s: got %q on line %d", name, n.Text(), n.Line())
		}
	}
}

func TestEmbeddedDocumentHasItsOwnFormatPathsAndFault(t *testing.T) {
	outer := parse(t, "# note\ninner:\n  a: [b, c]", bare)
	value := outer.Object([]string{"inner"}).Get("inner")

	_, err := value.Embedded(Format{Items: Limit{Max: 1, Advice: "list fewer"}})
	wantFault(t, err, "line 3: a list or mapping is over the limit of 1 items")

	inner, err := value.Embedded(bare)
	if err != nil {
		t.Fatal(err)
	}
	inner.Object([]string{"a"}).Get("a").Text()
	wantFault(t, inner.Err(), "line 3: a: this is a list or mapping")
	wantFault(t, outer.Err(), "")
}

func TestErrorText(t *testing.T) {
	for want, fault := range map[string]Error{
		"line 3: wrong":           {Line: 3, Message: "wrong"},
		"line 3: a[0].b: wrong":   {Line: 3, Key: "a[0].b", Message: "wrong"},
		"x.yaml:3: a[0].b: wrong": {File: "x.yaml", Line: 3, Key: "a[0].b", Message: "wrong"},
	} {
		if got := fault.Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
