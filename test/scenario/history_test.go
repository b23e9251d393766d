package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func historySince(r *rig.Rig, since time.Time) []link.Event {
	r.T.Helper()
	listing, err := r.Hub.Env.Ledger.EverKnown(r.T.Context())
	r.Must(err)
	events, err := r.Hub.Env.Ledger.HistoryOf(r.T.Context(), listing.Records, since)
	r.Must(err)
	return events
}

// lastChange returns the newest change in the history that starts with a text, and its event.
func lastChange(r *rig.Rig, start string) (link.Detail, link.Event) {
	r.T.Helper()
	events := historySince(r, time.Time{})
	for _, e := range slices.Backward(events) {
		for _, change := range e.Changes {
			if strings.HasPrefix(change, start) {
				return e.DetailOf(change), e
			}
		}
	}
	r.T.Fatalf("the history has no %q: %+v", start, events)
	return link.Detail{}, link.Event{}
}

func expectBecause(r *rig.Rig, change, want string) {
	r.T.Helper()
	if detail, event := lastChange(r, change); !strings.Contains(detail.Because+" | "+event.Reason, want) {
		r.T.Errorf("%s is because %q, for the reason %q; want %q", change, detail.Because, event.Reason, want)
	}
}

func TestHistoryNamesTheTagOrRuleBehindEachChange(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	db := b.AddGroup("db")
	db.Tag("peerage:ingress:web", "5432 from "+string(a.ID))
	a.Tag("peerage:subnets", string(a.Subnets[1].ID+" "+a.Subnets[2].ID))
	r.Sweep()
	kept, dropped := a.Subnets[1], a.Subnets[2]
	expectBecause(r, "add rule", "peerage:ingress:web on "+b.At(db.ID).String())
	expectBecause(r, "add route "+string(kept.Table().ID), "peerage:subnets on "+a.String()+" picks the table")

	a.Tag("peerage:subnets", string(kept.ID))
	r.Sweep()
	expectBecause(r, "remove route "+string(dropped.Table().ID), "peerage:subnets on "+a.String()+" no longer picks")
	expectBecause(r, "remove route "+string(b.Main.ID), "peerage:subnets on "+a.String()+" no longer gives")
	expectBecause(r, "remove rule", "no peerage:ingress tag on "+b.At(db.ID).String())
	if _, event := lastChange(r, "remove rule"); event.Basis != "" {
		t.Errorf("a removal is said to be allowed by %s", event.Basis)
	}

	r.Configure(fmt.Sprintf(`policy: [{name: apart, between: ["%s", "%s"], effect: deny}]`, A, B))
	r.Sweep()
	expectBecause(r, "remove connection", `policy rule "apart"`)
}

func TestHistoryNamesTheSegmentBehindAGatewaysTables(t *testing.T) {
	w := newWAN(t)
	a := w.Spoke(A, rig.East, 1, "prod")
	w.Sweep()
	expectBecause(w.Rig, "add association", "segment core/prod of the config, which peerage:transit on "+a.String())
}

func callEvent(vpc *sandbox.VPC, name, caller, request string) string {
	return fmt.Sprintf(`{"source": "aws.ec2", "detail-type": "AWS API Call via CloudTrail", "account": %q, "region": %q,
		"detail": {"eventSource": "ec2.amazonaws.com", "eventName": %q, "userIdentity": {"arn": %q}, "requestParameters": %s}}`, vpc.Account, vpc.Region, name, caller, request)
}

func TestHistoryNamesAPersonOnlyForWhatTheyDid(t *testing.T) {
	const caller = "arn:aws:iam::111111111111:user/deployer"
	r := rig.New(t)
	a, b := r.Pair()
	r.Sweep()
	r.Clock.Advance(10 * time.Minute)
	began := r.Clock.Now()
	theirs, another := a.Subnets[1].Table(), a.Subnets[2].Table()
	theirs.DeleteRoute("10.2.0.0/16")
	another.DeleteRoute("10.2.0.0/16")
	b.AddGroup("db").Tag("peerage:ingress", "5432 from "+string(a.ID))
	r.Start(callEvent(a, "DeleteRoute", caller, fmt.Sprintf(`{"routeTableId": %q, "destinationCidrBlock": "10.2.0.0/16"}`, theirs.ID)))
	r.ExpectJoined(a, b)
	lastChange(r, "add rule")
	detail, _ := lastChange(r, "add route "+string(theirs.ID))
	all, err := json.Marshal(historySince(r, began))
	r.Must(err)
	if detail.By != caller || strings.Count(string(all), caller) != 1 {
		t.Errorf("the caller should be named for one route alone: %s", all)
	}
}

func TestATypedSenderIsMarkedAndKeptToTheLinkOfTheOrder(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Sweep()
	r.Clock.Advance(time.Minute)
	began := r.Clock.Now()
	b.Subnets[0].Use(b.AddTable())
	c := r.VPC(C, 3)
	r.Start(fmt.Sprintf(`{"requester": %q, "accepter": %q, "by": "on-call"}`, c.Ref(), b.Ref()))
	r.ExpectJoined(a, b) // the order has woken this link too
	for _, e := range historySince(r, began) {
		ordered := e.Link == link.Pair(b.Place, c.Place).ID()
		if (e.By == "on-call") != ordered || e.ByTyped != ordered {
			t.Errorf("of the link that was ordered: %t; %+v", ordered, e)
		}
	}
}

func TestHistoryHasEveryChangeWhoseAnswerWasLost(t *testing.T) {
	for action, change := range map[string]string{
		"CreateVpcPeeringConnection": "add connection", "AcceptVpcPeeringConnection": "accept connection", "CreateRoute": "add route",
		"AuthorizeSecurityGroupIngress": "add rule", "RevokeSecurityGroupIngress": "remove rule", "DeleteRoute": "remove route",
		"DeleteVpcPeeringConnection": "remove connection",
	} {
		t.Run(action, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			b.AddGroup("db").Tag("peerage:ingress", "5432 from "+string(a.ID))
			r.Fail(sandbox.Fault{Action: action, After: true, Times: 1})
			r.Sweep()
			r.Sweep()
			r.ExpectJoined(a, b)
			a.Untag("peerage:peer")
			r.Sweep()
			r.Expect(link.Removed, a)
			expectOneEntryForEachCall(r, action, change)
		})
	}
}

func expectOneEntryForEachCall(r *rig.Rig, action, change string) {
	r.T.Helper()
	entries, made := 0, 0
	events := historySince(r, time.Time{})
	for _, e := range events {
		for _, c := range e.Changes {
			if strings.HasPrefix(c, change) && e.DetailOf(c).Lost != link.Unconfirmed {
				entries++
			}
		}
	}
	for _, c := range r.Calls() {
		if c.Action == action && c.Performed {
			made++
		}
	}
	if action == "CreateVpcPeeringConnection" {
		made = min(made, 1) // AWS answers a repeated request with the same connection
	}
	if entries != made || made == 0 || len(r.Records()[0].Unanswered) > 0 {
		r.T.Errorf("%d calls were made, and the history has %d: %+v", made, entries, events)
	}
}

func TestHistoryHasTheChangesOfARunThatDied(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	routes := 0
	revive := r.Before(func(c *sandbox.Call) error {
		if routes == 2 {
			return sandbox.Error("InternalError", "the process is gone") // for the ledger too
		}
		if c.Action == "CreateRoute" {
			routes++
		}
		return nil
	})
	if run, err := r.Try("{}"); err == nil && run.Failed == 0 {
		t.Fatal("the run did not die")
	}
	revive()
	r.Clock.Advance(time.Hour)
	r.Sweep()
	r.ExpectJoined(a, b)
	expectOneEntryForEachCall(r, "CreateRoute", "add route")
	if !slices.ContainsFunc(historySince(r, time.Time{}), func(e link.Event) bool { return len(e.Details) == 2 && e.Details[0].Lost == link.Confirmed }) {
		t.Error("the two routes of the run that died are not marked")
	}
}

func TestHistoryOfAllReadsOnlyWhatIsRecentAndOutlivesRecords(t *testing.T) {
	r := rig.New(t)
	a, _ := r.Pair()
	r.Sweep()
	a.Untag("peerage:peer")
	r.Sweep()
	r.Clock.Advance(link.RemovedRetention + time.Hour)
	r.Sweep()
	if len(r.Records()) > 0 {
		t.Fatal(r.Status())
	}
	lastChange(r, "remove connection")

	r.ResetCalls()
	const listings = 32
	if events := historySince(r, r.Clock.Now().Add(-24*time.Hour)); len(events) > 0 || r.Count(sandbox.ServiceDynamoDB, "Query") != listings {
		t.Errorf("%d events in %d queries", len(events), r.Count(sandbox.ServiceDynamoDB, "Query"))
	}
}

func TestNamesReachMessagesAndARenameSendsNone(t *testing.T) {
	r := rig.New(t)
	r.Configure(wholeOrganization...)
	r.Account(B).Name = "data"
	b := r.VPC(B, 2, "Name", "db\nWhat led to this")
	a := r.VPC(A, 1, "peerage:peer", b.Ref(), "Name", "web")
	r.Sweep()
	if len(r.Messages) != 1 || !strings.Contains(r.Messages[0], "db?What led to this in data ("+b.String()+")") {
		t.Fatalf("the messages are %q", r.Messages)
	}
	r.ExpectQuiet()

	a.Tag("Name", "shop")
	b.Untag("Name")
	r.Account(B).Name = "warehouse"
	events := len(historySince(r, time.Time{}))
	run := r.Sweep()
	if names := r.Records()[0].Names; !maps.Equal(names, network.Names{string(a.ID): "shop"}) {
		t.Errorf("the ledger has the names %q", names)
	}
	if run.Started > 0 || len(r.Messages) > 1 || len(historySince(r, time.Time{})) > events {
		t.Errorf("a rename started %d links, or wrote history. The messages are %q", run.Started, r.Messages)
	}
	r.ExpectQuiet()
}
