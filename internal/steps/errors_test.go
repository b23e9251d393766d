package steps

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/aws/smithy-go"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/ledger"
)

func TestErrorsGetTheTypeThatTheStateMachineRetriesBy(t *testing.T) {
	for name, tc := range map[string]struct{ err, want error }{
		"bad input":            {BadInputf("no such link"), &BadInput{}},
		"a lost lease":         {&LeaseLost{"taken"}, &LeaseLost{}},
		"a fault of our own":   {&Fault{"no such step"}, &Fault{}},
		"a newer ledger":       {&ledger.NewerFormat{}, &Fault{}},
		"a damaged ledger":     {&ledger.Damaged{Message: "damaged"}, &Fault{}},
		"a denial":             {&smithy.GenericAPIError{Code: "AccessDenied"}, &Fault{}},
		"a contended ledger":   {ledger.ErrContended, &Throttled{}},
		"a ledger at capacity": {&smithy.GenericAPIError{Code: "ProvisionedThroughputExceededException"}, &Throttled{}},
		"throttling":           {&cloud.Error{Class: cloud.Throttled, Message: "slow down"}, &Throttled{}},
		"a server's error":     {&smithy.GenericAPIError{Code: "InternalError"}, &Transient{}},
		"no answer":            {errors.New("connection reset"), &Transient{}},
	} {
		for _, err := range []error{tc.err, fmt.Errorf("%w", tc.err)} {
			if got := Typed(err); reflect.TypeOf(got) != reflect.TypeOf(tc.want) || got.Error() != err.Error() {
				t.Errorf("%s, as %T: got %T %q, want %T", name, err, got, got, tc.want)
			}
		}
	}
}
