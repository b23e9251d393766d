package steps

import (
	"context"
	"errors"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/why"
	"github.com/peerage/peerage/internal/world"
)

// why answers with a why.Answer.
func (r *run) why(ctx context.Context, in intent.Input) error {
	args, err := argsOf[why.Args](in)
	if err != nil {
		return err
	}
	question, err := args.Parse()
	if err != nil {
		return &BadInput{err.Error()}
	}
	r.store.Wide, r.readBy = false, r.Clock.Now().Add(readingTime)
	var answer why.Answer
	var failure error
	if err = r.one(ctx, func(w world.World) { answer, failure = why.Trace(w, question) }); err != nil {
		return err
	}
	if bad, ok := errors.AsType[*why.BadQuestion](failure); ok {
		return &BadInput{bad.Message}
	}
	if failure != nil {
		return &Fault{failure.Error()} // the read has had its retries, and a person is waiting
	}
	return respond(ctx, r, answer)
}
