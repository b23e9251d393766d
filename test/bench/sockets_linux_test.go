package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
)

// process is a real function's binary, with the part of Lambda that feeds it. It takes one invocation at a time.
type process struct {
	sockets
	command  *exec.Cmd
	turn     sync.Mutex
	payloads chan []byte
	replies  chan reply
}

type reply struct {
	body   []byte
	failed bool
}

func startProcess(t *testing.T, name, config string, aws *loopback) *process {
	p := &process{payloads: make(chan []byte), replies: make(chan reply)}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /2018-06-01/runtime/invocation/next", p.next)
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{outcome}", p.finish)
	api := httptest.NewServer(routes)
	t.Cleanup(api.Close)

	binary := buildFunction(t, name, runtime.GOOS, runtime.GOARCH)
	p.command = exec.CommandContext(t.Context(), "/bin/sh", "-c", `ulimit -n 1024 && exec "$0"`, binary)
	p.command.Env = append(aws.endpoints(&p.sockets), "AWS_LAMBDA_RUNTIME_API="+api.Listener.Addr().String(), "PEERAGE_CONFIG="+config,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test")
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) next(w http.ResponseWriter, r *http.Request) {
	select {
	case payload := <-p.payloads:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "request")
		w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(statemachine.SweepTimeout).UnixMilli()))
		_, _ = w.Write(payload)
	case <-r.Context().Done():
	}
}

func (p *process) finish(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	w.WriteHeader(http.StatusAccepted)
	p.replies <- reply{body: body, failed: err != nil || r.PathValue("outcome") == "error"}
}

func (p *process) invoke(ctx context.Context, payload []byte) ([]byte, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	select {
	case p.payloads <- payload:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case r := <-p.replies:
		if r.failed {
			return nil, &steps.Fault{Message: string(r.body)}
		}
		return r.body, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait() // it was killed
}

// peakMiB returns the most memory that the running process has had. Its rusage will not do: Linux starts that at the parent's peak.
func (p *process) peakMiB(t *testing.T) int {
	status, readErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, err := fmt.Sscan(peak, &kib)
	if err := errors.Join(readErr, err); err != nil {
		t.Errorf("the function's peak memory cannot be read: %v", err)
	}
	return kib >> 10
}

func writeConfig(t *testing.T, accounts int) string {
	var ids []string
	for i := range accounts {
		ids = append(ids, fmt.Sprintf("%q", account(i)))
	}
	path := filepath.Join(t.TempDir(), "peerage.yaml")
	text := fmt.Sprintf("version: 1\nhub: {account: \"123456789012\", region: us-east-1}\nregions: [%s]\naccounts: [%s]\n", list.Text(regions), strings.Join(ids, ", "))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheRealSweepFitsLambdasFileDescriptors(t *testing.T) {
	large(t)
	const accounts, name = 1000, "The real sweep binary, 1,000 accounts in 4 regions"
	aws := &loopback{t: t, items: map[string]map[string]json.RawMessage{}, listed: map[string]bool{}}
	config := writeConfig(t, accounts)
	resolve, sweep := startProcess(t, "resolve", config, aws), startProcess(t, "sweep", config, aws)
	machine := &runner.Machine{
		Name: "real", Definition: local.Definition(),
		Functions: map[string]runner.Function{statemachine.ResolveFunction: resolve.invoke, statemachine.SweepFunction: sweep.invoke},
	}
	ctx, cancel := context.WithTimeout(t.Context(), statemachine.SweepTimeout)
	defer cancel()
	start := time.Now()
	output, err := machine.Run(ctx, []byte("{}"))
	took := time.Since(start)
	memory := sweep.peakMiB(t)
	resolve.stop()
	sweep.stop()

	var run steps.Run
	if err := errors.Join(err, json.Unmarshal(output, &run)); err != nil || run.Failed > 0 || len(run.Problems) > 0 {
		t.Fatalf("%v: %s", err, output)
	}
	if len(aws.listed) != accounts*len(regions) {
		t.Fatalf("the VPCs of %d accounts and regions were listed", len(aws.listed))
	}
	atMost(t, name+": most sockets at once", sweep.most, 199, "")
	atMost(t, name+": peak memory", memory, 512, " MiB")
	show(name+": sockets in all, and real time with the parts one after another", fmt.Sprintf("%d, %.0f s", sweep.made, took.Seconds()), "")
}
