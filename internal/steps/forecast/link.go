package forecast

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/effect"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// Stage says when something happens.
type Stage string

// The stages, in their order.
const (
	// Now is the sweep itself.
	Now Stage = ""
	// Later is the sweeps after that, which end grace periods and take up what this one has freed.
	Later Stage = "later"
	// Enforced is once the mode is no longer observe.
	Enforced Stage = "enforced"
	// Allowed is once an operator has let go what the brake holds.
	Allowed Stage = "allowed"
)

// Link has all that the sweep changes for a link, and how the link stands after that. If it is Observed, the changes are those that enforcing would make.
type Link struct {
	plan.Plan
	// Then is what follows in the other stages.
	Then []Step `json:"then,omitempty"`

	// latest is how the link's latest plan has it, and left are those of that plan's changes which were not made.
	latest standing
	left   []link.Change
	// isNew says that the link had no record at the last survey.
	isNew bool
	// admitted says that the survey found nothing in the link's way.
	admitted bool
	// offered are the ranges that the survey let an attachment offer.
	offered []netip.Prefix
	// remarks are the notes on changes that have been made.
	remarks []plan.Note
}

// standing says which stages a link may have work in.
type standing struct{ atRest, observed, held, removing bool }

func standingOf(p plan.Plan) standing {
	return standing{
		atRest:   p.State == link.Connected && !p.Replan && !p.Observed,
		observed: p.Observed, held: p.Held(), removing: p.State == link.Removing && !p.Observed,
	}
}

// Step is what one later stage changes for a link, and how the link stands after that.
type Step struct {
	When Stage `json:"when"`
	plan.Outcome
	Changes []link.Change `json:"changes"`
}

// These notes are for a link whose fate rests on the timing of another.
const (
	rivalry   = "another link of this sweep gets there first. Links are made side by side, so the sweep may refuse that one instead"
	interlude = "it is refused only until another link of this sweep has changed. Links change side by side, so it may come back in this sweep or the next"
)

func newLink(key link.Key) *Link {
	return &Link{Plan: plan.Plan{ID: key.ID(), Key: key, Outcome: plan.Outcome{State: link.Removed}}}
}

// AllChanges returns those of every stage.
func (l *Link) AllChanges() []link.Change {
	changes := slices.Clone(l.Changes)
	for _, step := range l.Then {
		changes = append(changes, step.Changes...)
	}
	return changes
}

// begin takes the first survey's plan, which stands if the link does not run.
func (l *Link) begin(p plan.Plan) {
	l.take(p)
	if placement := p.Memory.Placement; placement != nil {
		l.offered = placement.Blocks
	}
	l.admitted = len(p.Changes) > 0 && !isRefusal(p.State) && p.State != link.Removing
}

func (l *Link) take(p plan.Plan) {
	l.Outcome = p.Outcome
	l.Basis = p.Basis
	l.Notes = p.Notes
	l.Observed = p.Observed
}

func isRefusal(s link.State) bool { return s.Worse(link.Degraded) }

func (l *Link) addPass(stage Stage, p plan.Plan, made []link.Change) {
	refused := isRefusal(p.State) && !p.Held()
	placement := p.Memory.Placement
	losesRange := placement != nil && placement.Withholds && !network.AllCovered(l.offered, placement.Blocks)
	if stage == Now && l.admitted && (refused || losesRange) {
		l.remarks = append(l.remarks, plan.Note{About: "link", Text: rivalry})
	}
	l.latest = standingOf(p)
	l.left = nil
	if p.Replan && len(made) == 0 {
		l.left = list.Where(p.Changes, func(c link.Change) bool { return c.Deferred })
	}
	for _, note := range p.Notes {
		if slices.ContainsFunc(made, func(c link.Change) bool { return c.Resource.String() == note.About }) {
			l.remarks = append(l.remarks, note)
		}
	}
	switch {
	case len(made) == 0:
	case l.listsAsItsOwn(stage):
		l.Changes = slices.Concat(l.Changes, made) // append would leave room to spare in each of thousands
	default:
		step := l.step(stage)
		step.Changes = slices.Concat(step.Changes, made)
	}
}

func (l *Link) listsAsItsOwn(stage Stage) bool {
	return stage == Now || (stage == Enforced && l.Observed)
}

// step returns the link's step for the stage under way, and adds it if need be.
func (l *Link) step(stage Stage) *Step {
	if len(l.Then) == 0 || l.Then[len(l.Then)-1].When != stage {
		l.Then = append(l.Then, Step{When: stage, Changes: []link.Change{}})
	}
	return &l.Then[len(l.Then)-1]
}

// endRun takes the outcome of a run's last plan.
func (l *Link) endRun(stage Stage, p plan.Plan) {
	if stage == Now {
		l.take(p)
		return
	}
	stood := l.Outcome
	if len(l.Then) > 0 {
		stood = l.Then[len(l.Then)-1].Outcome
	}
	if p.State != stood.State || (len(l.Then) > 0 && l.Then[len(l.Then)-1].When == stage) {
		l.step(stage).Outcome = p.Outcome
	}
}

// connects reports whether the forecast so far makes the link's connection.
func (l *Link) connects() bool { return slices.ContainsFunc(l.AllChanges(), link.Change.Essential) }

// comesBack reports whether the sweep takes the link's connection down, and it is then made again.
func (l *Link) comesBack() bool {
	takenDown := slices.IndexFunc(l.Changes, func(c link.Change) bool {
		return c.EndsClaim() && c.Phase == link.PhaseDisconnect && c.Type.Info().IsConnection
	})
	return takenDown >= 0 && slices.ContainsFunc(l.AllChanges()[takenDown:], link.Change.Essential)
}

// finish adds what still waits for AWS, and takes out the ids that were made up.
func (l *Link) finish() {
	l.Changes = withoutMadeUpIDs(append(l.Changes, l.left...))
	l.Reason = inWords(l.Reason)
	if l.comesBack() {
		l.remarks = append(l.remarks, plan.Note{About: "link", Text: interlude})
	}
	var notes []plan.Note
	for _, note := range slices.Concat(l.remarks, l.Notes) {
		note.Text = inWords(note.Text)
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	l.Notes = notes
	for i := range l.Then {
		step := &l.Then[i]
		step.Changes = withoutMadeUpIDs(step.Changes)
		step.Reason = inWords(step.Reason)
	}
}

func inWords(text string) string { return effect.MadeUp.ReplaceAllString(text, "the new connection") }

// withoutMadeUpIDs leaves a target open if it is yet to be made, as a single plan does.
func withoutMadeUpIDs(changes []link.Change) []link.Change {
	for i := range changes {
		c := &changes[i]
		if effect.MadeUp.MatchString(c.Target) {
			c.Target = ""
			c.Deferred = true
		}
		c.Heir = inWords(c.Heir)
		c.Former = inWords(c.Former)
	}
	return changes
}
