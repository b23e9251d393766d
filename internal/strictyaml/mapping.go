package strictyaml

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// Entry is a key and its value.
type Entry struct {
	Name  string // the key's text
	Key   Node
	Value Node
}

// Entries returns a mapping's own entries, then those that merge keys add. An Empty node has none.
// A duplicate key is a fault.
func (n Node) Entries() []Entry {
	if n.Empty() {
		return nil
	}
	if !n.IsMapping() {
		n.Fail("this is not a mapping: write key: value, with a space after the colon")
		return nil
	}
	var entries, merged []Entry
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.yaml.Content, 2) {
		key := n.child(pair[0], n.path)
		name := key.keyName()
		if seen[name] {
			key.Fail("duplicate key %s: keep only one", network.Quote(name))
		}
		seen[name] = true
		if key.yaml.Tag == mergeTag {
			merged = append(merged, n.child(pair[1], n.path).mergedEntries()...)
		} else if !key.Empty() {
			entries = append(entries, Entry{Name: name, Key: key, Value: n.child(pair[1], n.pathTo(name))})
		}
	}
	for _, e := range merged {
		if !seen[e.Name] {
			entries = append(entries, e)
			seen[e.Name] = true
		}
	}
	return entries
}

func (n Node) keyName() string {
	if n.document.format.VerbatimKeys {
		return n.scalar()
	}
	return n.Text()
}

// mergedEntries returns the entries of a merge key's value, which is a mapping or a list of mappings.
func (n Node) mergedEntries() []Entry {
	sources := []Node{n}
	if n.IsList() {
		sources = n.Items()
	}
	var entries []Entry
	for _, source := range sources {
		source.path = n.path
		if source.Empty() && !n.document.format.SkipEmpty {
			source.Fail("the merge key << has nothing to merge: give it a mapping, or remove it")
		}
		entries = append(entries, source.Entries()...)
	}
	return entries
}

func (n Node) pathTo(key string) string {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		key = network.Quote(key)
	}
	if n.path == "" {
		return key
	}
	return n.path + "." + key
}

// Object is a mapping whose keys are all known.
type Object struct {
	Node
	entries []Entry
}

// Object reads a mapping that may have only the given keys.
func (n Node) Object(keys []string) Object {
	entries := n.Entries()
	for _, e := range entries {
		if !slices.Contains(keys, e.Name) {
			e.Key.Fail("unknown key %s: %s", network.Quote(e.Name), KeyAdvice(e.Name, keys))
			break
		}
	}
	return Object{Node: n, entries: entries}
}

// Get returns a key's value, which is not Given if the key is absent.
func (o Object) Get(key string) Node {
	for _, e := range o.entries {
		if e.Name == key {
			return e.Value
		}
	}
	return Node{path: o.pathTo(key), line: o.line, document: o.document}
}

// Need is Get for a key that must be there.
func (o Object) Need(key string) Node {
	n := o.Get(key)
	if !n.Given() {
		o.Fail("the key %s is missing: add it", key)
	}
	return n
}
