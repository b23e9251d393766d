package cloud

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// countingServer answers every call with nothing, and counts the sockets that it accepts.
func countingServer(t *testing.T, before func()) (*httptest.Server, *atomic.Int64) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		before()
		if r.Header.Get("X-Amz-Target") != "" {
			_, _ = io.WriteString(w, "{}")
		}
	}))
	var accepted atomic.Int64
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			accepted.Add(1)
		}
	}
	t.Cleanup(server.Close)
	return server, &accepted
}

// loadFor loads the settings from an environment that knows only the test's server.
func loadFor(t *testing.T, url, bundle string) *SDK {
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": url, "AWS_CA_BUNDLE": bundle, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_DEFAULTS_MODE": "standard", // in which each client copies an HTTP client that is not frozen
	} {
		t.Setenv(name, value)
	}
	base, err := LoadConfig(t.Context(), "us-east-1", "")
	if err != nil {
		t.Fatal(err)
	}
	return &SDK{Base: base}
}

func describeAs(t *testing.T, d *SDK, account int) {
	who := Identity{Keys: aws.Credentials{AccessKeyID: fmt.Sprint("key", account), SecretAccessKey: "test"}}
	if _, err := d.EC2(who, "us-east-1").DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{}); err != nil {
		t.Error(err)
	}
}

func TestEveryClientSharesOnePoolThatTrustsTheCABundle(t *testing.T) {
	server, accepted := countingServer(t, func() { time.Sleep(time.Millisecond) })
	server.StartTLS()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	d := loadFor(t, server.URL, bundle)
	const clients = 50
	for account := range clients {
		describeAs(t, d, account)
		if _, err := dynamodb.NewFromConfig(d.Base).ListTables(t.Context(), &dynamodb.ListTablesInput{}); err != nil {
			t.Fatal(err)
		}
	}
	// A socket is not used again if its answer came before the request's writer had finished. The server's pause makes that rare.
	if n := accepted.Load(); n > clients/5 {
		t.Errorf("calls one after another opened %d sockets", n)
	}
}

func TestOneHostGetsABoundedNumberOfSockets(t *testing.T) {
	var waiting atomic.Int64
	full := make(chan struct{})
	server, accepted := countingServer(t, func() {
		if waiting.Add(1) == maxSocketsPerHost {
			time.AfterFunc(200*time.Millisecond, func() { close(full) }) // time for any further sockets to arrive
		}
		<-full
	})
	server.Start()
	d := loadFor(t, server.URL, "")
	var calls sync.WaitGroup
	for account := range 3 * maxSocketsPerHost {
		calls.Go(func() { describeAs(t, d, account) })
	}
	<-full
	atOnce := accepted.Load()
	calls.Wait()
	if atOnce >= 200 {
		t.Errorf("%d sockets were open at once", atOnce)
	}
}

func TestThePoolKeepsTheProxyAndLetsIdleSocketsGo(t *testing.T) {
	loaded, err := loadUnpooled(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	client, ok := loaded.HTTPClient.(*awshttp.BuildableClient)
	if !ok {
		t.Fatalf("the client is a %T, which LoadConfig cannot give a pool", loaded.HTTPClient)
	}
	transport := client.WithTransportOptions(keepBoundedPool).GetTransport()
	if transport.Proxy == nil || transport.IdleConnTimeout >= 20*time.Second || transport.MaxIdleConns > 100 {
		t.Errorf("the transport is %+v", transport)
	}
}
