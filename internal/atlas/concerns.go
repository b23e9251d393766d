package atlas

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
)

// Urgency is how soon a concern needs a person.
type Urgency string

// The urgencies.
const (
	Urgent    Urgency = "urgent"
	Attention Urgency = "attention"
	Note      Urgency = "note"
)

// unread is the kind of a concern about a read that failed.
const unread = "unread"

// concernKinds are the kinds of findings and the states of links, in the order in which a person should look at them.
var concernKinds = []string{
	string(audit.DeniedPath), string(audit.Isolation), string(audit.Bypass),
	unread, string(link.Blocked), string(link.Degraded), string(link.NeedsApproval), string(link.Denied),
	string(audit.OneWay), string(audit.Blackhole), string(audit.Orphan),
	string(link.Waiting), string(link.Removing), string(link.Working), string(audit.Unmanaged),
}

// Concern is one cause, with all that it leads to. It is one row of the page's list.
type Concern struct {
	ID      string  `json:"id"`
	Kind    string  `json:"kind"`
	Urgency Urgency `json:"urgency"`
	// Title is empty for links, which the page names by their ends.
	Title string `json:"title,omitempty"`
	// NamesOnly says that its cases are zone links or their notices.
	NamesOnly bool   `json:"namesOnly,omitempty"`
	Cases     []Case `json:"cases"`
}

// Case is one finding, one link or one failed read.
type Case struct {
	// Marks are the ids of its edges or nodes.
	Marks []string `json:"marks"`
	Link  link.ID  `json:"link,omitempty"`
	// Finding is its position in Map.Findings.
	Finding *int   `json:"finding,omitempty"`
	Steps   []Step `json:"steps"`
}

type concernList struct {
	concerns []Concern
	position map[string]int
	// unreadFor has the cause for which an account could not be read.
	unreadFor map[string]string
}

// Concerns returns what a person should look at, most urgent first. At each urgency, zones come after the network itself.
func (m Map) Concerns() []Concern {
	l := concernList{concerns: []Concern{}, position: map[string]int{}, unreadFor: map[string]string{}}
	for i, f := range m.Findings {
		steps := []Step{{Text: f.Text}, {Text: f.Fix, Command: f.Command}}
		l.add(Concern{Kind: string(f.Kind), Title: f.Cause}, f.Cause, Case{Marks: f.Marks, Finding: &i, Steps: steps})
	}
	for _, problem := range m.Problems {
		l.addProblem(problem)
	}
	nodes := map[string]Node{}
	for _, n := range m.Nodes {
		nodes[n.ID] = n
	}
	for _, e := range m.Edges {
		if e.isConcern() {
			l.addLink(Concern{Kind: string(e.State), NamesOnly: e.NamesOnly}, e.Reason, Case{Marks: []string{e.ID()}, Link: e.Link}, nodes[e.From], nodes[e.To])
		}
	}
	for _, n := range m.Notices {
		l.addLink(Concern{Kind: string(n.State), NamesOnly: n.NamesOnly}, n.Reason, Case{Marks: list.Except([]string{n.Node}, []string{""}), Link: n.Link}, nodes[n.Node])
	}
	slices.SortStableFunc(l.concerns, func(a, b Concern) int {
		return cmp.Or(
			falseFirst(a.Urgency == Note, b.Urgency == Note),
			falseFirst(a.NamesOnly, b.NamesOnly),
			cmp.Compare(rankOf(a.Kind), rankOf(b.Kind)),
			cmp.Compare(len(b.Cases), len(a.Cases)),
		)
	})
	return l.concerns
}

// isConcern reports whether an edge's own state is worth a row. The audit reports those that are unmanaged.
func (e Edge) isConcern() bool { return e.State != link.Connected && e.State != Unmanaged }

func (l *concernList) addProblem(problem string) {
	cause := causeOfProblem(problem)
	if account := accountToCheck(problem); account != "" {
		l.unreadFor[account] = cause
	}
	l.add(Concern{Kind: unread, Title: "Not read, so missing from the map"}, cause, Case{Marks: []string{}, Steps: stepsOf(problem)})
}

// addLink files a link under the failed read that its reason tells of, or else with the links that have such a reason.
func (l *concernList) addLink(first Concern, reason string, c Case, ends ...Node) {
	c.Steps = stepsOf(reason)
	if cause, failed := l.unreadFor[accountToCheck(reason)]; failed {
		l.add(Concern{Kind: unread}, cause, c)
		return
	}
	cause := causeOf(reason, ends)
	if first.NamesOnly { // a policy rule may give a peering the same reason
		cause = "zone: " + cause
	}
	l.add(first, cause, c)
}

func (l *concernList) add(first Concern, cause string, c Case) {
	id := concernID(first.Kind, cause)
	if _, known := l.position[id]; !known {
		first.ID = id
		first.Urgency = urgencyOf(first.Kind)
		l.position[id] = len(l.concerns)
		l.concerns = append(l.concerns, first)
	}
	concern := &l.concerns[l.position[id]]
	concern.Cases = append(concern.Cases, c)
}

// concernID stays the same from one map to the next, so that an address with it keeps working.
func concernID(kind, cause string) string { return kind + "-" + link.Digest(cause) }

// rankOf puts a kind that a newer release reports before the notes.
func rankOf(kind string) int {
	if rank := slices.Index(concernKinds, kind); rank >= 0 {
		return rank
	}
	return slices.Index(concernKinds, string(audit.Orphan))
}

func urgencyOf(kind string) Urgency {
	switch {
	case isBreach(audit.Kind(kind)):
		return Urgent
	case rankOf(kind) < rankOf(string(link.Waiting)):
		return Attention
	}
	return Note
}
