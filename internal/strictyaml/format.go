package strictyaml

// Format is what one kind of file allows.
type Format struct {
	File   Limit // bytes in the file, a whole number of MiB
	Depth  Limit // levels of nesting; a format with Anchors needs it, because it ends a cycle of aliases
	Scalar Limit // bytes in one key or value
	Items  Limit // items in one list or mapping

	// Anchors allows anchors, aliases and YAML's own tags, such as !!str. Any other tag is always refused.
	Anchors bool

	// SkipEmpty skips an empty document, such as a closing --- line makes, and a merge key with a null value.
	// Without it, both are faults.
	SkipEmpty bool

	// VerbatimKeys takes keys exactly as they were typed, and skips an entry whose key is null.
	// Without it, keys are read as Text reads a value.
	VerbatimKeys bool
}

// Limit is the most that a file may have of something. The zero Limit allows any amount.
type Limit struct {
	Max    int
	Advice string // the fix for a file that has more
}

func (l Limit) exceededBy(amount int) bool { return l.Max > 0 && amount > l.Max }
