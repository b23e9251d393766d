package audit

import (
	"fmt"
	"strings"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// maxNamed is how many things of a kind a sentence names.
const maxNamed = 3

func namesOf(w world.World, e estate) network.Names {
	names := w.Names(e.scopes)
	for _, g := range e.gateways {
		names.Put(string(g.ID), g.Tags["Name"])
		tables, _ := w.Facts.GatewayTables(g.Place)
		for _, table := range tables {
			names.Put(string(table.ID), table.Name)
		}
	}
	return names
}

func (a *auditor) label(id network.ID) string { return a.names.Label(string(id)) }

func (a *auditor) labels(places []network.Place) string {
	var labels []string
	for _, at := range places {
		labels = append(labels, a.label(at.ID))
	}
	return some(labels)
}

func (a *auditor) account(id network.Account) string { return "account " + a.names.Label(string(id)) }

// whose returns "web (vpc-0a) in account Shop (111111111111)".
func (a *auditor) whose(at network.Place) string {
	return a.label(at.ID) + " in " + a.account(at.Account)
}

// some returns "a", "a and b", "a, b and c" or "a, b, c and 2 more".
func some[T any](items []T) string {
	texts := list.Texts(items[:min(len(items), maxNamed)])
	if len(items) > maxNamed {
		texts = append(texts, fmt.Sprintf("%d more", len(items)-maxNamed))
	}
	if len(texts) < 2 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:len(texts)-1], ", ") + " and " + texts[len(texts)-1]
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func idsOf(places []network.Place) []network.ID {
	var ids []network.ID
	for _, at := range places {
		ids = append(ids, at.ID)
	}
	return ids
}

// describe says how packets go, after a verb.
func (a *auditor) describe(c course) string {
	var parts []string
	if len(c.tables) > 0 {
		parts = append(parts, fmt.Sprintf("by table %s of %s", a.label(c.tables[0].ID), a.label(c.gateways[0].ID)))
		if far := list.Except(distinct(c.gateways), c.gateways[:1]); len(far) > 0 {
			parts = append(parts, "across "+a.labels(far))
		}
	}
	if len(c.through) > 0 {
		parts = append(parts, "through "+a.labels(c.through))
	}
	if c.peering != "" {
		parts = append(parts, "over peering "+string(c.peering))
	}
	if len(parts) == 0 {
		return "by its attachment"
	}
	return strings.Join(parts, ", ")
}
