package world

import (
	"errors"
	"fmt"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// Pair is what tags, the config and manual starts say about peering two VPCs. Its arrays are in the order of the link's ends.
type Pair struct {
	Ends        [2]End
	Stances     [2]Stance
	Declaration Declaration
}

// Pair reads the two VPCs of a peering link, and what is asked of them.
func (w World) Pair(record *link.Record) Pair {
	m := matcher{World: w, linkHasRoutes: record.Claims.HasRoutes(), oldBadTags: record.Memory.BadTags}
	a := w.LinkEnd(record.Key.Ends[0])
	b := w.LinkEnd(record.Key.Ends[1])
	declaration := m.declarationOf([2]End{a, b})
	if _, err := w.Facts.Declared(); err != nil && record.Memory.Wish.Declared {
		declaration.addUnreadable(err)
	}
	return Pair{
		Ends:        [2]End{a, b},
		Declaration: declaration,
		Stances:     [2]Stance{m.stanceOf(a, b), m.stanceOf(b, a)},
	}
}

// Options returns the options of side i. An entry of the config or a manual start wins over the VPC's tags.
func (p Pair) Options(i int) (Options, error) {
	tagged, err := optionsFromTags(p.Ends[i], p.Stances[i], intent.NameSubnets, intent.NameCIDRs, intent.NameDNS, intent.NameName)
	if err != nil {
		return Options{}, err
	}
	if doubt := p.Declaration.doubt; doubt != "" {
		return Options{}, errors.New(doubt)
	}
	return tagged.overriddenBy(p.Declaration.options[i], Source{Declared: true}), nil
}

// Selectors returns the selector by which each VPC is found, if any.
func (p Pair) Selectors() [2]network.Selector {
	selectors := p.Declaration.selectors
	for i := range selectors {
		if byTag := p.Stances[1-i].selector; byTag != nil {
			selectors[i] = byTag
		}
	}
	return selectors
}

// matcher decides whether references name the VPCs of one link.
type matcher struct {
	World
	linkHasRoutes bool
	oldBadTags    []string
}

func (m matcher) stanceOf(vpc, peer End) Stance {
	var s Stance
	if vpc.Err != nil {
		s.addAsking(intent.Source{}, unknown(vpc.Err.Error()))
		s.Allows = policy.Unknown
		return s
	}
	for _, tag := range vpc.Tags.Peers {
		names := m.matchAlone(tag.Ref, vpc.Place, peer)
		if names.is == policy.Unknown {
			names.why = fmt.Sprintf("%s on %s: %s", tag.Shown(), vpc.Place, names.why)
		}
		s.addAsking(tag.Source, names)
		if names.is == policy.Yes && tag.Ref.ID == "" {
			s.selector = tag.Ref.Selector
		}
	}
	for _, tag := range vpc.Tags.Allows {
		names := answer{is: peer.Is(tag.Principal)}
		if names.is == policy.Unknown {
			names.why = m.WhyUnitsUnknown(fmt.Sprintf("%s on %s", tag.Shown(), vpc.Place))
		}
		s.addAllowing(tag.Source, names)
	}
	s.addBadTags(vpc, m.oldBadTags, intent.NamePeer, intent.NameAllow)
	return s
}

// match reports whether a reference names a VPC. A selector may name other VPCs too.
func (m matcher) match(ref network.Ref, vpc End) answer {
	switch {
	case ref.Names(vpc.Place):
		return yes
	case ref.ID == vpc.ID && m.linkHasRoutes:
		// A VPC's id is unique, so this is a slip in the account or region. It must not remove a live link.
		return unknown(fmt.Sprintf("%s is in %s, not as in %q. Correct it", vpc.ID, vpc.Scope, ref))
	case ref.ID != "" || !ref.Within(vpc.Scope) || vpc.Gone != "":
		return no
	case vpc.Err != nil:
		return unknown(vpc.Err.Error())
	case !vpc.Managed:
		return unknown(fmt.Sprintf("%s is not managed", vpc.Scope))
	}
	return answer{is: policy.If(ref.Selector.Matches(vpc.VPC.Tags))}
}

// matchAlone is like match, but a selector that matches another VPC as well gives an unknown answer.
func (m matcher) matchAlone(ref network.Ref, asker network.Place, vpc End) answer {
	names := m.match(ref, vpc)
	if names.is != policy.Yes || ref.ID != "" {
		return names
	}
	if _, err := m.One(ref, asker); err != nil {
		return unknown(err.Error())
	}
	return yes
}
