package atlas

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// lines returns what a node's box says. Control characters in a name, line breaks among them, become spaces.
func (n Node) lines() []string {
	lines := []string{n.ID, n.Detail()}
	if n.Name != "" {
		lines = append([]string{strings.Map(printable, n.Name)}, lines...)
	}
	if len(n.Flaws) > 0 {
		lines = append(lines, "! "+strings.Join(kinds(n.Flaws), ", "))
	}
	return lines
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}

// handles gives each node a name that needs no quoting in any format.
func (m Map) handles() map[string]string {
	handles := make(map[string]string, len(m.Nodes))
	for i, n := range m.Nodes {
		handles[n.ID] = fmt.Sprintf("n%d", i)
	}
	return handles
}

// Graphviz reads backslash escapes and HTML entities in a label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func dotText(lines ...string) string {
	return `"` + dotEscaper.Replace(strings.Join(lines, "\n")) + `"`
}

// DOT draws the map for Graphviz.
func (m Map) DOT() string {
	var b strings.Builder
	b.WriteString("graph peerage {\n  graph [rankdir=LR, fontname=Helvetica, style=rounded, color=\"#94a3b8\"]\n")
	b.WriteString("  node [fontname=Helvetica, fontsize=11]\n  edge [fontname=Helvetica, fontsize=10, penwidth=2]\n")
	handles, shapes := m.handles(), map[Kind]string{Gateway: "hexagon", Principal: "folder", Zone: "note"}
	g := m.graph()
	for i, a := range m.accounts() {
		fmt.Fprintf(&b, "  subgraph cluster_%d {\n    label=%s\n", i, dotText(a.lines()...))
		for j, r := range a.Regions {
			fmt.Fprintf(&b, "    subgraph cluster_%d_%d {\n      label=%s\n", i, j, dotText(string(r.Name)))
			for _, n := range r.Nodes {
				fmt.Fprintf(&b, "      %s [shape=%s, label=%s]\n", handles[n.ID], cmp.Or(shapes[n.Kind], "box"), dotText(g.linesOf(n)...))
			}
			b.WriteString("    }\n")
		}
		b.WriteString("  }\n")
	}
	for _, e := range g.edges {
		look, style := e.look(), "dashed"
		if look.Dash == "" {
			style = "solid"
		} else if look.State == Unmanaged {
			style = "dotted"
		}
		thin := ""
		if e.NamesOnly {
			thin = ", penwidth=1"
		}
		fmt.Fprintf(&b, "  %s -- %s [label=%s, color=%q, style=%s%s]\n", handles[e.From], handles[e.To], dotText(e.label()), look.Colour, style, thin)
	}
	return b.String() + "}\n"
}

// mermaidText writes all but plain characters as entity codes, since Mermaid reads HTML, Markdown and directives in a label.
func mermaidText(lines ...string) string {
	var b strings.Builder
	for _, r := range strings.Join(lines, "\n") {
		switch {
		case r == '\n':
			b.WriteString("<br>")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./,()!", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return `"` + b.String() + `"`
}

// Mermaid draws the map as a Mermaid flowchart.
func (m Map) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	handles, shapes := m.handles(), map[Kind]string{Gateway: "{{%s}}", Principal: "([%s])", Zone: "[/%s/]"}
	g := m.graph()
	for i, a := range m.accounts() {
		fmt.Fprintf(&b, "  subgraph a%d [%s]\n", i, mermaidText(strings.Join(a.lines(), " ")))
		for j, r := range a.Regions {
			fmt.Fprintf(&b, "    subgraph a%dr%d [%s]\n", i, j, mermaidText(cmp.Or(string(r.Name), "any region")))
			for _, n := range r.Nodes {
				fmt.Fprintf(&b, "      %s"+cmp.Or(shapes[n.Kind], "[%s]")+"\n", handles[n.ID], mermaidText(g.linesOf(n)...))
			}
			b.WriteString("    end\n")
		}
		b.WriteString("  end\n")
	}
	for i, e := range g.edges {
		look, line := e.look(), "-.-"
		if look.Dash == "" {
			line = "---"
		}
		width := 2
		if e.NamesOnly {
			width = 1
		}
		fmt.Fprintf(&b, "  %s %s|%s| %s\n  linkStyle %d stroke:%s,stroke-width:%dpx\n", handles[e.From], line, mermaidText(e.label()), handles[e.To], i, look.Colour, width)
	}
	return b.String()
}
