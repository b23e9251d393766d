package strictyaml

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// reading is a document, and what a reader makes of it: a value, or else a fault.
type reading struct {
	text  string
	want  string
	fault string
}

func checkReadings(t *testing.T, format Format, read func(Node) string, readings []reading) {
	t.Helper()
	for _, r := range readings {
		t.Run(r.text, func(t *testing.T) {
			root := parse(t, r.text, format)
			got := read(root)
			wantFault(t, root.Err(), r.fault)
			if r.fault == "" && got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

func TestText(t *testing.T) {
	checkReadings(t, bare, Node.Text, []reading{
		{text: "000000000017", want: "000000000017"},
		{text: "' a '", want: "a"},
		{text: "''", want: ""},
		{text: "~", fault: "line 1: the value is missing: write one"},
		{text: "[a]", fault: "line 1: this is a list or mapping: write a single value"},
		{text: `"a\eb"`, fault: `line 1: "a\x1bb" has a control character`},
	})
}

func TestVerbatim(t *testing.T) {
	checkReadings(t, bare, Node.Verbatim, []reading{
		{text: "' a '", want: " a "},
		{text: "|\n  a\n", want: "a"},
		{text: ">\n  a\n  b\n", want: "a b"},
		{text: "~", want: ""},
		{text: "{a: b}", fault: "line 1: this is a list or mapping"},
	})
}

func TestEach(t *testing.T) {
	read := func(n Node) string { return fmt.Sprint(Each(n.Filled(), Node.Text)) }
	checkReadings(t, rich, read, []reading{
		{text: "[a, b]", want: "[a b]"},
		{text: "a", want: "[a]"},
		{text: "", want: "[]"},
		{text: "[&x a, *x]", want: "[a a]"},
		{text: "[]", fault: "line 1: the list is empty"},
		{text: "- a\n- ~\n- [b]", fault: "line 2: [1]: the value is missing"},
	})
}

func TestList(t *testing.T) {
	read := func(n Node) string { return fmt.Sprintf("%#v", List(n, Node.Text)) }
	checkReadings(t, bare, read, []reading{
		{text: "[a, ~, b]", want: `[]string{"a", "b"}`},
		{text: "[]", want: "[]string{}"},
		{text: "~", want: "[]string(nil)"},
		{text: "a", fault: "line 1: this is not a list"},
	})
}

func entriesText(n Node) string {
	var pairs []string
	for _, e := range n.Entries() {
		pairs = append(pairs, e.Name+"="+e.Value.Text())
	}
	return strings.Join(pairs, ",")
}

func TestEntries(t *testing.T) {
	checkReadings(t, rich, entriesText, []reading{
		{text: "{b: 1, ' a ': 2}", want: "b=1,a=2"},
		{text: "", want: ""},
		{text: "{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 3}", want: "a=3,b=1,c=2"},
		{text: "{<<: ~, a: 1}", want: "a=1"},
		{text: "{'<<': a}", want: "<<=a"},
		{text: "a: 1\n' a': 2", fault: `line 2: duplicate key "a": keep only one`},
		{text: "a:b", fault: "line 1: this is not a mapping"},
		{text: "{<<: a}", fault: "line 1: this is not a mapping"},
		{text: "{~: a}", fault: "line 1: the value is missing"},
		{text: "a b: []", fault: `line 1: "a b": this is a list or mapping`},
	})
}

func TestEntriesWithVerbatimKeysAndNoSkipEmpty(t *testing.T) {
	checkReadings(t, Format{VerbatimKeys: true}, entriesText, []reading{
		{text: "{a: 1, ' a': 2}", want: "a=1, a=2"},
		{text: "{~: 1, a: 2}", want: "a=2"},
		{text: "{<<: ~}", fault: "line 1: the merge key << has nothing to merge"},
		{text: "{<<: [{a: 1}, ~]}", fault: "line 1: the merge key << has nothing to merge"},
		{text: "{[a]: 1}", fault: "line 1: this is a list or mapping"},
	})
}

func TestObject(t *testing.T) {
	readServer := func(n Node) string {
		o := n.Object([]string{"name", "port"})
		return fmt.Sprintf("%s:%d", o.Need("name").Text(), ValueOr(o.Get("port"), strconv.Atoi, 443))
	}
	read := func(n Node) string {
		return fmt.Sprint(Each(n.Object([]string{"servers"}).Get("servers"), readServer))
	}
	checkReadings(t, rich, read, []reading{
		{text: "servers: [{name: a}, {name: b, port: 80}]", want: "[a:443 b:80]"},
		{text: "servers:\n- name: a\n- port: 80", fault: "line 3: servers[1]: the key name is missing: add it"},
		{text: "servers:\n- name: a\n  Prot: 80", fault: `line 3: servers[0]: unknown key "Prot": did you mean port? The keys here are name, port`},
		{text: "servers:\n- name: a\n  port:", fault: "line 3: servers[0].port: the value is missing"},
		{text: "servers:\n- name: &x a\n  port: *x", fault: "line 3: servers[0].port: strconv.Atoi"},
	})
}

func TestAnAbsentKeyIsAtItsMapping(t *testing.T) {
	root := parse(t, "# note\na:\n  b: c", bare)
	root.Object([]string{"a"}).Get("a").Object([]string{"b", "d"}).Get("d").Fail("wrong")
	wantFault(t, root.Err(), "line 3: a.d: wrong")
}
