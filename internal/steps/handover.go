package steps

import (
	"context"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// All stands for every connection or link in HandoverArgs.
const All = "all"

// HandoverArgs asks one of two questions.
type HandoverArgs struct {
	// Adopt is a connection, an attachment, or All that are not Peerage's.
	Adopt string `json:"adopt,omitempty"`
	// Release is a link's id, or All that own something.
	Release string `json:"release,omitempty"`
}

// HandoverAnswer has the config that adopts, or the resources that a release would give up.
type HandoverAnswer struct {
	Proposals []handover.Proposal `json:"proposals,omitempty"`
	YAML      string              `json:"yaml,omitempty"`
	Exports   []handover.Export   `json:"exports,omitempty"`
	// Problems are the reads that failed, so that something may be missing.
	Problems []string `json:"problems,omitempty"`
}

func (r *run) handover(ctx context.Context, in intent.Input) error {
	args, err := argsOf[HandoverArgs](in)
	if err != nil {
		return err
	}
	if (args.Adopt == "") == (args.Release == "") {
		return &BadInput{"handover takes either adopt or release in its args. Run: peerage adopt, or peerage release"}
	}
	records, err := r.Ledger.Records(ctx)
	if err != nil {
		return err
	}
	r.store.PutLedger(records)
	r.readBy = r.Clock.Now().Add(readingTime)
	var answer HandoverAnswer
	if args.Adopt != "" {
		answer, err = r.propose(ctx, args.Adopt)
	} else {
		answer.Exports, err = r.export(ctx, records, args.Release)
	}
	if err != nil {
		return err
	}
	if args.Adopt == All || args.Release != "" { // a single target that was found says what it lacks itself
		for _, failure := range r.store.Failures() {
			r.problem(failure)
		}
	}
	answer.Problems = r.Problems
	return respond(ctx, r, answer)
}

func (r *run) propose(ctx context.Context, what string) (answer HandoverAnswer, err error) {
	targets, err := r.targets(ctx, what)
	if err != nil {
		return answer, err
	}
	proposals := make([]handover.Proposal, len(targets))
	if err = r.each(ctx, len(targets), func(i int, w world.World) { proposals[i] = handover.Propose(w, targets[i]) }); err != nil {
		return answer, err
	}
	var draft *handover.Draft
	if err = r.one(ctx, func(w world.World) { draft = handover.NewDraft(w, proposals) }); err != nil {
		return answer, err
	}
	draft.Suppose(r.store)
	tried := make([]handover.Proposal, len(targets))
	err = r.each(ctx, len(targets), func(i int, w world.World) { tried[i] = draft.Try(w, i) })
	draft.Proposals = tried
	return HandoverAnswer{Proposals: tried, YAML: draft.YAML()}, err
}

// targets finds one connection or attachment, or all that are not Peerage's.
func (r *run) targets(ctx context.Context, what string) (_ []handover.Target, err error) {
	var only network.Ref
	if what != All {
		if only, err = network.ParseRef(what, network.KindPeering, network.KindAttachment); err != nil {
			return nil, &BadInput{err.Error()}
		}
	}
	var scopes []network.Scope
	if err = r.one(ctx, func(w world.World) { scopes, _ = w.Scopes() }); err != nil { // failed reads are reported from the store
		return nil, err
	}
	found := make([][]handover.Target, len(scopes))
	if err = r.each(ctx, len(scopes), func(i int, w world.World) { found[i] = handover.Find(w, scopes[i], only) }); err != nil {
		return nil, err
	}
	targets := handover.Distinct(slices.Concat(found...))
	if what == All {
		return slices.DeleteFunc(targets, func(t handover.Target) bool {
			record, _ := r.store.View().Record(t.Link.ID())
			return record != nil && record.Claims.OwnsConnection(t.ID)
		}), nil
	}
	if len(targets) > 0 {
		return targets, nil
	}
	why := []string{fmt.Sprintf("no managed account and region has an active %s. Check the id, and `accounts` and `regions` in the config", only)}
	for _, failure := range r.store.Failures() {
		why = append(why, failure.Error())
	}
	return nil, &BadInput{link.JoinReasons(why...)}
}

func (r *run) export(ctx context.Context, records []*link.Record, which string) ([]handover.Export, error) {
	chosen := slices.DeleteFunc(slices.Clone(records), func(record *link.Record) bool {
		return which == All && len(record.Claims) == 0 || which != All && record.Key.ID() != link.ID(network.Fold(which))
	})
	if len(chosen) == 0 && which != All {
		return nil, &BadInput{fmt.Sprintf("there is no link %s. List them with: peerage status", network.Quote(which))}
	}
	// A rule that several links need is exported once, and only if all of them are released.
	keeper := map[link.Resource]link.ID{}
	for _, record := range records {
		id := record.Key.ID()
		for _, c := range record.Claims {
			if c.Type == link.Rule && (keeper[c.Resource] == "" || which != All && record != chosen[0]) {
				keeper[c.Resource] = id
			}
		}
	}
	exports := make([]handover.Export, len(chosen))
	return exports, r.each(ctx, len(chosen), func(i int, w world.World) {
		id := chosen[i].Key.ID()
		exports[i] = handover.Owned(w, chosen[i], func(t link.Resource) bool { return keeper[t] != id })
	})
}
