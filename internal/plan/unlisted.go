package plan

import (
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/link"
)

// pollTime is how long a run polls for something that it has made. After that, the next event or sweep goes on.
const pollTime = time.Minute

// unlistedNote marks a resource whose claim is kept until a read shows it, or it is no longer young.
const unlistedNote = "Peerage has only just made it, and AWS does not list it yet"

// NotListedYet returns the error with which Link.Build leaves a link as it is, until AWS lists what we have just made.
func (b *Builder) NotListedYet(r link.Resource) error {
	state := link.Waiting
	if b.worthPolling(r) {
		state = link.Working
	}
	return FreezeAs(state, waitingToSee(r.String()))
}

func waitingToSee(resource string) string {
	return fmt.Sprintf("waiting for AWS to list the new %s", resource)
}

func (b *Builder) worthPolling(r link.Resource) bool {
	claim, _ := b.Own.Claim(r)
	return b.Now.Sub(claim.At) < pollTime
}

// DropOnceSettled gives up a claim whose resource no read shows. If the claim is young, the read may be behind, and so the link waits instead.
func (b *Builder) DropOnceSettled(c link.Claim) {
	switch {
	case !b.Own.Young(c.Resource):
		b.DropAsShown(c)
	case b.worthPolling(c.Resource):
		b.Busy("%s", waitingToSee(c.String()))
	default:
		b.Note(c.Resource, unlistedNote)
	}
}

// DropAsShown gives up a claim because of something that a read does show, such as another's route in the place
// of ours. A listing that is merely behind would not show that, so only the first seconds after our call are in doubt.
func (b *Builder) DropAsShown(c link.Claim) {
	if b.Own.Recent(c.Resource) {
		b.Busy("waiting for AWS to show %s", c.Resource)
		return
	}
	b.Drop(c)
}

// unlisted says which claims are kept for a later run, because AWS may yet list their resources.
func (b *Builder) unlisted() []string {
	var reasons []string
	for _, note := range b.plan.Notes {
		if note.Text == unlistedNote {
			reasons = append(reasons, waitingToSee(note.About))
		}
	}
	return reasons
}
