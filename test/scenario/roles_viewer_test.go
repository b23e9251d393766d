package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/doctor"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/test/rig"
)

func askAsViewer[Answer any](r *rig.Rig, questions *rig.Entrance, input string) Answer {
	r.T.Helper()
	answer, err := steps.AnswerOf[Answer](r.T.Context(), questions.Start(input), questions.Answers)
	r.Must(err)
	return answer
}

// proposing is the input that plans the rig's default config with more keys.
func proposing(r *rig.Rig, keys ...string) string {
	lines := append([]string{
		`version: 1`, `hub: {account: "123456789012", region: us-east-1}`, `regions: [us-east-1, eu-west-1]`,
		`accounts: ["111111111111", "222222222222", "333333333333"]`, `timing: {grace: 0s}`,
	}, keys...)
	args, err := json.Marshal(query.PlanArgs{Config: strings.Join(lines, "\n")})
	r.Must(err)
	return fmt.Sprintf(`{"action": "plan", "args": %s}`, args)
}

// expectOnlyViewerCalls wants every call so far to be a read, by the function itself or by a viewer role.
func expectOnlyViewerCalls(r *rig.Rig) {
	r.T.Helper()
	for _, c := range r.Calls() {
		reads := slices.ContainsFunc([]string{"Describe", "Get", "List", "Search", "Query", "AssumeRole"}, func(verb string) bool { return strings.HasPrefix(c.Action, verb) })
		if !reads || c.Role != sandbox.HubRole && !strings.HasSuffix(c.Role, "Viewer") {
			r.T.Fatalf("%s made %s", c.Role, c)
		}
	}
}

func TestAViewerGetsAnOperatorsAnswersByReadingAlone(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{}, entireOrganization)
	from, to := attached(r, A, 3, "prod"), attached(r, B, 4, "prod")
	_, err := r.VPC(A, 5).Peer(r.VPC(B, 6))
	r.Must(err)
	r.Pair()
	questions := r.Questions(A, B, C)
	for _, input := range []string{
		`{"action": "plan"}`, `{"action": "audit"}`, `{"action": "snapshot"}`, `{"action": "survey"}`,
		fmt.Sprintf(`{"action": "why", "args": {"source": %q, "destination": %q}}`, from.Subnets[0].Ref(), to.Subnets[0].Ref()),
		`{"action": "handover", "args": {"adopt": "all"}}`, `{"action": "handover", "args": {"release": "all"}}`, `{"action": "handover", "args": {"recover": {}}}`,
	} {
		want, err := steps.AnswerOf[json.RawMessage](t.Context(), r.Start(input), r.Hub.Env.Shelf)
		r.Must(err)
		r.ResetCalls()
		got := askAsViewer[json.RawMessage](r, questions, input)
		if diff := cmp.Diff(withoutTimes(want), withoutTimes(got)); diff != "" {
			t.Errorf("%s (-operator +viewer):\n%s", input, diff)
		}
		expectOnlyViewerCalls(r)
	}
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

func withoutTimes(answer json.RawMessage) string {
	return timestamp.ReplaceAllString(string(answer), "")
}

func TestAViewerFollowsEachAccountsOwnWayIn(t *testing.T) {
	r := rig.New(t)
	r.Configure(`organization: {id: o-ab12cd34ef, role: "arn:aws:iam::333333333333:role/Reader"}`,
		`accounts: [{id: "222222222222", role: "arn:aws:iam::222222222222:role/net/Net", externalId: x7, via: ["arn:aws:iam::333333333333:role/Hop"]}]`)
	r.Account(C).Delegated = true
	r.Pair()
	questions := r.Questions(A, B, C)
	report := askAsViewer[doctor.Report](r, questions, `{"action": "doctor"}`)
	if text := report.String(); !report.Failed() || !strings.Contains(text, "role/ReaderViewer") || !strings.Contains(text, "organization-reader-viewer.json") {
		t.Errorf("without the organization's viewer role:\n%s", text)
	}

	r.Account(C).Roles["ReaderViewer"] = sandbox.Role{}
	r.ResetCalls()
	if answer := askAsViewer[query.PlanAnswer](r, questions, `{"action": "plan"}`); len(answer.Problems) > 0 || len(answer.Links) != 1 || len(answer.Links[0].Changes) == 0 {
		t.Errorf("got %+v", answer)
	}
	report = askAsViewer[doctor.Report](r, questions, `{"action": "doctor"}`)
	if text := report.String(); report.Failed() || !strings.Contains(text, "not checked  permissions to write") {
		t.Errorf("with every viewer role:\n%s", text)
	}
	expectOnlyViewerCalls(r)
}

func TestAnAccountWithOnlyTheEarlierRoleIsNamedAndNotEntered(t *testing.T) {
	r, _, _ := connected(t)
	questions := r.Questions(A, C)
	r.ResetCalls()
	answer := askAsViewer[query.PlanAnswer](r, questions, `{"action": "plan"}`)
	if len(answer.Problems) == 0 || !strings.Contains(answer.Problems[0], string(B)+":role/PeerageMemberViewer") {
		t.Errorf("the problems are %q", answer.Problems)
	}
	input := `{"action": "doctor", "args": {"rolesOnly": true}}`
	if text := askAsViewer[doctor.Report](r, questions, input).String(); !strings.Contains(text, "FAILED       viewer role in "+string(B)) {
		t.Errorf("doctor says:\n%s", text)
	}
	expectOnlyViewerCalls(r)
	if report := askAsViewer[doctor.Report](r, r.Questions(B), input); report.Failed() {
		t.Errorf("after the fix:\n%s", report)
	}
}

// notQuestionsOrApprovals are inputs that only an operator, a rule or the workflow itself may send.
func notQuestionsOrApprovals(r *rig.Rig, a, b *sandbox.VPC) []string {
	key := link.Pair(a.Place, b.Place)
	job, err := json.Marshal(steps.Job{Link: &key, Brake: steps.Brake{Allow: true}})
	r.Must(err)
	inputs := []string{
		`{}`, `{"action": "sweep", "allowRemovals": 99}`, `{"action": "recover"}`, `{"action": "adopt"}`, `[]`, `null`,
		`{"source": "aws.events", "detail-type": "Scheduled Event"}`, `{"job": {"page": "p"}}`, `{"job": {"part": "p"}}`,
		`{"step": "Sweep", "run": {"action": "sweep"}}`, `{"next": "Sweep", "jobs": []}`,
		fmt.Sprintf(`{"job": %s}`, job),
		fmt.Sprintf(`{"action": "plan", "job": %s}`, job),
		fmt.Sprintf(`{"action": "approve", "link": %q, "job": %s}`, key.ID(), job),
		fmt.Sprintf(`{"action": "approve", "link": %q, "allowRemovals": 99}`, key.ID()),
		fmt.Sprintf(`{"action": "approve", "action": "pause", "link": %q}`, key.ID()),
		fmt.Sprintf(`{"action": "approve", "link": %q, "source": "aws.events", "detail-type": "Scheduled Event"}`, key.ID()),
		fmt.Sprintf(`{"action": "approve", "link": %s}`, job),
		fmt.Sprintf(`{"requester": %q, "accepter": %q}`, a.Ref(), b.Ref()),
		fmt.Sprintf(`{"action": "disconnect", "requester": %q, "accepter": %q}`, a.Ref(), b.Ref()),
	}
	for _, action := range []string{"disconnect", "pause", "resume", "release"} {
		inputs = append(inputs, fmt.Sprintf(`{"action": %q, "link": %q}`, action, key.ID()))
	}
	for _, event := range r.TakeEvents() {
		inputs = append(inputs, string(event))
	}
	return inputs
}

func expectRefused(r *rig.Rig, entrance *rig.Entrance, input string, says ...string) {
	r.T.Helper()
	r.ResetCalls()
	_, err := entrance.Try(input)
	for _, part := range append(says, "BadInput") {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.T.Errorf("%s: got %v, want %q", input, err, part)
		}
	}
	expectOnlyViewerCalls(r)
}

func TestAViewerCanOnlyAsk(t *testing.T) {
	r, a, b, id := awaitingApproval(t)
	questions := r.Questions(A, B, C)
	for _, input := range notQuestionsOrApprovals(r, a, b) {
		expectRefused(r, questions, input)
	}
	expectRefused(r, questions, orderOn("approve", id), "PeerageApprover")
	expectRefused(r, questions, orderOn("pause", id), "PeerageOperator")
}

func TestOneQuestionChangesNoOthersAnswer(t *testing.T) {
	r, _, _ := connected(t)
	questions := r.Questions(A, B, C)
	before := askAsViewer[json.RawMessage](r, questions, `{"action": "plan"}`)
	if denied := askAsViewer[query.PlanAnswer](r, questions, proposing(r, between(A, B, "deny"))); len(denied.Reach.Lost) == 0 {
		t.Fatalf("the proposed config was not planned: %+v", denied)
	}
	if diff := cmp.Diff(withoutTimes(before), withoutTimes(askAsViewer[json.RawMessage](r, questions, `{"action": "plan"}`))); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}

func TestAViewersLargeAnswerStaysOutOfTheLedger(t *testing.T) {
	r := rig.New(t)
	for i := range 100 {
		peer := r.VPC(B, 2*i, "peerage:allow", string(A))
		r.VPC(A, 2*i+1, "peerage:peer", peer.Ref())
	}
	questions := r.Questions(A, B, C)
	output := questions.Start(`{"action": "plan"}`)
	answer, err := steps.AnswerOf[query.PlanAnswer](t.Context(), output, questions.Answers)
	if output.Shelved == "" || err != nil || len(answer.Links) != 100 {
		t.Fatalf("shelved as %q, with %d links: %v", output.Shelved, len(answer.Links), err)
	}
	if items := r.DynamoDB().Items(r.Hub.Env.Config.Table); len(items) > 0 {
		t.Errorf("the ledger has %d items", len(items))
	}
}
