package strictyaml

import "fmt"

// Error is a fault in a file, with its place.
type Error struct {
	File    string // empty until the caller that opened the file sets it
	Line    int
	Key     string // such as peerings[2].accepter; empty at the top
	Message string // the cause and the fix
}

func (e *Error) Error() string {
	place := fmt.Sprintf("line %d: ", e.Line)
	if e.File != "" {
		place = fmt.Sprintf("%s:%d: ", e.File, e.Line)
	}
	if e.Key != "" {
		place += e.Key + ": "
	}
	return place + e.Message
}

// Fail records a fault at the node, unless the document already has one.
func (n Node) Fail(format string, args ...any) {
	if !n.Failed() {
		n.document.fault = &Error{Line: n.line, Key: n.path, Message: fmt.Sprintf(format, args...)}
	}
}

// Check is Fail for an error that may be nil.
func (n Node) Check(err error) {
	if err != nil {
		n.Fail("%v", err)
	}
}

// Failed reports whether the document has a fault, at this node or any other.
func (n Node) Failed() bool { return n.document.fault != nil }

// Err returns the document's first fault as an *Error, or nil.
func (n Node) Err() error {
	if !n.Failed() {
		return nil
	}
	return n.document.fault
}
