package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// askedPlacement turns the segment's table names into ids.
func (l vpcLink) askedPlacement() (link.Placement, error) {
	associate, err := l.gateway.tableNamed(l.Segment.Associate)
	if err != nil {
		return link.Placement{}, err
	}
	var propagate []network.ID
	for _, name := range l.Segment.Propagate {
		table, err := l.gateway.tableNamed(name)
		if err != nil {
			return link.Placement{}, err
		}
		propagate = append(propagate, table)
	}
	slices.Sort(propagate)
	placement := link.Placement{Segment: l.SegmentName, Associate: associate, Propagate: slices.Compact(propagate), Blocks: l.blocks(), Since: l.Now, Indexed: true}
	if l.alreadyHas(placement) {
		placement.Since = l.Record.Memory.Placement.Since
	}
	return placement, nil
}

// alreadyHas reports whether an earlier run gave the attachment the same tables.
func (l vpcLink) alreadyHas(p link.Placement) bool {
	was := l.Record.Memory.Placement
	return was != nil && was.SameTables(p)
}

// reaches reports whether packets from the first attachment find a propagated route to the second.
func reaches(from, to link.Placement) bool { return slices.Contains(to.Propagate, from.Associate) }

// occupant is another attachment of the gateway, whether Peerage made it or not.
type occupant struct {
	link.Placement
	// vpc is what is attached. It may also be a VPN or another gateway.
	vpc network.Place
	// attachment is empty if a link has only reserved the placement.
	attachment network.ID
	available  bool
}

func (l vpcLink) occupants() []occupant {
	return occupantsOf(l.gateway, l.OtherLinks(l.Key.Gateway), l.VPC.Place)
}

// occupantsOf returns every attachment but that of one VPC: as its link has reserved it, or else as the gateway shows it.
func occupantsOf(g gateway, links []link.Entry, except network.Place) []occupant {
	var all []occupant
	linked := map[network.Place]int{}
	for _, e := range links {
		if e.Uses.Placement != nil {
			linked[e.Key.VPC()] = len(all)
			all = append(all, occupant{Placement: *e.Uses.Placement, vpc: e.Key.VPC()})
		}
	}
	shown := shownPlacements(g.tables, g.spokes...)
	for _, spoke := range g.spokes {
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

// shownPlacement reads an attachment's placement from the gateway's tables.
func shownPlacement(g gateway, spoke network.Spoke) link.Placement {
	return *shownPlacements(g.tables, spoke)[spoke.Attachment]
}

// shownPlacements is shownPlacement for many attachments, in one pass over the tables.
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
