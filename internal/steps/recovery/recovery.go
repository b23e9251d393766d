// Package recovery rebuilds a lost, restored or damaged ledger from the tags that Peerage puts on what it makes.
//
// It finds the links that have something tagged (find.go), has the planner work out each one's claims, and writes
// those straight into the records (write.go). It starts no link's run, so it cannot change a network.
package recovery

import (
	"context"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
)

// Args narrow or widen a recovery.
type Args struct {
	// Accounts, if given, are the only ones that are searched for tags.
	Accounts []network.Account `json:"accounts,omitempty"`
	// StaticRoutes claims the config's static routes even where nothing shows that the ledger has lost them.
	StaticRoutes bool `json:"staticRoutes,omitempty"`
}

// Report is what a recovery did, or would do.
type Report struct {
	Applied bool `json:"applied"`
	// Links are those that get claims.
	Links []Link `json:"links"`
	// Damaged are the ledger's items that cannot be read, and are discarded.
	Damaged []string `json:"damaged,omitempty"`
	// Unclaimed needs a person. Notes are left alone, and need none.
	Unclaimed []planner.Leftover `json:"unclaimed,omitempty"`
	Notes     []planner.Leftover `json:"notes,omitempty"`
	// Problems are the reads that failed, so that something may be missing.
	Problems []string `json:"problems,omitempty"`
	// NotRecovered says what no recovery brings back.
	NotRecovered string `json:"notRecovered"`
}

// Link is one link's part of a Report.
type Link struct {
	ID     link.ID  `json:"id"`
	Key    link.Key `json:"link"`
	Claims []string `json:"claims"`
	// Next is what the next sweep will change.
	Next []string `json:"next,omitempty"`
}

const notRecovered = "Operators' orders and manual starts that the ledger has lost are gone: approvals, rejections, disconnects, pauses, " +
	"adoptions and `peerage connect`. Give them again, and check `peerage plan`, before Peerage changes anything."

// Preview answers what Apply would do. It writes nothing.
func Preview(ctx context.Context, inv *steps.Invocation, args Args) (Report, error) {
	found, err := find(ctx, inv, args)
	if err != nil {
		return Report{}, err
	}
	return found.report(inv), nil
}

// Apply runs the Sweep state for an input whose action is recover.
func Apply(ctx context.Context, env *steps.Env, call steps.Call) (steps.Run, error) {
	return steps.Invoke(ctx, env, call, apply)
}

func apply(ctx context.Context, inv *steps.Invocation) error {
	in, err := inv.ParseInput()
	if err != nil {
		return err
	}
	args, err := steps.ArgsOf[Args](in)
	if err != nil {
		return err
	}
	inv.Input = nil
	if inv.Config.Organization != nil {
		last, _ := inv.Ledger.Snapshot(ctx) // a restored one is out of date, and there may be none
		inv.UseOrganization(inv.ReadOrganization(ctx, last))
	}
	found, err := find(ctx, inv, args)
	if err != nil {
		return err
	}
	if err := found.write(ctx, inv, in.Reason); err != nil {
		return err
	}
	report := found.report(inv)
	report.Applied = true
	return steps.Respond(ctx, inv, report)
}

func (f *findings) report(inv *steps.Invocation) Report {
	inv.ReportFailedReads()
	report := Report{Links: []Link{}, Unclaimed: f.orphans, Problems: inv.Problems, NotRecovered: notRecovered}
	for _, damaged := range f.damaged {
		report.Damaged = append(report.Damaged, describeDamage(damaged))
	}
	for _, r := range f.links {
		report.Unclaimed = append(report.Unclaimed, r.Left...)
		report.Notes = append(report.Notes, r.Notes...)
		if len(r.Claims) > 0 {
			report.Links = append(report.Links, Link{ID: r.After.Key.ID(), Key: r.After.Key, Claims: describeClaims(r.Claims), Next: list.Texts(r.Next)})
		}
	}
	report.Notes = append(report.Notes, f.strayRules...)
	return report
}

// describeDamage leaves out the error's advice, which is to run this recovery.
func describeDamage(d *ledger.Damaged) string {
	if d.Link != "" {
		return "the record of " + network.Quote(string(d.Link))
	}
	return "a manual start. Connect its pair again, or the next sweep starts to remove the link"
}

func describeClaims(claims link.Claims) []string {
	texts := make([]string, len(claims))
	for i, c := range claims {
		texts[i] = c.String()
		if c.Target != "" && c.Type != link.Rule {
			texts[i] += " (" + c.Target + ")"
		}
	}
	return texts
}
