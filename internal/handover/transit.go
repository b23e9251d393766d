package handover

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/transit"
	"github.com/peerage/peerage/internal/world"
)

// seat is an attachment as it is today.
type seat struct {
	vpc     network.VPC
	subnets []network.Subnet
	routed  routed
	tables  []network.GatewayTable
	// segment has tables by id, and no name yet.
	segment config.Segment
}

func proposeSeat(w world.World, p *Proposal) error {
	at, gateway := p.Link.Ends[0], p.Link.Gateway
	if gateway.Account == "" || !w.Manages(gateway.Scope) {
		return fmt.Errorf("%s is not in a managed account. Add its owner to `accounts`", gateway.ID)
	}
	vpc, vpcErr := vpcAt(w, at)
	attachments, attachmentsErr := w.Facts.Attachments(at)
	subnets, subnetsErr := w.Facts.Subnets(at)
	tables, tablesErr := w.Facts.Tables(at)
	gatewayTables, gatewayErr := w.Facts.GatewayTables(gateway)
	spokes, spokesErr := w.Facts.Spokes(gateway)
	for _, n := range w.Config.Transit {
		_, _ = w.GatewayFor(n, gateway.Region) // read now, for NewDraft
	}
	if err := cmp.Or(vpcErr, attachmentsErr, subnetsErr, tablesErr, gatewayErr, spokesErr); err != nil {
		return err
	}
	a := find(attachments, func(a network.Attachment) bool { return a.ID == p.ID })
	s := &seat{vpc: vpc, routed: routesTo(tables, gateway.ID), tables: gatewayTables}
	s.subnets = slices.DeleteFunc(slices.Clone(subnets), func(subnet network.Subnet) bool { return !slices.Contains(a.Subnets, subnet.ID) })
	s.segment = config.Segment{Associate: string(find(spokes, func(s network.Spoke) bool { return s.Attachment == p.ID }).Table), Options: a.Options}
	if s.segment.Associate == "" {
		return errors.New("it is associated with no table of the gateway, and every segment has one. Associate it first")
	}
	for _, table := range gatewayTables {
		if slices.Contains(table.Propagations, p.ID) {
			s.segment.Propagate = append(s.segment.Propagate, string(table.ID))
		}
	}
	p.seat = s
	return nil
}

// fits reports whether a segment would leave the attachment where and as it is.
func (s *seat) fits(segment config.Segment) bool {
	ids := func(names ...string) []string {
		var all []string
		for _, name := range names {
			all = append(all, string(find(s.tables, func(t network.GatewayTable) bool { return string(t.ID) == name || t.Name == name }).ID))
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	return segment.Options == s.segment.Options && ids(segment.Associate)[0] == s.segment.Associate && slices.Equal(ids(segment.Propagate...), ids(s.segment.Propagate...))
}

// needs leaves out the destinations that the planner does not route in this VPC.
func (s *seat) needs(destinations []network.Destination) []network.Destination {
	return transit.Routable(destinations, s.vpc.Blocks, s.segment.Options)
}

// draftNetwork is a network of the config or a new one, with the segments that attachments need added.
type draftNetwork struct {
	config.Network
	gateway network.Place
	isNew   bool
	// kept is how many of its segments the config has already.
	kept    int
	members []member
}

type member struct {
	*Proposal
	segment string
}

func (d *Draft) networkOf(w world.World, gateway network.Place) *draftNetwork {
	if n := find(d.networks, func(n *draftNetwork) bool { return n.gateway == gateway }); n != nil {
		return n
	}
	n := &draftNetwork{gateway: gateway, isNew: true, Network: config.Network{Name: string(gateway.ID), Gateways: []network.Place{gateway}}}
	for _, known := range w.Config.Transit {
		if at, _ := w.GatewayFor(known, gateway.Region); at != gateway {
			continue
		}
		if drafted := find(d.networks, func(n *draftNetwork) bool { return n.Name == known.Name }); drafted != nil {
			return drafted // its gateway in another region
		}
		n.Network, n.isNew, n.kept = known, false, len(known.Segments)
		n.Segments = slices.Clone(n.Segments)
	}
	d.networks = append(d.networks, n)
	return n
}

func (n *draftNetwork) join(p *Proposal) {
	i := slices.IndexFunc(n.Segments, p.seat.fits)
	if i < 0 {
		segment := p.seat.segment
		segment.Name = n.freeName(find(p.seat.tables, func(t network.GatewayTable) bool { return string(t.ID) == segment.Associate }).Name)
		i, n.Segments = len(n.Segments), append(n.Segments, segment)
	}
	owner, allow := network.Principal{Account: p.seat.vpc.Account}, &n.Segments[i].Allow
	if i >= n.kept && !slices.ContainsFunc(*allow, func(p network.Principal) bool { return p.Account == owner.Account }) {
		*allow = append(*allow, owner)
	}
	n.members = append(n.members, member{p, n.Segments[i].Name})
}

var word = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)

// freeName names a segment after its table, if the table's name will do.
func (n *draftNetwork) freeName(table string) string {
	base := strings.ToLower(table)
	if !word.MatchString(base) {
		base = "segment"
	}
	for i, name := 2, base; ; i, name = i+1, fmt.Sprintf("%s-%d", base, i) {
		if _, taken := n.Segment(name); !taken {
			return name
		}
	}
}

// finish gives a new network the destinations that all of its VPCs route, and each VPC its tags.
func (n *draftNetwork) finish(c *config.Config) {
	if n.isNew {
		n.Destinations = n.sharedDestinations()
	}
	for _, m := range n.members {
		m.Tags = map[network.ID]network.Tags{}
		for _, subnet := range m.seat.subnets {
			if !intent.ParseSubnet(subnet.Tags).Attach {
				m.Tags[subnet.ID] = network.Tags{"peerage:attach": "true"}
			}
		}
		vpc := m.seat.vpc
		if slices.ContainsFunc(intent.ParseVPC(c, vpc.Scope, vpc.Tags).Transits, func(t intent.Transit) bool { return t.Network == n.Name }) {
			continue
		}
		// With a label, the choice of tables does not touch the VPC's other links.
		label := intent.FreeLabel(vpc.Tags, n.Name)
		m.Tags[vpc.ID] = network.Tags{"peerage:transit:" + label: n.Name + "/" + m.segment}
		if tables := m.seat.routed.having(m.seat.needs(n.Destinations)); len(tables) > 0 && (len(tables) < len(m.seat.routed) || intent.TakesPart(vpc.Tags)) {
			m.Tags[vpc.ID]["peerage:subnets:"+label] = strings.Join(texts(tables), " ")
		}
	}
}

func (n *draftNetwork) sharedDestinations() (shared []network.Destination) {
	grids := make([][]network.Destination, len(n.members))
	for i, m := range n.members {
		grids[i] = m.seat.routed.grid(func(d network.Destination) bool { return len(m.seat.needs([]network.Destination{d})) > 0 })
		shared = config.Unique(append(shared, grids[i]...))
	}
	for i, m := range n.members {
		needed := m.seat.needs(shared)
		shared = slices.DeleteFunc(shared, func(d network.Destination) bool { return slices.Contains(needed, d) && !slices.Contains(grids[i], d) })
	}
	return shared
}
