package world

import (
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// Declaration is what the config and manual starts say about a pair of VPCs.
type Declaration struct {
	// Declared says whether an entry or a mesh asks for the pair. If that is unknown, Unsure says why.
	Declared policy.Maybe
	Unsure   []string
	// Disabled says that an entry for the pair has `enabled: false`.
	Disabled bool
	// HasEntry says that an entry names the pair, rather than only a mesh. Requester is then the index of its requester.
	HasEntry  bool
	Requester int

	options [2]config.Options
	// selectors are those by which an entry or a mesh has found the two VPCs.
	selectors [2]network.Selector
	// doubt says why an entry that would narrow the link or switch it off may or may not be for this pair.
	doubt string
}

func (m matcher) declarationOf(ends [2]End) Declaration {
	var d Declaration
	for _, entries := range [][]config.Peering{m.Config.Peerings, m.ManualStarts()} {
		for n := range entries {
			for requester := range ends {
				d.addEntry(&entries[n], requester, m.entryNames(&entries[n], &ends[requester], &ends[1-requester]))
			}
		}
	}
	for _, mesh := range m.Config.Meshes {
		d.addMesh(m.inMesh(mesh, ends[0]), m.inMesh(mesh, ends[1]))
	}
	if d.Declared != policy.Unknown {
		d.Unsure = nil
	}
	return d
}

// entryMatch says whether an entry's requester and accepter name the two VPCs.
type entryMatch struct{ requester, accepter Answer }

func (m matcher) entryNames(entry *config.Peering, requester, accepter *End) entryMatch {
	// This runs for every entry and every link, so the usual case is dealt with first.
	if id := entry.Requester.VPC.ID; id != "" && id != requester.ID {
		return entryMatch{}
	}
	sides := entryMatch{requester: m.matchAlone(entry.Requester.VPC, network.Place{}, *requester)}
	if sides.requester.Is != policy.No {
		sides.accepter = m.matchAlone(entry.Accepter.VPC, requester.Place, *accepter)
	}
	return sides
}

// addEntry counts one entry. The first that names the pair gives the requester and the options.
func (d *Declaration) addEntry(entry *config.Peering, requester int, match entryMatch) {
	namesPair := min(match.requester.Is, match.accepter.Is)
	switch {
	case namesPair == policy.No:
	case namesPair == policy.Unknown:
		d.addUnsureEntry(entry, link.JoinReasons(match.requester.Why, match.accepter.Why))
	case entry.Disabled:
		d.Disabled = true
	case !d.HasEntry:
		d.Declared = policy.Yes
		d.HasEntry = true
		d.Requester = requester
		d.options[requester] = entry.Requester.Options
		d.options[1-requester] = entry.Accepter.Options
		d.selectors[requester] = entry.Requester.VPC.Selector
		d.selectors[1-requester] = entry.Accepter.VPC.Selector
	}
}

func (d *Declaration) addUnsureEntry(entry *config.Peering, why string) {
	narrows := func(s config.Side) bool { return s.Subnets.Given() || s.CIDRs.Given() }
	if entry.Disabled || narrows(entry.Requester) || narrows(entry.Accepter) {
		d.doubt = "an entry that limits the pair may be meant for it: " + why
	}
	if !entry.Disabled {
		d.Declared = max(d.Declared, policy.Unknown)
		d.Unsure = append(d.Unsure, why)
	}
}

// addUnreadable counts a manual start that cannot be read, for a link that was declared. Unless another entry names the pair, it may be the link's own.
func (d *Declaration) addUnreadable(err error) {
	if d.HasEntry {
		return
	}
	d.doubt = err.Error()
	if d.Declared != policy.Yes {
		d.Declared = policy.Unknown
		d.Unsure = append(d.Unsure, err.Error())
	}
}

// meshMember says whether a VPC is in a mesh, by which selector, and why that may not be known.
type meshMember struct {
	is       policy.Maybe
	selector network.Selector
	unsure   []string
}

func (m matcher) inMesh(mesh []network.Ref, vpc End) meshMember {
	var member meshMember
	for _, ref := range mesh {
		names := m.match(ref, vpc)
		member.is = max(member.is, names.Is)
		switch names.Is {
		case policy.Yes:
			member.selector = ref.Selector
		case policy.Unknown:
			member.unsure = append(member.unsure, names.Why)
		case policy.No:
		}
	}
	return member
}

func (d *Declaration) addMesh(first, second meshMember) {
	both := min(first.is, second.is)
	if both == policy.Yes && d.Declared != policy.Yes {
		d.selectors = [2]network.Selector{first.selector, second.selector}
	}
	d.Declared = max(d.Declared, both)
	d.Unsure = slices.Concat(d.Unsure, first.unsure, second.unsure)
}
