package steps

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
)

// Step Functions matches an error by the name of its outermost type, so a handler returns only these, unwrapped.
type (
	// BadInput fails the execution at once.
	BadInput struct{ Message string }
	// Throttled is retried patiently.
	Throttled struct{ Message string }
	// Transient is retried a few times.
	Transient struct{ Message string }
	// LeaseLost sends the execution back to the Lease state.
	LeaseLost struct{ Message string }
	// Fault is anything else. It is recorded, and not retried.
	Fault struct{ Message string }
)

func (e *BadInput) Error() string  { return e.Message }
func (e *Throttled) Error() string { return e.Message }
func (e *Transient) Error() string { return e.Message }
func (e *LeaseLost) Error() string { return e.Message }
func (e *Fault) Error() string     { return e.Message }

// BadInputf returns a BadInput with a formatted message.
func BadInputf(format string, args ...any) error { return &BadInput{fmt.Sprintf(format, args...)} }

// Failed logs a step's error in full, and returns it as the state machine is to see it.
func Failed(ctx context.Context, log *slog.Logger, err error) error {
	typed := Typed(err)
	log.WarnContext(ctx, "step failed", "error", typed.Error(), cloud.Detail(err))
	return typed
}

// Typed gives a handler's error the type that the state machine knows it by. Only the text is kept, and only as far as it is stable.
func Typed(err error) error {
	if bad, ok := errors.AsType[*BadInput](err); ok {
		return bad
	}
	if lost, ok := errors.AsType[*LeaseLost](err); ok {
		return lost
	}
	_, throttled := errors.AsType[*Throttled](err)
	_, transient := errors.AsType[*Transient](err)
	message := cloud.StableText(err)
	switch {
	case throttled || isThrottling(err):
		return &Throttled{message}
	case transient || cloud.ClassOf(err) == cloud.Uncertain:
		return &Transient{message}
	}
	return &Fault{message}
}

func isThrottling(err error) bool {
	ledgerIsBusy := errors.Is(err, ledger.ErrContended) || errors.Is(err, ledger.ErrOvertaken) || cloud.Code(err) == "ProvisionedThroughputExceededException"
	return ledgerIsBusy || cloud.ClassOf(err) == cloud.Throttled
}
