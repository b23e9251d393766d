package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

func orderOn(action string, id link.ID) string {
	return fmt.Sprintf(`{"action": %q, "link": %q}`, action, id)
}

// awaitingApproval has a pair that an approve rule holds back, and one event that has not been delivered.
func awaitingApproval(t *testing.T) (r *rig.Rig, a, b *sandbox.VPC, id link.ID) {
	r = rig.New(t)
	r.Configure(between(A, B, "approve"))
	a, b = r.Pair()
	r.Sweep()
	b.Tag("peerage:allow:more", string(C))
	return r, a, b, r.Expect(link.NeedsApproval, a)
}

func TestAnApproverApprovesAndRejects(t *testing.T) {
	r, a, b, id := awaitingApproval(t)
	approvals := r.Approvals()
	approvals.Start(orderOn("reject", id))
	r.Expect(link.Denied, a)

	output := approvals.Start(fmt.Sprintf(`{"action": "Approve", "link": %q, "by": "ana", "reason": "ticket \"42\""}`, id))
	r.ExpectJoined(a, b)
	history, err := r.Hub.Env.Ledger.History(t.Context(), id)
	r.Must(err)
	noted := slices.ContainsFunc(history, func(e link.Event) bool {
		return e.Order == "approve" && strings.Contains(e.By, "ana") && e.Reason == `ticket "42"`
	})
	if !noted || !slices.Equal(output.Links, []link.ID{id}) {
		t.Errorf("the output is %+v, and the history %+v", output, history)
	}

	approvals.Start(orderOn("reject", id)) // it rests on the approval, which can be taken back
	expectApart(r, a, b)
	r.ExpectQuiet()
}

func TestAnApproverSendsNothingElse(t *testing.T) {
	r, a, b, _ := awaitingApproval(t)
	approvals := r.Approvals()
	for _, input := range notQuestionsOrApprovals(r, a, b) {
		expectRefused(r, approvals, input)
	}
	expectRefused(r, approvals, `{"action": "plan"}`, "PeerageViewer")
	expectRefused(r, approvals, orderOn("approve", "peering-0123456789ab"), "there is no link")
}

// The definition alone has to keep an approver to approvals, whatever the function before it returns.
func TestTheApproversMachineWritesTheInputItself(t *testing.T) {
	r, a, b, id := awaitingApproval(t)
	approvals := r.Approvals()
	approvals.Machine.Functions[statemachine.QueryFunction] = func(_ context.Context, payload []byte) ([]byte, error) {
		action := "approve"
		if strings.Contains(string(payload), "pause") {
			action = "pause"
		}
		return fmt.Appendf(nil, `{"action": %q, "input": {"action": "pause", "link": %q, "by": "", "reason": "", "job": {"page": "p"}}}`, action, id), nil
	}
	if _, err := approvals.Try(orderOn("pause", id)); err == nil {
		t.Error("a pause got through")
	}
	approvals.Start(`{}`)
	r.ExpectJoined(a, b)
}

func TestAnApproverCannotDisconnectByRejecting(t *testing.T) {
	r, a, b := connected(t)
	id := r.Expect(link.Connected, a)
	approvals := r.Approvals()
	expectRefused(r, approvals, orderOn("reject", id), "would disconnect it", "PeerageOperator")
	approvals.Start(orderOn("approve", id)) // that covers only the ranges
	expectRefused(r, approvals, orderOn("reject", id), "would disconnect it")
	r.ExpectJoined(a, b)
}

func TestAnApproverCannotUndoADisconnect(t *testing.T) {
	for name, disconnect := range map[string]func(r *rig.Rig, a, b *sandbox.VPC){
		"by its pair": func(r *rig.Rig, a, b *sandbox.VPC) { r.OrderPair("disconnect", a, b) },
		"by its id":   func(r *rig.Rig, a, _ *sandbox.VPC) { r.Order("disconnect", r.Expect(link.Connected, a)) },
	} {
		t.Run(name, func(t *testing.T) {
			r, a, b := connected(t)
			disconnect(r, a, b)
			id := r.Expect(link.Denied, a)
			for _, action := range []string{"reject", "approve"} {
				expectRefused(r, r.Approvals(), orderOn(action, id), "an operator has disconnected it")
			}
			expectApart(r, a, b)
		})
	}
}

func TestAnApproverCannotLiftTheBrake(t *testing.T) {
	r := rig.New(t)
	r.Configure(between(A, B, "approve"), "maxRemovals: 1")
	a, b := r.Pair()
	other := r.VPC(A, 3, "peerage:peer", b.Ref())
	r.Sweep()
	approvals := r.Approvals()
	id := r.Expect(link.NeedsApproval, a)
	approvals.Start(orderOn("approve", id))
	approvals.Start(orderOn("approve", r.Expect(link.NeedsApproval, other)))
	a.Untag("peerage:peer")
	other.Untag("peerage:peer")
	r.Sweep()
	r.Expect(link.Blocked, a, "removal held")

	expectRefused(r, approvals, orderOn("reject", id), "the brake")
	approvals.Start(orderOn("approve", id))
	r.Expect(link.Blocked, a, "removal held")
	r.ExpectJoined(a, b)
}

func TestAnApproverCannotEndAPause(t *testing.T) {
	r, a, b, id := awaitingApproval(t)
	r.Order("pause", id)
	if _, err := r.Approvals().Try(orderOn("approve", id)); err == nil || !strings.Contains(err.Error(), "is paused") {
		t.Errorf("got %v", err)
	}
	expectApart(r, a, b)
}

func TestAnApprovalIsNeverOfWhatAPlanShowed(t *testing.T) {
	r, a, b, id := awaitingApproval(t)
	r.Must(a.AddBlock("8.8.0.0/16"))
	declared := fmt.Sprintf("peerings: [{requester: %s, accepter: %s}]", a.Ref(), b.Ref())
	input := proposing(r, between(A, B, "approve"), declared)
	if answer := askAsViewer[query.PlanAnswer](r, r.Questions(A, B, C), input); !strings.Contains(answer.Links[0].Reason, "8.8.0.0/16") {
		t.Fatalf("the plan does not show the new range: %+v", answer)
	}
	r.Start(input) // an operator's plan is no different
	r.Approvals().Start(orderOn("approve", id))
	r.ExpectJoined(a, b)
	expectRouted(r, b, "8.8.0.0/16", false)
}
