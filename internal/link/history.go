package link

import (
	"slices"
	"time"
)

// Event is one line of a link's history.
type Event struct {
	At   time.Time `json:"at"`
	Link ID        `json:"link"`
	// Order is an operator's action. State is set when the link's state or reason changed.
	Order   string   `json:"order,omitempty"`
	State   State    `json:"state,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Changes []string `json:"changes,omitempty"`
	// Details say more of those of the changes of which there is more to say.
	Details []Detail `json:"details,omitempty"`
	Basis   string   `json:"basis,omitempty"`
	Trigger string   `json:"trigger,omitempty"`
	// By is who brought all of this about. ByTyped says that it is the sender's own word, which AWS does not vouch for.
	By      string `json:"by,omitempty"`
	ByTyped bool   `json:"byTyped,omitempty"`
	Config  string `json:"config"`
}

// SignAsTyped names who sent an input, if the input says so.
func (e *Event) SignAsTyped(by string) {
	e.By = by
	e.ByTyped = by != ""
}

// Detail is what is known of one change, besides that it was made.
type Detail struct {
	// Change is one of the event's.
	Change string `json:"change"`
	// Because is the tag or rule behind it, and By the caller whose call to AWS it answers.
	Because string `json:"because,omitempty"`
	By      string `json:"by,omitempty"`
	// Lost is set if AWS's answer never came, or the run died before it could note the answer.
	Lost Lost `json:"lost,omitempty"`
}

// Lost says what is known of a call that has no answer.
type Lost string

// What may be known of such a call.
const (
	// Confirmed says that a later read showed its effect.
	Confirmed Lost = "confirmed"
	// Unconfirmed says that it may or may not have been made.
	Unconfirmed Lost = "unconfirmed"
)

// AddChange lists a change, with its detail if that says anything.
func (e *Event) AddChange(d Detail) {
	e.Changes = append(e.Changes, d.Change)
	if d != (Detail{Change: d.Change}) {
		e.Details = append(e.Details, d)
	}
}

// DetailOf returns what the event says of one of its changes.
func (e *Event) DetailOf(change string) Detail {
	if i := slices.IndexFunc(e.Details, func(d Detail) bool { return d.Change == change }); i >= 0 {
		return e.Details[i]
	}
	return Detail{Change: change}
}

// Calls are batches of announced calls, oldest first. They are written before the calls are made, so that a change is not lost to the history with its answer.
type Calls []Batch

// Batch is the calls of one step, with the line of history that they would have had, less its changes.
type Batch struct {
	Event   Event    `json:"event"`
	Changes []Change `json:"changes"`
}

// SameCall reports whether two changes do the same to one resource.
func (c Change) SameCall(o Change) bool {
	return c.In == o.In && c.Op == o.Op && c.Resource == o.Resource
}

// Has reports whether a change is among the calls.
func (cs Calls) Has(c Change) bool {
	return slices.ContainsFunc(cs, func(b Batch) bool { return slices.ContainsFunc(b.Changes, c.SameCall) })
}

// Without returns the calls, less those for these changes.
func (cs Calls) Without(changes []Change) Calls {
	var left Calls
	for _, b := range cs {
		b.Changes = slices.DeleteFunc(slices.Clone(b.Changes), func(c Change) bool { return slices.ContainsFunc(changes, c.SameCall) })
		if len(b.Changes) > 0 {
			left = append(left, b)
		}
	}
	return left
}
