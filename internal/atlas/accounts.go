package atlas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// account and region are how DOT and Mermaid group nodes. An OU or organization is in the account with no id.
type account struct {
	ID      network.Account
	Name    string
	Regions []region
}

type region struct {
	Name  network.Region
	Nodes []Node
}

func (m Map) accounts() (all []account) {
	for _, n := range m.Nodes {
		if len(all) == 0 || all[len(all)-1].ID != n.Account {
			all = append(all, account{ID: n.Account, Name: m.Names[string(n.Account)]})
		}
		a := &all[len(all)-1]
		if len(a.Regions) == 0 || a.Regions[len(a.Regions)-1].Name != n.Region {
			a.Regions = append(a.Regions, region{Name: n.Region})
		}
		r := &a.Regions[len(a.Regions)-1]
		r.Nodes = append(r.Nodes, n)
	}
	return all
}

// lines names the account, and says if all that is shown of it is external.
func (a account) lines() []string {
	id := cmp.Or(string(a.ID), "organization")
	if a.isExternal() {
		id += " (external)"
	}
	if a.Name == "" {
		return []string{id}
	}
	return []string{strings.Map(printable, a.Name), id}
}

func (a account) isExternal() bool {
	for _, r := range a.Regions {
		if slices.ContainsFunc(r.Nodes, func(n Node) bool { return !n.External }) {
			return false
		}
	}
	return true
}
