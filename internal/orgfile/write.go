package orgfile

import (
	"bytes"
	"encoding"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/peerage/peerage/internal/network"
)

// Text returns the file as YAML, after a heading of comment lines. An entry that has no list of entries is one line,
// so that the file can be searched, edited and compared. yaml.Marshal has no such layout, so the tree is built here.
func (f File) Text(heading string) ([]byte, error) {
	out := bytes.NewBufferString(heading)
	for key, value := range fields(reflect.ValueOf(f)) {
		if value.Kind() != reflect.Slice || value.Len() == 0 {
			if err := encode(out, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text(key), node(value)}}); err != nil {
				return nil, err
			}
			continue
		}
		// One entry at a time, because the tree of a large file takes many times the memory of its text.
		fmt.Fprintf(out, "\n%s:\n", key)
		for i := range value.Len() {
			if err := encode(out, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node(value.Index(i))}}); err != nil {
				return nil, err
			}
		}
	}
	return out.Bytes(), nil
}

func encode(out *bytes.Buffer, n *yaml.Node) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(n); err != nil {
		return err
	}
	return encoder.Close()
}

// fields yields the keys and values of a struct that are to be written, with those of the structs that it embeds.
func fields(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, field := range reflect.VisibleFields(v.Type()) {
			key, always := strings.CutSuffix(field.Tag.Get("key"), ",always")
			value := v.FieldByIndex(field.Index)
			written := key != "" && (always || !isEmpty(value))
			if written && !yield(key, value) {
				return
			}
		}
	}
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	if _, isText := v.Interface().(encoding.TextMarshaler); isText || v.Kind() != reflect.Struct {
		return v.IsZero()
	}
	for range fields(v) {
		return false
	}
	return true
}

func node(v reflect.Value) *yaml.Node {
	switch value := v.Interface().(type) {
	case *yaml.Node:
		return value
	case Off:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(!value)}
	case bool, int32, int64:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	case network.Account: // the reader takes digits as they are typed
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value)}
	case network.Tags:
		return tags(value)
	case encoding.TextMarshaler:
		data, _ := value.MarshalText() // only a time after the year 9999 fails
		return text(string(data))
	}
	if v.Kind() == reflect.String {
		return text(v.String())
	}
	if v.Kind() == reflect.Slice {
		return list(v)
	}
	return mapping(reflect.Indirect(v))
}

// text returns a scalar that reads back as exactly this string.
func text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\ufffd")}
	// Left to itself, the library writes the merge key bare, and line breaks as they are.
	if s == "<<" || strings.ContainsFunc(s, network.Garbled) || strings.ContainsAny(s, "\t\n\r\u0085\u2028\u2029") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func tags(all network.Tags) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		n.Content = append(n.Content, text(key), text(all[key]))
	}
	return n
}

// list is one line if it holds only scalars.
func list(v reflect.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for i := range v.Len() {
		item := node(v.Index(i))
		if item.Kind != yaml.ScalarNode {
			n.Style = 0
		}
		n.Content = append(n.Content, item)
	}
	return n
}

// mapping is one line if each of its values is.
func mapping(v reflect.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for key, value := range fields(v) {
		child := node(value)
		if child.Kind != yaml.ScalarNode && child.Style != yaml.FlowStyle {
			n.Style = 0
		}
		n.Content = append(n.Content, text(key), child)
	}
	return n
}
