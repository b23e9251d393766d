package cloud

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"syscall"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
)

const maxMessage = 300

// describe says why a call failed, in words that hold no address, request id or session name.
func describe(err error) string {
	code := Code(err)
	api, _ := errors.AsType[smithy.APIError](err)
	// A denial's message holds a session name and an encoded blob, which differ from call to call.
	if code == "" || api.ErrorMessage() == "" || denied(code) {
		return nameOf(err)
	}
	return code + " (" + clipped(api.ErrorMessage()) + ")"
}

// nameOf returns AWS's code for an error, or else what came in its place.
func nameOf(err error) string {
	switch status := statusOf(err); {
	case Code(err) != "":
		return Code(err)
	case status >= http.StatusMultipleChoices:
		return fmt.Sprintf("HTTP %d", status)
	case status != 0:
		return "an answer from AWS that cannot be read"
	case mayHaveBeenSent(err):
		return "no answer from AWS (" + whyNoAnswer(err) + ")"
	}
	return clipped(strings.Join(strings.Fields(err.Error()), " "))
}

func clipped(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
}

func whyNoAnswer(err error) string {
	_, noAddress := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[net.Error](err)
	text := err.Error()
	switch {
	// A failed lookup has its own cause only as text.
	case errors.Is(err, syscall.EMFILE), strings.Contains(text, syscall.EMFILE.Error()):
		return "too many open files"
	case noAddress:
		return "DNS lookup failed"
	case untrusted:
		return "TLS certificate not trusted"
	case errors.Is(err, context.DeadlineExceeded), network != nil && network.Timeout():
		return "timed out"
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(text, "tls: "): // most of its errors have no type
		return "TLS handshake failed"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		return "network unreachable"
	// Which of these a hang-up gives depends on whether the read or the write notices it first.
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, net.ErrClosed),
		errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "connection lost"
	}
	return "network error"
}

// StableText returns an error's text. If that quotes an error of the SDK, as the ledger's errors do, the
// quotation is put in words that stay the same when the call fails again.
func StableText(err error) string {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err.Error()
	}
	return strings.Replace(err.Error(), call.Error(), call.OperationName+": "+describe(call), 1)
}

// Detail returns, for a log line, what an error's text leaves out: the SDK's whole error, and the request id that AWS
// Support asks for. If no call to AWS is behind the error, it returns the empty Attr, which a logger leaves out.
func Detail(err error) slog.Attr {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return slog.Attr{}
	}
	details := []slog.Attr{slog.String("error", call.Error())}
	if reply, ok := errors.AsType[*awshttp.ResponseError](err); ok && reply.RequestID != "" {
		details = append(details, slog.String("requestId", reply.RequestID))
	}
	return slog.GroupAttrs("aws", details...)
}

// logFailure logs an error, if there is one, with its details.
func (c *Cloud) logFailure(ctx context.Context, what string, err error) {
	if err != nil && c.Log != nil {
		c.Log.WarnContext(ctx, what, "error", err.Error(), Detail(err))
	}
}
