package dispatch

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

const (
	// partSize bounds the time and memory of one step. Each scope counts 1, and so does each link that the ledger has.
	partSize = 5000
	// accountSize is what an account counts besides. It leaves room for the links that the ledger does not have yet.
	accountSize = 4
)

// part is the share of a sweep that one child execution reads and plans.
type part struct {
	Accounts []network.Account `json:"accounts,omitempty"`
	// Links are the ledger's links that the part plans, whether or not it finds their VPCs.
	Links []link.ID `json:"links,omitempty"`
	// Linked are the accounts' VPCs that have links. The ledger need not be asked about any other.
	Linked []network.Place `json:"linked,omitempty"`
	// Declared says that the part also plans what the config and manual starts ask for, as far as it is new.
	Declared bool `json:"declared,omitempty"`

	// These are the same in every part of a sweep.
	Sweep       string           `json:"sweep"`
	Quick       bool             `json:"quick,omitempty"`
	DownRegions []network.Region `json:"downRegions,omitempty"`
}

// split divides the accounts into parts of about the given size. A link goes with the first of its
// accounts that is managed. The first part has the links of no such account, and those that are declared.
func split(accounts []network.Account, listing ledger.Listing, c *config.Config, size int, now time.Time) []part {
	shares := map[network.Account]*part{}
	for _, account := range accounts {
		shares[account] = &part{Accounts: []network.Account{account}}
	}
	parts := []part{{Declared: true}}
	for _, record := range listing.Records {
		if record.Over(now) {
			continue
		}
		share := &parts[0]
		if account, found := list.Find(record.Key.Accounts(), func(a network.Account) bool { return shares[a] != nil }); found {
			share = shares[account]
		}
		share.Links = append(share.Links, record.Key.ID())
		for _, end := range record.Key.Ends {
			if share := shares[end.Account]; share != nil && !slices.Contains(share.Linked, end) {
				share.Linked = append(share.Linked, end)
			}
		}
	}
	filled := len(parts[0].Links)
	for _, account := range accounts {
		share := shares[account]
		weight := accountSize + len(c.RegionsOf(account)) + len(share.Links)
		if filled > 0 && filled+weight > size {
			parts = append(parts, part{})
			filled = 0
		}
		last := &parts[len(parts)-1]
		last.Accounts = append(last.Accounts, account)
		last.Links = append(last.Links, share.Links...)
		last.Linked = append(last.Linked, share.Linked...)
		filled += weight
	}
	return parts
}
