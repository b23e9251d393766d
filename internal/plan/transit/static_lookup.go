package transit

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/layout"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// wantedRoute is a route of the layout, with its table and target looked up.
type wantedRoute struct {
	link.Resource
	layout.Route
	table network.GatewayTable
	// via is the zero value for a blackhole, and while there is no such attachment.
	via network.Spoke
	// lacks says why the route cannot be made yet. mayStay says that it is then left as it is, if it is there.
	lacks   string
	mayStay bool
}

func (s staticRoutes) lookUp(g plan.Gateway) ([]wantedRoute, error) {
	var wanted []wantedRoute
	for _, route := range s.routes {
		table, err := g.TableNamed(route.Table)
		if err != nil && route.Egress != "" {
			continue // no VPC can be in that segment here
		}
		if err != nil {
			return nil, err
		}
		resource := link.Resource{Type: link.GatewayRoute, Of: g.Place, In: table, Destination: network.To(route.Destination)}
		w := wantedRoute{Resource: resource, Route: route, table: g.Table(table), mayStay: true}
		if route.Egress == "" {
			wanted = append(wanted, withVia(w, g))
		} else if !s.hasOwnRouteFor(w) {
			wanted = append(wanted, s.withEgress(w, g))
		}
	}
	return wanted, nil
}

func withVia(w wantedRoute, g plan.Gateway) wantedRoute {
	if w.Blackhole {
		return w
	}
	w.via, _ = list.Find(g.Spokes, func(spoke network.Spoke) bool { return w.Via.Names(spoke.Resource) || w.Via.ID == spoke.Attachment })
	if w.via.State != network.AttachmentAvailable {
		w.lacks = fmt.Sprintf("the route to %s in %s waits for an attachment of %s", w.Destination, w.In, w.Via)
	}
	if w.via.State == "" && w.Via.ID.Kind() == network.KindAttachment {
		w.lacks = fmt.Sprintf("the route to %s in %s waits for %s, which %s does not have. If it is in another region, give the route that `region`", w.Destination, w.In, w.Via.ID, g.ID)
	}
	return w
}

// hasOwnRouteFor reports whether a table already has a route where `egress` would put a blackhole.
func (s staticRoutes) hasOwnRouteFor(w wantedRoute) bool {
	existing, exists := network.RouteTo(w.table.Routes, w.Destination)
	return w.Blackhole && exists && (existing.Propagated || !s.Own.Claimed(w.Resource))
}

// withEgress looks up the egress VPC. A table gets its blackholes only together with the route to that VPC, since they would cut what takes any other default route.
func (s staticRoutes) withEgress(w wantedRoute, g plan.Gateway) wantedRoute {
	out := findForwarder(s.World, g, s.network, w.Egress)
	toInternet := w.Resource
	toInternet.Destination = network.To(layout.Internet)
	existing, exists := network.RouteTo(w.table.Routes, toInternet.Destination)
	foreign := exists && !existing.Propagated && !s.Own.Claimed(toInternet) && existing.Target != out.spoke.Attachment
	switch {
	case out.lacks != "":
		w.lacks = out.lacks
	case out.spoke.State != network.AttachmentAvailable:
		w.lacks = fmt.Sprintf("%s is %s", out.spoke.Attachment, out.spoke.State)
	case foreign && w.Blackhole:
		w.lacks = fmt.Sprintf("the blackholes of %s wait for its route to the egress VPC", w.In)
	case !w.Blackhole:
		w.via = out.spoke
	}
	// A VPC that has left the segment must get no more of the traffic.
	w.mayStay = w.Blackhole || slices.Contains(out.members, g.Spoke(existing.Target).Resource)
	return w
}
