package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/world"
)

// MaxAdoptions is how many targets one run takes, so that it ends within the Resolve state's time.
const MaxAdoptions = 50

// AdoptArgs names what to adopt, as a HandoverAnswer lists it.
type AdoptArgs struct {
	Targets []handover.Target `json:"targets"`
}

// AdoptAnswer says why targets were refused before any order was given. The ledger has the outcome of the others.
type AdoptAnswer struct {
	Refused map[network.ID]string `json:"refused"`
}

// adopt orders each adoption that would change no network, and runs those links and no other.
// The link's own plan, under its lease, has the last word.
func (r *run) adopt(ctx context.Context, in intent.Input) error {
	args, err := argsOf[AdoptArgs](in)
	if err != nil {
		return err
	}
	targets := args.Targets
	if len(targets) == 0 || len(targets) > MaxAdoptions || slices.ContainsFunc(targets, misshapen) {
		return &BadInput{fmt.Sprintf("adopt takes 1 to %d targets, each an id with its link. Run: peerage adopt ID --apply", MaxAdoptions)}
	}
	refusals := make([]string, len(targets))
	err = r.each(ctx, len(targets), func(i int, w world.World) {
		refusals[i] = planner.TryAdoption(w, targets[i].Link, targets[i].ID).Refusal
	})
	if err != nil {
		return err
	}
	answer := AdoptAnswer{Refused: map[network.ID]string{}}
	var jobs []Job
	for i, t := range targets {
		if refusals[i] != "" {
			answer.Refused[t.ID] = refusals[i]
			continue
		}
		adopt := func(record *link.Record) error { record.Orders.Adopt = t.ID; return nil }
		if err = r.give(ctx, t.Link, fmt.Sprintf("%s %s", in.Action, t.ID), in.Reason, adopt); err != nil {
			return err
		}
		jobs, r.Links = append(jobs, Job{Link: &t.Link, Cause: r.Cause}), append(r.Links, t.Link.ID())
	}
	return errors.Join(respond(ctx, r, answer), r.schedule(ctx, nil, jobs))
}

func misshapen(t handover.Target) bool {
	kinds := map[link.Kind]network.Kind{link.Peering: network.KindPeering, link.Transit: network.KindAttachment}
	id, err := network.ParseID(string(t.ID), kinds[t.Link.Kind])
	return err != nil || id != t.ID || !t.Link.Valid() || t.Link.Notice != "" || len(t.Link.Ends) == 0
}
