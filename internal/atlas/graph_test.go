package atlas_test

import (
	"encoding/xml"
	"fmt"
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/atlas"
)

// hostile is a name that tries to be markup in every format.
const hostile = "</script><img src=x onerror=\"document.title='owned'\"> \\N \\\" &amp; `**b**` %%{init}%% #35; \"]\n} --> x \\"

func hostileMap(t *testing.T) atlas.Map {
	org, survey := edited(t, "organization.yaml", "name: shop}", fmt.Sprintf("name: %q}", hostile), "name: tooling}", fmt.Sprintf("name: %q}", hostile))
	org.VPCNamed("checkout").Tag("Name", hostile)
	return survey()
}

func TestANameStaysTextInMermaid(t *testing.T) { expectTextInMermaid(t, hostileMap(t), hostile) }

func TestANameStaysTextInDOT(t *testing.T) { expectTextInDOT(t, hostileMap(t), hostile) }

func expectTextInMermaid(t *testing.T, drawn atlas.Map, name string) {
	const label = `"((?:[\pL\d ./,()!-]|#\d+;|<br>)+)"`
	statement := regexp.MustCompile(`^ *(?:flowchart LR|end|linkStyle \d+ [a-z0-9:#,-]+|(?:subgraph \w+ \[|n\d+(?:\[/?|\{\{|\(\[)|n\d+ -[.-]-\|)` + label + `(?:/\]|\]\)?|\}\}|\| n\d+))\n$`)
	var texts []string
	for line := range strings.Lines(drawn.Mermaid()) {
		m := statement.FindStringSubmatch(line)
		if m == nil {
			t.Fatalf("not a plain statement: %s", line)
		}
		first, _, _ := strings.Cut(m[1], "<br>")
		texts = append(texts, html.UnescapeString(strings.ReplaceAll(first, "#", "&#")))
	}
	if !slices.Contains(texts, strings.ReplaceAll(name, "\n", " ")) {
		t.Errorf("the name is not among %q", texts)
	}
}

func expectTextInDOT(t *testing.T, m atlas.Map, name string) {
	if want := `\\n \\\" &amp;amp; `; !strings.Contains(strings.ToLower(m.DOT()), want) {
		t.Errorf("no %s in:\n%s", want, m.DOT())
	}
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not on PATH, so the graph was not rendered")
	}
	dot := exec.Command("dot", "-Tsvg")
	dot.Stdin = strings.NewReader(m.DOT())
	var drawing struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(must(dot.Output()), &drawing); err != nil || !slices.Contains(drawing.Texts, strings.ReplaceAll(name, "\n", " ")) {
		t.Errorf("the name is not among %q (%v)", drawing.Texts, err)
	}
}
