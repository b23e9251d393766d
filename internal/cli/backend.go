package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
)

// access is what a command does to the network and the ledger.
type access int

const (
	reading access = iota
	writing
)

// backend is where a command runs: the deployed stack, this process on AWS, or this process on a sandbox.
type backend struct {
	config *config.Config
	// sandbox is nil on AWS, and aws is nil on a sandbox.
	sandbox *sandbox.Org
	aws     *aws.Config
	// deployed says that run starts the deployed state machine.
	deployed bool
	ledger   *ledger.Ledger
	clock    clock.Clock

	app     *app
	cloud   *cloud.Cloud
	shelf   steps.Shelf
	execute func(ctx context.Context, input []byte, observe func(runner.Event)) (steps.Run, error)
}

// request is a workflow input, as the commands write it.
type request struct {
	Action        intent.Action `json:"action"`
	Requester     *string       `json:"requester,omitempty"`
	Accepter      *string       `json:"accepter,omitempty"`
	Link          *string       `json:"link,omitempty"`
	AllowRemovals int           `json:"allowRemovals,omitempty"`
	// Args is one of the steps' argument types.
	Args   any    `json:"args,omitempty"`
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// open returns a backend whose ledger is ready to read, which on a sandbox file that has none means that it has been swept.
func (a *app) open(ctx context.Context, access access) (*backend, error) {
	b, err := a.connect(ctx, access)
	if err == nil {
		err = b.settle(ctx)
	}
	return b, err
}

// connect is open without the sweep of a sandbox.
func (a *app) connect(ctx context.Context, access access) (*backend, error) {
	b, err := a.load()
	if err == nil {
		err = b.connect(ctx, access)
	}
	return b, err
}

// load reads the config and the sandbox file, and makes no AWS call.
func (a *app) load() (*backend, error) {
	b := &backend{app: a}
	if a.sandboxFile != "" {
		return b, b.loadSandbox()
	}
	var err error
	b.config, err = loadConfig(a.configPath())
	if err != nil || a.memberRole == "" {
		return b, err
	}
	if err := b.config.EnterBy(a.memberRole); err != nil {
		return b, fmt.Errorf("--member-role: %w", err)
	}
	return b, nil
}

func (a *app) configPath() string {
	return cmp.Or(a.configFile, os.Getenv("PEERAGE_CONFIG"), "peerage.yaml")
}

func loadConfig(path string) (*config.Config, error) {
	c, err := config.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no config at %s. Write one with `peerage init`, or name yours with --config", path)
	}
	return c, err
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(file, limit))
}

// settle sweeps a sandbox, whose ledger starts empty. On AWS, and on a file that has a ledger, it does nothing.
func (b *backend) settle(ctx context.Context) error {
	if b.sandbox == nil || b.app.opened.HasLedger {
		return nil
	}
	_, err := b.execute(ctx, []byte("{}"), nil)
	return err
}

// check returns a request as JSON, if the workflow would take it.
func (b *backend) check(r request) ([]byte, error) {
	input, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	if _, err = intent.ParseInput(b.config, input); err != nil {
		return nil, argumentError(err)
	}
	return input, nil
}

// run runs the workflow to its end, and shows its progress.
func (b *backend) run(ctx context.Context, r request) (steps.Run, error) {
	input, err := b.check(r)
	if err != nil {
		return steps.Run{}, err
	}
	return b.start(ctx, input)
}

// start is run for an input that is JSON already, and checked.
func (b *backend) start(ctx context.Context, input []byte) (steps.Run, error) {
	p := &progress{screen: b.app.err}
	defer p.clear()
	output, err := b.execute(ctx, input, p.observe)
	if failure, ok := errors.AsType[*runner.Error](err); ok {
		err = errors.New(cmp.Or(failure.Message(), failure.Name))
	}
	return output, err
}

// caller names who runs the command, for an operator's request. It costs one call to STS.
func (b *backend) caller(ctx context.Context) string { return b.cloud.Caller(ctx) }

// ask runs a question, and returns its answer.
func ask[T any](ctx context.Context, b *backend, question request) (answer T, err error) {
	output, err := b.run(ctx, question)
	if err != nil {
		return answer, err
	}
	return steps.AnswerOf[T](ctx, output, b.shelf)
}
