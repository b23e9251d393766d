package statemachine_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"testing"
)

// namedStates returns the value of each constant in states.go.
func namedStates(t *testing.T) (names []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "states.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok {
			name, _ := strconv.Unquote(literal.Value)
			names = append(names, name)
		}
	}
	return names
}

func TestTheNamedStatesAreTheDefinitions(t *testing.T) {
	named := namedStates(t)
	var defined []string
	for _, f := range flows(t) {
		for name, s := range f.States {
			defined = append(defined, name)
			if s.Type == "Task" && !slices.Contains(named, name) {
				t.Errorf("the Task state %s has no constant in states.go", name)
			}
		}
	}
	for _, name := range named {
		if !slices.Contains(defined, name) {
			t.Errorf("states.go names %s, which the definition does not have", name)
		}
	}
}
