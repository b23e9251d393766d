package cloud

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
)

// The bounds of the connection pool. A Lambda function has 1,024 file descriptors, and that cannot be raised.
const (
	maxIdleSockets    = 96
	maxSocketsPerHost = 128
	// idleTimeout is under the 20 s after which EC2 closes an idle socket, so that no call is sent on one that is closing.
	idleTimeout = 15 * time.Second
	// silenceTimeout ends a call that has no deadline of its own, such as the ledger's, if its socket goes silent.
	silenceTimeout = time.Minute
)

// LoadConfig loads the standard AWS settings, with one connection pool for every client that is made from them.
// An empty region or profile means the environment's.
func LoadConfig(ctx context.Context, region, profile string) (aws.Config, error) {
	c, err := loadUnpooled(ctx, awsconfig.WithRegion(region), awsconfig.WithSharedConfigProfile(profile))
	if err != nil {
		return c, err
	}
	// The loaded client has the proxy and CA bundle. Unless it is frozen, each SDK client makes a pool of its own from it.
	if loaded, ok := c.HTTPClient.(*awshttp.BuildableClient); ok {
		c.HTTPClient = loaded.WithTransportOptions(keepBoundedPool).WithReadTimeout(silenceTimeout).Freeze()
	}
	return c, nil
}

// loadUnpooled loads settings whose HTTP client keeps no socket. The SDK's credential providers use that one,
// because the SDK makes them while it loads, and cannot add a CA bundle to a shared client.
func loadUnpooled(ctx context.Context, options ...func(*awsconfig.LoadOptions) error) (aws.Config, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true })
	return awsconfig.LoadDefaultConfig(ctx, append(options, awsconfig.WithHTTPClient(client), awsconfig.WithLogger(logging.Nop{}))...)
}

func keepBoundedPool(t *http.Transport) {
	t.DisableKeepAlives = false
	t.MaxIdleConns = maxIdleSockets
	t.MaxIdleConnsPerHost = maxIdleSockets
	t.MaxConnsPerHost = maxSocketsPerHost
	t.IdleConnTimeout = idleTimeout
}
