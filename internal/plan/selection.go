package plan

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Selection is the part of a VPC that takes part in a link.
type Selection struct {
	// Tables get the link's routes, and Ranges are those of the subnets that were picked.
	Tables []network.Table
	Ranges []netip.Prefix

	notes []Note
}

// Select applies a VPC's `subnets` option, and notes the tables that also serve subnets which it leaves out.
func (b *Builder) Select(vpc network.VPC, choice config.Subnets) (Selection, error) {
	selection, err := Select(b.World, vpc, choice)
	b.plan.Notes = append(b.plan.Notes, selection.notes...)
	return selection, err
}

// Select applies a VPC's `subnets` option. Without one, the whole VPC takes part.
func Select(w world.World, vpc network.VPC, choice config.Subnets) (Selection, error) {
	all, tablesErr := w.Facts.Tables(vpc.Place)
	tables := list.Where(all, func(t network.Table) bool { return !t.Edge })
	if !choice.Given() {
		return Selection{Tables: tables, Ranges: vpc.Blocks}, tablesErr
	}
	subnets, subnetsErr := w.Facts.Subnets(vpc.Place)
	if err := cmp.Or(tablesErr, subnetsErr); err != nil {
		return Selection{}, err
	}
	selection := selectSubnets(choice, subnets, tables)
	if id, found := unknownID(choice.IDs, subnets, tables); found {
		return Selection{}, fmt.Errorf("peerage:subnets of %s names %s, which is neither a subnet nor a usable route table of that VPC. Correct it", vpc.Place, id)
	}
	if len(selection.Tables) == 0 {
		return Selection{}, fmt.Errorf("peerage:subnets of %s is %q, and no subnet of that VPC has those tags. Correct the selector, or tag the subnets%s",
			vpc.Place, choice.Selector, choice.Selector.Hint())
	}
	return selection, nil
}

// selectSubnets returns the subnets that a choice picks, with their tables. A table's id picks all of its subnets.
func selectSubnets(choice config.Subnets, subnets []network.Subnet, tables []network.Table) Selection {
	var s Selection
	picked := map[network.ID]bool{}
	leftOut := map[network.ID][]network.ID{}
	for _, subnet := range subnets {
		table, _ := network.TableOf(subnet.ID, tables)
		if choice.Picks(subnet, table.ID) {
			picked[table.ID] = true
			s.Ranges = append(s.Ranges, subnet.Blocks...)
		} else {
			leftOut[table.ID] = append(leftOut[table.ID], subnet.ID)
		}
	}
	s.Ranges = network.Sorted(s.Ranges)
	s.Tables = list.Where(tables, func(t network.Table) bool { return picked[t.ID] || slices.Contains(choice.IDs, t.ID) })
	for _, table := range s.Tables {
		if others := leftOut[table.ID]; len(others) > 0 {
			s.notes = append(s.notes, Note{About: "table " + string(table.ID), Text: "also serves " + list.Text(others) + ", which peerage:subnets leaves out"})
		}
	}
	return s
}

func unknownID(ids []network.ID, subnets []network.Subnet, tables []network.Table) (id network.ID, found bool) {
	known := map[network.ID]bool{}
	for _, subnet := range subnets {
		known[subnet.ID] = true
	}
	for _, table := range tables {
		known[table.ID] = true
	}
	return list.Find(ids, func(id network.ID) bool { return !known[id] })
}
