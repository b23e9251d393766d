package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/peerage/peerage/internal/network"
)

// namesPerPage keeps an item well within DynamoDB's 400 KB. With its names, the snapshot of 10,000 accounts would not be.
const namesPerPage = 2500

func namesItem(page int) address {
	return address{organizationItem.pk, "ORGANIZATION#NAMES#" + strconv.Itoa(page)}
}

// storeNames puts the names of a large organization into items of their own, and returns the snapshot without them.
func (l *Ledger) storeNames(ctx context.Context, s Snapshot) (Snapshot, error) {
	s.NamePages = 0
	org := cmp.Or(s.Organization, s.LastKnown)
	if org == nil || len(org.Names) <= namesPerPage {
		return s, nil
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(org.Names)), namesPerPage) {
		page := network.Names{}
		for _, id := range ids {
			page[id] = org.Names[id]
		}
		if err := l.write(ctx, l.overwrite(item{address: namesItem(s.NamePages), data: encodeDocument(page)})); err != nil {
			return s, err
		}
		s.NamePages++
	}
	nameless := *org
	nameless.Names = nil
	if s.Organization != nil {
		s.Organization = &nameless
	} else {
		s.LastKnown = &nameless
	}
	return s, nil
}

// loadNames gives a snapshot the names that storeNames took from it.
func (l *Ledger) loadNames(ctx context.Context, s *Snapshot) error {
	org := cmp.Or(s.Organization, s.LastKnown)
	if org == nil || s.NamePages == 0 {
		return nil
	}
	org.Names = network.Names{}
	for n := range s.NamePages {
		page, err := load[network.Names](ctx, l, namesItem(n))
		if err != nil {
			return err
		}
		org.Names.Add(page)
	}
	return nil
}

// OrganizationNames returns the names of the accounts and OUs, which callers do not change. Nothing rests on a name, so a failed read gives none.
func (l *Ledger) OrganizationNames(ctx context.Context) network.Names {
	s, _ := l.Snapshot(ctx)
	if org := cmp.Or(s.Organization, s.LastKnown); org != nil {
		return org.Names
	}
	return nil
}
