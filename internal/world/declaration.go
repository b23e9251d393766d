package world

import (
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
		first, firstUnsure := m.inMesh(mesh, ends[0])
		second, secondUnsure := m.inMesh(mesh, ends[1])
		d.Declared = max(d.Declared, min(first, second))
		d.Unsure = append(d.Unsure, firstUnsure...)
		d.Unsure = append(d.Unsure, secondUnsure...)
	}
	if d.Declared != policy.Unknown {
		d.Unsure = nil
	}
	return d
}

// entryMatch says whether an entry's requester and accepter name the two VPCs.
type entryMatch struct{ requester, accepter answer }

func (m matcher) entryNames(entry *config.Peering, requester, accepter *End) entryMatch {
	// This runs for every entry and every link, so the usual case is dealt with first.
	if id := entry.Requester.VPC.ID; id != "" && id != requester.ID {
		return entryMatch{}
	}
	sides := entryMatch{requester: m.matchAlone(entry.Requester.VPC, network.Place{}, *requester)}
	if sides.requester.is != policy.No {
		sides.accepter = m.matchAlone(entry.Accepter.VPC, requester.Place, *accepter)
	}
	return sides
}

// addEntry counts one entry. The first that names the pair gives the requester and the options.
func (d *Declaration) addEntry(entry *config.Peering, requester int, match entryMatch) {
	namesPair := min(match.requester.is, match.accepter.is)
	switch {
	case namesPair == policy.No:
	case entry.Disabled:
		d.Disabled = d.Disabled || namesPair == policy.Yes
	case namesPair == policy.Unknown:
		d.Declared = max(d.Declared, policy.Unknown)
		d.Unsure = append(d.Unsure, link.JoinReasons(match.requester.why, match.accepter.why))
	case !d.HasEntry:
		d.Declared = policy.Yes
		d.HasEntry = true
		d.Requester = requester
		d.options[requester] = entry.Requester.Options
		d.options[1-requester] = entry.Accepter.Options
	}
}

// inMesh reports whether a VPC is a member of a mesh, and gives the reasons why that may not be known.
func (m matcher) inMesh(mesh []network.Ref, vpc End) (member policy.Maybe, unsure []string) {
	for _, ref := range mesh {
		names := m.match(ref, vpc)
		member = max(member, names.is)
		if names.is == policy.Unknown {
			unsure = append(unsure, names.why)
		}
	}
	return member, unsure
}
