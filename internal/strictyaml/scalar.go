package strictyaml

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/peerage/peerage/internal/network"
)

// Text returns a scalar without the blanks around it. It is never read as a number, so an account id
// keeps its leading zeros. An Empty node is a fault, and so is a control character.
func (n Node) Text() string {
	if n.Empty() {
		n.Fail("the value is missing: write one")
		return ""
	}
	typed := n.scalar()
	text := network.Trim(typed)
	if strings.ContainsFunc(text, network.Garbled) {
		n.Fail("%s has a control character or is not UTF-8: retype it, and save the file as UTF-8", network.Quote(typed))
		return ""
	}
	return text
}

// Verbatim returns a scalar with whatever characters it has, and nothing for an Empty node.
// Only a block scalar is trimmed, because the line break at its end is layout.
func (n Node) Verbatim() string {
	if n.Empty() {
		return ""
	}
	if n.yaml.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return strings.TrimSpace(n.scalar())
	}
	return n.scalar()
}

func (n Node) scalar() string {
	if !n.is(yaml.ScalarNode) {
		n.Fail("this is a list or mapping: write a single value")
		return ""
	}
	return n.yaml.Value
}

// Value parses a scalar's Text. The parser's error becomes a fault at the node.
func Value[T any](n Node, parse func(string) (T, error)) T {
	v, err := parse(n.Text())
	n.Check(err)
	return v
}

// ValueOr is Value for a key that may be absent.
func ValueOr[T any](n Node, parse func(string) (T, error), otherwise T) T {
	if !n.Given() {
		return otherwise
	}
	return Value(n, parse)
}
