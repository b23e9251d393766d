package cli

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
)

var (
	asViewer   = []string{"PeerageQuestions"}
	asApprover = []string{"PeerageQuestions", "PeerageApprovals"}
	asOperator = []string{"PeerageQuestions", "PeerageApprovals", "Peerage"}
	asReleased = []string{"Peerage"}
)

// guardedHub is a hubServer on which the caller may use only some state machines, and which may have only the workflow.
type guardedHub struct {
	hubServer
	allowed       []string
	released      bool
	tried, tables []string
	// outputs are by machine.
	outputs map[string]string
}

func (g *guardedHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var call struct{ StateMachineArn, ExecutionArn, TableName string }
	_ = json.Unmarshal(body, &call) // STS sends no JSON
	name := call.StateMachineArn[strings.LastIndex(call.StateMachineArn, ":")+1:]
	starts := strings.HasSuffix(r.Header.Get("X-Amz-Target"), "StartExecution")
	if starts {
		g.tried = append(g.tried, name)
	}
	if bytes.Contains(body, []byte("SHELF#")) {
		g.tables = append(g.tables, call.TableName)
	}
	mayFind := !starts && slices.Contains(g.allowed, "PeerageQuestions")
	switch {
	case name != "" && !slices.Contains(g.allowed, name) && !mayFind:
		http.Error(w, `{"__type": "AccessDeniedException"}`, http.StatusBadRequest)
	case name != "" && name != "Peerage" && g.released:
		http.Error(w, `{"__type": "`+noMachine+`"}`, http.StatusBadRequest)
	case name != "":
		_, _ = fmt.Fprintf(w, `{"executionArn": %q}`, name)
	case call.ExecutionArn != "":
		_, _ = fmt.Fprintf(w, `{"status": "SUCCEEDED", "startDate": %d, "output": %q}`, time.Now().Unix(), g.outputs[call.ExecutionArn])
	default:
		g.hubServer.ServeHTTP(w, r)
	}
}

func (g *guardedHub) run(t *testing.T, args string) (status int, output string) {
	var out strings.Builder
	status = Run(t.Context(), strings.Fields(args), nil, &out, &out)
	return status, out.String()
}

func TestACommandFindsItsWayIn(t *testing.T) {
	const approve = "approve peering-0123456789ab"
	for name, c := range map[string]struct {
		args        string
		allowed     []string
		released    bool
		status      int
		tried, says string
	}{
		"a viewer plans":                  {"plan", asViewer, false, 0, "Peerage PeerageQuestions", "0 links"},
		"an approver approves":            {approve, asApprover, false, 0, "Peerage PeerageApprovals", ""},
		"an operator plans":               {"plan", asOperator, false, 0, "Peerage", "0 links"},
		"the released permissions do all": {approve, asReleased, true, 0, "Peerage", ""},
		"a viewer cannot approve":         {approve, asViewer, false, 1, "Peerage PeerageApprovals", "takes the policy PeerageApprover"},
		"an approver cannot sweep":        {"sync", asApprover, false, 1, "Peerage", "takes the policy PeerageOperator"},
		"a stranger cannot plan":          {"plan", nil, false, 1, "Peerage PeerageQuestions", "takes the policy PeerageViewer"},
		"a viewer on the released stack":  {"plan", asViewer, true, 1, "Peerage PeerageQuestions", "has only operators"},
	} {
		t.Run(name, func(t *testing.T) {
			const empty = `{"answer": {"links": []}}`
			hub := &guardedHub{allowed: c.allowed, released: c.released, outputs: map[string]string{"Peerage": empty, "PeerageQuestions": empty, "PeerageApprovals": "{}"}}
			hub.replies = map[string]string{"GetCallerIdentity": "123456789012"}
			serve(t, hub)
			status, output := hub.run(t, c.args)
			if tried := strings.Join(hub.tried, " "); status != c.status || tried != c.tried || !strings.Contains(output, c.says) {
				t.Errorf("got status %d after trying %q, want %d, %q and %q in:\n%s", status, tried, c.status, c.tried, c.says, output)
			}
		})
	}
}

func TestALargeAnswerIsReadWhereItsMachineLeavesIt(t *testing.T) {
	answer := []byte(`{"links": [], "notes": ["from the shelf"]}`)
	output := fmt.Sprintf(`{"shelved": "sha256-%x"}`, sha256.Sum256(answer))
	item := fmt.Sprintf(`{"Items": [{"format": {"N": "1"}, "rev": {"N": "1"}, "data": {"S": "\"%s\""}}]}`, base64.StdEncoding.EncodeToString(answer))
	for table, allowed := range map[string][]string{"peerage": asReleased, "peerage-answers": asViewer} {
		hub := &guardedHub{allowed: allowed, outputs: map[string]string{allowed[0]: output}}
		hub.replies = map[string]string{"Query": item}
		serve(t, hub)
		if status, text := hub.run(t, "plan"); status != 0 || !strings.Contains(text, "from the shelf") || !slices.Equal(hub.tables, []string{table}) {
			t.Errorf("got status %d from %q, want %s:\n%s", status, hub.tables, table, text)
		}
	}
}

func TestDoctorChecksTheRoles(t *testing.T) {
	for name, c := range map[string]struct {
		allowed  []string
		released bool
		status   int
		says     string
	}{
		"an operator":              {asOperator, false, 0, "not checked  viewer role in 222222222222"},
		"a viewer":                 {asViewer, false, 3, "ok           viewers and approvers"},
		"the released permissions": {asReleased, false, 0, "not checked  viewers and approvers: you may not"},
		"the released stack":       {asOperator, true, 0, "not checked  viewers and approvers: the stack is of an earlier release"},
	} {
		t.Run(name, func(t *testing.T) {
			hub := &guardedHub{allowed: c.allowed, released: c.released}
			serve(t, hub)
			local, err := config.Load(os.Getenv("PEERAGE_CONFIG"))
			if err != nil {
				t.Fatal(err)
			}
			const missing = `{"check": "viewer role", "outcome": "failed", "count": 1, "where": ["222222222222"]}`
			hub.outputs = map[string]string{
				"Peerage":          fmt.Sprintf(`{"answer": {"config": %q}}`, local.Digest),
				"PeerageQuestions": fmt.Sprintf(`{"answer": {"config": %q, "viewer": true, "findings": [%s]}}`, local.Digest, missing),
			}
			hub.replies = map[string]string{
				"DescribeTable": `{"Table": {"TableStatus": "ACTIVE"}}`,
				"GetItem":       `{"Item": {"format": {"N": "1"}, "rev": {"N": "1"}, "data": {"S": "{\"holder\": \"arn:sweep\"}"}}}`,
			}
			if status, output := hub.run(t, "doctor"); status != c.status || !strings.Contains(output, c.says) || strings.Count(output, "viewer role") > 1 {
				t.Errorf("got status %d, want %d and %q in:\n%s", status, c.status, c.says, output)
			}
		})
	}
}
