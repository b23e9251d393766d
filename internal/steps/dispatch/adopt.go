package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// MaxAdoptions is how many targets one run takes, so that it ends within the Resolve state's time.
const MaxAdoptions = 50

// AdoptArgs names what to adopt, as the answer to the handover question lists it.
type AdoptArgs struct {
	Targets []handover.Target `json:"targets"`
}

// AdoptAnswer says why targets, by their handles, were refused before any order was given. The ledger has the outcome of the others.
type AdoptAnswer struct {
	Refused map[network.ID]string `json:"refused"`
}

// adopt orders each adoption that would change no network, and runs those links and no other.
// The link's own plan, under its lease, has the last word.
func (r *run) adopt(ctx context.Context, in intent.Input) error {
	args, err := steps.ArgsOf[AdoptArgs](in)
	if err != nil {
		return err
	}
	targets := args.Targets
	if len(targets) == 0 || len(targets) > MaxAdoptions || slices.ContainsFunc(targets, misshapen) {
		return steps.BadInputf("adopt takes 1 to %d targets, each an id with its link. Run: peerage adopt ID --apply", MaxAdoptions)
	}
	refusals, err := steps.DecideEach(ctx, r.Loader, targets, func(w world.World, t handover.Target) string {
		return planner.TryAdoption(w, t.Link, t.ID).Refusal
	})
	if err != nil {
		return err
	}
	answer := AdoptAnswer{Refused: map[network.ID]string{}}
	var jobs []steps.Job
	for i, t := range targets {
		if refusals[i] != "" {
			answer.Refused[t.Handle()] = refusals[i]
			continue
		}
		if err := r.orderAdoption(ctx, t, in); err != nil {
			return err
		}
		jobs = append(jobs, steps.Job{Link: &t.Link, Cause: r.Cause})
		r.Links = append(r.Links, t.Link.ID())
	}
	if err := steps.Respond(ctx, r.Invocation, answer); err != nil {
		return err
	}
	return r.schedule(ctx, nil, jobs)
}

func (r *run) orderAdoption(ctx context.Context, t handover.Target, in intent.Input) error {
	return r.changeOrders(ctx, t.Link, fmt.Sprintf("%s %s", in.Action, t.ID), in.Reason, func(record *link.Record) (link.Orders, error) {
		orders := record.Orders
		orders.Adopt = t.ID
		return orders, nil
	})
}

// misshapen reports whether a target is anything but a link that can be adopted, with the id of a connection of its kind.
func misshapen(t handover.Target) bool {
	if t.Link.Form != link.FormJoin || !t.Link.Valid() {
		return true
	}
	if t.IsFarEnd() {
		return false
	}
	id, err := network.ParseID(string(t.ID), t.Link.Kind.Info().Connection)
	return err != nil || id != t.ID
}
