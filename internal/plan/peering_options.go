package plan

import (
	"fmt"
	"maps"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// ownView returns the current connection as a VPC's owner sees it, or the zero value.
func (r *pair) ownView(vpc network.Place) network.Peering {
	return r.view(r.index(vpc), network.ID(r.target()))
}

func (r *pair) isRequester(s *side) bool {
	if r.current == nil {
		return r.sides[r.requester()].Place == s.Place
	}
	return r.current.Requester.Place == s.Place
}

// dns plans whether the peer resolves this side's host names.
func (r *pair) dns(s, peer *side) {
	t := link.Resource{Type: link.DNS, Of: s.Place}
	on := r.ownView(s.Place).Side(s.Place).DNS
	claim, claimed := r.claims[t]
	switch {
	case s.options.DNS != config.DNSOff && on:
		if !claimed || claim.Target == r.target() {
			r.have(t, r.target())
		}
	case s.options.DNS != config.DNSOff:
		r.switchOnDNS(t, s, peer)
	case !on || claimed: // prune switches off what we switched on
	case r.owned():
		r.change(link.Change{Op: link.Remove, Resource: t, Phase: link.PhaseDNS, Target: r.target(), Requester: r.isRequester(s)})
	default:
		r.leaveAlone(t, "is on, but Peerage neither set it nor made the connection")
	}
}

func (r *pair) switchOnDNS(t link.Resource, s, peer *side) {
	required := s.options.DNS == config.DNSOn
	wish := r.wishDigest()
	if required {
		wish = "" // asked again in every run
	}
	for _, e := range []*side{s, peer} {
		if !e.Managed {
			continue
		}
		attributes, err := r.Facts.DNS(e.Place)
		if !r.read(err) {
			r.wanted[t] = true
			return
		}
		if !attributes.Hostnames || !attributes.Support {
			if required {
				r.problem("peerage:dns is on for %s, but %s does not have both enableDnsHostnames and enableDnsSupport. Switch them on", s.ID, e.Place)
			}
			return
		}
	}
	// Only a refusal can tell that an external VPC does not allow it.
	if required || peer.Managed || r.refused(t, wish) == "" {
		r.add(link.Change{Op: link.Add, Resource: t, Phase: link.PhaseDNS, Target: r.target(), Requester: r.isRequester(s), Optional: !required, WishDigest: wish})
	}
}

// tags plans each side's own tags on the connection. Two VPCs of one scope share one set, and the first one's values win.
func (r *pair) tags() {
	a, b := &r.sides[0], &r.sides[1]
	first, second := r.wantedTags(a), r.wantedTags(b)
	if a.Scope == b.Scope {
		if first["Name"] != "" && second["Name"] != "" && first["Name"] != second["Name"] {
			r.note(link.Resource{Type: link.Tags, Of: b.Place}, fmt.Sprintf("both VPCs see one set of tags, so the Name is that of %s", a.ID))
		}
		maps.Copy(second, first)
		r.tagSide(a, second)
		return
	}
	r.tagSide(a, first)
	r.tagSide(b, second)
}

func (r *pair) wantedTags(s *side) network.Tags {
	tags := network.Tags{}
	maps.Copy(tags, s.options.Tags)
	if s.options.Name != "" {
		tags["Name"] = s.options.Name
	}
	return tags
}

func (r *pair) tagSide(s *side, wanted network.Tags) {
	t := link.Resource{Type: link.Tags, Of: s.Place}
	has := r.ownView(s.Place).Tags
	claim := r.claims[t]
	if claim.Target != r.target() {
		claim.Tags = nil
	}
	for key, value := range wanted {
		if theirs, set := has[key]; set && theirs != claim.Tags[key] && (theirs == value || !r.owned()) {
			delete(wanted, key) // someone else's, and never ours to change or remove
		}
	}
	if !s.Managed || len(wanted) == 0 {
		return
	}
	change := link.Change{Op: link.Add, Resource: t, Phase: link.PhaseDNS, Target: r.target(), Tags: wanted, Untag: ours(claim.Tags, has)}
	maps.DeleteFunc(change.Untag, func(key, _ string) bool { _, stays := wanted[key]; return stays })
	switch {
	case !maps.Equal(wanted, claim.Tags):
		r.wanted[t] = true
		r.change(change)
	case len(ours(wanted, has)) < len(wanted):
		r.add(change)
	default:
		r.have(t, r.target())
	}
}

// ours returns the tags that we set and that are still as we set them.
func ours(set, has network.Tags) network.Tags {
	still := maps.Clone(set)
	maps.DeleteFunc(still, func(key, value string) bool { theirs, ok := has[key]; return !ok || theirs != value })
	return still
}

// retireOption undoes a DNS option or tags, unless they go with their connection.
func (r *pair) retireOption(c link.Claim) {
	i := r.index(c.Of)
	if _, err := r.Facts.Between(c.Of, r.key.Ends[1-i]); !r.read(err) {
		return
	}
	listed := r.byID(c.Target)
	if listed != nil && !listed.State.Live() {
		r.drop(c)
		return
	}
	if listed != nil {
		if owner, ours := r.claimOn(*listed); ours && !r.wanted[owner.Resource] {
			return
		}
	}
	view := r.view(i, network.ID(c.Target))
	switch untag := ours(c.Tags, view.Tags); {
	case c.Type == link.DNS && view.Side(c.Of).DNS:
		r.change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: c.Target, Requester: view.Requester.Place == c.Of})
	case len(untag) > 0:
		r.change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: c.Target, Untag: untag})
	default:
		r.dropUnseen(c)
	}
}
