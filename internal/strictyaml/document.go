// Package strictyaml reads the YAML files that people write: peerage.yaml and sandbox files.
// It refuses unknown and duplicate keys, keeps scalars as they were typed, and gives every fault its line.
//
// Reading a Node never stops. The document keeps its first fault and a zero value comes back,
// so a reader checks for an error only once:
//
//	root, err := strictyaml.Parse(data, format)
//	if err != nil {
//		return err
//	}
//	o := root.Object([]string{"name", "port"})
//	name := o.Need("name").Text()
//	port := strictyaml.ValueOr(o.Get("port"), strconv.Atoi, 443)
//	return root.Err()
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document is what the nodes of one document share.
type document struct {
	format Format
	fault  *Error // the first one, or nil
	// whole is the document around the root, which has the comments before and after it.
	whole *yaml.Node
}

// Parse returns the root of the one YAML document in data, which it holds to the format.
// The root is not Given if the file has no document. A fault is an *Error.
func Parse(data []byte, format Format) (Node, error) {
	if format.File.exceededBy(len(data)) {
		return Node{}, &Error{Line: 1, Message: fmt.Sprintf("the file is over the limit of %d MiB: %s", format.File.Max>>20, format.File.Advice)}
	}
	text, err := UTF8(data)
	if err != nil {
		return Node{}, &Error{Line: 1, Message: err.Error() + ": save the file as UTF-8"}
	}
	whole, err := decode(text, format)
	if err != nil {
		return Node{}, err
	}
	if whole == nil {
		return newDocument(nil, format)
	}
	root, err := newDocument(whole.Content[0], format)
	if err != nil {
		return Node{}, err
	}
	root.document.whole = whole
	return root, nil
}

// Embedded returns the node as the root of a document of its own, which it holds to the format.
// The new document has its own first fault. Key paths start afresh, and lines remain those of the file.
func (n Node) Embedded(format Format) (Node, error) {
	return newDocument(n.yaml, format)
}

// newDocument checks a tree, which is nil for an empty file, and returns its root.
func newDocument(tree *yaml.Node, format Format) (Node, error) {
	size := expansion{format: format}
	if err := size.add(tree, 0); err != nil {
		return Node{}, err
	}
	root := Node{yaml: tree, line: 1, document: &document{format: format}}
	if tree != nil {
		root.line = tree.Line
	}
	return root, nil
}

// decode returns the only document, or nil if there is none.
func decode(text []byte, format Format) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, string(text), format)
		case format.SkipEmpty && next.Content[0].Tag == nullTag:
			continue
		case root != nil:
			return nil, &Error{Line: next.Line, Message: "a second YAML document starts here: remove the --- line"}
		}
		root = &next
	}
}

// UTF8 drops a byte order mark, and converts UTF-16 that has one.
func UTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}
