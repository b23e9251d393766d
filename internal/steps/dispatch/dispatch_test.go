package dispatch

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/steps"
)

var (
	web  = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("vpc-0aaa1111")
	db   = network.Scope{Account: "222222222222", Region: "us-east-1"}.At("vpc-0bbb2222")
	pair = link.Pair(web, db)
)

func TestOrdersAfter(t *testing.T) {
	const note = "ann: audit"
	shown := link.Shown{Segment: "core/prod"}
	whole := &link.Approval{Shown: shown}
	approved := link.Orders{Approval: whole, Retries: 1, Note: note}
	for name, tc := range map[string]struct {
		action       intent.Action
		state        link.State
		before, want link.Orders
	}{
		"pause":                              {intent.ActionPause, link.Connected, link.Orders{}, link.Orders{Paused: true}},
		"resume":                             {intent.ActionResume, link.Connected, link.Orders{Paused: true}, link.Orders{}},
		"release works while paused":         {intent.ActionRelease, link.Connected, link.Orders{Paused: true}, link.Orders{Paused: true, Release: true}},
		"reject ends an approval":            {intent.ActionReject, link.Connected, link.Orders{Approval: whole}, link.Orders{Rejected: true, Note: note}},
		"disconnect ends an approval":        {intent.ActionDisconnect, link.Connected, link.Orders{Approval: whole}, link.Orders{Disconnect: true, Note: note}},
		"connect undoes both":                {intent.ActionConnect, link.Denied, link.Orders{Rejected: true, Disconnect: true}, link.Orders{Retries: 1}},
		"approve covers what was shown":      {intent.ActionApprove, link.NeedsApproval, link.Orders{}, approved},
		"approve lifts a rejection":          {intent.ActionApprove, link.Denied, link.Orders{Rejected: true}, approved},
		"approve stops a removal":            {intent.ActionApprove, link.Removing, link.Orders{Disconnect: true}, approved},
		"approving again keeps it whole":     {intent.ActionApprove, link.Degraded, link.Orders{Approval: &link.Approval{}}, approved},
		"approve only retries a blocked one": {intent.ActionApprove, link.Blocked, link.Orders{}, link.Orders{Retries: 1}},
		"a link with consent goes on needing it": {
			intent.ActionApprove, link.Degraded, link.Orders{}, link.Orders{Approval: &link.Approval{Shown: shown, RangesOnly: true}, Retries: 1, Note: note},
		},
	} {
		record := &link.Record{Key: pair, State: tc.state, Orders: tc.before, Memory: link.Memory{Shown: shown}}
		got, err := ordersAfter(record, intent.Input{Action: tc.action, By: "ann", Reason: "audit"})
		if err != nil || !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s: got %+v with the approval %+v, %v", name, got, got.Approval, err)
		}
	}
}

func TestARefusedOrderSaysWhy(t *testing.T) {
	newer := link.Record{Key: link.Key{Kind: "vpn"}}
	for name, tc := range map[string]struct {
		action intent.Action
		record link.Record
		says   string
	}{
		"a paused link takes no order":    {intent.ActionDisconnect, link.Record{Key: pair, Orders: link.Orders{Paused: true}}, "peerage resume " + string(pair.ID())},
		"no approval beats a deny rule":   {intent.ActionApprove, link.Record{Key: pair, State: link.Denied}, "deny rule"},
		"a removed link is not approved":  {intent.ActionApprove, link.Record{Key: pair, State: link.Removed}, "nothing to approve"},
		"static routes follow the config": {intent.ActionDisconnect, link.Record{Key: link.StaticRoutes(db.At("tgw-0ccc3333"))}, "`routes`"},
		"a newer link is not released":    {intent.ActionRelease, newer, "Upgrade Peerage"},
	} {
		_, err := ordersAfter(&tc.record, intent.Input{Action: tc.action})
		if bad, ok := errors.AsType[*steps.BadInput](err); !ok || !strings.Contains(bad.Message, tc.says) {
			t.Errorf("%s: got %#v", name, err)
		}
	}
	for _, action := range []intent.Action{intent.ActionPause, intent.ActionResume} {
		if err := checkOrder(&newer, action); err != nil {
			t.Errorf("%s is safe for any link: %v", action, err)
		}
	}
}

func TestStatusValue(t *testing.T) {
	connected := []link.Entry{{Key: pair, State: link.Connected}}
	old := network.Tags{network.StatusTag: "waiting 0/1 0ld0ld00 not accepted"}
	for name, tc := range map[string]struct {
		tags         network.Tags
		links        []link.Entry
		digest, want string
	}{
		"a VPC that takes no part loses the tag": {old, nil, "0a1b2c3d", ""},
		"so does one that is switched off":       {network.Tags{"peerage:enabled": "false"}, nil, "0a1b2c3d", ""},
		"even while it has a link":               {network.Tags{"peerage:enabled": "false"}, connected, "0a1b2c3d", ""},
		"a stranger's wish gives no tag":         {nil, []link.Entry{{Key: pair, State: link.Denied, View: link.View{Bystander: true}}}, "0a1b2c3d", ""},
		"consent alone takes part":               {network.Tags{"peerage:allow": "222222222222"}, nil, "0a1b2c3d", "connected 0/0 0a1b2c3d"},
		"a new digest replaces the old":          {old, connected, "0a1b2c3d", "connected 1/1 0a1b2c3d"},
		"with none, the tag keeps its own":       {old, connected, "", "connected 1/1 0ld0ld00"},
		"a VPC that was never seen whole":        {nil, connected, "", "connected 1/1 -"},
	} {
		if got := statusValue(&config.Config{}, network.VPC{Place: web, Tags: tc.tags}, tc.links, tc.digest); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestOnlyAConnectionOfTheLinksKindCanBeAdopted(t *testing.T) {
	gateway := db.At("tgw-0ccc3333")
	for name, tc := range map[string]struct {
		id        network.ID
		key       link.Key
		misshapen bool
	}{
		"a peering":             {"pcx-0abc1234", pair, false},
		"an attachment":         {"tgw-attach-0abc1234", link.Attach(web, gateway), false},
		"the other kind's id":   {"tgw-attach-0abc1234", pair, true},
		"an id spelled oddly":   {"PCX-0ABC1234", pair, true},
		"no id":                 {"", pair, true},
		"a key that lacks ends": {"pcx-0abc1234", link.Key{Kind: link.Peering}, true},
		"a notice":              {"pcx-0abc1234", link.UnmetTag(link.Peering, web, "peer db"), true},
		"static routes":         {"tgw-attach-0abc1234", link.StaticRoutes(gateway), true},
		"a share":               {"pcx-0abc1234", link.SubnetShare(web, "subnet-0ddd4444", network.Principal{Account: db.Account}), true},
	} {
		if got := misshapen(handover.Target{ID: tc.id, Link: tc.key}); got != tc.misshapen {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyAChildExecutionNamesAPage(t *testing.T) {
	for name, tc := range map[string]struct{ input, want string }{
		"a child":                {`{"job": {"page": "p1"}}`, "p1"},
		"an event":               {`{"detail-type": "Tag Change on Resource", "job": {"page": "p1"}}`, ""},
		"a sweep":                {`{}`, ""},
		"a job with a bad field": {`{"job": {"page": "p1", "hold": "all"}}`, ""},
		"no JSON":                {`page`, ""},
	} {
		if got := originOf([]byte(tc.input)).Job.Page; got != tc.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAReadThatLacksANearMissIsStale(t *testing.T) {
	seen := sighting{Touched: plan.Touched{Found: true}, tags: network.Tags{"Name": "db"}}
	for key, want := range map[string]bool{"peerage:subnets": true, "peerage-subnets": true, "Owner": false} {
		if got := seen.contradicts(events.Hint{Tags: network.Tags{key: "x"}}); got != want {
			t.Errorf("%s: got %t", key, got)
		}
	}
}
