package peering

import (
	"fmt"
	"maps"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func tagsOf(s side) link.Resource { return link.Resource{Type: link.Tags, Of: s.Place} }

// planTags plans each side's own tags on the connection. Two VPCs of one scope share one set, and the first one's values win.
func (p pair) planTags() {
	first, second := p.sides[0], p.sides[1]
	firstTags, secondTags := askedTags(first), askedTags(second)
	if first.Scope != second.Scope {
		p.planSideTags(first, firstTags)
		p.planSideTags(second, secondTags)
		return
	}
	bothNamed := firstTags["Name"] != "" && secondTags["Name"] != ""
	if bothNamed && firstTags["Name"] != secondTags["Name"] {
		p.Note(tagsOf(second), fmt.Sprintf("both VPCs see one set of tags, so the Name is that of %s", first.ID))
	}
	shared := secondTags
	maps.Copy(shared, firstTags)
	p.planSideTags(first, shared)
}

func askedTags(s side) network.Tags {
	tags := network.Tags{}
	maps.Copy(tags, s.options.Tags)
	if s.options.Name != "" {
		tags["Name"] = s.options.Name
	}
	return tags
}

func (p pair) planSideTags(s side, asked network.Tags) {
	target := p.connections.target()
	present := p.ownView(s).Tags
	if p.Recovering() {
		p.RecoverTags(tagsOf(s), target, stillAsSet(asked, present))
		return
	}
	var setByUs network.Tags
	if claim, _ := p.Own.Claim(tagsOf(s)); claim.Target == target {
		setByUs = claim.Tags
	}
	wanted := oursToSet(asked, present, setByUs, p.ownsConnection())
	if !s.Managed || len(wanted) == 0 {
		return
	}
	noLongerWanted := stillAsSet(setByUs, present)
	for key := range wanted {
		delete(noLongerWanted, key)
	}
	// The DNS phase makes every setting on a connection.
	change := link.Change{Op: link.Add, Resource: tagsOf(s), Phase: link.PhaseDNS, Target: target, Tags: wanted, Untag: noLongerWanted}
	switch {
	case !maps.Equal(wanted, setByUs): // the wish has changed, so this is no repair
		p.Want(change.Resource)
		p.Change(change)
	case !maps.Equal(wanted, stillAsSet(wanted, present)):
		p.Add(change)
	default:
		p.Have(change.Resource, target)
	}
}

// oursToSet leaves out of the asked tags those that someone else has set. On a connection
// of ours, such a tag is overwritten if its value differs. On any other, it never is.
func oursToSet(asked, present, setByUs network.Tags, ownConnection bool) network.Tags {
	ours := network.Tags{}
	for key, value := range asked {
		presentValue, isPresent := present[key]
		ourValue, weSetIt := setByUs[key]
		asWeSetIt := weSetIt && presentValue == ourValue
		someoneElses := isPresent && !asWeSetIt
		overwrite := ownConnection && presentValue != value
		if !someoneElses || overwrite {
			ours[key] = value
		}
	}
	return ours
}

// stillAsSet returns those of the tags that are present with the same value.
func stillAsSet(set, present network.Tags) network.Tags {
	still := maps.Clone(set)
	maps.DeleteFunc(still, func(key, value string) bool {
		presentValue, isPresent := present[key]
		return !isPresent || presentValue != value
	})
	return still
}
