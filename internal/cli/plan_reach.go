package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/steps/forecast"
)

// People are shown so many blocks of pairs, with so many VPCs on each side. The JSON has them all.
const (
	maxBlocksShown = 40
	maxVPCsShown   = 8
)

// reachChange is the pairs that lose reach, or those that gain it.
type reachChange struct {
	title  string
	sign   screen.Styled
	blocks []reach.Block
}

// reachChanges puts losses first.
func reachChanges(r forecast.Reach) []reachChange {
	all := []reachChange{
		{title: "Reach lost: " + screen.Count(r.LostPairs, "pair") + " of VPCs", sign: screen.Red.Of("-"), blocks: r.Lost},
		{title: "Reach gained: " + screen.Count(r.GainedPairs, "pair") + " of VPCs", sign: screen.Green.Of("+"), blocks: r.Gained},
	}
	return list.Where(all, func(c reachChange) bool { return len(c.blocks) > 0 })
}

func printReach(out *screen.Screen, r forecast.Reach, names network.Names) {
	for _, change := range reachChanges(r) {
		out.Linef("%s", screen.Bold.Of(change.title))
		for _, line := range change.lines(names) {
			out.Linef("  %s%s", line.lead, line.text)
		}
		out.Linef("")
	}
}

func (c reachChange) lines(names network.Names) []planLine {
	var lines []planLine
	for _, block := range c.blocks[:min(len(c.blocks), maxBlocksShown)] {
		for _, text := range describeBlock(block, names) {
			lines = append(lines, planLine{lead: c.sign, text: " " + text})
		}
	}
	if more := len(c.blocks) - maxBlocksShown; more > 0 {
		lines = append(lines, planLine{text: fmt.Sprintf("  and %s more, which --json lists", screen.Count(more, "group"))})
	}
	return lines
}

// describeBlock says apart who meets among themselves, and whom they meet besides.
func describeBlock(block reach.Block, names network.Names) []string {
	between := func(a, b []network.ID) string { return nameVPCs(a, names) + "  <->  " + nameVPCs(b, names) }
	others := list.Except(block.To, block.From)
	if meetEachOther := len(block.To)-len(others) == len(block.From); !meetEachOther {
		return []string{between(block.From, block.To)}
	}
	var texts []string
	if len(block.From) == 2 {
		texts = append(texts, between(block.From[:1], block.From[1:]))
	} else {
		texts = append(texts, "among "+nameVPCs(block.From, names))
	}
	if len(others) > 0 {
		texts = append(texts, between(block.From, others))
	}
	return texts
}

func nameVPCs(ids []network.ID, names network.Names) string {
	var labels []string
	for _, id := range ids {
		labels = append(labels, names.Label(string(id)))
	}
	slices.Sort(labels)
	if len(labels) > maxVPCsShown {
		return fmt.Sprintf("%s and %d more", strings.Join(labels[:maxVPCsShown], ", "), len(labels)-maxVPCsShown)
	}
	return strings.Join(labels, ", ")
}
