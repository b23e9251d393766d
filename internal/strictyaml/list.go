package strictyaml

import "fmt"

// Items returns a list's items. A single value stands for a list of one, and an Empty node for a list of none.
func (n Node) Items() []Node {
	if n.Empty() {
		return nil
	}
	if !n.IsList() {
		return []Node{n}
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = n.child(item, fmt.Sprintf("%s[%d]", n.path, i))
	}
	return items
}

// Filled returns the node, and refuses an empty list. Use it where that could be mistaken for "all".
func (n Node) Filled() Node {
	if n.Given() && len(n.Items()) == 0 {
		n.Fail("the list is empty: name at least one item")
	}
	return n
}

// Each reads the Items of a list, and stops once the document has a fault.
func Each[T any](n Node, read func(Node) T) []T {
	var all []T
	for _, item := range n.Items() {
		if n.Failed() {
			break
		}
		all = append(all, read(item))
	}
	return all
}

// List is Each for a value that must be written as a list. It skips null items.
// The result is nil only for an Empty node, so a caller can tell [] from no list at all.
func List[T any](n Node, read func(Node) T) []T {
	if n.Empty() {
		return nil
	}
	if !n.IsList() {
		n.Fail("this is not a list: put it in [brackets], or start each item with a dash and a space")
	}
	all := []T{}
	for _, item := range n.Items() {
		if n.Failed() {
			break
		}
		if !item.Empty() {
			all = append(all, read(item))
		}
	}
	return all
}
