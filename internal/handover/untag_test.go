package handover_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
)

// allTags counts both sides of the connection, two attachments, their gateway's shares, and the subnet's share.
const allTags = 7

// connectEveryKind makes links that each lack something, so that any plan but a release's would change the network. It returns their config.
func (w *world) connectEveryKind() string {
	g := w.AddGateway(sandbox.GatewaySpec{Tables: []string{"prod"}, GroupReferences: true})
	config := fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: ["111111111111", "222222222222"]}}}}`, g.Ref())
	w.configure(config)
	for _, vpc := range w.VPCs() {
		vpc.Tag("peerage:transit", "core/prod")
		vpc.Subnets[0].Tag("peerage:attach", "true")
	}
	w.db.Subnets[0].Tag("peerage:share", "111111111111")
	w.connectByTag()
	w.app.AddTable()
	w.db.AddTable()
	w.wantTags(allTags)
	return config
}

func (w *world) wantTags(want int) {
	w.Helper()
	have := strings.Count(w.Snapshot(), `"`+network.LinkTag+`"=`)
	for _, share := range w.Shares() {
		if share.Tags()[network.LinkTag] != "" {
			have++
		}
	}
	if have != want {
		w.Errorf("%d resources have the link's tag, want %d", have, want)
	}
}

// wantReasons checks whether each released link says that its tag stays, and that those which do say why.
func (w *world) wantReasons(exports []handover.Export, stays bool, why string) {
	w.Helper()
	for _, e := range exports {
		record := w.record(handover.Target{Link: e.Link})
		if strings.HasPrefix(record.Reason, planner.TagStays) != stays || !strings.Contains(record.Reason, why) || record.Orders.Release {
			w.Errorf("%s is %s: %s", e.ID, record.State, record.Reason)
		}
	}
}

func TestAReleaseTakesItsTagsOffAndNothingElse(t *testing.T) {
	w := newWorld(t)
	w.connectEveryKind()
	before := w.Snapshot()
	exports := w.release()
	w.wantTags(0)
	w.wantReasons(exports, false, "")
	if after := w.Snapshot(); after != sandbox.WithoutLinkTags(before) {
		t.Errorf("the network was\n%s\nand is\n%s", before, after)
	}
	if hcl := handover.HCL(exports); strings.Contains(hcl, network.LinkTag) {
		t.Errorf("the Terraform has the tag:\n%s", hcl)
	}
}

func TestAReleaseBuildsNothingHoweverItsCallsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		ec2, ram     string
		times        int
		after, stays bool
	}{
		"the role may not":   {ec2: "UnauthorizedOperation", ram: "AccessDeniedException", stays: true},
		"stale for good":     {ec2: "IncorrectState", ram: "InvalidParameterException", stays: true},
		"stale once":         {ec2: "IncorrectState", ram: "InvalidParameterException", times: 1},
		"throttled":          {ec2: "RequestLimitExceeded", ram: "ThrottlingException", times: 2},
		"the answer is lost": {ec2: "InternalError", ram: "InternalError", times: 1, after: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.connectEveryKind()
			w.Fail(sandbox.Fault{Action: "DeleteTags", Code: c.ec2, Times: c.times, After: c.after})
			w.Fail(sandbox.Fault{Action: "UntagResource", Code: c.ram, Times: c.times, After: c.after})
			exports := w.release()
			if !c.stays {
				w.wantTags(0)
				w.wantReasons(exports, false, "")
				return
			}
			w.wantTags(allTags)
			w.wantReasons(exports, true, "peerage release")
		})
	}
}

func TestReleasingAgainTakesOffATagThatStayed(t *testing.T) {
	w := newWorld(t)
	config := w.connectEveryKind()
	w.configure(config + "\nmode: observe")
	exports := w.release()
	w.wantTags(allTags)
	w.wantReasons(exports, true, "observe")
	w.configure(config)
	for _, e := range exports {
		w.run(fmt.Sprintf(`{"action": "release", "link": %q}`, e.ID))
	}
	w.wantTags(0)
}

func TestAResourceThatIsGoneNeedsNoUntagging(t *testing.T) {
	w := newWorld(t)
	w.connectEveryKind()
	for _, change := range []link.Change{
		{Target: "pcx-0abc1234"},
		{Target: "tgw-attach-0abc1234"},
		{Target: "arn:aws:ram:us-east-1:111111111111:resource-share/0abc1234"},
	} {
		change.Resource = link.Resource{Type: link.Tags, Of: w.app.Place}
		change.Untag = network.Tags{network.LinkTag: "peering-0123456789ab"}
		if _, err := w.hub.Env.Cloud.Apply(t.Context(), "peering-0123456789ab", change, "token"); err != nil {
			t.Errorf("%s: %v", change.Target, err)
		}
	}
}

func TestAReadThatStillShowsTheTagRepeatsNoCall(t *testing.T) {
	w := newWorld(t)
	w.connectByTag()
	w.Stale = 10 * time.Second
	w.Clock.Advance(time.Minute)
	w.Before(func(c *sandbox.Call) error {
		c.Stale = w.Stale
		return nil
	})
	w.ResetCalls()
	w.run(fmt.Sprintf(`{"action": "release", "link": %q}`, link.Pair(w.app.Place, w.db.Place).ID()))
	if w.wantTags(0); w.Writes() != 2 {
		t.Errorf("%d writes, want one for each side", w.Writes())
	}
}

func TestAReleaseSaysWhereItCannotReachTheTag(t *testing.T) {
	t.Run("cannot be entered", func(t *testing.T) {
		w := newWorld(t)
		w.connectByTag()
		w.Clock.Advance(2 * time.Hour)
		w.Fail(sandbox.Fault{Action: "AssumeRole", Account: w.db.Account, Code: "AccessDenied"})
		w.wantReasons(w.release(), true, string(w.db.Account))
		w.wantTags(1)
	})
	t.Run("no longer managed", func(t *testing.T) {
		w := newWorld(t)
		w.connectByTag()
		w.hub.Env.Config.Accounts = w.hub.Env.Config.Accounts[:2]
		w.wantReasons(w.release(), true, "no longer managed")
		w.wantTags(1)
	})
}

func TestALinkThatCannotBeReadIsWithheldUnlessForced(t *testing.T) {
	w := newWorld(t)
	w.connectEveryKind()
	w.Fail(sandbox.Fault{Action: "DescribeVpcPeeringConnections", Account: w.db.Account, Code: "UnauthorizedOperation"})
	exports := w.export(query.All)
	for _, e := range exports {
		if unread := e.Link.Kind == link.Peering; e.Withheld != unread || (len(e.Resources) == 0) != unread {
			t.Errorf("%+v", e)
		}
	}
	if hcl := handover.HCL(exports); strings.Contains(hcl, `resource "aws_security_group_rule"`) {
		t.Errorf("a rule that the peering keeps is exported:\n%s", hcl)
	}
	forced := ask[query.HandoverAnswer](w, intent.ActionHandover, query.HandoverArgs{Release: query.All, Force: true}).Exports
	w.wantIn(handover.HCL(forced), `resource "aws_vpc_peering_connection"`, "left out: connection")
}

func TestALinkIsWithheldWhileItIsUnknownWhetherItsAccountIsManaged(t *testing.T) {
	w := newWorld(t)
	w.db.Subnets[0].Tag("peerage:share", "111111111111")
	w.run("{}")
	w.configure("organization: {id: o-ab12cd34ef}")
	w.hub.Env.Config.Accounts = nil
	w.Fail(sandbox.Fault{Action: "ListRoots", Code: "AccessDeniedException"})
	if exports := w.export(query.All); !exports[0].Withheld {
		t.Errorf("%+v", exports)
	}
}
