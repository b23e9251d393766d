package transit

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

// unreadGateway is a peered gateway that cannot be read, or need not be. What the link has there stays as it is.
type unreadGateway struct {
	network.Place
	errs []error
}

// readAbroad reads the gateways that the link's own is peered with.
func (l vpcLink) readAbroad() (read []plan.Gateway, unread []unreadGateway) {
	for _, at := range l.PeeredWith(l.Key.Gateway) {
		if l.onlyAwaitsAttachment() {
			unread = append(unread, unreadGateway{Place: at})
			continue
		}
		g, err := plan.ReadGateway(l.World, l.Party(at))
		if err == nil {
			read = append(read, g)
			continue
		}
		unread = append(unread, unreadGateway{Place: at, errs: failedReadsOf(l.World, at, err)})
	}
	return read, unread
}

// onlyAwaitsAttachment reports whether an earlier plan has judged what the VPC asks for, and its attachment is still being made or associated.
// Most plans of a new link are such, and each would otherwise read every table of every region.
func (l vpcLink) onlyAwaitsAttachment() bool {
	was := l.Record.Memory.Placement
	judged := was != nil && was.Segment == l.SegmentName && slices.Equal(was.Blocks, l.offer.ranges)
	underWay := !reach.Carries(l.attachments.current.State) || l.shownAttachment().Moving
	return judged && underWay && l.Own.Anything()
}

// failedReadsOf returns the first error, and that of each other read of the gateway which failed too.
func failedReadsOf(w world.World, gateway network.Place, first error) []error {
	if !w.Manages(gateway.Scope) {
		return []error{first}
	}
	_, gatewaysErr := w.Facts.Gateways(gateway.Scope)
	_, spokesErr := w.Facts.Spokes(gateway)
	return list.Except([]error{first, gatewaysErr, spokesErr}, []error{nil})
}

// gateways returns those of the network that have been read, the link's own first.
func (l vpcLink) gateways() []plan.Gateway { return slices.Concat([]plan.Gateway{l.gateway}, l.abroad) }

func (l vpcLink) gatewayIn(region network.Region) (g plan.Gateway, read bool) {
	return list.Find(l.gateways(), func(g plan.Gateway) bool { return g.Region == region })
}

// isUnread reports whether a table is on none of the gateways that have been read.
func (l vpcLink) isUnread(table network.ID) bool {
	return !slices.ContainsFunc(l.gateways(), func(g plan.Gateway) bool { return g.Table(table).ID != "" })
}

// crossing is the gateway peering between the link's own gateway and another.
type crossing struct {
	// arrivals is the table on the link's own gateway that it delivers into. It is empty until the peering's link has one.
	arrivals network.ID
	// lacks says why no new route may lead over it, and closed that none may stay either.
	lacks  string
	closed bool
}

// crossingFrom looks at the peering over which a region's packets come.
func (l vpcLink) crossingFrom(region network.Region) crossing {
	far, _ := l.GatewayFor(l.Network, region) // a peered network names its gateways
	key := link.GatewayPair(l.Key.Gateway, far)
	record := l.RecordOf(key)
	c := crossing{arrivals: record.Memory.Arrivals[slices.Index(key.Gateways, l.Key.Gateway)]}
	side := sideToward(l.gateway, far)
	delivers := c.arrivals != "" && reach.Carries(side.State) && side.Table == c.arrivals && !side.Moving
	c.closed = record.State == link.Denied || record.Orders.Away()
	if c.closed || !delivers {
		c.lacks = fmt.Sprintf("the peering with the gateway in %s is not in use. See its link, %s, with: peerage status", region, key.ID())
	}
	return c
}

// sideToward returns a gateway's side of its peering with another, or the zero value.
func sideToward(g plan.Gateway, other network.Place) network.Spoke {
	side, _ := list.Find(g.Spokes, func(s network.Spoke) bool { return s.Resource.ID == other.ID })
	return side
}

// tableAfter returns the table that packets meet next, once a gateway has sent them out by an attachment.
func (l vpcLink) tableAfter(g plan.Gateway, attachment network.ID) network.ID {
	out := g.Spoke(attachment)
	if out.Resource.ID == l.Key.Gateway.ID {
		return sideToward(l.gateway, g.Place).Table
	}
	return out.Table
}
