package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// dialerTo returns real clients that call a server of the test's own, and use no proxy.
func dialerTo(url string) *SDK {
	return &SDK{Base: aws.Config{
		BaseEndpoint: &url, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
		HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func ec2Error(code string) string {
	return "<Response><Errors><Error><Code>" + code + "</Code><Message>no</Message></Error></Errors><RequestID>request-1</RequestID></Response>"
}

func errorOf[Output any](_ Output, err error) error { return err }

func createRoute(ctx context.Context, d *SDK) error {
	return errorOf(d.EC2(Identity{}, "us-east-1").CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: aws.String("rtb-1")}))
}

func TestAStatusWithNoKnownCodeIsUncertainInEveryService(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
	}{
		{500, ""}, {503, ""}, {429, ""}, {504, "<html><body>Gateway Time-out</body></html>"},
		{500, ec2Error("SomethingNew")}, {503, `{"message":"Service Unavailable"}`}, {502, "{<"},
	} {
		d, ctx := dialerTo(serve(t, replying(c.status, c.body))), t.Context()
		for _, err := range []error{
			createRoute(ctx, d),
			errorOf(d.RAM(Identity{}, "us-east-1").CreateResourceShare(ctx, &ram.CreateResourceShareInput{Name: aws.String("n")})),
			errorOf(d.STS(Identity{}, "us-east-1").GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})),
			errorOf(d.Organizations(Identity{}, "us-east-1").ListRoots(ctx, &organizations.ListRootsInput{})),
		} {
			if got := ClassOf(err); got != Uncertain {
				t.Errorf("%d %q has class %d: %v", c.status, c.body, got, err)
			}
		}
	}
}

func TestWhatAnAnswerIsTakenFor(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		class  Class
		code   string
	}{
		{503, "", Uncertain, "HTTP 503"},
		{503, ec2Error("RequestLimitExceeded"), Throttled, "RequestLimitExceeded"},
		{400, ec2Error("SomethingNew"), Refused, "SomethingNew"},
		{403, "", Refused, "HTTP 403"},
		{200, "<CreateRouteResponse><return>", Uncertain, "an answer from AWS that cannot be read"},
	} {
		got := explain("cannot add", "111111111111", createRoute(t.Context(), dialerTo(serve(t, replying(c.status, c.body)))))
		if got.Class != c.class || !strings.HasSuffix(CauseOf(got), " "+c.code) || !strings.HasPrefix(got.Message, "cannot add: "+c.code) {
			t.Errorf("%d %q has class %d and cause %v: %v", c.status, c.body, got.Class, CauseOf(got), got)
		}
	}
}

func TestACallThatWasNeverSentIsNotAWSsFault(t *testing.T) {
	d := dialerTo(serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	invalid := errorOf(d.EC2(Identity{}, "us-east-1").CreateRoute(t.Context(), &ec2.CreateRouteInput{}))
	d.Base.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, errors.New("not signed in") })
	for says, err := range map[string]error{"RouteTableId": invalid, "not signed in": createRoute(t.Context(), d)} {
		if got := explain("cannot add", "", err); got.Class != Refused || !strings.Contains(got.Message, says) {
			t.Errorf("class %d, and should be a refusal that says %q: %v", got.Class, says, got)
		}
	}
}

func TestNoAnswerNamesItsCause(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(replying(200, ""))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := httptest.NewServer(replying(200, ""))
	closed.Close()
	notTLS := strings.Replace(serve(t, replying(200, "")), "http:", "https:", 1)
	hangsUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for want, err := range map[string]error{
		"TLS certificate not trusted": createRoute(t.Context(), dialerTo(untrusted.URL)),
		"TLS handshake failed":        createRoute(t.Context(), dialerTo(notTLS)),
		"connection refused":          createRoute(t.Context(), dialerTo(closed.URL)),
		"connection lost":             createRoute(t.Context(), dialerTo(hangsUp)),
		"DNS lookup failed":           &smithyhttp.RequestSendError{Err: &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}},
		"too many open files":         &smithyhttp.RequestSendError{Err: &net.OpError{Op: "dial", Err: os.NewSyscallError("socket", syscall.EMFILE)}},
	} {
		got := explain("cannot add", "", err)
		if got.Class != Uncertain || got.Message != fmt.Sprintf("cannot add: no answer from AWS (%s). Peerage tries again", want) {
			t.Errorf("%v\nhas class %d, and should say %q: %v", err, got.Class, want, got)
		}
	}
}

func TestEveryFormOfAHangUpReadsTheSame(t *testing.T) {
	for _, cause := range []error{syscall.ECONNRESET, syscall.EPIPE, net.ErrClosed, io.EOF, io.ErrUnexpectedEOF} {
		err := &smithyhttp.RequestSendError{Err: &net.OpError{Op: "write", Err: cause}}
		if got := whyNoAnswer(err); got != "connection lost" {
			t.Errorf("%v reads as %q", cause, got)
		}
	}
}

func TestADeadlineShowsThroughAnError(t *testing.T) {
	hangs := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	got := explain("cannot add", "", createRoute(ctx, dialerTo(hangs)))
	if !errors.Is(got, context.DeadlineExceeded) || got.Class != Uncertain || !strings.Contains(got.Message, "(timed out)") {
		t.Errorf("class %d: %v", got.Class, got)
	}
}

func TestTheLogHasTheRequestIDThatTheTextLeavesOut(t *testing.T) {
	err := explain("cannot add", "", createRoute(t.Context(), dialerTo(serve(t, replying(403, ec2Error("UnauthorizedOperation"))))))
	var line bytes.Buffer
	slog.New(slog.NewJSONHandler(&line, nil)).Warn("failed", Detail(err), Detail(errors.New("a bug")))
	if !strings.Contains(line.String(), `"requestId":"request-1"}}`) || !strings.Contains(line.String(), "StatusCode: 403") {
		t.Errorf("the line is %s", &line)
	}
	if strings.Contains(err.Error(), "request-1") {
		t.Errorf("the text has the request id: %v", err)
	}
}
