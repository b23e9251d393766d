package sandbox

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Gateway is a simulated Transit Gateway.
type Gateway struct {
	Resource
	AutoAccept, GroupReferences bool
	// RefusesPeerings has every request to peer with the gateway fail.
	RefusesPeerings bool
	// Default is the table that new attachments are associated with and propagate to, or nil.
	Default *GatewayTable
	Tables  []*GatewayTable

	attachments []*Attachment
	live        int // attachments that have not ended
}

// GatewaySpec describes a new gateway.
type GatewaySpec struct {
	Account                     network.Account // the hub by default
	Region                      network.Region  // the hub's by default
	ID                          network.ID
	Name                        string
	Tables                      []string // their Name tags
	AutoAccept, GroupReferences bool
	// Defaults turns default association and propagation on, with a table named "default".
	Defaults bool
}

// AddGateway makes a Transit Gateway.
func (o *Org) AddGateway(spec GatewaySpec) *Gateway {
	g := &Gateway{AutoAccept: spec.AutoAccept, GroupReferences: spec.GroupReferences}
	s := network.Scope{Account: o.Account(cmp.Or(spec.Account, o.Hub)).ID, Region: cmp.Or(spec.Region, o.Region)}
	o.add(g, s, network.KindGateway, spec.ID)
	o.gateways, o.scope(s).gateways = append(o.gateways, g), append(o.scope(s).gateways, g)
	if spec.Name != "" {
		g.tagAtCreation(network.Tags{"Name": spec.Name})
	}
	for _, name := range spec.Tables {
		g.AddTable(name)
	}
	if spec.Defaults {
		if g.Default = g.Table("default"); g.Default == nil {
			g.Default = g.AddTable("default")
		}
	}
	return g
}

// Gateways returns every gateway, oldest first.
func (o *Org) Gateways() []*Gateway { return slices.Clone(o.gateways) }

func (g *Gateway) visible(c *Call) bool {
	return g.Scope == c.Scope || g.org.isShared(g.ID, c.Scope, c)
}

// Attachments returns the gateway's attachments that have not ended.
func (g *Gateway) Attachments() []*Attachment { return without(g.attachments, (*Attachment).ended) }

// GatewayTable is a Transit Gateway's route table.
type GatewayTable struct {
	Resource
	Gateway      *Gateway
	static       history[[]Route] // a Target is an attachment, or empty for a blackhole
	propagations []*propagation   // oldest first, disabled ones too
}

// The states of a propagation and of an association.
const (
	enabling, enabled, disabling            = "enabling", "enabled", "disabling"
	associating, associated, disassociating = "associating", "associated", "disassociating"
)

type propagation struct {
	table      *GatewayTable
	attachment *Attachment
	madeBy     Maker
	state      history[string] // empty once disabled
}

// AddTable makes a table with that Name tag.
func (g *Gateway) AddTable(name string) *GatewayTable {
	t := &GatewayTable{Gateway: g}
	g.org.add(t, g.Scope, network.KindGatewayTable, "")
	t.tagAtCreation(network.Tags{"Name": name})
	g.Tables = append(g.Tables, t)
	return t
}

// Table returns the table with that Name tag or id, or nil.
func (g *Gateway) Table(name string) *GatewayTable { return named(g.Tables, name) }

// AddRoute makes or replaces a static route by hand. With no attachment it is a blackhole.
func (t *GatewayTable) AddRoute(cidr string, via *Attachment) {
	r := Route{network.Route{Destination: mustDestination(cidr)}, t.ID, ByOwner}
	if via != nil {
		r.Target = via.ID
	}
	t.static.set(t.org, append(t.staticWithout(r.Destination), r))
	t.announceChange("CreateTransitGatewayRoute", nil)
}

// DeleteRoute deletes a static route by hand.
func (t *GatewayTable) DeleteRoute(cidr string) {
	t.static.set(t.org, t.staticWithout(mustDestination(cidr)))
	t.announceChange("DeleteTransitGatewayRoute", nil)
}

func (t *GatewayTable) staticWithout(to network.Destination) []Route {
	return without(t.static.now, func(r Route) bool { return r.Destination == to })
}

func (t *GatewayTable) announceChange(action string, a *Attachment) {
	t.announce(action, func() (object, object) {
		request := object{"TransitGatewayRouteTableId": t.ID}
		if a != nil {
			request["TransitGatewayAttachmentId"] = a.ID
		}
		return wrapped(action, request, object{})
	})
}

// Routes returns the static routes, and then the propagated ones that no static route hides.
func (t *GatewayTable) Routes() []Route { return t.routesAt(nil) }

func (t *GatewayTable) routesAt(c *Call) []Route {
	hidden := map[network.Destination]bool{}
	routes := each(t.static.at(c), func(r Route) Route {
		a := Find[*Attachment](t.org, r.Target)
		r.Blackhole, hidden[r.Destination] = a == nil || !a.carries(c), true
		return r
	})
	taken := rangeSet{}
	for _, p := range t.propagations {
		a := p.attachment
		if state := p.state.at(c); state != enabled && state != disabling || !a.carries(c) || a.VPC == nil {
			continue
		}
		for _, b := range a.VPC.blocksAt(c) {
			if (!isIPv6(b) || a.config.at(c).options.IPv6) && taken.add(b, t.org.Quirks.OverlapsPropagate) && !hidden[network.To(b)] {
				routes = append(routes, Route{network.Route{Destination: network.To(b), Target: a.ID, Propagated: true}, t.ID, p.madeBy})
			}
		}
	}
	return routes
}

// rangeSet maps each member to true, and each wider range that holds a member to false.
type rangeSet map[netip.Prefix]bool

// add reports whether p is new and, unless overlaps are allowed, overlaps no member.
func (s rangeSet) add(p netip.Prefix, allowOverlap bool) bool {
	if _, known := s[p]; known {
		return false
	}
	var wider []netip.Prefix
	for bits := p.Bits() - 1; bits >= 0 && !allowOverlap; bits-- {
		outer := netip.PrefixFrom(p.Addr(), bits).Masked()
		member, known := s[outer]
		if member {
			return false
		}
		if known {
			break
		}
		wider = append(wider, outer)
	}
	for _, outer := range wider {
		s[outer] = false
	}
	s[p] = true
	return true
}
