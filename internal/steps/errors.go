package steps

import (
	"errors"
	"fmt"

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

// Typed gives a handler's error the type that the state machine knows it by.
func Typed(err error) error {
	if bad, ok := errors.AsType[*BadInput](err); ok {
		return bad
	}
	if lost, ok := errors.AsType[*LeaseLost](err); ok {
		return lost
	}
	switch {
	case isOurOwn(err):
		return &Fault{err.Error()}
	case isThrottling(err):
		return &Throttled{err.Error()}
	case cloud.ClassOf(err) == cloud.Uncertain:
		return &Transient{err.Error()}
	}
	return &Fault{err.Error()}
}

// isOurOwn reports whether an error is one of Peerage's that no retry gets past. Having no AWS code, it would otherwise count as uncertain.
func isOurOwn(err error) bool {
	_, newer := errors.AsType[*ledger.NewerFormat](err)
	_, damaged := errors.AsType[*ledger.Damaged](err)
	_, fault := errors.AsType[*Fault](err)
	return newer || damaged || fault
}

func isThrottling(err error) bool {
	ledgerIsBusy := errors.Is(err, ledger.ErrContended) || cloud.Code(err) == "ProvisionedThroughputExceededException"
	return ledgerIsBusy || cloud.ClassOf(err) == cloud.Throttled
}
