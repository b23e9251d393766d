package query

import (
	"context"
	"errors"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/why"
	"github.com/peerage/peerage/internal/world"
)

// trace answers `peerage why`.
func trace(ctx context.Context, inv *steps.Invocation, in intent.Input) (why.Answer, error) {
	args, err := steps.ArgsOf[why.Args](in)
	if err != nil {
		return why.Answer{}, err
	}
	asked, err := args.Parse()
	if err != nil {
		return why.Answer{}, &steps.BadInput{Message: err.Error()}
	}
	inv.Store.Wide = false // it concerns two VPCs
	inv.LimitReading()
	return steps.Try(ctx, inv.Loader, func(w world.World) (why.Answer, error) {
		answer, err := why.Trace(w, asked)
		if bad, ok := errors.AsType[*why.BadQuestion](err); ok {
			return answer, &steps.BadInput{Message: bad.Message}
		}
		if err != nil {
			return answer, &steps.Fault{Message: err.Error()} // the read has had its retries, and a person is waiting
		}
		return answer, nil
	})
}
