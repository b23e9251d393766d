package survey

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// Estate is some managed scopes, with the VPCs of those that could be read.
type Estate struct {
	Scopes []network.Scope
	VPCs   []network.Place
	// Holdings has the same VPCs by account.
	Holdings []ledger.Holding
}

// ReadEstate lists every managed VPC, for a question. It marks the run as one about everything, and limits its time for reading.
func ReadEstate(ctx context.Context, inv *steps.Invocation) (Estate, error) {
	inv.Everything = true
	inv.LimitReading()
	accounts, err := ManagedAccounts(ctx, inv)
	if err != nil {
		return Estate{}, err
	}
	return ReadAccounts(ctx, inv, accounts)
}

// ManagedAccounts returns every account that can be entered. A failure to read the organization is reported from the store.
func ManagedAccounts(ctx context.Context, inv *steps.Invocation) ([]network.Account, error) {
	return steps.Decide(ctx, inv.Loader, func(w world.World) []network.Account {
		accounts, _ := w.Accounts()
		return accounts
	})
}

// ReadAccounts lists the VPCs of some managed accounts, with one call for each scope.
func ReadAccounts(ctx context.Context, inv *steps.Invocation, accounts []network.Account) (Estate, error) {
	estate, err := steps.Decide(ctx, inv.Loader, func(w world.World) Estate { return estateOf(w, accounts) })
	for _, vpc := range estate.VPCs { // so that a bare id is found without asking the ledger
		inv.Store.Put(facts.Query{Topic: facts.Location, ID: vpc.ID}, &facts.Answer{Location: vpc.Scope})
	}
	return estate, err
}

func estateOf(w world.World, accounts []network.Account) Estate {
	var estate Estate
	for _, account := range accounts {
		holding := ledger.Holding{Account: account}
		for _, scope := range w.ScopesOf(account) {
			vpcs, err := w.Facts.VPCs(scope.At(""))
			if err != nil { // failed reads are reported from the store
				holding.Unread = append(holding.Unread, scope.Region)
			}
			for _, vpc := range vpcs {
				holding.VPCs = append(holding.VPCs, vpc.Place)
			}
			estate.Scopes = append(estate.Scopes, scope)
		}
		estate.VPCs = append(estate.VPCs, holding.VPCs...)
		estate.Holdings = append(estate.Holdings, holding)
	}
	return estate
}

// AddEverything plans every link that the ledger has, or that anything asks for.
func (s *Survey) AddEverything(ctx context.Context, estate Estate) error {
	listing, err := s.inv.Ledger.List(ctx)
	if err != nil {
		return err
	}
	return s.AddListed(ctx, estate, listing)
}

// AddListed is AddEverything with a listing of the ledger that the caller has read.
func (s *Survey) AddListed(ctx context.Context, estate Estate, listing ledger.Listing) error {
	s.inv.Store.PutLedger(listing.Records)
	for _, damaged := range listing.Damaged {
		s.inv.Store.Put(facts.Query{Topic: facts.Record, Name: string(damaged.Link)}, &facts.Answer{Err: damaged})
	}
	keys, err := s.Declared(ctx)
	if err != nil {
		return err
	}
	for _, record := range listing.Records {
		if !record.Over(s.inv.Clock.Now()) {
			keys = append(keys, record.Key)
		}
	}
	return s.AddEstate(ctx, estate, keys)
}

// Declared returns the links that the config and manual starts ask for.
func (s *Survey) Declared(ctx context.Context) ([]link.Key, error) {
	return steps.Decide(ctx, s.inv.Loader, func(w world.World) []link.Key { return plan.KeysOf(planner.Declared(w, nil)) })
}

// AddEstate plans these links, and all that the estate's VPCs have or ask for. A quick sweep leaves out the scopes in which nothing takes part.
func (s *Survey) AddEstate(ctx context.Context, estate Estate, keys []link.Key) error {
	if !s.inv.Quick {
		return s.Add(ctx, estate.VPCs, keys)
	}
	byScope, err := steps.DecideEach(ctx, s.inv.Loader, estate.Scopes, vpcsIfTakingPart)
	if err != nil {
		return err
	}
	return s.Add(ctx, slices.Concat(byScope...), keys)
}

// vpcsIfTakingPart returns a scope's VPCs if one of them has a tag of ours or a link.
func vpcsIfTakingPart(w world.World, scope network.Scope) []network.Place {
	vpcs, _ := w.Facts.VPCs(scope.At(""))
	var places []network.Place
	takesPart := false
	for _, vpc := range vpcs {
		places = append(places, vpc.Place)
		tagged := intent.TakesPart(vpc.Tags) || vpc.Tags[network.StatusTag] != ""
		linked := len(w.EntriesOf(link.OwnerAt(vpc.Place))) > 0
		takesPart = takesPart || tagged || linked
	}
	if !takesPart {
		return nil
	}
	return places
}
