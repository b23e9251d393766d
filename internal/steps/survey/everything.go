package survey

import (
	"context"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// Estate is every managed scope, with the VPCs of those that could be read.
type Estate struct {
	Scopes []network.Scope
	VPCs   []network.Place
	// Holdings has the same VPCs by account.
	Holdings []ledger.Holding
}

// ReadEstate lists every managed VPC. It marks the run as one about everything, and limits its time for reading.
func ReadEstate(ctx context.Context, inv *steps.Invocation) (Estate, error) {
	inv.Everything = true
	inv.LimitReading()
	estate, err := steps.Decide(ctx, inv.Loader, estateOf)
	for _, vpc := range estate.VPCs { // so that a bare id is found without asking the ledger
		inv.Store.Put(facts.Query{Topic: facts.Location, ID: vpc.ID}, &facts.Answer{Location: vpc.Scope})
	}
	return estate, err
}

func estateOf(w world.World) Estate {
	var estate Estate
	estate.Scopes, _ = w.Scopes() // failed reads are reported from the store
	for _, scope := range estate.Scopes {
		if n := len(estate.Holdings); n == 0 || estate.Holdings[n-1].Account != scope.Account {
			estate.Holdings = append(estate.Holdings, ledger.Holding{Account: scope.Account})
		}
		holding := &estate.Holdings[len(estate.Holdings)-1]
		vpcs, err := w.Facts.VPCs(scope.At(""))
		if err != nil {
			holding.Unread = append(holding.Unread, scope.Region)
		}
		for _, vpc := range vpcs {
			holding.VPCs = append(holding.VPCs, vpc.Place)
			estate.VPCs = append(estate.VPCs, vpc.Place)
		}
	}
	return estate
}

// AddEverything plans every link that the ledger has, or that anything asks for.
func (s *Survey) AddEverything(ctx context.Context, estate Estate) error {
	listing, err := s.inv.Ledger.List(ctx)
	if err != nil {
		return err
	}
	records := listing.Records
	s.inv.Store.PutLedger(records)
	for _, damaged := range listing.Damaged {
		s.inv.Store.Put(facts.Query{Topic: facts.Record, Name: string(damaged.Link)}, &facts.Answer{Err: damaged})
	}
	keys, err := steps.Decide(ctx, s.inv.Loader, func(w world.World) []link.Key { return plan.KeysOf(planner.Declared(w, nil)) })
	if err != nil {
		return err
	}
	for _, record := range records {
		over := record.State == link.Removed && len(record.Claims) == 0 && !record.Lease.Abandoned(s.inv.Clock.Now())
		if !over {
			keys = append(keys, record.Key)
		}
	}
	return s.Add(ctx, estate.VPCs, keys)
}
