// Package snapshot turns what AWS shows into a sandbox file. It makes no AWS call: Read asks for facts, and File puts them together.
package snapshot

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Reading is all that one account and region shows. A list that could not be read is empty, and has a Failure.
type Reading struct {
	network.Scope
	Failures []Failure

	vpcs            []network.VPC
	dns             map[network.ID]network.DNS
	subnets         []network.Subnet
	tables          []network.Table
	groups          []network.Group
	acls            []network.ACL
	interfaces      []network.Interface
	natsOf          map[network.ID][]network.NATGateway
	peerings        []network.Peering
	attachments     []network.Attachment
	gateways        []network.Gateway
	gatewayTables   map[network.ID][]network.GatewayTable
	spokes          map[network.ID][]network.Spoke
	gatewayPeerings []network.GatewayPeering
	shares          []network.Share
	subnetShares    []facts.SubnetShare
	invitations     []network.Invitation
	prefixLists     map[network.ID][]netip.Prefix
}

// Failure is a read that failed. It has an ID if it was about one resource.
type Failure struct {
	Topic facts.Topic
	ID    network.ID
	Err   error
}

func (r *Reading) note(topic facts.Topic, id network.ID, err error) bool {
	if err != nil {
		r.Failures = append(r.Failures, Failure{topic, id, err})
	}
	return err == nil
}

func (r *Reading) failed(topic facts.Topic) bool {
	return slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Topic == topic })
}

// listing reads one topic of a whole scope.
func listing[Of, T any](r *Reading, topic facts.Topic, read func(Of) ([]T, error), of Of) []T {
	all, err := read(of)
	r.note(topic, "", err)
	return all
}

// Read asks for everything that any command reads in a scope. It also asks about the named gateways, whether they are listed or not.
func Read(w world.World, s network.Scope, named []network.Place) *Reading {
	r, f, all := &Reading{Scope: s}, w.Facts, s.At("")
	r.vpcs = listing(r, facts.VPCs, f.VPCs, all)
	r.subnets = listing(r, facts.Subnets, f.Subnets, all)
	r.tables = listing(r, facts.Tables, f.Tables, all)
	r.groups = listing(r, facts.Groups, f.AllGroups, all)
	r.peerings = listing(r, facts.Peerings, f.Peerings, s)
	r.attachments = listing(r, facts.Attachments, f.Attachments, all)
	r.gateways = listing(r, facts.Gateways, f.Gateways, s)
	r.gatewayPeerings = listing(r, facts.GatewayPeerings, f.GatewayPeerings, s)
	r.shares = listing(r, facts.Shares, f.SharesAndEnded, s)
	r.subnetShares = listing(r, facts.SubnetShares, f.SubnetShares, s)
	r.invitations = listing(r, facts.Invitations, f.Invitations, s)
	r.readInsideVPCs(f)
	r.readGateways(f, named)
	r.readPrefixLists(w)
	return r
}

func (r *Reading) readInsideVPCs(f *facts.View) {
	if len(r.vpcs) == 0 && !r.failed(facts.VPCs) {
		return
	}
	r.acls = listing(r, facts.ACLs, f.ACLs, r.At(""))
	r.interfaces = listing(r, facts.Interfaces, f.Interface, r.At(""))
	r.dns = map[network.ID]network.DNS{}
	r.natsOf = map[network.ID][]network.NATGateway{}
	for _, vpc := range r.vpcs {
		dns, err := f.DNS(vpc.Place)
		r.note(facts.DNS, vpc.ID, err)
		r.dns[vpc.ID] = dns
		r.natsOf[vpc.ID], err = f.NATGateways(vpc.Place)
		r.note(facts.NATGateways, vpc.ID, err)
	}
}

func (r *Reading) readGateways(f *facts.View, named []network.Place) {
	r.gatewayTables = map[network.ID][]network.GatewayTable{}
	r.spokes = map[network.ID][]network.Spoke{}
	places := slices.Clone(named)
	for _, g := range r.gateways {
		places = append(places, g.Place)
	}
	slices.SortFunc(places, network.Place.Compare)
	for _, g := range slices.Compact(places) {
		if g.Scope != r.Scope {
			continue
		}
		var err error
		r.gatewayTables[g.ID], err = f.GatewayTables(g)
		r.note(facts.GatewayTables, g.ID, err)
		r.spokes[g.ID], err = f.Spokes(g)
		r.note(facts.Spokes, g.ID, err)
	}
}

// readPrefixLists reads the lists that the scope's routes and rules name, and those that the config may have it route.
func (r *Reading) readPrefixLists(w world.World) {
	used := map[network.ID]bool{}
	for _, route := range r.routes() {
		used[route.Destination.List] = true
	}
	for _, g := range r.groups {
		for _, rule := range g.Rules {
			used[rule.Peer] = true
		}
	}
	if len(r.vpcs) > 0 {
		for _, destination := range destinationsIn(w.Config, r.Region) {
			used[destination.List] = true
		}
	}
	r.prefixLists = map[network.ID][]netip.Prefix{}
	for _, id := range slices.Sorted(maps.Keys(used)) {
		if id.Kind() != network.KindPrefixList {
			continue
		}
		if ranges, err := w.Facts.PrefixList(r.At(id)); r.note(facts.PrefixList, id, err) {
			r.prefixLists[id] = ranges
		}
	}
}

func (r *Reading) routes() (routes []network.Route) {
	for _, t := range r.tables {
		routes = append(routes, t.Routes...)
	}
	for _, tables := range r.gatewayTables {
		for _, t := range tables {
			routes = append(routes, t.Routes...)
		}
	}
	return routes
}

func destinationsIn(c *config.Config, region network.Region) (destinations []network.Destination) {
	for _, n := range c.Transit {
		destinations = append(destinations, n.In(region)...)
		for _, segment := range n.Segments {
			if segment.Routed != nil {
				destinations = append(destinations, segment.Routed.In(region)...)
			}
		}
	}
	return destinations
}

// NamedGateways returns the gateways that the config or the ledger names, each once.
func NamedGateways(c *config.Config, records []*link.Record) []network.Place {
	var places []network.Place
	for _, n := range c.Transit {
		places = append(places, n.Gateways...)
	}
	for _, record := range records {
		places = append(places, record.Key.Gateway)
		places = append(places, record.Key.Gateways...)
	}
	slices.SortFunc(places, network.Place.Compare)
	return slices.DeleteFunc(slices.Compact(places), func(g network.Place) bool { return g.ID == "" })
}
