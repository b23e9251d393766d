package strictyaml

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/peerage/peerage/internal/network"
)

// These limits hold with every alias expanded, so that a small file cannot be costly to read.
const (
	maxValues = 1_000_000
	maxText   = 16 << 20
)

// anchorAdvice is the fix for an anchor, an alias or a tag in a format that has none.
const anchorAdvice = "write the value out, in quotes if it starts with !, & or *"

// expansion holds a document to its format, and measures it as if every alias were written out.
type expansion struct {
	format Format
	values int
	text   int
}

func (e *expansion) add(n *yaml.Node, depth int) error {
	if n == nil {
		return nil
	}
	e.values++
	e.text += len(n.Value)
	if fault := e.fault(n, depth); fault != "" {
		return &Error{Line: n.Line, Message: fault}
	}
	for _, child := range n.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return e.add(n.Alias, depth+1)
}

// fault returns the message for the first rule that a node breaks, or nothing.
func (e *expansion) fault(n *yaml.Node, depth int) string {
	f := &e.format
	tooLarge := e.values > maxValues || e.text > maxText
	tagged := n.Style&yaml.TaggedStyle != 0
	needsAnchors := tagged || n.Anchor != "" || n.Kind == yaml.AliasNode
	switch {
	case needsAnchors && !f.Anchors:
		return "YAML anchors, aliases and tags are not supported: " + anchorAdvice
	case f.Depth.exceededBy(depth):
		return fmt.Sprintf("nesting is over the limit of %d levels: %s", f.Depth.Max, f.Depth.Advice)
	case tooLarge && f.Anchors:
		return fmt.Sprintf("with its aliases expanded the file is over the limit of %d values or %d MiB: use fewer aliases", maxValues, maxText>>20)
	case f.Scalar.exceededBy(len(n.Value)):
		return fmt.Sprintf("a value is over the limit of %d bytes: %s", f.Scalar.Max, f.Scalar.Advice)
	case f.Items.exceededBy(itemCount(n)):
		return fmt.Sprintf("a list or mapping is over the limit of %d items: %s", f.Items.Max, f.Items.Advice)
	case tagged && !strings.HasPrefix(n.Tag, "!!"):
		return fmt.Sprintf("the YAML tag %s means nothing here: write the value itself", network.Quote(n.Tag))
	}
	return ""
}

// itemCount counts a key and its value as one item.
func itemCount(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return len(n.Content) / 2
	}
	return len(n.Content)
}
