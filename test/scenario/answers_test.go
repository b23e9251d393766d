package scenario

import (
	"bytes"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func countAnswers(r *rig.Rig, code string) (n int) {
	for _, call := range r.Calls() {
		if call.Code == code {
			n++
		}
	}
	return n
}

func TestABareStatusLeavesNothingBehind(t *testing.T) {
	for _, l := range lateListings {
		for _, status := range []int{429, 503} {
			t.Run(fmt.Sprint(l.name, " ", status), func(t *testing.T) {
				s := l.start(t, 0)
				s.Fail(sandbox.Fault{Action: s.create, Status: status, After: true, Times: 1})
				s.Sweep()
				s.Expect(link.Connected, nil)
				s.expectNothingLeft()
			})
		}
	}
}

func TestAMeshWaitsForItsOwnPendingRequests(t *testing.T) {
	r := rig.With(t, sandbox.Options{KeepLog: true, RequestTime: 2 * time.Second})
	var earlier []string
	for n := range 30 {
		vpc := r.VPC([]network.Account{A, B}[n%2], n, "peerage:allow", string(A+" "+B))
		for i, refs := range slices.Collect(slices.Chunk(earlier, 5)) {
			vpc.Tag(fmt.Sprint("peerage:peer:", i), strings.Join(refs, " "))
		}
		earlier = append(earlier, vpc.Ref())
	}
	r.Sweep()
	if countAnswers(r, "OutstandingVpcPeeringConnectionLimitExceeded") == 0 {
		t.Fatal("the mesh never met the quota")
	}
	unconnected := slices.DeleteFunc(r.Records(), func(record *link.Record) bool { return record.State == link.Connected })
	if len(r.Peerings()) != 30*29/2 || len(unconnected) > 0 || len(r.Messages) > 0 {
		t.Fatalf("%d peerings, %d links not connected, %d messages", len(r.Peerings()), len(unconnected), len(r.Messages))
	}
}

func TestAGatewaysShareAdmitsOutsidersOnlyForAnOutsider(t *testing.T) {
	for _, invalidParameter := range []bool{false, true} {
		r, _ := withGateway(t, sandbox.GatewaySpec{})
		r.Quirks.OutsiderInvalidParameter = invalidParameter
		r.DenyOutsiderShares = true
		r.Account(B).Leave()
		insider, outsider := spoke(r, A, 1, "prod"), spoke(r, B, 2, "prod")
		r.Sweep()
		r.Expect(link.Connected, insider)
		r.Expect(link.Blocked, outsider, string(B), "outsider", "SCP")

		r.DenyOutsiderShares = false
		r.Sweep()
		r.ExpectJoined(insider, outsider)
		for _, share := range r.Shares() {
			if share.AdmitsOutsiders() != slices.Contains(share.Principals(), string(B)) {
				t.Errorf("the share with %v admits outsiders: %t", share.Principals(), share.AdmitsOutsiders())
			}
		}
	}
}

func TestARefusalThatIsNotAboutThePrincipalAdmitsNoOutsiders(t *testing.T) {
	for _, c := range []struct {
		lateListing
		code string
	}{{lateListings[0], "OperationNotPermittedException"}, {lateListings[2], "InvalidParameterException"}} {
		s := c.start(t, 0)
		s.Fail(sandbox.Fault{Action: "CreateResourceShare", Code: c.code, Times: 1})
		s.Sweep()
		s.Sweep()
		if onlyShare(s.Rig).AdmitsOutsiders() {
			t.Errorf("%s admits outsiders after %s", c.name, c.code)
		}
	}
}

func TestIncorrectStateOnAttachingIsTriedAgain(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	a := spoke(r, A, 1, "prod")
	mend := r.Fail(sandbox.Fault{Action: "CreateTransitGatewayVpcAttachment", Code: "IncorrectState"})
	r.Sweep()
	r.Expect(link.Blocked, a, "gateway is busy", "zone", string(a.Subnets[0].ID))
	mend()
	r.Fail(sandbox.Fault{Action: "CreateTransitGatewayVpcAttachment", Code: "IncorrectState", Times: 3})
	r.Sweep()
	r.Expect(link.Connected, a)
}

func TestAPeeringIsAcceptedAlthoughItCannotBeTagged(t *testing.T) {
	r := rig.New(t)
	var log bytes.Buffer
	r.Hub.Env.Cloud.Log = slog.New(slog.NewTextHandler(&log, nil))
	a, b := r.Pair()
	a.Untag("peerage:peer")
	before := r.Snapshot()
	a.Tag("peerage:peer", b.Ref())
	r.Account(B).Roles[sandbox.MemberRole] = sandbox.Role{Denied: []string{"CreateTags"}}
	r.Sweep()
	r.ExpectJoined(a, b)
	if !strings.Contains(log.String(), "cannot tag "+string(a.PeeringWith(b).ID)) {
		t.Errorf("the log is %q", &log)
	}
	a.Untag("peerage:peer")
	r.Sweep()
	r.ExpectNetwork(before)
}

func TestAnUntaggedPeeringThatCannotBeDeletedIsReported(t *testing.T) {
	r := rig.New(t)
	r.Configure(between(B, rig.Vendor, "allow"))
	b := r.VPC(B, 2, "peerage:allow", string(rig.Vendor))
	request, err := r.VPC(rig.Vendor, 9).Request(b)
	r.Must(err)
	r.Account(B).Roles[sandbox.MemberRole] = sandbox.Role{Denied: []string{"CreateTags", "DeleteVpcPeeringConnection"}}
	r.Sweep()
	r.Expect(link.Connected, b)
	if notes := r.Plan().Links[0].Notes; !slices.ContainsFunc(notes, func(n plan.Note) bool { return strings.Contains(n.Text, "lacks the tag") }) {
		t.Errorf("the plan's notes are %v", notes)
	}
	b.Untag("peerage:allow")
	r.Sweep()
	r.Expect(link.Blocked, b, string(request.ID), network.LinkTag, "cannot tag")

	r.Account(B).Roles[sandbox.MemberRole] = sandbox.Role{} // as the message advises
	r.Sweep()
	if request.State().Live() {
		t.Errorf("%s is still %s", request.ID, request.State())
	}
}

func TestARoleThatIsMadeAgainStopsNothing(t *testing.T) {
	for _, action := range []string{"DescribeVpcs", "CreateRoute", "CreateResourceShare", "the status tag"} {
		t.Run(action, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			a.Subnets[0].Tag("peerage:share", string(C))
			remade := false
			r.Before(func(c *sandbox.Call) error {
				due := c.Action == action || (action == "the status tag" && rig.IsStatusTag(c))
				if due && c.Account == A && !remade {
					remade = true
					r.Account(A).RemakeRole(sandbox.MemberRole)
				}
				return nil
			})
			run := r.Sweep()
			if countAnswers(r, "AuthFailure")+countAnswers(r, "UnrecognizedClientException") == 0 {
				t.Fatal("no session was refused")
			}
			r.ExpectJoined(a, b)
			if len(run.Problems) > 0 || len(r.Messages) > 0 || !strings.HasPrefix(a.Tags()[network.StatusTag], "connected 2/2") {
				t.Errorf("problems %q, messages %q, tags %v", run.Problems, r.Messages, a.Tags())
			}
		})
	}
}

func TestADisabledRegionCostsOneFreshSession(t *testing.T) {
	r := rig.New(t)
	r.Account(A).DisabledRegions = []network.Region{rig.West}
	for range 3 {
		if run := r.Sweep(); len(run.Problems) == 0 || !strings.Contains(run.Problems[0], "accounts[].regions") {
			t.Fatalf("the problems are %q", run.Problems)
		}
	}
	if entered := r.Count("", "AssumeRole"); entered != 4 {
		t.Errorf("three accounts were entered %d times, and only one of them should have been entered twice", entered)
	}

	// Once the region works, a refusal there is a reason to renew again.
	r.Account(A).DisabledRegions = nil
	r.Sweep()
	r.Fail(sandbox.Fault{Account: A, Region: rig.West, Code: "AuthFailure", Times: 1})
	if run := r.Sweep(); len(run.Problems) > 0 {
		t.Errorf("the problems are %q", run.Problems)
	}
}

func TestReadsThatMeetAVoidSessionTogetherEnterTheAccountOnce(t *testing.T) {
	r := rig.New(t)
	r.Sweep()
	r.ResetCalls()
	r.Account(A).RemakeRole(sandbox.MemberRole)
	if run := r.Sweep(); len(run.Problems) > 0 || r.Count("", "AssumeRole") != 1 || countAnswers(r, "AuthFailure") < 2 {
		t.Errorf("problems %q after the calls %v", run.Problems, r.Calls())
	}
}

func TestTheLogHasWhatAReasonLeavesOut(t *testing.T) {
	for action, line := range map[string]string{
		"AssumeRole": "account not entered", "DescribeRouteTables": "not read", "CreateRoute": "not changed", "TransactWriteItems": "step failed",
	} {
		r := rig.New(t)
		var log bytes.Buffer
		r.Hub.Env.Log = slog.New(slog.NewTextHandler(&log, nil))
		r.Hub.Env.Cloud.Log = r.Hub.Env.Log
		r.Pair()
		r.Fail(sandbox.Fault{Action: action, Code: "AccessDenied"})
		_, err := r.Try("{}")
		r.Must(err)
		if !regexp.MustCompile(line + `.* aws.error=.*a simulated fault in ` + action).Match(log.Bytes()) {
			t.Errorf("after a failure of %s, the log is %s", action, &log)
		}
	}
}

func TestARouteWhoseAnswerWasLostIsConfirmedThoughItIsOnlyKept(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.OnEvent(nil)
	a.Tag("peerage:cidrs", "10.1.0.0/17")
	b.Main.AddRoute("10.1.0.0/16", "nat-0abc1234")
	r.After(func(c *sandbox.Call) error {
		if route, is := c.Input.(*ec2.CreateRouteInput); !is || *route.RouteTableId != string(b.Main.ID) || a.Tags()["peerage:cidrs"] == "" {
			return nil
		}
		a.Untag("peerage:cidrs") // the wider route cannot be made in that table, so the narrow one stays
		return sandbox.BareStatus(503)
	})
	r.Sweep()
	record, err := r.Hub.Env.Ledger.Record(t.Context(), r.Expect(link.Degraded, a))
	r.Must(err)
	claim, found := list.Find(record.Claims, func(c link.Claim) bool { return c.Type == link.Route && c.In == b.Main.ID })
	if !found || claim.Stage != link.Made {
		t.Errorf("the claim on the narrow route is %q", claim.Stage)
	}
}
