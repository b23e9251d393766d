package cli

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/link"
)

// historyPrinter says what a stretch of events has in common only once.
type historyPrinter struct {
	out *screen.Screen
	historyDocument
	// heading, ground and legend are the last that were printed.
	heading, ground, legend string
}

func printHistory(out *screen.Screen, document historyDocument) {
	if len(document.Events) == 0 {
		out.Linef("No history.")
	}
	p := historyPrinter{out: out, historyDocument: document}
	for _, e := range inStretches(document.Events) {
		p.printHeading(e)
		p.printEvent(e)
	}
}

// stretchGap is the longest pause within one stretch of a link's events.
const stretchGap = time.Minute

// inStretches keeps together the events of one link that follow each other closely, since links are worked on side by side.
func inStretches(events []link.Event) []link.Event {
	var stretches [][]link.Event
	latest := map[link.ID]int{}
	for _, e := range events {
		i, begun := latest[e.Link]
		if !begun || e.At.Sub(stretches[i][len(stretches[i])-1].At) > stretchGap {
			i = len(stretches)
			latest[e.Link] = i
			stretches = append(stretches, nil)
		}
		stretches[i] = append(stretches[i], e)
	}
	return slices.Concat(stretches...)
}

func (p *historyPrinter) printHeading(e link.Event) {
	cause := "on " + e.Trigger
	switch {
	case e.ByTyped:
		cause += ", by " + e.By + " (typed by the sender, not verified)"
	case e.By != "":
		cause += ", by " + e.By
	}
	cause += ", under config " + e.Config
	if string(e.Link)+cause == p.heading {
		return
	}
	p.heading = string(e.Link) + cause
	p.ground = ""
	p.out.Linef("%s  %s", screen.Bold.Of(string(e.Link)), cause)
	if key, known := p.Links[e.Link]; known {
		p.out.Linef("  %s", key.Named(p.Names))
	}
}

func (p *historyPrinter) printEvent(e link.Event) {
	at := screen.Dim.Of(e.At.UTC().Format(time.RFC3339))
	if e.Basis != "" && e.Basis != p.ground {
		p.out.Linef("  %s  allowed by %s", at, e.Basis)
		p.ground = e.Basis
	}
	if len(e.Changes) > 0 && e.Reason != "" && e.Reason != p.ground {
		p.out.Linef("  %s  because %s", at, e.Reason)
		p.ground = e.Reason
	}
	for _, change := range e.Changes {
		p.out.Linef("  %s  %s%s", at, change, describeDetail(e.DetailOf(change), e.By))
	}
	switch {
	case e.Order != "":
		p.out.Linef("  %s  order to %s%s", at, e.Order, because(e.Reason))
	case e.State != "":
		p.out.Linef("  %s  %s%s", at, screen.State(e.State), because(e.Reason))
	case len(e.Changes) == 0: // a line that is damaged
		p.out.Linef("  %s", e.Reason)
	}
	if legend := p.Links[e.Link].Legend(p.Names.In(e.Basis + " " + e.Reason)); legend != "" && legend != p.legend {
		p.out.Linef("  %s  %s", at, screen.Dim.Of(legend))
		p.legend = legend
	}
}

// describeDetail leaves out a caller whom the heading names.
func describeDetail(d link.Detail, headingBy string) string {
	text := because(d.Because)
	if d.By != "" && d.By != headingBy {
		text += ", after a call by " + d.By
	}
	switch d.Lost {
	case link.Confirmed:
		text += " [its answer was lost, and a later read showed it done]"
	case link.Unconfirmed:
		text += " [its answer was lost, so it may not have been done]"
	}
	return text
}

// because returns a reason as the end of a sentence.
func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}
