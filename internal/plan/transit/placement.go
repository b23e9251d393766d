package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// askedPlacement returns where the segment puts the attachment, with all of the ranges that it asks to offer.
func (l vpcLink) askedPlacement() (link.Placement, error) {
	associate, err := l.gateway.TableNamed(l.Segment.Associate)
	if err != nil {
		return link.Placement{}, err
	}
	for _, name := range l.Segment.Propagate {
		if _, err := l.gateway.TableNamed(name); err != nil {
			return link.Placement{}, err
		}
	}
	p := link.Placement{
		Segment: l.SegmentName, Associate: associate, Blocks: l.offer.ranges, Since: l.Now,
		Forwards: l.Network.Forwards(l.Segment.Name), Indexed: true, ReadsCIDRs: true, IgnoredCIDRs: l.offer.ignoredCIDRs,
	}
	if l.offerErr != nil {
		p.Blocks = l.blocks() // the most that it may mean, for the policy to judge
	}
	for _, h := range l.hops {
		h.addTo(&p, l.Key.Gateway)
	}
	if was := l.Record.Memory.Placement; was != nil && len(l.unread) > 0 {
		p.Abroad = append(p.Abroad, list.Where(was.Abroad, l.isUnread)...)
		p.Through = append(p.Through, was.Through...)
	}
	p.Propagate = sortedIDs(p.Propagate)
	p.Abroad = sortedIDs(p.Abroad)
	p.Through = sortedIDs(p.Through)
	if l.alreadyHas(p) {
		p.Since = l.Record.Memory.Placement.Since
	}
	return p, nil
}

func sortedIDs(ids []network.ID) []network.ID {
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// alreadyHas reports whether an earlier run gave the attachment the same tables.
func (l vpcLink) alreadyHas(p link.Placement) bool {
	was := l.Record.Memory.Placement
	return was != nil && was.SameTables(p)
}

// reaches reports whether packets from the first attachment are to find a route to the second.
func reaches(from, to link.Placement) bool { return to.ReachedFrom(from.Associate) }

// occupant is another attachment of the network, whether Peerage made it or not.
type occupant struct {
	link.Placement
	// vpc is what is attached. It may also be a VPN or another gateway.
	vpc network.Place
	// attachment is empty if a link has only reserved the placement.
	attachment network.ID
	available  bool
}

// occupants returns the other attachments of the gateway, and of those that it is peered with.
func (l vpcLink) occupants() []occupant {
	var links []link.Entry
	for _, gateway := range l.WithPeered(l.Key.Gateway) {
		links = append(links, l.OtherLinks(gateway)...)
	}
	return l.occupantsAmong(links)
}

// occupantsAmong is occupants for a caller that knows which links matter.
func (l vpcLink) occupantsAmong(links []link.Entry) []occupant {
	var all []occupant
	for _, at := range l.WithPeered(l.Key.Gateway) {
		g, _ := l.gatewayIn(at.Region) // of one that cannot be read, only the links are known
		its := list.Where(links, func(e link.Entry) bool { return e.Key.Gateway == at })
		all = append(all, occupantsOf(g, its, l.VPC.Place)...)
	}
	return all
}

// occupantsOf returns every attachment but that of one VPC: as its link has reserved it, or else as the gateway shows it.
func occupantsOf(g plan.Gateway, links []link.Entry, except network.Place) []occupant {
	var all []occupant
	linked := map[network.Place]int{}
	for _, e := range links {
		if e.Uses.Placement != nil {
			linked[e.Key.VPC()] = len(all)
			all = append(all, occupant{Placement: *e.Uses.Placement, vpc: e.Key.VPC()})
		}
	}
	shown := shownPlacements(g.Tables, g.Spokes...)
	for _, spoke := range g.Spokes {
		if spoke.Resource == except || spoke.State == network.AttachmentDeleting {
			continue
		}
		i, hasLink := linked[spoke.Resource]
		if !hasLink {
			i = len(all)
			all = append(all, occupant{Placement: *shown[spoke.Attachment], vpc: spoke.Resource})
		}
		all[i].attachment = spoke.Attachment
		all[i].available = spoke.State == network.AttachmentAvailable
	}
	return all
}

// shownPlacement reads the attachment's placement from its gateway's tables. The links of a survey share one pass over those.
func (l vpcLink) shownPlacement() link.Placement {
	type shownKey network.Place
	all := facts.Derive(l.Facts, shownKey(l.Key.Gateway), func(read *facts.View) map[network.ID]*link.Placement {
		g, _ := plan.ReadContents(l.With(read), l.Key.Gateway) // the link has read the same, and has the error
		return shownPlacements(g.Tables, g.Spokes...)
	})
	if shown := all[l.shownAttachment().Attachment]; shown != nil {
		return *shown
	}
	return link.Placement{}
}

// shownPlacements returns the placements of many attachments, in one pass over the tables.
func shownPlacements(tables []network.GatewayTable, spokes ...network.Spoke) map[network.ID]*link.Placement {
	placements := map[network.ID]*link.Placement{}
	for _, spoke := range spokes {
		placements[spoke.Attachment] = &link.Placement{Associate: spoke.Table}
	}
	for _, table := range tables {
		for _, attachment := range table.Propagations {
			if p := placements[attachment]; p != nil {
				p.Propagate = append(p.Propagate, table.ID)
			}
		}
		for _, route := range table.Routes {
			if p := placements[route.Target]; p != nil && route.Propagated {
				p.Blocks = append(p.Blocks, route.Destination.Range)
			}
		}
	}
	for _, p := range placements {
		p.Blocks = network.Sorted(p.Blocks)
	}
	return placements
}
