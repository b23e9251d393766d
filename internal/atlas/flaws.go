package atlas

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// maxFlaws is how many flaws of one kind a node or an edge lists.
const maxFlaws = 5

func capped(flaws []Flaw) (kept []Flaw) {
	slices.SortFunc(flaws, func(a, b Flaw) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text)) })
	for _, kind := range kinds(flaws) {
		same := slices.DeleteFunc(slices.Clone(flaws), func(f Flaw) bool { return string(f.Kind) != kind })
		if len(same) > maxFlaws {
			same = append(same[:maxFlaws], Flaw{FlawKind(kind), fmt.Sprintf("and %d more", len(same)-maxFlaws)})
		}
		kept = append(kept, same...)
	}
	return kept
}

func (e *Edge) oneWay(format string, args ...any) {
	e.Flaws = append(e.Flaws, Flaw{OneWay, fmt.Sprintf(format, args...)})
}

// markBlackholes marks each dead route on its connection, or on its VPC if the connection is gone.
func (s *surveyor) markBlackholes() {
	for vpc, tables := range s.tables {
		for _, table := range tables {
			for _, r := range table.Routes {
				if !r.Blackhole {
					continue
				}
				flaw := Flaw{Blackhole, fmt.Sprintf("%s sends %s to %s, which drops it", table.ID, r.Destination, r.Target)}
				if e := s.drawn[r.Target]; e != nil {
					e.Flaws = append(e.Flaws, flaw)
				} else if n := s.nodes[string(vpc)]; n != nil {
					n.Flaws = append(n.Flaws, flaw)
				}
			}
		}
	}
}

// routes reports whether some table of a VPC has a live route to a target, and whether its tables were read.
func (s *surveyor) routes(vpc, target network.ID) (routed, known bool) {
	tables, known := s.tables[vpc]
	return slices.ContainsFunc(tables, func(t network.Table) bool { return leadsTo(t.Routes, target) }), known
}

func leadsTo(routes []network.Route, target network.ID) bool {
	return slices.ContainsFunc(routes, func(r network.Route) bool { return r.Target == target && !r.Blackhole })
}

func (s *surveyor) markOneWayPeering(e *Edge, p network.Peering) {
	for _, ends := range [][2]network.ID{{p.Requester.ID, p.Accepter.ID}, {p.Accepter.ID, p.Requester.ID}} {
		there, _ := s.routes(ends[0], p.ID)
		if back, known := s.routes(ends[1], p.ID); there && known && !back {
			e.oneWay("%s routes over %s, and no table of %s routes back", ends[0], p.ID, ends[1])
		}
	}
}

func (s *surveyor) markGateway(gateway network.Place, spokes []network.Spoke, tables []network.GatewayTable) {
	n := s.node(gateway)
	// targets says, by table, which attachments it routes to. answers says whose ranges it has any way back to.
	targets, answers := map[[2]network.ID]bool{}, map[[2]network.ID]bool{}
	spokes = slices.DeleteFunc(slices.Clone(spokes), func(spoke network.Spoke) bool {
		return spoke.State != network.AttachmentAvailable || spoke.Resource.ID.Kind() != network.KindVPC
	})
	for _, table := range tables {
		for _, r := range table.Routes {
			targets[[2]network.ID{table.ID, r.Target}] = !r.Blackhole
			if r.Blackhole && !layout.IsEgressBlackhole(s.NetworkOf(gateway), gateway.Region, table, r) {
				n.Flaws = append(n.Flaws, Flaw{Blackhole, fmt.Sprintf("%s drops %s", cmp.Or(table.Name, string(table.ID)), r.Destination)})
			}
		}
		for _, spoke := range spokes {
			answers[[2]network.ID{table.ID, spoke.Attachment}] = mayReach(table, s.node(spoke.Resource))
		}
	}
	for _, a := range spokes {
		e := s.drawn[a.Attachment]
		routed, known := s.routes(a.Resource.ID, gateway.ID)
		reached := slices.ContainsFunc(tables, func(t network.GatewayTable) bool { return targets[[2]network.ID{t.ID, a.Attachment}] })
		switch {
		case reached && known && !routed:
			e.oneWay("the gateway routes to %s, and no table of that VPC routes back", a.Resource.ID)
		case reached && a.Table == "":
			e.oneWay("the gateway routes to %s, whose attachment is associated with no table", a.Resource.ID)
		case routed && !reached:
			e.oneWay("%s routes to the gateway, and no table of the gateway routes back", a.Resource.ID)
		case routed && !s.forwards(a.Resource, gateway):
			for _, b := range spokes {
				if b.Table != "" && a != b && targets[[2]network.ID{a.Table, b.Attachment}] && !answers[[2]network.ID{b.Table, a.Attachment}] {
					e.oneWay("%s reaches %s, whose gateway table %s has no route back", a.Resource.ID, b.Resource.ID, b.Table)
				}
			}
		}
	}
}

// forwards reports whether a VPC is an egress VPC or a firewall. Its table routes for others, so nobody needs a way back to it.
func (s *surveyor) forwards(vpc, gateway network.Place) bool {
	placement := s.RecordOf(link.Attach(vpc, gateway)).Memory.Placement
	return placement != nil && placement.Forwards
}

// mayReach reports whether a table has a route that may cover some of a VPC. It errs toward yes.
func mayReach(table network.GatewayTable, vpc *Node) bool {
	return slices.ContainsFunc(table.Routes, func(r network.Route) bool {
		return !r.Blackhole && (!r.Destination.Range.IsValid() || len(vpc.Blocks) == 0 || slices.ContainsFunc(vpc.Blocks, r.Destination.Range.Overlaps))
	})
}
