package atlas

import (
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
)

// maxZoneLines is how many zone links DOT and Mermaid draw. More would hide the network's own lines.
const maxZoneLines = 30

// graph is what DOT and Mermaid draw.
type graph struct {
	// edges are those that get a line.
	edges []Edge
	// undrawn counts the other links of each zone, by state.
	undrawn map[string]map[link.State]int
}

// graph keeps every path. It keeps the zone links if they are few, or else those that are not connected if these are few.
func (m Map) graph() graph {
	zoneLinks := list.Where(m.Edges, func(e Edge) bool { return e.NamesOnly })
	allFit := len(zoneLinks) <= maxZoneLines
	concernsFit := len(list.Where(zoneLinks, Edge.isConcern)) <= maxZoneLines

	g := graph{undrawn: map[string]map[link.State]int{}}
	for _, e := range m.Edges {
		fits := allFit || (concernsFit && e.isConcern())
		if !e.NamesOnly || fits {
			g.edges = append(g.edges, e)
			continue
		}
		if g.undrawn[e.To] == nil {
			g.undrawn[e.To] = map[link.State]int{}
		}
		g.undrawn[e.To][e.State]++
	}
	return g
}

// linesOf returns what a node's box says, with the count of its links that have no line.
func (g graph) linesOf(n Node) []string {
	lines := n.lines()
	for _, state := range slices.Sorted(maps.Keys(g.undrawn[n.ID])) {
		lines = append(lines, fmt.Sprintf("%d %s (not drawn)", g.undrawn[n.ID][state], state))
	}
	return lines
}
