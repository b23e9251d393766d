package rig

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/local"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/runner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/readonly"
	"github.com/peerage/peerage/statemachine"
)

// Entrance is the state machine of viewers or of approvers, beside a rig's newest hub.
type Entrance struct {
	Machine *runner.Machine
	// Answers is the table of large answers.
	Answers *ledger.Ledger
	rig     *Rig
}

// Questions deploys the viewers' machine, and gives these accounts their viewer roles.
func (r *Rig) Questions(accounts ...network.Account) *Entrance {
	for _, id := range accounts {
		r.addViewerRoles(r.Hub.Env.Config.Account(id))
	}
	return r.entrance(statemachine.Questions)
}

// Approvals deploys the approvers' machine.
func (r *Rig) Approvals() *Entrance { return r.entrance(statemachine.Approvals) }

// addViewerRoles makes each role on the way trust only the one before it.
func (r *Rig) addViewerRoles(account config.Account) {
	way := account.ForViewers()
	var role sandbox.Role
	for _, hop := range slices.Concat(way.Via, []string{way.Role}) {
		parsed, err := arn.Parse(hop)
		r.Must(err)
		if hop == way.Role {
			role.ExternalID = way.ExternalID
		}
		r.Account(network.Account(parsed.AccountID)).Roles[path.Base(hop)] = role
		role.Trusts = []string{hop}
	}
}

func (r *Rig) entrance(source string) *Entrance {
	definition, err := runner.Compile(source)
	r.Must(err)
	c := r.Hub.Env.Config
	book := &ledger.Ledger{DB: r.DynamoDB(), Table: c.Table, Clock: r.Clock}
	answers := book.Beside(c.AnswersTable())
	r.Must(answers.Create(r.T.Context()))
	handle := local.Function(&steps.Env{
		Config: c, Ledger: book, Shelf: answers, Clock: r.Clock, Log: r.Hub.Env.Log,
		Cloud: &cloud.Cloud{Config: c, Dialer: r.Org, Clock: r.Clock, Deployed: true, Viewer: true},
	}, readonly.Handle)
	caller := Record{Deployment: deploymentOf(c), Function: statemachine.QueryFunction}
	recorded := func(ctx context.Context, payload []byte) ([]byte, error) {
		return handle(context.WithValue(ctx, origin{}, caller), payload)
	}
	return &Entrance{rig: r, Answers: answers, Machine: &runner.Machine{
		Name: "entrance", Definition: definition, Clock: r.Clock, Seed: 1, Starts: r.Hub.Machine,
		Functions: map[string]runner.Function{statemachine.QueryFunction: recorded},
		Timeouts:  map[string]time.Duration{statemachine.QueryFunction: statemachine.QueryTimeout},
	}}
}

// Try runs one execution.
func (e *Entrance) Try(input string) (output steps.Run, err error) {
	data, err := e.Machine.Run(e.rig.T.Context(), []byte(input))
	if err != nil {
		return output, err
	}
	return output, json.Unmarshal(data, &output)
}

// Start runs one execution, which must succeed.
func (e *Entrance) Start(input string) steps.Run {
	e.rig.T.Helper()
	output, err := e.Try(input)
	e.rig.Must(err)
	return output
}
