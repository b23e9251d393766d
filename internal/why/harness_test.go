package why_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/why"
)

// world is a sandbox with a hub, which is asked as the CLI asks it.
type world struct {
	*sandbox.Org
	t   *testing.T
	hub *local.Hub
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorld(t *testing.T, org *sandbox.Org, c *config.Config) world {
	t.Helper()
	w := world{org, t, local.New("test", c, org, org.DynamoDB(), org.Clock)}
	check(t, w.hub.Env.Ledger.Create(t.Context()))
	return w
}

func (w world) sync() {
	w.t.Helper()
	_, err := w.hub.Run(w.t.Context(), []byte("{}"))
	check(w.t, err)
}

func (w world) ask(src, dst, port string) (why.Answer, error) {
	w.t.Helper()
	args, err := json.Marshal(why.Args{Source: src, Destination: dst, Port: port})
	check(w.t, err)
	writes := w.Writes()
	output, err := w.hub.Run(w.t.Context(), fmt.Appendf(nil, `{"action": "why", "args": %s}`, args))
	if w.Writes() != writes {
		w.t.Error("a question changed the network")
	}
	if err != nil {
		return why.Answer{}, err
	}
	return steps.AnswerOf[why.Answer](w.t.Context(), output, w.hub.Env.Shelf)
}

func show(a why.Answer) string {
	data, _ := json.MarshalIndent(a, "", " ") // it has just been decoded from JSON
	return string(data)
}
