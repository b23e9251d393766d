package steps

import (
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// NamesAsRead returns the Name tags of a link's VPCs, and its zone's name. It causes no read: what the store lacks keeps the name that the record has.
func NamesAsRead(store *facts.Store, record *link.Record) network.Names {
	names := network.Names{}
	view := store.View()
	for _, end := range record.Key.Ends {
		name := record.Names[string(end.ID)]
		if vpcs, _ := view.VPCs(end); len(vpcs) > 0 {
			name = vpcs[0].Tags["Name"]
		}
		names.Put(string(end.ID), name)
	}
	if at := record.Key.Zone; at.ID != "" {
		name := record.Names[string(at.ID)]
		if zone, _ := view.Zone(at); zone != nil {
			name = zone.Name
		}
		names.Put(string(at.ID), name)
	}
	return names
}
