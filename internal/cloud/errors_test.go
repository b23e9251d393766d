package cloud

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// answer returns an error from AWS, wrapped as the SDK wraps it.
func answer(code, message string) error { return answerTo("CreateRoute", code, message) }

func answerTo(action, code, message string) error {
	return &smithy.OperationError{ServiceID: "EC2", OperationName: action, Err: &smithy.GenericAPIError{Code: code, Message: message}}
}

func TestClassOfEachCode(t *testing.T) {
	for class, codes := range map[Class][]string{
		Throttled: {"RequestLimitExceeded", "Throttling", "ThrottlingException", "TooManyRequestsException", "RequestThrottled", "OutstandingVpcPeeringConnectionLimitExceeded", "PendingVpcPeeringConnectionLimitExceeded"},
		Uncertain: {
			"InternalError", "InternalFailure", "InternalServerError", "ServiceUnavailable", "Unavailable", "ConcurrentTagAccess", "RequestTimeout",
			"ServerInternalException", "ServiceUnavailableException", "ServiceException", "ExpiredToken", "ExpiredTokenException", "RequestExpired",
		},
		Stale: {
			"RouteAlreadyExists", "InvalidPermission.Duplicate", "VpcPeeringConnectionAlreadyExists", "InvalidStateTransition", "OperationNotPermitted",
			"IncorrectState", "DuplicateTransitGatewayAttachment", "Resource.AlreadyAssociated", "TransitGatewayRouteTablePropagation.Duplicate",
			"InvalidParameterException", "InvalidStateTransitionException", "ResourceShareInvitationAlreadyAcceptedException", "ResourceShareInvitationExpiredException",
			"InvalidRoute.NotFound", "InvalidGroup.NotFound",
		},
		Lasting: {"InvalidVpcState.DnsHostnamesDisabled"},
		Refused: {
			"UnauthorizedOperation", "AccessDenied", "AccessDeniedException", "AuthFailure", "OptInRequired", "RouteLimitExceeded",
			"TagPolicyViolation", "OperationNotPermittedException", "UnknownResourceException", "SomethingNew",
		},
	} {
		for _, code := range codes {
			if got := ClassOf(answer(code, "a message")); got != class {
				t.Errorf("%s has class %d, and should have %d", code, got, class)
			}
		}
	}
}

func TestClassAndCodeOfOtherErrors(t *testing.T) {
	for _, c := range []struct {
		name  string
		err   error
		class Class
		code  string
	}{
		{"a broken connection", &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}, Uncertain, ""},
		{"a bug", errors.New("no such topic"), Refused, ""},
		{"a timeout", context.DeadlineExceeded, Uncertain, ""},
		{"the server's fault", &smithy.GenericAPIError{Code: "SomethingNew", Fault: smithy.FaultServer}, Uncertain, "SomethingNew"},
		{"the client's fault", &smithy.GenericAPIError{Code: "SomethingNew", Fault: smithy.FaultClient}, Refused, "SomethingNew"},
		{"throttling as the server's fault", &smithy.GenericAPIError{Code: "Throttling", Fault: smithy.FaultServer}, Throttled, "Throttling"},
		{"an unsupported zone", answer("IncorrectState", "not available in Availability Zone us-east-1e"), Lasting, "IncorrectState"},
		{"a zone under another code", answer("InvalidParameterValue", "no such zone"), Refused, "InvalidParameterValue"},
		{"our own, wrapped", fmt.Errorf("reading: %w", &Error{Class: Stale}), Stale, ""},
		{"our own, overruling its cause", &Error{Class: Lasting, cause: answer("IncorrectState", "")}, Lasting, "IncorrectState"},
	} {
		if got := ClassOf(c.err); got != c.class {
			t.Errorf("%s has class %d, and should have %d", c.name, got, c.class)
		}
		if got := Code(c.err); got != c.code {
			t.Errorf("%s has code %q, and should have %q", c.name, got, c.code)
		}
	}
	if got := Code(nil); got != "" {
		t.Errorf("no error has code %q", got)
	}
}

func TestOnlyThrottledAndUncertainErrorsPass(t *testing.T) {
	for class, want := range map[Class]bool{Refused: false, Lasting: false, Stale: false, Throttled: true, Uncertain: true} {
		if got := class.Passing(); got != want {
			t.Errorf("class %d is passing: %t, and should be: %t", class, got, want)
		}
	}
}

func TestErrorTextNamesTheCauseAndTheFix(t *testing.T) {
	const (
		again   = ". Peerage tries again"
		general = ". Fix that, and the next sweep tries again"
		policy  = ". The role's policy or an SCP forbids it. Check with: peerage doctor 111111111111"
		region  = ". Enable the region in that account, or leave the region out with accounts[].regions in the config"
		sharing = ". Check that both accounts are in the organization, and that its management account has run: aws ram enable-sharing-with-aws-organization"
	)
	for _, c := range []struct {
		err  error
		want string
	}{
		{&smithyhttp.RequestSendError{Err: io.EOF}, "no answer from AWS (connection lost)" + again},
		{answer("InternalError", ""), "InternalError" + again},
		{answer("RequestLimitExceeded", "slow down"), "RequestLimitExceeded (slow down)" + again},
		{answer("UnauthorizedOperation", "a session's name"), "UnauthorizedOperation" + policy},
		{answer("AccessDenied", "a session's name"), "AccessDenied" + policy},
		{answer("AccessDeniedException", "a session's name"), "AccessDeniedException" + policy},
		{answer("AuthFailure", ""), "AuthFailure" + region},
		{answer("OptInRequired", ""), "OptInRequired" + region},
		{answer("RouteLimitExceeded", ""), "RouteLimitExceeded. That is a quota: raise it in Service Quotas, or free some of it"},
		{answer("InvalidVpcState.DnsHostnamesDisabled", ""), "InvalidVpcState.DnsHostnamesDisabled. Both VPCs need enableDnsHostnames"},
		{answer("TagPolicyViolation", ""), "TagPolicyViolation. Add the tags that the policy asks for to `tags` in the config"},
		{answer("IncorrectState", "bad zone"), "IncorrectState (bad zone). Take peerage:attach off the subnet in a zone that has no Transit Gateway support"},
		{answer("IncorrectState", "pending"), "IncorrectState (pending)" + general},
		{answer("InvalidGroup.NotFound", ""), "InvalidGroup.NotFound. Check the group's id and account, and that it is in the linked VPC"},
		{answerTo("CreateResourceShare", "OperationNotPermittedException", ""), "OperationNotPermittedException" + sharing},
		{answer("TooLong", strings.Repeat("x", 301)), "TooLong (" + strings.Repeat("x", 300) + ")" + general},
		{answer("CutInACharacter", strings.Repeat("x", 299)+"é"), "CutInACharacter (" + strings.Repeat("x", 299) + ")" + general},
	} {
		got := explain("cannot add a route", "111111111111", c.err)
		if want := "cannot add a route: " + c.want; got.Error() != want {
			t.Errorf("the text is\n%s\nand should be\n%s", got, want)
		}
		if got.Class != ClassOf(c.err) || !errors.Is(got, c.err) {
			t.Errorf("%q has lost its class or its cause", got)
		}
	}
}

func TestAnErrorIsExplainedOnlyOnce(t *testing.T) {
	first := explain("cannot enter the account", "111111111111", answer("AccessDenied", ""))
	if got := explain("cannot add a route", "222222222222", fmt.Errorf("wrapped: %w", first)); got != first {
		t.Errorf("the error became %q, and should stay %q", got, first)
	}
}

func TestAdviceFitsTheCall(t *testing.T) {
	for _, c := range []struct{ action, code, says, saysNot string }{
		{"CreateTags", "TagLimitExceeded", "50 tags", "Service Quotas"},
		{"CreateResourceShare", "TagLimitExceededException", "`tags` in the config", "Service Quotas"},
		{"CreateResourceShare", "TagPolicyViolationException", "`tags` in the config", "Fix that"},
		{"CreateResourceShare", "ResourceShareLimitExceededException", "VPC sharing", "tags"},
		{"CreateResourceShare", "UnknownResourceException", "OU still exists", "has gone"},
		{"DeleteResourceShare", "UnknownResourceException", "has gone", "enable-sharing"},
		{"DisassociateResourceShare", "UnknownResourceException", "has gone", "enable-sharing"},
		{"DeleteResourceShare", "OperationNotPermittedException", "RAM console", "enable-sharing"},
		{"AssociateResourceShare", "OperationNotPermittedException", "delete the share", "RAM console"},
		{"DeleteResourceShare", "AccessDeniedException", "ram:DeleteResourceShare", "doctor"},
		{"GetResourceShares", "AccessDeniedException", "doctor", "ram:"},
		{"DescribeVpcs", "UnauthorizedOperation", "accounts[].regions", "ram:"},
		{"CreateRoute", "UnauthorizedOperation", "doctor", "regions"},
		{"CreateVpcPeeringConnection", "OutstandingVpcPeeringConnectionLimitExceeded", "If others fill the quota", "Fix that"},
	} {
		if got := advice(answerTo(c.action, c.code, ""), "111111111111"); !strings.Contains(got, c.says) || strings.Contains(got, c.saysNot) {
			t.Errorf("%s from %s should say %q and not %q: %s", c.code, c.action, c.says, c.saysNot, got)
		}
	}
}

func TestACauseIsTheSameForEveryResource(t *testing.T) {
	first := CauseOf(explain("cannot add route a", "111111111111", answer("RouteLimitExceeded", "rtb-a is full")))
	second := CauseOf(explain("cannot add route b", "111111111111", answer("RouteLimitExceeded", "rtb-b is full")))
	if want := "111111111111 RouteLimitExceeded"; first != want || second != want {
		t.Errorf("the causes are %v and %v, and should be %v", first, second, want)
	}
	own := explain("cannot add route a", "222222222222", &Error{Class: Stale, Message: "it changed"})
	if CauseOf(own) != "" || own.Class != Stale {
		t.Errorf("an error of our own has cause %v and class %d", CauseOf(own), own.Class)
	}
}
