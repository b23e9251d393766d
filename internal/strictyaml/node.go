package strictyaml

import "go.yaml.in/yaml/v3"

const (
	nullTag   = "!!null"
	mergeTag  = "!!merge"
	stringTag = "!!str"
)

// Node is a place in a document: a value, a key, or where an absent key would be. An alias reads as what it refers to.
type Node struct {
	yaml     *yaml.Node // nil for a key that is absent
	path     string
	line     int
	document *document
}

// Line returns the node's line. An absent key has the line of its mapping, and an alias has its own.
func (n Node) Line() int { return n.line }

// Given reports whether the node is in the file, even as a null.
func (n Node) Given() bool { return n.yaml != nil }

// Empty reports whether the node is absent or null. An empty string, list or mapping is neither.
func (n Node) Empty() bool { return n.yaml == nil || n.yaml.Tag == nullTag }

// IsList reports whether the node is written as a list.
func (n Node) IsList() bool { return n.is(yaml.SequenceNode) }

// IsMapping reports whether the node is written as a mapping.
func (n Node) IsMapping() bool { return n.is(yaml.MappingNode) }

func (n Node) is(kind yaml.Kind) bool { return n.yaml != nil && n.yaml.Kind == kind }

func (n Node) child(y *yaml.Node, path string) Node {
	return Node{yaml: resolve(y), path: path, line: y.Line, document: n.document}
}

// resolve returns what an alias refers to, and any other node itself.
func resolve(y *yaml.Node) *yaml.Node {
	if y.Kind == yaml.AliasNode {
		return y.Alias
	}
	return y
}
