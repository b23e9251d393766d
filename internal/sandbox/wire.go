package sandbox

import (
	"errors"
	"net/http"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// BareStatus returns the error that the SDK makes of an HTTP status that comes with no body.
func BareStatus(status int) error {
	return &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}},
		Err:      &smithy.GenericAPIError{Code: "UnknownError", Message: "UnknownError"},
	}
}

// asTheSDK wraps a call's error as a real client would. One that is not an answer, such as a hook's own, stands for a broken connection.
func (c *Call) asTheSDK(err error) error {
	if err == nil {
		return nil
	}
	if _, answered := errors.AsType[smithy.APIError](err); !answered {
		err = &smithyhttp.RequestSendError{Err: err}
	}
	return &smithy.OperationError{ServiceID: c.Service, OperationName: c.Action, Err: err}
}
