package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Stray is a VPC key that some of a VPC's subnets or groups have, and the VPC lacks.
type Stray struct {
	intent.Problem
	// Narrows says that on the VPC, the tag would have taken access away.
	Narrows bool
}

// Strays returns a VPC's stray keys, each once. With an error, it returns those that could be read.
func (w World) Strays(vpc End) ([]Stray, error) {
	var strays []Stray
	look := func(on network.ID, tags network.Tags) {
		for _, tag := range intent.Strays(tags) {
			if !tag.IsCopyOf(vpc.VPC.Tags) {
				strays = withStray(strays, strayOf(vpc, on, tag))
			}
		}
	}
	subnets, subnetsErr := w.Facts.Subnets(vpc.Place)
	for _, subnet := range subnets {
		look(subnet.ID, subnet.Tags)
	}
	groups, groupsErr := w.Facts.Groups(vpc.Place)
	for _, group := range groups {
		look(group.ID, group.Tags)
	}
	return strays, cmp.Or(subnetsErr, groupsErr)
}

// withStray keeps one stray for each key: the first that narrows, or else the first.
func withStray(strays []Stray, next Stray) []Stray {
	i := slices.IndexFunc(strays, func(s Stray) bool { return s.Key == next.Key })
	if i < 0 {
		return append(strays, next)
	}
	if next.Narrows && !strays[i].Narrows {
		strays[i] = next
	}
	return strays
}

func strayOf(vpc End, on network.ID, tag intent.Stray) Stray {
	message := fmt.Sprintf("%s belongs on the VPC, and does nothing on %s: put it on the VPC, or take it off every subnet and group", tag.Shown(), on)
	problem := intent.Problem{Source: tag.Source, Orphan: tag.Label != "" && !namesSomebody(vpc.Tags, tag.Label), Message: message}
	return Stray{Problem: problem, Narrows: tag.Narrows}
}

func namesSomebody(tags intent.VPC, label string) bool {
	return slices.ContainsFunc(tags.Peers, func(t intent.Peer) bool { return t.Label == label }) ||
		slices.ContainsFunc(tags.Allows, func(t intent.Allow) bool { return t.Label == label }) ||
		slices.ContainsFunc(tags.Transits, func(t intent.Transit) bool { return t.Label == label })
}

// LinkEnd is End for a VPC whose link is being planned. A stray key that would have narrowed
// access counts as a bad tag of that name on the VPC, and so blocks the links that it was meant for.
//
// A survey always looks for stray keys. A link's own run need not read subnets otherwise, so it looks only if the ledger has a notice of one.
func (w World) LinkEnd(at network.Place) End {
	vpc := w.End(at)
	if !vpc.Reachable() || vpc.Tags.Disabled {
		return vpc
	}
	noticed := slices.ContainsFunc(w.EntriesOf(link.OwnerAt(at)), func(e link.Entry) bool { return e.Key.IsStrayTag() })
	if !noticed && !w.Facts.Wide() {
		return vpc
	}
	strays, err := w.Strays(vpc)
	for _, stray := range strays {
		if stray.Narrows {
			vpc.Tags.Problems = append(vpc.Tags.Problems, stray.Problem)
		}
	}
	if noticed && err != nil {
		// The key may still be there. As a bad peerage:enabled, it stops every link, and stands in for no consent.
		unread := intent.Problem{Source: intent.Source{Name: intent.NameEnabled}, Message: "a VPC key was on its subnets or groups, and " + err.Error()}
		vpc.Tags.Problems = append(vpc.Tags.Problems, unread)
	}
	return vpc
}
