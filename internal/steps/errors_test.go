package steps

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"syscall"
	"testing"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
)

func TestErrorsGetTheTypeThatTheStateMachineRetriesBy(t *testing.T) {
	for name, tc := range map[string]struct{ err, want error }{
		"bad input":                     {BadInputf("no such link"), &BadInput{}},
		"a lost lease":                  {&LeaseLost{"taken"}, &LeaseLost{}},
		"a fault of our own":            {&Fault{"no such step"}, &Fault{}},
		"a newer ledger":                {&ledger.NewerFormat{}, &Fault{}},
		"a damaged ledger":              {&ledger.Damaged{Message: "damaged"}, &Fault{}},
		"a denial":                      {&smithy.GenericAPIError{Code: "AccessDenied"}, &Fault{}},
		"a contended ledger":            {ledger.ErrContended, &Throttled{}},
		"a ledger at capacity":          {&smithy.GenericAPIError{Code: "ProvisionedThroughputExceededException"}, &Throttled{}},
		"throttling":                    {&cloud.Error{Class: cloud.Throttled, Message: "slow down"}, &Throttled{}},
		"a server's error":              {&smithy.GenericAPIError{Code: "InternalError"}, &Transient{}},
		"no answer":                     {&smithyhttp.RequestSendError{Err: errors.New("connection reset")}, &Transient{}},
		"out of time":                   {context.DeadlineExceeded, &Transient{}},
		"a step's own wish for a retry": {&Transient{"not yet"}, &Transient{}},
		"or for a patient one":          {&Throttled{"not yet"}, &Throttled{}},
		"a bug":                         {errors.New("index out of range"), &Fault{}},
		"invalid parameters":            {smithy.InvalidParamsError{Context: "GetItemInput"}, &Fault{}},
	} {
		for _, err := range []error{tc.err, fmt.Errorf("%w", tc.err)} {
			if got := Typed(err); reflect.TypeOf(got) != reflect.TypeOf(tc.want) || got.Error() != err.Error() {
				t.Errorf("%s, as %T: got %T %q, want %T", name, err, got, got, tc.want)
			}
		}
	}
}

func TestTheLedgersErrorsAreTheSameEachTime(t *testing.T) {
	unanswered := &smithyhttp.RequestSendError{Err: fmt.Errorf("read tcp 10.0.0.1:49152: %w", syscall.ECONNRESET)}
	err := fmt.Errorf("ledger table peerage: %w", &smithy.OperationError{ServiceID: "DynamoDB", OperationName: "GetItem", Err: unanswered})
	if got, want := Typed(err).Error(), "ledger table peerage: GetItem: no answer from AWS (connection lost)"; got != want {
		t.Errorf("the text is %q, and should be %q", got, want)
	}
}
