package plan

import (
	"errors"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

var agreed = link.Wish{Asks: [2]bool{true, false}, Consents: [2]bool{false, true}}

// hearing is what Judge is given. It starts as a live link that web asks for and db consents to.
type hearing struct {
	Request
	record *link.Record
	rules  []config.Rule
}

type edits []func(*hearing)

func judge(changes edits) Verdict {
	w := worldWith()
	h := hearing{record: owning(made(connection, "pcx-1")), Request: Request{
		Parties: [2]world.End{w.End(web), w.End(db)}, Asks: [2]policy.Maybe{policy.Yes, policy.No}, Consents: [2]policy.Maybe{policy.No, policy.Yes},
		Consent: "peerage:allow on db", HowToConsent: "tag db", ConsentByTag: true,
	}}
	h.record.Memory = link.Memory{Wish: agreed, Managed: [2]bool{true, true}}
	for _, change := range changes {
		change(&h)
	}
	w.Config.Policy = h.rules
	return NewBuilder(w, h.record, Options{}).Judge(h.Request)
}

func isNew(h *hearing)           { h.record = owning() }
func ownsNothing(h *hearing)     { h.record.Claims = nil }
func notAsked(h *hearing)        { h.Asks[0] = policy.No }
func noConsent(h *hearing)       { h.Consents[1] = policy.No }
func declared(h *hearing)        { h.Declared = policy.Yes }
func consentByConfig(h *hearing) { h.ConsentByTag = false }
func moved(h *hearing)           { h.Moved = true }
func noTraffic(h *hearing)       { h.NoTraffic = true }
func dbDeleted(h *hearing)       { h.Parties[1].Gone = "db is gone" }
func gatewayDeleted(h *hearing)  { h.Gone = "the gateway is gone" }
func dbLeft(h *hearing)          { h.Parties[1].Managed = false }
func dbFails(h *hearing)         { h.Parties[1].Err = errors.New("cannot tell") }
func webOff(h *hearing)          { h.Parties[0].Tags.Disabled = true }
func dbOff(h *hearing)           { h.Parties[1].Tags.Disabled = true }
func configOff(h *hearing)       { h.Disabled = "enabled: false" }
func indirectDeny(h *hearing)    { h.Paths.MustClose = "it would reach prod" }
func rejected(h *hearing)        { h.record.Orders = link.Orders{Rejected: true, Note: "ann"} }
func disconnected(h *hearing)    { h.record.Orders.Disconnect = true }
func approved(h *hearing)        { h.record.Orders = link.Orders{Approval: &link.Approval{}, Note: "ann"} }
func rangesApproved(h *hearing)  { h.record.Orders.Approval = &link.Approval{RangesOnly: true} }
func showsSegment(h *hearing)    { h.Shown.Segment = "core/prod" }
func beingRemoved(h *hearing)    { h.record.Memory.Removal = &link.Removal{Since: now} }
func placed(h *hearing)          { h.record.Memory.Placement = &link.Placement{Segment: "core/dev"} }

func inheritedPath(h *hearing) { h.Paths.Inherited = "it joins prod" }
func opensPath(h *hearing)     { h.Paths.MustNotOpen = "it would join prod" }
func pathsUnread(h *hearing)   { h.Paths.Incomplete = true }

func webUnread(h *hearing) {
	h.Asks[0] = policy.Unknown
	h.Unsure = append(h.Unsure, "cannot read web")
}

func dbUnread(h *hearing) {
	h.Consents[1] = policy.Unknown
	h.Unsure = append(h.Unsure, "cannot read db")
}

func ruleOn(who network.Principal, effect config.Effect) func(*hearing) {
	return func(h *hearing) {
		h.rules = append(h.rules, config.Rule{Effect: effect, Between: [2][]network.Principal{{who}, {{Anyone: true}}}})
	}
}

var (
	allowRule   = ruleOn(network.Principal{Account: web.Account}, config.Allow)
	approveRule = ruleOn(network.Principal{Account: web.Account}, config.Approve)
	denyRule    = ruleOn(network.Principal{Account: web.Account}, config.Deny)
	denyAnOU    = ruleOn(network.Principal{Unit: "ou-ab12-22222222"}, config.Deny)
)

func TestJudgeAdmits(t *testing.T) {
	for name, tc := range map[string]struct {
		given edits
		basis string
	}{
		"one asks and the other consents":      {edits{isNew}, "peerage:allow on db"},
		"a declaration needs no tags":          {edits{notAsked, noConsent, declared}, "an operator's declaration"},
		"an allow rule stands in for consent":  {edits{noConsent, allowRule}, "policy rule 1"},
		"an approval meets an approve rule":    {edits{approveRule, approved}, "an operator's approval (ann)"},
		"an unknown answer that is not needed": {edits{dbUnread, allowRule}, "policy rule 1"},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(tc.given)
			check(t, "action", v.Action, Admit)
			check(t, "basis", v.Memory.Basis, tc.basis)
		})
	}
}

func TestJudgeFreezes(t *testing.T) {
	for name, tc := range map[string]struct {
		given edits
		state link.State
		says  string
	}{
		"the asker cannot be read":                     {edits{webUnread}, link.Blocked, "cannot read web"},
		"the consent cannot be read":                   {edits{dbUnread}, link.Blocked, "cannot read db"},
		"a new link is not told that it lacks consent": {edits{isNew, dbUnread}, link.Blocked, "cannot read db"},
		"a deny rule names an unknown OU":              {edits{denyAnOU}, link.Blocked, "policy rule 1 names an OU"},
		"an account left, and its tags with it":        {edits{dbLeft, noConsent}, link.Blocked, "peerage release " + string(pair.ID())},
		"an account left a declared link":              {edits{dbLeft, declared}, link.Blocked, "no longer managed"},
		"a tag went that the link does not need":       {edits{dbLeft, declared, notAsked}, link.Blocked, "no longer managed"},
		"it is unknown whether an account left":        {edits{dbLeft, dbFails}, link.Blocked, "cannot tell"},
		"an earlier release let the path open":         {edits{inheritedPath}, link.Blocked, "peerage disconnect " + string(pair.ID())},
		"a live link would open a denied path":         {edits{opensPath}, link.Blocked, "stays as it is"},
		"a new approve rule does not cut a link":       {edits{approveRule}, link.NeedsApproval, "peerage approve " + string(pair.ID())},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(tc.given)
			check(t, "action", v.Action, Freeze)
			check(t, "state", v.State, tc.state)
			check(t, v.Reason+" has "+tc.says, strings.Contains(v.Reason, tc.says), true)
		})
	}
}

// The grace and the brake follow "How links are removed" in docs/operating.md.
func TestJudgeWithdraws(t *testing.T) {
	type skips struct{ Grace, Brake bool }
	afterGrace := skips{}
	atOnce := skips{Grace: true}
	unbraked := skips{Grace: true, Brake: true}
	const byWeb, byDB, byConfig = "111111111111", "222222222222", link.CauseConfig
	for name, tc := range map[string]struct {
		given edits
		state link.State
		cause string
		skips skips
		says  string
	}{
		"a VPC is deleted":                  {edits{dbDeleted, dbLeft}, link.Removed, "", unbraked, "db is gone"},
		"the gateway is deleted":            {edits{gatewayDeleted}, link.Removed, "", unbraked, "gateway is gone"},
		"the config switches it off":        {edits{configOff}, link.Removed, byConfig, atOnce, "enabled: false"},
		"the asker switches off":            {edits{webOff}, link.Removed, byWeb, atOnce, web.String()},
		"the one asked switches off":        {edits{dbOff}, link.Waiting, byDB, atOnce, db.String()},
		"both switch off":                   {edits{webOff, dbOff}, link.Removed, byWeb, atOnce, db.String()},
		"rejected while asked for":          {edits{rejected}, link.Denied, "", unbraked, "(ann). To allow it again"},
		"disconnected and not asked for":    {edits{disconnected, notAsked}, link.Removed, "", unbraked, "disconnected"},
		"disconnected after a party left":   {edits{disconnected, dbLeft}, link.Denied, "", unbraked, "disconnected"},
		"a deny rule beats an approval":     {edits{denyRule, approved}, link.Denied, byConfig, atOnce, "policy rule 1 denies"},
		"a deny rule needs no read":         {edits{denyRule, webUnread}, link.Denied, byConfig, atOnce, "denies"},
		"denied and not asked for":          {edits{denyRule, notAsked}, link.Removed, byConfig, atOnce, "denies"},
		"it would get round a deny rule":    {edits{indirectDeny}, link.Denied, byConfig, atOnce, "it would reach prod"},
		"a new link would open a path":      {edits{isNew, opensPath}, link.Denied, byConfig, atOnce, "it would join prod"},
		"the wish is gone":                  {edits{notAsked}, link.Removed, byWeb, afterGrace, "nothing asks"},
		"an approval is no wish":            {edits{notAsked, approved}, link.Removed, byWeb, afterGrace, "nothing asks"},
		"the owner who stayed stops asking": {edits{notAsked, dbLeft}, link.Removed, byWeb, afterGrace, "nothing asks"},
		"the wish and connection are gone":  {edits{notAsked, noTraffic}, link.Removed, byWeb, unbraked, "nothing asks"},
		"the consent is gone":               {edits{noConsent}, link.NeedsApproval, byDB, afterGrace, "tag db"},
		"the config's consent is gone":      {edits{noConsent, consentByConfig}, link.NeedsApproval, byConfig, afterGrace, "tag db"},
		"lost consent needs no other read":  {edits{noConsent, webUnread}, link.NeedsApproval, byDB, afterGrace, "tag db"},
		"approved ranges are no consent":    {edits{noConsent, rangesApproved}, link.NeedsApproval, byDB, afterGrace, "tag db"},
		"approved for another segment":      {edits{noConsent, approved, showsSegment}, link.NeedsApproval, byDB, afterGrace, "tag db"},
		"an empty link's party left":        {edits{ownsNothing, dbLeft}, link.NeedsApproval, byConfig, afterGrace, "tag db"},
		"moved to where approval is needed": {edits{approveRule, moved}, link.NeedsApproval, byWeb, afterGrace, "policy rule 1 needs"},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(tc.given)
			check(t, "action", v.Action, Withdraw)
			check(t, "state", v.State, tc.state)
			if !tc.skips.Brake { // only the brake asks for the cause
				check(t, "cause", v.Causes[0].Who, tc.cause)
			}
			check(t, "skips", skips{v.SkipGrace, v.SkipBrake}, tc.skips)
			check(t, v.Reason+" has "+tc.says, strings.Contains(v.Reason, tc.says), true)
		})
	}
}

func TestJudgeRemembers(t *testing.T) {
	both := [2]bool{true, true}
	shown := link.Shown{Segment: "core/prod"}
	removal := &link.Removal{Since: now}
	for name, tc := range map[string]struct {
		given edits
		want  link.Memory
	}{
		"who agreed to a new link":             {edits{isNew}, link.Memory{Wish: agreed, Managed: both, Basis: "peerage:allow on db"}},
		"that an external party is external":   {edits{isNew, dbLeft, approved}, link.Memory{Wish: agreed, Managed: [2]bool{true, false}, Basis: "an operator's approval (ann)"}},
		"an unread answer as it was":           {edits{dbUnread, allowRule}, link.Memory{Wish: agreed, Managed: both, Basis: "policy rule 1"}},
		"no removal once the tag is back":      {edits{beingRemoved}, link.Memory{Wish: agreed, Managed: both, Basis: "peerage:allow on db"}},
		"everything while a side is unread":    {edits{beingRemoved, dbUnread, dbFails}, link.Memory{Wish: agreed, Managed: both, Removal: removal}},
		"no removal once a bad tag may ask":    {edits{beingRemoved, dbUnread}, link.Memory{Wish: agreed, Managed: both}},
		"the old wish while it owns something": {edits{noConsent, showsSegment}, link.Memory{Wish: agreed, Managed: both, Shown: shown}},
		"today's wish once it owns nothing":    {edits{noConsent, ownsNothing}, link.Memory{Wish: link.Wish{Asks: agreed.Asks}, Managed: both}},
		"no placement after its removal":       {edits{placed, beingRemoved, ownsNothing, dbUnread}, link.Memory{Wish: agreed, Managed: both}},
		"what an approval would cover":         {edits{approveRule, showsSegment, beingRemoved}, link.Memory{Wish: agreed, Managed: both, Shown: shown}},
	} {
		got := judge(tc.given).Memory
		got.JudgedByPackets = false // it and Consented have tests of their own
		got.Units = [2]string{}
		got.Shown.Consented = false
		check(t, name, got, tc.want)
	}
	check(t, "a withdrawal says who still asks", judge(edits{noConsent}).Wish, link.Wish{Asks: agreed.Asks})
}

func TestALinkCountsAsJudgedByPacketsOnceFoundInOrder(t *testing.T) {
	for name, tc := range map[string]struct {
		given edits
		want  bool
	}{
		"a new link":                      {edits{isNew}, true},
		"a live link in order":            {nil, true},
		"a live link with an old path":    {edits{inheritedPath}, false},
		"a live link with an unread path": {edits{pathsUnread}, false},
	} {
		check(t, name, judge(tc.given).Memory.JudgedByPackets, tc.want)
	}
}

func TestALinkShowsWhetherItHasConsent(t *testing.T) {
	check(t, "with consent", judge(edits{approveRule}).Memory.Shown.Consented, true)
	check(t, "without", judge(edits{approveRule, noConsent}).Memory.Shown.Consented, false)
}
