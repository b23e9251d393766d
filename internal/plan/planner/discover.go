package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// AskedBy returns the links that a VPC asks for or is asked for, and a notice for each bad tag
// on it, its subnets or its groups. An error says that a read failed, so that some may be missing.
func AskedBy(w world.World, at network.Place) ([]plan.Found, error) {
	vpc := w.End(at)
	if !vpc.Reachable() || vpc.Tags.Disabled {
		return nil, vpc.Err
	}
	found, firstErr := badTags(w, vpc)
	for _, info := range link.Kinds {
		more, err := kinds[info.Kind].AskedBy(w, vpc)
		found = append(found, more...)
		firstErr = cmp.Or(firstErr, err)
	}
	return found, firstErr
}

func badTags(w world.World, vpc world.End) ([]plan.Found, error) {
	var notices []plan.Found
	report := func(on network.ID, problems []intent.Problem) {
		for _, problem := range problems {
			if on != vpc.ID && isCopied(problem, vpc.Tags.Problems) {
				continue
			}
			key := link.BadTag(vpc.Place, on, problem.Source)
			notices = append(notices, plan.Notice(key, link.Blocked, world.BadTag(vpc.At(on), problem).Error()))
		}
	}
	report(vpc.ID, vpc.Tags.Problems)
	subnets, subnetsErr := w.Facts.Subnets(vpc.Place)
	for _, subnet := range subnets {
		report(subnet.ID, intent.ParseSubnet(subnet.Tags).Problems)
	}
	groups, groupsErr := w.Facts.Groups(vpc.Place)
	for _, group := range groups {
		report(group.ID, intent.ParseGroup(group.Tags).Problems)
	}
	return append(notices, strayTags(w, vpc)...), cmp.Or(subnetsErr, groupsErr)
}

// isCopied reports whether a bad tag of a subnet or group is an unknown key that is reported on the VPC already.
func isCopied(problem intent.Problem, ofVPC []intent.Problem) bool {
	return problem.Name == intent.NameUnknown && slices.ContainsFunc(ofVPC, func(p intent.Problem) bool { return p.Key == problem.Key })
}

// StrayTags returns a notice for each VPC key that is on a VPC's subnets or groups, and not on the VPC.
// A link's own run looks for such keys only if the ledger has the notice, so the notice has to run first.
func StrayTags(w world.World, at network.Place) []plan.Found {
	vpc := w.End(at)
	if !vpc.Reachable() || vpc.Tags.Disabled {
		return nil
	}
	return strayTags(w, vpc)
}

func strayTags(w world.World, vpc world.End) []plan.Found {
	var notices []plan.Found
	strays, _ := w.Strays(vpc) // badTags returns the failed reads
	for _, stray := range strays {
		state := link.Degraded
		if stray.Narrows {
			state = link.Blocked
		}
		notices = append(notices, plan.Notice(link.StrayTag(vpc.Place, stray.Source), state, world.BadTag(vpc.Place, stray.Problem).Error()))
	}
	return notices
}

// Declared returns the links that the config and manual starts ask for.
// Given a VPC, it leaves out those that an event in that VPC cannot change.
func Declared(w world.World, only *network.VPC) []plan.Found {
	var found []plan.Found
	for _, info := range link.Kinds {
		found = append(found, kinds[info.Kind].Declared(w, only)...)
	}
	if only == nil {
		found = append(found, policySlips(w)...)
		found = append(found, exclusionSlips(w)...)
	}
	return found
}

// policySlips returns a notice for each rule that names an OU which does not exist.
func policySlips(w world.World) []plan.Found {
	var notices []plan.Found
	for _, rule := range w.Policy() {
		for _, unit := range rule.Missing {
			key := link.UnmetDeclaration(link.Peering, fmt.Sprintf("policy for %s", unit))
			notices = append(notices, plan.Notice(key, link.Blocked, w.WhyUnsure(rule)))
		}
	}
	return notices
}

// exclusionSlips returns a notice for each OU in `organization.exclude` that does not exist, since the accounts that were meant stay managed.
func exclusionSlips(w world.World) []plan.Found {
	if w.Config.Organization == nil {
		return nil
	}
	org, err := w.Facts.Organization()
	var notices []plan.Found
	for _, excluded := range w.Config.Organization.Exclude {
		if err == nil && excluded.Unit != "" && !org.Has(excluded.Unit) {
			key := link.UnmetDeclaration(link.Peering, fmt.Sprintf("exclusion of %s", excluded.Unit))
			why := fmt.Sprintf("organization.exclude names %s, which organization %s does not have, so it leaves no account out. Correct it, or take it out", excluded.Unit, org.ID)
			notices = append(notices, plan.Notice(key, link.Blocked, why))
		}
	}
	return notices
}

// TouchedBy returns what an event about a connection, an attachment or the like concerns.
func TouchedBy(w world.World, resource network.Place) plan.Touched {
	var all plan.Touched
	for _, info := range link.Kinds {
		all.Add(kinds[info.Kind].TouchedBy(w, resource))
	}
	return all
}

// noticeOutcome says how a notice stands. It lasts as long as the search that made it still finds it.
func noticeOutcome(w world.World, record *link.Record) plan.Outcome {
	found, err := searchAgain(w, record.Key)
	if notice, stillFound := list.Find(found, func(f plan.Found) bool { return f.Key.Same(record.Key) }); stillFound {
		return notice.Outcome
	}
	if err != nil && record.State != link.Removed {
		return plan.Outcome{State: link.Blocked, Reason: err.Error()}
	}
	return plan.Outcome{State: link.Removed, Reason: "no longer applies"}
}

func searchAgain(w world.World, notice link.Key) ([]plan.Found, error) {
	if notice.Form == link.FormUnmetDeclaration {
		return Declared(w, nil), nil
	}
	return AskedBy(w, notice.VPC())
}
