package doctor

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/evidence"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

const (
	checkZones       = "zone permissions"
	checkViewerZones = "zone permissions, for viewers"
	checkZoneEvents  = "zone events"

	waitsForSweep = "so changes to this account's hosted zones wait for the sweep"
)

// ZoneAccess judges the member role's reads of Route 53.
func ZoneAccess(account network.Account, probes []evidence.Probe) Finding {
	return zoneAccess(checkZones, account, "member-role-"+string(account)+".json", probes)
}

// ViewerZoneAccess is ZoneAccess for the role that viewers' questions assume.
func ViewerZoneAccess(account network.Account, probes []evidence.Probe) Finding {
	return zoneAccess(checkViewerZones, account, "member-role-"+string(account)+"-viewer.json", probes)
}

// zoneAccess takes the name of the template that the account has if the config gives it its own role.
func zoneAccess(check string, account network.Account, ownTemplate string, probes []evidence.Probe) Finding {
	f := permissionsIn(evidence.Zones, worstOfEach(probes))
	f.Check = check
	f.scope = network.Global(account)
	switch {
	case f.Outcome == Passed:
		f.Detail = "Route 53 allows the reads"
	case f.Outcome == Failed && !slices.ContainsFunc(probes, wasAllowed):
		f.Detail += ". The role is from a release without hosted zones, unless an SCP or a permissions boundary denies Route 53"
		f.Fix = "deploy the role again: make deploy; where StackSets do not reach, make synth and deploy cdk.out/templates/member-role.json, or " +
			ownTemplate + " if the account has its own `role`, `via` or `externalId`. Until then only what concerns zones is held up"
	}
	return f
}

func wasAllowed(p evidence.Probe) bool { return p.Skipped == "" && p.Refusal == nil }

// worstOfEach keeps one probe of each action, since an action is tried on several zones.
func worstOfEach(probes []evidence.Probe) []evidence.Probe {
	var kept []evidence.Probe
	for _, p := range probes {
		i := slices.IndexFunc(kept, func(other evidence.Probe) bool { return other.Action == p.Action })
		denied := p.Refusal != nil && p.Refusal.Denied
		switch {
		case i < 0:
			kept = append(kept, p)
		case denied || wasAllowed(kept[i]):
			kept[i] = p
		}
	}
	return kept
}

// ZoneWrites is all that can be said of the permission to associate.
func ZoneWrites() Finding {
	return Finding{Check: "zone permissions to write", Outcome: Unchecked, Detail: "Route 53 has no dry run, so authorizing, associating and disassociating were not tried"}
}

// ZoneLinksUnread says that the accounts which only a link names for zones are not known.
func ZoneLinksUnread(err error) Finding {
	return Finding{Check: "zone links", Outcome: Unchecked, Detail: "the ledger could not be read, so Route 53 was tried only where a tag or the config names an account: " + err.Error()}
}

// ZoneEvents judges whether Route 53's events reach the hub from an account that is named for zones. `rules` are those of the region that records them.
func ZoneEvents(c *config.Config, account network.Account, rules []evidence.Rule) Finding {
	region := c.Hub.Region.Global()
	f := Finding{Check: checkZoneEvents, Outcome: Unchecked}
	want, _ := list.Find(events.Rules(), func(r events.Rule) bool { return r.Name == events.ZoneRule })
	rule, read := list.Find(rules, func(r evidence.Rule) bool { return r.Name == events.ZoneRule })
	fault := ruleFault(rule, want, busOf(c.Hub))
	switch {
	case !slices.Contains(c.RegionsOf(account), region): // that is the operator's choice, and so no failure
		f.Detail = fmt.Sprintf("Route 53 records its calls only in %s, which is not among the managed regions, %s", region, waitsForSweep)
		f.Fix = fmt.Sprintf("if that is too slow, add %s to `regions`, and to the account's own if it has any. Then: make deploy", region)
	case !read:
		f.Detail = fmt.Sprintf("%s could not be read", region)
	case rule.Unread != nil:
		f = unread(checkZoneEvents, *rule.Unread)
	case fault != "":
		f.Outcome = Failed
		f.Detail = fmt.Sprintf("in %s, the rule %s %s, %s", region, want.Name, fault, waitsForSweep)
		f.Fix = fmt.Sprintf("make deploy; where StackSets do not reach, deploy cdk.out/templates/member-forwarding.json again in %s", region)
	default:
		f.Outcome = Passed
	}
	f.scope = network.Global(account)
	return f
}
