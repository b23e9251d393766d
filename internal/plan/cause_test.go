package plan

import (
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func webChangedOU(h *hearing) {
	h.record.Memory.Units[0] = "before"
	h.Parties[0].UnitsKnown = true
}

func webInUnknownOU(h *hearing) {
	h.record.Memory.Units[0] = "before"
	h.Parties[0].UnitsKnown = false
}

func tagStands(h *hearing)   { h.TagStands = true }
func wasDeclared(h *hearing) { h.record.Memory.Wish = link.Wish{Declared: true} }
func dbLostItsName(h *hearing) {
	h.record.Memory.Selectors[1], _ = network.ParseSelector("Name=db")
}

func TestCauses(t *testing.T) {
	byWeb := func(ground string) Cause { return Cause{Ground: ground, Who: string(web.Account)} }
	byDB := func(ground string) Cause { return Cause{Ground: ground, Who: string(db.Account)} }
	byMove := func(ground string) Cause { return Cause{Ground: ground, Who: string(web.Account), Moved: true} }
	for name, tc := range map[string]struct {
		given edits
		want  []Cause
	}{
		"the asker untags":                         {edits{notAsked}, []Cause{byWeb("unasked")}},
		"the config gives its tag another meaning": {edits{notAsked, tagStands}, []Cause{ByConfig("unasked")}},
		"the peer stops matching the selector":     {edits{notAsked, dbLostItsName}, []Cause{byDB("unselected")}},
		"the owner untags":                         {edits{noConsent}, []Cause{byDB("no consent")}},
		"the asker leaves the OU that has consent": {edits{noConsent, webChangedOU}, []Cause{byMove("no consent")}},
		"a new deny rule":                          {edits{denyRule}, []Cause{ByConfig("denied")}},
		"a move under a deny rule":                 {edits{denyRule, webChangedOU}, []Cause{byMove("denied")}},
		"an unread OU is no move":                  {edits{denyRule, webInUnknownOU}, []Cause{ByConfig("denied")}},
		"an entry is deleted":                      {edits{wasDeclared, notAsked}, []Cause{ByConfig("undeclared")}},
		"an entry's selector stops matching":       {edits{wasDeclared, notAsked, dbLostItsName}, []Cause{byDB("unselected")}},
		"all at once, the most urgent first":       {edits{notAsked, noConsent, dbOff, denyRule}, []Cause{ByConfig("denied"), byDB("disabled"), byWeb("unasked"), byDB("no consent")}},
	} {
		check(t, name, judge(tc.given).Causes, tc.want)
	}
}

func TestChargeRemoval(t *testing.T) {
	const account = "111111111111"
	untagged := Cause{Ground: "unasked", Who: account}
	movedOut := Cause{Ground: "denied", Who: account, Moved: true}
	denied := ByConfig("denied")
	then := now.Add(-grace)
	held := link.Removal{Since: then, Cause: account, Held: 12, Grounds: []string{untagged.String()}}
	both := []string{untagged.String(), denied.String()}
	heldForBoth := link.Removal{Since: then, Cause: link.CauseConfig, Config: "old", Held: 12, Grounds: both}
	for name, tc := range map[string]struct {
		earlier *link.Removal
		causes  []Cause
		want    link.Removal
	}{
		"a tag":                           {nil, []Cause{untagged}, link.Removal{Since: now, Cause: account, Grounds: held.Grounds}},
		"a move":                          {nil, []Cause{movedOut}, link.Removal{Since: now, Cause: account, Moved: true, Grounds: []string{movedOut.String()}}},
		"the same ground stays held":      {&held, []Cause{untagged}, held},
		"a new ground lifts the hold":     {&held, []Cause{denied, untagged}, link.Removal{Since: then, Cause: link.CauseConfig, Config: "new", Grounds: both}},
		"another config lifts nothing":    {&heldForBoth, []Cause{denied, untagged}, heldForBoth},
		"an earlier release's hold stays": {&link.Removal{Since: then, Cause: account, Held: 12}, []Cause{untagged}, held},
	} {
		check(t, name, chargeRemoval(tc.earlier, tc.causes, "new", now), tc.want)
	}
}
