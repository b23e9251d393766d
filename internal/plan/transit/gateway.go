package transit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// gateway is a Transit Gateway as its owner sees it.
type gateway struct {
	network.Gateway
	tables []network.GatewayTable
	spokes []network.Spoke
}

// readGateway reads a gateway that has to be there.
func readGateway(w world.World, owner world.End) (gateway, error) {
	itself, gatewayErr := w.Gateway(owner.Place)
	if !owner.Reachable() {
		return gateway{}, gatewayErr
	}
	g, contentsErr := readContents(w, owner.Place)
	if err := cmp.Or(contentsErr, gatewayErr); err != nil {
		return gateway{}, err
	}
	g.Gateway = itself
	return g, nil
}

// readContents reads only a gateway's tables and attachments. One that was deleted has none.
func readContents(w world.World, at network.Place) (gateway, error) {
	tables, tablesErr := w.Facts.GatewayTables(at)
	spokes, spokesErr := w.Facts.Spokes(at)
	return gateway{tables: tables, spokes: spokes}, cmp.Or(tablesErr, spokesErr)
}

// tableNamed returns the id of the one table with this id or Name tag.
func (g gateway) tableNamed(name string) (network.ID, error) {
	named := list.Where(g.tables, func(t network.GatewayTable) bool { return string(t.ID) == name || t.Name == name })
	if len(named) != 1 {
		return "", fmt.Errorf("%d route tables of %s have the id or Name tag %q, and the config needs exactly one. Correct the config or the tags", len(named), g.Place, name)
	}
	return named[0].ID, nil
}

// table returns the table with this id, or the zero value.
func (g gateway) table(id network.ID) network.GatewayTable {
	table, _ := list.Find(g.tables, func(t network.GatewayTable) bool { return t.ID == id })
	return table
}

// spoke returns the attachment with this id, or the zero value.
func (g gateway) spoke(attachment network.ID) network.Spoke {
	spoke, _ := list.Find(g.spokes, func(s network.Spoke) bool { return s.Attachment == attachment })
	return spoke
}

// propagates reports whether an attachment propagates to a table.
func (g gateway) propagates(attachment, table network.ID) bool {
	return slices.Contains(g.table(table).Propagations, attachment)
}
