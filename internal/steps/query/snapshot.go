package query

import (
	"context"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/snapshot"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// SnapshotAnswer is a sandbox file, and the reads that fail on it as they did on AWS.
type SnapshotAnswer struct {
	File     string   `json:"file"`
	Problems []string `json:"problems,omitempty"`
}

// takeSnapshot answers `peerage snapshot`.
func takeSnapshot(ctx context.Context, inv *steps.Invocation, in intent.Input) (SnapshotAnswer, error) {
	if _, err := steps.ArgsOf[struct{}](in); err != nil {
		return SnapshotAnswer{}, err
	}
	inv.LimitReading()
	// The ledger goes first, because a later read of AWS should show whatever it says was done.
	source, err := copyLedger(ctx, inv)
	if err != nil {
		return SnapshotAnswer{}, err
	}
	scopes, err := steps.Decide(ctx, inv.Loader, func(w world.World) []network.Scope {
		source.Organization, source.OrganizationErr = organizationOf(w)
		scopes, _ := w.Scopes() // its error is the organization's
		return scopes
	})
	if err != nil {
		return SnapshotAnswer{}, err
	}
	gateways := snapshot.NamedGateways(inv.Config, source.Records)
	source.Readings, err = steps.DecideEach(ctx, inv.Loader, scopes, func(w world.World, s network.Scope) *snapshot.Reading {
		return snapshot.Read(w, s, gateways)
	})
	if err != nil {
		return SnapshotAnswer{}, err
	}
	if source.Zones, err = readZones(ctx, inv, source); err != nil {
		return SnapshotAnswer{}, err
	}
	text, err := source.Text()
	inv.ReportFailedReads()
	return SnapshotAnswer{File: string(text), Problems: inv.Problems}, err
}

// readZones comes after the other reads, because the VPCs' tags say where Route 53 is to be asked at all.
func readZones(ctx context.Context, inv *steps.Invocation, source snapshot.Source) ([]*snapshot.ZoneReading, error) {
	inv.Store.PutLedger(source.Records)
	wanted, err := steps.Decide(ctx, inv.Loader, source.WantedZones)
	if err != nil {
		return nil, err
	}
	return steps.DecideEach(ctx, inv.Loader, wanted, snapshot.ReadZones)
}

func copyLedger(ctx context.Context, inv *steps.Invocation) (snapshot.Source, error) {
	items, err := inv.Ledger.Copy(ctx, inv.Config.Digest)
	if err != nil {
		return snapshot.Source{}, err
	}
	manual, err := inv.ManualStarts(ctx)
	if err != nil {
		return snapshot.Source{}, err
	}
	return snapshot.Source{Time: inv.Clock.Now(), Config: inv.Config, Ledger: items, Records: ledger.RecordsIn(items), Declared: manual.Declared}, nil
}

// organizationOf returns, with an error, the last reading that worked.
func organizationOf(w world.World) (*network.Organization, error) {
	if w.Config.Organization == nil {
		return nil, nil
	}
	org, err := w.Facts.Organization()
	if err != nil {
		return w.Facts.LastOrganization(), err
	}
	return org, nil
}
